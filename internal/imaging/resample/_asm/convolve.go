package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// lanes is the number of samples filtered side by side: four vectors of sums.
const lanes = 32

// A convolution is the arithmetic that differs between bytes and floats.
type convolution struct {
	sampleSize, weightSize int // in bytes
	start                  VecVirtual
	addTwoLines            func(sums []VecVirtual, upper, lower, weights Mem)
	store                  func(sums []VecVirtual, dst Mem)
}

// loops emits the loops over new lines, over blocks of lanes, and over pairs of taps.
func (c convolution) loops() {
	dst, src, first, weights := base("dst"), base("src"), base("first"), base("weights")
	lines, stride, window := length("first"), argument("width"), argument("taps")
	IMUL3Q(U32(c.sampleSize), stride, stride)
	IMUL3Q(U32(c.weightSize), window, window)
	skipped := argument("srcFirst")
	IMULQ(stride, skipped)
	SUBQ(skipped, src)

	Label("line")
	block := GP64()
	MOVLQSX(Mem{Base: first}, block)
	IMULQ(stride, block)
	ADDQ(src, block)
	left := copyOf(stride)

	Label("block")
	sums := []VecVirtual{YMM(), YMM(), YMM(), YMM()}
	for _, sum := range sums {
		VMOVDQA(c.start, sum)
	}
	line, tap := copyOf(block), GP64()
	XORQ(tap, tap)

	Label("taps")
	c.addTwoLines(sums, Mem{Base: line}, Mem{Base: line, Index: stride, Scale: 1}, Mem{Base: weights, Index: tap, Scale: 1})
	LEAQ(Mem{Base: line, Index: stride, Scale: 2}, line)
	ADDQ(U8(2*c.weightSize), tap)
	CMPQ(tap, window)
	JB(LabelRef("taps"))

	c.store(sums, Mem{Base: dst})
	blockSize := U32(lanes * c.sampleSize)
	ADDQ(blockSize, dst)
	ADDQ(blockSize, block)
	SUBQ(blockSize, left)
	JA(LabelRef("block"))

	ADDQ(U8(4), first)
	ADDQ(window, weights)
	DECQ(lines)
	JNZ(LabelRef("line"))
	finish()
}

func convolveBytes() {
	kernel("convolveBytesAVX2", "func(dst, src []uint8, srcFirst, width int, first []int32, weights []int16, taps, shift int)")
	zero, shift, half := zeros(), YMM(), YMM()
	VMOVQ(argument("shift"), shift.AsX())
	VPBROADCASTD(shift.AsX(), shift)
	VPBROADCASTD(ConstData("one", U32(1)), half)
	VPSLLVD(shift, half, half)
	VPSRLD(U8(1), half, half)

	convolution{
		sampleSize: 1, weightSize: 2, start: half,
		// Interleaving the lines lets one VPMADDWD apply both weights.
		addTwoLines: func(sums []VecVirtual, upper, lower, weights Mem) {
			pair, low, high := YMM(), YMM(), YMM()
			VPBROADCASTD(weights, pair)
			VMOVDQU(upper, high)
			VPUNPCKLBW(lower, high, low)
			VPUNPCKHBW(lower, high, high)
			for i, sum := range sums {
				words := YMM()
				[]func(...Op){VPUNPCKLBW, VPUNPCKHBW}[i%2](zero, []Op{low, high}[i/2], words)
				VPMADDWD(pair, words, words)
				VPADDD(words, sum, sum)
			}
		},
		// Packing clamps, and undoes the order that unpacking made.
		store: func(sums []VecVirtual, dst Mem) {
			for _, sum := range sums {
				VPSRAVD(shift, sum, sum)
			}
			VPACKSSDW(sums[1], sums[0], sums[0])
			VPACKSSDW(sums[3], sums[2], sums[2])
			VPACKUSWB(sums[2], sums[0], sums[0])
			VMOVDQU(sums[0], dst)
		},
	}.loops()
}

func convolveFloats() {
	kernel("convolveFloatsAVX2", "func(dst, src []float32, srcFirst, width int, first []int32, weights []float32, taps int)")
	zero, one := zeros(), floats("convolveLimit", 1)

	convolution{
		sampleSize: 4, weightSize: 4, start: zero,
		addTwoLines: func(sums []VecVirtual, upper, lower, weights Mem) {
			for tap, line := range []Mem{upper, lower} {
				weight := YMM()
				VBROADCASTSS(weights.Offset(4*tap), weight)
				for i, sum := range sums {
					product := YMM()
					VMULPS(line.Offset(32*i), weight, product)
					VADDPS(product, sum, sum)
				}
			}
		},
		store: func(sums []VecVirtual, dst Mem) {
			for i, sum := range sums {
				VMAXPS(zero, sum, sum)
				VMINPS(one, sum, sum)
				VMOVUPS(sum, dst.Offset(32*i))
			}
		},
	}.loops()
}
