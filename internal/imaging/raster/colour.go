package raster

import (
	"image"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/simd"
)

// The factors of JFIF (ITU-T T.871, section 7), times 1<<16. With libjpeg's
// rounding they give its bytes, and Pillow's for grey.
const (
	yFromR, yFromG, yFromB = 19595, 38470, 7471
	cbFromR, cbFromB       = -11059, 32768
	crFromR, crFromB       = 32768, -5329

	rFromCr          = 91881
	gFromCb, gFromCr = -22554, -46802
	bFromCb          = 116130

	half       = 1 << 15
	chromaBias = 128<<16 + half - 1 // just under a half, so that nothing rounds to 256
)

func (m *Image) yCbCrToRGB() *Image {
	out := New(Layout{Model: RGB}, m.Width, m.Height)
	r, g, b := out.Planes[0], out.Planes[1], out.Planes[2]
	bands.Rows(m.Height, m.Width, func(top, bottom int) {
		scratch := NewPlane(m.Width, 2, false)
		for y := top; y < bottom; y++ {
			cb, cr := scratch.Row(0), scratch.Row(1)
			upsampleRow(cb, m.Planes[1], y, m.Subsampling)
			upsampleRow(cr, m.Planes[2], y, m.Subsampling)
			yCbCrToRGBRow(r.Row(y), g.Row(y), b.Row(y), m.Planes[0].Row(y), cb, cr)
		}
	})
	return out
}

func yCbCrToRGBRow(r, g, b, luma, cb, cr []uint8) {
	n := len(luma)
	r, g, b, cb, cr = r[:n], g[:n], b[:n], cb[:n], cr[:n]
	done := simd.Span(n, 32)
	if done > 0 {
		yCbCrToRGBRowAVX2(r, g, b, luma[:done], cb, cr)
	}
	for x := done; x < n; x++ {
		y, blue, red := int32(luma[x])<<16+half, int32(cb[x])-128, int32(cr[x])-128
		r[x] = clamp((y + rFromCr*red) >> 16)
		g[x] = clamp((y + gFromCb*blue + gFromCr*red) >> 16)
		b[x] = clamp((y + bFromCb*blue) >> 16)
	}
}

func clamp(v int32) uint8 {
	if uint32(v) > 255 {
		return uint8(^v >> 31)
	}
	return uint8(v)
}

// rgbToYCbCr converts the colour planes of an 8-bit image.
func (m *Image) rgbToYCbCr(subsampling image.Point) *Image {
	out := NewSubsampled(Layout{Model: YCbCr}, m.Width, m.Height, subsampling)
	r, g, b := m.Planes[0], m.Planes[1], m.Planes[2]
	bands.Rows(out.Planes[1].Height, m.Width, func(top, bottom int) {
		cb, cr := NewPlane(m.Width, 2, false), NewPlane(m.Width, 2, false)
		for row := top; row < bottom; row++ {
			rows := min(subsampling.Y, m.Height-row*subsampling.Y)
			for i := range rows {
				y := row*subsampling.Y + i
				rgbToYCbCrRow(out.Planes[0].Row(y), cb.Row(i), cr.Row(i), r.Row(y), g.Row(y), b.Row(y))
			}
			downsampleRow(out.Planes[1].Row(row), cb.Row(0), cb.Row(rows-1), subsampling.X)
			downsampleRow(out.Planes[2].Row(row), cr.Row(0), cr.Row(rows-1), subsampling.X)
		}
	})
	return out
}

func rgbToYCbCrRow(luma, cb, cr, r, g, b []uint8) {
	n := len(luma)
	cb, cr, r, g, b = cb[:n], cr[:n], r[:n], g[:n], b[:n]
	done := simd.Span(n, 32)
	if done > 0 {
		rgbToYCbCrRowAVX2(luma[:done], cb, cr, r, g, b)
	}
	for x := done; x < n; x++ {
		// Luma's factors add up to one and chroma's to zero, so green needs no product.
		green := int32(g[x])
		red, blue := int32(r[x])-green, int32(b[x])-green
		luma[x] = uint8(green + (yFromR*red+yFromB*blue+half)>>16)
		cb[x] = uint8((cbFromR*red + cbFromB*blue + chromaBias) >> 16)
		cr[x] = uint8((crFromR*red + crFromB*blue + chromaBias) >> 16)
	}
}

func (m *Image) rgbToGrey() *Image {
	out := New(Layout{Model: Grey, Deep: m.Deep}, m.Width, m.Height)
	convert := rgbToGreyRow[uint8]
	if m.Deep {
		convert = rgbToGreyRow[uint16]
	}
	eachRow(m.Width, m.Height, func(y int) { convert(out.Planes[0], m.Planes, y) })
	return out
}

func rgbToGreyRow[T Sample](dst Plane, src []Plane, y int) {
	grey, r, g, b := Row[T](dst, y), Row[T](src[0], y), Row[T](src[1], y), Row[T](src[2], y)
	for x := range grey {
		grey[x] = T((yFromR*uint32(r[x]) + yFromG*uint32(g[x]) + yFromB*uint32(b[x]) + half) >> 16)
	}
}

// cmykToRGB treats the inks as ideal filters, as Pillow does.
func (m *Image) cmykToRGB() *Image {
	out := New(Layout{Model: RGB}, m.Width, m.Height)
	eachRow(m.Width, m.Height, func(y int) {
		black := m.Planes[3].Row(y)
		for i, plane := range out.Planes {
			light := plane.Row(y)
			for x, ink := range m.Planes[i].Row(y) {
				light[x] = uint8((uint32(255-ink)*uint32(255-black[x]) + 127) / 255)
			}
		}
	})
	return out
}

// rgbToCMYK is undone exactly by cmykToRGB. It uses all the black ink that it
// can, so that greys stay neutral under a printer's profile.
func (m *Image) rgbToCMYK() *Image {
	out := New(Layout{Model: CMYK}, m.Width, m.Height)
	eachRow(m.Width, m.Height, func(y int) {
		r, g, b, black := m.Planes[0].Row(y), m.Planes[1].Row(y), m.Planes[2].Row(y), out.Planes[3].Row(y)
		for x := range black {
			black[x] = 255 - max(r[x], g[x], b[x])
		}
		for i, light := range [][]uint8{r, g, b} {
			ink := out.Planes[i].Row(y)
			for x := range ink {
				if brightest := uint32(255 - black[x]); brightest > 0 {
					ink[x] = uint8(((brightest-uint32(light[x]))*255 + brightest/2) / brightest)
				}
			}
		}
	})
	return out
}

func widen(dst []uint16, src []uint8) {
	for x, v := range src {
		dst[x] = uint16(v) * 257
	}
}

func narrow(dst []uint8, src []uint16) {
	for x, v := range src {
		dst[x] = uint8((uint32(v) + 128) / 257)
	}
}

// Unpremultiply divides a row of colours by their alpha, into dst, which may be
// the same row. Where alpha is zero, dst is left as it is.
func Unpremultiply[T Sample](dst, colours, alpha []T) {
	full := uint32(^T(0))
	for x, sample := range alpha {
		switch a := uint32(sample); a {
		case 0:
		case full:
			dst[x] = colours[x]
		default:
			dst[x] = T(min((uint32(colours[x])*full+a/2)/a, full))
		}
	}
}
