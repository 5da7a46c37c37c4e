// Package vp8 codes the key frames of VP8, which are lossy WebP. Section
// numbers refer to RFC 6386.
//
// It exists for speed: x/image's decoder and libwebp as WebAssembly each take
// longer than a whole conversion may. Both directions here share predictors and
// transforms, work on several rows at once, and have AVX2 kernels. Decoding
// gives the same samples as libwebp, and encoding gives the same bytes with or
// without the kernels, on any number of cores.
package vp8

import (
	"image"

	"satchel/internal/imaging/raster"
)

// Planes are a frame's Y, Cb and Cr in limited range, with 4:2:0 chroma.
type Planes [3]raster.Plane

// A macroblock is 16×16 pixels in blocks of 4×4 samples (section 2). Its blocks
// are numbered as they lie on a [canvas], four to a strip, and Y2 comes last.
const (
	lumaBlocks  = 16
	y2Block     = 24
	blockCount  = 25
	stripBlocks = 4
)

// A block holds coefficients, or their quantised levels, row by row.
type block [16]int16

// A macroblock is what the first partition says of 16×16 pixels (section 19.3).
type macroblock struct {
	segment uint8
	skip    bool // it has no tokens
	split   bool // each luma block has a mode of its own, and there is no Y2
	chroma  mode
	luma    [lumaBlocks]mode // all the same unless split
}

// A residual is what is added to a macroblock's prediction.
type residual struct {
	blocks [blockCount]block
	coded  uint32 // bit i is clear if blocks[i] is all zero
}

// macroblocks returns how many macroblocks cover a frame each way.
func macroblocks(size image.Point) (columns, rows int) {
	return (size.X + 15) / 16, (size.Y + 15) / 16
}

func clamp(v, low, high int) int { return min(max(v, low), high) }

func clampByte(v int) uint8 { return uint8(clamp(v, 0, 255)) }

func abs(v int) int { return max(v, -v) }

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
