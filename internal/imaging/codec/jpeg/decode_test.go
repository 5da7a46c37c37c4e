package jpeg

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

// codings returns cjpeg's flags for different ways to store the same coefficients.
func codings(tb testing.TB) []string {
	return []string{
		"", "-optimize", "-progressive", "-restart 1", "-restart 3B", "-progressive -restart 5B",
		scanScript(tb, "0; 1; 2;"),
		scanScript(tb, "2; 0 1;") + " -restart 2B",
		scanScript(tb, `0: 0 0 0 2; 1 2: 0 0 0 0; 0: 1 9 0 3; 0: 10 63 0 3; 0: 1 63 3 2; 0: 0 0 2 1;
			1: 1 63 0 0; 2: 1 1 0 0; 2: 2 63 0 0; 0: 1 20 2 1; 0: 21 63 2 1; 0: 1 63 1 0; 0: 0 0 1 0;`),
	}
}

func TestDecodeAgreesWithDjpeg(t *testing.T) {
	random, codings := rand.New(rand.NewPCG(1, 1)), codings(t)
	for i := range len(samplings) * len(codings) { // the lengths are coprime, so this is every pair
		sampling, size, quality := samplings[i%len(samplings)], seededSize(random, i), 1+i%100
		flags := fmt.Sprintf("-quality %d -sample %s %s", quality, sampling, codings[i%len(codings)])
		file := cjpeg(t, textured(rgbLayout, size.X, size.Y, uint64(i)), flags)
		for _, shrink := range []int{1, 2 << (i % 3)} {
			got, scale := decoded(t, file, shrink), fmt.Sprintf("-scale 1/%d", shrink)
			if got.Layout != yCbCrLayout {
				t.Fatalf("%s: decoded as %+v", flags, got.Layout)
			}
			// libjpeg enlarges at rare ratios and tiny sizes by repeating samples, where we interpolate.
			if sampling != "1x1,2x2,1x1" {
				luma := *got
				luma.Layout, luma.Planes, luma.Subsampling = greyLayout, got.Planes[:1], image.Pt(1, 1)
				if d := largestDifference(t, &luma, djpeg(t, file, "-grayscale "+scale)); d > 1 {
					t.Errorf("%v %s %s: luma differs by %d", size, flags, scale, d)
				}
			}
			if i%len(samplings) < 4 && got.Width > 4 && shrink < 8 {
				if d := largestDifference(t, got.Convert(rgbLayout), djpeg(t, file, scale)); d > 3 {
					t.Errorf("%v %s %s: colour differs by %d", size, flags, scale, d)
				}
			}
		}
	}
}

func TestEverySamplingIsAsFaithfulAsInDjpeg(t *testing.T) {
	source := codectest.Scene(rgbLayout, 200, 136, 1)
	for _, sampling := range samplings {
		file := cjpeg(t, source, "-quality 95 -sample "+sampling)
		for _, shrink := range []int{1, 2, 4, 8} {
			want := reduced(source, shrink)
			ours := codectest.PSNR(decoded(t, file, shrink), want)
			theirs := codectest.PSNR(djpeg(t, file, fmt.Sprint("-scale 1/", shrink)), want)
			if ours < theirs-0.2 {
				t.Errorf("%s at 1/%d: %.2f dB from the source, but djpeg has %.2f", sampling, shrink, ours, theirs)
			}
		}
	}
}

// reduced returns the means of squares of pixels.
func reduced(m *raster.Image, side int) *raster.Image {
	out := raster.New(m.Layout, m.Width/side, m.Height/side)
	for i, p := range out.Planes {
		for at := range p.Pix {
			sum := side * side / 2
			for j := range side * side {
				sum += int(m.Planes[i].Row(at/p.Width*side + j/side)[at%p.Width*side+j%side])
			}
			p.Pix[at] = uint8(sum / (side * side))
		}
	}
	return out
}

func TestChromaStaysSubsampled(t *testing.T) {
	for _, test := range []struct {
		sampling string
		shrink   int
		want     image.Point
	}{
		{"2x2", 1, image.Pt(2, 2)},
		{"2x2", 2, image.Pt(1, 1)},
		{"2x1", 4, image.Pt(2, 1)},
		{"2x2,2x1,2x1", 1, image.Pt(1, 2)},
		{"2x2,1x1,1x2", 1, image.Pt(1, 1)},
	} {
		file := cjpeg(t, textured(rgbLayout, 35, 21, 1), "-sample "+test.sampling)
		if got := decoded(t, file, test.shrink).Subsampling; got != test.want {
			t.Errorf("%s at 1/%d: subsampling %v, want %v", test.sampling, test.shrink, got, test.want)
		}
	}
}

// The picture is large enough to be divided among the cores, or pipelined.
func TestEveryCodingGivesTheSamePixels(t *testing.T) {
	source := textured(rgbLayout, 1003, 801, 2)
	want := decoded(t, cjpeg(t, source, ""), 1)
	if d := largestDifference(t, want.Convert(rgbLayout), djpeg(t, cjpeg(t, source, ""), "")); d > 3 {
		t.Errorf("differs from djpeg by %d", d)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, flags := range codings(t) {
		file := cjpeg(t, source, flags)
		for _, cores := range []int{1, 4} {
			runtime.GOMAXPROCS(cores)
			if d := largestDifference(t, decoded(t, file, 1), want); d > 0 {
				t.Errorf("%q on %d cores differs by %d", flags, cores, d)
			}
		}
	}
}

func TestColourSpacesAgreeWithPillow(t *testing.T) {
	const adobe = segment.APP0 + 14
	source := textured(rgbLayout, 37, 29, 3)
	inks := encoded(t, codectest.Scene(cmykLayout, 37, 29, 3), 90, 0)
	for name, test := range map[string]struct {
		file []byte
		want raster.Layout
	}{
		"grey":                 {cjpeg(t, source, "-grayscale"), greyLayout},
		"grey that claims 2x2": {cjpeg(t, source, "-grayscale -sample 2x2 -restart 2B"), greyLayout},
		"YCbCr without JFIF":   {without(cjpeg(t, source, ""), segment.APP0), yCbCrLayout},
		"RGB by Adobe":         {cjpeg(t, source, "-rgb"), rgbLayout},
		"RGB by its ids":       {without(cjpeg(t, source, "-rgb"), adobe), rgbLayout},
		"subsampled RGB":       {cjpeg(t, source, "-rgb -sample 2x2"), rgbLayout},
		"CMYK":                 {inks, cmykLayout},
		"CMYK without Adobe":   {without(inks, adobe), cmykLayout},
		"YCCK":                 {patched(inks, adobe, func(s *segment.Segment) { s.Body[11] = 2 }), cmykLayout},
	} {
		got, want := decoded(t, test.file, 1), codectest.Pillow(t, testenv.Write(t, "in.jpg", test.file))[0]
		if psnr := codectest.PSNR(got, want); got.Layout != test.want || psnr < 50 {
			t.Errorf("%s: %+v, %.1f dB from Pillow", name, got.Layout, psnr)
		}
	}
}

func TestHarmlessFlawsChangeNothing(t *testing.T) {
	file := cjpeg(t, textured(rgbLayout, 45, 38, 4), "-restart 1")
	end := len(file) - 2
	for name, flawed := range map[string][]byte{
		"no end marker":       file[:end],
		"half an end marker":  file[:end+1],
		"trailing bytes":      slices.Concat(file, []byte("\x00\xff\xd8trailer")),
		"bytes before end":    slices.Concat(file[:end], []byte{1, 2, 3}, file[end:]),
		"fill before end":     slices.Concat(file[:end], []byte{0xff, 0xff}, file[end:]),
		"restart before end":  slices.Concat(file[:end], []byte{0xff, 0xd2}, file[end:]),
		"cut segment at end":  slices.Concat(file[:end], []byte{0xff, 0xfe, 0, 9, 'c'}),
		"stray header bytes":  slices.Concat(file[:20], []byte{0, 7}, file[20:]),
		"Motion JPEG":         without(file, segment.DHT),
		"zeroed band in scan": patched(file, segment.SOS, func(s *segment.Segment) { clear(s.Body[7:]) }),
		"one id for all": patched(
			patched(file, segment.SOF0, func(s *segment.Segment) { s.Body[9], s.Body[12] = 1, 1 }),
			segment.SOS, func(s *segment.Segment) { s.Body[3], s.Body[5] = 1, 1 }),
	} {
		if got, err := tryDecode(t, flawed, 1); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if largestDifference(t, got, decoded(t, file, 1)) > 0 {
			t.Errorf("%s: the pixels changed", name)
		}
	}
}

func TestProgressionMayStopEarly(t *testing.T) {
	file := cjpeg(t, textured(rgbLayout, 40, 40, 5), scanScript(t, "0 1 2: 0 0 0 0; 0: 1 63 0 1;"))
	if d := largestDifference(t, decoded(t, file, 1), decoded(t, turbo(t, file, "jpegtran"), 1)); d > 0 {
		t.Errorf("differs by %d from the same coefficients in one scan", d)
	}
}

func TestDecodeStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, effort := range []int{0, 9} {
		picture, err := Codec.Open(encoded(t, textured(rgbLayout, 40, 40, 1), 80, effort))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := codec.First(picture.Decode(ctx, 1)); !errors.Is(err, context.Canceled) {
			t.Errorf("effort %d: got %v", effort, err)
		}
	}
}

func TestSequentialDecodeHoldsFewCoefficients(t *testing.T) {
	const side = 2000
	file := cjpeg(t, raster.New(rgbLayout, side, side), "")
	if n := allocated(func() { decoded(t, file, 8) }); n > side*side/2 {
		t.Errorf("allocated %d bytes, where all coefficients take %d", n, 3*side*side)
	}
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestCorpus(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Corpus(t, ""), "*.jpg"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d files: %v", len(paths), err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file := testenv.Read(t, path)
			_, frames := codectest.Decode(t, Codec, file)
			if d := largestDifference(t, frames[0].Convert(rgbLayout), djpeg(t, file, "")); d > 4 {
				t.Errorf("differs from djpeg by %d", d)
			}
			assertSameCoefficients(t, transformed(t, file, Transformation{}, 9), file)
		})
	}
}
