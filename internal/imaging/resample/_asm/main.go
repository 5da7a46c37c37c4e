// This program writes the AVX2 kernels of package resample. Each does what the
// Go function of the same name does, in the same order, to give the same bytes.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	convolveBytes()
	convolveFloats()
	interpolate()
	premultiply()
	unpremultiply()
	Generate()
}

func kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func argument(name string) Register { return Load(Param(name), GP64()) }
func base(slice string) Register    { return Load(Param(slice).Base(), GP64()) }
func length(slice string) Register  { return Load(Param(slice).Len(), GP64()) }

func copyOf(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func zeros() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

// floats returns a vector with value in every lane.
func floats(name string, value float32) VecVirtual {
	v := YMM()
	VBROADCASTSS(ConstData(name, F32(value)), v)
	return v
}
