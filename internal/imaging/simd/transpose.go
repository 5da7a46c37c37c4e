package simd

import (
	"encoding/binary"
	"image"
)

// A Grid addresses rows of samples: (x, y) is Pix[Origin+y*Stride+x].
type Grid[T any] struct {
	Pix            []T
	Origin, Stride int
}

// From returns the grid whose top left corner is g's (x, y).
func (g Grid[T]) From(x, y int) Grid[T] {
	g.Origin += y*g.Stride + x
	return g
}

// UpsideDown returns the first rows of g in reverse order.
func (g Grid[T]) UpsideDown(rows int) Grid[T] {
	g = g.From(0, rows-1)
	g.Stride = -g.Stride
	return g
}

// mustHold panics unless a picture of the given size lies inside Pix.
func (g Grid[T]) mustHold(width, height int) {
	_, _ = g.Pix[g.Origin:][width-1], g.Pix[g.Origin+(height-1)*g.Stride:][width-1]
}

// Transpose writes the columns of src, which has the given size, as the rows of
// dst. The two must not overlap.
func Transpose[T uint8 | uint16 | float32](dst, src Grid[T], width, height int) {
	src.mustHold(width, height)
	dst.mustHold(height, width)
	switch dst := any(dst).(type) {
	case Grid[uint8]:
		src, _ := any(src).(Grid[uint8])
		if AVX2 && inBlocks(dst, src, width, height, image.Pt(16, 16), transposeBytesAVX2) ||
			inBlocks(dst, src, width, height, image.Pt(8, 8), transposeBytes) {
			return
		}
	case Grid[float32]:
		src, _ := any(src).(Grid[float32])
		if AVX2 && inBlocks(dst, src, width, height, image.Pt(4, 8), transposeFloatsAVX2) {
			return
		}
	}
	for y := range height {
		to := dst.Origin + y
		for _, v := range src.Pix[src.Origin+y*src.Stride:][:width] {
			dst.Pix[to] = v
			to += dst.Stride
		}
	}
}

// A blockRow transposes n blocks that lie side by side in src.
type blockRow[T any] func(dst []T, to, dstStride int, src []T, from, srcStride, n int)

// inBlocks covers a picture with blocks, unless it is smaller than one. The last
// block each way is moved back to fit, and so repeats some of its neighbour's work.
func inBlocks[T any](dst, src Grid[T], width, height int, block image.Point, kernel blockRow[T]) bool {
	if width < block.X || height < block.Y {
		return false
	}
	run := func(x, y, n int) {
		kernel(dst.Pix, dst.From(y, x).Origin, dst.Stride, src.Pix, src.From(x, y).Origin, src.Stride, n)
	}
	for top := 0; top < height; top += block.Y {
		y := min(top, height-block.Y)
		run(0, y, width/block.X)
		if width%block.X != 0 {
			run(width-block.X, y, 1)
		}
	}
	return true
}

// transposeBytes holds a block of 8 by 8 in eight words, and swaps its
// off-diagonal squares of side 4, then 2, then 1.
func transposeBytes(dst []uint8, to, dstStride int, src []uint8, from, srcStride, n int) {
	const fours, twos, ones = 0x00000000_ffffffff, 0x0000ffff_0000ffff, 0x00ff00ff_00ff00ff
	load := func(row int) uint64 {
		i := from + row*srcStride
		return binary.LittleEndian.Uint64(src[i : i+8 : i+8])
	}
	store := func(v uint64) {
		binary.LittleEndian.PutUint64(dst[to:to+8:to+8], v)
		to += dstStride
	}
	for range n {
		a, e := swap(load(0), load(4), 32, fours)
		b, f := swap(load(1), load(5), 32, fours)
		c, g := swap(load(2), load(6), 32, fours)
		d, h := swap(load(3), load(7), 32, fours)
		for _, half := range [...][4]uint64{{a, b, c, d}, {e, f, g, h}} {
			p, r := swap(half[0], half[2], 16, twos)
			q, s := swap(half[1], half[3], 16, twos)
			p, q = swap(p, q, 8, ones)
			r, s = swap(r, s, 8, ones)
			store(p)
			store(q)
			store(r)
			store(s)
		}
		from += 8
	}
}

// swap exchanges the bits of lower under mask with those of upper under mask<<shift.
func swap(upper, lower uint64, shift uint, mask uint64) (uint64, uint64) {
	differ := (upper>>shift ^ lower) & mask
	return upper ^ differ<<shift, lower ^ differ
}
