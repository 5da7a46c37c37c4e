package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// folded is the order in which a pass wants the samples: the first half in two
// vectors, then those that mirror them.
var folded = [8]int{0, 1, 2, 3, 7, 6, 5, 4}

func forward() {
	TEXT("forwardAVX2", NOSPLIT, "func(blocks *[64]int16, n int, src []byte, stride int, factors *[8][8]float32)")
	Pragma("noescape")
	factors := Mem{Base: Load(Param("factors"), GP64())}
	eachBlock("src", 8, func(block Mem, row func(y int) Mem) {
		Comment("Give each lane a column of samples, centred on zero.")
		var in [4]VecVirtual
		for i := range in {
			upper, lower := XMM(), XMM()
			VMOVQ(row(folded[2*i]), upper)
			VMOVQ(row(folded[2*i+1]), lower)
			VPUNPCKLBW(lower, upper, upper)
			VPSHUFB(foldWords(), upper, upper)
			in[i] = YMM()
			VPMOVZXBW(upper, in[i])
			VPSUBW(words(levelShift), in[i], in[i])
		}

		Comment("Transform the columns.")
		rows := forwardPass(in, func(_ int, v VecVirtual) {
			VPADDD(lanes(1<<(forwardShift-1)), v, v)
			VPSRAD(U8(forwardShift), v, v)
		})

		Comment("Transform the rows, and quantise.")
		columns := forwardPass(transpose(rows), func(u int, v VecVirtual) {
			VCVTDQ2PS(v, v)
			VMULPS(factors.Offset(u*vectorBytes), v, v)
			VCVTPS2DQ(v, v)
		})

		Comment("Store in zig-zag order.")
		var packed [4]VecVirtual
		for i := range packed {
			packed[i] = apply(VPACKSSDW, columns[2*i+1], columns[2*i])
		}
		var word [64]int // where packing leaves each coefficient
		for v := range 8 {
			for u := range 8 {
				word[zigzag(v, u)] = u/2*16 + v/4*8 + u%2*4 + v%4
			}
		}
		for i, vector := range permute(packed, func(k int) int { return word[k] }) {
			VMOVDQU(vector, block.Offset(i*vectorBytes))
		}
	})
}

// foldWords returns the shuffle that puts eight words in folded order.
func foldWords() Mem {
	var shuffle []int
	for _, x := range folded {
		shuffle = append(shuffle, 2*x, 2*x+1)
	}
	return repeated(1, shuffle...)
}

// forwardPass returns a vector for each frequency.
func forwardPass(in [4]VecVirtual, scale func(frequency int, v VecVirtual)) (out [8]VecVirtual) {
	// Even frequencies come from the sums of mirrored samples, odd ones from their differences.
	for parity, fold := range []func(...Op){VPADDW, VPSUBW} {
		outer, inner := apply(fold, in[2], in[0]), apply(fold, in[3], in[1])
		for u := parity; u < 8; u += 2 {
			out[u] = dot(outer, inner, cosine(0, u), cosine(1, u), cosine(2, u), cosine(3, u))
			scale(u, out[u])
		}
	}
	return out
}
