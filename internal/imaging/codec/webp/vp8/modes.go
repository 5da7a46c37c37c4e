package vp8

import "sync"

// A mode is a way to predict samples from those above and to the left. The
// first four also predict whole macroblocks (section 11.2).
type mode uint8

const (
	modeDC mode = iota // the mean
	modeTM             // "TrueMotion": above + left - corner
	modeVE             // vertical
	modeHE             // horizontal
	modeLD             // left and down
	modeRD             // right and down
	modeVR             // vertical, leaning right
	modeVL             // vertical, leaning left
	modeHD             // horizontal, leaning down
	modeHU             // horizontal, leaning up

	modeCount      = 10
	wholeModeCount = 4
)

// The trees and fixed probabilities of sections 9.3, 11.2 and 11.4.
var (
	segmentTree = tree{{1, 2}, {^0, ^1}, {^2, ^3}}

	lumaTree  = tree{{1, 2}, {^int8(modeDC), ^int8(modeVE)}, {^int8(modeHE), ^int8(modeTM)}}
	lumaProbs = []uint8{156, 163, 128}

	chromaTree  = tree{{^int8(modeDC), 1}, {^int8(modeVE), 2}, {^int8(modeHE), ^int8(modeTM)}}
	chromaProbs = []uint8{142, 114, 183}

	subblockTree = tree{
		{^int8(modeDC), 1},
		{^int8(modeTM), 2},
		{^int8(modeVE), 3},
		{4, 6},
		{^int8(modeHE), 5},
		{^int8(modeRD), ^int8(modeVR)},
		{^int8(modeLD), 7},
		{^int8(modeVL), 8},
		{^int8(modeHD), ^int8(modeHU)},
	}
)

// wholeProb codes the root of the luma tree: a one if the macroblock is not split.
const wholeProb = 145

// A modeContext is the modes of the four blocks along a macroblock's top or
// left. Outside the frame they are modeDC (section 11.3).
type modeContext [4]mode

// pass leaves in the contexts what mb's neighbours below and to the right see.
func (mb *macroblock) pass(above, left *modeContext) {
	*above = modeContext(mb.luma[12:])
	*left = modeContext{mb.luma[3], mb.luma[7], mb.luma[11], mb.luma[15]}
}

func (mb *macroblock) setWhole(m mode) {
	mb.split = false
	for i := range mb.luma {
		mb.luma[i] = m
	}
}

func (mb *macroblock) read(d *boolDecoder, h *header, above, left *modeContext) {
	if h.segmented {
		mb.segment = d.leaf(segmentTree, h.segmentProbs[:])
	}
	mb.skip = h.skipping && d.bool(h.skipProb)
	if mb.split = !d.bool(wholeProb); mb.split {
		for i := range mb.luma {
			a, l := &above[i%4], &left[i/4]
			m := mode(d.leaf(subblockTree, subblockModeProbs[*a][*l][:]))
			mb.luma[i], *a, *l = m, m, m
		}
	} else {
		mb.setWhole(mode(d.leaf(lumaTree, lumaProbs)))
		mb.pass(above, left)
	}
	mb.chroma = mode(d.leaf(chromaTree, chromaProbs))
}

func (mb *macroblock) write(s *decisions, h *header, above, left *modeContext) {
	codes := modeCodes()
	if h.segmented {
		s.leaf(codes.segments[mb.segment], h.segmentProbs[:])
	}
	if h.skipping {
		s.bool(h.skipProb, mb.skip)
	}
	s.bool(wholeProb, !mb.split)
	if mb.split {
		for i, m := range mb.luma {
			a, l := &above[i%4], &left[i/4]
			s.leaf(codes.subblocks[m], subblockModeProbs[*a][*l][:])
			*a, *l = m, m
		}
	} else {
		s.leaf(codes.luma[mb.luma[0]], lumaProbs)
		mb.pass(above, left)
	}
	s.leaf(codes.chroma[mb.chroma], chromaProbs)
}

// A modeBook holds the paths through the trees, and what each mode costs.
type modeBook struct {
	segments, luma, chroma, subblocks [][]branch

	splitCost            int
	lumaCost, chromaCost [wholeModeCount]int
	subblockCost         [modeCount][modeCount][modeCount]int // by above, left and own mode
}

var modeCodes = sync.OnceValue(func() *modeBook {
	b := &modeBook{
		segments:  segmentTree.paths(),
		luma:      lumaTree.paths(),
		chroma:    chromaTree.paths(),
		subblocks: subblockTree.paths(),
		splitCost: decision{wholeProb, 0}.cost(),
	}
	cost := func(path []branch, probs []uint8) int {
		var s decisions
		s.leaf(path, probs)
		return s.cost()
	}
	for m := range wholeModeCount {
		b.lumaCost[m] = decision{wholeProb, 1}.cost() + cost(b.luma[m], lumaProbs)
		b.chromaCost[m] = cost(b.chroma[m], chromaProbs)
	}
	for above := range modeCount {
		for left := range modeCount {
			for m := range modeCount {
				b.subblockCost[above][left][m] = cost(b.subblocks[m], subblockModeProbs[above][left][:])
			}
		}
	}
	return b
})
