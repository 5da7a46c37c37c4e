package jpeg

import (
	"image"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec/jpeg/app"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/raster"
)

// A frame is the geometry of an image's components (A.1.1, B.2.2).
type frame struct {
	size        image.Point
	space       colourSpace
	progressive bool
	components  []component
}

// A component is one channel of a frame.
type component struct {
	id       uint8
	sampling image.Point // H and V: its blocks in an MCU of an interleaved scan
	steps    *dct.Table
}

// maxSampling returns Hmax and Vmax, the sampling of a component at full resolution.
func (f *frame) maxSampling() (most image.Point) {
	for _, c := range f.components {
		most = image.Pt(max(most.X, c.sampling.X), max(most.Y, c.sampling.Y))
	}
	return most
}

// mcuSize returns the pixels that an MCU of an interleaved scan covers.
func (f *frame) mcuSize() image.Point { return f.maxSampling().Mul(dct.Side) }

// blocks returns how many blocks cover a component.
func (f *frame) blocks(component int) image.Point {
	return ceil.DivPoint(multiply(f.size, f.components[component].sampling), f.mcuSize())
}

func multiply(p, q image.Point) image.Point { return image.Pt(p.X*q.X, p.Y*q.Y) }

// A colourSpace says what a frame's components mean. T.81 leaves that to custom.
type colourSpace uint8

const (
	grey colourSpace = iota
	yCbCr
	rgb
	cmyk // inverted, as Adobe's programs write it and all others expect it
	ycck // cmyk whose first three inks are coded as if they were RGB, in YCbCr
)

// colourSpaceOf follows libjpeg, and so nearly every reader.
func colourSpaceOf(components []component, colour app.Colour) colourSpace {
	switch {
	case len(components) == 1:
		return grey
	case len(components) == 4 && colour.Transformed:
		return ycck
	case len(components) == 4:
		return cmyk
	case colour.JFIF || colour.Transformed:
		return yCbCr
	case colour.Adobe || components[0].id == 'R' && components[1].id == 'G' && components[2].id == 'B':
		return rgb
	}
	return yCbCr
}

// colour is the reverse of colourSpaceOf. JFIF would turn RGB into YCbCr, but
// beside four components it only carries the resolution.
func (s colourSpace) colour(resolution bool) app.Colour {
	switch s {
	case rgb:
		return app.Colour{Adobe: true}
	case cmyk, ycck:
		return app.Colour{JFIF: resolution, Adobe: true, Transformed: s == ycck}
	}
	return app.Colour{JFIF: true}
}

// model returns the colour model of the decoded picture.
func (s colourSpace) model() raster.Model {
	return [...]raster.Model{grey: raster.Grey, yCbCr: raster.YCbCr, rgb: raster.RGB, cmyk: raster.CMYK, ycck: raster.CMYK}[s]
}

// isChroma reports whether a component is Cb or Cr.
func (s colourSpace) isChroma(component int) bool {
	return (s == yCbCr || s == ycck) && (component == 1 || component == 2)
}

// A grid holds the blocks of a component: all of them, or a few rows at a time.
type grid struct {
	size   image.Point // of the whole component
	held   int         // rows
	blocks []dct.Block
}

func newGrid(size image.Point, held int) grid {
	return grid{size, held, make([]dct.Block, size.X*held)}
}

// row returns the blocks that hold row y, or nil if the component has no such row.
func (g grid) row(y int) []dct.Block {
	if y >= g.size.Y {
		return nil
	}
	return g.blocks[y%g.held*g.size.X:][:g.size.X]
}

// newGrids returns room for all the blocks of every component.
func (f *frame) newGrids() []grid {
	grids := make([]grid, len(f.components))
	for i := range grids {
		grids[i] = newGrid(f.blocks(i), f.blocks(i).Y)
	}
	return grids
}
