package jpeg

import (
	"context"
	"image"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/raster"
)

// decode returns the picture with its sides divided by shrink: 1, 2, 4 or 8.
func (f *file) decode(ctx context.Context, shrink int) (*raster.Image, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	planes := make([]decodedPlane, len(f.components))
	for c := range planes {
		planes[c] = f.newPlane(c, dct.Side/shrink)
	}
	err := f.decodeBlocks(ctx, func(c, y int, blocks []dct.Block) {
		p := &planes[c]
		dct.Inverse(p.Pix[y*p.side*p.Stride:], p.Stride, blocks, f.components[c].steps, p.side)
	})
	if err != nil {
		return nil, err
	}
	return f.assemble(planes, shrink), nil
}

// A decodedPlane holds the samples of a component.
type decodedPlane struct {
	raster.Plane
	side   int         // of the samples that a block gives
	perMCU image.Point // its samples in an MCU
}

// newPlane makes room for a component, where one at full resolution gives
// side×side samples a block. A subsampled component is reduced less, so that it
// keeps its detail and needs less enlarging.
func (f *frame) newPlane(component, side int) decodedPlane {
	sampling, pixels := f.components[component].sampling, f.maxSampling().Mul(side)
	for side < dct.Side && pixels.X%(sampling.X*side*2) == 0 && pixels.Y%(sampling.Y*side*2) == 0 {
		side *= 2
	}
	perMCU, padded := sampling.Mul(side), f.blocks(component).Mul(side)
	size := ceil.DivPoint(multiply(f.size, perMCU), f.mcuSize())
	return decodedPlane{raster.NewPlane(padded.X, padded.Y, false).Sub(image.Rectangle{Max: size}), side, perMCU}
}

// assemble makes a picture of the components.
func (f *frame) assemble(planes []decodedPlane, shrink int) *raster.Image {
	size, pixels := ceil.DivPoint(f.size, image.Pt(shrink, shrink)), f.mcuSize().Div(shrink)
	m := &raster.Image{Layout: raster.Layout{Model: f.space.model()}, Width: size.X, Height: size.Y, Subsampling: image.Pt(1, 1)}
	if f.space == yCbCr && planes[1].perMCU == planes[2].perMCU {
		if step := ceil.DivPoint(pixels, planes[1].perMCU); step.X <= 2 && step.Y <= 2 && multiply(step, planes[1].perMCU) == pixels {
			m.Subsampling = step
		}
	}
	for c, p := range planes {
		if multiply(p.perMCU, m.Step(c)) != pixels {
			p.Plane = enlarge(p.Plane, size, p.perMCU, pixels)
		}
		m.Planes = append(m.Planes, p.Plane)
	}
	switch f.space {
	case cmyk:
		for _, p := range m.Planes {
			invert(p, p)
		}
	case ycck:
		colours := *m
		colours.Model, colours.Planes = raster.YCbCr, m.Planes[:3]
		copy(m.Planes, colours.Convert(raster.Layout{Model: raster.RGB}).Planes)
		invert(m.Planes[3], m.Planes[3])
	}
	return m
}

// invert writes the negative of src to dst, which may be the same plane.
func invert(dst, src raster.Plane) {
	bands.Rows(src.Height, src.Width, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			out := dst.Row(y)
			for x, sample := range src.Row(y) {
				out[x] = ^sample
			}
		}
	})
}
