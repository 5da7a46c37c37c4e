package avif

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

var deepRGB = raster.Layout{Model: raster.RGB, Deep: true}

func TestVariantsAgreeWithPillowAndAvifdec(t *testing.T) {
	opaque := writePNG(t, codectest.Scene(deepRGB, 128, 128, 1))
	odd := writePNG(t, codectest.Scene(deepRGB, 67, 45, 2))
	translucent := writePNG(t, codectest.Scene(rgba, 128, 128, 3))
	variants := []struct {
		args, input, mode string
		deep              bool
	}{
		{"-d 8 -y 420", odd, "RGB", false},
		{"-d 8 -y 422", odd, "RGB", false},
		{"-d 8 -y 444", odd, "RGB", false},
		{"-d 8 -y 400", odd, "L", false},
		{"-d 8 -y 400 -r limited", odd, "L", false},
		{"-d 8 -y 420 -r limited", odd, "RGB", false},
		{"-d 8 -y 420 -r limited --cicp 1/1/1", odd, "RGB", false},
		{"-d 8 -y 444 --cicp 1/13/0", odd, "RGB", false},
		{"-d 8 -y 444 --cicp 1/13/4", odd, "RGB", false},
		{"-d 8 -y 444 --cicp 1/13/7", odd, "RGB", false},
		{"-d 8 -y 444 --cicp 1/13/8", odd, "RGB", false},
		{"-d 8 -y 444 --cicp 12/13/12", odd, "RGB", false},
		{"-d 10 -y 420 --cicp 9/16/9", odd, "RGB", true},
		{"-d 10 -y 400", odd, "I;16", true},
		{"-d 12 -y 422 -r limited", odd, "RGB", true},
		{"-d 8 -y 420", translucent, "RGBA", false},
		{"-d 8 -y 400", translucent, "LA", false},
		{"-d 8 -y 444 --premultiply", translucent, "RGBA", false},
		{"-d 10 -y 444 --premultiply", translucent, "RGBA", true},
		{"-d 8 -y 420 --grid 2x2", translucent, "RGBA", false},
		{"-d 10 -y 420 --grid 2x1", opaque, "RGB", true},
	}
	var paths []string
	var byAvifdec []*raster.Image
	for i, v := range variants {
		paths = append(paths, avifenc(t, v.args, v.input))
		byAvifdec = append(byAvifdec, avifdec(t, paths[i]))
	}
	byPillow := pillow(t, paths...)
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		for i, v := range variants {
			_, got := codectest.Decode(t, c, testenv.Read(t, paths[i]))
			if got[0].Mode() != v.mode || got[0].Deep != v.deep {
				t.Errorf("%s: the layout is %+v", v.args, got[0].Layout)
			}
			// The judges convert with libyuv, which clamps BT.709's weight for blue from 2.11 to 2.
			atLeast := 45.0
			if strings.Contains(v.args, "1/1/1") {
				atLeast = 42
			}
			codectest.WantLike(t, v.args+" against Pillow", got[0], byPillow[i][0], atLeast)
			if !strings.Contains(v.args, "400 -r limited") { // avifdec leaves grey in limited range
				codectest.WantLike(t, v.args+" against avifdec", got[0], byAvifdec[i], atLeast)
			}
		}
	})
}

func TestHighDepthKeepsItsBits(t *testing.T) {
	want := codectest.Scene(deepRGB, 32, 32, 1)
	file := testenv.Read(t, avifenc(t, "-d 12 -y 444 --min 0 --max 0", writePNG(t, want)))
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		_, got := codectest.Decode(t, c, file)
		for i, plane := range got[0].Planes {
			for at, sample := range plane.Pix16 {
				if diff := math.Abs(float64(sample) - float64(want.Planes[i].Pix16[at])); diff > 2<<4 {
					t.Fatalf("a sample is off by %v in 65535", diff)
				}
			}
		}
	})
}

func TestSequenceHeaderStandsInForColr(t *testing.T) {
	input := writePNG(t, codectest.Scene(rgb, 48, 32, 1))
	for _, inputs := range [][]string{{input}, {input, input}} { // a reduced header, and a full one
		file := testenv.Read(t, avifenc(t, "-d 8 -y 420 -r limited --cicp 12/13/1", inputs...))
		eachEngine(t, func(t *testing.T, c *codec.Codec) {
			_, want := codectest.Decode(t, c, file)
			header, got := codectest.Decode(t, c, bytes.ReplaceAll(file, []byte("colrnclx"), []byte("freenclx")))
			codectest.WantLike(t, "without colr", got[0], want[0], math.Inf(1))
			if !bytes.Equal(header.Meta.ICC, icc.ForCICP(12, 13)) || header.Meta.ICC == nil {
				t.Error("Display P3 got no profile")
			}
		})
	}
}

func TestColourWithoutAProfileIsNamed(t *testing.T) {
	input := writePNG(t, codectest.Scene(rgb, 16, 16, 1))
	for cicp, want := range map[string][]string{
		"1/13/6": nil, "2/2/6": nil, "9/16/9": {"HDR colour signalling"}, "9/18/9": {"HDR colour signalling"}, "9/17/9": {"colour space signalling"},
	} {
		picture, err := Codec.Open(testenv.Read(t, avifenc(t, "--cicp "+cicp, input)))
		if err != nil || picture.Meta.ICC != nil || !slices.Equal(picture.Meta.Other, want) {
			t.Errorf("%s: got %+v, %v", cicp, picture, err)
		}
	}
}

func TestTransformsAreReportedNotApplied(t *testing.T) {
	stored := codectest.Scene(rgb, 48, 32, 1)
	input := writePNG(t, stored)
	var paths []string
	for angle := range 4 {
		for _, mirror := range []string{"", "--imir 0", "--imir 1"} {
			paths = append(paths, avifenc(t, fmt.Sprintf("-d 8 -y 444 --irot %d %s", angle, mirror), input))
		}
	}
	want := strings.Fields(string(testenv.Python(t, `
import sys
from PIL import Image
print(*(Image.open(path).getexif().get(274, 1) for path in sys.argv[1:]))`, paths...)))
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		for i, path := range paths {
			header, got := codectest.Decode(t, c, testenv.Read(t, path))
			if o := strconv.Itoa(int(header.Frames[0].Orientation)); o != want[i] {
				t.Errorf("file %d has the orientation %s, and %s in Pillow", i, o, want[i])
			}
			codectest.WantLike(t, "turned", got[0], stored, 38)
		}
		_, got := codectest.Decode(t, c, testenv.Read(t, avifenc(t, "-d 8 -y 444 --crop 5,2,21,10 --irot 1", input)))
		codectest.WantLike(t, "cropped", got[0], stored.Crop(image.Rect(5, 2, 26, 12)), 38)
	})
}

// interCoded returns a sequence of five frames with alpha, whose first and fourth are key frames.
func interCoded(t *testing.T) string {
	t.Helper()
	scene := codectest.Scene(rgba, 64, 32, 1)
	var inputs []string
	for i := range 5 {
		inputs = append(inputs, "--duration", strconv.Itoa(i+1), writePNG(t, scene.Crop(image.Rect(4*i, 0, 4*i+40, 32))))
	}
	return avifenc(t, "-d 8 -y 444 --timescale 50 --keyframe 3", inputs...)
}

func TestSequence(t *testing.T) {
	path := interCoded(t)
	want := codectest.Pillow(t, path)
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		header, got := codectest.Decode(t, c, testenv.Read(t, path))
		if len(got) != 5 {
			t.Fatalf("got %d frames", len(got))
		}
		for i, frame := range header.Frames {
			codectest.WantLike(t, fmt.Sprint("frame ", i), got[i], want[i], 48)
			if frame.Delay != time.Duration(i+1)*20*time.Millisecond {
				t.Errorf("frame %d lasts %v", i, frame.Delay)
			}
		}
	})
}

func TestRuns(t *testing.T) {
	for syncs, want := range map[string]string{"K": "0-1", "KK": "0-1 1-2", "K..K.": "0-1 0-3 3-5", "KK.": "0-1 1-3"} {
		var samples []heif.Sample
		for _, c := range syncs {
			samples = append(samples, heif.Sample{Sync: c == 'K'})
		}
		var got []string
		for start, end := range runs(samples) {
			got = append(got, fmt.Sprintf("%d-%d", start, end))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", syncs, got, want)
		}
	}
}

func TestLaterDamageSparesTheFirstFrame(t *testing.T) {
	file := testenv.Read(t, interCoded(t))
	parsed, err := heif.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	clear(parsed.Colour.Cells[0].Samples[2].Data)
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		picture, _ := c.Open(file)
		if _, err := codec.First(picture.Decode(t.Context(), 1)); err != nil {
			t.Error(err)
		}
		if codectest.FirstError(t.Context(), c, file) == nil {
			t.Error("a zeroed frame was passed over")
		}
	})
}

func TestCancelledDecode(t *testing.T) {
	file := testenv.Read(t, interCoded(t))
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		ctx, cancel := context.WithCancel(t.Context())
		picture, _ := c.Open(file)
		next, stop := iter.Pull2(picture.Decode(ctx, 1))
		defer stop()
		_, _, _ = next()
		cancel()
		if _, err, _ := next(); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestDamagedDataIsAnError(t *testing.T) {
	sound := write(t, on(embedded{}), codectest.Scene(rgba, 128, 96, 1))
	harms := map[string]func(f *heif.File){
		"all zeros":         func(f *heif.File) { clear(f.Colour.Cells[0].Samples[0].Data) },
		"zeros at the end":  func(f *heif.File) { data := f.Colour.Cells[0].Samples[0].Data; clear(data[len(data)/2:]) },
		"zeros after start": func(f *heif.File) { clear(f.Colour.Cells[0].Samples[0].Data[20:]) },
		"zeroed alpha":      func(f *heif.File) { clear(f.Alpha.Cells[0].Samples[0].Data) },
		"short item":        func(f *heif.File) { s := &f.Colour.Cells[0].Samples[0]; s.Data = s.Data[:len(s.Data)/2] },
		"coded too large": func(f *heif.File) {
			f.Alpha, f.Colour.Size, f.Colour.Cells[0].Size = nil, image.Pt(8, 8), image.Pt(8, 8)
		},
	}
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		for name, harm := range harms {
			f, _ := heif.Read(slices.Clone(sound))
			harm(f)
			var file bytes.Buffer
			if err := f.Write(&file); err != nil {
				t.Fatal(err)
			}
			if codectest.FirstError(t.Context(), c, file.Bytes()) == nil {
				t.Errorf("%s: no error", name)
			}
		}
		cut := sound[:len(sound)-1]
		if _, err := c.Open(cut); err != nil {
			t.Errorf("a file cut in its data is not described: %v", err)
		}
		if err := codectest.FirstError(t.Context(), c, cut); !errors.Is(err, codec.ErrTruncated) {
			t.Errorf("cut: got %v", err)
		}
		if err := codectest.FirstError(t.Context(), c, append(slices.Clone(sound), "trailing bytes"...)); err != nil {
			t.Errorf("trailing bytes: %v", err)
		}
	})
}

func smallFiles(tb testing.TB) [][]byte {
	tb.Helper()
	m := codectest.Scene(rgba, 8, 6, 1)
	var files [][]byte
	for _, frames := range [][]*raster.Image{{m}, {m.Convert(grey), m.Convert(grey)}} {
		files = append(files, codectest.Encode(tb, on(embedded{}), codectest.Describe(frames...), usual, frames...))
	}
	return files
}

func TestDamage(t *testing.T) {
	files := smallFiles(t)
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		for _, file := range files {
			codectest.Damage(t, c, file)
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, file := range smallFiles(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) { codectest.Survive(t, Codec, file) })
}

func TestCorpus(t *testing.T) {
	var rows [][]string
	var paths []string
	for line := range strings.Lines(string(testenv.Read(t, testenv.Corpus(t, "expected.tsv")))) {
		if row := strings.Fields(line); row[1] == "AVIF" {
			rows, paths = append(rows, row), append(paths, testenv.Corpus(t, row[0]))
		}
	}
	judged := pillow(t, paths...)
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		for i, row := range rows {
			header, frames := codectest.Decode(t, c, testenv.Read(t, paths[i]))
			m := frames[0]
			got := fmt.Sprint(m.Width, m.Height, len(frames), m.Alpha, header.Meta.ICC != nil)
			if want := strings.Join(append(row[2:6:6], row[7]), " "); got != want {
				t.Errorf("%s: got %s, want %s", row[0], got, want)
			}
			for j, frame := range frames {
				codectest.WantLike(t, fmt.Sprint(row[0], " frame ", j), frame, judged[i][j], 44)
			}
		}
	})
}
