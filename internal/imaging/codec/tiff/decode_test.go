package tiff_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/tiff"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

func TestReadsWhatLibtiffWrites(t *testing.T) {
	whole := layouts[1:] // of a byte or more a sample
	eightBit := []raster.Layout{greyAlpha, rgb, rgba, cmyk}
	for options, layouts := range map[string][]raster.Layout{
		"-c none -B -r 7":                   layouts,
		"-c none -f lsb2msb":                layouts,
		"-c none -t -w 16 -l 32":            layouts,
		"-c packbits -r 1":                  layouts,
		"-c lzw -f lsb2msb":                 layouts,
		"-c lzw -8":                         layouts,
		"-c zip -8 -B -t":                   layouts,
		"-c lzw:2 -B -r 5":                  whole,
		"-c zip:2 -L -t -w 32 -l 16":        whole,
		"-c none -p separate":               eightBit,
		"-c zip:2 -p separate -r 9":         eightBit,
		"-c lzw -p separate -t -w 16 -l 16": eightBit,
		"-c g3:1d":                          {bilevel},
		"-c g3:1d:fill -f lsb2msb":          {bilevel},
		"-c g3:2d -r 10":                    {bilevel},
		"-c g3:2d:fill":                     {bilevel},
		"-c g4 -r 10":                       {bilevel},
		"-c g4 -t -w 16 -l 16 -f lsb2msb":   {bilevel},
	} {
		t.Run(options, func(t *testing.T) {
			pages := scenes(53, 37, layouts...)
			expectPages(t, tiffcp(t, write(t, "", pages...), options), pages...)
		})
	}
}

func TestReadsWhatPillowWrites(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, `
import sys
from PIL import Image
source = Image.open(sys.argv[1])
pages = lambda *modes: [source.convert(mode) for mode in modes]
def save(name, pages, **options):
    pages[0].save(f"{sys.argv[2]}/{name}.tif", save_all=True, append_images=pages[1:], **options)
for scheme in "raw", "tiff_lzw", "tiff_adobe_deflate", "packbits":
    save(scheme, pages("1", "L", "LA", "RGB", "RGBA", "CMYK") + [source.convert("RGB").quantize(40)], compression=scheme)
for scheme in "tiff_ccitt", "group3", "group4":
    save(scheme, pages("1"), compression=scheme)
save("big", pages("RGB"), big_tiff=True)
`, testenv.Write(t, "source.tif", write(t, "", scenes(61, 40, rgba)...)), dir)
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(paths) != 8 {
		t.Fatalf("Pillow wrote %v", paths)
	}
	for _, path := range paths {
		expectLikePillow(t, path, 55) // it rounds CMYK differently
	}
}

func expectLikePillow(t *testing.T, path string, psnr float64) {
	t.Helper()
	header, got := codectest.Decode(t, tiff.Codec, testenv.Read(t, path))
	want := codectest.Pillow(t, path)
	if len(got) != len(want) {
		t.Fatalf("%s: %d pages, Pillow reads %d", path, len(got), len(want))
	}
	for i, m := range got {
		if score := codectest.PSNR(m.Orient(header.Frames[i].Orientation), want[i]); score < psnr {
			t.Errorf("%s, page %d: %.1f dB from Pillow's", filepath.Base(path), i+1, score)
		}
	}
}

func TestCorpus(t *testing.T) {
	for _, name := range []string{"16bit.MM.deflate.tif", "blue-purple-pink.lzwcompressed.tiff", "g4_orientation_6.tif", "multipage.tiff"} {
		expectLikePillow(t, testenv.Corpus(t, name), math.Inf(1))
	}
}

func TestJPEG(t *testing.T) {
	for options, layouts := range map[string][]raster.Layout{
		"-c jpeg:95 -r 16":               {grey, rgb},
		"-c jpeg:95 -t -w 32 -l 32":      {rgb},
		"-c jpeg:r:95 -r 16":             {rgb, rgba, cmyk},
		"-c jpeg:r:95 -p separate -r 16": {rgb},
	} {
		t.Run(options, func(t *testing.T) {
			file := tiffcp(t, write(t, "", scenes(75, 41, layouts...)...), options)
			header, got := codectest.Decode(t, tiff.Codec, file)
			if header.Lossless || header.Compression != "JPEG" {
				t.Errorf("lossless %v, compression %q", header.Lossless, header.Compression)
			}
			_, want := codectest.Decode(t, tiff.Codec, tiffcp(t, file, "-c none"))
			for i := range want {
				if score := codectest.PSNR(got[i], want[i]); score < 48 {
					t.Errorf("page %d: %.1f dB from libtiff's", i+1, score)
				}
			}
		})
	}
}

func TestYCbCr(t *testing.T) {
	for _, unit := range [][]int{{1, 1}, {2, 1}, {2, 2}, {4, 2}} {
		for _, black := range []int{0, 16} {
			const width, height = 12, 6
			var strip []byte
			for i := range width * height / unit[0] / unit[1] {
				for j := range unit[0] * unit[1] {
					strip = append(strip, byte(70+i+7*j))
				}
				strip = append(strip, byte(110+i%30), byte(140-i%20))
			}
			file := handmade(width, height, tags{
				ifd.PhotometricInterpretation: {6}, ifd.SamplesPerPixel: {3}, ifd.YCbCrSubSampling: unit,
				ifd.ReferenceBlackWhite: {black, 255 - black, 128, 255 - black, 128, 255 - black},
			}, strip)
			in := testenv.Write(t, "in.tif", file)
			testenv.Run(t, "tiff2rgba", "-n", in, in+".rgb")
			_, got := codectest.Decode(t, tiff.Codec, file)
			_, want := codectest.Decode(t, tiff.Codec, testenv.Read(t, in+".rgb"))
			if score := codectest.PSNR(got[0], want[0]); score < 46 {
				t.Errorf("units of %v, black at %d: %.1f dB from libtiff's", unit, black, score)
			}
		}
	}
}

// rareForms are pages of two pixels.
var rareForms = []struct {
	name   string
	tags   tags
	strip  []byte
	layout raster.Layout
	want   []byte
}{
	{"2-bit grey", tags{ifd.BitsPerSample: {2}}, []byte{0b01_11_0000}, grey, []byte{85, 255}},
	{"4-bit white is zero", tags{ifd.BitsPerSample: {4}, ifd.PhotometricInterpretation: {0}}, []byte{0x1F}, grey, []byte{238, 0}},
	{"16-bit white is zero", tags{ifd.BitsPerSample: {16}, ifd.PhotometricInterpretation: {0}}, []byte{0, 1, 255, 0}, deepGrey, []byte{255, 254, 0, 255}},
	{
		"1-bit palette",
		tags{ifd.BitsPerSample: {1}, ifd.PhotometricInterpretation: {3}, ifd.ColorMap: {0, 65535, 0, 0, 65535, 0}},
		[]byte{0x80},
		rgb,
		[]byte{255, 0, 0, 0, 0, 255},
	},
	{
		"palette of 8-bit levels",
		tags{ifd.BitsPerSample: {1}, ifd.PhotometricInterpretation: {3}, ifd.ColorMap: {1, 2, 3, 4, 5, 6}},
		[]byte{0x40},
		rgb,
		[]byte{1, 3, 5, 2, 4, 6},
	},
	{
		"palette with alpha",
		tags{ifd.PhotometricInterpretation: {3}, ifd.SamplesPerPixel: {2}, ifd.ExtraSamples: {2}, ifd.ColorMap: slices.Repeat([]int{0x1111, 0x2222}, 384)},
		[]byte{1, 9, 0, 255},
		rgba,
		[]byte{34, 34, 34, 9, 17, 17, 17, 255},
	},
	{
		"associated alpha",
		tags{ifd.PhotometricInterpretation: {2}, ifd.SamplesPerPixel: {4}, ifd.ExtraSamples: {1}},
		[]byte{51, 10, 0, 51, 0, 0, 0, 0},
		rgba,
		[]byte{255, 50, 0, 51, 0, 0, 0, 0},
	},
	{
		"undeclared alpha",
		tags{ifd.PhotometricInterpretation: {2}, ifd.SamplesPerPixel: {4}},
		[]byte{1, 2, 3, 4, 5, 6, 7, 8},
		rgba,
		[]byte{1, 2, 3, 4, 5, 6, 7, 8},
	},
	{
		"padding sample",
		tags{ifd.PhotometricInterpretation: {2}, ifd.SamplesPerPixel: {4}, ifd.ExtraSamples: {0}},
		[]byte{1, 2, 3, 4, 5, 6, 7, 8},
		rgb,
		[]byte{1, 2, 3, 5, 6, 7},
	},
	{"alpha after a spot colour", tags{ifd.SamplesPerPixel: {3}, ifd.ExtraSamples: {0, 2}}, []byte{1, 2, 3, 4, 5, 6}, greyAlpha, []byte{1, 3, 4, 6}},
	{
		"16-bit CMYK",
		tags{ifd.PhotometricInterpretation: {5}, ifd.SamplesPerPixel: {4}, ifd.BitsPerSample: {16}},
		[]byte{1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8},
		cmyk,
		[]byte{1, 2, 3, 4, 5, 6, 7, 8},
	},
	{"no strip length", tags{ifd.Compression: {32773}, ifd.StripByteCounts: {}}, []byte{0x80, 0xFF, 7}, grey, []byte{7, 7}},
}

func TestRareForms(t *testing.T) {
	for _, form := range rareForms {
		_, pages := codectest.Decode(t, tiff.Codec, handmade(2, 1, form.tags, form.strip))
		m := pages[0]
		if m.Model == raster.Indexed {
			m = m.Convert(rgb)
		}
		if m.Layout != form.layout || !bytes.Equal(samples(m), form.want) {
			t.Errorf("%s: %+v %v, want %+v %v", form.name, m.Layout, samples(m), form.layout, form.want)
		}
	}
}

func TestUnsupported(t *testing.T) {
	for feature, fields := range map[string]tags{
		"floating-point":   {ifd.SampleFormat: {3}, ifd.BitsPerSample: {32}},
		"signed":           {ifd.SampleFormat: {2}},
		"12-bit":           {ifd.BitsPerSample: {12}},
		"different depths": {ifd.SamplesPerPixel: {2}, ifd.BitsPerSample: {8, 4}},
		"Lab":              {ifd.PhotometricInterpretation: {8}, ifd.SamplesPerPixel: {3}},
		"transparent CMYK": {ifd.PhotometricInterpretation: {5}, ifd.SamplesPerPixel: {5}, ifd.ExtraSamples: {2}},
		"old-style JPEG":   {ifd.Compression: {6}},
		"Zstandard":        {ifd.Compression: {50000}},
		"raw file":         {ifd.NewSubfileType: {1}, ifd.SubIFDs: {8}},
	} {
		err := codectest.FirstError(t.Context(), tiff.Codec, handmade(1, 1, fields, make([]byte, 8)))
		if u, ok := errors.AsType[*codec.UnsupportedError](err); !ok || !strings.Contains(u.Feature, feature) || u.Fix == "" {
			t.Errorf("%s: got %v", feature, err)
		}
	}
}

func TestPreviewsAreNotPages(t *testing.T) {
	pages := scenes(9, 9, grey, rgb, cmyk)
	path := testenv.Write(t, "pages.tif", write(t, "", pages...))
	testenv.Run(t, "tiffset", "-d", "1", "-s", "254", "1", path)
	expectPages(t, testenv.Read(t, path), pages[0], pages[2])
}

func TestLoopIsRefused(t *testing.T) {
	file := write(t, "", scenes(9, 9, grey, grey)...)
	table := directories(t, file)[1].Table
	copy(table[len(table)-4:], file[4:8])
	if _, err := tiff.Codec.Open(file); !errors.Is(err, ifd.ErrLoop) {
		t.Errorf("got %v", err)
	}
}

func TestEveryCutIsReported(t *testing.T) {
	for _, compression := range compressions {
		file := write(t, compression, scenes(12, 5, rgb, bilevel)...)
		const trailer = 10 // at most, of end codes and checksum after the last pixel
		for n := 4; n < len(file)-trailer; n++ {
			if err := codectest.FirstError(t.Context(), tiff.Codec, file[:n]); !errors.Is(err, codec.ErrTruncated) {
				t.Fatalf("%s cut to %d of %d bytes: %v", compression, n, len(file), err)
			}
		}
	}
}

func TestDamagedPixelsAreReported(t *testing.T) {
	wrongSum := write(t, "deflate", scenes(9, 9, grey)...)
	wrongSum[len(wrongSum)-1]++
	jpegPage := tiffcp(t, write(t, "", scenes(200, 200, grey)...), "-c jpeg -r 200")
	binary.LittleEndian.PutUint16(directories(t, jpegPage)[0].Get(ifd.ImageWidth).Value, 8)
	for cause, file := range map[string][]byte{
		"checksum":        wrongSum,
		"holds a JPEG of": jpegPage,
		"fax coding":      handmade(8, 2, tags{ifd.Compression: {4}, ifd.BitsPerSample: {1}}, make([]byte, 9)),
		"too few":         handmade(1, 9, tags{ifd.RowsPerStrip: {1}}, make([]byte, 9)),
		"tiles of":        handmade(1, 1, tags{ifd.TileWidth: {65520}, ifd.TileLength: {65520}}, make([]byte, 9)),
		"palette":         handmade(1, 1, tags{ifd.PhotometricInterpretation: {3}}, make([]byte, 9)),
	} {
		if err := codectest.FirstError(t.Context(), tiff.Codec, file); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("want an error about %q, got %v", cause, err)
		}
	}
}

func TestCancel(t *testing.T) {
	pages := scenes(9, 9, rgb)
	picture, err := tiff.Codec.Open(write(t, "LZW", pages...))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := codec.First(picture.Decode(ctx, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("decoding: %v", err)
	}
	if _, err := tiff.Codec.Encode(ctx, new(bytes.Buffer), picture.Header, picture.Decode(t.Context(), 1), defaults); !errors.Is(err, context.Canceled) {
		t.Errorf("encoding: %v", err)
	}
}

// smallFiles returns one file of each variant that needs no other program.
func smallFiles(tb testing.TB) (files [][]byte) {
	for _, compression := range compressions {
		files = append(files, write(tb, compression, scenes(7, 3, bilevel, deepRGBA)...))
	}
	for _, form := range rareForms {
		files = append(files, handmade(2, 1, form.tags, form.strip))
	}
	return append(files, described(tb), handmade(3, 3, tags{ifd.PhotometricInterpretation: {6}, ifd.SamplesPerPixel: {3}}, make([]byte, 24)))
}

// libtiffVariants are the forms that only libtiff writes.
var libtiffVariants = []struct {
	options string
	layout  raster.Layout
}{
	{"-c jpeg -r 16", rgb},
	{"-c jpeg:r -t -w 16 -l 16", cmyk},
	{"-c g3:2d:fill", bilevel},
	{"-c g3", bilevel},
	{"-c zip:2 -8 -B -t -w 16 -l 16 -p separate", rgba},
}

func TestDamage(t *testing.T) {
	for _, file := range smallFiles(t) {
		codectest.Damage(t, tiff.Codec, file)
	}
	t.Run("libtiff", func(t *testing.T) {
		for _, v := range libtiffVariants {
			codectest.Damage(t, tiff.Codec, tiffcp(t, write(t, "", scenes(18, 5, v.layout)...), v.options))
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, file := range smallFiles(f) {
		f.Add(file)
	}
	if _, err := exec.LookPath("tiffcp"); err == nil {
		for _, v := range libtiffVariants {
			f.Add(tiffcp(f, write(f, "", scenes(18, 5, v.layout)...), v.options))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) { codectest.Survive(t, tiff.Codec, file) })
}
