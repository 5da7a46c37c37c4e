package resample

import (
	"image"
	"image/color"
	"math"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/raster"
)

// tileSide is the side of the squares in which a rotated picture is made, so
// that the slanted patch under each stays in the cache.
const tileSide = 64

// Rotate returns m turned counter-clockwise about its centre by a finite angle,
// in the layout Layout(m.Layout, f).Holding(fill) and the size that
// [RotatedSize] gives. Pixels whose centre falls outside the picture get fill.
func Rotate(m *raster.Image, degrees float64, expand bool, f Filter, fill color.NRGBA) *raster.Image {
	m = m.Convert(Layout(m.Layout, f).Holding(fill))
	if o, ok := quarterTurns(m.Size(), degrees, expand); ok {
		return m.Orient(o)
	}
	if f != Nearest && needsRGB(m) {
		return Rotate(asRGB(m), degrees, expand, f, fill).ToYCbCr(fullChroma)
	}
	m = m.Subsample(fullChroma)
	out := raster.NewFilled(m.Layout, RotatedSize(m.Size(), degrees, expand), fill)
	back := newMapping(m.Size(), out.Size(), degrees, f)
	newPainter := func() painter { return nearestPainter(out, m, back) }
	if f != Nearest {
		dst, src, weights := newFloatView(out), newFloatView(m), newPhaseTable(f.curve(rotateCubic))
		newPainter = func() painter { return newInterpolator(dst, src, back, weights).paint }
	}
	bands.Rows(out.Height, out.Width*len(out.Planes), func(top, bottom int) {
		paint, band := newPainter(), image.Rect(0, top, out.Width, bottom)
		for y := top; y < bottom; y += tileSide {
			for x := 0; x < out.Width; x += tileSide {
				paint(image.Rect(x, y, x+tileSide, y+tileSide).Intersect(band))
			}
		}
	})
	return out
}

// RotatedSize returns the size of a picture after [Rotate]: its own, or with
// expand the whole pixels that hold all of it.
func RotatedSize(size image.Point, degrees float64, expand bool) image.Point {
	if o, ok := quarterTurns(size, degrees, expand); ok {
		return o.Size(size)
	}
	if !expand {
		return size
	}
	sin, cos := sinCos(degrees)
	width, height := float64(size.X), float64(size.Y)
	covering := func(side, extent float64) int {
		return int(math.Ceil((side+extent)/2) - math.Floor((side-extent)/2))
	}
	return image.Pt(
		covering(width, math.Abs(cos)*width+math.Abs(sin)*height),
		covering(height, math.Abs(sin)*width+math.Abs(cos)*height))
}

// quarterTurns returns the orientation that does a rotation, if there is one.
func quarterTurns(size image.Point, degrees float64, expand bool) (raster.Orientation, bool) {
	if math.Mod(degrees, 90) != 0 {
		return 0, false
	}
	quarters := (int(math.Mod(degrees, 360))/90 + 4) % 4
	o := [...]raster.Orientation{raster.Upright, raster.Turn90, raster.Turn180, raster.Turn270}[quarters]
	return o, expand || o.Size(size) == size
}

// sinCos drops the last digits, so that right angles give exact results.
func sinCos(degrees float64) (sin, cos float64) {
	sin, cos = math.Sincos(math.Mod(degrees, 360) * (math.Pi / 180))
	return math.Round(sin*1e15) / 1e15, math.Round(cos*1e15) / 1e15
}

// A position is a place in the old picture, with 32 fraction bits.
type position struct{ x, y int64 }

const fractionBits = 32

func (p position) plus(step position, n int) position {
	return position{p.x + step.x*int64(n), p.y + step.y*int64(n)}
}

func (p position) pixel() image.Point {
	return image.Pt(int(p.x>>fractionBits), int(p.y>>fractionBits))
}

// A mapping takes the centres of new pixels back to the old picture.
type mapping struct {
	origin      position // of the first new pixel
	right, down position // steps to the next
	old         image.Rectangle
}

func newMapping(oldSize, newSize image.Point, degrees float64, f Filter) mapping {
	// Nearest picks the same pixels as Pillow by rounding as it does: to 16
	// fraction bits while the coordinates fit in the other 16.
	bits := fractionBits
	if f == Nearest && max(oldSize.X, oldSize.Y, newSize.X, newSize.Y) < 1<<14 {
		bits = 16
	}
	fixed := func(x, y float64) position {
		round := func(v float64) int64 { return int64(math.Floor(math.Ldexp(v, bits)+0.5)) << (fractionBits - bits) }
		return position{round(x), round(y)}
	}
	sin, cos := sinCos(degrees)
	x, y := float64(1-newSize.X)/2, float64(1-newSize.Y)/2 // the first centre, from the middle
	return mapping{
		origin: fixed(cos*x-sin*y+float64(oldSize.X)/2, sin*x+cos*y+float64(oldSize.Y)/2),
		right:  fixed(cos, sin),
		down:   fixed(-sin, cos),
		old:    image.Rectangle{Max: oldSize},
	}
}

func (m mapping) at(x, y int) position { return m.origin.plus(m.right, x).plus(m.down, y) }

// inside narrows the new pixels [left, right) of row y to those that come from
// the old picture.
func (m mapping) inside(left, right, y int) (int, int) {
	for left < right && !m.at(left, y).pixel().In(m.old) {
		left++
	}
	for left < right && !m.at(right-1, y).pixel().In(m.old) {
		right--
	}
	return left, right
}

// under returns the box around the old pixels that a tile comes from.
func (m mapping) under(tile image.Rectangle) image.Rectangle {
	var box image.Rectangle
	for _, y := range [...]int{tile.Min.Y, tile.Max.Y - 1} {
		for _, x := range [...]int{tile.Min.X, tile.Max.X - 1} {
			corner := m.at(x, y).pixel()
			box = box.Union(image.Rectangle{Min: corner, Max: corner.Add(image.Pt(1, 1))})
		}
	}
	return box.Intersect(m.old)
}

// A painter makes one tile of the new picture. Each goroutine has its own.
type painter func(tile image.Rectangle)

func nearestPainter(dst, src *raster.Image, back mapping) painter {
	return func(tile image.Rectangle) {
		if back.under(tile).Empty() {
			return
		}
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			left, right := back.inside(tile.Min.X, tile.Max.X, y)
			for i, from := range src.Planes {
				if to := dst.Planes[i]; src.Deep {
					pickAlong(raster.Row[uint16](to, y)[left:right], from.Pix16, from.Stride, back.at(left, y), back.right)
				} else {
					pickAlong(to.Row(y)[left:right], from.Pix, from.Stride, back.at(left, y), back.right)
				}
			}
		}
	}
}

func pickAlong[T raster.Sample](dst, src []T, stride int, at, step position) {
	for x := range dst {
		pixel := at.pixel()
		dst[x], at = src[pixel.Y*stride+pixel.X], at.plus(step, 1)
	}
}
