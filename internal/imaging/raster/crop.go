package raster

import (
	"fmt"
	"image"

	"satchel/internal/imaging/ceil"
)

// Crop returns the part of the picture inside r, which must not be empty or
// reach outside it. The planes are shared, except that chroma is upsampled when
// r starts in the middle of a chroma sample.
func (m *Image) Crop(r image.Rectangle) *Image {
	if r.Empty() || !r.In(m.bounds()) {
		panic(fmt.Sprintf("raster: cannot crop %v from %v", r, m.bounds()))
	}
	if step := m.Step(1); r.Min.X%step.X != 0 || r.Min.Y%step.Y != 0 {
		// Upsampling reads one sample beyond each edge.
		around := image.Rect(r.Min.X&^1, r.Min.Y&^1, r.Max.X, r.Max.Y).Inset(-2).Intersect(m.bounds())
		return m.Crop(around).Subsample(fullChroma).Crop(r.Sub(around.Min))
	}
	out := m.with(m.Layout)
	out.Width, out.Height = r.Dx(), r.Dy()
	for i, plane := range m.Planes {
		samples := image.Rectangle{Min: ceil.DivPoint(r.Min, m.Step(i)), Max: ceil.DivPoint(r.Max, m.Step(i))}
		out.Planes = append(out.Planes, plane.Sub(samples))
	}
	return out
}

func (m *Image) bounds() image.Rectangle { return image.Rectangle{Max: m.Size()} }

// ContentBounds returns the box that is left after removing a uniform or
// transparent border, or an empty one if there is nothing else.
//
// The border has the colour that most corners share, the top left winning a
// tie. A pixel belongs to it if no channel of RGB or alpha differs by more than
// tolerance out of 255. Colour counts only as far as alpha shows it.
func (m *Image) ContentBounds(tolerance int) image.Rectangle {
	rgb := m.Convert(Layout{Model: RGB, Alpha: m.Alpha, Deep: m.Deep})
	if m.Deep {
		tolerance *= 257
	}
	border := rgb.cornerColour(tolerance)
	isBorder := func(r image.Rectangle) bool {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !rgb.shadeAt(x, y).near(border, tolerance) {
					return false
				}
			}
		}
		return true
	}
	r := m.bounds()
	for isBorder(image.Rect(0, r.Min.Y, m.Width, r.Min.Y+1)) {
		if r.Min.Y++; r.Empty() {
			return image.Rectangle{}
		}
	}
	for isBorder(image.Rect(0, r.Max.Y-1, m.Width, r.Max.Y)) {
		r.Max.Y--
	}
	for isBorder(image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y)) {
		r.Min.X++
	}
	for isBorder(image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y)) {
		r.Max.X--
	}
	return r
}

// A shade is a pixel's red, green and blue, premultiplied, and its alpha.
type shade struct{ r, g, b, a int }

func (s shade) near(other shade, tolerance int) bool {
	r, g, b, a := s.r-other.r, s.g-other.g, s.b-other.b, s.a-other.a
	return max(r, -r, g, -g, b, -b, a, -a) <= max(tolerance, 0)
}

// shadeAt reads a pixel of an RGB image.
func (m *Image) shadeAt(x, y int) shade {
	s := shade{r: int(m.Planes[0].at(x, y)), g: int(m.Planes[1].at(x, y)), b: int(m.Planes[2].at(x, y))}
	if !m.Alpha {
		return s
	}
	a, full := int(m.Planes[3].at(x, y)), 0xff
	if m.Deep {
		full = 0xffff
	}
	return shade{s.r * a / full, s.g * a / full, s.b * a / full, a}
}

func (m *Image) cornerColour(tolerance int) shade {
	right, bottom := m.Width-1, m.Height-1
	corners := []shade{m.shadeAt(0, 0), m.shadeAt(right, 0), m.shadeAt(0, bottom), m.shadeAt(right, bottom)}
	var winner shade
	most := 0
	for _, corner := range corners {
		votes := 0
		for _, other := range corners {
			if corner.near(other, tolerance) {
				votes++
			}
		}
		if votes > most {
			winner, most = corner, votes
		}
	}
	return winner
}
