package webp

import (
	"context"
	"fmt"
	"image"
	"slices"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/webp/mask"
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

// encodeAlpha returns the contents of an ALPH chunk that holds plane exactly.
func encodeAlpha(plane raster.Plane) []byte {
	filter := bestFilter(plane)
	samples := filter.apply(plane)
	method, data := byte(alphaLossless), mask.Encode(samples, plane.Width)
	if len(data) >= len(samples) {
		method, data = alphaRaw, samples
	}
	return append([]byte{method | byte(filter)<<2}, data...)
}

// bestFilter tries each filter on strips of rows: all of a small plane, and an
// eighth of a large one.
func bestFilter(plane raster.Plane) alphaFilter {
	const strip, small = 16, 1 << 17
	period := strip * min(1+plane.Width*plane.Height/small, 8)
	var sizes [filterGradient + 1]int
	bands.Each(len(sizes), func(filter int) {
		for top := 0; top < plane.Height; top += period {
			rows := plane.Sub(image.Rect(0, top, plane.Width, min(top+strip, plane.Height)))
			sizes[filter] += len(mask.Encode(alphaFilter(filter).apply(rows), plane.Width))
		}
	})
	return alphaFilter(slices.Index(sizes[:], slices.Min(sizes[:])))
}

// apply returns the plane's rows one after another, less their predictions.
func (f alphaFilter) apply(plane raster.Plane) []uint8 {
	residue := raster.NewPlane(plane.Width, plane.Height, false)
	bands.Rows(plane.Height, plane.Width, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			var above []uint8
			if y > 0 {
				above = plane.Row(y - 1)
			}
			row, out := plane.Row(y), residue.Row(y)
			if copy(out, row); f != filterNone {
				for x := range out {
					out[x] -= f.predict(row, above, x)
				}
			}
		}
	})
	return residue.Pix
}
