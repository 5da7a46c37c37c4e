package dct

import (
	"encoding/binary"
	"math"
)

const (
	// The first pass keeps three fraction bits. The second is not rounded, and
	// leaves coefficients multiplied by forwardGain.
	forwardShift = cosineBits - 3
	forwardGain  = 8 << 3 << cosineBits
)

// A Quantiser is a [Table] made ready for [Forward]: the factor that quantises
// each coefficient, by horizontal and then vertical frequency.
type Quantiser [Side][Side]float32

// NewQuantiser prepares a table, whose steps must not be zero.
func NewQuantiser(steps *Table) *Quantiser {
	var q Quantiser
	for v, row := range zigzag {
		for u, k := range row {
			q[u][v] = 1 / (forwardGain * float32(steps[k]))
		}
	}
	return &q
}

// Forward fills blocks with the quantised coefficients of the samples that lie
// side by side at the start of src.
func Forward(blocks []Block, src []byte, stride int, q *Quantiser) {
	if len(blocks) == 0 {
		return
	}
	_ = src[(Side-1)*stride+Side*len(blocks)-1] // the kernel checks no bounds
	forward(blocks, src, stride, q)
}

func forwardPortable(blocks []Block, src []byte, stride int, q *Quantiser) {
	var (
		columns [Side / 2]line
		rows    line
	)
	for i := range blocks {
		for y := range Side {
			samples := binary.LittleEndian.Uint64(src[y*stride+i*Side:])
			const bytes = both * 0xff // takes samples x and x+4
			columns[0][y], columns[1][y] = pair(samples)&bytes, pair(samples>>8)&bytes
			columns[2][y], columns[3][y] = pair(samples>>16)&bytes, pair(samples>>24)&bytes
		}
		for x := range columns {
			columns[x].forward()
			columns[x][0] -= both * Side * levelShift * c4
		}
		b := &blocks[i]
		for v := 0; v < Side-1; v += 2 {
			rows.transpose(&columns, v, forwardShift)
			// The columns were paired 0 4, 1 5, 2 6, 3 7.
			rows[1], rows[2], rows[3], rows[4], rows[5], rows[6] = rows[2], rows[4], rows[6], rows[1], rows[3], rows[5]
			rows.forward()
			upper, lower := &zigzag[v], &zigzag[v+1]
			for u, p := range &rows {
				low, high := p.split()
				b[upper[u]&63], b[lower[u]&63] = quantise(low, q[u][v]), quantise(high, q[u][v+1])
			}
		}
	}
}

// forward replaces samples by frequencies. The even frequencies depend on the
// sums of samples that mirror each other, the odd ones on their differences.
func (l *line) forward() {
	s0, d0 := butterfly(l[0], l[7])
	s1, d1 := butterfly(l[1], l[6])
	s2, d2 := butterfly(l[2], l[5])
	s3, d3 := butterfly(l[3], l[4])
	l[0] = (s0 + s3 + s1 + s2) * c4
	l[4] = (s0 + s3 - s1 - s2) * c4
	l[2] = (s0-s3)*c2 + (s1-s2)*c6
	l[6] = (s0-s3)*c6 - (s1-s2)*c2
	l[1] = d0*c1 + d1*c3 + d2*c5 + d3*c7
	l[3] = d0*c3 - d1*c7 - d2*c1 - d3*c5
	l[5] = d0*c5 - d1*c1 + d2*c7 + d3*c3
	l[7] = d0*c7 - d1*c5 + d2*c3 - d3*c1
}

// quantise rounds a product to the nearest integer (A.3.4), as the kernel's
// conversion does. Adding 1.5×2²³ leaves that integer in a float's low bits; the
// conversion before it keeps the compiler from fusing the two operations.
func quantise(coefficient int32, factor float32) int16 {
	return int16(math.Float32bits(float32(float32(coefficient)*factor) + 3<<22))
}
