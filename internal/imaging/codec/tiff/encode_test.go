package tiff_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/tiff"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

var compressions = []string{"none", "LZW", "deflate", "PackBits", "CCITT G4"}

func TestOthersReadWhatWeWrite(t *testing.T) {
	for _, compression := range compressions {
		t.Run(compression, func(t *testing.T) {
			pages := scenes(45, 31, layouts...)
			// Several strips, from a view whose rows are not adjacent.
			pages = append(pages, codectest.Scene(rgb, 420, 400, 1).Crop(image.Rect(3, 1, 400, 399)))
			file := write(t, compression, pages...)
			expectPages(t, file, pages...)
			expectPages(t, tiffcp(t, file, "-c none"), pages...)

			// Pillow has no deep grey with alpha, and trips over a page after a palette.
			pages = scenes(45, 31, bilevel, grey, greyAlpha, deepGrey, rgb, rgba, deepRGB, cmyk, indexed)
			expectLikePillow(t, testenv.Write(t, "ours.tif", write(t, compression, pages...)), 50) // it truncates 16 bits
		})
	}
}

// TestCodingOfAnyLength reaches every LZW code width, run length and fax code word.
func TestCodingOfAnyLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	noise := func(layout raster.Layout, width, height, longestRun int) *raster.Image {
		m := raster.New(layout, width, height)
		for pix := m.Planes[0].Pix; len(pix) > 0; {
			n, level := min(len(pix), 1+random.IntN(longestRun)), byte(random.IntN(256))
			if layout == bilevel {
				level = level & 1 * 255
			}
			copy(pix, bytes.Repeat([]byte{level}, n))
			pix = pix[n:]
		}
		return m
	}
	pages := map[string][]*raster.Image{}
	for _, codes := range []int{1, 250, 760, 1800, 3900} { // just below a change of width
		for n := range 80 {
			pages["LZW"] = append(pages["LZW"], noise(grey, codes+n, 1, 1))
		}
	}
	for _, run := range []int{1, 3, 10, 130, 1000, 6000} {
		pages["PackBits"] = append(pages["PackBits"], noise(grey, 1+random.IntN(700), 9, run))
		pages["CCITT G4"] = append(pages["CCITT G4"], noise(bilevel, 1+run*3+random.IntN(40), 300, run))
	}
	for compression, pages := range pages {
		file := write(t, compression, pages...)
		expectPages(t, file, pages...)
		expectPages(t, tiffcp(t, file, "-c none"), pages...)
		if compression == "CCITT G4" {
			expectPages(t, tiffcp(t, file, "-c g3:1d"), pages...)
			expectPages(t, tiffcp(t, file, "-c g3:2d"), pages...)
			if theirs := tiffcp(t, file, "-c g4"); len(file) > len(theirs)+100 {
				t.Errorf("G4 takes %d bytes, and %d by libtiff", len(file), len(theirs))
			}
		}
	}
}

func TestChoiceOfCompression(t *testing.T) {
	for _, c := range []struct {
		source string
		layout raster.Layout
		effort int
		want   string
		note   string
	}{
		{"", rgb, codec.DefaultEffort, "none", "uncompressed TIFF"},
		{"", rgb, 5, "deflate", "TIFF with deflate compression"},
		{"LZW", rgb, 4, "LZW", "TIFF with LZW compression"},
		{"LZW", rgb, 9, "deflate", "TIFF with deflate compression in place of the source's LZW"},
		{"JPEG", rgb, 0, "deflate", "TIFF with deflate compression in place of the source's JPEG"},
		{"CCITT G3", bilevel, 9, "CCITT G4", "TIFF with CCITT G4 compression in place of the source's CCITT G3"},
		{"CCITT G4", grey, 0, "deflate", "TIFF with deflate compression in place of the source's CCITT G4"},
	} {
		m := codectest.Scene(c.layout, 9, 9, 1)
		header := codectest.Describe(m)
		header.Compression = c.source
		var file bytes.Buffer
		notes, err := tiff.Codec.Encode(t.Context(), &file, header, codectest.Frames(m), codec.Options{Effort: c.effort})
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := codectest.Decode(t, tiff.Codec, file.Bytes()); got.Compression != c.want || !slices.Equal(notes, []string{c.note}) {
			t.Errorf("%+v: wrote %s, with the notes %q", c, got.Compression, notes)
		}
	}
}

func TestAccepts(t *testing.T) {
	for from, want := range map[raster.Layout]raster.Layout{
		{Model: raster.YCbCr}: rgb, {Model: raster.Indexed, Alpha: true}: rgba, indexed: indexed, deepRGBA: deepRGBA,
	} {
		if got := tiff.Codec.Accepts(from, defaults); got != want {
			t.Errorf("Accepts(%+v) = %+v", from, got)
		}
	}
}

const packet = `<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>` +
	`<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">` +
	`<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="Red"/></rdf:RDF></x:xmpmeta><?xpacket end="w"?>`

// described returns two pages with every kind of metadata. The maker note is
// Canon's, whose offsets count from the start of the file.
func described(tb testing.TB) []byte {
	const noteAt = 300
	note, photo, root := ifd.NewTree(binary.BigEndian), ifd.NewTree(binary.BigEndian), ifd.NewTree(binary.BigEndian)
	note.SetBytes(9, ifd.ASCII, []byte("the owner\x00"))
	photo.Fields = ifd.Fields{{Tag: ifd.MakerNote, Type: ifd.Undefined, Value: note.Encode(noteAt, 0), At: noteAt, Pinned: true}}
	photo.SetBytes(0x9000, ifd.Undefined, []byte("0232"))
	photo.SetBytes(0xA000, ifd.Undefined, []byte("0100"))
	photo.Set(ifd.ColorSpace, ifd.Short, 1)
	photo.Set(ifd.PixelXDimension, ifd.Short, 8)
	root.SetSub(ifd.ExifIFD, photo)
	root.SetBytes(ifd.Make, ifd.ASCII, []byte("Canon\x00"))
	root.Set(ifd.Orientation, ifd.Short, int(raster.Turn270))
	root.Set(ifd.Predictor, ifd.Short, 2) // must not reach the page

	pages := scenes(8, 4, deepRGB, grey, rgb)
	header := codectest.Describe(pages...)
	header.Meta = meta.Set{EXIF: root.Encode(0, 0), ICC: icc.ForCICP(12, 13), XMP: []byte(packet), DPI: meta.DPI{X: 300, Y: 72.5}}
	header.Frames[0].Orientation, header.Frames[2].Orientation = raster.Turn270, raster.FlipY
	return codectest.Encode(tb, tiff.Codec, header, defaults, pages...)
}

func exiftool(tb testing.TB, file []byte, args string) string {
	tb.Helper()
	out := testenv.Run(tb, "exiftool", append(strings.Fields(args), "-a", "-n", "-s3", testenv.Write(tb, "file.tif", file))...)
	return strings.Join(strings.Split(strings.TrimSpace(string(out)), "\n"), "|")
}

func TestMetadataSurvivesRewriting(t *testing.T) {
	header, pages := codectest.Decode(t, tiff.Codec, described(t))
	if m := header.Meta; !bytes.Equal(m.ICC, icc.ForCICP(12, 13)) || string(m.XMP) != packet || m.DPI != (meta.DPI{X: 300, Y: 72.5}) || m.Other != nil {
		t.Errorf("read back %+v", m)
	}
	for _, f := range directories(t, header.Meta.EXIF)[0].Fields {
		if !slices.Contains([]ifd.Tag{ifd.Make, ifd.Orientation, ifd.XResolution, ifd.YResolution, ifd.ResolutionUnit, ifd.ExifIFD}, f.Tag) {
			t.Errorf("EXIF has tag %d", f.Tag)
		}
	}
	file := codectest.Encode(t, tiff.Codec, header, defaults, pages...)
	expectPages(t, file, scenes(8, 4, deepRGB, grey, rgb)...)
	got := exiftool(t, file, "-validate -warning -Make -OwnerName -Orientation -YResolution -ProfileDescription -Label -Predictor")
	if want := "0 0 0|Canon|the owner|6|4|72.5|72.5|72.5|Display P3|Display P3|Red"; got != want {
		t.Errorf("exiftool reads\n%s, want\n%s", got, want)
	}
}

func TestPhoneMetadata(t *testing.T) {
	m := codectest.Scene(rgb, 8, 8, 1)
	header := codectest.Describe(m)
	header.Meta.EXIF = testenv.Run(t, "exiftool", "-b", "-EXIF", testenv.Corpus(t, "apple_gainmap_old.jpg"))
	header.Meta.DPI = meta.DPI{X: 72, Y: 72}
	file := codectest.Encode(t, tiff.Codec, header, defaults, m)
	expectLikePillow(t, testenv.Write(t, "phone.tif", file), 99)
	const fields = "-Make -Apple:all -GPS:all -DateTimeOriginal -LensModel"
	if got, want := exiftool(t, file, fields), exiftool(t, header.Meta.EXIF, fields); got != want {
		t.Errorf("exiftool reads\n%s, want\n%s", got, want)
	}
	// The photo itself lacks two GPS tags that exiftool expects.
	if got := exiftool(t, file, "-validate -warning"); !strings.HasPrefix(got, "0 2 0|") || strings.Count(got, "Missing required TIFF GPS tag") != 2 {
		t.Errorf("exiftool warns: %s", got)
	}
}

func TestStrippedFileHasNoMetadata(t *testing.T) {
	m := codectest.Scene(rgb, 5, 5, 1)
	for _, dpi := range []meta.DPI{{}, {X: 96, Y: 96}} {
		header := codectest.Describe(m)
		header.Frames[0].Orientation, header.Meta.DPI = raster.Upright, dpi
		got, _ := codectest.Decode(t, tiff.Codec, codectest.Encode(t, tiff.Codec, header, defaults, m))
		if s := got.Meta; len(s.EXIF)+len(s.ICC)+len(s.XMP)+len(s.Other) > 0 || s.DPI != dpi {
			t.Errorf("read back %+v", s)
		}
	}
}

func TestRemoveLocation(t *testing.T) {
	path := testenv.Write(t, "located.tif", described(t))
	testenv.Run(t, "exiftool", "-GPSLatitude=48.8584", "-XMP:GPSLongitude=2.2945", "-IPTC:City=Paris", path)
	located := testenv.Read(t, path)
	if got := exiftool(t, located, "-GPS:GPSLatitude -XMP:GPSLongitude"); got != "48.8584|2.2945" {
		t.Fatalf("the fixture has %q", got)
	}
	if header, _ := codectest.Decode(t, tiff.Codec, located); !slices.Equal(header.Meta.Other, []string{"IPTC"}) || !meta.HasLocation(meta.EXIF, header.Meta.EXIF) {
		t.Errorf("read %+v", header.Meta)
	}
	file, err := tiff.Codec.EditBlocks(located, meta.RemoveLocation)
	if err != nil {
		t.Fatal(err)
	}
	expectPages(t, file, scenes(8, 4, deepRGB, grey, rgb)...)
	if got := exiftool(t, file, "-validate -warning -GPS* -OwnerName -Label"); got != "0 0 0|the owner|Red" || meta.HasLocation(meta.EXIF, file) {
		t.Errorf("exiftool reads %q", got)
	}
}

func Benchmark12MP(b *testing.B) {
	photo, scan := codectest.Scene(rgb, 4000, 3000, 1), codectest.Scene(bilevel, 4000, 3000, 1)
	for _, compression := range compressions {
		m := photo
		if compression == "CCITT G4" {
			m = scan
		}
		file := write(b, compression, m)
		header, _ := codectest.Decode(b, tiff.Codec, file)
		b.Run(fmt.Sprint("decode/", compression), func(b *testing.B) {
			for b.Loop() {
				codectest.Decode(b, tiff.Codec, file)
			}
		})
		b.Run(fmt.Sprint("encode/", compression), func(b *testing.B) {
			for b.Loop() {
				if _, err := tiff.Codec.Encode(b.Context(), io.Discard, header, codectest.Frames(m), defaults); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
