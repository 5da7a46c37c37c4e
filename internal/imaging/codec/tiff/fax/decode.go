package fax

import (
	"errors"
	"io"
)

// A Scheme is a way to code the rows of a strip.
type Scheme uint8

// The schemes.
const (
	Huffman    Scheme = iota // one-dimensional rows, each starting on a byte
	Group3                   // one-dimensional rows, each after an EOL
	Group3TwoD               // rows of either kind, each after an EOL and a flag
	Group4                   // two-dimensional rows
)

var errCode = errors.New("the fax coding is invalid")

// A Decoder reads the rows of one strip.
type Decoder struct {
	books  codebooks
	scheme Scheme
	width  int
	data   []byte
	at     int // in bits

	reference, current line
}

// NewDecoder returns a decoder for rows of width pixels.
func NewDecoder(data []byte, scheme Scheme, width int) *Decoder {
	return &Decoder{books: books(), scheme: scheme, width: width, data: data}
}

// ReadRow decodes the next row. If the data ends first, the error is [io.ErrUnexpectedEOF].
func (d *Decoder) ReadRow(row []byte) error {
	d.reference, d.current = d.current, d.reference[:0]
	var ok bool
	if d.startRow() {
		ok = d.twoDimensional()
	} else {
		ok = d.oneDimensional()
	}
	if end := 8 * len(d.data); d.at > end || !ok && d.at+longestWord > end {
		return io.ErrUnexpectedEOF
	}
	if !ok {
		return errCode
	}
	clear(row)
	for i := 0; i < len(d.current); i += 2 {
		blacken(row, d.current[i], d.current.at(i+1, d.width))
	}
	return nil
}

// blacken sets the bits [from, to) of a row.
func blacken(row []byte, from, to int) {
	for from < to {
		n := min(8-from%8, to-from)
		row[from/8] |= byte(0xFF) << (8 - n) >> (from % 8)
		from += n
	}
}

// startRow reads what comes before a row, and reports whether that is two-dimensional.
func (d *Decoder) startRow() bool {
	switch d.scheme {
	case Huffman:
		d.at = (d.at + 7) &^ 7
		return false
	case Group4:
		return true
	}
	if d.peek(eolZeros) == 0 { // an EOL, after any number of fill bits
		for d.at < 8*len(d.data) && d.peek(1) == 0 {
			d.at++
		}
		d.at++
	}
	if d.scheme == Group3 {
		return false
	}
	flag := d.peek(1)
	d.at++
	return flag == 0
}

// peek returns the next n bits, which are zero past the end.
func (d *Decoder) peek(n int) uint32 {
	var window uint32
	for i := d.at / 8; i < d.at/8+3; i++ {
		window <<= 8
		if i < len(d.data) {
			window |= uint32(d.data[i])
		}
	}
	return window << (8 + d.at%8) >> (32 - n)
}

func (d *Decoder) symbol(book *codebook) (int, bool) {
	entry := book.symbols[d.peek(longestWord)]
	d.at += int(entry.length)
	return int(entry.symbol), entry.length > 0
}

// run reads a run of a colour that starts at x, and returns its end.
func (d *Decoder) run(x, colour int) (int, bool) {
	for x <= d.width {
		symbol, ok := d.symbol(d.books.runs[colour])
		if !ok {
			break
		}
		if symbol < terminators {
			return x + symbol, d.change(x + symbol)
		}
		x += (symbol - terminators + 1) * terminators
	}
	return 0, false
}

// change records a change of colour at x, and reports whether it is in the row.
// Two at one place cancel, so a line is never longer than the row.
func (d *Decoder) change(x int) bool {
	if n := len(d.current); n > 0 && d.current[n-1] == x {
		d.current = d.current[:n-1]
	} else {
		d.current = append(d.current, x)
	}
	return x <= d.width
}

// colour returns the colour after the last change.
func (d *Decoder) colour() int { return len(d.current) & 1 }

func (d *Decoder) oneDimensional() bool {
	x, ok := 0, true
	for ok && x < d.width {
		x, ok = d.run(x, d.colour())
	}
	return ok
}

// twoDimensional follows T.4 section 4.2.1.3.
func (d *Decoder) twoDimensional() bool {
	for a0, b1 := -1, 0; a0 < d.width; {
		b1 = d.reference.findB1(b1, a0, d.colour())
		mode, ok := d.symbol(d.books.modes)
		switch {
		case !ok:
		case mode == pass:
			a0 = d.reference.at(b1+1, d.width)
		case mode == horizontal:
			if a0, ok = d.run(max(a0, 0), d.colour()); ok {
				a0, ok = d.run(a0, d.colour())
			}
		default:
			a1 := d.reference.at(b1, d.width) + mode - vertical0
			a0, ok = a1, a1 >= max(a0, 0) && d.change(a1)
		}
		if !ok {
			return false
		}
	}
	return true
}
