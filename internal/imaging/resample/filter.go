// Package resample resizes pictures and turns them by any angle, with Pillow's
// filters and geometry.
//
// It is written by hand because the Go libraries that we measured take 1.6 to 3
// times as long as Pillow, and none can filter subsampled YCbCr planes as they are.
//
// Resizing opaque 8-bit planes uses fixed point. Everything else is filtered as
// float32 between 0 and 1 with alpha premultiplied, so that hidden colour never
// shows and faint colour keeps its precision.
package resample

import (
	"math"

	"satchel/internal/imaging/raster"
)

// A Filter says how a new pixel is made from the old ones around it.
type Filter uint8

// The filters, sharpest first. The zero value is Lanczos.
const (
	Lanczos  Filter = iota // a sinc in a window of three lobes
	Bicubic                // Keys's cubic convolution
	Bilinear               // a triangle
	Nearest                // the one pixel underneath, so no new colours
)

func (f Filter) String() string {
	return [...]string{Lanczos: "lanczos", Bicubic: "bicubic", Bilinear: "bilinear", Nearest: "nearest"}[f]
}

// Layout returns the layout that resampling gives to pixels of layout l. Unless
// f is Nearest, Bilevel becomes Grey and Indexed becomes RGB. So does YCbCr with
// alpha, where premultiplied chroma would tint the edges.
func Layout(l raster.Layout, f Filter) raster.Layout {
	switch {
	case f == Nearest:
	case l.Model == raster.Bilevel:
		l.Model = raster.Grey
	case l.Model == raster.Indexed, l.Model == raster.YCbCr && l.Alpha:
		l.Model = raster.RGB
	}
	return l
}

// A curve is the shape of a filter other than Nearest.
type curve struct {
	radius int
	at     func(distance float64) float64 // for 0 <= distance < radius
}

// Pillow's bicubic filter is sharper when it rotates than when it resizes.
const (
	resizeCubic = -0.5
	rotateCubic = -1
)

// curve takes the free parameter of Keys's cubic, which only Bicubic uses.
func (f Filter) curve(a float64) curve {
	switch f {
	case Lanczos:
		return curve{3, lanczos}
	case Bicubic:
		return curve{2, func(x float64) float64 {
			if x < 1 {
				return ((a+2)*x-(a+3))*x*x + 1
			}
			return (((x-5)*x+8)*x - 4) * a
		}}
	default:
		return curve{1, func(x float64) float64 { return 1 - x }}
	}
}

// lanczos is sinc(x) sinc(x/3), with one sine by the triple-angle formula.
func lanczos(x float64) float64 {
	if x < 1e-9 {
		return 1
	}
	angle := math.Pi / 3 * x
	sin := math.Sin(angle)
	return (3 - 4*sin*sin) * sin * sin / (3 * angle * angle)
}

// sample sets weights[i] to the curve at start + i*step, scaled to add up to one.
func (c curve) sample(weights []float64, start, step float64) {
	total := 0.0
	for i := range weights {
		weights[i] = 0
		if distance := math.Abs(start + float64(i)*step); distance < float64(c.radius) {
			weights[i] = c.at(distance)
		}
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
}
