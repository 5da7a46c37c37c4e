// This program writes the AVX2 kernels of package vp8. Each is named after a
// portable twin there, which says what it computes.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The layout of a canvas.
const (
	canvasStride = 32
	lumaAt       = canvasStride + 8
)

func main() {
	ConstraintExpr("!purego")

	trueMotion()
	scoreColumn()
	predictBlock()
	chooseBlock()
	activity()

	transformBlock()
	transformStrip()
	addBlock()
	addStrip()
	quantizeBlocks()

	filterKernel("filterOuterRowsAVX2", rowsAccess, filterOuter)
	filterKernel("filterInnerRowsAVX2", rowsAccess, filterInner)
	filterKernel("filterOuterColumnsAVX2", columnsAccess, filterOuter)
	filterKernel("filterInnerColumnsAVX2", columnsAccess, filterInner)
	Generate()
}

// kernel emits a function. Go's types are too many to repeat here, so arrays
// and structures arrive as pointers to their first element.
func kernel(name, signature string, body func()) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	body()
	VZEROUPPER()
	RET()
}

func integer(name string) Register { return Load(Param(name), GP64()) }

func pointer(name string) Mem { return Mem{Base: integer(name)} }

// row returns the place y rows further down a canvas.
func row(m Mem, y int) Mem { return m.Offset(y * canvasStride) }

// eachRow repeats body as often as the parameter rows says, moving down.
func eachRow(body func(), places ...Mem) {
	rows := integer("rows")
	Label("row")
	body()
	for _, m := range places {
		ADDQ(U8(canvasStride), m.Base)
	}
	DECQ(rows)
	JNZ(LabelRef("row"))
}
