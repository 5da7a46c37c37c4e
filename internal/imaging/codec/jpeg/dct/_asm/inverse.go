package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// paired is the order in which a pass wants the frequencies: the even ones in
// two vectors, then the odd ones.
var paired = [8]int{0, 2, 4, 6, 1, 3, 5, 7}

func inverse(side int) {
	TEXT(fmt.Sprintf("inverse%dAVX2", side), NOSPLIT, "func(dst []byte, stride int, blocks *[64]int16, n int, steps *[64]uint16)")
	Pragma("noescape")
	steps := Mem{Base: Load(Param("steps"), GP64())}
	eachBlock("dst", side, func(block Mem, row func(y int) Mem) {
		Comment("Dequantise, and give each lane a row of frequencies.")
		var in [4]VecVirtual
		for i := range in {
			in[i] = YMM()
			VMOVDQU(block.Offset(i*vectorBytes), in[i])
			VPMULLW(steps.Offset(i*vectorBytes), in[i], in[i])
		}
		in = permute(in, func(i int) int { return zigzag(paired[i/2%8], paired[i/16*2+i%2]) })

		Comment("Transform the rows, keeping 16 bits of each result.")
		columns := inversePass(in, side, 1<<(inverseShift1-1), func(v VecVirtual) {
			VPSLLD(U8(16-inverseShift1), v, v)
			VPSRAD(U8(16), v, v)
		})

		Comment("Transform the columns.")
		rows := inversePass(transpose(columns), side, levelShift<<inverseShift2+1<<(inverseShift2-1), func(v VecVirtual) {
			VPSRAD(U8(inverseShift2), v, v)
		})

		Comment("Clamp and store.")
		for y := 0; y < side; y += 4 {
			storeRows(rows[y:y+4], side, func(i int) Mem { return row(y + i) })
		}
	})
}

// inversePass returns a vector for each of side samples, repeated to make eight.
func inversePass(in [4]VecVirtual, side, bias int, scale func(VecVirtual)) (out [8]VecVirtual) {
	for x := range side / 2 {
		weight := func(u int) (mean int) {
			for i := range 8 / side {
				mean += cosine(x*8/side+i, u)
			}
			return mean / (8 / side)
		}
		even := apply(VPADDD, lanes(bias), dot(in[0], in[1], weight(0), weight(2), weight(4), weight(6)))
		odd := dot(in[2], in[3], weight(1), weight(3), weight(5), weight(7))
		out[x], out[side-1-x] = apply(VPADDD, odd, even), apply(VPSUBD, odd, even)
		scale(out[x])
		scale(out[side-1-x])
	}
	for x := range out {
		out[x] = out[x%side]
	}
	return out
}

// storeRows stores the first side samples of up to four rows.
func storeRows(rows []VecVirtual, side int, row func(i int) Mem) {
	// Packing leaves the rows' left halves in the low half, and their right halves in the high.
	packed := apply(VPACKUSWB, apply(VPACKSSDW, rows[3], rows[2]), apply(VPACKSSDW, rows[1], rows[0]))
	left := packed.AsX()
	switch side {
	case 8:
		right, joined := XMM(), XMM()
		VEXTRACTI128(U8(1), packed, right)
		for i, unpack := range []func(...Op){VPUNPCKLDQ, VPUNPCKHDQ} {
			unpack(right, left, joined)
			VMOVQ(joined, row(2*i))
			VMOVHPS(joined, row(2*i+1))
		}
	case 4:
		for i := range side {
			VPEXTRD(U8(i), left, row(i))
		}
	case 2:
		for i := range side {
			VPEXTRW(U8(2*i), left, row(i))
		}
	}
}
