package fax

import "slices"

// EncodeGroup4 returns the T.6 coding of packed rows of width pixels.
func EncodeGroup4(rows []byte, width int) []byte {
	e := encoder{books: books(), width: width}
	var reference, current line
	for row := range slices.Chunk(rows, (width+7)/8) {
		reference, current = current, reference.scan(row, width)
		e.row(reference, current)
	}
	eol := word{1, eolZeros + 1}
	e.put(eol) // two make the end of the block
	e.put(eol)
	e.put(word{0, 7}) // flushes the last byte
	return e.out
}

type encoder struct {
	books   codebooks
	width   int
	out     []byte
	pending uint32
	count   uint8 // of pending bits
}

func (e *encoder) put(w word) {
	e.pending = e.pending<<w.length | uint32(w.bits)
	for e.count += w.length; e.count >= 8; e.count -= 8 {
		e.out = append(e.out, byte(e.pending>>(e.count-8)))
	}
}

// row follows the flow diagram of T.4 figure 7.
func (e *encoder) row(reference, current line) {
	modes := e.books.modes.words
	for a0, next, b := -1, 0, 0; a0 < e.width; {
		colour := next & 1
		b = reference.findB1(b, a0, colour)
		a1, b1, b2 := current.at(next, e.width), reference.at(b, e.width), reference.at(b+1, e.width)
		switch {
		case b2 < a1:
			e.put(modes[pass])
			a0 = b2
		case max(a1-b1, b1-a1) <= vertical0:
			e.put(modes[vertical0+a1-b1])
			a0, next = a1, next+1
		default:
			a2 := current.at(next+1, e.width)
			e.put(modes[horizontal])
			e.run(a1-max(a0, 0), colour)
			e.run(a2-a1, 1-colour)
			a0, next = a2, next+2
		}
	}
}

func (e *encoder) run(length, colour int) {
	words := e.books.runs[colour].words
	for length >= terminators {
		multiple := min(length, longestRun) / terminators
		e.put(words[terminators+multiple-1])
		length -= multiple * terminators
	}
	e.put(words[length])
}
