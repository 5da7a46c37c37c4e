// This program writes the AVX2 kernels of package raster. Each gives the same
// bytes as the Go function of the same name, for a whole number of its blocks.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	yCbCrToRGBRow()
	rgbToYCbCrRow()
	mixRow()
	doubleRow()
	halveRow()
	for _, planes := range [][]string{{"a", "b", "c"}, {"a", "b", "c", "d"}} {
		pack(planes)
		unpack(planes)
	}
	Generate()
}

func kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

// A loop runs an index over the length of a slice argument.
type loop struct{ x, n Register }

func loopOver(slice string) loop {
	l := loop{GP64(), Load(Param(slice).Len(), GP64())}
	XORQ(l.x, l.x)
	return l
}

// row addresses a slice argument at the loop's index times scale.
func (l loop) row(slice string, scale uint8) Mem {
	return Mem{Base: Load(Param(slice).Base(), GP64()), Index: l.x, Scale: scale}
}

// each emits the loop, and the return after it.
func (l loop) each(block uint8, body func()) {
	Label("loop")
	body()
	ADDQ(U8(block), l.x)
	CMPQ(l.x, l.n)
	JB(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

var constants = map[string]Mem{}

// constant returns a vector in memory, declaring it on first use.
func constant(name string, quadword func(i int) uint64) Mem {
	if _, declared := constants[name]; !declared {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for i := range 4 {
			DATA(8*i, U64(quadword(i)))
		}
	}
	return constants[name]
}

// dwords returns a vector with v in every 32 bits.
func dwords(v uint32) Mem {
	return constant(fmt.Sprintf("each%08x", v), func(int) uint64 { return uint64(v)<<32 | uint64(v) })
}

func pairs(low, high int16) Mem { return dwords(uint32(uint16(high))<<16 | uint32(uint16(low))) }
func words(v int16) Mem         { return pairs(v, v) }

// An instruction takes its operands in Go's order, the result last.
type instruction = func(...Op)

// apply emits an instruction whose result is a new vector.
func apply(op instruction, operands ...Op) VecVirtual {
	result := YMM()
	op(append(operands, result)...)
	return result
}

func zeros() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

// asWords runs compute on the low and then the high bytes of each input, widened
// to words, and stores its results clamped to bytes.
func asWords(zero VecVirtual, inputs, outputs []Mem, compute func(in []VecVirtual) []VecVirtual) {
	var halves [][]VecVirtual
	for _, widen := range []instruction{VPUNPCKLBW, VPUNPCKHBW} {
		var in []VecVirtual
		for _, input := range inputs {
			bytes := YMM()
			VMOVDQU(input, bytes)
			in = append(in, apply(widen, zero, bytes))
		}
		halves = append(halves, compute(in))
	}
	for i, output := range outputs {
		VMOVDQU(apply(VPACKUSWB, halves[1][i], halves[0][i]), output)
	}
}
