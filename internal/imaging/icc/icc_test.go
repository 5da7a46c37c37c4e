package icc

import (
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

func parse(tb testing.TB, profile []byte) *Profile {
	tb.Helper()
	p, err := Parse(profile)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func toSRGB(tb testing.TB, p *Profile, m *raster.Image) *raster.Image {
	tb.Helper()
	out, err := p.ToSRGB(m)
	if err != nil {
		tb.Fatal(err)
	}
	return out
}

// noise returns a row of random colours, after a ramp of equal channels.
func noise(model raster.Model) *raster.Image {
	m := raster.New(raster.Layout{Model: model}, 20000, 1)
	random := rand.New(rand.NewPCG(1, 1))
	for _, plane := range m.Planes {
		for x := range plane.Pix {
			if plane.Pix[x] = uint8(x); x > 255 {
				plane.Pix[x] = uint8(random.Uint32())
			}
		}
	}
	return m
}

// distance returns the largest and the mean difference between samples.
func distance(a, b *raster.Image) (largest, mean float64) {
	layout := raster.Layout{Model: raster.RGB, Alpha: true}
	a, b = a.Convert(layout), b.Convert(layout)
	for i := range a.Planes {
		for y := range a.Height {
			for x, sample := range a.Planes[i].Row(y) {
				d := math.Abs(float64(sample) - float64(b.Planes[i].Row(y)[x]))
				largest, mean = max(largest, d), mean+d/float64(3*a.Width*a.Height)
			}
		}
	}
	return largest, mean
}

// littleCMS returns a row as Pillow converts it, without the shortcuts that cost accuracy.
func littleCMS(tb testing.TB, profile []byte, m *raster.Image) *raster.Image {
	tb.Helper()
	row := make([]byte, m.Width*len(m.Planes))
	m.PackRow(row, 0)
	out := raster.New(raster.Layout{Model: raster.RGB}, m.Width, 1)
	out.UnpackRow(0, testenv.Python(tb, `
import sys
from PIL import Image, ImageCms
profile, row, mode = sys.argv[1], open(sys.argv[2], "rb").read(), sys.argv[3]
image = Image.frombytes(mode, (len(row) // len(mode), 1), row)
image = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB", flags=ImageCms.Flags.NOOPTIMIZE)
sys.stdout.buffer.write(image.tobytes())
`, testenv.Write(tb, "profile.icc", profile), testenv.Write(tb, "row", row), m.Mode()))
	return out
}

func expectLikeLittleCMS(t *testing.T, profile []byte) {
	t.Helper()
	p := parse(t, profile)
	m := noise(p.Space)
	if largest, mean := distance(toSRGB(t, p, m), littleCMS(t, profile, m)); largest > 1 || mean > 0.1 {
		t.Errorf("differs from littleCMS by up to %v, and %.3f on average", largest, mean)
	}
}

func TestAgreesWithLittleCMS(t *testing.T) {
	for name, profile := range profiles() {
		t.Run(name, func(t *testing.T) { expectLikeLittleCMS(t, profile) })
	}
}

func TestCameraProfiles(t *testing.T) {
	for name, description := range map[string]string{
		"apple_gainmap_old.jpg":         "Display P3",
		"dog_exif_extended_xmp_icc.jpg": "sRGB IEC61966-2.1",
		"progressive-cat.jpg":           "sRGB IEC61966-2-1 black scaled",
	} {
		profile := testenv.Run(t, "exiftool", "-b", "-ICC_Profile", testenv.Corpus(t, name))
		if p := parse(t, profile); p.Description != description || p.IsSRGB() != strings.HasPrefix(description, "sRGB") {
			t.Errorf("%s: %q, sRGB %v", name, p.Description, p.IsSRGB())
		}
		expectLikeLittleCMS(t, profile)
	}
}

func TestIsSRGBGoesByColours(t *testing.T) {
	for name, profile := range profiles() {
		if parse(t, profile).IsSRGB() {
			t.Errorf("%s counts as sRGB", name)
		}
	}
	curve := sampledCurve(1024, decodeSRGB)
	if !parse(t, matrixProfile("Vivid", srgb, curve)).IsSRGB() || !parse(t, greyProfile("XYZ ", curve)).IsSRGB() {
		t.Error("sRGB is missed under another name")
	}
	if parse(t, matrixProfile("sRGB", srgb, curveTag(0, 2.2))).IsSRGB() {
		t.Error("gamma 2.2 passes for sRGB")
	}
}

func TestEveryLayoutGetsTheSameColours(t *testing.T) {
	for name, profile := range profiles() {
		p := parse(t, profile)
		for _, layout := range []raster.Layout{
			{Model: raster.Grey, Alpha: true, Deep: true},
			{Model: raster.Bilevel},
			{Model: raster.Indexed, Alpha: true},
			{Model: raster.RGB, Alpha: true},
			{Model: raster.RGB, Alpha: true, Deep: true},
			{Model: raster.YCbCr, Alpha: true},
		} {
			plain := raster.Layout{Model: spaceFor(layout.Model), Alpha: layout.Alpha}
			m := codectest.Scene(layout, 40, 30, 1)
			if layout.Deep {
				m = m.Convert(plain).Convert(layout)
			}
			m = m.Crop(image.Rect(2, 2, 38, 28))
			if !Fits(profile, layout.Model) {
				if _, err := p.ToSRGB(m); err == nil {
					t.Errorf("%s converts %+v", name, layout)
				}
				continue
			}
			got := toSRGB(t, p, m)
			if layout.Model == raster.YCbCr {
				layout.Model = raster.RGB
			}
			if largest, _ := distance(got, toSRGB(t, p, m.Convert(plain))); got.Layout != layout || largest > 1 && layout.Model != raster.Bilevel {
				t.Errorf("%s, %+v: got %+v, off by %v", name, layout, got.Layout, largest)
			}
		}
	}
}

func TestDepthIsKept(t *testing.T) {
	m := codectest.Scene(raster.Layout{Model: raster.RGB, Deep: true}, 64, 64, 1)
	m.Planes[1], m.Planes[2] = m.Planes[0], m.Planes[0]
	out := toSRGB(t, parse(t, ForCICP(12, 13)), m) // Display P3's greys are sRGB's
	for i, want := range m.Planes[0].Pix16 {
		if got := out.Planes[1].Pix16[i]; math.Abs(float64(got)-float64(want)) > 3 {
			t.Fatalf("%d became %d", want, got)
		}
	}
}

func TestForCICP(t *testing.T) {
	for _, none := range [][2]int{{1, 13}, {1, 1}, {2, 2}, {9, 16}, {9, 18}, {0, 13}, {-1, 13}, {255, 13}, {12, 99}} {
		if ForCICP(none[0], none[1]) != nil {
			t.Errorf("%v has a profile", none)
		}
	}
	// The published colorants of the two spaces, adapted to D50.
	for primaries, red := range map[int][]float64{12: {0.5151, 0.2412, -0.0011}, 9: {0.6735, 0.2790, -0.0019}} {
		got := fixedNumbers(file(ForCICP(primaries, 13)).tag("rXYZ")[8:], 3)
		if !slices.EqualFunc(got, red, func(a, b float64) bool { return math.Abs(a-b) < 2e-4 }) {
			t.Errorf("the red of primaries %d is %v", primaries, got)
		}
	}
	path := testenv.Write(t, "p3.icc", ForCICP(12, 13))
	if got := string(testenv.Run(t, "exiftool", "-s3", "-validate", "-ProfileDescription", path)); got != "OK\nDisplay P3\n" {
		t.Errorf("exiftool reads %q", got)
	}
}

// survive checks that any bytes give an error or a profile that converts.
func survive(tb testing.TB, profile []byte) {
	if p, err := Parse(profile); err == nil {
		p.IsSRGB()
		toSRGB(tb, p, codectest.Scene(raster.Layout{Model: p.Space}, 4, 4, 1))
	}
}

func TestDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, profile := range profiles() {
		for n := 0; n < len(profile); n += 1 + n/100 {
			survive(t, profile[:n:n])
		}
		for range 200 {
			damaged := slices.Clone(profile)
			at := random.IntN(min(len(damaged)-3, 500))
			binary.BigEndian.PutUint32(damaged[at:], random.Uint32()>>random.IntN(33))
			survive(t, damaged)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, profile := range profiles() {
		f.Add(profile)
	}
	f.Fuzz(func(t *testing.T, profile []byte) { survive(t, profile) })
}

func Benchmark12MP(b *testing.B) {
	for name, model := range map[string]raster.Model{"Display P3": raster.YCbCr, "mAB RGB": raster.RGB, "mft2 CMYK": raster.CMYK} {
		p, m := parse(b, profiles()[name]), codectest.Scene(raster.Layout{Model: model}, 4000, 3000, 1)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				toSRGB(b, p, m)
			}
		})
	}
}
