package avif

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

var (
	grey = raster.Layout{Model: raster.Grey}
	rgb  = raster.Layout{Model: raster.RGB}
	rgba = raster.Layout{Model: raster.RGB, Alpha: true}

	usual = codec.Options{Quality: 85, Effort: codec.DefaultEffort}
)

// on returns the codec with its engine fixed.
func on(e engine) *codec.Codec {
	c := *Codec
	c.Open = func(data []byte) (*codec.Picture, error) { return open(e, data) }
	c.Encode = func(ctx context.Context, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
		return encode(ctx, e, w, header, frames, options)
	}
	return &c
}

// eachEngine runs a test on the embedded codec and on a system library.
func eachEngine(t *testing.T, test func(t *testing.T, c *codec.Codec)) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) { test(t, on(embedded{})) })
	t.Run("system", func(t *testing.T) { test(t, on(system(t))) })
}

func TestEngine(t *testing.T) {
	description, fix := Engine()
	if isEmbedded := strings.HasPrefix(description, "embedded libavif"); isEmbedded != strings.Contains(fix, "For faster AVIF") {
		t.Errorf("got %q, %q", description, fix)
	}
}

// avifdec returns a frame as the avifdec program decodes it.
func avifdec(t *testing.T, path string, args ...string) *raster.Image {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.png")
	testenv.Run(t, "avifdec", append(args, "--png-compress", "0", path, out)...)
	return rastertest.Read(t, out)
}

// writePNG saves a grey or RGB picture.
func writePNG(t *testing.T, m *raster.Image) string {
	t.Helper()
	m = m.Convert(raster.Layout{Model: raster.RGB, Alpha: true, Deep: true})
	std := image.NewNRGBA64(image.Rectangle{Max: m.Size()})
	for y := range m.Height {
		m.PackRow(std.Pix[y*std.Stride:], y)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, std); err != nil {
		t.Fatal(err)
	}
	return testenv.Write(t, "in.png", file.Bytes())
}

// avifenc returns the path of a file that the avifenc program wrote.
func avifenc(t *testing.T, args string, inputs ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.avif")
	testenv.Run(t, "avifenc", slices.Concat(strings.Fields("--speed 9 --min 10 --max 10 "+args), inputs, []string{out})...)
	return out
}

// pillow returns the frames of several files as Pillow's libavif decodes them.
func pillow(t *testing.T, paths ...string) [][]*raster.Image {
	t.Helper()
	out := testenv.Python(t, `
import sys
from PIL import Image, ImageSequence
out = sys.stdout.buffer
for path in sys.argv[1:]:
    image = Image.open(path)
    out.write(b"".join(n.to_bytes(2, "big") for n in (image.n_frames, *image.size)))
    for frame in ImageSequence.Iterator(image):
        out.writelines(band.tobytes() for band in frame.convert("RGBA").split())
`, paths...)
	next := func() int { n := int(out[0])<<8 | int(out[1]); out = out[2:]; return n }
	files := make([][]*raster.Image, len(paths))
	for i := range files {
		count, width, height := next(), next(), next()
		for range count {
			m := raster.New(rgba, width, height)
			for _, plane := range m.Planes {
				out = out[copy(plane.Pix, out):]
			}
			files[i] = append(files[i], m)
		}
	}
	return files
}
