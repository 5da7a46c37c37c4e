package quantize

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

var (
	rgb  = raster.Layout{Model: raster.RGB}
	rgba = raster.Layout{Model: raster.RGB, Alpha: true}
)

func pixelsOf(m *raster.Image) []Pixel {
	pixels := make([]Pixel, m.Width*m.Height)
	Pack(pixels, m)
	return pixels
}

// speckle returns a picture of n random colours, some transparent and many opaque.
func speckle(random *rand.Rand, width, height, n int) *raster.Image {
	colours := make([][4]uint8, n)
	for i := range colours {
		alpha := []uint8{0, 1, 254, 255, 255, uint8(random.Uint32())}[random.IntN(6)]
		colours[i] = [4]uint8{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), alpha}
	}
	m := raster.New(rgba, width, height)
	for i := range width * height {
		for channel, v := range colours[random.IntN(n)] {
			m.Planes[channel].Pix[i] = v
		}
	}
	return m
}

func TestColoursThatFitAreKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pictures := []*raster.Image{
		speckle(random, 1, 1, 1),
		speckle(random, 90, 70, 256).Crop(image.Rect(3, 2, 80, 60)),
		codectest.Scene(raster.Layout{Model: raster.Grey}, 40, 30, 1),
		codectest.Scene(raster.Layout{Model: raster.Bilevel}, 40, 30, 1),
		codectest.Scene(raster.Layout{Model: raster.Indexed, Alpha: true}, 40, 30, 1),
	}
	for _, m := range pictures {
		pixels := pixelsOf(m)
		n := len(slices.Compact(slices.Sorted(slices.Values(pixels))))
		if !Fits(pixels, n) || Fits(pixels, n-1) {
			t.Errorf("%+v: Fits does not count %d colours", m.Layout, n)
		}
		got := Reduce(m, n, true)
		if psnr := codectest.PSNR(got, m); !math.IsInf(psnr, 1) || len(got.Palette) != n {
			t.Errorf("%+v: %.1f dB with %d of %d colours", m.Layout, psnr, len(got.Palette), n)
		}
	}
}

func TestAnyPictureKeepsItsOutline(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 150 {
		m := speckle(random, 1+random.IntN(150), 1+random.IntN(150), 1+random.IntN(1<<random.IntN(16)))
		colors, dither := 2+random.IntN(1<<random.IntN(9))%255, random.IntN(2) == 0
		got := Reduce(m, colors, dither)
		if len(got.Palette) > colors {
			t.Fatalf("%d colours instead of %d", len(got.Palette), colors)
		}
		for i, alpha := range m.Planes[3].Pix {
			if c := got.Palette[got.Planes[0].Pix[i]]; (alpha == 0 || alpha == 255) && c.A != alpha {
				t.Fatalf("%d colours, dither %t: alpha %d became %d", colors, dither, alpha, c.A)
			}
		}
	}
}

func TestEveryLayoutIsAccepted(t *testing.T) {
	for _, layout := range []raster.Layout{
		rgb, rgba, {Model: raster.YCbCr}, {Model: raster.CMYK}, {Model: raster.Grey, Alpha: true, Deep: true},
	} {
		m := codectest.Scene(layout, 120, 90, 3)
		got := Reduce(m, 256, false)
		if want := (raster.Layout{Model: raster.Indexed, Alpha: layout.Alpha}); got.Layout != want {
			t.Errorf("%+v became %+v", layout, got.Layout)
		}
		if psnr := codectest.PSNR(got, m); psnr < 33 {
			t.Errorf("%+v: only %.1f dB", layout, psnr)
		}
	}
}

func TestResultIsTheSameOnOneCore(t *testing.T) {
	m := codectest.Scene(rgba, 300, 600, 4)
	for _, dither := range []bool{false, true} {
		before := runtime.GOMAXPROCS(4)
		want := Reduce(m, 64, dither)
		runtime.GOMAXPROCS(1)
		got := Reduce(m, 64, dither)
		runtime.GOMAXPROCS(before)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("dither %t: the results differ", dither)
		}
	}
}

func TestDitherKeepsLocalBrightness(t *testing.T) {
	m := raster.New(raster.Layout{Model: raster.Grey}, 256, 64)
	for i := range m.Planes[0].Pix {
		m.Planes[0].Pix[i] = uint8(i)
	}
	worst := func(dither bool) (worst float64) {
		got := Reduce(m, 4, dither)
		const strip = 4                    // wider than the dither's pattern
		for x := 40; x < 216; x += strip { // between the darkest and the lightest entry
			sum := 0.0
			for y := range m.Height {
				for i, index := range got.Planes[0].Row(y)[x:][:strip] {
					sum += float64(got.Palette[index].G) - float64(x+i)
				}
			}
			worst = max(worst, math.Abs(sum)/float64(strip*m.Height))
		}
		return worst
	}
	if plain, dithered := worst(false), worst(true); dithered > plain/10 {
		t.Errorf("strips stray by %.1f with dithering and %.1f without", dithered, plain)
	}
}

func TestSmallDetailKeepsItsColour(t *testing.T) {
	m := codectest.Scene(rgb, 400, 300, 1)
	copy(m.Planes[0].Pix, bytes.Repeat([]byte{255}, 9))
	clear(m.Planes[1].Pix[:9])
	clear(m.Planes[2].Pix[:9])
	got := Reduce(m, 256, false)
	if c := got.Palette[got.Planes[0].Pix[0]]; c != (color.NRGBA{R: 255, A: 255}) {
		t.Errorf("nine red pixels became %v", c)
	}
}

func TestNearestAgreesWithTryingAll(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, n := range []int{1, 2, 17, 256} {
		colours := make([]point, n)
		for i, p := range pixelsOf(speckle(random, n, 1, 1000)) {
			colours[i] = p.point()
		}
		finder := newFinder(colours, func(point) bool { return true })
		for _, p := range append(pixelsOf(speckle(random, 2000, 1, 2000)), ^Pixel(0)) {
			c := p.point()
			got := c.distance(colours[finder.nearest(c)])
			if slices.ContainsFunc(colours, func(d point) bool { return c.distance(d) < got }) {
				t.Fatalf("among %d colours, one is nearer to %v than %d", n, c, got)
			}
		}
	}
}

func photo(tb testing.TB, name string) *raster.Image {
	tb.Helper()
	return rastertest.Read(tb, testenv.Corpus(tb, name)).Convert(rgb)
}

// pillowPSNR prints, for each number of colours, the best PSNR of Pillow's methods.
const pillowPSNR = `
import sys, numpy
from PIL import Image
m = Image.frombytes("RGBA", (int(sys.argv[2]), int(sys.argv[3])), open(sys.argv[1], "rb").read())
def seen(m):
    v = numpy.asarray(m.convert("RGBA"), float)
    v[..., :3] *= v[..., 3:] / 255
    return v
def psnr(q):
    return 10 * numpy.log10(255**2 * 3 * m.width * m.height / ((seen(q) - seen(m)) ** 2).sum())
for colors in 16, 256:
    tries = [m.quantize(colors, Image.Quantize.FASTOCTREE)]
    if m.getextrema()[3][0] == 255:
        tries.append(m.convert("RGB").quantize(colors, Image.Quantize.MEDIANCUT))
    print(max(map(psnr, tries)))
`

func TestBeatsPillow(t *testing.T) {
	for name, picture := range map[string]func(testing.TB) *raster.Image{
		"scene":       func(testing.TB) *raster.Image { return codectest.Scene(rgb, 200, 150, 1) },
		"translucent": func(testing.TB) *raster.Image { return codectest.Scene(rgba, 200, 150, 2) },
		"photo":       func(tb testing.TB) *raster.Image { return photo(tb, "paris_exif_xmp_icc.jpg") },
	} {
		t.Run(name, func(t *testing.T) {
			m := picture(t).Convert(rgba)
			raw := make([]byte, 4*m.Width*m.Height)
			for y := range m.Height {
				m.PackRow(raw[4*m.Width*y:][:4*m.Width], y)
			}
			out := testenv.Python(t, pillowPSNR, testenv.Write(t, "raw", raw), strconv.Itoa(m.Width), strconv.Itoa(m.Height))
			for i, colors := range []int{16, 256} {
				theirs, err := strconv.ParseFloat(strings.Fields(string(out))[i], 64)
				if err != nil {
					t.Fatal(err)
				}
				ours := codectest.PSNR(Reduce(m, colors, false), m)
				t.Logf("%d colours: %.2f dB, Pillow %.2f dB", colors, ours, theirs)
				if ours < theirs+0.3 {
					t.Error("not clearly better than Pillow")
				}
			}
		})
	}
}

func BenchmarkReduce(b *testing.B) {
	large := photo(b, "dog_exif_extended_xmp_icc.jpg")
	for _, bench := range []struct {
		name   string
		m      *raster.Image
		dither bool
	}{
		{"small", photo(b, "paris_exif_xmp_icc.jpg"), false},
		{"12MP", large, false},
		{"12MP dithered", large, true},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				Reduce(bench.m, 256, bench.dither)
			}
		})
	}
}
