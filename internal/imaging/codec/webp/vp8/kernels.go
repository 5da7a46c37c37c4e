package vp8

import "satchel/internal/imaging/simd"

//go:generate go run -C _asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vp8

// Each function here chooses between a kernel and its portable twin. Places on
// a canvas come from blockAt and squares, so a kernel stays inside it.

func trueMotion(c *canvas, at, left, rows int) {
	if !simd.AVX2 {
		trueMotionGo(c, at, left, rows)
		return
	}
	trueMotionAVX2(&c[at], &c[left], rows)
}

func predictBlock(c *canvas, at int, m mode) {
	if !simd.AVX2 {
		predictBlockGo(c, at, m)
		return
	}
	predictBlockAVX2(&c[at], int(m))
}

func chooseBlock(source, c *canvas, at int, p *prices) mode {
	if !simd.AVX2 {
		return chooseBlockGo(source, c, at, p)
	}
	return mode(chooseBlockAVX2(&source[at], &c[at], (*[modeCount]uint32)(p)))
}

func scoreColumn(scores *[wholeModeCount]int, source, c *canvas, at, left, rows int, mean uint8) {
	if !simd.AVX2 {
		scoreColumnGo(scores, source, c, at, left, rows, mean)
		return
	}
	scoreColumnAVX2(scores, &source[at], &c[at], &c[left], rows, mean)
}

func activity(c *canvas) int {
	if !simd.AVX2 {
		return activityGo(c)
	}
	return int(activityAVX2(&c[0]))
}

func transformBlock(b *block, source, prediction *canvas, at int) {
	if !simd.AVX2 {
		transformBlockGo(b, source, prediction, at)
		return
	}
	transformBlockAVX2(&b[0], &source[at], &prediction[at])
}

func transformStrip(s *strip, source, prediction *canvas, at int) {
	if !simd.AVX2 {
		transformStripGo(s, source, prediction, at)
		return
	}
	transformStripAVX2(&s[0][0], &source[at], &prediction[at])
}

func addBlock(c *canvas, at int, b *block) {
	if !simd.AVX2 {
		addBlockGo(c, at, b)
		return
	}
	addBlockAVX2(&c[at], &b[0])
}

func addStrip(c *canvas, at int, s *strip) {
	if !simd.AVX2 {
		addStripGo(c, at, s)
		return
	}
	addStripAVX2(&c[at], &s[0][0])
}

// quantizeBlocks takes three slices of one length.
func quantizeBlocks(q *quantizer, blocks, levels []block, ends []uint8) (score int, coded uint32) {
	if !simd.AVX2 {
		return quantizeBlocksGo(q, blocks, levels, ends)
	}
	return quantizeBlocksAVX2(&q.step[0], &blocks[0][0], &levels[0][0], &ends[0], len(blocks))
}

func filterEdge(s site, vertical bool, offset int, l limits) {
	if !simd.AVX2 {
		filterEdgeGo(s, vertical, offset, l)
		return
	}
	p := s.planes
	across, along := directions(vertical, p[0].Stride)
	luma := p[0].Pix[s.luma+(offset-4)*across:]
	// Where chroma has no edge, its lanes repeat the work on luma.
	cb, cr, chromaStride := &luma[0], &luma[8*along], p[0].Stride
	if offset < 8 {
		across, _ = directions(vertical, p[1].Stride)
		at := s.chroma + (offset-4)*across
		cb, cr, chromaStride = &p[1].Pix[at], &p[2].Pix[at], p[1].Stride
	}
	switch {
	case vertical && offset == 0:
		filterOuterColumnsAVX2(&luma[0], cb, cr, p[0].Stride, chromaStride, l.edge, l.interior, l.variance)
	case vertical:
		filterInnerColumnsAVX2(&luma[0], cb, cr, p[0].Stride, chromaStride, l.edge, l.interior, l.variance)
	case offset == 0:
		filterOuterRowsAVX2(&luma[0], cb, cr, p[0].Stride, chromaStride, l.edge, l.interior, l.variance)
	default:
		filterInnerRowsAVX2(&luma[0], cb, cr, p[0].Stride, chromaStride, l.edge, l.interior, l.variance)
	}
}
