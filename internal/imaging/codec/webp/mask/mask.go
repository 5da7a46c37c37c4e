// Package mask compresses the alpha of a lossy WebP, as the green of a lossless
// bitstream without its header. Section numbers refer to RFC 9649.
//
// It uses only what a mask needs: greedy copies and one set of prefix codes. That
// spares the fast encoder from calling libwebp, which would take several times
// as long over the alpha as the colours take.
package mask

import (
	"encoding/binary"
	"math/bits"
)

// The sizes of the alphabets. Green's has the literals and then the lengths.
const (
	literalSymbols  = 256
	lengthSymbols   = 24
	distanceSymbols = 40
)

// Encode compresses samples, which are rows of the given width.
func Encode(samples []uint8, width int) []byte {
	greenCounts, distanceCounts := make([]int, literalSymbols+lengthSymbols), make([]int, distanceSymbols)
	for t := range tokens(samples, width) {
		if t.length == 0 {
			greenCounts[t.literal]++
			continue
		}
		greenCounts[literalSymbols+split(t.length).symbol]++
		distanceCounts[split(t.distanceCode).symbol]++
	}
	green, distances := newPrefixCode(greenCounts, maxCodeLength), newPrefixCode(distanceCounts, maxCodeLength)

	var w bitWriter
	w.write(0, 3) // no transform, no colour cache and one group of codes
	green.describe(&w)
	for range 3 { // red, blue and alpha
		describeUnused(&w)
	}
	distances.describe(&w)
	for t := range tokens(samples, width) {
		if t.length == 0 {
			green.write(&w, int(t.literal))
			continue
		}
		length, distance := split(t.length), split(t.distanceCode)
		green.write(&w, literalSymbols+length.symbol)
		w.write(length.extra, length.extraBits)
		distances.write(&w, distance.symbol)
		w.write(distance.extra, distance.extraBits)
	}
	return w.finish()
}

// A number is a length or a distance code as it is stored: a symbol for its top
// two bits, and the rest as they are (section 3.6.2.2).
type number struct{ symbol, extra, extraBits int }

func split(v int) number {
	v--
	rest := max(bits.Len(uint(v))-2, 0)
	return number{symbol: 2*rest + v>>rest, extra: v & (1<<rest - 1), extraBits: rest}
}

// A bitWriter fills bytes from their lowest bit.
type bitWriter struct {
	out     []byte
	pending uint64
	count   int
}

// write adds the n bits of v, where n is at most 32.
func (w *bitWriter) write(v, n int) {
	w.pending |= uint64(v) << w.count
	if w.count += n; w.count >= 32 {
		w.out = binary.LittleEndian.AppendUint32(w.out, uint32(w.pending))
		w.pending, w.count = w.pending>>32, w.count-32
	}
}

func (w *bitWriter) finish() []byte {
	return binary.LittleEndian.AppendUint32(w.out, uint32(w.pending))[:len(w.out)+(w.count+7)/8]
}
