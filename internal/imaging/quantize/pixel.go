package quantize

import (
	"cmp"
	"image"
	"image/color"
	"slices"

	"satchel/internal/imaging/raster"
)

// A Pixel is 8-bit red, green, blue and alpha, from the low byte up and not
// premultiplied. A pixel without any alpha is always Transparent.
type Pixel uint32

// Transparent is the one pixel that does not show.
const Transparent Pixel = 0

// Opaque is the alpha of a pixel that hides what is behind it.
const Opaque Pixel = 0xff << 24

func pixelOf(r, g, b, a uint8) Pixel {
	if a == 0 {
		return Transparent
	}
	return Pixel(r) | Pixel(g)<<8 | Pixel(b)<<16 | Pixel(a)<<24
}

// NRGBA returns the pixel's channels.
func (p Pixel) NRGBA() color.NRGBA {
	return color.NRGBA{R: uint8(p), G: uint8(p >> 8), B: uint8(p >> 16), A: uint8(p >> 24)}
}

// hash spreads pixels over a table of 1<<bits slots.
func (p Pixel) hash(bits int) uint32 { return uint32(p) * 0x9e3779b1 >> ((32 - bits) & 31) }

// sortPalette puts the translucent entries first, which keeps a PNG's table of
// alphas short, and the rest from dark to light.
func sortPalette(palette []Pixel) {
	slices.SortFunc(palette, func(p, q Pixel) int {
		return cmp.Or(cmp.Compare(p>>24, q>>24), cmp.Compare(p.point().sum(), q.point().sum()), cmp.Compare(p, q))
	})
}

// A point is a premultiplied colour.
type point struct{ r, g, b, a int32 }

func (p Pixel) point() point {
	c := p.unpacked()
	if p < Opaque {
		c.r, c.g, c.b = (c.r*c.a+127)/255, (c.g*c.a+127)/255, (c.b*c.a+127)/255
	}
	return c
}

// pixel is the inverse of [Pixel.point], for a point that has some alpha.
func (c point) pixel() Pixel {
	straight := func(v int32) uint8 { return uint8(min((v*255+c.a/2)/c.a, 255)) }
	return pixelOf(straight(c.r), straight(c.g), straight(c.b), uint8(c.a))
}

// packed returns a point whose channels are within range as one number.
func (c point) packed() Pixel { return Pixel(c.r) | Pixel(c.g)<<8 | Pixel(c.b)<<16 | Pixel(c.a)<<24 }

// unpacked is the inverse of [point.packed].
func (p Pixel) unpacked() point {
	return point{int32(p & 0xff), int32(p >> 8 & 0xff), int32(p >> 16 & 0xff), int32(p >> 24)}
}

func (c point) sum() int32 { return c.r + c.g + c.b + c.a }

func (c point) channels() [4]int32 { return [4]int32{c.r, c.g, c.b, c.a} }

// distance returns the square of the distance between two points.
func (c point) distance(d point) int32 {
	r, g, b, a := c.r-d.r, c.g-d.g, c.b-d.b, c.a-d.a
	return r*r + g*g + b*b + a*a
}

// A source yields a picture's rows, in the buffer that it is given or not.
type source struct {
	size image.Point
	row  func(buffer []Pixel, y int) []Pixel
}

// Pack fills pixels with all of m, row after row.
func Pack(pixels []Pixel, m *raster.Image) {
	src := sourceOf(m)
	for y := range m.Height {
		src.row(pixels[y*m.Width:][:m.Width], y)
	}
}

func sourceOf(m *raster.Image) source {
	if m.Model == raster.Indexed {
		return indexedSource(m)
	}
	m = m.Convert(raster.Layout{Model: raster.RGB, Alpha: m.Alpha})
	return source{m.Size(), func(row []Pixel, y int) []Pixel {
		r, g, b := m.Planes[0].Row(y)[:len(row)], m.Planes[1].Row(y)[:len(row)], m.Planes[2].Row(y)[:len(row)]
		if !m.Alpha {
			for x := range row {
				row[x] = pixelOf(r[x], g[x], b[x], 255)
			}
			return row
		}
		for x, a := range m.Planes[3].Row(y)[:len(row)] {
			row[x] = pixelOf(r[x], g[x], b[x], a)
		}
		return row
	}}
}

func indexedSource(m *raster.Image) source {
	var palette [256]Pixel
	for i, c := range m.Palette {
		if !m.Alpha {
			c.A = 255
		}
		palette[i] = pixelOf(c.R, c.G, c.B, c.A)
	}
	return source{m.Size(), func(row []Pixel, y int) []Pixel {
		for x, index := range m.Planes[0].Row(y)[:len(row)] {
			row[x] = palette[index]
		}
		return row
	}}
}
