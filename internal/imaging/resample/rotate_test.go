package resample

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
)

func TestRotateOfNoiseAgreesWithPillow(t *testing.T) {
	random := seeded()
	angles := []float64{0, 90, 180, 270, -90, 450, 30, 45, 60, -135, 0.1, 359.9, 1000}
	for range 20 {
		angles = append(angles, 720*random.Float64()-360)
	}
	var jobs []rastertest.Job
	var got []*raster.Image
	var tolerances []int
	for _, degrees := range angles {
		for expand, python := range map[bool]string{false: "False", true: "True"} {
			// Pillow truncates where we round, and we round positions to 1/256 of a pixel.
			for f, tolerance := range map[Filter]int{Nearest: 0, Bilinear: 2, Bicubic: 2} {
				// An even height keeps centres off the very edge at 30 degrees, where either answer is right.
				m := noise(rand.New(rand.NewPCG(math.Float64bits(degrees), uint64(f))), rgb, image.Pt(1+int(math.Abs(degrees)*7)%150, 20+2*int(f)))
				expression := fmt.Sprintf("im.rotate(%v, %s, %s, fillcolor=(250, 140, 10))", degrees, pillowName(f), python)
				jobs, tolerances = append(jobs, rastertest.Job{Image: m, Expression: expression}), append(tolerances, tolerance)
				got = append(got, Rotate(m, degrees, expand, f, orange))
			}
		}
	}
	for i, want := range rastertest.Pillow(t, jobs...) {
		if d := rastertest.Distance(got[i], want); d > tolerances[i] {
			t.Errorf("%s of %v is off by %d", jobs[i].Expression, jobs[i].Image.Size(), d)
		}
	}
}

func TestRotateOfATranslucentPictureAgreesWithPillow(t *testing.T) {
	m := codectest.Scene(rgba, 400, 300, 1)
	want := rastertest.Pillow(t, rastertest.Job{Image: m, Expression: "im.rotate(17, Image.Resampling.BICUBIC, True)"})[0]
	if psnr := codectest.PSNR(Rotate(m, 17, true, Bicubic, color.NRGBA{}), want); psnr < 45 {
		t.Errorf("%.1f dB", psnr)
	}
}

// Pillow cannot rotate with Lanczos, so the judge is a wave whose value is known everywhere.
func TestRotateWithLanczosFollowsAWave(t *testing.T) {
	const side, degrees = 200, 25
	wave := func(x, y float64) float64 { return 32768 + 20000*math.Sin(0.9*x+0.5*y) }
	m := raster.New(deepGrey, side, side)
	for i := range m.Planes[0].Pix16 {
		m.Planes[0].Pix16[i] = uint16(wave(float64(i%side)-99.5, float64(i/side)-99.5))
	}
	got := Rotate(m, degrees, false, Lanczos, white)
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	for y := 40; y < 160; y++ {
		for x := 40; x < 160; x++ {
			u, v := float64(x)-99.5, float64(y)-99.5
			if off := float64(rastertest.At(got.Planes[0], x, y)) - wave(cos*u-sin*v, sin*u+cos*v); math.Abs(off) > 400 {
				t.Fatalf("pixel %d,%d is off by %.0f, over 2%% of the wave", x, y, off)
			}
		}
	}
}

func TestRotateEveryLayout(t *testing.T) {
	rastertest.Each(t, 70, func(t *testing.T, random *rand.Rand, m *raster.Image) {
		for _, f := range filters {
			fill := []color.NRGBA{white, orange, {}}[random.IntN(3)]
			degrees, expand := []float64{90, 180, 30 + 30*random.Float64()}[random.IntN(3)], random.IntN(2) == 0
			got := Rotate(m, degrees, expand, f, fill)
			if got.Layout != Layout(m.Layout, f).Holding(fill) || got.Size() != RotatedSize(m.Size(), degrees, expand) {
				t.Fatalf("%v by %v in %v gave %v %+v", f, degrees, fill, got.Size(), got.Layout)
			}
			if !expand || degrees > 60 || min(m.Width, m.Height) < 4 {
				continue
			}
			corner := got.Crop(image.Rect(0, 0, 1, 1)).Convert(rgba)
			if d := rastertest.Distance(corner, raster.NewFilled(rgba, corner.Size(), fill)); d != 0 {
				t.Fatalf("%v by %v: the corner is off %v by %d", f, degrees, fill, d)
			}
		}
	})
}
