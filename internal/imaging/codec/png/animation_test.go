package png

import (
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"image"
	"image/draw"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

// A script is an animation as a test spells it out.
type script struct {
	fallback bool
	steps    []step
}

type step struct {
	picture        *raster.Image
	at             image.Point
	dispose, blend byte
}

func randomAnimation(random *rand.Rand, layout raster.Layout) script {
	s := script{fallback: random.IntN(2) == 0}
	for i := range 2 + random.IntN(4) {
		size, at := image.Pt(6, 4), image.Point{}
		if (i > 0 || s.fallback) && random.IntN(3) > 0 {
			at = image.Pt(random.IntN(6), random.IntN(4))
			size = image.Pt(1+random.IntN(6-at.X), 1+random.IntN(4-at.Y))
		}
		m := codectest.Scene(layout, size.X, size.Y, random.Uint64())
		s.steps = append(s.steps, step{m, at, byte(random.IntN(3)), byte(random.IntN(2))})
	}
	return s
}

// stored returns under 64 KiB as a zlib stream without compression, since making
// a compressor costs more than all else that a tiny frame needs.
func stored(data []byte) []byte {
	n := uint16(len(data))
	header := []byte{0x78, 0x01, 1, byte(n), byte(n >> 8), byte(^n), byte(^n >> 8)}
	return binary.BigEndian.AppendUint32(append(header, data...), adler32.Checksum(data))
}

func (s script) chunks(tb testing.TB) (f format, body [][]byte) {
	tb.Helper()
	compress := func(m *raster.Image) []byte {
		lines, _ := scanlinesOf(m)
		f = lines.format
		return stored(new(bandWorker).filter(lines, 0, m.Height))
	}
	body = append(body, newChunk("acTL", uint32s(len(s.steps), 2)))
	if s.fallback {
		body = append(body, newChunk("IDAT", compress(codectest.Scene(s.steps[0].picture.Layout, 6, 4, 1))))
	}
	var e encoder
	for i, st := range s.steps {
		fields := uint32s(st.picture.Width, st.picture.Height, st.at.X, st.at.Y)
		body = append(body, newChunk("fcTL", e.nextSequence(), fields, []byte{0, 7, 0, 0, st.dispose, st.blend}))
		if data := compress(st.picture); i == 0 && !s.fallback {
			body = append(body, newChunk("IDAT", data))
		} else {
			body = append(body, newChunk("fdAT", e.nextSequence(), data[:3]), newChunk("fdAT", e.nextSequence(), data[3:]))
		}
	}
	return f, body
}

func (s script) file(tb testing.TB) []byte {
	tb.Helper()
	f, body := s.chunks(tb)
	return handMade(f, image.Pt(6, 4), 0, body...)
}

// viewed plays the script with the standard library's compositing.
func (s script) viewed() []*raster.Image {
	canvas := image.NewNRGBA64(image.Rect(0, 0, 6, 4))
	var frames []*raster.Image
	for _, st := range s.steps {
		before := slices.Clone(canvas.Pix)
		src := &image.NRGBA64{Pix: samples(st.picture), Stride: 8 * st.picture.Width, Rect: image.Rectangle{Max: st.picture.Size()}}
		draw.Draw(canvas, src.Rect.Add(st.at), src, image.Point{}, []draw.Op{draw.Src, draw.Over}[st.blend])
		frames = append(frames, rastertest.FromStd(canvas))
		switch st.dispose {
		case disposeBackground:
			draw.Draw(canvas, src.Rect.Add(st.at), image.Transparent, image.Point{}, draw.Src)
		case disposePrevious:
			canvas.Pix = before
		}
	}
	return frames
}

func TestCompositionAgreesWithThePlainWay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 900 {
		layout := layouts[round%len(layouts)]
		if layout.Model == raster.Indexed {
			continue
		}
		s := randomAnimation(random, layout)
		header, frames := codectest.Decode(t, Codec, s.file(t))
		if len(frames) != len(s.steps) || header.Plays != 2 || header.Frames[1].Delay != 70*time.Millisecond {
			t.Fatalf("animation %d: %+v", round, header)
		}
		for i, want := range s.viewed() {
			if psnr := codectest.PSNR(frames[i], want); psnr < 48 { // blending rounds
				t.Fatalf("animation %d in %+v: frame %d agrees at %.1f dB", round, layout, i, psnr)
			}
		}
	}
}

func TestPaletteAnimationFromPillow(t *testing.T) {
	path := testenv.Write(t, "palette.png", nil)
	testenv.Python(t, `
import sys
from PIL import Image, ImageDraw
frames = [Image.new("P", (30, 20)) for _ in range(4)]
for i, m in enumerate(frames):
    m.putpalette([0, 0, 0, 255, 0, 0, 0, 90, 200])
    ImageDraw.Draw(m).ellipse((5 * i, 3, 5 * i + 9, 15), 1 + i % 2)
frames[0].save(sys.argv[1], save_all=True, append_images=frames[1:], transparency=0)
`, path)
	_, frames := codectest.Decode(t, Codec, testenv.Read(t, path))
	if frames[0].Mode() != "P" || len(frames) != 4 {
		t.Fatalf("%d frames, the first in mode %s", len(frames), frames[0].Mode())
	}
	for i, want := range codectest.Pillow(t, path) {
		wantSame(t, fmt.Sprint("frame ", i), frames[i], want)
	}
}

func TestBrokenAnimations(t *testing.T) {
	m := codectest.Scene(rgb, 6, 4, 1)
	f, body := script{steps: []step{{picture: m}, {picture: m}}}.chunks(t)
	_, outside := script{steps: []step{{picture: m}, {picture: m, at: image.Pt(1, 0)}}}.chunks(t)
	_, unknown := script{steps: []step{{picture: m}, {picture: m, dispose: 3}}}.chunks(t)
	for want, body := range map[string][][]byte{
		"only 1 of 2":       body[:3],
		"out of order":      slices.Concat(body[:4], body[5:], body[4:5]),
		"no part of":        outside,
		"unknown dispose":   unknown,
		"only 2 of 4000000": slices.Concat([][]byte{newChunk("acTL", uint32s(4_000_000, 0))}, body[1:]),
	} {
		if err := codectest.FirstError(t.Context(), Codec, handMade(f, m.Size(), 0, body...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	body[0] = newChunk("acTL", uint32s(1, 0))
	if _, frames := codectest.Decode(t, Codec, handMade(f, m.Size(), 0, body...)); len(frames) != 1 {
		t.Errorf("got %d frames where one was announced", len(frames))
	}
}
