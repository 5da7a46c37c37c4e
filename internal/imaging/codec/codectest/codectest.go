// Package codectest holds what the tests of every codec share: pictures to
// encode, Pillow as a judge, and the checks of the [codec.Codec] contract.
package codectest

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

// Scene returns a repeatable picture with slopes, an edge and a little grain.
// No turn or mirroring of it looks the same.
func Scene(layout raster.Layout, width, height int, seed uint64) *raster.Image {
	random := rand.New(rand.NewPCG(seed, 1))
	m := raster.New(layout, width, height)
	for i, plane := range m.Planes {
		fx, fy, phase := 1+5*random.Float64(), 1+5*random.Float64(), 6*random.Float64()
		for y := range height {
			for x := range width {
				u, v := float64(x)/float64(width), float64(y)/float64(height)
				level := 0.45 + 0.3*math.Sin(fx*u+fy*v+phase) + 0.01*random.Float64()
				if u < 0.3 && v < 0.4 {
					level += 0.2
				}
				switch {
				case layout.Deep:
					raster.Row[uint16](plane, y)[x] = uint16(level * 65535)
				case layout.Model == raster.Bilevel:
					plane.Row(y)[x] = uint8(math.Round(level)) * 255
				case layout.Model == raster.YCbCr && (i == 1 || i == 2):
					plane.Row(y)[x] = uint8(112 + level*32) // stay inside the RGB cube
				default:
					plane.Row(y)[x] = uint8(level * 255)
				}
			}
		}
	}
	if layout.Model == raster.Indexed {
		for i := range 256 {
			entry := color.NRGBA{R: uint8(i), G: uint8(255 - i), B: uint8(i / 2), A: 255}
			if layout.Alpha && i < 80 {
				entry.A = 0
			}
			m.Palette = append(m.Palette, entry)
		}
	}
	return m
}

// Describe returns the header for writing frames, each shown for 100 ms.
func Describe(frames ...*raster.Image) codec.Header {
	var header codec.Header
	for _, m := range frames {
		header.Frames = append(header.Frames, codec.Frame{Size: m.Size(), Layout: m.Layout, Delay: 100 * time.Millisecond})
	}
	return header
}

// Frames yields the given pictures.
func Frames(frames ...*raster.Image) codec.Frames {
	return func(yield func(*raster.Image, error) bool) {
		for _, m := range frames {
			if !yield(m, nil) {
				return
			}
		}
	}
}

// Encode returns the file that c writes for frames.
func Encode(tb testing.TB, c *codec.Codec, header codec.Header, options codec.Options, frames ...*raster.Image) []byte {
	tb.Helper()
	var file bytes.Buffer
	if _, err := c.Encode(tb.Context(), &file, header, Frames(frames...), options); err != nil {
		tb.Fatalf("encoding %s: %v", c.Name, err)
	}
	return file.Bytes()
}

// Decode reads a file that must be sound.
func Decode(tb testing.TB, c *codec.Codec, file []byte) (codec.Header, []*raster.Image) {
	tb.Helper()
	picture, err := c.Open(file)
	if err != nil {
		tb.Fatalf("opening %s: %v", c.Name, err)
	}
	frames, err := decodeAll(tb, picture)
	if err != nil {
		tb.Fatalf("decoding %s: %v", c.Name, err)
	}
	return picture.Header, frames
}

// FirstError returns the error that opening a file or decoding its frames ends in, if any.
func FirstError(ctx context.Context, c *codec.Codec, file []byte) error {
	p, err := c.Open(file)
	if err != nil {
		return err
	}
	for _, err := range p.Decode(ctx, 1) {
		if err != nil {
			return err
		}
	}
	return nil
}

// decodeAll fails the test if the frames are not the ones that the header promised.
func decodeAll(tb testing.TB, picture *codec.Picture) ([]*raster.Image, error) {
	tb.Helper()
	var frames []*raster.Image
	for m, err := range picture.Decode(tb.Context(), 1) {
		if err != nil {
			return nil, err
		}
		want := picture.Frames[len(frames)]
		if m.Size() != want.Size || m.Layout != want.Layout || len(m.Planes) != m.PlaneCount() {
			tb.Fatalf("frame %d is %v %+v in %d planes, but the header says %+v", len(frames), m.Size(), m.Layout, len(m.Planes), want)
		}
		frames = append(frames, m)
	}
	if len(frames) != len(picture.Frames) {
		tb.Fatalf("decoded %d frames, but the header lists %d", len(frames), len(picture.Frames))
	}
	return frames, nil
}

// Survive puts any bytes through c, which must keep its contract: an error or
// the promised frames, and the input untouched. It is the body of a fuzz target.
func Survive(tb testing.TB, c *codec.Codec, file []byte) {
	tb.Helper()
	const maxPixels = 1 << 21 // stands in for the caps that come before decoding
	if !c.Match(file) {
		return
	}
	original := slices.Clone(file)
	defer func() {
		if !bytes.Equal(file, original) {
			tb.Error("the codec changed its input")
		}
	}()
	if c.EditBlocks != nil {
		_, _ = c.EditBlocks(file, func(_ meta.Kind, block []byte) { clear(block) })
	}
	picture, err := c.Open(file)
	if err != nil {
		return
	}
	if len(picture.Frames) == 0 {
		tb.Fatal("opened a file without frames")
	}
	pixels := 0.0
	for _, frame := range picture.Frames {
		if frame.Size.X < 1 || frame.Size.Y < 1 || frame.Orientation > raster.Turn90 {
			tb.Fatalf("opened a file with the frame %+v", frame)
		}
		pixels += float64(frame.Size.X) * float64(frame.Size.Y)
	}
	if pixels <= maxPixels {
		_, _ = decodeAll(tb, picture)
	}
}

// Damage calls [Survive] on every prefix of a small file and on seeded byte flips.
func Damage(tb testing.TB, c *codec.Codec, file []byte) {
	tb.Helper()
	for n := range file {
		Survive(tb, c, file[:n:n])
	}
	random := rand.New(rand.NewPCG(uint64(len(file)), 2))
	for range 300 {
		damaged := slices.Clone(file)
		for range 1 + random.IntN(3) {
			damaged[random.IntN(len(damaged))] ^= uint8(1 + random.IntN(255))
		}
		Survive(tb, c, damaged)
	}
}

// Pillow returns a file's frames as Pillow decodes them to 8-bit RGBA.
func Pillow(tb testing.TB, path string) []*raster.Image {
	tb.Helper()
	out := bytes.NewBuffer(testenv.Python(tb, `
import sys
from PIL import Image, ImageSequence
with Image.open(sys.argv[1]) as image:
    for frame in ImageSequence.Iterator(image):
        frame.load()
        if frame.mode.startswith("I;16"):
            frame = frame.convert("I").point(lambda v: v / 257 + 0.5)
        sys.stdout.buffer.write(b"".join(side.to_bytes(3, "big") for side in frame.size))
        sys.stdout.buffer.writelines(band.tobytes() for band in frame.convert("RGBA").split())
`, path))
	side := func() int { b := out.Next(3); return int(b[0])<<16 | int(b[1])<<8 | int(b[2]) }
	var frames []*raster.Image
	for out.Len() > 0 {
		size := image.Pt(side(), side())
		m := raster.New(raster.Layout{Model: raster.RGB, Alpha: true}, size.X, size.Y)
		for _, plane := range m.Planes {
			copy(plane.Pix, out.Next(len(plane.Pix)))
		}
		frames = append(frames, m)
	}
	return frames
}

// PSNR compares how two pictures look, in dB: infinite if they look the same,
// zero if their sizes differ. Colour hidden under transparency does not count.
func PSNR(a, b *raster.Image) float64 {
	if a.Size() != b.Size() {
		return 0
	}
	rgba := raster.Layout{Model: raster.RGB, Alpha: true}
	a, b = a.Convert(rgba), b.Convert(rgba)
	var colour, alpha int // sums of squares, those of colour times 255²
	for y := range a.Height {
		alphaA, alphaB := a.Planes[3].Row(y), b.Planes[3].Row(y)
		for x := range alphaA {
			diff := int(alphaA[x]) - int(alphaB[x])
			alpha += diff * diff
		}
		for i := range 3 {
			rowB := b.Planes[i].Row(y)
			for x, sample := range a.Planes[i].Row(y) {
				diff := int(sample)*int(alphaA[x]) - int(rowB[x])*int(alphaB[x])
				colour += diff * diff
			}
		}
	}
	return 10 * math.Log10(255*255*float64(3*a.Width*a.Height)/(float64(colour)/(255*255)+float64(alpha)))
}

// WantLike checks that the [PSNR] of two pictures reaches a number of dB.
func WantLike(tb testing.TB, what string, got, want *raster.Image, atLeast float64) {
	tb.Helper()
	if psnr := PSNR(got, want); psnr < atLeast {
		tb.Errorf("%s: %.1f dB, want %.0f (sizes %v and %v)", what, psnr, atLeast, got.Size(), want.Size())
	}
}
