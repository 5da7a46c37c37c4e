package vp8

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

func planesOf(m *raster.Image) Planes {
	return Planes(m.Convert(raster.Layout{Model: raster.YCbCr}).Subsample(image.Pt(2, 2)).Planes)
}

func photo(tb testing.TB, name string) Planes {
	tb.Helper()
	return planesOf(rastertest.Read(tb, testenv.Corpus(tb, name)))
}

// screenshot draws a window with lines of smoothed text.
func screenshot(testing.TB) Planes {
	m := image.NewRGBA(image.Rect(0, 0, 720, 480))
	fill := func(r image.Rectangle, c color.Color) { draw.Draw(m, r, image.NewUniform(c), image.Point{}, draw.Src) }
	fill(m.Rect, color.White)
	fill(image.Rect(0, 0, 150, 480), color.RGBA{225, 228, 235, 255})
	fill(image.Rect(0, 0, 720, 37), color.RGBA{50, 90, 160, 255})
	random := rand.New(rand.NewPCG(1, 9))
	inks := []color.Color{color.Black, color.Black, color.RGBA{0, 80, 200, 255}}
	for y := 60; y < 480; y += 23 {
		pen := font.Drawer{Dst: m, Face: basicfont.Face7x13, Dot: fixed.P(20+150*random.IntN(2), y)}
		for range random.IntN(9) {
			pen.Src = image.NewUniform(inks[random.IntN(len(inks))])
			pen.DrawString(strconv.FormatUint(random.Uint64()>>(20+random.IntN(40)), 36) + " ")
		}
	}
	smoothed := image.NewRGBA(image.Rect(0, 0, 900, 600))
	draw.CatmullRom.Scale(smoothed, smoothed.Rect, m, m.Rect, draw.Src, nil)
	return planesOf(rastertest.FromStd(smoothed))
}

// ssim compares luma in windows of 8×8, in dB.
func ssim(a, b raster.Plane) float64 {
	const c1, c2 = 6.5025, 58.5225
	var total, windows float64
	for top := 0; top+8 <= a.Height; top += 4 {
		for left := 0; left+8 <= a.Width; left += 4 {
			var sumA, sumB, squares, products int
			for y := top; y < top+8; y++ {
				rowB := b.Row(y)[left:]
				for x, sample := range a.Row(y)[left : left+8] {
					u, v := int(sample), int(rowB[x])
					sumA, sumB, squares, products = sumA+u, sumB+v, squares+u*u+v*v, products+u*v
				}
			}
			meanA, meanB := float64(sumA)/64, float64(sumB)/64
			means, covariance := meanA*meanA+meanB*meanB, float64(products)/64-meanA*meanB
			total += (2*meanA*meanB + c1) / (means + c1) * (2*covariance + c2) / (float64(squares)/64 - means + c2)
			windows++
		}
	}
	return -10 * math.Log10(1-total/windows)
}

func TestSizeAndQualityFollowLibwebp(t *testing.T) {
	for name, picture := range map[string]func(testing.TB) Planes{
		"screenshot": screenshot,
		"photo":      func(tb testing.TB) Planes { return photo(tb, "paris_exif_xmp_icc.jpg") },
	} {
		t.Run(name, func(t *testing.T) {
			source := picture(t)
			measure := func(frame []byte) (bytes, similarity, dB float64) {
				got := mustDecode(t, frame)
				return float64(len(frame)), ssim(source[0], got[0]), psnr(samples(source), samples(got))
			}
			libwebp := func(quality int) []byte { return cwebp(t, source, fmt.Sprintf("-m 2 -q %d", quality)) }
			for _, quality := range []int{30, 75, 85, 95} {
				size, similarity, dB := measure(mustEncode(t, source, Options{Quality: quality, Method: 2}))
				if _, _, want := measure(libwebp(quality)); math.Abs(dB-want) > 1 {
					t.Errorf("quality %d gives %.1f dB, and %.1f in libwebp", quality, dB, want)
				}
				lowSize, low, _ := measure(libwebp(quality - (100-quality)/4 - 2))
				highSize, high, _ := measure(libwebp(quality + (100-quality)/4 + 2))
				ratio := size / (lowSize * math.Pow(highSize/lowSize, (similarity-low)/(high-low)))
				t.Logf("quality %d: %.2f of libwebp's bytes at equal SSIM", quality, ratio)
				if ratio > 1.1 {
					t.Fail()
				}
			}
		})
	}
}

const twelveMegapixels = "dog_exif_extended_xmp_icc.jpg"

func BenchmarkEncode(b *testing.B) {
	source := photo(b, twelveMegapixels)
	for method := range MaxMethod + 1 {
		b.Run(fmt.Sprint("method ", method), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(mustEncode(b, source, Options{Quality: 85, Method: method}))), "bytes")
			}
		})
	}
}

func BenchmarkDecode(b *testing.B) {
	frame := mustEncode(b, photo(b, twelveMegapixels), Options{Quality: 85, Method: MaxMethod})
	for b.Loop() {
		mustDecode(b, frame)
	}
}
