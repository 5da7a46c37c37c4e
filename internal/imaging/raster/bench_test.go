package raster_test

import (
	"image"
	"testing"

	"satchel/internal/imaging/raster"
)

func Benchmark12MP(b *testing.B) {
	withAlpha := noise(rgba, 4000, 3000)
	colour := withAlpha.Convert(rgb)
	photo := colour.Convert(grey).ToYCbCr(image.Pt(2, 2))
	scratch, row := raster.New(rgb, 4000, 3000), make([]byte, 3*4000)
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"Turn90", func() { photo.Orient(raster.Turn90) }},
		{"Turn180", func() { photo.Orient(raster.Turn180) }},
		{"ToRGB", func() { photo.Convert(rgb) }},
		{"ToYCbCr", func() { colour.ToYCbCr(image.Pt(2, 2)) }},
		{"ToGrey", func() { colour.Convert(grey) }},
		{"Flatten", func() { withAlpha.Flatten(white) }},
		{"PackAndUnpack", func() {
			for y := range colour.Height {
				colour.PackRow(row, y)
				scratch.UnpackRow(y, row)
			}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.run()
			}
		})
	}
}
