package bmp

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math/bits"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

func truncated() error { return fmt.Errorf("in the BMP pixel data: %w", codec.ErrTruncated) }

func (b *bitmap) decode(ctx context.Context) (*raster.Image, error) {
	runs := b.compression == biRLE8 || b.compression == biRLE4
	rowBytes, step := (b.size.X*b.bitCount+7)/8, stride(b.size.X, b.bitCount)
	switch {
	case len(b.pixels) == 0, !runs && (len(b.pixels) < rowBytes || (len(b.pixels)-rowBytes)/step < b.size.Y-1):
		return nil, truncated() // the last row may lack its padding
	case b.bitCount <= 8 && len(b.palette) == 0:
		return nil, errors.New("the BMP palette is missing")
	case b.bitCount > 8 && b.masks[0]|b.masks[1]|b.masks[2] == 0:
		return nil, errors.New("the BMP bit fields select no colour")
	}
	m := raster.New(b.layout(), b.size.X, b.size.Y)
	var err error
	if runs {
		err = b.expandRuns(ctx, m.Planes[0])
	} else {
		unpack := b.unpacker(m)
		for n := 0; n < m.Height && err == nil; n++ {
			unpack(b.rowAt(n), b.pixels[n*step:][:rowBytes])
			err = ctx.Err()
		}
	}
	if err != nil {
		return nil, err
	}
	b.finish(m)
	return m, nil
}

// rowAt returns where the nth stored row belongs.
func (b *bitmap) rowAt(n int) int {
	if b.topDown {
		return n
	}
	return b.size.Y - 1 - n
}

// unpacker returns the function that sets a row of m from its stored bytes.
func (b *bitmap) unpacker(m *raster.Image) func(y int, row []byte) {
	switch {
	case b.bitCount == 8:
		return m.UnpackRow
	case b.bitCount < 8:
		return func(y int, row []byte) { unpackIndices(m.Planes[0].Row(y), row, b.bitCount) }
	case b.bitCount == 8*len(m.Planes) && slices.Equal(b.masks[:len(m.Planes)], byteMasks[:len(m.Planes)]):
		return reversed(m).UnpackRow
	case b.bitCount == 32 && !m.Alpha && slices.Equal(b.masks[:3], byteMasks[:3]):
		// The fourth bytes go to a plane whose rows all coincide.
		bgrx := reversed(m)
		bgrx.Planes = append(bgrx.Planes, raster.Plane{Width: m.Width, Height: m.Height, Pix: make([]uint8, m.Width)})
		return bgrx.UnpackRow
	}
	channels := make([]channel, len(m.Planes))
	for i := range channels {
		channels[i] = newChannel(b.masks[i])
	}
	return func(y int, row []byte) {
		for i, plane := range m.Planes {
			channels[i].extract(plane.Row(y), row, b.bitCount/8)
		}
	}
}

// unpackIndices spreads indices of bitCount bits, the leftmost highest, over dst.
func unpackIndices(dst, src []byte, bitCount int) {
	for x := range dst {
		bit := x * bitCount
		dst[x] = src[bit/8] << (bit % 8) >> (8 - bitCount)
	}
}

// A channel takes the top eight bits or fewer of a bit field, and stretches them.
type channel struct {
	mask   uint32
	shift  int
	levels [256]uint8
}

func newChannel(mask uint32) channel {
	c := channel{mask: mask, shift: max(bits.TrailingZeros32(mask), bits.Len32(mask)-8)}
	top := int(mask >> c.shift)
	for v := 1; v <= top; v++ {
		c.levels[v] = uint8((v*255 + top/2) / top)
	}
	return c
}

func (c *channel) extract(dst, row []byte, pixelBytes int) {
	for x := range dst {
		var pixel uint32
		for i, part := range row[x*pixelBytes:][:pixelBytes] {
			pixel |= uint32(part) << (8 * i)
		}
		dst[x] = c.levels[uint8(pixel&c.mask>>c.shift)]
	}
}

// finish turns stored values into what the layout promises.
func (b *bitmap) finish(m *raster.Image) {
	last := m.Planes[len(m.Planes)-1].Pix
	switch {
	case m.Model == raster.Bilevel:
		for i := range last {
			last[i] *= 255
		}
	case m.Model == raster.Indexed:
		m.Palette = slices.Clone(b.palette)
		for highest := int(slices.Max(last)); len(m.Palette) <= highest; {
			m.Palette = append(m.Palette, color.NRGBA{A: 255})
		}
	case m.Alpha && slices.Max(last) == 0:
		// Many programs declare alpha and never set it. Browsers show these opaque.
		for i := range last {
			last[i] = 255
		}
	}
}
