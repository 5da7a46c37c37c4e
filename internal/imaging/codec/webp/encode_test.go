package webp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

func TestLosslessIsExactEvenUnderTransparency(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for i := range 22 {
		m := cutout(1+random.IntN(1+4*i), 1+random.IntN(1+4*i), uint64(i))
		m = m.Convert([]raster.Layout{rgba, rgb}[i/11])
		file := write(t, codec.Options{Lossless: true, Effort: i%11 - 1}, m)
		webpinfo(t, file)
		if got := read(t, file); got.Layout != m.Layout || !bytes.Equal(packed(got), packed(m)) || !bytes.Equal(packed(dwebp(t, file)), packed(m)) {
			t.Errorf("%v %+v is not exact", m.Size(), m.Layout)
		}
	}
}

func TestLossyIsAsCloseAsCwebps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for i := range 44 {
		m := cutout(1+random.IntN(1+4*i), 1+random.IntN(1+4*i), uint64(i))
		layout := raster.Layout{Model: []raster.Model{raster.RGB, raster.YCbCr}[i%2], Alpha: i%4 < 2}
		m = m.Convert(layout).Subsample(image.Pt(1+random.IntN(2), 1+random.IntN(2)))
		file := write(t, codec.Options{Quality: 90, Effort: i%11 - 1}, m)
		webpinfo(t, file)
		got, theirs := dwebp(t, file), dwebp(t, testenv.Read(t, cwebp(t, m, "-q 90")))
		if dB, want := codectest.PSNR(got, m), min(codectest.PSNR(theirs, m)-2, 40); dB < want || m.Alpha && !sameAlpha(got, m) {
			t.Errorf("%v %+v at effort %d: %.1f dB, want %.1f and the same alpha", m.Size(), layout, i%11-1, dB, want)
		}
	}
}

func TestMasksAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	glyph := make([]uint8, 13*17)
	for i := range glyph {
		glyph[i] = uint8(random.IntN(256))
	}
	for name, opacity := range map[string]func(x, y int) uint8{
		"opaque":      func(_, _ int) uint8 { return 255 },
		"transparent": func(_, _ int) uint8 { return 0 },
		"disc":        func(x, y int) uint8 { return clampByte((9000 - x*x - y*y) / 9) },
		"text":        func(x, y int) uint8 { return glyph[y%17*13+x%13] },
		"noise":       func(_, _ int) uint8 { return uint8(random.IntN(256)) },
		"rare levels": func(_, _ int) uint8 { return uint8(3 * random.ExpFloat64()) },
	} {
		for _, size := range []image.Point{{1, 1}, {1, 300}, {300, 1}, {400, 330}} {
			m := paint(rgba, size.X, size.Y, func(plane, x, y int) uint8 { return uint8(plane/3) * opacity(x, y) })
			file := write(t, lossy, m)
			if !sameAlpha(dwebp(t, file), m) || !sameAlpha(read(t, file), m) {
				t.Errorf("%s at %v changed", name, size)
			}
			if size.X < 400 {
				continue
			}
			if theirs := len(testenv.Read(t, cwebp(t, m, "-q 90 -m 2"))); len(file) > theirs*5/4+200 {
				t.Errorf("%s takes %d bytes, and %d from cwebp", name, len(file), theirs)
			}
		}
	}
}

func TestOpaqueAlphaStaysDeclared(t *testing.T) {
	m := codectest.Scene(rgb, 9, 9, 1).Convert(rgba)
	for name, options := range everyEncoder {
		for _, file := range [][]byte{write(t, options, m), described(t, options, m), write(t, options, m, m)} {
			if webpinfo(t, file); !sameAlpha(read(t, file), m) {
				t.Errorf("%s lost the alpha", name)
			}
		}
	}
}

func TestHiddenColoursNeitherCostNorTint(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	for _, edge := range []int{32, 37} {
		m := paint(rgba, 96, 96, func(plane, x, y int) uint8 {
			switch {
			case x < edge && y < edge:
				return []uint8{200, 40, 40, 255}[plane]
			case plane == 3:
				return 0
			}
			return uint8(random.IntN(256))
		})
		for _, options := range []codec.Options{lossy, lossyBest} {
			file := write(t, options, m)
			if off := largestDifference(dwebp(t, file), m); off > 6 || len(file) > 600 {
				t.Errorf("edge at %d, effort %d: off by %d in %d bytes", edge, options.Effort, off, len(file))
			}
		}
	}
}

// gen2brain/webp scrambles a picture whose rows are not adjacent.
func TestAViewEncodesLikeItsCopy(t *testing.T) {
	for name, options := range everyEncoder {
		for _, layout := range []raster.Layout{rgba, ycbcr} {
			whole := cutout(70, 50, 1).Convert(Codec.Accepts(layout, options))
			before := packed(whole)
			view := whole.Crop(image.Rect(7, 5, 48, 38))
			alone := paint(view.Layout, view.Width, view.Height, func(plane, x, y int) uint8 { return view.Planes[plane].Row(y)[x] })
			if !bytes.Equal(write(t, options, view), write(t, options, alone)) || !bytes.Equal(packed(whole), before) {
				t.Errorf("%s, %+v: the files differ, or the picture was changed", name, layout)
			}
		}
	}
}

// film has a change of scene, a repeat, small changes, and a patch that vanishes.
func film() []*raster.Image {
	scene := cutout(61, 45, 2)
	patched := func(r image.Rectangle, value uint8) *raster.Image {
		return paint(rgba, 61, 45, func(plane, x, y int) uint8 {
			if image.Pt(x, y).In(r) {
				return value
			}
			return scene.Planes[plane].Row(y)[x]
		})
	}
	return []*raster.Image{
		cutout(61, 45, 1), scene, scene, patched(image.Rect(60, 44, 61, 45), 255),
		patched(image.Rect(33, 21, 50, 40), 200), patched(image.Rect(3, 3, 12, 9), 0), scene,
	}
}

func TestPillowPlaysOurAnimations(t *testing.T) {
	for name, options := range everyEncoder {
		for _, layout := range []raster.Layout{rgba, ycbcr} {
			frames := film()
			for i, m := range frames {
				frames[i] = m.Convert(Codec.Accepts(layout, options)).Subsample(image.Pt(2, 2))
			}
			header := codectest.Describe(frames...)
			header.Plays = 3
			for i := range header.Frames {
				header.Frames[i].Delay = time.Duration(i*i) * 7 * time.Millisecond
			}
			file := codectest.Encode(t, Codec, header, options, frames...)
			webpinfo(t, file)
			path := testenv.Write(t, "film.webp", file)

			var timing []string
			for line := range strings.Lines(string(testenv.Run(t, "webpmux", "-info", path))) {
				if fields := strings.Fields(line); strings.Contains(line, "Loop Count") {
					timing = append(timing, fields[len(fields)-1])
				} else if len(fields) == 11 && fields[0] != "No.:" {
					timing = append(timing, fields[6])
				}
			}
			if got := strings.Join(timing, " "); got != "3 0 7 28 63 112 175 252" {
				t.Errorf("%s: the plays and delays are %s", name, got)
			}
			for i, got := range codectest.Pillow(t, path) {
				if dB := codectest.PSNR(got, frames[i]); dB < 33 || options.Lossless && largestDifference(got, frames[i]) > 0 {
					t.Errorf("%s, %+v: frame %d at %.1f dB", name, layout, i, dB)
				}
			}
		}
	}
}

func TestOnlyChangesAreStored(t *testing.T) {
	c, err := parse(write(t, lossless, film()[1:5]...))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []image.Rectangle{image.Rect(0, 0, 61, 45), image.Rect(0, 0, 1, 1), image.Rect(60, 44, 61, 45), image.Rect(32, 20, 61, 45)} {
		if got := c.frames[i].bounds(); got != want {
			t.Errorf("frame %d covers %v, want %v", i, got, want)
		}
	}
}

func TestNotes(t *testing.T) {
	m := codectest.Scene(rgb, 4, 4, 1)
	for i, method := range []int{2, 0, 1, 1, 2, 3, 3, 4, 5, 5, 5} {
		notes, err := Codec.Encode(t.Context(), io.Discard, codectest.Describe(m), codectest.Frames(m), codec.Options{Quality: 70, Effort: i - 1})
		if want := fmt.Sprint("WebP quality 70, method ", method); err != nil || !slices.Equal(notes, []string{want}) {
			t.Errorf("effort %d: %q, %v", i-1, notes, err)
		}
	}

	header := codectest.Describe(m, m)
	header.Plays, header.Frames[1].Delay = 1<<16, 5*time.Hour
	var file bytes.Buffer
	notes, err := Codec.Encode(t.Context(), &file, header, codectest.Frames(m, m), lossless)
	want := []string{
		"WebP lossless, method 2",
		"plays reduced to 65535, the most that WebP holds",
		"delays shortened to 16777215 ms, the most that WebP holds",
	}
	if err != nil || !slices.Equal(notes, want) {
		t.Errorf("got %q, %v", notes, err)
	}
	if got, _ := codectest.Decode(t, Codec, file.Bytes()); got.Plays != 65535 || got.Frames[1].Delay != 16777215*time.Millisecond {
		t.Errorf("read back %+v", got)
	}
}

func TestFramesMustMatchTheHeader(t *testing.T) {
	m := codectest.Scene(rgb, 4, 4, 1)
	for _, frames := range []codec.Frames{codectest.Frames(), codectest.Frames(m), codectest.Frames(m, m, m), codectest.Frames(raster.New(rgb, 5, 4), raster.New(rgb, 5, 4))} {
		if _, err := Codec.Encode(t.Context(), io.Discard, codectest.Describe(m, m), frames, lossy); !errors.Is(err, errWrongFrames) {
			t.Errorf("got %v", err)
		}
	}
}

func TestLongestSide(t *testing.T) {
	for name, options := range everyEncoder {
		m := cutout(Codec.MaxSide, 1, 1)
		if got := dwebp(t, write(t, options, m)); codectest.PSNR(got, m) < 35 {
			t.Errorf("%s: %.1f dB", name, codectest.PSNR(got, m))
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := cutout(9, 9, 1)
	for name, options := range everyEncoder {
		if _, err := Codec.Encode(ctx, io.Discard, codectest.Describe(m), codectest.Frames(m), options); !errors.Is(err, context.Canceled) {
			t.Errorf("encoding with %s: %v", name, err)
		}
	}
	for name, file := range fixtures(t) {
		picture, _ := Codec.Open(file)
		if _, err := codec.First(picture.Decode(ctx, 1)); !errors.Is(err, context.Canceled) {
			t.Errorf("decoding %s: %v", name, err)
		}
	}
}
