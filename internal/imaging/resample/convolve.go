package resample

import (
	"encoding/binary"

	"satchel/internal/imaging/simd"
)

// convolve makes the new lines [from, to) of t in dst, each a weighted sum of
// old lines clamped to the range of a level. Old line number srcFirst is the
// first in src. Every line has the given width, a multiple of lanes.
func convolve[T level](dst, src []T, srcFirst, width int, t *table, from, to int) {
	_, end := t.reads(from, to)
	dst, src = dst[:(to-from)*width], src[:(end-srcFirst)*width]
	first := t.first[from:to]
	switch dst := any(dst).(type) {
	case []uint8:
		src, _ := any(src).([]uint8)
		convolveBytes(dst, src, srcFirst, width, first, t.fixed[from*t.taps:to*t.taps], t.taps, t.shift)
	case []float32:
		src, _ := any(src).([]float32)
		convolveFloats(dst, src, srcFirst, width, first, t.floats[from*t.taps:to*t.taps], t.taps)
	}
}

func convolveBytes(dst, src []uint8, srcFirst, width int, first []int32, weights []int16, taps, shift int) {
	if simd.AVX2 {
		convolveBytesAVX2(dst, src, srcFirst, width, first, weights, taps, shift)
		return
	}
	half := uint64(1) << shift >> 1 * bothHalves
	// A sum that is negative or too large for a byte has one of these bits set.
	outOfRange := uint64(^uint32(0)<<(8+shift)) * bothHalves
	scale := uint(shift) & 31
	for i, line := range first {
		lines, window, out := src[(int(line)-srcFirst)*width:], weights[i*taps:][:taps], dst[i*width:][:width]
		for x := 0; x < width; x += 8 {
			a, b, c, d := sum8(lines, x, width, window, half)
			if (a|b|c|d)&outOfRange != 0 {
				a, b, c, d = clampPair(a, scale), clampPair(b, scale), clampPair(c, scale), clampPair(d, scale)
			}
			a, b, c, d = a>>scale&lowBytes, b>>scale&lowBytes, c>>scale&lowBytes, d>>scale&lowBytes
			binary.LittleEndian.PutUint64(out[x:x+8:x+8], a|b<<8|c<<16|d<<24)
		}
	}
}

// The portable twin keeps two 32-bit sums in each word, one in each half.
const (
	bothHalves = 0x1_00000001
	lowBytes   = 0xff * bothHalves
)

// sum8 weighs eight columns with four multiplications a line. The sums of
// columns 0 and 4 are in a, those of 1 and 5 in b, and so on. Inlined, it would run
// out of registers.
//
//go:noinline
func sum8(lines []uint8, offset, stride int, weights []int16, start uint64) (a, b, c, d uint64) {
	a, b, c, d = start, start, start, start
	for _, weight := range weights {
		v, w := binary.LittleEndian.Uint64(lines[offset:offset+8:offset+8]), uint64(weight)
		a += v & lowBytes * w
		b += v >> 8 & lowBytes * w
		c += v >> 16 & lowBytes * w
		d += v >> 24 & lowBytes * w
		offset += stride
	}
	return a, b, c, d
}

// clampPair makes two sums with the given fraction bits read as 0 if they are
// negative, and as 255 if they are larger. Overshoot is under 256 either way.
func clampPair(sums uint64, shift uint) uint64 {
	sums += 1 << 30 * bothHalves
	positive := (sums>>30 | sums>>31) & bothHalves
	sums = sums&(positive<<32-positive) - positive<<30
	tooLarge := sums >> shift >> 8 & bothHalves
	return sums | tooLarge*0xff<<shift
}

// convolveFloats converts each product so that no compiler fuses it with the
// addition, which would round differently from the kernel.
func convolveFloats(dst, src []float32, srcFirst, width int, first []int32, weights []float32, taps int) {
	if simd.AVX2 {
		convolveFloatsAVX2(dst, src, srcFirst, width, first, weights, taps)
		return
	}
	for i, line := range first {
		lines, window := src[(int(line)-srcFirst)*width:], weights[i*taps:][:taps]
		for x := 0; x < width; x += 8 {
			var a, b, c, d, e, f, g, h float32
			offset := x
			for _, w := range window {
				v := (*[8]float32)(lines[offset : offset+8])
				a, b, c, d = a+float32(v[0]*w), b+float32(v[1]*w), c+float32(v[2]*w), d+float32(v[3]*w)
				e, f, g, h = e+float32(v[4]*w), f+float32(v[5]*w), g+float32(v[6]*w), h+float32(v[7]*w)
				offset += width
			}
			out := (*[8]float32)(dst[i*width+x:])
			out[0], out[1], out[2], out[3] = clampUnit(a), clampUnit(b), clampUnit(c), clampUnit(d)
			out[4], out[5], out[6], out[7] = clampUnit(e), clampUnit(f), clampUnit(g), clampUnit(h)
		}
	}
}

func clampUnit(v float32) float32 {
	switch {
	case v > 1:
		return 1
	case v > 0:
		return v
	default:
		return 0
	}
}
