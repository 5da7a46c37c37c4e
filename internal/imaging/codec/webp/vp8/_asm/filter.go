package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An edge is the eight samples p3 … p0 | q0 … q3 across an edge, at 32 places
// along it: 16 of luma in the low halves, then 8 of Cb and 8 of Cr.
type edge [8]vector

const (
	p3 = iota
	p2
	p1
	p0
	q0
	q1
	q2
	q3
)

// A walker visits the rows of a plane.
type walker struct {
	row    Mem
	stride Register
}

func (w walker) down() { ADDQ(w.stride, w.row.Base) }

// walkers starts at the first p3 of each plane.
func walkers() (luma, cb, cr walker) {
	chromaStride := integer("chromaStride")
	return walker{pointer("luma"), integer("lumaStride")}, walker{pointer("cb"), chromaStride}, walker{pointer("cr"), chromaStride}
}

// An access moves an edge between the planes and the vectors. The filter has
// changed reach samples on either side.
type access struct {
	load  func() edge
	store func(e edge, reach int)
}

var (
	rowsAccess    = access{loadRows, storeRows}       // for a horizontal edge
	columnsAccess = access{loadColumns, storeColumns} // for a vertical one
)

func filterKernel(name string, a access, filter func(e *edge, smooth, calm vector) (reach int)) {
	kernel(name, "func(luma, cb, cr *uint8, lumaStride, chromaStride int, edge, interior, variance uint8)", func() {
		e := a.load()
		smooth, calm := e.test()
		reach := filter(&e, smooth, calm)
		a.store(e, reach)
	})
}

func loadRows() (e edge) {
	luma, cb, cr := walkers()
	for i := range e {
		chroma := loadLow(VMOVQ, cb.row)
		VMOVHPS(cr.row, chroma.AsX(), chroma.AsX())
		e[i] = join(loadLow(VMOVDQU, luma.row), chroma)
		down(luma, cb, cr)
	}
	return e
}

func storeRows(e edge, reach int) {
	luma, cb, cr := walkers()
	for i := range q0 + reach {
		if i >= q0-reach {
			chroma := highHalf(e[i]).AsX()
			VMOVQ(chroma, cb.row)
			VMOVHPS(chroma, cr.row)
			VMOVDQU(e[i].AsX(), luma.row)
		}
		down(luma, cb, cr)
	}
}

func down(planes ...walker) {
	for _, w := range planes {
		w.down()
	}
}

// interleave rotates each byte's index, its vector's number and then its place
// in the half, left by one bit. Enough rotations exchange rows and columns.
func (e edge) interleave() (out edge) {
	for i := range 4 {
		out[2*i], out[2*i+1] = do(VPUNPCKLBW, e[i], e[i+4]), do(VPUNPCKHBW, e[i], e[i+4])
	}
	return out
}

func loadColumns() (e edge) {
	luma, cb, cr := walkers()
	lower := luma.row.Idx(luma.stride, 8)
	for i := range e {
		upperRows := join(loadLow(VMOVQ, luma.row), loadLow(VMOVQ, cb.row))
		lowerRows := join(loadLow(VMOVQ, lower), loadLow(VMOVQ, cr.row))
		e[i] = do(VPUNPCKLBW, upperRows, lowerRows) // the first of four rotations
		down(luma, cb, cr)
	}
	return e.interleave().interleave().interleave()
}

func storeColumns(e edge, _ int) {
	luma, cb, cr := walkers()
	storeTwo := func(v vector, w walker) {
		VMOVQ(v.AsX(), w.row)
		w.down()
		VMOVHPS(v.AsX(), w.row)
		w.down()
	}
	for i, v := range e.interleave().interleave().interleave() {
		storeTwo(highHalf(v), []walker{cb, cr}[i/4])
		storeTwo(v, luma)
	}
}

// test returns masks of the places to smooth, and of those without high variance.
func (e *edge) test() (smooth, calm vector) {
	distance := func(a, b int) vector { return do(VPOR, do(VPSUBUSB, e[a], e[b]), do(VPSUBUSB, e[b], e[a])) }
	excess := func(v vector, limit string) vector {
		return do(VPSUBUSB, v, from(VPBROADCASTB, loadLow(VMOVD, Load(Param(limit), GP32())).AsX()))
	}
	steepest := do(VPMAXUB, distance(p1, p0), distance(q1, q0))
	calm = do(VPCMPEQB, excess(steepest, "variance"), constant(0))
	for _, i := range []int{p3, p2, q1, q2} {
		steepest = do(VPMAXUB, steepest, distance(i, i+1))
	}
	near, far := distance(p0, q0), do(VPSRLW, do(VPAND, distance(p1, q1), constant(0xfe)), U8(1))
	step := fold(VPADDUSB, near, near, far)
	return do(VPCMPEQB, do(VPOR, excess(steepest, "interior"), excess(step, "edge")), constant(0)), calm
}

// flip moves the samples within reach of the edge between unsigned and signed.
func (e *edge) flip(reach int) {
	for i := q0 - reach; i < q0+reach; i++ {
		e[i] = do(VPXOR, e[i], constant(0x80))
	}
}

// weight returns outer + 3·(q0 - p0), saturated, at the places to smooth.
func (e *edge) weight(outer, smooth vector) vector {
	step := do(VPSUBSB, e[q0], e[p0])
	return do(VPAND, fold(VPADDSB, outer, step, step, step), smooth)
}

// pull is as in package vp8, and returns how far q0 moved.
func (e *edge) pull(w vector) vector {
	// Bytes have no arithmetic shift, so they are shifted with an offset.
	eighth := func(rounding uint8) vector {
		offset := do(VPXOR, do(VPADDSB, w, constant(rounding)), constant(0x80))
		return do(VPSUBB, do(VPAND, do(VPSRLW, offset, U8(3)), constant(0x1f)), constant(0x80>>3))
	}
	e[p0] = do(VPADDSB, e[p0], eighth(3))
	moved := eighth(4)
	e[q0] = do(VPSUBSB, e[q0], moved)
	return moved
}

// narrow moves the samples at a distance from the edge towards each other.
func (e *edge) narrow(distance int, by vector) {
	e[p0-distance], e[q0+distance] = do(VPADDSB, e[p0-distance], by), do(VPSUBSB, e[q0+distance], by)
}

func filterInner(e *edge, smooth, calm vector) int {
	const reach = 2
	e.flip(reach)
	moved := e.pull(e.weight(do(VPANDN, calm, do(VPSUBSB, e[p1], e[q1])), smooth))
	half := do(VPSUBB, do(VPAVGB, do(VPXOR, moved, constant(0x80)), constant(0)), constant(0x80>>1))
	e.narrow(1, do(VPAND, half, calm))
	e.flip(reach)
	return reach
}

func filterOuter(e *edge, smooth, calm vector) int {
	const reach = 3
	e.flip(reach)
	w := e.weight(do(VPSUBSB, e[p1], e[q1]), smooth)
	e.pull(do(VPANDN, calm, w))

	// With a one beside each w, a single instruction gives factor·w + 63.
	w = do(VPAND, w, calm)
	low, high := do(VPUNPCKLBW, w, constant(1)), do(VPUNPCKHBW, w, constant(1))
	for distance, factor := range []uint8{27, 18, 9} {
		factors := load(constant(factor, 63))
		share := func(v vector) vector { return do(VPSRAW, do(VPMADDUBSW, factors, v), U8(7)) }
		e.narrow(distance, do(VPACKSSWB, share(low), share(high)))
	}
	e.flip(reach)
	return reach
}
