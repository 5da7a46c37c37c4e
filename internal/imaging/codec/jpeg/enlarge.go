package jpeg

import (
	"image"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/raster"
)

// enlarge brings a subsampled component to full size by linear interpolation.
// It has the given number of samples for every so many pixels, each sited at
// the centre of those that it covers (ITU-T T.871, 9).
func enlarge(src raster.Plane, size, samples, pixels image.Point) raster.Plane {
	dst := raster.NewPlane(size.X, size.Y, false)
	columns := blends(size.X, src.Width, samples.X, pixels.X)
	rows := blends(size.Y, src.Height, samples.Y, pixels.Y)
	bands.Rows(size.Y, size.X, func(top, bottom int) {
		line := make([]int, src.Width)
		for y := top; y < bottom; y++ {
			above, below := src.Row(rows[y].before), src.Row(rows[y].after)
			for x := range line {
				line[x] = rows[y].mix(int(above[x]), int(below[x]))
			}
			out := dst.Row(y)
			for x, b := range columns {
				out[x] = uint8((b.mix(line[b.before], line[b.after]) + fullWeight*fullWeight/2) / (fullWeight * fullWeight))
			}
		}
	})
	return dst
}

const fullWeight = 256

// A blend places a pixel between two samples.
type blend struct {
	before, after int
	weight        int // of the sample after
}

// mix returns the pixel's value times fullWeight.
func (b blend) mix(before, after int) int { return before*fullWeight + (after-before)*b.weight }

// blends places n pixels along one axis of a component with the given length.
func blends(n, length, samples, pixels int) []blend {
	blends := make([]blend, n)
	for i := range blends {
		position := max(0, ((2*i+1)*samples-pixels)*fullWeight/(2*pixels))
		before := min(position/fullWeight, length-1)
		blends[i] = blend{before, min(before+1, length-1), position % fullWeight}
	}
	return blends
}
