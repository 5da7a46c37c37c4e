package raster_test

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
)

func TestCropAgreesWithPillow(t *testing.T) {
	m := noise(rgba, 50, 40)
	want := rastertest.Pillow(t, rastertest.Job{Image: m, Expression: "im.crop((3, 7, 49, 22))"})[0]
	mustEqual(t, "crop", m.Crop(image.Rect(3, 7, 49, 22)), want)
}

func TestCropKeepsEverySample(t *testing.T) {
	rastertest.Each(t, 30, func(t *testing.T, random *rand.Rand, m *raster.Image) {
		for range 8 {
			r := rastertest.Rect(random, m.Size())
			got, from := m.Crop(r), m
			if r.Min.X%m.Subsampling.X != 0 || r.Min.Y%m.Subsampling.Y != 0 {
				from = m.Subsample(full)
			}
			want := raster.NewSubsampled(m.Layout, r.Dx(), r.Dy(), from.Subsampling)
			want.Palette = m.Palette
			for i, plane := range want.Planes {
				for j := range plane.Width * plane.Height {
					v := rastertest.At(from.Planes[i], r.Min.X/from.Step(i).X+j%plane.Width, r.Min.Y/from.Step(i).Y+j/plane.Width)
					if m.Deep {
						plane.Pix16[j] = uint16(v)
					} else {
						plane.Pix[j] = uint8(v)
					}
				}
			}
			mustEqual(t, r.String(), got, want)
		}
	})
}

func TestContentBoundsUndoesPad(t *testing.T) {
	rastertest.Each(t, 20, func(t *testing.T, random *rand.Rand, m *raster.Image) {
		// A frame that differs from every fill makes the content reach its edges.
		m = m.Pad(m.Size().Add(image.Pt(2, 2)), image.Pt(1, 1), black)
		for _, fill := range []color.NRGBA{white, orange, {}} {
			at := rastertest.Size(random, 5)
			padded := m.Pad(m.Size().Add(at).Add(rastertest.Size(random, 5)), at, fill)
			if got, want := padded.ContentBounds(0), (image.Rectangle{Max: m.Size()}).Add(at); got != want {
				t.Fatalf("in %v: got %v, want %v", fill, got, want)
			}
		}
	})
}

func TestContentBounds(t *testing.T) {
	dot := func(c, around color.NRGBA, at image.Point) *raster.Image {
		return raster.NewFilled(rgba, image.Pt(1, 1), c).Pad(image.Pt(9, 7), at, around)
	}
	faint, middle := color.NRGBA{R: 255, G: 250, B: 255, A: 255}, image.Pt(4, 2)
	deep := raster.Layout{Model: raster.RGB, Deep: true}
	for name, c := range map[string]struct {
		m         *raster.Image
		tolerance int
		want      image.Rectangle
	}{
		"blank":                 {dot(white, white, middle), 0, image.Rectangle{}},
		"beyond the tolerance":  {dot(faint, white, middle), 4, image.Rect(4, 2, 5, 3)},
		"within the tolerance":  {dot(faint, white, middle), 5, image.Rectangle{}},
		"deep, beyond":          {dot(faint, white, middle).Convert(deep), 4, image.Rect(4, 2, 5, 3)},
		"deep, within":          {dot(faint, white, middle).Convert(deep), 5, image.Rectangle{}},
		"hidden colour":         {dot(color.NRGBA{R: 200}, color.NRGBA{}, middle), 0, image.Rectangle{}},
		"black on transparency": {dot(black, color.NRGBA{}, middle), 0, image.Rect(4, 2, 5, 3)},
		"content in the corner": {dot(black, white, image.Point{}), 0, image.Rect(0, 0, 1, 1)},
		"no border":             {noise(rgb, 9, 7), 0, image.Rect(0, 0, 9, 7)},
	} {
		if got := c.m.ContentBounds(c.tolerance); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
