package resample

import (
	"image"
	"slices"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/simd"
)

// A floatView reads and writes an image's rows as premultiplied floats between
// 0 and 1. The alpha plane, and colour without one, count as multiplied by one.
type floatView struct {
	*raster.Image
	opaque raster.Plane // one row
	ones   []float32
}

func newFloatView(m *raster.Image) floatView {
	opaque := raster.Plane{Width: m.Width, Height: 1}
	if m.Deep {
		opaque.Pix16 = slices.Repeat([]uint16{0xffff}, m.Width)
	} else {
		opaque.Pix = slices.Repeat([]uint8{0xff}, m.Width)
	}
	return floatView{m, opaque, slices.Repeat([]float32{1}, m.Width)}
}

func (v floatView) premultiplied(plane int) bool { return v.Alpha && plane < len(v.Planes)-1 }

// read fills dst from a plane, starting at a point and going right.
func (v floatView) read(dst []float32, plane int, at image.Point) {
	colour, alpha := &v.Planes[plane], &v.opaque // whose stride is zero
	if v.premultiplied(plane) {
		alpha = &v.Planes[len(v.Planes)-1]
	}
	c, a := at.Y*colour.Stride+at.X, at.Y*alpha.Stride+at.X
	if v.Deep {
		premultiply(dst, colour.Pix16[c:], alpha.Pix16[a:])
	} else {
		premultiplyBytes(dst, colour.Pix[c:], alpha.Pix[a:])
	}
}

// write stores a run of floats for every plane, starting at a point and going right.
func (v floatView) write(runs [][]float32, at image.Point) {
	for i, run := range runs {
		plane, alpha := &v.Planes[i], v.ones
		if v.premultiplied(i) {
			alpha = runs[len(runs)-1]
		}
		if offset := at.Y*plane.Stride + at.X; v.Deep {
			unpremultiply(plane.Pix16[offset:], run, alpha)
		} else {
			unpremultiplyBytes(plane.Pix[offset:], run, alpha)
		}
	}
}

// source returns the reader of a plane for one stream.
func (v floatView) source(plane int) source[float32] {
	var scratch []float32
	return func(r image.Rectangle) simd.Grid[float32] {
		width := r.Dx()
		scratch = atLeast(scratch, width*r.Dy())
		for y := range r.Dy() {
			v.read(scratch[y*width:][:width], plane, r.Min.Add(image.Pt(0, y)))
		}
		return simd.Grid[float32]{Pix: scratch, Stride: width}
	}
}

func premultiplyBytes(dst []float32, colour, alpha []uint8) {
	n := simd.Span(len(dst), 8)
	if n > 0 {
		premultiplyAVX2(dst[:n], colour[:n], alpha[:n])
	}
	premultiply(dst[n:], colour[n:], alpha[n:])
}

func premultiply[T raster.Sample](dst []float32, colour, alpha []T) {
	full := float32(^T(0))
	scale := 1 / (full * full)
	colour, alpha = colour[:len(dst)], alpha[:len(dst)]
	for x := range dst {
		dst[x] = float32(uint32(colour[x])*uint32(alpha[x])) * scale
	}
}

func unpremultiplyBytes(dst []uint8, colour, alpha []float32) {
	n := simd.Span(len(colour), 8)
	if n > 0 {
		unpremultiplyAVX2(dst[:n], colour[:n], alpha[:n])
	}
	unpremultiply(dst[n:], colour[n:], alpha[n:])
}

// unpremultiply gives black where alpha rounds to nothing: the quotient there
// is noise, which would only cost bytes in the file.
func unpremultiply[T raster.Sample](dst []T, colour, alpha []float32) {
	full := float32(^T(0))
	faintest := 0.5 / full
	dst, alpha = dst[:len(colour)], alpha[:len(colour)]
	for x, c := range colour {
		switch a := alpha[x]; {
		case a < faintest:
			dst[x] = 0
		case c >= a:
			dst[x] = ^T(0)
		default:
			dst[x] = T(float32(c/a*full) + 0.5)
		}
	}
}
