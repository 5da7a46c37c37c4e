package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// doubleRow writes the two pixels after each sample of near, and so reads one
// sample beyond its length.
func doubleRow() {
	kernel("doubleRowAVX2", "func(dst, near, far []uint8, evenBias, oddBias int)")
	l := loopOver("near")
	dst, near, far := l.row("dst", 2), l.row("near", 1), l.row("far", 1)
	evenBias, oddBias := broadcast("evenBias"), broadcast("oddBias")
	threeToOne := func(a, b VecVirtual) VecVirtual {
		return apply(VPADDW, apply(VPADDW, a, a), apply(VPADDW, a, b))
	}
	column := func(offset int) VecVirtual {
		return threeToOne(apply(VPMOVZXBW, near.Offset(offset)), apply(VPMOVZXBW, far.Offset(offset)))
	}
	l.each(16, func() {
		left, right := column(0), column(1)
		odd := apply(VPSRLW, U8(4), apply(VPADDW, oddBias, threeToOne(left, right)))
		even := apply(VPSRLW, U8(4), apply(VPADDW, evenBias, threeToOne(right, left)))
		VPOR(apply(VPSLLW, U8(8), even), odd, odd)
		VMOVDQU(odd, dst)
	})
}

// broadcast returns an argument in every word of a vector.
func broadcast(name string) VecVirtual {
	v := XMM()
	VMOVQ(Load(Param(name), GP64()), v)
	return apply(VPBROADCASTW, v)
}

func halveRow() {
	kernel("halveRowAVX2", "func(dst, upper, lower []uint8)")
	l := loopOver("dst")
	dst, upper, lower := l.row("dst", 1), l.row("upper", 2), l.row("lower", 2)
	addNeighbours := func(row Mem) VecVirtual {
		bytes := YMM()
		VMOVDQU(row, bytes)
		return apply(VPMADDUBSW, words(0x0101), bytes)
	}
	average := func(offset int) VecVirtual {
		sum := apply(VPADDW, addNeighbours(upper.Offset(offset)), addNeighbours(lower.Offset(offset)))
		return apply(VPSRLW, U8(2), apply(VPADDW, pairs(1, 2), sum))
	}
	l.each(32, func() {
		bytes := apply(VPACKUSWB, average(32), average(0))
		VPERMQ(U8(0b11_01_10_00), bytes, bytes)
		VMOVDQU(bytes, dst)
	})
}
