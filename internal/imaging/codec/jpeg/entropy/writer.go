package entropy

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"satchel/internal/imaging/codec/jpeg/dct"
)

// Codable reports whether a block is within what 8-bit samples can give, and so
// what a [Writer] can code (F.1.2.1.1, F.1.2.2.1).
func Codable(b *dct.Block) bool {
	return b.Significant(10)>>1 == 0 && -1024 <= b[0] && b[0] <= 1023
}

// An Encoder is a set of Huffman tables made ready for writing.
type Encoder [2][Slots][256]code

// NewEncoder prepares the tables that are not nil.
func NewEncoder(specs Specs) *Encoder {
	var e Encoder
	for class := range specs {
		for slot, spec := range specs[class] {
			if spec == nil {
				continue
			}
			for symbol, c := range spec.codes() {
				e[class][slot][symbol] = c
			}
		}
	}
	return &e
}

// A Tally counts symbols for each [Class] and slot.
type Tally [2][Slots]Frequencies

// Add adds the counts of another tally.
func (t *Tally) Add(other *Tally) {
	for class := range t {
		for slot := range t[class] {
			for symbol, n := range &other[class][slot] {
				t[class][slot][symbol] += n
			}
		}
	}
}

// Optimal returns the best table for each slot that has counted a symbol.
func (t *Tally) Optimal() (specs Specs) {
	for class := range t {
		for slot := range t[class] {
			if f := &t[class][slot]; *f != (Frequencies{}) {
				specs[class][slot] = f.Optimal()
			}
		}
	}
	return specs
}

// A Writer codes the blocks of one restart interval, which must be [Codable].
type Writer struct {
	encoder *Encoder
	tally   *Tally // set instead of encoder to count symbols and write nothing

	stuffed []byte // finished output
	raw     [rawSize + 8]byte
	cursor  cursor

	predicted [MaxComponents]int16 // each component's last DC coefficient
	eobRun    uint                 // blocks whose end of band is not yet written
	eobSlot   int                  // the table for that run
	deferred  []code               // the correction bits of those blocks
}

// rawSize is how much a Writer gathers before stuffing it. It is a power of two.
const rawSize = 1 << 12

// NewWriter returns a Writer that codes with the given tables.
func NewWriter(encoder *Encoder) *Writer { return &Writer{encoder: encoder} }

// NewCounter returns a Writer that only counts the symbols that it would code.
func NewCounter(tally *Tally) *Writer { return &Writer{tally: tally} }

// A cursor is a position in a Writer's raw bytes.
type cursor struct {
	position uint   // in bits
	recent   uint64 // the bits before that position, the last one lowest
}

// put appends 1 to 56 bits. It stores a whole word each time, which is quicker
// than asking whether a byte is full.
func (c cursor) put(raw *[rawSize + 8]byte, bits uint64, length uint) cursor {
	recent := c.recent<<(length&63) | bits
	binary.BigEndian.PutUint64(raw[c.position>>3&(rawSize-1):], recent<<(-(c.position&7+length)&63))
	return cursor{c.position + length, recent}
}

// reserve makes room for one block in the raw bytes.
func (w *Writer) reserve() {
	if w.cursor.position >= 8*uint(rawSize-len(window{})) {
		w.stuff()
	}
}

// stuff moves the whole raw bytes to the output, with a zero after each 0xFF (F.1.2.3).
func (w *Writer) stuff() {
	raw := w.raw[:w.cursor.position>>3]
	w.cursor.position &= 7
	for len(raw) > 0 {
		i := bytes.IndexByte(raw, 0xff)
		if i < 0 {
			w.stuffed = append(w.stuffed, raw...)
			return
		}
		w.stuffed, raw = append(append(w.stuffed, raw[:i+1]...), 0), raw[i+1:]
	}
}

// Finish ends the interval and returns its entropy-coded segment. The Writer
// is then ready for another.
func (w *Writer) Finish() []byte {
	w.endEOBRun()
	padding := uint32(-w.cursor.position & 7)
	w.bits(code{1<<padding - 1, padding})
	w.stuff()
	segment := slices.Clone(w.stuffed)
	w.stuffed, w.predicted = w.stuffed[:0], [MaxComponents]int16{}
	return segment
}

// bits writes a string of bits, which may be empty.
func (w *Writer) bits(c code) {
	if w.tally == nil {
		w.reserve()
		w.cursor = w.cursor.put(&w.raw, uint64(c.bits), uint(c.length))
	}
}

// symbol writes a symbol's code and the bits that follow it.
func (w *Writer) symbol(class Class, slot int, symbol uint8, extra code) {
	if w.tally != nil {
		w.tally[class][slot][symbol]++
		return
	}
	c := w.encoder[class][slot][symbol]
	w.reserve()
	w.cursor = w.cursor.put(&w.raw, uint64(c.bits<<(extra.length&31)|extra.bits), uint(c.length+extra.length))
}

// amplitude returns the bits that stand for a value: as many as its magnitude
// has, and complemented if it is negative (F.1.2.1.1).
func amplitude(value int16) code {
	negative := uint32(int32(value) >> 31)
	magnitude := uint32(int32(value)) ^ negative - negative
	size := uint32(bits.Len32(magnitude<<1|1) - 1)
	return code{magnitude ^ negative&(1<<(size&31)-1), size}
}

// Sequential writes all of a block (F.1.2). A nil block only fills out an MCU,
// and costs as few bits as possible. The AC coefficients are found from a mask
// of those that are not zero, which in a photo are few.
func (w *Writer) Sequential(b *dct.Block, component, slot int) {
	w.FirstDC(b, component, slot, 0)
	var nonZero uint64
	if b != nil {
		nonZero = b.Significant(0) &^ 1
	}
	if w.tally != nil {
		w.tally[AC][slot].countAC(b, nonZero)
	} else {
		w.reserve()
		w.writeAC(b, nonZero, &w.encoder[AC][slot])
	}
	if nonZero>>63 == 0 {
		w.symbol(AC, slot, eob, code{})
	}
}

func (w *Writer) writeAC(b *dct.Block, nonZero uint64, codes *[256]code) {
	cursor := w.cursor
	for next := uint(1); nonZero != 0; nonZero &= nonZero - 1 {
		k := uint(bits.TrailingZeros64(nonZero)) & 63
		run := k - next
		for ; run > 15; run -= 16 {
			cursor = cursor.put(&w.raw, uint64(codes[zrl].bits), uint(codes[zrl].length))
		}
		next = k + 1
		extra := amplitude(b[k])
		c := codes[uint8(run<<4)|uint8(extra.length)]
		cursor = cursor.put(&w.raw, uint64(c.bits<<(extra.length&31)|extra.bits), uint(c.length+extra.length))
	}
	w.cursor = cursor
}

func (f *Frequencies) countAC(b *dct.Block, nonZero uint64) {
	for next := uint(1); nonZero != 0; nonZero &= nonZero - 1 {
		k := uint(bits.TrailingZeros64(nonZero)) & 63
		run := k - next
		for ; run > 15; run -= 16 {
			f[zrl]++
		}
		next = k + 1
		f[uint8(run<<4)|uint8(amplitude(b[k]).length)]++
	}
}
