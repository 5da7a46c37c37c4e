package jpeg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

var effortFlags = map[int]string{codec.DefaultEffort: "", 5: "", 6: "-optimize", 7: "-optimize", 8: "-progressive"}

func TestEncodeMatchesCjpegAtEveryQuality(t *testing.T) {
	source := textured(rgbLayout, 150, 101, 1)
	for quality := 1; quality <= 100; quality++ {
		effort := []int{codec.DefaultEffort, 5, 6, 7, 8}[quality%5]
		got := encoded(t, source, quality, effort)
		want := cjpeg(t, source, fmt.Sprintf("-baseline -quality %d %s", quality, effortFlags[effort]))
		assertAsGood(t, fmt.Sprintf("quality %d, effort %d", quality, effort), source, got, want)
		if Quality(got) != quality || Quality(want) != quality {
			t.Errorf("quality %d is read as %d from our file and %d from cjpeg's", quality, Quality(got), Quality(want))
		}
	}
}

// assertAsGood allows 3% more bytes and 0.2 dB less.
func assertAsGood(t *testing.T, name string, source *raster.Image, got, want []byte) {
	t.Helper()
	ours, theirs := codectest.PSNR(djpeg(t, got, ""), source), codectest.PSNR(djpeg(t, want, ""), source)
	if len(got)*100 > len(want)*103 || ours < theirs-0.2 {
		t.Errorf("%s: %d bytes at %.2f dB, against %d at %.2f", name, len(got), ours, len(want), theirs)
	}
}

func TestEncodeMatchesPillow(t *testing.T) {
	for _, layout := range []raster.Layout{greyLayout, rgbLayout, cmykLayout} {
		source, folder := textured(layout, 801, 603, 2), t.TempDir()
		var planes []byte
		for _, p := range source.Planes {
			planes = append(planes, p.Pix...)
		}
		testenv.Python(t, `
import sys
from PIL import Image
path, mode, folder = sys.argv[1:]
with open(path, "rb") as planes:
    picture = Image.merge(mode, [Image.frombytes("L", (801, 603), planes.read(801 * 603)) for _ in mode])
for effort in 0, 6, 8:
    picture.save(f"{folder}/{effort}.jpg", quality=85, optimize=effort >= 6, progressive=effort >= 8)
`, testenv.Write(t, "planes", planes), layout.Mode(), folder)
		for _, effort := range []int{0, 6, 8} {
			want := testenv.Read(t, filepath.Join(folder, fmt.Sprint(effort, ".jpg")))
			assertAsGood(t, fmt.Sprint(layout.Mode(), " at effort ", effort), source, encoded(t, source, 85, effort), want)
		}
	}
}

func TestEncodeAtEverySize(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range 60 {
		size, layout := seededSize(random, i), []raster.Layout{greyLayout, rgbLayout, yCbCrLayout, cmykLayout}[i%4]
		// The source is a view, whose rows are not adjacent.
		source := codectest.Scene(layout, 120, 120, uint64(i)).
			Subsample(image.Pt(1+random.IntN(2), 1+random.IntN(2))).
			Crop(image.Rectangle{Max: size}.Add(image.Pt(2, 4)))
		file := encoded(t, source, 95, 0)
		if psnr := codectest.PSNR(djpeg(t, file, ""), source); psnr < 37 {
			t.Errorf("%v %+v: %.1f dB", size, layout, psnr)
		}
		assertSameCoefficients(t, encoded(t, source, 95, []int{6, 8, 9}[i%3]), file)
	}
}

func TestEncodeExtremes(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for name, sample := range map[string]func(x, y int) int{
		"noise":        func(int, int) int { return random.IntN(2) },
		"chequers":     func(x, y int) int { return (x + y) % 2 },
		"block edges":  func(x, _ int) int { return x / 4 % 2 },
		"whole blocks": func(x, _ int) int { return x / 8 % 2 },
	} {
		source := raster.New(greyLayout, 128, 96)
		for i := range source.Planes[0].Pix {
			source.Planes[0].Pix[i] = uint8(255 * sample(i%128, i/128))
		}
		for _, effort := range []int{0, 6, 8} {
			file := encoded(t, source, 100, effort)
			if ours, theirs := largestDifference(t, decoded(t, file, 1), source), largestDifference(t, djpeg(t, file, ""), source); max(ours, theirs) > 1 {
				t.Errorf("%s at effort %d: off by %d, and by %d in djpeg", name, effort, ours, theirs)
			}
		}
	}
}

func TestEncodeTheLongestSides(t *testing.T) {
	for _, size := range []image.Point{{Codec.MaxSide, 17}, {1, Codec.MaxSide}} {
		source := raster.New(rgbLayout, size.X, size.Y)
		for _, effort := range []int{0, 8} {
			file := encoded(t, source, 90, effort)
			if d := largestDifference(t, djpeg(t, file, ""), source); d > 1 || decoded(t, file, 1).Size() != size {
				t.Errorf("%v at effort %d: off by %d", size, effort, d)
			}
		}
	}
}

func TestEncodeGivesTheSameBytesOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	source := textured(rgbLayout, 900, 900, 5)
	for _, effort := range []int{0, 6, 8} {
		runtime.GOMAXPROCS(1)
		want := encoded(t, source, 80, effort)
		runtime.GOMAXPROCS(5)
		if !bytes.Equal(encoded(t, source, 80, effort), want) {
			t.Errorf("effort %d differs", effort)
		}
	}
}

func encodeTo(ctx context.Context, w io.Writer, m *raster.Image, options codec.Options) ([]string, error) {
	return Codec.Encode(ctx, w, codectest.Describe(m), codectest.Frames(m), options)
}

func TestEncodeNamesItsSettings(t *testing.T) {
	for options, want := range map[codec.Options]string{
		{Quality: 85, Effort: codec.DefaultEffort}: "JPEG quality 85, standard Huffman tables",
		{Quality: math.MaxInt, Effort: 6}:          "JPEG quality 100, optimised Huffman tables",
		{Quality: 0, Effort: 8}:                    "JPEG quality 1, progressive, optimised Huffman tables",
	} {
		if notes, err := encodeTo(t.Context(), io.Discard, raster.New(greyLayout, 1, 1), options); err != nil || !slices.Equal(notes, []string{want}) {
			t.Errorf("%+v: got %q, %v", options, notes, err)
		}
	}
}

func TestEncodeReportsFailures(t *testing.T) {
	source := textured(rgbLayout, 40, 40, 1)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	reader, closed := io.Pipe()
	reader.CloseWithError(os.ErrClosed)
	for _, effort := range []int{0, 8} {
		options := codec.Options{Quality: 80, Effort: effort}
		if _, err := encodeTo(cancelled, io.Discard, source, options); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled at effort %d: got %v", effort, err)
		}
		if _, err := encodeTo(t.Context(), closed, source, options); !errors.Is(err, os.ErrClosed) {
			t.Errorf("closed writer at effort %d: got %v", effort, err)
		}
	}
}

func TestAccepts(t *testing.T) {
	for layout, want := range map[raster.Layout]raster.Layout{
		{Model: raster.Bilevel}:                       greyLayout,
		{Model: raster.Grey, Alpha: true, Deep: true}: greyLayout,
		{Model: raster.Indexed, Alpha: true}:          rgbLayout,
		{Model: raster.RGB, Deep: true}:               rgbLayout,
		{Model: raster.YCbCr, Alpha: true}:            yCbCrLayout,
		cmykLayout:                                    cmykLayout,
	} {
		if got := Codec.Accepts(layout, codec.Options{}); got != want {
			t.Errorf("%+v: got %+v, want %+v", layout, got, want)
		}
	}
}
