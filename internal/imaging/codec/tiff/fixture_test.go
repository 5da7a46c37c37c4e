package tiff_test

import (
	"encoding/binary"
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

var (
	bilevel   = raster.Layout{Model: raster.Bilevel}
	grey      = raster.Layout{Model: raster.Grey}
	greyAlpha = raster.Layout{Model: raster.Grey, Alpha: true}
	deepGrey  = raster.Layout{Model: raster.Grey, Deep: true}
	indexed   = raster.Layout{Model: raster.Indexed}
	rgb       = raster.Layout{Model: raster.RGB}
	rgba      = raster.Layout{Model: raster.RGB, Alpha: true}
	deepRGB   = raster.Layout{Model: raster.RGB, Deep: true}
	deepRGBA  = raster.Layout{Model: raster.RGB, Alpha: true, Deep: true}
	cmyk      = raster.Layout{Model: raster.CMYK}

	layouts = []raster.Layout{
		bilevel, grey, greyAlpha, deepGrey, indexed, rgb, rgba, deepRGB, deepRGBA, cmyk,
		{Model: raster.Grey, Alpha: true, Deep: true},
	}
	defaults = codec.Options{Effort: codec.DefaultEffort}
)

func scenes(width, height int, layouts ...raster.Layout) (pages []*raster.Image) {
	for i, layout := range layouts {
		pages = append(pages, codectest.Scene(layout, width+i, height+i, uint64(i)))
	}
	return pages
}

// write returns our file of pages whose source had the given compression.
func write(tb testing.TB, compression string, pages ...*raster.Image) []byte {
	tb.Helper()
	header := codectest.Describe(pages...)
	header.Compression = compression
	return codectest.Encode(tb, tiff.Codec, header, defaults, pages...)
}

// tiffcp returns a file as libtiff rewrites it.
func tiffcp(tb testing.TB, file []byte, options string) []byte {
	tb.Helper()
	in := testenv.Write(tb, "in.tif", file)
	out := filepath.Join(filepath.Dir(in), "out.tif")
	testenv.Run(tb, "tiffcp", append(strings.Fields(options), in, out)...)
	return testenv.Read(tb, out)
}

// tags are the Short fields of a handmade page.
type tags map[ifd.Tag][]int

// handmade returns a file of one page and one strip, for what no program writes.
func handmade(width, height int, fields tags, strip []byte) []byte {
	dir := ifd.NewTree(binary.BigEndian)
	dir.Set(ifd.ImageWidth, ifd.Long, width)
	dir.Set(ifd.ImageLength, ifd.Long, height)
	dir.Set(ifd.BitsPerSample, ifd.Short, 8)
	dir.Set(ifd.PhotometricInterpretation, ifd.Short, 1)
	dir.Set(ifd.StripByteCounts, ifd.Long, len(strip))
	dir.SetBlob(ifd.StripOffsets, strip)
	for tag, values := range fields {
		dir.Set(tag, ifd.Short, values...)
	}
	return dir.Encode(0, 0)
}

// directories returns a file's directories, whose values alias it.
func directories(tb testing.TB, file []byte) (dirs []ifd.Dir) {
	tb.Helper()
	r, err := ifd.Open(file)
	if err != nil {
		tb.Fatal(err)
	}
	for offset := r.First; offset != 0; offset = dirs[len(dirs)-1].Next {
		dir, err := r.Dir(offset)
		if err != nil {
			tb.Fatal(err)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

func samples(m *raster.Image) []byte {
	rowBytes := m.Width * len(m.Planes)
	if m.Deep {
		rowBytes *= 2
	}
	packed := make([]byte, rowBytes*m.Height)
	for y := range m.Height {
		m.PackRow(packed[y*rowBytes:], y)
	}
	return packed
}

func expectPages(tb testing.TB, file []byte, want ...*raster.Image) {
	tb.Helper()
	_, got := codectest.Decode(tb, tiff.Codec, file)
	if len(got) != len(want) {
		tb.Fatalf("read %d pages, want %d", len(got), len(want))
	}
	for i, m := range got {
		w := want[i]
		if m.Layout != w.Layout || m.Size() != w.Size() || !slices.Equal(samples(m), samples(w)) || !slices.Equal(m.Palette, w.Palette) {
			tb.Errorf("page %d (%v %+v) differs from the original (%v %+v)", i+1, m.Size(), m.Layout, w.Size(), w.Layout)
		}
	}
}
