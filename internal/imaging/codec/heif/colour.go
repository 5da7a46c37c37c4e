package heif

import (
	"errors"
	"fmt"
	"image"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// A matrix gives what Cb and Cr each add to luma for red, green and blue.
type matrix [3][2]float32

// lumaWeights returns the matrix of equations 45 to 47 in H.273.
func lumaWeights(red, blue float32) matrix {
	green := 1 - red - blue
	return matrix{
		{0, 2 * (1 - red)},
		{-2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green},
		{2 * (1 - blue), 0},
	}
}

// matrix follows table 4 of H.273. Like browsers, it takes an unspecified
// matrix for BT.601's.
func (n *NCLX) matrix() (matrix, error) {
	coefficients, primaries := n.Matrix, n.Primaries
	const fromPrimaries, primariesBT2020, primariesP3 = 12, 9, 12
	derived := coefficients == fromPrimaries
	switch {
	case isBT601(coefficients):
		return lumaWeights(0.299, 0.114), nil
	case coefficients == 1 || derived && primaries == PrimariesBT709:
		return lumaWeights(0.2126, 0.0722), nil
	case coefficients == 4: // FCC
		return lumaWeights(0.30, 0.11), nil
	case coefficients == 7: // SMPTE ST 240
		return lumaWeights(0.212, 0.087), nil
	case coefficients == 8: // YCgCo
		return matrix{{-1, 1}, {1, 0}, {-1, -1}}, nil
	case coefficients == 9 || derived && primaries == primariesBT2020:
		return lumaWeights(0.2627, 0.0593), nil
	case derived && primaries == primariesP3:
		return lumaWeights(0.2290, 0.0793), nil
	default:
		return matrix{}, &codec.UnsupportedError{Feature: fmt.Sprintf("colour matrix %d of ITU-T H.273", coefficients)}
	}
}

func isBT601(coefficients int) bool {
	const matrixBT470 = 5 // the same by another name
	return coefficients == MatrixBT601 || coefficients == matrixBT470 || coefficients == Unspecified
}

// isJFIF reports whether the samples are those of [raster.YCbCr].
func (n *NCLX) isJFIF() bool { return n.FullRange && isBT601(n.Matrix) }

// checkMatrix refuses, before any decoding, colours that cannot be converted.
func (l *Layer) checkMatrix() error {
	if l.NCLX.Matrix == MatrixIdentity || l.Cells[0].Grey {
		return nil
	}
	_, err := l.NCLX.matrix()
	return err
}

// convert returns the canvas in a layout without alpha, sharing what planes it can.
// A grey layout takes luma alone.
func (c *canvas) convert(layout raster.Layout) (*raster.Image, error) {
	m := &raster.Image{Layout: layout, Width: c.size.X, Height: c.size.Y, Subsampling: image.Pt(1, 1)}
	switch {
	case layout.Model == raster.Grey || len(c.planes) == 1:
		m.Model, m.Planes = raster.Grey, []raster.Plane{c.stretch(0, layout.Deep)}
	case layout.Model == raster.YCbCr && c.Depth == 8 && c.isJFIF():
		m.Planes, m.Subsampling = c.planes, c.Subsampling
	case c.Matrix == MatrixIdentity && c.Subsampling != image.Pt(1, 1):
		return nil, errors.New("RGB planes are subsampled")
	case c.Matrix == MatrixIdentity:
		m.Model, m.Planes = raster.RGB, []raster.Plane{c.stretch(2, layout.Deep), c.stretch(0, layout.Deep), c.stretch(1, layout.Deep)}
	default:
		weights, err := c.matrix()
		if err != nil {
			return nil, err
		}
		m = raster.New(raster.Layout{Model: raster.RGB, Deep: layout.Deep}, m.Width, m.Height)
		bands.Rows(m.Height, m.Width, func(top, bottom int) { c.toRGB(m, weights, top, bottom) })
	}
	return m.Convert(layout), nil
}

// A scale maps samples to luma from 0 to 1, or to chroma from -0.5 to 0.5.
type scale struct{ zero, gain float32 }

// scales follows equations 23 to 31 in H.273.
func (f Format) scales() (luma, chroma scale) {
	unit := float32(int(1) << (f.Depth - 8))
	if f.FullRange {
		gain := 1 / (256*unit - 1)
		return scale{0, gain}, scale{128 * unit, gain}
	}
	return scale{16 * unit, 1 / (219 * unit)}, scale{128 * unit, 1 / (224 * unit)}
}

// stretch returns a plane with luma's range widened to the whole of 8 or 16 bits.
func (c *canvas) stretch(plane int, deep bool) raster.Plane {
	from := c.planes[plane]
	if c.FullRange && (c.Depth == 8 && !deep || c.Depth == 16 && deep) {
		return from
	}
	to := raster.NewPlane(from.Width, from.Height, deep)
	luma, _ := c.scales()
	bands.Rows(to.Height, to.Width, func(top, bottom int) {
		row := make([]float32, to.Width)
		for y := top; y < bottom; y++ {
			load(row, from, y, luma)
			store(to, y, row)
		}
	})
	return to
}

// toRGB converts the rows [top, bottom) into m.
func (c *canvas) toRGB(m *raster.Image, weights matrix, top, bottom int) {
	lumaScale, chromaScale := c.scales()
	newRow := func() []float32 { return make([]float32, m.Width) }
	luma, cb, cr, out, near, far := newRow(), newRow(), newRow(), newRow(), newRow(), newRow()
	for y := top; y < bottom; y++ {
		load(luma, c.planes[0], y, lumaScale)
		c.loadChroma(cb, near, far, c.planes[1], y, chromaScale)
		c.loadChroma(cr, near, far, c.planes[2], y, chromaScale)
		for i, w := range weights {
			for x := range out {
				out[x] = luma[x] + w[0]*cb[x] + w[1]*cr[x]
			}
			store(m.Planes[i], y, out)
		}
	}
}

// loadChroma interpolates the chroma of picture row y linearly between samples
// sited at the centre of their pixels. near and far are scratch rows.
func (c *canvas) loadChroma(row, near, far []float32, p raster.Plane, y int, s scale) {
	near, far = near[:p.Width], far[:p.Width]
	load(near, p, y/c.Subsampling.Y, s)
	if c.Subsampling.Y == 2 {
		load(far, p, neighbour(y, p.Height), s)
		for x := range near {
			near[x] = 0.75*near[x] + 0.25*far[x]
		}
	}
	if c.Subsampling.X == 1 {
		copy(row, near)
		return
	}
	for x := range row {
		row[x] = 0.75*near[x/2] + 0.25*near[neighbour(x, len(near))]
	}
}

// neighbour returns the second nearest of count chroma samples to a pixel.
func neighbour(pixel, count int) int { return min(max(pixel>>1+2*(pixel&1)-1, 0), count-1) }

func load(row []float32, p raster.Plane, y int, s scale) {
	if p.Pix16 != nil {
		normalise(row, raster.Row[uint16](p, y), s)
	} else {
		normalise(row, p.Row(y), s)
	}
}

func normalise[T raster.Sample](row []float32, samples []T, s scale) {
	for x, sample := range samples {
		row[x] = (float32(sample) - s.zero) * s.gain
	}
}

func store(p raster.Plane, y int, row []float32) {
	if p.Pix16 != nil {
		quantise(raster.Row[uint16](p, y), row)
	} else {
		quantise(p.Row(y), row)
	}
}

func quantise[T raster.Sample](samples []T, row []float32) {
	white := ^T(0)
	for x, value := range row {
		samples[x] = T(min(max(int32(value*float32(white)+0.5), 0), int32(white)))
	}
}

// unpremultiply replaces a grey or RGB picture's colours with straight ones.
func unpremultiply(m *raster.Image) {
	alpha, _ := m.AlphaPlane()
	for i, from := range m.Planes[:m.Model.Channels()] {
		to := raster.NewPlane(m.Width, m.Height, m.Deep) // grey made RGB shares one plane
		bands.Rows(m.Height, m.Width, func(top, bottom int) {
			for y := top; y < bottom; y++ {
				if m.Deep {
					raster.Unpremultiply(raster.Row[uint16](to, y), raster.Row[uint16](from, y), raster.Row[uint16](alpha, y))
				} else {
					raster.Unpremultiply(to.Row(y), from.Row(y), alpha.Row(y))
				}
			}
		})
		m.Planes[i] = to
	}
}
