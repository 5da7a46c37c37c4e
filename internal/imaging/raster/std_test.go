package raster_test

import (
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math/rand/v2"
	"testing"

	"satchel/internal/imaging/raster/rastertest"
)

type subImager interface {
	SubImage(image.Rectangle) image.Image
}

func stdImages(r image.Rectangle) []image.Image {
	random := seeded()
	var images []image.Image
	for _, m := range []draw.Image{
		image.NewGray(r), image.NewGray16(r), image.NewNRGBA(r), image.NewNRGBA64(r), image.NewRGBA(r),
		image.NewRGBA64(r), image.NewCMYK(r), image.NewAlpha(r), image.NewPaletted(r, palette.WebSafe),
	} {
		for i := range r.Dx() * r.Dy() {
			v := random.Uint32()
			m.Set(i%r.Dx(), i/r.Dx(), color.NRGBA{R: uint8(v), G: uint8(v >> 8), B: uint8(v >> 16), A: uint8(v >> 24)})
		}
		images = append(images, m)
	}
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		m := image.NewNYCbCrA(r, ratio)
		bytes := rand.NewChaCha8([32]byte{})
		_, _ = bytes.Read(m.Y)
		_, _ = bytes.Read(m.A)
		for i := range m.Cb { // gentle, because the standard library does not interpolate chroma
			m.Cb[i], m.Cr[i] = uint8(100+i%m.CStride), uint8(150-i/m.CStride)
		}
		images = append(images, m, &m.YCbCr)
	}
	return images
}

func TestFromStdShowsTheSamePicture(t *testing.T) {
	for _, whole := range stdImages(image.Rect(0, 0, 41, 13)) {
		for _, r := range []image.Rectangle{whole.Bounds(), image.Rect(4, 2, 39, 11), image.Rect(3, 1, 40, 12)} {
			src := whole.(subImager).SubImage(r)
			m := rastertest.FromStd(src).Convert(rgba)
			if m.Size() != r.Size() {
				t.Fatalf("%T: size %v, want %v", src, m.Size(), r.Size())
			}
			for i := range m.Width * m.Height {
				x, y := i%m.Width, i/m.Width
				got, want := color.RGBAModel.Convert(colourAt(m, x, y)).(color.RGBA), color.RGBAModel.Convert(src.At(r.Min.X+x, r.Min.Y+y)).(color.RGBA)
				if max(apart(got.R, want.R), apart(got.G, want.G), apart(got.B, want.B)) > 1 || got.A != want.A {
					t.Fatalf("%T in %v: pixel %d,%d is %v, want %v", src, r, x, y, got, want)
				}
			}
		}
	}
}

func apart(a, b uint8) uint8 { return max(a, b) - min(a, b) }

func TestFromStdCompletesThePalette(t *testing.T) {
	src := image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.NRGBA{R: 9, A: 1}})
	src.Pix[1] = 5
	m := rastertest.FromStd(src)
	if !m.Alpha || len(m.Palette) != 6 || m.Palette[0] != (color.NRGBA{R: 9, A: 1}) || m.Palette[5] != black {
		t.Errorf("alpha %v, palette %v", m.Alpha, m.Palette)
	}
}
