package resample

import (
	"image"
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
)

func BenchmarkResample(b *testing.B) {
	halved := image.Pt(2, 2)
	translucent := codectest.Scene(rgba, 4000, 3000, 1)
	colour := translucent.Convert(rgb)
	subsampled := colour.ToYCbCr(halved)
	resize := func(m *raster.Image, width, height int) func() {
		return func() { ResizeSubsampled(m, image.Pt(width, height), wholeBox(m.Size()), Lanczos, halved) }
	}
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"12MP/RGB", resize(colour, 1600, 1200)},
		{"12MP/RGBA", resize(translucent, 1600, 1200)},
		{"12MP/YCbCr", resize(subsampled, 1600, 1200)},
		{"3MP/YCbCr", resize(subsampled.Crop(image.Rect(0, 0, 2000, 1500)), 1600, 1200)},
		{"frame/RGB", resize(colour.Crop(image.Rect(0, 0, 800, 600)), 400, 300)},
		{"12MP/rotate", func() { Rotate(colour, 17, true, Bicubic, white) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.run()
			}
		})
	}
}
