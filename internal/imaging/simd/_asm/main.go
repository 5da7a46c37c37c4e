// This program writes the AVX2 kernels of package simd.
//
// Both transpose a block whose upper rows fill the low halves of the vectors and
// whose lower rows fill the high halves. Interleaving vector i with vector i+n/2,
// once for each bit of the number n of vectors, turns the rows into columns.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")

	// 16 by 16 bytes. Each vector ends up with the quarters of two columns.
	eachBlock("transposeBytesAVX2", "uint8", 1, func(src, dst cursor) {
		for _, v := range interleave(src.load(8), VPUNPCKLBW, VPUNPCKHBW) {
			VPERMQ(U8(0b11_01_10_00), v, v)
			VMOVDQU(v.AsX(), dst.next())
			VEXTRACTI128(U8(1), v, dst.next())
		}
	})

	// 4 by 8 floats. Each vector ends up with one column.
	eachBlock("transposeFloatsAVX2", "float32", 4, func(src, dst cursor) {
		for _, v := range interleave(src.load(4), VPUNPCKLDQ, VPUNPCKHDQ) {
			VMOVDQU(v, dst.next())
		}
	})
	Generate()
}

// eachBlock emits a kernel that runs body on n blocks, each 16 bytes wide.
func eachBlock(name, sample string, size uint8, body func(src, dst cursor)) {
	TEXT(name, NOSPLIT, fmt.Sprintf("func(dst []%s, to, dstStride int, src []%[1]s, from, srcStride, n int)", sample))
	Pragma("noescape")
	dst, src := newCursor("dst", "to", size), newCursor("src", "from", size)
	n := Load(Param("n"), GP64())
	Label("block")
	rows := cursor{GP64(), src.stride}
	MOVQ(src.row, rows.row)
	body(rows, dst)
	ADDQ(U8(16), src.row)
	DECQ(n)
	JNZ(LabelRef("block"))
	VZEROUPPER()
	RET()
}

// A cursor walks down the rows of a grid. It rests on the row before the next.
type cursor struct{ row, stride Register }

func newCursor(slice, offset string, size uint8) cursor {
	c := cursor{Load(Param(slice).Base(), GP64()), Load(Param(slice+"Stride"), GP64())}
	LEAQ(Mem{Base: c.row, Index: Load(Param(offset), GP64()), Scale: size}, c.row)
	IMUL3Q(U32(size), c.stride, c.stride)
	SUBQ(c.stride, c.row)
	return c
}

func (c cursor) next() Mem {
	ADDQ(c.stride, c.row)
	return Mem{Base: c.row}
}

// load reads 2n rows into n vectors.
func (c cursor) load(n int) []VecVirtual {
	vectors := make([]VecVirtual, n)
	for i := range vectors {
		vectors[i] = YMM()
		VBROADCASTI128(c.next(), vectors[i])
	}
	for _, v := range vectors {
		VINSERTI128(U8(1), c.next(), v, v)
	}
	return vectors
}

func interleave(vectors []VecVirtual, low, high func(...Op)) []VecVirtual {
	n := len(vectors)
	for bit := 1; bit < n; bit *= 2 {
		var next []VecVirtual
		for i := range n / 2 {
			first, second := YMM(), YMM()
			low(vectors[i+n/2], vectors[i], first)
			high(vectors[i+n/2], vectors[i], second)
			next = append(next, first, second)
		}
		vectors = next
	}
	return vectors
}
