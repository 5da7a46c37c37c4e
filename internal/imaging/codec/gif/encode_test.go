package gif

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	stdgif "image/gif"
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
	"satchel/internal/testenv"
)

var (
	usual = codec.Options{Effort: codec.DefaultEffort}
	rgb   = raster.Layout{Model: raster.RGB}
	rgba  = raster.Layout{Model: raster.RGB, Alpha: true}
)

func write(tb testing.TB, frames ...*raster.Image) []byte {
	tb.Helper()
	return codectest.Encode(tb, Codec, codectest.Describe(frames...), usual, frames...)
}

func wantSame(tb testing.TB, what string, got, want []*raster.Image) {
	tb.Helper()
	if len(got) != len(want) {
		tb.Fatalf("%s: %d frames, want %d", what, len(got), len(want))
	}
	for i := range want {
		if psnr := codectest.PSNR(got[i], want[i]); !math.IsInf(psnr, 1) {
			tb.Fatalf("%s: frame %d differs (%.1f dB)", what, i, psnr)
		}
	}
}

func standard(tb testing.TB, file []byte) *stdgif.GIF {
	tb.Helper()
	g, err := stdgif.DecodeAll(bytes.NewReader(file))
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func TestStillsSurviveWriting(t *testing.T) {
	for _, layout := range []raster.Layout{
		{Model: raster.Bilevel}, {Model: raster.Grey}, {Model: raster.Indexed}, {Model: raster.Indexed, Alpha: true},
	} {
		for _, size := range []image.Point{{1, 1}, {7, 2}, {300, 200}} {
			m := codectest.Scene(layout, size.X+3, size.Y+1, 1).Crop(image.Rectangle{Max: size}.Add(image.Pt(2, 1)))
			file := write(t, m)
			header, frames := codectest.Decode(t, Codec, file)
			name := fmt.Sprintf("%+v at %v", layout, size)
			wantSame(t, name, frames, []*raster.Image{m})
			wantSame(t, name+" in image/gif", viewed(standard(t, file)), []*raster.Image{m})
			if want := (codec.Frame{Size: size, Layout: raster.Layout{Model: raster.Indexed, Alpha: layout.Alpha}}); header.Frames[0] != want {
				t.Errorf("%s is described as %+v", name, header.Frames[0])
			}
		}
	}
}

// sprites returns frames in which blocks of few colours come and go. With alpha
// some blocks are holes.
func sprites(random *rand.Rand, layout raster.Layout, count int) []*raster.Image {
	const width, height = 24, 18
	canvas := raster.NewCanvas(layout, width, height)
	frames := make([]*raster.Image, count)
	for i := range frames {
		for range random.IntN(4) {
			r := randomRegion(random, image.Pt(width, height))
			if random.IntN(3) == 0 {
				canvas.Clear(r)
				continue
			}
			block := raster.New(rgb, r.Dx(), r.Dy())
			for _, plane := range block.Planes {
				base := random.IntN(3)
				for j := range plane.Pix {
					plane.Pix[j] = uint8(80 * (base + random.IntN(2)))
				}
			}
			canvas.Draw(block, r.Min, false)
		}
		frames[i] = canvas.Snapshot()
	}
	return frames
}

func TestAnimationsSurviveWriting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		frames := sprites(random, []raster.Layout{rgb, rgba}[round%2], 2+random.IntN(20))
		file := write(t, frames...)
		name := fmt.Sprint("animation ", round)
		_, decoded := codectest.Decode(t, Codec, file)
		wantSame(t, name, decoded, frames)
		wantSame(t, name+" in image/gif", viewed(standard(t, file)), frames)
	}
}

func TestOtherProgramsPlayOurAnimations(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, layout := range []raster.Layout{rgb, rgba} {
		frames := sprites(random, layout, 60)
		if layout.Alpha { // holes must show even after an opaque start
			frames[0] = frames[5].Convert(rgb).Convert(rgba)
		}
		path := testenv.Write(t, "sprites.gif", write(t, frames...))
		wantSame(t, "Pillow", codectest.Pillow(t, path), frames)
		_, expanded := codectest.Decode(t, Codec, testenv.Run(t, "gifsicle", "--colors=255", "--unoptimize", path))
		wantSame(t, "gifsicle", expanded, frames)
	}
}

func TestOnlyChangesAreStored(t *testing.T) {
	first := codectest.Scene(rgb, 120, 90, 1)
	canvas := raster.NewCanvas(rgb, 120, 90)
	canvas.Draw(first, image.Point{}, false)
	region := image.Rect(30, 20, 40, 25)
	canvas.Draw(codectest.Scene(rgb, 10, 5, 2), region.Min, false)
	second := canvas.Snapshot()

	file := write(t, first, second, second)
	g := standard(t, file)
	if len(g.Image) != 3 || g.Image[1].Rect != region || g.Image[2].Rect != image.Rect(0, 0, 1, 1) {
		t.Errorf("%d frames, the second at %v", len(g.Image), g.Image[1].Rect)
	}
	header, frames := codectest.Decode(t, Codec, file)
	if psnr := codectest.PSNR(frames[2], second); psnr < 38 {
		t.Errorf("only %.1f dB", psnr)
	}
	if header.Frames[2].Layout.Alpha {
		t.Error("an opaque animation came back with alpha")
	}
}

func TestFramesThatFitStayExact(t *testing.T) {
	// After a quantised frame, even the pixels that did not change are wrong.
	rich := codectest.Scene(rgb, 64, 64, 1)
	canvas := raster.NewCanvas(rgb, 64, 64)
	canvas.Draw(rich.Crop(image.Rect(0, 0, 15, 15)), image.Point{}, false)
	plain := canvas.Snapshot()
	_, frames := codectest.Decode(t, Codec, write(t, rich, plain))
	wantSame(t, "after a quantised frame", frames[1:], []*raster.Image{plain})

	// All 256 colours change around one pixel that does not.
	first, second := raster.New(raster.Layout{}, 32, 16), raster.New(raster.Layout{}, 32, 16)
	for i := range first.Planes[0].Pix {
		first.Planes[0].Pix[i], second.Planes[0].Pix[i] = uint8(i), uint8(i+1)
	}
	second.Planes[0].Pix[100] = 100
	_, frames = codectest.Decode(t, Codec, write(t, first, second))
	wantSame(t, "with a full palette", frames, []*raster.Image{first, second})
}

func TestFileIsTheSameOnOneCore(t *testing.T) {
	var frames []*raster.Image
	for seed := range uint64(12) {
		frames = append(frames, codectest.Scene(rgba, 40, 30, seed))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	want := write(t, frames...)
	runtime.GOMAXPROCS(1)
	if !bytes.Equal(write(t, frames...), want) {
		t.Error("the file depends on the number of cores")
	}
}

func TestPartialAlphaIsThresholdedAndNoted(t *testing.T) {
	m := codectest.Scene(rgba, 60, 40, 1)
	var file bytes.Buffer
	notes, err := Codec.Encode(t.Context(), &file, codectest.Describe(m), codectest.Frames(m), codec.Options{Effort: 9})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"reduced", "partial transparency", "effort is ignored"} {
		if !strings.Contains(strings.Join(notes, "\n"), want) {
			t.Errorf("no note says %q: %q", want, notes)
		}
	}
	_, frames := codectest.Decode(t, Codec, file.Bytes())
	for i, got := range frames[0].Convert(rgba).Planes[3].Pix {
		if was := m.Planes[3].Pix[i]; got != was/128*255 {
			t.Fatalf("alpha %d became %d", was, got)
		}
	}
	plain := codectest.Scene(raster.Layout{}, 9, 9, 1)
	if notes, _ := Codec.Encode(t.Context(), io.Discard, codectest.Describe(plain), codectest.Frames(plain), usual); notes != nil {
		t.Errorf("nothing was lost, yet: %q", notes)
	}
}

func TestPlaysAreCountedAsRepeats(t *testing.T) {
	m := codectest.Scene(raster.Layout{}, 4, 4, 1)
	// image/gif reports a missing extension as -1.
	for plays, repeats := range map[int]int{0: 0, 1: -1, 2: 1, 65536: 65535, 70000: 65535} {
		header := codectest.Describe(m, m)
		header.Plays = plays
		file := codectest.Encode(t, Codec, header, usual, m, m)
		if got := standard(t, file).LoopCount; got != repeats {
			t.Errorf("%d plays are stored as %d, want %d", plays, got, repeats)
		}
		if got, _ := codectest.Decode(t, Codec, file); got.Plays != min(plays, 65536) {
			t.Errorf("%d plays came back as %d", plays, got.Plays)
		}
	}
}

func TestDelaysAreRoundedWithoutDrift(t *testing.T) {
	const ms = time.Millisecond
	m := codectest.Scene(raster.Layout{}, 4, 4, 1)
	for _, test := range []struct {
		delays []time.Duration
		want   []int
		note   string
	}{
		{[]time.Duration{0, 10 * ms, 70 * ms}, []int{0, 1, 7}, ""},
		{slices.Repeat([]time.Duration{time.Second / 30}, 6), []int{3, 4, 3, 3, 4, 3}, "rounded"},
		{[]time.Duration{1, ms, 0, 49 * ms}, []int{1, 1, 0, 4}, "rounded"},
		{slices.Repeat([]time.Duration{time.Second / 60}, 3), []int{2, 2, 2}, "became 20 ms"},
		{[]time.Duration{time.Hour, 20 * ms}, []int{65535, 2}, "cut"},
	} {
		frames := slices.Repeat([]*raster.Image{m}, len(test.delays))
		header := codectest.Describe(frames...)
		for i, delay := range test.delays {
			header.Frames[i].Delay = delay
		}
		var file bytes.Buffer
		notes, err := Codec.Encode(t.Context(), &file, header, codectest.Frames(frames...), usual)
		if err != nil {
			t.Fatal(err)
		}
		if got := standard(t, file.Bytes()).Delay; !slices.Equal(got, test.want) {
			t.Errorf("%v became %v, want %v", test.delays, got, test.want)
		}
		if said := strings.Join(notes, "\n"); !strings.Contains(said, test.note) || (said == "") != (test.note == "") {
			t.Errorf("%v: the notes are %q", test.delays, notes)
		}
	}
}

func TestEncodeStops(t *testing.T) {
	m := codectest.Scene(rgb, 9, 9, 1)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Codec.Encode(cancelled, io.Discard, codectest.Describe(m), codectest.Frames(m), usual); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
	for name, frames := range map[string]codec.Frames{
		"too few":    codectest.Frames(m),
		"too many":   codectest.Frames(m, m, m),
		"other size": codectest.Frames(m, codectest.Scene(rgb, 8, 9, 1)),
		"failing":    codec.One(func() (*raster.Image, error) { return nil, codec.ErrTruncated }),
	} {
		if _, err := Codec.Encode(t.Context(), io.Discard, codectest.Describe(m, m), frames, usual); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestSlowFadeDoesNotStick(t *testing.T) {
	frames := make([]*raster.Image, 30)
	for i := range frames {
		frames[i] = codectest.Scene(rgb, 60, 40, 1)
		for j := range frames[i].Planes[0].Pix {
			frames[i].Planes[0].Pix[j] -= uint8(i)
		}
	}
	file := write(t, frames...)
	if g := standard(t, file); g.Image[1].Rect != image.Rect(0, 0, 1, 1) {
		t.Errorf("a change of one level redrew %v", g.Image[1].Rect)
	}
	_, decoded := codectest.Decode(t, Codec, file)
	squaredError := func(i int) float64 { return 3 * 255 * 255 / math.Pow(10, codectest.PSNR(decoded[i], frames[i])/10) }
	for i := range frames {
		if got, limit := squaredError(i), squaredError(0)+tolerance; got > limit {
			t.Errorf("frame %d has a squared error of %.1f, above %.1f", i, got, limit)
		}
	}
}
