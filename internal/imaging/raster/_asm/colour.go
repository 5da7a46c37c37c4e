package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// interleaved holds two vectors of words, ready for VPMADDWD.
type interleaved [2]VecVirtual

func interleave(a, b VecVirtual) interleaved {
	return interleaved{apply(VPUNPCKLWD, b, a), apply(VPUNPCKHWD, b, a)}
}

// weigh returns the words (a*forA + b*forB + bias) >> 16.
func (ab interleaved) weigh(forA, forB int16, bias uint32) VecVirtual {
	var sums [2]VecVirtual
	for i, half := range ab {
		sums[i] = apply(VPSRAD, U8(16), apply(VPADDD, dwords(bias), apply(VPMADDWD, pairs(forA, forB), half)))
	}
	return apply(VPACKSSDW, sums[1], sums[0])
}

// yCbCrToRGBRow splits each factor into a whole number and a rest that fits a
// word: 1.402 = 1 + 0.402, -0.714 = -1 + 0.286 and 1.772 = 2 - 0.228. VPMULHRSW
// has 15 fraction bits, which round as 16 do for every chroma value.
func yCbCrToRGBRow() {
	kernel("yCbCrToRGBRowAVX2", "func(r, g, b, luma, cb, cr []uint8)")
	l, zero := loopOver("luma"), zeros()
	inputs := []Mem{l.row("luma", 1), l.row("cb", 1), l.row("cr", 1)}
	outputs := []Mem{l.row("r", 1), l.row("g", 1), l.row("b", 1)}
	l.each(32, func() {
		asWords(zero, inputs, outputs, func(in []VecVirtual) []VecVirtual {
			y, cb, cr := in[0], apply(VPSUBW, words(128), in[1]), apply(VPSUBW, words(128), in[2])
			return []VecVirtual{
				apply(VPADDW, apply(VPADDW, cr, y), apply(VPMULHRSW, words(13173), cr)),
				apply(VPADDW, apply(VPSUBW, cr, y), interleave(cb, cr).weigh(-22554, 18734, 1<<15)),
				apply(VPADDW, apply(VPADDW, apply(VPADDW, cb, cb), y), apply(VPMULHRSW, words(-7471), cb)),
			}
		})
	})
}

// rgbToYCbCrRow subtracts from green instead of subtracting green, because
// -32768 fits a word and 32768 does not.
func rgbToYCbCrRow() {
	const chromaBias = 128<<16 + 1<<15 - 1
	kernel("rgbToYCbCrRowAVX2", "func(luma, cb, cr, r, g, b []uint8)")
	l, zero := loopOver("luma"), zeros()
	inputs := []Mem{l.row("r", 1), l.row("g", 1), l.row("b", 1)}
	outputs := []Mem{l.row("luma", 1), l.row("cb", 1), l.row("cr", 1)}
	l.each(32, func() {
		asWords(zero, inputs, outputs, func(in []VecVirtual) []VecVirtual {
			r, g, b := in[0], in[1], in[2]
			differences := interleave(apply(VPSUBW, r, g), apply(VPSUBW, b, g))
			return []VecVirtual{
				apply(VPADDW, g, differences.weigh(-19595, -7471, 1<<15)),
				differences.weigh(11059, -32768, chromaBias),
				differences.weigh(-32768, 5329, chromaBias),
			}
		})
	})
}

// mixRow divides by 255, rounding, as (v + 128) * 257 >> 16.
func mixRow() {
	kernel("mixRowAVX2", "func(under, over, alpha []uint8)")
	l, zero := loopOver("alpha"), zeros()
	rows := []Mem{l.row("under", 1), l.row("over", 1), l.row("alpha", 1)}
	l.each(32, func() {
		asWords(zero, rows, rows[:1], func(in []VecVirtual) []VecVirtual {
			under, over, alpha := in[0], in[1], in[2]
			sum := apply(VPADDW, apply(VPMULLW, alpha, over), apply(VPMULLW, complement(alpha), under))
			return []VecVirtual{apply(VPMULHUW, words(257), apply(VPADDW, words(128), sum))}
		})
	})
}

// complement returns 255 minus each word.
func complement(v VecVirtual) VecVirtual {
	result := YMM()
	VPXOR(words(255), v, result)
	return result
}
