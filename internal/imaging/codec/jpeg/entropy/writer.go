package entropy

import (
	"bytes"
	"encoding/binary"
	"slices"

	"satchel/internal/imaging/codec/jpeg/dct"
)

// Codable reports whether a block is within what 8-bit samples can give, and so
// what a [Writer] can code (F.1.2.1.1, F.1.2.2.1).
func Codable(b *dct.Block) bool {
	return b.Significant(10)>>1 == 0 && -1024 <= b[0] && b[0] <= 1023
}

// An Encoder is a set of Huffman tables made ready for writing. Each code is
// followed by room for as many bits as its symbol's size.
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
				size := symbol & 15
				e[class][slot][symbol] = code{c.bits << size, c.length + uint32(size)}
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
	encoder    *Encoder
	tally      *Tally // set instead of encoder to count symbols and write nothing
	amplitudes *amplitudes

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
func NewWriter(encoder *Encoder) *Writer {
	return &Writer{encoder: encoder, amplitudes: amplitudeTable()}
}

// NewCounter returns a Writer that only counts the symbols that it would code.
func NewCounter(tally *Tally) *Writer { return &Writer{tally: tally, amplitudes: amplitudeTable()} }

// A cursor is a position in a Writer's raw bytes.
type cursor struct {
	offset, used uint   // a byte, and how many of its bits are written
	recent       uint64 // the bits written so far, the last one lowest
}

// put appends up to 32 bits. It stores a whole word each time, which is quicker
// than asking whether a byte is full.
func (c cursor) put(raw *[rawSize + 8]byte, bits, length uint32) cursor {
	recent, used := c.recent<<(length&63)|uint64(bits), c.used+uint(length)
	binary.BigEndian.PutUint64(raw[c.offset&(rawSize-1):], recent<<(-used&63))
	return cursor{c.offset + used>>3, used & 7, recent}
}

// reserve makes room for one block in the raw bytes.
func (w *Writer) reserve() {
	if w.cursor.offset >= uint(rawSize-len(window{})) {
		w.stuff()
	}
}

// stuff moves the whole raw bytes to the output, with a zero after each 0xFF (F.1.2.3).
func (w *Writer) stuff() {
	raw := w.raw[:w.cursor.offset]
	w.cursor.offset = 0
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
	padding := uint32(-w.cursor.used & 7)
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
		w.cursor = w.cursor.put(&w.raw, c.bits, c.length)
	}
}

// symbol writes the symbol for a run and an amplitude, and then the amplitude.
func (w *Writer) symbol(class Class, slot int, run uint, a amplitude) {
	symbol := a.symbol(run)
	if w.tally != nil {
		w.tally[class][slot][symbol]++
		return
	}
	c := w.encoder[class][slot][symbol]
	w.reserve()
	w.cursor = w.cursor.put(&w.raw, c.bits|uint32(a.bits), c.length)
}
