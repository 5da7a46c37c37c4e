package avif

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

func write(t *testing.T, c *codec.Codec, frames ...*raster.Image) []byte {
	t.Helper()
	return codectest.Encode(t, c, codectest.Describe(frames...), usual, frames...)
}

func sameAlpha(a, b *raster.Image) bool {
	alphaA, alphaB := a.Convert(rgba).Planes[3], b.Convert(rgba).Planes[3]
	for y := range a.Height {
		if !bytes.Equal(alphaA.Row(y), alphaB.Row(y)) {
			return false
		}
	}
	return true
}

func TestStills(t *testing.T) {
	view := image.Rect(10, 6, 91, 67)
	ycbcr := raster.Layout{Model: raster.YCbCr}
	pictures := map[string]*raster.Image{
		"RGB":            codectest.Scene(rgb, 96, 64, 1),
		"odd sides":      codectest.Scene(rgb, 67, 45, 2),
		"one pixel":      codectest.Scene(rgba, 1, 1, 3),
		"straight alpha": codectest.Scene(rgba, 96, 64, 4),
		"grey":           codectest.Scene(grey, 96, 64, 5),
		"grey and alpha": codectest.Scene(raster.Layout{Alpha: true}, 96, 64, 6),
		"4:4:4":          codectest.Scene(ycbcr, 96, 64, 7),
		"4:2:0":          codectest.Scene(ycbcr, 95, 63, 8).Subsample(image.Pt(2, 2)),
		"view of RGBA":   codectest.Scene(rgba, 120, 80, 9).Crop(view),
		"view of grey":   codectest.Scene(grey, 120, 80, 10).Crop(view),
		"view of 4:2:0":  codectest.Scene(ycbcr, 120, 80, 11).Subsample(image.Pt(2, 2)).Crop(view),
	}
	names := slices.Sorted(maps.Keys(pictures))
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		var paths []string
		for _, name := range names {
			paths = append(paths, testenv.Write(t, "out.avif", write(t, c, pictures[name])))
		}
		for i, judged := range pillow(t, paths...) {
			name, want := names[i], pictures[names[i]]
			header, ours := codectest.Decode(t, c, testenv.Read(t, paths[i]))
			if got := header.Frames[0].Layout.Mode(); got != want.Mode() {
				t.Errorf("%s: read back as %s", name, got)
			}
			for reader, got := range map[string]*raster.Image{"Pillow": judged[0], "avifdec": avifdec(t, paths[i]), "us": ours[0]} {
				// Without alpha, so that colour wrongly divided by it shows.
				codectest.WantLike(t, name+" read by "+reader, got.Convert(rgb), want.Convert(rgb), 35)
				if !sameAlpha(got, want) {
					t.Errorf("%s read by %s: alpha is not exact", name, reader)
				}
			}
		}
	})
}

func TestAccepts(t *testing.T) {
	for from, want := range map[raster.Layout]raster.Layout{
		{Model: raster.Bilevel}:                      grey,
		{Model: raster.Grey, Deep: true}:             grey,
		{Model: raster.Indexed, Alpha: true}:         rgba,
		{Model: raster.CMYK}:                         rgb,
		{Model: raster.RGB, Alpha: true, Deep: true}: rgba,
		{Model: raster.YCbCr}:                        {Model: raster.YCbCr},
	} {
		if got := Codec.Accepts(from, usual); got != want {
			t.Errorf("%+v: got %+v", from, got)
		}
	}
}

func TestQualityAndEffort(t *testing.T) {
	m := codectest.Scene(rgb, 48, 32, 1)
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		encode := func(quality, effort int) (file []byte, note string) {
			var w bytes.Buffer
			notes, err := c.Encode(t.Context(), &w, codectest.Describe(m), codectest.Frames(m),
				codec.Options{Quality: quality, Effort: effort})
			if err != nil {
				t.Fatal(err)
			}
			return w.Bytes(), strings.Join(notes, "; ")
		}
		fastest, fastNote := encode(70, 0)
		slowest, slowNote := encode(70, 9)
		if fastNote != "AVIF quality 70, speed 10" || slowNote != "AVIF quality 70, speed 0" {
			t.Errorf("notes %q and %q", fastNote, slowNote)
		}
		if len(slowest) >= len(fastest) {
			t.Errorf("speed 0 gave %d bytes and speed 10 gave %d", len(slowest), len(fastest))
		}
		worst, _ := encode(1, 0)
		best, _ := encode(100, 0)
		if len(worst) >= len(fastest) || len(fastest) >= len(best) {
			t.Errorf("qualities 1, 70 and 100 gave %d, %d and %d bytes", len(worst), len(fastest), len(best))
		}
	})
}

// artistEXIF has one tag, Artist, which is "Ann".
const artistEXIF = "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x3b\x00\x02\x00\x00\x00\x04Ann\x00\x00\x00\x00\x00"

const titleXMP = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">` +
	`<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="Walk"/></rdf:RDF></x:xmpmeta>`

func TestMetadataAndOrientation(t *testing.T) {
	profile := testenv.Python(t, `
import sys
from PIL import ImageCms
sys.stdout.buffer.write(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())`)
	set := meta.Set{EXIF: []byte(artistEXIF), XMP: []byte(titleXMP), ICC: profile}
	m := codectest.Scene(rgba, 24, 16, 1)
	c := on(embedded{})
	var paths, want []string
	for _, frames := range [][]*raster.Image{{m}, {m, m}} {
		for o := raster.Upright; o <= raster.Turn90; o++ {
			header := codectest.Describe(frames...)
			header.Meta, header.Frames[0].Orientation = set, o
			file := codectest.Encode(t, c, header, usual, frames...)
			if got, _ := codectest.Decode(t, c, file); !reflect.DeepEqual(got.Meta, set) || got.Frames[0].Orientation != o {
				t.Errorf("orientation %d in %d frames: read %d and %v", o, len(frames), got.Frames[0].Orientation, got.Meta)
			}
			paths = append(paths, testenv.Write(t, "out.avif", file))
			want = append(want, fmt.Sprintf("%d Ann %d %d", o, len(titleXMP), len(profile)))
		}
	}
	got := testenv.Python(t, `
import sys
from PIL import Image
for image in map(Image.open, sys.argv[1:]):
    exif = image.getexif()
    print(exif.get(274, 1), exif[315], len(image.info["xmp"]), len(image.info["icc_profile"]))`, paths...)
	if lines := strings.Split(strings.TrimSpace(string(got)), "\n"); !slices.Equal(lines, want) {
		t.Errorf("Pillow read %q, want %q", lines, want)
	}
	tags := testenv.Run(t, "exiftool", "-q", "-T", "-Artist", "-Label", "-ColorSpaceData", "-Warning", paths[0], paths[8])
	if want := strings.Repeat("Ann\tWalk\tRGB\t-\n", 2); string(tags) != want {
		t.Errorf("exiftool read %q", tags)
	}
}

func TestAnimation(t *testing.T) {
	a, b := codectest.Scene(rgba, 50, 34, 1), codectest.Scene(rgba, 50, 34, 2)
	frames := []*raster.Image{a, b, b, a, codectest.Scene(rgba, 50, 34, 3)}
	header := codectest.Describe(frames...)
	for i, ms := range []time.Duration{20, 1000, 1000, 33, 70_000} {
		header.Frames[i].Delay = ms * time.Millisecond
	}
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		var path string
		for _, header.Plays = range []int{0, 1, 3} {
			file := codectest.Encode(t, c, header, usual, frames...)
			got, ours := codectest.Decode(t, c, file)
			for i, frame := range got.Frames {
				if frame.Delay != header.Frames[i].Delay || got.Plays != header.Plays {
					t.Errorf("frame %d lasts %v in %d plays, want %d", i, frame.Delay, got.Plays, header.Plays)
				}
				codectest.WantLike(t, "our frame", ours[i], frames[i], 35)
			}
			path = testenv.Write(t, "out.avif", file)
		}
		judged := codectest.Pillow(t, path)
		for i, want := range frames {
			codectest.WantLike(t, "Pillow's frame", judged[i], want, 35)
			codectest.WantLike(t, "avifdec's frame", avifdec(t, path, "--index", strconv.Itoa(i)), want, 35)
		}
		delays := testenv.Python(t, `
import sys
from PIL import Image, ImageSequence
print([f.load() and f.info["duration"] for f in ImageSequence.Iterator(Image.open(sys.argv[1]))])`, path)
		if string(delays) != "[20, 1000, 1000, 33, 70000]\n" {
			t.Errorf("Pillow read the delays %s", delays)
		}
	})
}

// The cells are small so that the test is quick; TestSplit covers their choice.
func TestGrid(t *testing.T) {
	for _, test := range []struct {
		picture *raster.Image
		format  pixelFormat
	}{
		{codectest.Scene(rgba, 150, 100, 1), yuv420},
		{codectest.Scene(raster.Layout{Model: raster.YCbCr}, 150, 100, 2).Subsample(image.Pt(2, 2)), yuv420},
		{codectest.Scene(rgb, 149, 101, 3), yuv444},
		{codectest.Scene(grey, 149, 101, 4), yuv400},
	} {
		m := test.picture
		e := newEncoder(embedded{}, codectest.Describe(m), usual)
		e.grid.cell, e.colour.format = image.Pt(64, 72), test.format
		for _, layer := range e.file.Layers() {
			layer.Columns, layer.Cells = 3, make([]heif.Stream, 6)
		}
		e.add(m)
		var file bytes.Buffer
		if err := errors.Join(e.flush(t.Context(), 2), e.file.Write(&file)); err != nil {
			t.Fatal(err)
		}
		path := testenv.Write(t, "out.avif", file.Bytes())
		codectest.WantLike(t, "Pillow", codectest.Pillow(t, path)[0], m, 36)
		codectest.WantLike(t, "avifdec", avifdec(t, path), m, 36)
		eachEngine(t, func(t *testing.T, c *codec.Codec) {
			_, ours := codectest.Decode(t, c, file.Bytes())
			codectest.WantLike(t, "us", ours[0], m, 36)
		})
	}
}

func TestLargePictureBecomesAGrid(t *testing.T) {
	m := raster.New(rgb, 2100, 2000)
	var file bytes.Buffer
	notes, err := encode(t.Context(), embedded{}, &file, codectest.Describe(m), codectest.Frames(m),
		codec.Options{Quality: 50, Effort: 0})
	if err != nil || len(notes) != 2 || !strings.Contains(notes[1], "grid of 3x2") {
		t.Fatalf("got %q, %v", notes, err)
	}
	if got := codectest.Pillow(t, testenv.Write(t, "out.avif", file.Bytes()))[0]; got.Size() != m.Size() {
		t.Errorf("Pillow read %v", got.Size())
	}
}

// The rules are those of MIAF 7.3.11.4.2, which libavif enforces.
func TestSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		size := image.Pt(1+random.IntN(maxSide>>random.IntN(6)), 1+random.IntN(maxSide>>random.IntN(6)))
		g, format := split(size, yuv420)
		count := g.count()
		if count == image.Pt(1, 1) {
			if g.cell != size || format != yuv420 || size.X*size.Y > maxWholePixels {
				t.Fatalf("%v stays whole as %v in format %d", size, g.cell, format)
			}
			continue
		}
		even := size.X%2 == 0 && size.Y%2 == 0
		if min(g.cell.X, g.cell.Y) < 64 || max(g.cell.X, g.cell.Y) > cellSide || g.cell.X%2+g.cell.Y%2 != 0 || even != (format == yuv420) {
			t.Fatalf("%v gets cells of %v in format %d", size, g.cell, format)
		}
	}
}

func TestEncodeStops(t *testing.T) {
	m := codectest.Scene(rgb, 16, 16, 1)
	one := codectest.Frames(m)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	eachEngine(t, func(t *testing.T, c *codec.Codec) {
		if _, err := c.Encode(cancelled, io.Discard, codectest.Describe(m), one, usual); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: %v", err)
		}
		failing := codec.One(func() (*raster.Image, error) { return nil, codec.ErrTruncated })
		if _, err := c.Encode(t.Context(), io.Discard, codectest.Describe(m), failing, usual); !errors.Is(err, codec.ErrTruncated) {
			t.Errorf("a failing frame: %v", err)
		}
		if _, err := c.Encode(t.Context(), io.Discard, codectest.Describe(m, m), one, usual); err == nil {
			t.Error("a missing frame was passed over")
		}
	})
}
