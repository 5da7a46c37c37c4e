package raster

import (
	"bytes"
	"image"
	"image/color"
	"slices"

	"satchel/internal/imaging/bands"
)

// fullChroma is the subsampling of an image whose planes all have its size.
var fullChroma = image.Pt(1, 1)

// Convert returns the picture in another layout, which cannot be Indexed or
// Bilevel unless it is m's own. Alpha is dropped without compositing, or added
// as opaque. A YCbCr image keeps its subsampling; any other becomes YCbCr with
// full chroma. Planes that need no change are shared.
func (m *Image) Convert(to Layout) *Image {
	switch {
	case to == m.Layout:
		return m
	case to.Model == Indexed || to.Model == Bilevel:
		panic("raster: cannot convert to mode " + to.Mode())
	case m.Model == Indexed:
		return m.lookUp(to)
	}
	colours := m.withoutAlpha().withDepth(m.Deep && to.Deep).withModel(to.Model).withDepth(to.Deep)
	if !to.Alpha {
		return colours
	}
	if alpha, ok := m.AlphaPlane(); ok {
		return colours.withAlpha(alpha.withDepth(to.Deep))
	}
	return colours.withAlpha(flatPlane(m.Size(), to.Deep, 0xffff))
}

// ToYCbCr returns the picture as YCbCr with the given subsampling, and with
// alpha if m has it. It equals [Image.Convert] followed by [Image.Subsample],
// but never holds full chroma planes.
func (m *Image) ToYCbCr(subsampling image.Point) *Image {
	if m.Model == YCbCr {
		return m.Subsample(subsampling)
	}
	rgb := m.Convert(Layout{Model: RGB, Alpha: m.Alpha})
	out := rgb.rgbToYCbCr(subsampling)
	if alpha, ok := rgb.AlphaPlane(); ok {
		return out.withAlpha(alpha)
	}
	return out
}

// Opaque reports whether every pixel is fully opaque.
func (m *Image) Opaque() bool {
	switch {
	case !m.Alpha:
		return true
	case m.Model == Indexed:
		return m.usesOnlyOpaqueEntries()
	}
	alpha, _ := m.AlphaPlane()
	opaque := flatPlane(image.Pt(m.Width, 1), m.Deep, 0xffff)
	for y := range m.Height {
		if m.Deep && !slices.Equal(Row[uint16](alpha, y), opaque.Pix16) || !m.Deep && !bytes.Equal(alpha.Row(y), opaque.Pix) {
			return false
		}
	}
	return true
}

func (m *Image) usesOnlyOpaqueEntries() bool {
	for index, entry := range m.Palette {
		for y := 0; entry.A < 255 && y < m.Height; y++ {
			if bytes.IndexByte(m.Planes[0].Row(y), uint8(index)) >= 0 {
				return false
			}
		}
	}
	return true
}

// with returns an image of m's size with other planes.
func (m *Image) with(layout Layout, planes ...Plane) *Image {
	out := &Image{Layout: layout, Width: m.Width, Height: m.Height, Planes: planes, Subsampling: fullChroma}
	if layout.Model == m.Model {
		out.Palette, out.Subsampling = m.Palette, m.Subsampling
	}
	return out
}

func (m *Image) withoutAlpha() *Image {
	return m.with(Layout{Model: m.Model, Deep: m.Deep}, slices.Clone(m.Planes[:m.Model.Channels()])...)
}

func (m *Image) withAlpha(alpha Plane) *Image {
	return m.with(Layout{Model: m.Model, Alpha: true, Deep: m.Deep}, append(m.withoutAlpha().Planes, alpha)...)
}

func (m *Image) withDepth(deep bool) *Image {
	out := m.with(Layout{Model: m.Model, Alpha: m.Alpha, Deep: deep})
	for _, plane := range m.Planes {
		out.Planes = append(out.Planes, plane.withDepth(deep))
	}
	return out
}

func (p Plane) withDepth(deep bool) Plane {
	if deep == p.deep() {
		return p
	}
	out := NewPlane(p.Width, p.Height, deep)
	eachRow(p.Width, p.Height, func(y int) {
		if deep {
			widen(Row[uint16](out, y), p.Row(y))
		} else {
			narrow(out.Row(y), Row[uint16](p, y))
		}
	})
	return out
}

// withModel converts an image that has no alpha. Models with no direct way
// between them meet in RGB.
func (m *Image) withModel(to Model) *Image {
	layout, first := Layout{Model: to, Deep: m.Deep}, m.Planes[0]
	grey := m.Model == Grey || m.Model == Bilevel
	switch {
	case to == m.Model:
		return m
	case to == Grey && (grey || m.Model == YCbCr):
		return m.with(layout, first)
	case to == RGB && grey:
		return m.with(layout, first, first, first)
	case to == RGB && m.Model == YCbCr:
		return m.yCbCrToRGB()
	case to == RGB:
		return m.cmykToRGB()
	case to == Grey:
		return m.withModel(RGB).rgbToGrey()
	case to == YCbCr:
		return m.withModel(RGB).rgbToYCbCr(fullChroma)
	default:
		return m.withModel(RGB).rgbToCMYK()
	}
}

// lookUp converts an Indexed image by converting its palette.
func (m *Image) lookUp(to Layout) *Image {
	var palette [256]color.NRGBA
	copy(palette[:], m.Palette)
	tables, out := swatch(to, palette[:]...), New(to, m.Width, m.Height)
	eachRow(m.Width, m.Height, func(y int) {
		for i, table := range tables.Planes {
			if to.Deep {
				lookUpRow(Row[uint16](out.Planes[i], y), m.Planes[0].Row(y), table.Pix16)
			} else {
				lookUpRow(out.Planes[i].Row(y), m.Planes[0].Row(y), table.Pix)
			}
		}
	})
	return out
}

func lookUpRow[T Sample](dst []T, indices []uint8, table []T) {
	dst, table = dst[:len(indices)], table[:256]
	for x, index := range indices {
		dst[x] = table[index]
	}
}

// swatch returns one row of colours in a layout that is not Indexed. Bilevel
// counts as Grey.
func swatch(layout Layout, colours ...color.NRGBA) *Image {
	m := New(Layout{Model: RGB, Alpha: true}, len(colours), 1)
	for x, c := range colours {
		m.Planes[0].Pix[x], m.Planes[1].Pix[x], m.Planes[2].Pix[x], m.Planes[3].Pix[x] = c.R, c.G, c.B, c.A
	}
	if layout.Model == Bilevel {
		layout.Model = Grey
	}
	return m.Convert(layout)
}

// eachRow calls work for every row, spread over the cores.
func eachRow(width, height int, work func(y int)) {
	bands.Rows(height, width, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			work(y)
		}
	})
}
