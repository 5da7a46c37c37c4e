package raster

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/simd"
)

// Orient returns the picture turned and mirrored by o. Samples move and do not
// change, except that chroma is upsampled first when a mirrored side is odd,
// which would shift it by a pixel.
func (m *Image) Orient(o Orientation) *Image {
	if !o.Moves() {
		return m
	}
	swap, flipX, flipY := o.Steps()
	size, step := o.Size(m.Size()), o.Size(m.Step(1))
	if flipX && size.X%step.X != 0 || flipY && size.Y%step.Y != 0 {
		return m.Subsample(fullChroma).Orient(o)
	}
	out := NewSubsampled(m.Layout, size.X, size.Y, step)
	out.Palette = m.Palette
	for i, src := range m.Planes {
		switch dst := out.Planes[i]; {
		case swap && m.Deep:
			transposePlane(dst.Pix16, src.Pix16, src, flipX, flipY)
		case swap:
			transposePlane(dst.Pix, src.Pix, src, flipX, flipY)
		default:
			mirrorPlane(dst, src, flipX, flipY)
		}
	}
	return out
}

func mirrorPlane(dst, src Plane, flipX, flipY bool) {
	eachRow(src.Width, src.Height, func(y int) {
		from := y
		if flipY {
			from = src.Height - 1 - y
		}
		switch {
		case src.deep():
			row := Row[uint16](dst, y)
			if copy(row, Row[uint16](src, from)); flipX {
				slices.Reverse(row)
			}
		case flipX:
			reverse(dst.Row(y), src.Row(from))
		default:
			copy(dst.Row(y), src.Row(from))
		}
	})
}

func reverse(dst, src []uint8) {
	for ; len(src) >= 8; dst, src = dst[8:], src[:len(src)-8] {
		binary.LittleEndian.PutUint64(dst, bits.ReverseBytes64(binary.LittleEndian.Uint64(src[len(src)-8:])))
	}
	for x := range dst {
		dst[x] = src[len(src)-1-x]
	}
}

// transposePlane swaps the axes of a plane with the given shape. Mirroring the
// result costs nothing: it is reading or writing the rows from the last to the first.
func transposePlane[T Sample](dstPix, srcPix []T, shape Plane, flipX, flipY bool) {
	const tile = 256 // what is read and what is written both stay in the second-level cache
	src, dst := simd.Grid[T]{Pix: srcPix, Stride: shape.Stride}, simd.Grid[T]{Pix: dstPix, Stride: shape.Height}
	if flipX {
		src = src.UpsideDown(shape.Height)
	}
	if flipY {
		dst = dst.UpsideDown(shape.Width)
	}
	bands.Rows(ceil.Div(shape.Width, tile), tile*shape.Height, func(first, end int) {
		for x := first * tile; x < end*tile; x += tile {
			for y := 0; y < shape.Height; y += tile {
				simd.Transpose(dst.From(y, x), src.From(x, y), min(tile, shape.Width-x), min(tile, shape.Height-y))
			}
		}
	})
}
