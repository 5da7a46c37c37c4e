// This program writes the AVX2 kernels of package png. Each gives the same
// bytes as the Go function of the same name.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	subtract("subtractMeanAVX2", "func(dst, x, a, b []byte) (cost int)", func(row func(string) VecVirtual) VecVirtual {
		return mean(row("a"), row("b"))
	})
	subtract("subtractPaethAVX2", "func(dst, x, a, b, c []byte) (cost int)", func(row func(string) VecVirtual) VecVirtual {
		return paeth(row("a"), row("b"), row("c"))
	})
	undoPaeth()
	Generate()
}

// subtract emits a kernel that stores x minus its prediction, 32 bytes at a
// time, and sums the magnitudes.
func subtract(name, signature string, predict func(row func(string) VecVirtual) VecVirtual) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	i, n := GP64(), Load(Param("dst").Len(), GP64())
	XORQ(i, i)
	at := func(slice string) Mem { return Mem{Base: Load(Param(slice).Base(), GP64()), Index: i, Scale: 1} }
	row := func(slice string) VecVirtual {
		v := YMM()
		VMOVDQU(at(slice), v)
		return v
	}
	zero, sums := zeros(), zeros()

	Label("loop")
	diff := apply(VPSUBB, predict(row), row("x"))
	VMOVDQU(diff, at("dst"))
	VPABSB(diff, diff)
	VPSADBW(zero, diff, diff)
	VPADDQ(diff, sums, sums)
	ADDQ(U8(32), i)
	CMPQ(i, n)
	JB(LabelRef("loop"))

	VPADDQ(apply(VPERMQ, U8(0b01_00_11_10), sums), sums, sums)
	VPADDQ(apply(VPUNPCKHQDQ, sums, sums), sums, sums)
	cost := GP64()
	VMOVQ(sums.AsX(), cost)
	Store(cost, Return("cost"))
	VZEROUPPER()
	RET()
}

// undoPaeth goes pixel by pixel, since each depends on the one before. It reads
// and writes eight bytes whatever the step, so the last few are left over.
func undoPaeth() {
	TEXT("undoPaethAVX2", NOSPLIT, "func(dst, src, above []byte, step int) (done int)")
	Pragma("noescape")
	i, last, step := GP64(), Load(Param("src").Len(), GP64()), Load(Param("step"), GP64())
	XORQ(i, i)
	SUBQ(U8(8), last)
	at := func(slice string) Mem { return Mem{Base: Load(Param(slice).Base(), GP64()), Index: i, Scale: 1} }
	dst, src, above := at("dst"), at("src"), at("above")
	a, b, c, x := zeros(), YMM(), zeros(), YMM()

	Label("loop")
	VMOVQ(above, b.AsX())
	VMOVQ(src, x.AsX())
	VPADDB(paeth(a, b, c), x, a)
	VMOVQ(a.AsX(), dst)
	VMOVDQA(b, c)
	ADDQ(step, i)
	CMPQ(i, last)
	JLE(LabelRef("loop"))

	Store(i, Return("done"))
	VZEROUPPER()
	RET()
}

// mean rounds down. The instruction rounds up, so it averages the complements.
func mean(a, b VecVirtual) VecVirtual {
	ones := apply(VPCMPEQB, a, a)
	not := func(v VecVirtual) VecVirtual { return apply(VPSUBB, v, ones) }
	return not(apply(VPAVGB, not(a), not(b)))
}

// paeth stays within bytes. It picks the lower of a and b if c is at least twice
// as far above it as below the higher, the higher in the mirrored case, else c.
func paeth(a, b, c VecVirtual) VecVirtual {
	low, high := apply(VPMINUB, a, b), apply(VPMAXUB, a, b)
	aboveLow, belowHigh := apply(VPSUBUSB, low, c), apply(VPSUBUSB, c, high)
	// pick returns yes where x is at least twice y, and no elsewhere.
	pick := func(x, y, yes, no VecVirtual) VecVirtual {
		result := YMM()
		VPBLENDVB(apply(VPCMPEQB, y, apply(VPMINUB, y, apply(VPSUBUSB, y, x))), yes, no, result)
		return result
	}
	return pick(belowHigh, aboveLow, high, pick(aboveLow, belowHigh, low, c))
}

// apply emits an instruction whose result is a new vector. Operands are in Go's
// order, so a subtraction takes the first from the second.
func apply(instruction func(...Op), operands ...Op) VecVirtual {
	result := YMM()
	instruction(append(operands, result)...)
	return result
}

func zeros() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}
