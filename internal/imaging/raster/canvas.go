package raster

import (
	"image"

	"satchel/internal/imaging/simd"
)

// A Canvas is a picture that can change, on which an animation's frames are composed.
type Canvas struct{ picture *Image }

// NewCanvas returns a cleared canvas. Its layout cannot be Indexed.
func NewCanvas(layout Layout, width, height int) *Canvas {
	return &Canvas{New(layout, width, height)}
}

// Draw puts m, of any layout, on the canvas with its top left corner at the
// given point, cutting off what lies outside. With blend it is laid over what
// is there; without, it replaces it, alpha included.
func (c *Canvas) Draw(m *Image, at image.Point, blend bool) {
	r := m.bounds().Add(at).Intersect(c.picture.bounds())
	if r.Empty() {
		return
	}
	dst, layout := c.picture.Crop(r), c.picture.Layout
	blend = blend && m.Alpha
	layout.Alpha = layout.Alpha || blend
	src := m.Subsample(fullChroma).Crop(r.Sub(at)).Convert(layout)
	if !blend {
		for i, plane := range dst.Planes {
			plane.copyFrom(src.Planes[i])
		}
		return
	}
	over := overRow[uint8]
	if layout.Deep {
		over = overRow[uint16]
	}
	eachRow(dst.Width, dst.Height, func(y int) { over(dst, src, y) })
}

// Clear sets the samples inside r to zero, which in Grey and RGB is black, and
// transparent if the canvas has alpha.
func (c *Canvas) Clear(r image.Rectangle) {
	if r = r.Intersect(c.picture.bounds()); r.Empty() {
		return
	}
	for _, plane := range c.picture.Crop(r).Planes {
		for y := range plane.Height {
			if plane.deep() {
				clear(Row[uint16](plane, y))
			} else {
				clear(plane.Row(y))
			}
		}
	}
}

// Snapshot returns a copy of what the canvas shows.
func (c *Canvas) Snapshot() *Image {
	copied := NewCanvas(c.picture.Layout, c.picture.Width, c.picture.Height)
	copied.Draw(c.picture, image.Point{}, false)
	return copied.picture
}

// overRow lays a row of src, which has alpha, over the same row of dst (PNG
// specification, "Alpha channel processing").
func overRow[T Sample](dst, src *Image, y int) {
	channels := src.Model.Channels()
	alpha := Row[T](src.Planes[channels], y)
	if !dst.Alpha {
		for i, plane := range dst.Planes {
			mixRow(Row[T](plane, y), Row[T](src.Planes[i], y), alpha)
		}
		return
	}
	alphaUnder := Row[T](dst.Planes[channels], y)
	for i := range channels {
		under, over := Row[T](dst.Planes[i], y), Row[T](src.Planes[i], y)
		for x, a := range alpha {
			switch a {
			case 0:
			case ^T(0):
				under[x] = over[x]
			default:
				top, bottom := uint64(a)*uint64(^T(0)), uint64(alphaUnder[x])*uint64(^a)
				under[x] = T((uint64(over[x])*top + uint64(under[x])*bottom + (top+bottom)/2) / (top + bottom))
			}
		}
	}
	for x, a := range alpha {
		alphaUnder[x] = mix(alphaUnder[x], ^T(0), a)
	}
}

func mixRow[T Sample](under, over, alpha []T) {
	n, done := len(alpha), 0
	under, over = under[:n], over[:n]
	if under, ok := any(under).([]uint8); ok {
		if done = simd.Span(n, 32); done > 0 {
			mixRowAVX2(under, any(over).([]uint8), any(alpha[:done]).([]uint8))
		}
	}
	for x := done; x < n; x++ {
		under[x] = mix(under[x], over[x], alpha[x])
	}
}

// mix lays a sample with the given alpha over an opaque one.
func mix[T Sample](under, over, alpha T) T {
	full := uint32(^T(0))
	return T((uint32(over)*uint32(alpha) + uint32(under)*uint32(^alpha) + full/2) / full)
}
