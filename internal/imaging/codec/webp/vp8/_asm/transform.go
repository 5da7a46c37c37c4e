package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	cosMinusOne = 20091
	sin         = 35468
	blockSize   = 32 // bytes
)

// A strip holds four blocks side by side, one row of each to a vector, in 16-bit
// lanes. A single block is a strip whose other lanes are ignored.
type strip [4]vector

func (s strip) each(f func(vector) vector) strip {
	return strip{f(s[0]), f(s[1]), f(s[2]), f(s[3])}
}

// transposeApart transposes each block. Those that were on the left of their
// half come out in the first two vectors, two rows to each, the others in the rest.
func (s strip) transposeApart() strip {
	left01, left23 := do(VPUNPCKLWD, s[0], s[1]), do(VPUNPCKLWD, s[2], s[3])
	right01, right23 := do(VPUNPCKHWD, s[0], s[1]), do(VPUNPCKHWD, s[2], s[3])
	return strip{
		do(VPUNPCKLDQ, left01, left23), do(VPUNPCKHDQ, left01, left23),
		do(VPUNPCKLDQ, right01, right23), do(VPUNPCKHDQ, right01, right23),
	}
}

// together turns blocks that are apart, as transposeApart leaves them, into a strip.
func (s strip) together() strip {
	return strip{
		do(VPUNPCKLQDQ, s[0], s[2]), do(VPUNPCKHQDQ, s[0], s[2]),
		do(VPUNPCKLQDQ, s[1], s[3]), do(VPUNPCKHQDQ, s[1], s[3]),
	}
}

func (s strip) transpose() strip { return s.transposeApart().together() }

func (s strip) forward4() strip {
	timesCos := func(v vector) vector { return do(VPADDW, v, do(VPMULHRSW, v, words(cosMinusOne/2))) }
	timesSin := func(v vector) vector { return do(VPMULHRSW, v, words(sin/2)) }
	a, b := do(VPADDW, s[0], s[3]), do(VPADDW, s[1], s[2])
	c, d := do(VPSUBW, s[1], s[2]), do(VPSUBW, s[0], s[3])
	return strip{
		do(VPADDW, a, b), do(VPADDW, timesCos(d), timesSin(c)),
		do(VPSUBW, a, b), do(VPSUBW, timesSin(d), timesCos(c)),
	}
}

func (s strip) inverse4() strip {
	timesCos := func(v vector) vector { return do(VPADDW, v, do(VPMULHW, v, words(cosMinusOne))) }
	timesSin := func(v vector) vector { return do(VPADDW, v, do(VPMULHW, v, words(sin-1<<16))) }
	a, b := do(VPADDW, s[0], s[2]), do(VPSUBW, s[0], s[2])
	c, d := do(VPSUBW, timesSin(s[1]), timesCos(s[3])), do(VPADDW, timesCos(s[1]), timesSin(s[3]))
	return strip{do(VPADDW, a, d), do(VPADDW, b, c), do(VPSUBW, b, c), do(VPSUBW, a, d)}
}

func stripRow(m Mem) vector { return from(VPMOVZXBW, m) }

func blockRow(m Mem) vector { return from(VPMOVZXBW, loadLow(VMOVD, m).AsX()) }

// forwardDCT returns the coefficients of source minus prediction, blocks apart.
func forwardDCT(loadRow func(Mem) vector) strip {
	source, prediction := pointer("source"), pointer("prediction")
	var s strip
	for y := range s {
		s[y] = do(VPSLLW, do(VPSUBW, loadRow(row(source, y)), loadRow(row(prediction, y))), U8(3))
	}
	descale := func(v vector) vector { return do(VPSRAW, do(VPADDW, v, words(8)), U8(4)) }
	return s.forward4().transpose().forward4().each(descale).transposeApart()
}

func transformBlock() {
	kernel("transformBlockAVX2", "func(coefficients *int16, source, prediction *uint8)", func() {
		s := forwardDCT(blockRow)
		VMOVDQU(join(s[0], s[1]), pointer("coefficients"))
	})
}

func transformStrip() {
	kernel("transformStripAVX2", "func(coefficients *int16, source, prediction *uint8)", func() {
		s, out := forwardDCT(stripRow), pointer("coefficients")
		for i := range 2 {
			upper, lower := s[2*i], s[2*i+1]
			VMOVDQU(join(upper, lower), out.Offset(i*blockSize))
			VMOVDQU(join(highHalf(upper), highHalf(lower)), out.Offset((2+i)*blockSize))
		}
	})
}

func (s strip) inverseDCT() strip {
	s = s.inverse4().transpose()
	s[0] = do(VPADDW, s[0], words(4))
	return s.inverse4().each(func(v vector) vector { return do(VPSRAW, v, U8(3)) }).transpose()
}

func addBlock() {
	kernel("addBlockAVX2", "func(at *uint8, coefficients *int16)", func() {
		at, in := pointer("at"), pointer("coefficients")
		var s strip
		for y := range s {
			s[y] = loadLow(VMOVQ, in.Offset(8*y))
		}
		for y, residue := range s.inverseDCT() {
			sum := do(VPADDW, residue, blockRow(row(at, y)))
			VMOVD(do(VPACKUSWB, sum, sum).AsX(), row(at, y))
		}
	})
}

func addStrip() {
	kernel("addStripAVX2", "func(at *uint8, coefficients *int16)", func() {
		at, in := pointer("at"), pointer("coefficients")
		var s strip
		for i := range s {
			s[i] = join(loadLow(VMOVDQU, in.Offset(16*i)), loadLow(VMOVDQU, in.Offset(2*blockSize+16*i)))
		}
		for y, residue := range s.together().inverseDCT() {
			sum := do(VPADDW, residue, stripRow(row(at, y)))
			VMOVDQU(do(VPACKUSWB, sum, highHalf(sum)).AsX(), row(at, y))
		}
	})
}
