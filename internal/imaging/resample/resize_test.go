package resample

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"strings"
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

var (
	filters = []Filter{Lanczos, Bicubic, Bilinear, Nearest}

	grey     = raster.Layout{Model: raster.Grey}
	deepGrey = raster.Layout{Model: raster.Grey, Deep: true}
	rgb      = raster.Layout{Model: raster.RGB}
	rgba     = raster.Layout{Model: raster.RGB, Alpha: true}

	white  = color.NRGBA{R: 255, G: 255, B: 255, A: 255}
	orange = color.NRGBA{R: 250, G: 140, B: 10, A: 255}
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(7, 7)) }

func noise(random *rand.Rand, layout raster.Layout, size image.Point) *raster.Image {
	return rastertest.Noise(random, rastertest.Full(layout), size)
}

func pillowName(f Filter) string { return "Image.Resampling." + strings.ToUpper(f.String()) }

func resizeJob(m *raster.Image, size image.Point, from Box, f Filter) rastertest.Job {
	return rastertest.Job{Image: m, Expression: fmt.Sprintf("im.resize((%d, %d), %s, (%v, %v, %v, %v))",
		size.X, size.Y, pillowName(f), from.Left, from.Top, from.Right, from.Bottom)}
}

// randomBox has edges on eighths of a pixel, which Pillow's float32 holds exactly.
func randomBox(random *rand.Rand, size image.Point) Box {
	if random.IntN(2) == 0 {
		return wholeBox(size)
	}
	r := rastertest.Rect(random, size.Mul(8))
	return Box{float64(r.Min.X) / 8, float64(r.Min.Y) / 8, float64(r.Max.X) / 8, float64(r.Max.Y) / 8}
}

// Noise is the hardest case: every weight matters, and so does clamping between the passes.
func TestResizeOfNoiseAgreesWithPillow(t *testing.T) {
	random := seeded()
	var jobs []rastertest.Job
	var got []*raster.Image
	var tolerances []int
	for i := range 400 {
		side := []int{3, 40, 40, 100, 600}[i%5]
		layout, f := []raster.Layout{grey, rgb, {Model: raster.CMYK}}[i%3], filters[i%4]
		m, size := noise(random, layout, image.Pt(1+random.IntN(side), 1+random.IntN(min(side, 90)))), rastertest.Size(random, min(side, 300))
		if widensTooMuch(m.Size(), size) {
			continue // the passes run in the other order
		}
		from := randomBox(random, m.Size())
		jobs, got = append(jobs, resizeJob(m, size, from, f)), append(got, Resize(m, size, from, f))
		tolerances = append(tolerances, map[Filter]int{Lanczos: 2, Bicubic: 2, Bilinear: 1}[f])
	}
	for i, want := range rastertest.Pillow(t, jobs...) {
		if d := rastertest.Distance(got[i], want); d > tolerances[i] {
			t.Errorf("%s from %v is off by %d", jobs[i].Expression, jobs[i].Image.Size(), d)
		}
	}
}

func TestResizeInStagesAgreesWithPillow(t *testing.T) {
	m, size, from := codectest.Scene(grey, 40000, 20, 1), image.Pt(9, 7), Box{9000, 2, 30000, 19}
	want := rastertest.Pillow(t, resizeJob(m, size, from, Lanczos))[0]
	if d := rastertest.Distance(Resize(m, size, from, Lanczos), want); d > 1 {
		t.Errorf("off by %d", d)
	}
}

func TestResizeOfDeepAndTranslucentPicturesAgreesWithPillow(t *testing.T) {
	deep, translucent := codectest.Scene(deepGrey, 400, 90, 1), codectest.Scene(rgba, 400, 90, 1)
	for _, size := range []image.Point{{37, 11}, {600, 100}} {
		from := wholeBox(deep.Size())
		want := rastertest.Pillow(t, resizeJob(deep, size, from, Lanczos), resizeJob(translucent, size, from, Lanczos))
		if d := rastertest.Distance(Resize(deep, size, from, Lanczos), want[0]); d > 1 {
			t.Errorf("deep to %v is off by %d of 65535", size, d)
		}
		if psnr := codectest.PSNR(Resize(translucent, size, from, Lanczos), want[1]); psnr < 48 {
			t.Errorf("translucent to %v: %.1f dB", size, psnr)
		}
	}
}

func TestResizeOfACutOutAgreesWithPillow(t *testing.T) {
	m := noise(seeded(), rgb, image.Pt(12, 12)).Pad(image.Pt(24, 24), image.Pt(5, 6), color.NRGBA{G: 255})
	size := image.Pt(17, 41)
	want := rastertest.Pillow(t, resizeJob(m, size, wholeBox(m.Size()), Lanczos))[0]
	if psnr := codectest.PSNR(Resize(m, size, wholeBox(m.Size()), Lanczos), want); psnr < 50 {
		t.Errorf("%.1f dB", psnr)
	}
}

func photo(tb testing.TB, name string) *raster.Image {
	tb.Helper()
	return rastertest.Read(tb, testenv.Corpus(tb, name))
}

func TestResizeOfSubsampledPhotosAgreesWithPillowsRGB(t *testing.T) {
	for _, name := range []string{"Landscape_1.jpg", "paris_exif_xmp_icc.jpg"} {
		m := photo(t, name).Subsample(image.Pt(2, 2))
		m = m.Crop(image.Rect(0, 0, min(m.Width, 801), min(m.Height, 601)))
		var jobs []rastertest.Job
		percents := []int{13, 40, 80, 130}
		for _, percent := range percents {
			jobs = append(jobs, resizeJob(m.Convert(rgb), m.Size().Mul(percent).Div(100), wholeBox(m.Size()), Lanczos))
		}
		for i, want := range rastertest.Pillow(t, jobs...) {
			psnr := codectest.PSNR(Resize(m, want.Size(), wholeBox(m.Size()), Lanczos), want)
			if t.Logf("%s at %d%%: %.1f dB", name, percents[i], psnr); psnr < 50 {
				t.Error("too far from Pillow")
			}
		}
	}
}

func TestChromaIsResizedAsIfUpsampledFirstAndDownsampledLast(t *testing.T) {
	random, steps := seeded(), []image.Point{{1, 1}, {2, 1}, {1, 2}, {2, 2}}
	for i := range 320 {
		m := rastertest.Noise(random, rastertest.Form{Layout: raster.Layout{Model: raster.YCbCr}, Subsampling: steps[i%4]}, rastertest.Size(random, 30))
		for _, plane := range m.Planes { // stay inside the RGB cube, so that nothing is clipped
			for j := range plane.Pix {
				plane.Pix[j] = 88 + plane.Pix[j]%80
			}
		}
		size, from, to, f := rastertest.Size(random, 30), randomBox(random, m.Size()), steps[i/4%4], filters[i/16%4]
		want := Resize(m.Subsample(fullChroma), size, from, f).Subsample(to)
		if size == m.Size() && from == wholeBox(size) {
			want = m.Subsample(to)
		}
		if d := rastertest.Distance(ResizeSubsampled(m, size, from, f, to), want); d > 2 {
			t.Fatalf("%v of %v at %v to %v at %v is off by %d", f, m.Size(), m.Subsampling, size, to, d)
		}
	}
}

func TestResizeEveryLayout(t *testing.T) {
	rastertest.Each(t, 50, func(t *testing.T, random *rand.Rand, m *raster.Image) {
		for _, f := range filters {
			size, from := rastertest.Size(random, 50), randomBox(random, m.Size())
			got := Resize(m, size, from, f)
			if got.Layout != Layout(m.Layout, f) || got.Size() != size || got.Subsampling != fullChroma {
				t.Fatalf("%v gave %v %+v at %v", f, got.Size(), got.Layout, got.Subsampling)
			}
			// The same picture without gaps between its rows.
			packed := m.Orient(raster.Transpose).Orient(raster.Transpose)
			if d := rastertest.Distance(got, Resize(packed, size, from, f)); d != 0 {
				t.Fatalf("%v read outside the view, and is off by %d", f, d)
			}
		}
	})
}

func TestFlatStaysFlatAtAnyScale(t *testing.T) {
	faint := color.NRGBA{R: 201, G: 99, B: 7, A: 1}
	for _, sizes := range [][2]image.Point{
		{{1, 1}, {300, 200}}, {{30000, 2}, {1, 1}}, {{2, 30000}, {3, 2}}, {{3, 20000}, {20000, 3}}, {{700, 500}, {333, 501}},
	} {
		for layout, fill := range map[raster.Layout]color.NRGBA{rgb: orange, rgba: faint, deepGrey: white} {
			got := Resize(raster.NewFilled(layout, sizes[0], fill), sizes[1], wholeBox(sizes[0]), Lanczos)
			if d := rastertest.Distance(got, raster.NewFilled(layout, sizes[1], fill)); d != 0 {
				t.Errorf("%+v from %v to %v is off by %d", layout, sizes[0], sizes[1], d)
			}
		}
	}
}

func TestFaintColourKeepsItsPrecision(t *testing.T) {
	opaque := codectest.Scene(rgb, 120, 90, 1)
	faint := opaque.Convert(rgba)
	for i := range faint.Planes[3].Pix {
		faint.Planes[3].Pix[i] = 2
	}
	size, from := image.Pt(70, 50), wholeBox(opaque.Size())
	if d := rastertest.Distance(Resize(faint, size, from, Lanczos).Convert(rgb), Resize(opaque, size, from, Lanczos)); d > 1 {
		t.Errorf("at alpha 2 the colours are off by %d", d)
	}
}

func TestHiddenColourNeverShows(t *testing.T) {
	square := raster.NewFilled(rgba, image.Pt(11, 11), color.NRGBA{R: 255, A: 255})
	m := square.Pad(image.Pt(40, 40), image.Pt(13, 14), color.NRGBA{G: 255})
	for _, m := range []*raster.Image{m, m.Convert(raster.Layout{Model: raster.RGB, Alpha: true, Deep: true})} {
		for _, f := range filters[:3] {
			for _, got := range []*raster.Image{
				Resize(m, image.Pt(17, 93), wholeBox(m.Size()), f), Rotate(m, 33, true, f, color.NRGBA{}),
			} {
				got = got.Convert(rgba)
				for i, alpha := range got.Planes[3].Pix {
					if r, g := got.Planes[0].Pix[i], got.Planes[1].Pix[i]; alpha > 0 && (r != 255 || g != 0) {
						t.Fatalf("%v: a pixel of alpha %d has red %d and green %d", f, alpha, r, g)
					}
				}
			}
		}
	}
}
