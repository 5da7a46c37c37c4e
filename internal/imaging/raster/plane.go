package raster

import "image"

// A Sample is one channel's value for one pixel.
type Sample interface{ uint8 | uint16 }

// A Plane is one channel of an image. Rows need not be adjacent, so read them
// with [Row].
type Plane struct {
	Width, Height int
	Stride        int      // samples from one row to the next
	Pix           []uint8  // the samples of an 8-bit plane
	Pix16         []uint16 // the samples of a deep plane
}

// NewPlane returns a plane of zeros.
func NewPlane(width, height int, deep bool) Plane {
	p := Plane{Width: width, Height: height, Stride: width}
	if deep {
		p.Pix16 = make([]uint16, width*height)
	} else {
		p.Pix = make([]uint8, width*height)
	}
	return p
}

// Row returns row y of a plane whose samples have type T.
func Row[T Sample](p Plane, y int) []T {
	pix, ok := any(p.Pix).([]T)
	if !ok {
		pix, _ = any(p.Pix16).([]T)
	}
	return pix[y*p.Stride:][:p.Width]
}

// Row returns row y of an 8-bit plane.
func (p Plane) Row(y int) []uint8 { return p.Pix[y*p.Stride:][:p.Width] }

// Sub returns the part of the plane inside r, without copying.
func (p Plane) Sub(r image.Rectangle) Plane {
	offset := r.Min.Y*p.Stride + r.Min.X
	if p.Pix16 != nil {
		p.Pix16 = p.Pix16[offset:]
	} else {
		p.Pix = p.Pix[offset:]
	}
	p.Width, p.Height = r.Dx(), r.Dy()
	return p
}

func (p Plane) deep() bool { return p.Pix16 != nil }

func (p Plane) bounds() image.Rectangle { return image.Rect(0, 0, p.Width, p.Height) }

// at returns one sample of a plane of either depth.
func (p Plane) at(x, y int) uint16 {
	if p.deep() {
		return p.Pix16[y*p.Stride+x]
	}
	return uint16(p.Pix[y*p.Stride+x])
}

// flatPlane returns a plane of one value, of which an 8-bit plane takes the low byte.
func flatPlane(size image.Point, deep bool, value uint16) Plane {
	p := NewPlane(size.X, size.Y, deep)
	if value != 0 {
		fill(p.Pix, uint8(value))
		fill(p.Pix16, value)
	}
	return p
}

func fill[T Sample](samples []T, value T) {
	if len(samples) == 0 {
		return
	}
	samples[0] = value
	for done := 1; done < len(samples); done *= 2 {
		copy(samples[done:], samples[:done])
	}
}

// copyFrom overwrites p with a plane of the same size and depth.
func (p Plane) copyFrom(src Plane) {
	for y := range p.Height {
		if p.deep() {
			copy(Row[uint16](p, y), Row[uint16](src, y))
		} else {
			copy(p.Row(y), src.Row(y))
		}
	}
}
