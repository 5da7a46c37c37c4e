package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func significant() {
	TEXT("significantAVX2", NOSPLIT, "func(b *[64]int16, shift uint) uint64")
	Pragma("noescape")
	block := Mem{Base: Load(Param("b"), GP64())}
	shift, zero := XMM(), YMM()
	VMOVQ(Load(Param("shift"), GP64()), shift)
	VPXOR(zero, zero, zero)

	var halves [2]GPVirtual // a bit for each coefficient that is zero
	for half := range halves {
		var magnitudes [2]VecVirtual
		for i := range magnitudes {
			magnitudes[i] = YMM()
			VPABSW(block.Offset((2*half+i)*vectorBytes), magnitudes[i])
			VPSRLW(shift, magnitudes[i], magnitudes[i])
		}
		packed := apply(VPACKSSWB, magnitudes[1], magnitudes[0])
		VPERMQ(U8(0b11_01_10_00), packed, packed) // packing interleaves its inputs
		halves[half] = GP64()
		VPMOVMSKB(apply(VPCMPEQB, zero, packed), halves[half].As32())
	}
	SHLQ(U8(32), halves[1])
	ORQ(halves[1], halves[0])
	NOTQ(halves[0])
	Store(halves[0], ReturnIndex(0))
	VZEROUPPER()
	RET()
}
