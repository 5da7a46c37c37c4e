package bmp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	xbmp "golang.org/x/image/bmp"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

var usual = codec.Options{Effort: codec.DefaultEffort}

func wantSame(tb testing.TB, what string, got, want *raster.Image) {
	tb.Helper()
	if psnr := codectest.PSNR(got, want); !math.IsInf(psnr, 1) {
		tb.Errorf("%s: the pixels differ (%.1f dB)", what, psnr)
	}
}

func TestEveryLayoutSurvivesWriting(t *testing.T) {
	pair := codectest.Scene(raster.Layout{Model: raster.Indexed}, 40, 9, 1)
	pair.Palette = greys(2)
	slices.Reverse(pair.Palette)
	for i := range pair.Planes[0].Pix {
		pair.Planes[0].Pix[i] %= 2
	}
	pictures := []*raster.Image{pair}
	for _, model := range []raster.Model{raster.Bilevel, raster.Grey, raster.Indexed, raster.RGB} {
		pictures = append(pictures, codectest.Scene(raster.Layout{Model: model}, 40, 9, 1))
	}
	for _, whole := range pictures {
		for _, width := range []int{1, 2, 3, 4, 9, 35} {
			m := whole.Crop(image.Rect(2, 1, 2+width, 8))
			name := fmt.Sprintf("%s of width %d", m.Mode(), width)
			file := codectest.Encode(t, Codec, codectest.Describe(m), usual, m)
			_, frames := codectest.Decode(t, Codec, file)
			if wantSame(t, name, frames[0], m); frames[0].Layout != m.Layout {
				t.Errorf("%s came back as %s", name, frames[0].Mode())
			}
			std, err := xbmp.Decode(bytes.NewReader(file))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			wantSame(t, name+" in x/image", rastertest.FromStd(std), m)
			if width == 35 {
				wantSame(t, name+" in Pillow", codectest.Pillow(t, testenv.Write(t, "out.bmp", file))[0], m)
			}
		}
	}
}

func TestResolutionAndNotes(t *testing.T) {
	m := codectest.Scene(raster.Layout{Model: raster.RGB}, 3, 3, 1)
	header, one := codectest.Describe(m), codectest.Frames(m)
	header.Meta.DPI = meta.DPI{X: 300, Y: 72}
	var file bytes.Buffer
	notes, err := Codec.Encode(t.Context(), &file, header, one, codec.Options{Effort: 3})
	if err != nil || !slices.Equal(notes, []string{"effort is ignored for BMP"}) {
		t.Fatal(notes, err)
	}
	if got, _ := codectest.Decode(t, Codec, file.Bytes()); got.Meta.DPI != header.Meta.DPI {
		t.Errorf("the resolution came back as %v", got.Meta.DPI)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Codec.Encode(cancelled, io.Discard, header, one, usual); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
	out := testenv.Run(t, "exiftool", "-s3", "-PixelsPerMeterX", "-PixelsPerMeterY", testenv.Write(t, "dpi.bmp", file.Bytes()))
	if string(out) != "11811\n2835\n" {
		t.Errorf("exiftool reads %q", out)
	}
}

// A variant is a file of 3x2 pixels. Unless it says otherwise, it shows red,
// green and blue above white, black and red.
type variant struct {
	header, bitCount, compression int
	topDown                       bool
	masks                         []uint32
	pixels                        string // in hexadecimal
	want                          string // RGBA, in hexadecimal
	beyondPillow                  bool
}

const usualPicture = "ff0000ff 00ff00ff 0000ffff ffffffff 000000ff ff0000ff"

var variants = map[string]variant{
	"1 bit":              {header: 40, bitCount: 1, pixels: "40000000 a0000000", want: "ff0000ff 000000ff ff0000ff 000000ff ff0000ff 000000ff"},
	"2 bits":             {header: 40, bitCount: 2, pixels: "c4000000 6c000000", want: "ff0000ff 00ff00ff 0000ffff 0000ffff 000000ff ff0000ff", beyondPillow: true},
	"4 bits":             {header: 40, bitCount: 4, pixels: "40100000 12300000"},
	"8 bits":             {header: 40, bitCount: 8, pixels: "04000100 01020300"},
	"8 bits, top-down":   {header: 40, bitCount: 8, topDown: true, pixels: "01020300 04000100"},
	"index out of range": {header: 40, bitCount: 8, pixels: "04770100 01020300"},
	"last row unpadded":  {header: 40, bitCount: 8, pixels: "04000100 010203"},
	"OS/2 1.x":           {header: 12, bitCount: 4, pixels: "40100000 12300000"},
	"OS/2 2.x":           {header: 64, bitCount: 8, pixels: "04000100 01020300"},
	"short OS/2 2.x":     {header: 16, bitCount: 8, pixels: "04000100 01020300", beyondPillow: true},
	"RLE8":               {header: 40, bitCount: 8, compression: biRLE8, pixels: "0104 0100 0101 0000 0003 010203 00 0001"},
	"RLE8, skipping":     {header: 40, bitCount: 8, compression: biRLE8, pixels: "0104 0002 0100 0101 0000 0003 010203 00", beyondPillow: true},
	"RLE8, padded run":   {header: 40, bitCount: 8, compression: biRLE8, pixels: "0104 0100 0201 0000 0003 010203 00 0001"},
	"RLE4":               {header: 40, bitCount: 4, compression: biRLE4, pixels: "0240 0110 0000 0003 1230 0001", beyondPillow: true},
	"555":                {header: 40, bitCount: 16, pixels: "ff7f 0000 007c 0000 007c e003 1f00 0000"},
	"565":                {header: 40, bitCount: 16, compression: biBitFields, masks: []uint32{0xf800, 0x7e0, 0x1f}, pixels: "ffff 0000 00f8 0000 00f8 e007 1f00 0000"},
	"4444": {
		header: 56, bitCount: 16, compression: biBitFields, masks: []uint32{0xf00, 0xf0, 0xf, 0xf000}, beyondPillow: true,
		pixels: "2381 0000 00ff 0000 00ff f0f0 0ff0 0000", want: "ff0000ff 00ff00ff 0000ffff 11223388 00000000 ff0000ff",
	},
	"24 bits, V4": {header: 108, bitCount: 24, pixels: "ffffff 000000 0000ff 000000 0000ff 00ff00 ff0000 000000"},
	"32 bits":     {header: 40, bitCount: 32, pixels: "ffffff12 00000034 0000ff00 0000ff00 00ff0000 ff000000"},
	"10 bits a channel": {
		header: 52, bitCount: 32, compression: biBitFields, masks: []uint32{0x3ff00000, 0xffc00, 0x3ff}, beyondPillow: true,
		pixels: "ffffff3f 00000000 0000f03f 0000f03f 00fc0f00 ff030000",
	},
	"alpha, V5": {
		header: 124, bitCount: 32, compression: biBitFields, masks: byteMasks[:],
		pixels: "ffffff80 00000000 0000ffff 0000ffff 00ff00ff ff0000ff", want: "ff0000ff 00ff00ff 0000ffff ffffff80 00000000 ff0000ff",
	},
	"alpha never set": {
		header: 40, bitCount: 32, compression: biAlphaBitFields, masks: byteMasks[:], beyondPillow: true,
		pixels: "ffffff00 00000000 0000ff00 0000ff00 00ff0000 ff000000",
	},
}

func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

func (v variant) file() []byte {
	le := binary.LittleEndian
	height := int32(2)
	if v.topDown {
		height = -2
	}
	var palette []byte
	if v.bitCount <= 8 {
		for _, bgr := range []string{"000000", "0000ff", "00ff00", "ff0000", "ffffff"}[:min(5, 1<<v.bitCount)] {
			if palette = append(palette, unhex(bgr)...); v.header != coreHeaderBytes {
				palette = append(palette, 0)
			}
		}
	}
	header, _ := binary.Append(nil, le, []int32{int32(v.header), 3, height, 1 | int32(v.bitCount)<<16, int32(v.compression), 0, 0, 0, int32(len(palette) / 4), 0})
	header, _ = binary.Append(header, le, v.masks)
	if v.header == coreHeaderBytes {
		header, _ = binary.Append(nil, le, []uint16{coreHeaderBytes, 0, 3, 2, 1, uint16(v.bitCount)})
	} else if v.masks == nil || len(header) < v.header {
		header = append(header, make([]byte, v5HeaderBytes)...)[:v.header]
	}
	start := le.AppendUint32([]byte("BM\x00\x00\x00\x00\x00\x00\x00\x00"), uint32(fileHeaderBytes+len(header)+len(palette)))
	return slices.Concat(start, header, palette, unhex(v.pixels))
}

func TestVariants(t *testing.T) {
	var paths, wants []string
	for name, v := range variants {
		want := strings.ReplaceAll(cmp.Or(v.want, usualPicture), " ", "")
		_, frames := codectest.Decode(t, Codec, v.file())
		m, got := frames[0].Convert(raster.Layout{Model: raster.RGB, Alpha: true}), make([]byte, 24)
		m.PackRow(got, 0)
		m.PackRow(got[12:], 1)
		if hex.EncodeToString(got) != want {
			t.Errorf("%s: got %x, want %s", name, got, want)
		}
		if !v.beyondPillow {
			paths, wants = append(paths, testenv.Write(t, "variant.bmp", v.file())), append(wants, frames[0].Mode()+" "+want)
		}
	}
	out := testenv.Python(t, `
import sys
from PIL import Image
for m in map(Image.open, sys.argv[1:]):
    print(m.mode, m.convert("RGBA").tobytes().hex())
`, paths...)
	if got := strings.Split(strings.TrimSpace(string(out)), "\n"); !slices.Equal(got, wants) {
		t.Errorf("Pillow reads\n%q, we read\n%q", got, wants)
	}
}

func TestEmbeddedProfile(t *testing.T) {
	file := variants["alpha, V5"].file()
	header := file[fileHeaderBytes:]
	copy(header[atColourSpace:], "DEBM")
	header[atProfileData], header[atProfileSize] = byte(len(header)), 7
	if got, _ := codectest.Decode(t, Codec, append(file, "profile"...)); string(got.Meta.ICC) != "profile" {
		t.Errorf("the profile is %q", got.Meta.ICC)
	}
	if got, _ := codectest.Decode(t, Codec, append(file, "pro"...)); got.Meta.ICC != nil {
		t.Errorf("a cut profile is %q", got.Meta.ICC)
	}
}

func TestPublicFile(t *testing.T) {
	path := testenv.Corpus(t, "bmp_4bpp.bmp")
	_, frames := codectest.Decode(t, Codec, testenv.Read(t, path))
	wantSame(t, path, frames[0], codectest.Pillow(t, path)[0])
}

func TestRefusals(t *testing.T) {
	for want, v := range map[string]variant{
		"wraps a JPEG or PNG":  {header: 40, compression: biPNG},
		"Huffman":              {header: 64, bitCount: 1, compression: biBitFields},
		"with 7 bits":          {header: 40, bitCount: 7},
		"select no colour":     {header: 108, bitCount: 16, compression: biBitFields, pixels: strings.Repeat("00", 16)},
		"runs off the picture": {header: 40, bitCount: 8, compression: biRLE8, pixels: "ff01 0000 0301 0001"},
	} {
		if err := codectest.FirstError(t.Context(), Codec, v.file()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if Codec.Match([]byte("BMW and other makes of car")) {
		t.Error("text passes for a BMP")
	}
}

func TestDamagedFiles(t *testing.T) {
	for name, v := range variants {
		file := v.file()
		codectest.Damage(t, Codec, file)
		const padding = 3 // the most that follows the last pixel
		for n := fileHeaderBytes + 4; n < len(file)-padding; n++ {
			if err := codectest.FirstError(t.Context(), Codec, file[:n]); !errors.Is(err, codec.ErrTruncated) {
				t.Errorf("%s cut at %d: %v", name, n, err)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, v := range variants {
		f.Add(v.file())
	}
	f.Fuzz(func(t *testing.T, file []byte) { codectest.Survive(t, Codec, file) })
}
