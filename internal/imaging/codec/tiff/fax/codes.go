// Package fax codes two-tone pictures by ITU-T T.4 (Group 3) and T.6 (Group 4).
// A row is packed from the high bit down, and a set bit is black.
//
// It is our own because x/image/ccitt cannot write, and reads neither the
// two-dimensional coding nor the fill bits that fax machines use.
package fax

import (
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

// The code words of T.4 tables 2 and 3: for runs of 0 to 63, then for the
// multiples of 64 up to 1728, then for those up to 2560 in either colour.
const (
	whiteWords = `
	00110101 000111 0111 1000 1011 1100 1110 1111
	10011 10100 00111 01000 001000 000011 110100 110101
	101010 101011 0100111 0001100 0001000 0010111 0000011 0000100
	0101000 0101011 0010011 0100100 0011000 00000010 00000011 00011010
	00011011 00010010 00010011 00010100 00010101 00010110 00010111 00101000
	00101001 00101010 00101011 00101100 00101101 00000100 00000101 00001010
	00001011 01010010 01010011 01010100 01010101 00100100 00100101 01011000
	01011001 01011010 01011011 01001010 01001011 00110010 00110011 00110100
	11011 10010 010111 0110111 00110110 00110111 01100100 01100101
	01101000 01100111 011001100 011001101 011010010 011010011 011010100 011010101
	011010110 011010111 011011000 011011001 011011010 011011011 010011000 010011001
	010011010 011000 010011011
`
	blackWords = `
	0000110111 010 11 10 011 0011 0010 00011
	000101 000100 0000100 0000101 0000111 00000100 00000111 000011000
	0000010111 0000011000 0000001000 00001100111 00001101000 00001101100 00000110111 00000101000
	00000010111 00000011000 000011001010 000011001011 000011001100 000011001101 000001101000 000001101001
	000001101010 000001101011 000011010010 000011010011 000011010100 000011010101 000011010110 000011010111
	000001101100 000001101101 000011011010 000011011011 000001010100 000001010101 000001010110 000001010111
	000001100100 000001100101 000001010010 000001010011 000000100100 000000110111 000000111000 000000100111
	000000101000 000001011000 000001011001 000000101011 000000101100 000001011010 000001100110 000001100111
	0000001111 000011001000 000011001001 000001011011 000000110011 000000110100 000000110101 0000001101100
	0000001101101 0000001001010 0000001001011 0000001001100 0000001001101 0000001110010 0000001110011 0000001110100
	0000001110101 0000001110110 0000001110111 0000001010010 0000001010011 0000001010100 0000001010101 0000001011010
	0000001011011 0000001100100 0000001100101
`
	sharedWords = `
	00000001000 00000001100 00000001101 000000010010 000000010011 000000010100 000000010101 000000010110
	000000010111 000000011100 000000011101 000000011110 000000011111
`
)

// The code words of T.4 table 4, in the order of the constants below.
const modeWords = `0000010 000010 010 1 011 000011 0000011 0001 001`

// The two-dimensional modes. Those before pass are vertical, from 3 left to 3 right.
const (
	vertical0  = 3
	pass       = 7
	horizontal = 8
)

const (
	terminators = 64   // the runs that have a word of their own
	longestRun  = 2560 // that one make-up word covers
	longestWord = 13   // in bits
	eolZeros    = 11   // before the 1 that ends an EOL
)

type word struct {
	bits   uint16
	length uint8
}

// A codebook maps symbols to words and back.
type codebook struct {
	words []word
	// symbols is indexed by the next bits of input. No word has the length 0.
	symbols [1 << longestWord]struct{ symbol, length uint8 }
}

type codebooks struct {
	runs  [2]*codebook // white, black
	modes *codebook
}

var books = sync.OnceValue(func() codebooks {
	return codebooks{
		runs:  [2]*codebook{newCodebook(whiteWords + sharedWords), newCodebook(blackWords + sharedWords)},
		modes: newCodebook(modeWords),
	}
})

func newCodebook(words string) *codebook {
	book := new(codebook)
	for symbol, text := range strings.Fields(words) {
		value, _ := strconv.ParseUint(text, 2, 16)
		book.words = append(book.words, word{uint16(value), uint8(len(text))})
		spare := longestWord - len(text)
		for i := value << spare; i < (value+1)<<spare; i++ {
			book.symbols[i].symbol, book.symbols[i].length = uint8(symbol), uint8(len(text))
		}
	}
	return book
}

// A line is a row's changing elements (T.4 section 4.2.1.3.1), in rising order:
// those at even indices start a black run.
type line []int

// scan replaces l with the changes in a packed row.
func (l line) scan(row []byte, width int) line {
	l = l[:0]
	var last byte
	for i, b := range row {
		for changed := b ^ (b>>1 | last<<7); changed != 0; {
			bit := bits.LeadingZeros8(changed)
			if 8*i+bit < width {
				l = append(l, 8*i+bit)
			}
			changed &^= 0x80 >> bit
		}
		last = b
	}
	return l
}

// at returns change i. Past the last, every change is at the row's end.
func (l line) at(i, width int) int {
	if i < len(l) {
		return l[i]
	}
	return width
}

// findB1 returns the index of the first change after a0 to the opposite of
// colour. The search starts near the last result, from.
func (l line) findB1(from, a0, colour int) int {
	i := min(from, len(l))
	for i > 0 && l[i-1] > a0 {
		i--
	}
	for i < len(l) && l[i] <= a0 {
		i++
	}
	return i + (i^colour)&1
}
