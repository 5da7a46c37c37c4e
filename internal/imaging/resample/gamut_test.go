package resample

import (
	"image"
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
)

// Subsampling thin lines of pure colours puts most pixels outside the RGB cube.
func TestSubsampledColouredLinesAgreeWithPillowsRGB(t *testing.T) {
	lines := raster.New(rgb, 200, 150)
	for i, plane := range lines.Planes {
		for y := range lines.Height {
			for x := range lines.Width {
				if y/50 == i && (x%5 == 0 || y%7 == 0) {
					plane.Row(y)[x] = 255
				}
			}
		}
	}
	m, size := lines.ToYCbCr(image.Pt(2, 2)), image.Pt(80, 60)
	want := rastertest.Pillow(t, resizeJob(m.Convert(rgb), size, wholeBox(m.Size()), Lanczos),
		rastertest.Job{Image: m.Convert(rgb), Expression: "im.rotate(17, Image.Resampling.BICUBIC, True, fillcolor='white')"})
	for i, got := range []*raster.Image{Resize(m, size, wholeBox(m.Size()), Lanczos), Rotate(m, 17, true, Bicubic, white)} {
		if psnr := codectest.PSNR(got, want[i]); psnr < 48 || got.Layout != m.Layout {
			t.Errorf("operation %d: %.1f dB in %+v", i, psnr, got.Layout)
		}
	}
}

func TestPhotosStayInYCbCr(t *testing.T) {
	for _, name := range []string{"Landscape_1.jpg", "paris_exif_xmp_icc.jpg", "apple_gainmap_old.jpg"} {
		if m := photo(t, name); needsRGB(m) {
			t.Errorf("%s has a clipping of %.2f", name, clipping(m))
		}
	}
}
