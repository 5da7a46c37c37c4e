package entropy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"satchel/internal/imaging/codec/jpeg/dct"
)

// The ways in which reading fails.
var (
	ErrShort   = errors.New("the coded pixels end too early")
	errCorrupt = errors.New("the coded pixels are corrupt")
)

// lookahead is how many bits one look-up decodes.
const lookahead = 11

// A Decoder is a Huffman table made ready for reading.
type Decoder struct {
	// whole decodes a symbol and its value at once, if both fit.
	whole [1 << lookahead]step
	// short decodes the symbols whose codes fit.
	short [1 << lookahead]struct{ symbol, length uint8 }
	// The other codes of each length, aligned to 16 bits, lie below its limit,
	// and offset leads from such a code to its symbol (Figure F.15).
	limit, offset [maxCodeLength + 1]int32
	symbols       []uint8
}

// A step says to consume some bits, skip a run of zeros and store a coefficient.
type step struct {
	length, run uint8 // a length of zero means no step
	value       int16
}

func newStep(length uint, symbol uint8, value int16) step {
	run := symbol >> 4
	if value == 0 && symbol != zrl {
		run = uint8(len(dct.Block{})) // the end of the block
	}
	return step{uint8(length), run, value}
}

// NewDecoder prepares a table, which must be valid.
func NewDecoder(spec *Spec) *Decoder {
	d := &Decoder{symbols: spec.Symbols}
	var index int32
	for symbol, c := range spec.codes() {
		d.limit[c.length] = int32(c.bits+1) << (maxCodeLength - c.length)
		d.offset[c.length] = index - int32(c.bits)
		index++
		if c.length > lookahead {
			continue
		}
		length, size, spare := uint(c.length), uint(symbol&15), lookahead-c.length
		for i := c.bits << spare; i < (c.bits+1)<<spare; i++ {
			d.short[i].symbol, d.short[i].length = symbol, uint8(length)
			if length+size <= lookahead {
				d.whole[i] = newStep(length+size, symbol, extend(uint64(i)<<(64-spare), size))
			}
		}
	}
	return d
}

// decode returns the symbol whose code starts bits, and the code's length,
// which is zero if there is no such code (F.2.2.3).
func (d *Decoder) decode(bits uint64) (symbol uint8, length uint) {
	if entry := d.short[bits>>(64-lookahead)]; entry.length != 0 {
		return entry.symbol, uint(entry.length)
	}
	prefix := int32(bits >> (64 - maxCodeLength))
	for length = lookahead + 1; length <= maxCodeLength; length++ {
		if prefix < d.limit[length] {
			return d.symbols[prefix>>(maxCodeLength-length)+d.offset[length]], length
		}
	}
	return 0, 0
}

// A window holds the most that one block can take, 64 codes of 16 bits with 15
// more after each, and can be read a word at a time from any offset below 256.
type window [256 + 8]byte

// peek returns at least 57 bits from a bit position, in the high end of a word.
func (w *window) peek(position uint) uint64 {
	return binary.BigEndian.Uint64(w[position>>3&255:]) << (position & 7)
}

// A Reader decodes the blocks of one restart interval. After a failure it
// yields nonsense, safely, so [Reader.Err] need not be asked for every block.
type Reader struct {
	data      []byte // without stuffing, then a window of zeros
	size      uint   // of data before those zeros
	position  uint   // in bits
	corrupt   bool
	predicted [MaxComponents]int16 // each component's last DC coefficient
	eobRun    uint                 // blocks left whose band holds nothing new
}

// MaxComponents is the most components that a scan can have (B.2.3).
const MaxComponents = 4

// Reset starts on an entropy-coded segment. Removing the zero stuffed after each
// 0xFF (F.1.2.3) beforehand lets all later reads go without a test.
func (r *Reader) Reset(segment []byte) {
	data := slices.Grow(r.data[:0], len(segment)+len(window{}))
	for {
		i := bytes.IndexByte(segment, 0xff)
		if i < 0 {
			break
		}
		data, segment = append(data, segment[:i]...), segment[i+1:]
		if len(segment) > 0 && segment[0] == 0 { // anything else is fill before a marker
			data, segment = append(data, 0xff), segment[1:]
		}
	}
	data = append(data, segment...)
	*r = Reader{data: append(data, make([]byte, len(window{}))...), size: uint(len(data))}
}

// Err returns the failure since the last Reset, if any.
func (r *Reader) Err() error {
	switch {
	case r.position > 8*r.size:
		return ErrShort
	case r.corrupt:
		return errCorrupt
	}
	return nil
}

// window returns the data from the byte that holds the next bit.
func (r *Reader) window() *window { return (*window)(r.data[min(r.position>>3, r.size):]) }

func (r *Reader) peek() uint64 { return r.window().peek(r.position & 7) }

// receive reads n bits (F.2.2.4).
func (r *Reader) receive(n uint) uint {
	bits := r.peek()
	r.position += n
	return uint(bits >> 1 >> ((63 - n) & 63))
}

// symbol reads a symbol and the value whose size its low four bits give.
func (r *Reader) symbol(d *Decoder) (symbol uint8, value int16) {
	bits := r.peek()
	symbol, length := d.decode(bits)
	if length == 0 {
		r.corrupt = true
		r.position += maxCodeLength // if that passes the end, the code was cut short
	}
	size := uint(symbol & 15)
	r.position += length + size
	return symbol, extend(bits<<(length&63), size)
}

// step reads a symbol and its value, by one look-up if it can.
func (r *Reader) step(d *Decoder) step {
	if s := d.whole[r.peek()>>(64-lookahead)]; s.length != 0 {
		r.position += uint(s.length)
		return s
	}
	symbol, value := r.symbol(d)
	return newStep(0, symbol, value)
}

// Sequential reads all of a block, which must hold zeros (F.2.2).
func (r *Reader) Sequential(b *dct.Block, component int, dc, ac *Decoder) {
	r.FirstDC(b, component, dc, 0)
	for k := uint(1); k < uint(len(b)); k++ {
		var position uint
		position, k = ac.common(b, k, r.window(), r.position&7)
		if r.position = r.position&^7 + position; k >= uint(len(b)) {
			return
		}
		s := r.step(ac)
		if k += uint(s.run); k < uint(len(b)) {
			b[k] = s.value
		} else if s.value != 0 {
			r.corrupt = true
		}
	}
}

// common reads AC coefficients from index k on, for as long as one look-up decodes
// each, and returns where it stopped. It calls nothing, so that its state stays
// in registers.
func (d *Decoder) common(b *dct.Block, k uint, w *window, position uint) (nextPosition, nextK uint) {
	for bits := w.peek(position); k < uint(len(b)); k++ {
		s := &d.whole[bits>>(64-lookahead)]
		length, next := uint(s.length), k+uint(s.run)
		if length == 0 {
			break
		}
		if next >= uint(len(b)) {
			if s.value == 0 {
				return position + length, next
			}
			break
		}
		// Loading from the old position need not wait for the look-up.
		bits = w.peek(position) << (length & 63)
		position += length
		k, b[next] = next, s.value
	}
	return position, k
}
