package tiff

import (
	"errors"
	"image"
	"image/color"
	"math"
	"slices"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

// interpret turns a page's samples into the picture that they stand for.
func (p *page) interpret(planes []raster.Plane) (*raster.Image, error) {
	m := &raster.Image{Layout: p.Layout, Width: p.Size.X, Height: p.Size.Y, Planes: planes, Subsampling: image.Pt(1, 1)}
	switch {
	case p.photometric == paletted:
		return p.applyPalette(m)
	case m.Model == raster.YCbCr:
		p.stretchYCbCr(m)
	case p.premultiplied && m.Deep:
		unassociate[uint16](m)
	case p.premultiplied:
		unassociate[uint8](m)
	}
	if p.photometric == whiteIsZero {
		invert(planes[0].Pix)
		invert(planes[0].Pix16)
	}
	return m, nil
}

func invert[T raster.Sample](samples []T) {
	for i := range samples {
		samples[i] = ^samples[i]
	}
}

// unassociate divides premultiplied colours by their alpha.
func unassociate[T raster.Sample](m *raster.Image) {
	alpha, _ := m.AlphaPlane()
	bands.Rows(m.Height, m.Width, func(top, bottom int) {
		for _, plane := range m.Planes[:m.Model.Channels()] {
			for y := top; y < bottom; y++ {
				row := raster.Row[T](plane, y)
				raster.Unpremultiply(row, row, raster.Row[T](alpha, y))
			}
		}
	})
}

// applyPalette gives m its palette, or its colours if it has an alpha plane.
func (p *page) applyPalette(m *raster.Image) (*raster.Image, error) {
	colorMap, n := p.dir.Get(ifd.ColorMap), 1<<p.bits
	if colorMap.Count() < 3*n {
		return nil, errors.New("the palette is missing or too short")
	}
	shift := 0 // old writers store 8-bit levels
	for i := range 3 * n {
		if colorMap.Uint(i) > math.MaxUint8 {
			shift = 8
		}
	}
	level := func(channel, i int) uint8 { return uint8(colorMap.Uint(channel*(colorMap.Count()/3)+i) >> shift) }
	for i := range n {
		m.Palette = append(m.Palette, color.NRGBA{R: level(0, i), G: level(1, i), B: level(2, i), A: math.MaxUint8})
	}
	if !m.Alpha {
		return m, nil
	}
	alpha := m.Planes[1]
	m.Layout, m.Planes = raster.Layout{Model: raster.Indexed}, m.Planes[:1]
	m = m.Convert(raster.Layout{Model: raster.RGB})
	m.Alpha, m.Planes = true, append(m.Planes, alpha)
	return m, nil
}

// dataUnit returns how many pixels share a pair of chroma samples in the
// decompressed data (section 21). A JPEG stream undoes its own subsampling.
func (p *page) dataUnit() image.Point {
	if p.Layout.Model != raster.YCbCr || p.compression == compressJPEG {
		return image.Pt(1, 1)
	}
	if f := p.dir.Get(ifd.YCbCrSubSampling); f.Count() == 2 {
		return image.Pt(int(f.Uint(0)), int(f.Uint(1)))
	}
	return image.Pt(2, 2)
}

func (p *page) checkYCbCr() error {
	unit, sides := p.dataUnit(), []int{1, 2, 4}
	subsampled := unit != image.Pt(1, 1)
	isPlanar := p.dir.Uint(ifd.PlanarConfiguration, chunky) == planar
	weights := p.dir.Get(ifd.YCbCrCoefficients)
	switch {
	case !slices.Contains(sides, unit.X) || !slices.Contains(sides, unit.Y):
		return errors.New("the chroma subsampling is invalid")
	case isPlanar && (subsampled || p.compression == compressJPEG):
		return unsupported("subsampled YCbCr in separate planes")
	case subsampled && p.predictor() == differencing:
		return unsupported("a predictor on subsampled YCbCr")
	case weights.Count() == 3 && math.Abs(weights.Float(0)-0.299)+math.Abs(weights.Float(2)-0.114) > 0.01:
		return unsupported("YCbCr other than BT.601's")
	default:
		return nil
	}
}

// expandUnits turns rows of data units into rows of whole pixels.
func expandUnits(units rowReader, unit image.Point, width int) rowReader {
	lumas := unit.X * unit.Y
	data, y := make([]byte, ceil.Div(width, unit.X)*(lumas+2)), 0
	return func(row []byte) error {
		if y == 0 {
			if err := units(data); err != nil {
				return err
			}
		}
		for x := range width {
			u := data[x/unit.X*(lumas+2):]
			row[3*x], row[3*x+1], row[3*x+2] = u[y*unit.X+x%unit.X], u[lumas], u[lumas+1]
		}
		y = (y + 1) % unit.Y
		return nil
	}
}

// stretchYCbCr brings samples with headroom to the full range (section 20).
// JPEG data always has that.
func (p *page) stretchYCbCr(m *raster.Image) {
	reference := p.dir.Get(ifd.ReferenceBlackWhite)
	if reference.Count() != 6 || p.compression == compressJPEG {
		return
	}
	for i, zero := range []float64{0, 128, 128} {
		black, white := reference.Float(2*i), reference.Float(2*i+1)
		if white <= black {
			continue
		}
		var levels [256]uint8
		for code := range levels {
			levels[code] = uint8(min(max(math.Round(zero+(float64(code)-black)*(255-zero)/(white-black)), 0), 255))
		}
		for j, code := range m.Planes[i].Pix {
			m.Planes[i].Pix[j] = levels[code]
		}
	}
}
