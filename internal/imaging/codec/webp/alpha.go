package webp

import (
	"context"
	"fmt"
	"image"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// The compression methods of an ALPH chunk (RFC 9649, section 2.7.1.2).
const (
	alphaRaw      = 0
	alphaLossless = 1
)

// An alphaFilter predicts an alpha sample from those to its left and above.
type alphaFilter uint8

const (
	filterNone alphaFilter = iota
	filterHorizontal
	filterVertical
	filterGradient
)

// predict returns the prediction for row[x]. The top row has nil above it.
func (f alphaFilter) predict(row, above []uint8, x int) uint8 {
	switch {
	case f == filterNone || x == 0 && above == nil:
		return 0
	case x == 0 || f == filterVertical && above != nil:
		return above[x]
	case f == filterHorizontal || above == nil:
		return row[x-1]
	default:
		return clampByte(int(row[x-1]) + int(above[x]) - int(above[x-1]))
	}
}

// decodeAlpha decodes the contents of an ALPH chunk.
func decodeAlpha(ctx context.Context, data []byte, size image.Point) (raster.Plane, error) {
	if len(data) == 0 {
		return raster.Plane{}, codec.ErrTruncated
	}
	method, filter := data[0]&3, alphaFilter(data[0]>>2&3)
	plane := raster.NewPlane(size.X, size.Y, false)
	switch method {
	case alphaRaw:
		if copy(plane.Pix, data[1:]) < len(plane.Pix) {
			return raster.Plane{}, codec.ErrTruncated
		}
	case alphaLossless:
		// The samples are the green of a lossless bitstream without its header.
		pixels, err := decodeLossless(ctx, losslessHeader(size), data[1:])
		if err != nil {
			return raster.Plane{}, err
		}
		for i := range plane.Pix {
			plane.Pix[i] = pixels.Pix[4*i+1]
		}
	default:
		return raster.Plane{}, fmt.Errorf("compression method %d is undefined", method)
	}
	if filter != filterNone {
		filter.undo(plane)
	}
	return plane, nil
}

func (f alphaFilter) undo(plane raster.Plane) {
	var above []uint8
	for y := range plane.Height {
		row := plane.Row(y)
		for x := range row {
			row[x] += f.predict(row, above, x)
		}
		above = row
	}
}
