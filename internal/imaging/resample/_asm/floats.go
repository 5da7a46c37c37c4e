package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// eachVector emits a loop over dst, eight samples at a time.
func eachVector(body func(x Register)) {
	x, n := GP64(), length("dst")
	XORQ(x, x)
	Label("loop")
	body(x)
	ADDQ(U8(8), x)
	CMPQ(x, n)
	JB(LabelRef("loop"))
	finish()
}

func premultiply() {
	kernel("premultiplyAVX2", "func(dst []float32, colour, alpha []uint8)")
	dst, colour, alpha := base("dst"), base("colour"), base("alpha")
	scale := floats("productToUnit", 1.0/(255*255))
	eachVector(func(x Register) {
		c, a := YMM(), YMM()
		VPMOVZXBD(Mem{Base: colour, Index: x, Scale: 1}, c)
		VPMOVZXBD(Mem{Base: alpha, Index: x, Scale: 1}, a)
		VPMADDWD(a, c, c)
		VCVTDQ2PS(c, c)
		VMULPS(scale, c, c)
		VMOVUPS(c, Mem{Base: dst, Index: x, Scale: 4})
	})
}

func unpremultiply() {
	kernel("unpremultiplyAVX2", "func(dst []uint8, colour, alpha []float32)")
	dst, colour, alpha := base("dst"), base("colour"), base("alpha")
	full, half, faintest := floats("full", 255), floats("half", 0.5), floats("faintest", 0.5/255)
	eachVector(func(x Register) {
		const greaterOrEqual = 0x0d
		c, a, visible, high := YMM(), YMM(), YMM(), XMM()
		VMOVUPS(Mem{Base: alpha, Index: x, Scale: 4}, a)
		VCMPPS(U8(greaterOrEqual), faintest, a, visible)
		VMINPS(Mem{Base: colour, Index: x, Scale: 4}, a, c)
		VDIVPS(a, c, c)
		VANDPS(visible, c, c)
		VMULPS(full, c, c)
		VADDPS(half, c, c)
		VCVTTPS2DQ(c, c)
		VEXTRACTI128(U8(1), c, high)
		VPACKSSDW(high, c.AsX(), high)
		VPACKUSWB(high, high, high)
		VMOVQ(high, Mem{Base: dst, Index: x, Scale: 1})
	})
}

// interpolate has one loop for each filter, with its taps unrolled.
func interpolate() {
	kernel("interpolateAVX2", "func(dst, patch []float32, stride int, phases *float32, taps int, x, y, stepX, stepY int64)")
	dst, n, patch, stride, phases := base("dst"), length("dst"), base("patch"), argument("stride"), argument("phases")
	x, y, stepX, stepY := argument("x"), argument("y"), argument("stepX"), argument("stepY")
	SHLQ(U8(2), stride)
	zero, one := zeros(), floats("interpolateLimit", 1)
	loop := func(taps int) string { return fmt.Sprintf("taps%d", taps) }
	chosen := argument("taps")
	CMPQ(chosen, U8(4))
	JE(LabelRef(loop(4)))
	JA(LabelRef(loop(6)))

	for _, taps := range []int{2, 4, 6} {
		Label(loop(taps))
		row, column := copyOf(y), copyOf(x)
		SARQ(U8(32), row)
		SARQ(U8(32), column)
		IMULQ(stride, row)
		LEAQ(Mem{Base: row, Index: column, Scale: 4}, row)
		ADDQ(patch, row)

		columns := sumRows(row, stride, weightsAt(phases, y), taps)
		VMULPS(weightsAt(phases, x), columns, columns)
		sum := sumPairs(columns, taps)
		VMAXSS(zero.AsX(), sum, sum)
		VMINSS(one.AsX(), sum, sum)
		VMOVSS(sum, Mem{Base: dst})

		ADDQ(stepX, x)
		ADDQ(stepY, y)
		ADDQ(U8(4), dst)
		DECQ(n)
		JNZ(LabelRef(loop(taps)))
		finish()
	}
}

// weightsAt addresses the eight weights for the top byte of a coordinate's fraction.
func weightsAt(phases, coordinate Register) Mem {
	offset := GP64()
	MOVQ(coordinate, offset)
	SHRL(U8(24), offset.As32())
	SHLL(U8(5), offset.As32())
	return Mem{Base: phases, Index: offset, Scale: 1}
}

// sumRows filters eight columns vertically, moving row down as it goes.
func sumRows(row, stride Register, weights Mem, taps int) VecVirtual {
	var sum VecVirtual
	for tap := range taps {
		product := YMM()
		VBROADCASTSS(weights.Offset(4*tap), product)
		VMULPS(Mem{Base: row}, product, product)
		if tap == 0 {
			sum = product
		} else {
			VADDPS(product, sum, sum)
		}
		if tap < taps-1 {
			ADDQ(stride, row)
		}
	}
	return sum
}

// sumPairs adds up the first lanes of v as (v0+v1) + (v2+v3) + (v4+v5).
func sumPairs(v VecVirtual, taps int) VecVirtual {
	pairs, sum, next := YMM(), XMM(), XMM()
	VMOVSHDUP(v, pairs)
	VADDPS(v, pairs, pairs)
	VMOVAPS(pairs.AsX(), sum)
	if taps >= 4 {
		VMOVHLPS(sum, sum, next)
		VADDSS(next, sum, sum)
	}
	if taps == 6 {
		VEXTRACTF128(U8(1), pairs, next)
		VADDSS(next, sum, sum)
	}
	return sum
}
