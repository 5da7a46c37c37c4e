package png

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/adler32"
	"image"
	stdpng "image/png"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

var (
	usual = codec.Options{Effort: codec.DefaultEffort}
	rgb   = raster.Layout{Model: raster.RGB}
	rgba  = raster.Layout{Model: raster.RGB, Alpha: true}
)

var layouts = []raster.Layout{
	{Model: raster.Bilevel},
	{Model: raster.Indexed},
	{Model: raster.Indexed, Alpha: true},
	{Model: raster.Grey},
	{Model: raster.Grey, Alpha: true},
	{Model: raster.Grey, Deep: true},
	{Model: raster.Grey, Alpha: true, Deep: true},
	rgb,
	rgba,
	{Model: raster.RGB, Deep: true},
	{Model: raster.RGB, Alpha: true, Deep: true},
}

func write(tb testing.TB, frames ...*raster.Image) []byte {
	tb.Helper()
	return codectest.Encode(tb, Codec, codectest.Describe(frames...), usual, frames...)
}

// samples returns every pixel as 16-bit RGBA.
func samples(m *raster.Image) []byte {
	m = m.Convert(raster.Layout{Model: raster.RGB, Alpha: true, Deep: true})
	all := make([]byte, 8*m.Width*m.Height)
	for y := range m.Height {
		m.PackRow(all[8*m.Width*y:][:8*m.Width], y)
	}
	return all
}

func wantSame(tb testing.TB, what string, got, want *raster.Image) {
	tb.Helper()
	if got.Size() != want.Size() || !bytes.Equal(samples(got), samples(want)) {
		tb.Errorf("%s: the pixels differ (%.1f dB)", what, codectest.PSNR(got, want))
	}
}

func TestEveryLayoutSurvivesWriting(t *testing.T) {
	var paths []string
	for _, layout := range layouts {
		for _, size := range []image.Point{{1, 1}, {2, 9}, {13, 3}, {67, 41}} {
			name := fmt.Sprintf("%+v at %v", layout, size)
			view := image.Rectangle{Max: size}.Add(image.Pt(3, 1))
			m := codectest.Scene(layout, size.X+5, size.Y+2, 1).Crop(view)
			file := write(t, m)
			_, frames := codectest.Decode(t, Codec, file)
			if frames[0].Layout != layout {
				t.Errorf("%s came back as %+v", name, frames[0].Layout)
			}
			wantSame(t, name, frames[0], m)
			std, err := stdpng.Decode(bytes.NewReader(file))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			wantSame(t, name+" in image/png", rastertest.FromStd(std), m)
			paths = append(paths, testenv.Write(t, "still.png", file))
		}
	}
	testenv.Run(t, "pngcheck", paths...)
}

func TestPaletteTakesTheLeastDepth(t *testing.T) {
	for used, depth := range map[int]byte{1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 16: 4, 17: 8, 256: 8} {
		m := codectest.Scene(raster.Layout{Model: raster.Indexed, Alpha: true}, 37, 9, 1)
		for i := range m.Planes[0].Pix {
			m.Planes[0].Pix[i] = uint8(i % used)
		}
		file := write(t, m)
		if got := file[24]; got != depth {
			t.Errorf("%d colours take %d bits, want %d", used, got, depth)
		}
		_, frames := codectest.Decode(t, Codec, file)
		wantSame(t, fmt.Sprint(used, " colours"), frames[0], m)
	}
}

func TestBandsJoinIntoOneStream(t *testing.T) {
	m := codectest.Scene(rgb, 700, 1100, 2)
	for _, plane := range m.Planes {
		clear(plane.Pix[700*300 : 700*800]) // a flat band between grainy ones
	}
	sizes := map[int]int{}
	for _, effort := range []int{codec.DefaultEffort, 0, 1, 7} {
		file := codectest.Encode(t, Codec, codectest.Describe(m), codec.Options{Effort: effort}, m)
		std, err := stdpng.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatalf("effort %d: %v", effort, err)
		}
		wantSame(t, "image/png", rastertest.FromStd(std), m)
		_, frames := codectest.Decode(t, Codec, file)
		wantSame(t, "our decoder", frames[0], m)
		sizes[effort] = len(file)
	}
	if sizes[0] <= sizes[1] || sizes[1] <= sizes[7] {
		t.Errorf("more effort should give fewer bytes: %v", sizes)
	}
	want := write(t, m)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !bytes.Equal(write(t, m), want) {
		t.Error("the file depends on the number of cores")
	}
}

func TestJoinAdler(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	data := noise(random, 200_000)
	for _, cut := range []int{0, 1, 65521, 100_000, len(data)} {
		got := joinAdler(adler32.Checksum(data[:cut]), adler32.Checksum(data[cut:]), len(data)-cut)
		if want := adler32.Checksum(data); got != want {
			t.Errorf("cut at %d: got %08x, want %08x", cut, got, want)
		}
	}
}

func noise(random *rand.Rand, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = uint8(random.Uint32())
	}
	return data
}

// patched returns a copy of m with a part of another scene in it.
func patched(m *raster.Image, region image.Rectangle) *raster.Image {
	canvas := raster.NewCanvas(m.Layout, m.Width, m.Height)
	canvas.Draw(m, image.Point{}, false)
	canvas.Draw(codectest.Scene(m.Layout, region.Dx(), region.Dy(), 9), region.Min, false)
	return canvas.Snapshot()
}

func TestAnimationKeepsEveryFrame(t *testing.T) {
	for _, layout := range []raster.Layout{rgb, rgba, {Model: raster.Grey, Deep: true}} {
		first, region := codectest.Scene(layout, 40, 30, 1), image.Rect(5, 7, 20, 12)
		second := patched(first, region)
		frames := []*raster.Image{first, second, second, codectest.Scene(layout, 40, 30, 2)}
		header := codectest.Describe(frames...)
		header.Plays = 3
		for i, delay := range []time.Duration{0, 33 * time.Millisecond, time.Second / 30, 90 * time.Second} {
			header.Frames[i].Delay = delay
		}
		file := codectest.Encode(t, Codec, header, usual, frames...)

		got, decoded := codectest.Decode(t, Codec, file)
		if got.Plays != 3 || !slices.Equal(got.Frames, header.Frames) {
			t.Errorf("got %+v, want %+v", got, header)
		}
		var regions []string
		for _, c := range chunks(file) {
			if c.kind() == "fcTL" {
				regions = append(regions, fmt.Sprint(uint32At(c.data(), 1), "x", uint32At(c.data(), 2)))
			}
		}
		if got := strings.Join(regions, " "); got != "40x30 15x5 1x1 40x30" {
			t.Errorf("the stored frames measure %s", got)
		}
		path := testenv.Write(t, "animation.png", file)
		testenv.Run(t, "pngcheck", path)
		pillow := codectest.Pillow(t, path)
		for i, m := range frames {
			wantSame(t, fmt.Sprint("frame ", i), decoded[i], m)
			if psnr := codectest.PSNR(pillow[i], m); !math.IsInf(psnr, 1) {
				t.Errorf("%+v: Pillow sees frame %d at %.1f dB", layout, i, psnr)
			}
		}
	}
}

func TestAnimationOfDifferentPalettes(t *testing.T) {
	first := codectest.Scene(raster.Layout{Model: raster.Indexed, Alpha: true}, 20, 10, 1)
	second := *first
	second.Palette = slices.Clone(first.Palette)
	slices.Reverse(second.Palette)
	_, frames := codectest.Decode(t, Codec, write(t, first, &second))
	wantSame(t, "first", frames[0], first)
	wantSame(t, "second", frames[1], &second)
}

func TestFraction(t *testing.T) {
	for delay, want := range map[time.Duration][2]uint16{
		0:                        {0, 1000},
		time.Nanosecond:          {1, 60000},
		time.Second / 24:         {2500, 60000},
		65535 * time.Millisecond: {65535, 1000},
		65540 * time.Millisecond: {39324, 600},
		65535 * time.Second:      {65535, 1},
	} {
		if n, d := fraction(delay); [2]uint16{n, d} != want {
			t.Errorf("%v is %d/%d, want %v", delay, n, d, want)
		}
	}
}

func TestEncodeStops(t *testing.T) {
	m := codectest.Scene(rgb, 9, 9, 1)
	one := codectest.Frames(m)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Codec.Encode(cancelled, io.Discard, codectest.Describe(m), one, usual); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
	failing := codec.One(func() (*raster.Image, error) { return nil, codec.ErrTruncated })
	if _, err := Codec.Encode(t.Context(), io.Discard, codectest.Describe(m), failing, usual); !errors.Is(err, codec.ErrTruncated) {
		t.Errorf("with a failing source: %v", err)
	}
	if _, err := Codec.Encode(t.Context(), io.Discard, codectest.Describe(m, m), one, usual); err == nil {
		t.Error("a missing frame went unnoticed")
	}
	_, closed := io.Pipe()
	closed.Close()
	if _, err := Codec.Encode(t.Context(), closed, codectest.Describe(m), one, usual); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("with a failing writer: %v", err)
	}
}
