package raster

import (
	"image"
	"image/color"
	"slices"

	"satchel/internal/imaging/ceil"
)

// FromStd returns a standard library image as an Image, sharing its memory
// where it is already planar.
//
// The layout follows the type and not the pixels, so an opaque [image.RGBA]
// still has alpha; a paletted image has it if an entry is not opaque. A type
// that the standard library does not define becomes deep RGB with alpha.
func FromStd(src image.Image) *Image {
	size := src.Bounds().Size()
	switch src := src.(type) {
	case *image.Gray:
		return onePlane(Grey, size, src.Pix, src.Stride)
	case *image.Gray16:
		return unpacked(Layout{Model: Grey, Deep: true}, size, src.Pix, src.Stride)
	case *image.Paletted:
		return fromPaletted(src)
	case *image.NRGBA:
		return unpacked(Layout{Model: RGB, Alpha: true}, size, src.Pix, src.Stride)
	case *image.NRGBA64:
		return unpacked(Layout{Model: RGB, Alpha: true, Deep: true}, size, src.Pix, src.Stride)
	case *image.RGBA:
		return unpremultiply[uint8](unpacked(Layout{Model: RGB, Alpha: true}, size, src.Pix, src.Stride))
	case *image.RGBA64:
		return unpremultiply[uint16](unpacked(Layout{Model: RGB, Alpha: true, Deep: true}, size, src.Pix, src.Stride))
	case *image.CMYK:
		return unpacked(Layout{Model: CMYK}, size, src.Pix, src.Stride)
	case *image.YCbCr:
		return fromYCbCr(src)
	case *image.NYCbCrA:
		return fromYCbCr(&src.YCbCr).withAlpha(planeOf(size, src.A, src.AStride))
	}
	known := image.NewNRGBA64(src.Bounds())
	for y := known.Rect.Min.Y; y < known.Rect.Max.Y; y++ {
		for x := known.Rect.Min.X; x < known.Rect.Max.X; x++ {
			known.Set(x, y, src.At(x, y))
		}
	}
	return FromStd(known)
}

func planeOf(size image.Point, pix []uint8, stride int) Plane {
	return Plane{Width: size.X, Height: size.Y, Stride: stride, Pix: pix}
}

func onePlane(model Model, size image.Point, pix []uint8, stride int) *Image {
	planes := []Plane{planeOf(size, pix, stride)}
	return &Image{Layout: Layout{Model: model}, Width: size.X, Height: size.Y, Planes: planes, Subsampling: fullChroma}
}

func unpacked(layout Layout, size image.Point, pix []uint8, stride int) *Image {
	m := New(layout, size.X, size.Y)
	eachRow(size.X, size.Y, func(y int) { m.UnpackRow(y, pix[y*stride:]) })
	return m
}

// unpremultiply divides the colours of a new RGB image by its alpha, in place.
func unpremultiply[T Sample](m *Image) *Image {
	if m.Opaque() {
		return m
	}
	full := uint32(^T(0))
	eachRow(m.Width, m.Height, func(y int) {
		for _, plane := range m.Planes[:3] {
			row := Row[T](plane, y)
			for x, a := range Row[T](m.Planes[3], y) {
				if a > 0 {
					row[x] = T(min((uint32(row[x])*full+uint32(a)/2)/uint32(a), full))
				}
			}
		}
	})
	return m
}

// fromPaletted shows an index beyond the palette as black.
func fromPaletted(src *image.Paletted) *Image {
	m := onePlane(Indexed, src.Rect.Size(), src.Pix, src.Stride)
	for _, c := range src.Palette[:min(len(src.Palette), 256)] {
		entry, _ := color.NRGBAModel.Convert(c).(color.NRGBA)
		m.Palette = append(m.Palette, entry)
		m.Alpha = m.Alpha || entry.A < 255
	}
	for y := 0; y < m.Height && len(m.Palette) < 256; y++ {
		for highest := int(slices.Max(m.Planes[0].Row(y))); len(m.Palette) <= highest; {
			m.Palette = append(m.Palette, color.NRGBA{A: 255})
		}
	}
	return m
}

func fromYCbCr(src *image.YCbCr) *Image {
	size, origin := src.Rect.Size(), src.Rect.Min
	m := onePlane(YCbCr, size, src.Y, src.YStride)
	if step, ok := subsamplingOf(src.SubsampleRatio); ok && origin.X%step.X == 0 && origin.Y%step.Y == 0 && min(origin.X, origin.Y) >= 0 {
		chroma := ceil.DivPoint(size, step)
		m.Planes = append(m.Planes, planeOf(chroma, src.Cb, src.CStride), planeOf(chroma, src.Cr, src.CStride))
		m.Subsampling = step
		return m
	}
	cb, cr := NewPlane(size.X, size.Y, false), NewPlane(size.X, size.Y, false)
	eachRow(size.X, size.Y, func(y int) {
		for x := range size.X {
			offset := src.COffset(origin.X+x, origin.Y+y)
			cb.Row(y)[x], cr.Row(y)[x] = src.Cb[offset], src.Cr[offset]
		}
	})
	m.Planes = append(m.Planes, cb, cr)
	return m
}

func subsamplingOf(ratio image.YCbCrSubsampleRatio) (step image.Point, ok bool) {
	switch ratio {
	case image.YCbCrSubsampleRatio444:
		return image.Pt(1, 1), true
	case image.YCbCrSubsampleRatio422:
		return image.Pt(2, 1), true
	case image.YCbCrSubsampleRatio420:
		return image.Pt(2, 2), true
	case image.YCbCrSubsampleRatio440:
		return image.Pt(1, 2), true
	default:
		return image.Point{}, false
	}
}
