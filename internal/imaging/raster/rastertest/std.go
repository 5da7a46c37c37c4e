package rastertest

import (
	"bytes"
	"image"
	"image/color"
	_ "image/jpeg" // for Read
	_ "image/png"  // for Read
	"slices"
	"testing"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

// Read returns a PNG or JPEG file's picture as the standard library decodes it.
func Read(tb testing.TB, path string) *raster.Image {
	tb.Helper()
	m, _, err := image.Decode(bytes.NewReader(testenv.Read(tb, path)))
	if err != nil {
		tb.Fatal(err)
	}
	return FromStd(m)
}

// FromStd returns a standard library image as a [raster.Image], sharing its memory
// where it is already planar.
//
// The layout follows the type and not the pixels, so an opaque [image.RGBA]
// still has alpha; a paletted image has it if an entry is not opaque. A type
// that the standard library does not define becomes deep RGB with alpha.
func FromStd(src image.Image) *raster.Image {
	size := src.Bounds().Size()
	switch src := src.(type) {
	case *image.Gray:
		return onePlane(raster.Grey, size, src.Pix, src.Stride)
	case *image.Gray16:
		return raster.Unpack(raster.Layout{Model: raster.Grey, Deep: true}, size, src.Pix, src.Stride)
	case *image.Paletted:
		return fromPaletted(src)
	case *image.NRGBA:
		return raster.Unpack(raster.Layout{Model: raster.RGB, Alpha: true}, size, src.Pix, src.Stride)
	case *image.NRGBA64:
		return raster.Unpack(raster.Layout{Model: raster.RGB, Alpha: true, Deep: true}, size, src.Pix, src.Stride)
	case *image.RGBA:
		return unpremultiply[uint8](raster.Unpack(raster.Layout{Model: raster.RGB, Alpha: true}, size, src.Pix, src.Stride))
	case *image.RGBA64:
		return unpremultiply[uint16](raster.Unpack(raster.Layout{Model: raster.RGB, Alpha: true, Deep: true}, size, src.Pix, src.Stride))
	case *image.CMYK:
		return raster.Unpack(raster.Layout{Model: raster.CMYK}, size, src.Pix, src.Stride)
	case *image.YCbCr:
		return fromYCbCr(src)
	case *image.NYCbCrA:
		m := fromYCbCr(&src.YCbCr)
		m.Alpha, m.Planes = true, append(m.Planes, planeOf(size, src.A, src.AStride))
		return m
	}
	known := image.NewNRGBA64(src.Bounds())
	for y := known.Rect.Min.Y; y < known.Rect.Max.Y; y++ {
		for x := known.Rect.Min.X; x < known.Rect.Max.X; x++ {
			known.Set(x, y, src.At(x, y))
		}
	}
	return FromStd(known)
}

func planeOf(size image.Point, pix []uint8, stride int) raster.Plane {
	return raster.Plane{Width: size.X, Height: size.Y, Stride: stride, Pix: pix}
}

func onePlane(model raster.Model, size image.Point, pix []uint8, stride int) *raster.Image {
	planes := []raster.Plane{planeOf(size, pix, stride)}
	return &raster.Image{Layout: raster.Layout{Model: model}, Width: size.X, Height: size.Y, Planes: planes, Subsampling: image.Pt(1, 1)}
}

// unpremultiply divides the colours of a new RGB image by its alpha, in place.
func unpremultiply[T raster.Sample](m *raster.Image) *raster.Image {
	for _, plane := range m.Planes[:3] {
		for y := range m.Height {
			row := raster.Row[T](plane, y)
			raster.Unpremultiply(row, row, raster.Row[T](m.Planes[3], y))
		}
	}
	return m
}

// fromPaletted shows an index beyond the palette as black.
func fromPaletted(src *image.Paletted) *raster.Image {
	m := onePlane(raster.Indexed, src.Rect.Size(), src.Pix, src.Stride)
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

func fromYCbCr(src *image.YCbCr) *raster.Image {
	size, origin := src.Rect.Size(), src.Rect.Min
	m := onePlane(raster.YCbCr, size, src.Y, src.YStride)
	if step, ok := subsamplingOf(src.SubsampleRatio); ok && origin.X%step.X == 0 && origin.Y%step.Y == 0 && min(origin.X, origin.Y) >= 0 {
		chroma := ceil.DivPoint(size, step)
		m.Planes = append(m.Planes, planeOf(chroma, src.Cb, src.CStride), planeOf(chroma, src.Cr, src.CStride))
		m.Subsampling = step
		return m
	}
	cb, cr := raster.NewPlane(size.X, size.Y, false), raster.NewPlane(size.X, size.Y, false)
	for y := range size.Y {
		for x := range size.X {
			offset := src.COffset(origin.X+x, origin.Y+y)
			cb.Row(y)[x], cr.Row(y)[x] = src.Cb[offset], src.Cr[offset]
		}
	}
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
