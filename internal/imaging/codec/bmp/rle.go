package bmp

import (
	"context"
	"errors"

	"satchel/internal/imaging/raster"
)

// What a count of zero can announce. Any higher value is that many literal indices.
const (
	endOfLine = iota
	endOfBitmap
	delta
)

// expandRuns decodes BI_RLE8 and BI_RLE4. Pixels that the data skips keep index
// zero, and runs are cut off at the right edge, where encoders pad them.
func (b *bitmap) expandRuns(ctx context.Context, plane raster.Plane) error {
	data := b.pixels
	for x, n := 0, 0; n < plane.Height-1 || n == plane.Height-1 && x < plane.Width; {
		if len(data) < 2 {
			return truncated()
		}
		count, value := int(data[0]), data[1]
		data = data[2:]
		rest := plane.Row(b.rowAt(n))[min(x, plane.Width):]
		switch {
		case count > 0:
			b.repeat(rest[:min(count, len(rest))], value)
			x += count
		case value == endOfLine:
			x, n = 0, n+1
			if err := ctx.Err(); err != nil {
				return err
			}
		case value == endOfBitmap:
			return nil
		case value == delta:
			if len(data) < 2 {
				return truncated()
			}
			x, n, data = x+int(data[0]), n+int(data[1]), data[2:]
		default:
			size := (int(value)*b.bitCount + 7) / 8
			if len(data) < size {
				return truncated()
			}
			unpackIndices(rest[:min(int(value), len(rest))], data, b.bitCount)
			x, data = x+int(value), data[min(size+size%2, len(data)):]
		}
		if x > stride(plane.Width, b.bitCount)*8/b.bitCount || n > plane.Height {
			return errors.New("the BMP pixel data is damaged: it runs off the picture")
		}
	}
	return nil
}

// repeat fills dst with an index, or with the two halves of value in turn.
func (b *bitmap) repeat(dst []byte, value byte) {
	pair := [2]byte{value, value}
	if b.bitCount == 4 {
		pair = [2]byte{value >> 4, value & 0xf}
	}
	for i := range dst {
		dst[i] = pair[i%2]
	}
}
