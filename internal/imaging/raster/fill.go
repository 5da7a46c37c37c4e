package raster

import (
	"image"
	"image/color"
	"slices"
)

// Holding returns the layout that holds both l's pixels and fill exactly: l,
// with colour or alpha added only if fill needs it. Indexed always becomes RGB,
// because its palette may be full.
func (l Layout) Holding(fill color.NRGBA) Layout {
	l.Alpha = l.Alpha || fill.A < 255
	invisible, grey := fill.A == 0, fill.R == fill.G && fill.G == fill.B
	if l.Model == Bilevel && (l.Alpha || !grey || fill.R != 0 && fill.R != 255) {
		l.Model = Grey
	}
	switch {
	case l.Model == Indexed,
		l.Model == CMYK && l.Alpha,
		l.Model == Grey && !invisible && !grey,
		l.Model == YCbCr && !invisible && !survivesYCbCr(fill):
		l.Model = RGB
	}
	return l
}

func survivesYCbCr(c color.NRGBA) bool {
	back := swatch(Layout{Model: YCbCr}, c).Convert(Layout{Model: RGB})
	return back.shadeAt(0, 0) == shade{r: int(c.R), g: int(c.G), b: int(c.B)}
}

// NewFilled returns an image of one colour, which the layout must be [Layout.Holding].
func NewFilled(layout Layout, size image.Point, fill color.NRGBA) *Image {
	m := &Image{Layout: layout, Width: size.X, Height: size.Y, Subsampling: fullChroma}
	for _, sample := range swatch(layout, fill).Planes {
		m.Planes = append(m.Planes, flatPlane(size, layout.Deep, sample.at(0, 0)))
	}
	return m
}

// Pad returns a picture of the given size with m's top left corner at the given
// point and fill around it, in the layout m.Holding(fill) with full chroma.
// Any part of m that lies outside is cut off.
func (m *Image) Pad(size, at image.Point, fill color.NRGBA) *Image {
	canvas := Canvas{NewFilled(m.Holding(fill), size, fill)}
	canvas.Draw(m, at, false)
	return canvas.picture
}

// Flatten returns the picture laid over a background, whose own alpha is
// ignored. An Indexed image stays Indexed. Any other gets the layout that is
// [Layout.Holding] the background, less alpha. An image without alpha is
// returned as it is.
func (m *Image) Flatten(background color.NRGBA) *Image {
	if !m.Alpha {
		return m
	}
	if m.Model == Indexed {
		out := m.with(Layout{Model: Indexed}, m.Planes[0])
		out.Palette = flattenPalette(m.Palette, background)
		return out
	}
	background.A = 255
	layout := m.Holding(background)
	layout.Alpha = false
	if m.Opaque() {
		return m.Convert(layout)
	}
	canvas := Canvas{NewFilled(layout, m.Size(), background)}
	canvas.Draw(m, image.Point{}, true)
	return canvas.picture
}

func flattenPalette(palette []color.NRGBA, under color.NRGBA) []color.NRGBA {
	flat := slices.Clone(palette)
	for i, c := range palette {
		flat[i] = color.NRGBA{R: mix(under.R, c.R, c.A), G: mix(under.G, c.G, c.A), B: mix(under.B, c.B, c.A), A: 255}
	}
	return flat
}
