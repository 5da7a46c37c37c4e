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
	for i, line := range first {
		lines, window := src[(int(line)-srcFirst)*width:], weights[i*taps:][:taps]
		for x := 0; x < width; x += 8 {
			binary.LittleEndian.PutUint64(dst[i*width+x:], convolve8(lines[x:], width, window, uint(shift)))
		}
	}
}

// convolve8 filters eight bytes with four multiplications a line, by keeping
// two 32-bit sums in each word. The sums start at 1<<30 so that they stay positive.
func convolve8(lines []uint8, stride int, weights []int16, shift uint) uint64 {
	const bytes0and4 = 0x000000ff_000000ff
	shift &= 31
	start := (uint64(1)<<30 + 1<<shift>>1) * 0x1_00000001
	a, b, c, d := start, start, start, start
	offset := 0
	for _, weight := range weights {
		v, w := binary.LittleEndian.Uint64(lines[offset:offset+8:offset+8]), uint64(weight)
		a += v & bytes0and4 * w
		b += v >> 8 & bytes0and4 * w
		c += v >> 16 & bytes0and4 * w
		d += v >> 24 & bytes0and4 * w
		offset += stride
	}
	return clampPair(a, shift) | clampPair(b, shift)<<8 | clampPair(c, shift)<<16 | clampPair(d, shift)<<24
}

// clampPair turns two of convolve8's sums into bytes 0 and 4 of a word.
func clampPair(sums uint64, shift uint) uint64 {
	const bit0and32 = 0x1_00000001
	positive := (sums>>30 | sums>>31) & bit0and32
	sums = (sums&(positive<<32-positive) - positive<<30) >> shift
	tooLarge := sums >> 8 & bit0and32 // overshoot never reaches 512
	return (sums | (tooLarge<<8 - tooLarge)) & (0xff * bit0and32)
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
