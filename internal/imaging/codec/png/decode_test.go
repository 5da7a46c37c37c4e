package png

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	stdpng "image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

func newChunk(kind string, parts ...[]byte) []byte { return appendChunk(nil, kind, parts...) }

// handMade returns a file with the given chunks between IHDR and IEND.
func handMade(f format, size image.Point, interlace byte, body ...[]byte) []byte {
	header := newChunk("IHDR", uint32s(size.X, size.Y), []byte{byte(f.depth), byte(f.colour), 0, 0, interlace})
	return slices.Concat([]byte(signature), header, slices.Concat(body...), newChunk("IEND"))
}

// randomFile returns a file of random bytes under random filters, with its
// data split over several chunks.
func randomFile(random *rand.Rand, f format, size image.Point, interlace byte, keyed bool) []byte {
	passes := []pass{{step: image.Pt(1, 1)}}
	if interlace == 1 {
		passes = adam7[:]
	}
	var lines []byte
	for _, p := range passes {
		if size := p.size(size); size.X > 0 {
			for range size.Y {
				lines = append(append(lines, byte(random.IntN(5))), noise(random, f.rowBytes(size.X))...)
			}
		}
	}
	var body [][]byte
	if f.colour == indexed {
		body = append(body, newChunk("PLTE", noise(random, 3<<f.depth)))
	}
	switch {
	case keyed && f.colour == indexed:
		body = append(body, newChunk("tRNS", noise(random, 1+random.IntN(1<<f.depth))))
	case keyed: // the first pixel, which no filter changes
		var key []byte
		for i := range f.layout().PlaneCount() {
			if f.depth == 16 {
				key = append(key, lines[1+2*i:][:2]...)
			} else {
				key = append(key, 0, lines[1+i]>>(8-f.depth))
			}
		}
		body = append(body, newChunk("tRNS", key))
	}
	for part := range slices.Chunk(deflated(lines), 1+random.IntN(len(lines))) {
		body = append(body, newChunk("IDAT", part))
	}
	return handMade(f, size, interlace, body...)
}

// eachVariant calls use for every format, with and without interlace and tRNS.
func eachVariant(use func(f format, interlace byte, keyed bool)) {
	for colour := range truecolourAlpha + 1 {
		for _, depth := range []int{1, 2, 4, 8, 16} {
			for i := range byte(4) {
				if f, keyed := (format{colour, depth}), i >= 2; f.valid() && (!keyed || !f.layout().Alpha) {
					use(f, i%2, keyed)
				}
			}
		}
	}
}

func TestEveryVariantAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	variants := 0
	eachVariant(func(f format, interlace byte, keyed bool) {
		variants++
		for _, size := range []image.Point{{1, 1}, {2, 5}, {5, 2}, {8, 8}, {37, 19}} {
			name := fmt.Sprintf("%+v at %v, interlace %d, tRNS %t", f, size, interlace, keyed)
			file := randomFile(random, f, size, interlace, keyed)
			std, err := stdpng.Decode(bytes.NewReader(file))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			_, frames := codectest.Decode(t, Codec, file)
			wantSame(t, name, frames[0], rastertest.FromStd(std))
			if got := frames[0].Layout; got.Alpha != (keyed || f.layout().Alpha) || got.Deep != (f.depth == 16) {
				t.Errorf("%s: the layout is %+v", name, got)
			}
		}
	})
	if variants != 52 {
		t.Errorf("tried %d variants", variants)
	}
}

func TestLargeInterlacedPicture(t *testing.T) {
	file := randomFile(rand.New(rand.NewPCG(2, 2)), format{truecolourAlpha, 8}, image.Pt(701, 603), 1, false)
	std, err := stdpng.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	_, frames := codectest.Decode(t, Codec, file)
	wantSame(t, "several batches a pass", frames[0], rastertest.FromStd(std))
}

func TestPublicFiles(t *testing.T) {
	for name, want := range map[string]struct {
		mode   string
		alpha  bool
		frames int
	}{
		"basi6a16.png":                   {"RGBA", true, 1},
		"basn0g01.png":                   {"1", false, 1},
		"basn0g16.png":                   {"I;16", false, 1},
		"delay.png":                      {"RGBA", true, 4},
		"dispose_op_previous_region.png": {"RGBA", true, 3},
		"paris_icc_exif_xmp.png":         {"RGB", false, 1},
		"s01n3p01.png":                   {"P", false, 1},
		"tbbn3p08.png":                   {"P", true, 1},
	} {
		path := testenv.Corpus(t, name)
		_, frames := codectest.Decode(t, Codec, testenv.Read(t, path))
		if m := frames[0]; m.Mode() != want.mode || m.Alpha != want.alpha || len(frames) != want.frames {
			t.Fatalf("%s: %d frames of %+v", name, len(frames), m.Layout)
		}
		least := math.Inf(1)
		if name == "basi6a16.png" {
			least = 45 // Pillow drops the low bytes where we round
		}
		pillow := codectest.Pillow(t, path)
		for i, m := range pillow[len(pillow)-len(frames):] { // it counts a fallback image too
			if psnr := codectest.PSNR(frames[i], m); psnr < least {
				t.Errorf("%s: frame %d agrees with Pillow at %.1f dB", name, i, psnr)
			}
		}
	}
}

var (
	grey8   = format{greyscale, 8}
	twoRows = []byte{0, 1, 2, 0, 3, 4} // of two pixels each
)

func greyFile(body ...[]byte) []byte { return handMade(grey8, image.Pt(2, 2), 0, body...) }

func flipped(data []byte, fromEnd int) []byte {
	data = slices.Clone(data)
	data[len(data)-fromEnd] ^= 1
	return data
}

func TestHarmlessFlaws(t *testing.T) {
	stream := deflated(twoRows)
	pixels := newChunk("IDAT", stream)
	whole := greyFile(pixels)
	for name, file := range map[string][]byte{
		"no IEND":             whole[:len(whole)-12],
		"trailing bytes":      append(slices.Clone(whole), "more"...),
		"no Adler-32":         greyFile(newChunk("IDAT", stream[:len(stream)-4])),
		"surplus rows":        greyFile(newChunk("IDAT", deflated(slices.Repeat(twoRows, 9)))),
		"empty IDAT":          greyFile(newChunk("IDAT"), pixels, newChunk("IDAT")),
		"text between IDATs":  greyFile(newChunk("IDAT", stream[:5]), newChunk("tEXt", []byte("a\x00b")), newChunk("IDAT", stream[5:])),
		"damaged metadata":    greyFile(flipped(newChunk("eXIf", []byte("II*\x00")), 1), pixels),
		"unsuitable tRNS":     greyFile(newChunk("tRNS", []byte{1}), pixels),
		"acTL without frames": greyFile(newChunk("acTL", uint32s(0, 0)), pixels),
		"acTL too late":       greyFile(pixels, newChunk("acTL", uint32s(2, 0))),
	} {
		if _, frames := codectest.Decode(t, Codec, file); len(frames) != 1 || !bytes.Equal(frames[0].Planes[0].Pix, []byte{1, 2, 3, 4}) || frames[0].Alpha {
			t.Errorf("%s: got %+v", name, frames[0])
		}
	}
	short := handMade(format{indexed, 8}, image.Pt(2, 2), 0, newChunk("PLTE", []byte{9, 9, 9}), pixels)
	if _, frames := codectest.Decode(t, Codec, short); len(frames[0].Palette) != 5 {
		t.Errorf("a short palette became %v", frames[0].Palette)
	}
}

func TestDamageIsAnError(t *testing.T) {
	stream := deflated(twoRows)
	pixels := newChunk("IDAT", stream)
	for want, file := range map[string][]byte{
		"IDAT chunk is wrong":   greyFile(flipped(pixels, 1)),
		"tRNS chunk is wrong":   greyFile(flipped(newChunk("tRNS", []byte{0, 1}), 5), pixels),
		"invalid checksum":      greyFile(newChunk("IDAT", flipped(stream, 1))),
		"unknown filter type":   greyFile(newChunk("IDAT", deflated([]byte{0, 1, 2, 5, 3, 4}))),
		"cut short":             greyFile(newChunk("IDAT", deflated(twoRows[:5]))),
		"palette is missing":    handMade(format{indexed, 8}, image.Pt(2, 2), 0, pixels),
		"impossible size":       handMade(grey8, image.Pt(0, 2), 0, pixels),
		"no colour type 2":      handMade(format{truecolour, 4}, image.Pt(2, 2), 0, pixels),
		"wider than 1000000":    handMade(grey8, image.Pt(maxSide+1, 1), 0, pixels),
		"CgBI variant":          slices.Concat([]byte(signature), newChunk("CgBI", uint32s(0))),
		"or interlace method":   handMade(grey8, image.Pt(2, 2), 2, pixels),
		"header is damaged":     flipped(greyFile(), 13),
		"in the PNG pixel data": greyFile(),
	} {
		if err := codectest.FirstError(t.Context(), Codec, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := codectest.FirstError(cancelled, Codec, greyFile(pixels)); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}

func TestTruncationIsReported(t *testing.T) {
	m := codectest.Scene(raster.Layout{Model: raster.Indexed, Alpha: true}, 9, 7, 1)
	for _, file := range [][]byte{write(t, m), write(t, m, codectest.Scene(m.Layout, 9, 7, 2))} {
		const tail = 12 + 4 + 4 + 3 // IEND, a CRC, the Adler-32 and deflate's last codes
		for n := len(signature); n < len(file)-tail; n++ {
			if err := codectest.FirstError(t.Context(), Codec, file[:n]); !errors.Is(err, codec.ErrTruncated) {
				t.Fatalf("cut at %d of %d: %v", n, len(file), err)
			}
			if _, err := Codec.Open(file[:n]); err != nil && n >= 33 {
				t.Fatalf("cut at %d, after the header: %v", n, err)
			}
		}
	}
}

func smallFiles(tb testing.TB) [][]byte {
	random := rand.New(rand.NewPCG(3, 3))
	files := [][]byte{everyBlock(), randomAnimation(random, rgba).file(tb), randomAnimation(random, rgb).file(tb)}
	eachVariant(func(f format, interlace byte, keyed bool) {
		if keyed == (interlace == 1) || f.layout().Alpha {
			files = append(files, randomFile(random, f, image.Pt(5, 3), interlace, keyed))
		}
	})
	return files
}

// mended returns a file with all its CRCs put right, so that damage reaches
// the code behind them.
func mended(file []byte) []byte {
	out := slices.Clone(file[:min(len(file), len(signature))])
	for _, c := range chunks(file) {
		if c.whole() {
			c = newChunk(c.kind(), c.data())
		}
		out = append(out, c...)
	}
	return out
}

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, file := range smallFiles(t) {
		codectest.Damage(t, Codec, file)
		for at := range file {
			damaged := slices.Clone(file)
			damaged[at] ^= 1 << random.IntN(8)
			codectest.Survive(t, Codec, mended(damaged))
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range smallFiles(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) { codectest.Survive(t, Codec, mended(file)) })
}
