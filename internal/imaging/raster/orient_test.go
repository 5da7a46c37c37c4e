package raster_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
)

var (
	grey  = raster.Layout{Model: raster.Grey}
	rgb   = raster.Layout{Model: raster.RGB}
	rgba  = raster.Layout{Model: raster.RGB, Alpha: true}
	yCbCr = raster.Layout{Model: raster.YCbCr}
	cmyk  = raster.Layout{Model: raster.CMYK}
	full  = image.Pt(1, 1)
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(7, 7)) }

func noise(layout raster.Layout, width, height int) *raster.Image {
	return rastertest.Noise(seeded(), rastertest.Full(layout), image.Pt(width, height))
}

func mustEqual(t *testing.T, what string, got, want *raster.Image) {
	t.Helper()
	if d := rastertest.Distance(got, want); d != 0 {
		t.Fatalf("%s: got %v %+v, want %v %+v; samples differ by %d", what, got.Size(), got.Layout, want.Size(), want.Layout, d)
	}
}

func TestOrientAgreesWithPillow(t *testing.T) {
	methods := map[raster.Orientation]string{
		raster.FlipX: "FLIP_LEFT_RIGHT", raster.Turn180: "ROTATE_180", raster.FlipY: "FLIP_TOP_BOTTOM",
		raster.Transpose: "TRANSPOSE", raster.Turn270: "ROTATE_270", raster.Transverse: "TRANSVERSE", raster.Turn90: "ROTATE_90",
	}
	var jobs []rastertest.Job
	var got []*raster.Image
	for _, m := range []*raster.Image{noise(rgba, 37, 21), noise(grey, 517, 301), noise(raster.Layout{Deep: true}, 70, 131)} {
		for o, method := range methods {
			jobs = append(jobs, rastertest.Job{Image: m, Expression: "im.transpose(Image.Transpose." + method + ")"})
			got = append(got, m.Orient(o))
		}
	}
	for i, want := range rastertest.Pillow(t, jobs...) {
		mustEqual(t, jobs[i].Expression, got[i], want)
	}
}

func TestOrientationAlgebra(t *testing.T) {
	m := noise(grey, 5, 3)
	for o := range raster.Turn90 + 1 {
		turned := m.Orient(o)
		if turned.Size() != o.Size(m.Size()) || o.Moves() != (rastertest.Distance(turned, m) != 0) {
			t.Errorf("Size or Moves is wrong for orientation %d", o)
		}
		mustEqual(t, "inverse", turned.Orient(o.Inverse()), m)
		for next := range raster.Turn90 + 1 {
			mustEqual(t, "then", m.Orient(o.Then(next)), turned.Orient(next))
		}
	}
}

// Chroma that slipped by a pixel would differ by far more than the one level by
// which upsampling rounds differently in a mirror.
func TestOrientAndRectFollowThePixels(t *testing.T) {
	rastertest.Each(t, 70, func(t *testing.T, random *rand.Rand, m *raster.Image) {
		tolerance := 0
		if m.Subsampling != full {
			tolerance = 1
		}
		for o := range raster.Turn90 + 1 {
			r := rastertest.Rect(random, m.Size())
			got := m.Orient(o).Subsample(full).Crop(o.Rect(r, m.Size()))
			if d := rastertest.Distance(got, m.Subsample(full).Crop(r).Orient(o)); d > tolerance {
				t.Fatalf("orientation %d of %v in %v is off by %d", o, r, m.Size(), d)
			}
		}
	})
}

func TestOrientKeepsEvenChromaSubsampled(t *testing.T) {
	m := rastertest.Noise(seeded(), rastertest.Form{Layout: yCbCr, Subsampling: image.Pt(2, 1)}, image.Pt(40, 19))
	if got := m.Orient(raster.Turn90).Subsampling; got != image.Pt(1, 2) {
		t.Errorf("a quarter turn of 4:2:2 has subsampling %v", got)
	}
	mustEqual(t, "there and back", m.Orient(raster.Turn90).Orient(raster.Turn270), m)
}
