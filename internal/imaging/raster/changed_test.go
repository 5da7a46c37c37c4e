package raster_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
)

func TestChangedSinceBoundsTheChangedSamples(t *testing.T) {
	rastertest.Each(t, 20, func(t *testing.T, random *rand.Rand, before *raster.Image) {
		m := *before
		m.Planes = slices.Clone(m.Planes)
		if got := m.ChangedSince(before); !got.Empty() {
			t.Fatalf("nothing changed, but got %v", got)
		}
		i := random.IntN(len(m.Planes))
		plane, step := &m.Planes[i], m.Step(i)
		plane.Pix, plane.Pix16 = slices.Clone(plane.Pix), slices.Clone(plane.Pix16)
		r := rastertest.Rect(random, image.Pt(plane.Width, plane.Height))
		for _, corner := range slices.Compact([]image.Point{r.Min, r.Max.Sub(image.Pt(1, 1))}) {
			if m.Deep {
				raster.Row[uint16](*plane, corner.Y)[corner.X]++
			} else {
				plane.Row(corner.Y)[corner.X]++
			}
		}
		want := image.Rect(r.Min.X*step.X, r.Min.Y*step.Y, min(r.Max.X*step.X, m.Width), min(r.Max.Y*step.Y, m.Height))
		if got := m.ChangedSince(before); got != want {
			t.Errorf("plane %d of %v: got %v, want %v", i, m.Size(), got, want)
		}
	})
}
