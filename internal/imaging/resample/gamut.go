package resample

import (
	"image/color"
	"math"

	"satchel/internal/imaging/raster"
)

// maxClipping is the most [clipping] at which filtering YCbCr planes still looks
// like filtering what a viewer shows. Photos stay far below it, and JPEGs of
// coloured text far above.
const maxClipping = 3

// needsRGB reports whether m is YCbCr that must be filtered as RGB, because many
// of its pixels lie outside the RGB cube. A viewer clips those, and the mean of
// clipped colours is not the clipped mean.
func needsRGB(m *raster.Image) bool {
	return m.Model == raster.YCbCr && clipping(m) > maxClipping
}

// clipping estimates the mean squared change that clipping to RGB makes to a
// pixel, from pixels that the R2 sequence spreads evenly but on no grid.
func clipping(m *raster.Image) float64 {
	const samples, plastic = 4096, 1.324717957244746
	total, step := 0, m.Step(1)
	for i := range samples {
		_, u := math.Modf(float64(i) / plastic)
		_, v := math.Modf(float64(i) / (plastic * plastic))
		x, y := int(u*float64(m.Width)), int(v*float64(m.Height))
		luma, cb, cr := m.Planes[0].Row(y)[x], m.Planes[1].Row(y / step.Y)[x/step.X], m.Planes[2].Row(y / step.Y)[x/step.X]
		shownLuma, shownCb, shownCr := color.RGBToYCbCr(color.YCbCrToRGB(luma, cb, cr))
		for _, change := range [...]int{int(shownLuma) - int(luma), int(shownCb) - int(cb), int(shownCr) - int(cr)} {
			total += change * change
		}
	}
	return float64(total) / samples
}

func asRGB(m *raster.Image) *raster.Image {
	return m.Convert(raster.Layout{Model: raster.RGB, Alpha: m.Alpha})
}
