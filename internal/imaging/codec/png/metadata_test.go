package png

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/meta"
	"satchel/internal/testenv"
)

// Blocks that name an artist and a city.
const (
	someEXIF = "II*\x00\x08\x00\x00\x00\x01\x00\x3b\x01\x02\x00\x07\x00\x00\x00\x1a\x00\x00\x00\x00\x00\x00\x00Secret\x00"
	someXMP  = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">` +
		`<rdf:Description xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" photoshop:City="Secret"/></rdf:RDF></x:xmpmeta>`
)

func textChunk(kind, keyword, content string) []byte {
	switch kind {
	case "tEXt":
		return newChunk(kind, []byte(keyword+"\x00"+content))
	case "iTXt":
		return newChunk(kind, []byte(keyword+"\x00\x01\x00\x00Translated\x00"), deflated([]byte(content)))
	default:
		return newChunk(kind, []byte(keyword+"\x00\x00"), deflated([]byte(content)))
	}
}

func rawChunk(kind, name, content string) []byte {
	return textChunk(kind, rawKeyword+name, string(formatRawProfile(name, []byte(content))))
}

func blockForms() map[string][]byte {
	return map[string][]byte{
		"EXIF in eXIf":             newChunk("eXIf", []byte(someEXIF)),
		"EXIF in eXIf with prefix": newChunk("eXIf", []byte(exifPrefix+someEXIF)),
		"EXIF in raw tEXt":         rawChunk("tEXt", "exif", exifPrefix+someEXIF),
		"EXIF in raw APP1":         rawChunk("zTXt", "APP1", exifPrefix+someEXIF),
		"EXIF of a wrong length":   textChunk("zTXt", rawKeyword+"exif", fmt.Sprintf("\nexif\n 9\n%x\n", someEXIF)),
		"EXIF before rubbish":      textChunk("zTXt", rawKeyword+"exif", fmt.Sprintf("\nexif\n%d\n%x\n00$}", len(someEXIF), someEXIF)),
		"XMP in iTXt":              newChunk("iTXt", []byte(xmpKeyword+"\x00\x00\x00\x00\x00"+someXMP)),
		"XMP in compressed iTXt":   textChunk("iTXt", xmpKeyword, someXMP),
		"XMP in tEXt":              textChunk("tEXt", xmpKeyword, someXMP),
		"XMP in raw iTXt":          rawChunk("iTXt", "xmp", someXMP),
		"XMP in raw APP1":          rawChunk("zTXt", "APP1", xmpPrefix+someXMP),
	}
}

func withChunks(body ...[]byte) []byte {
	return greyFile(append(body, newChunk("IDAT", deflated(twoRows)))...)
}

// everyBlock returns a small file with each kind of metadata chunk.
func everyBlock() []byte {
	return withChunks(
		textChunk("iCCP", "name", "profile"), newChunk("pHYs", uint32s(9, 9), []byte{1}), newChunk("gAMA", uint32s(1)),
		newChunk("eXIf", []byte("II*\x00")), rawChunk("tEXt", "APP1", "MM"), textChunk("iTXt", xmpKeyword, "<x/>"),
	)
}

func metadataOf(tb testing.TB, file []byte) meta.Set {
	tb.Helper()
	header, _ := codectest.Decode(tb, Codec, file)
	return header.Meta
}

func censor(_ meta.Kind, block []byte) {
	copy(block, bytes.ReplaceAll(block, []byte("Secret"), []byte("Public")))
}

func TestEveryFormOfBlockIsReadAndEdited(t *testing.T) {
	args := []string{"-q", "-m", "-s3", "-Artist", "-City"}
	for name, c := range blockForms() {
		want, wantKind := meta.Set{EXIF: []byte(someEXIF)}, meta.EXIF
		if strings.HasPrefix(name, "XMP") {
			want, wantKind = meta.Set{XMP: []byte(someXMP)}, meta.XMP
		}
		file := withChunks(c)
		if got := metadataOf(t, file); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
		same, err := Codec.EditBlocks(file, func(kind meta.Kind, block []byte) {
			if kind != wantKind || !bytes.Equal(block, slices.Concat(want.EXIF, want.XMP)) {
				t.Errorf("%s: asked to edit kind %d: %q", name, kind, block)
			}
		})
		if err != nil || !bytes.Equal(same, file) {
			t.Errorf("%s: changed without an edit: %v", name, err)
		}
		edited, err := Codec.EditBlocks(file, censor)
		censor(0, want.EXIF)
		censor(0, want.XMP)
		if got := metadataOf(t, edited); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: after editing got %+v, %v", name, got, err)
		}
		if !bytes.HasSuffix(edited, file[33+len(c):]) {
			t.Errorf("%s: the pixel data changed", name)
		}
		args = append(args, testenv.Write(t, "edited.png", edited))
	}
	if out := string(testenv.Run(t, "exiftool", args...)); out != strings.Repeat("Public\n", len(blockForms())) {
		t.Errorf("exiftool reads %q", out)
	}
}

func TestEditingLeavesNoBlockOut(t *testing.T) {
	exif := newChunk("eXIf", []byte(someEXIF))
	for name, file := range map[string][]byte{
		"twice":       withChunks(exif, exif),
		"behind IEND": append(withChunks(), exif...),
		"wrong CRC":   withChunks(flipped(exif, 1)),
		"malformed":   withChunks(textChunk("tEXt", rawKeyword+"exif", "\nexif\n99\nSecret")),
	} {
		edited, err := Codec.EditBlocks(file, censor)
		if err != nil || bytes.Contains(edited, []byte("Secret")) {
			t.Errorf("%s: %q, %v", name, edited, err)
		}
		codectest.Decode(t, Codec, edited)
	}
}

func TestMetadataSurvivesWriting(t *testing.T) {
	m := codectest.Scene(rgb, 8, 8, 1)
	header := codectest.Describe(m)
	header.Meta = meta.Set{EXIF: []byte(someEXIF), XMP: []byte(someXMP), DPI: meta.DPI{X: 300, Y: 72}}
	header.Meta.ICC = testenv.Python(t, `
import sys
from PIL import ImageCms
sys.stdout.buffer.write(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
`)
	file := codectest.Encode(t, Codec, header, usual, m)
	if got := metadataOf(t, file); !reflect.DeepEqual(got, header.Meta) {
		t.Errorf("got %+v", got)
	}
	path := testenv.Write(t, "tagged.png", file)
	testenv.Run(t, "pngcheck", path)
	out := testenv.Run(t, "exiftool", "-s3", "-Artist", "-City", "-ColorSpaceData", "-PixelsPerUnitX", "-PixelsPerUnitY", "-Warning", path)
	if got := strings.Join(strings.Fields(string(out)), " "); got != "Secret Secret RGB 11811 2835" {
		t.Errorf("exiftool reads %q", got)
	}
}

func TestOtherChunksAreNamed(t *testing.T) {
	linear, sRGB := newChunk("gAMA", uint32s(100000)), newChunk("sRGB", []byte{0})
	usualPrimaries := newChunk("cHRM", uint32s(31269, 32899, 63999, 33001, 30000, 60000, 15000, 5999))
	wide := newChunk("cHRM", uint32s(31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000))
	for _, test := range []struct {
		body [][]byte
		want string
	}{
		{[][]byte{newChunk("gAMA", uint32s(45455)), usualPrimaries, newChunk("cICP", []byte{1, 13, 0, 1})}, ""},
		{[][]byte{linear, wide}, "PNG gamma (gAMA), PNG chromaticities (cHRM)"},
		{[][]byte{linear, sRGB, newChunk("cICP", []byte{9, 16, 0, 1})}, "PNG colour space (cICP)"},
		{[][]byte{linear, wide, rawChunk("zTXt", "icc", "profile")}, ""},
		{[][]byte{textChunk("tEXt", "Title", "a"), textChunk("zTXt", "Title", "b"), rawChunk("zTXt", "iptc", "c")}, `PNG text "Title", IPTC`},
		{[][]byte{newChunk("iCCP", []byte("name\x00\x00not zlib"))}, "unreadable iCCP chunk"},
	} {
		set := metadataOf(t, withChunks(test.body...))
		for _, block := range set.Native {
			set.Other = append(set.Other, block.Name)
		}
		if got := strings.Join(set.Other, ", "); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
	var many [][]byte
	for i := range 100 {
		many = append(many, textChunk("tEXt", fmt.Sprint(i), ""))
	}
	if got := metadataOf(t, withChunks(many...)).Other; len(got) != maxOther+1 {
		t.Errorf("a hundred texts are listed as %q", got)
	}
}

func TestInflationIsBounded(t *testing.T) {
	for name, file := range map[string][]byte{
		"one large":  withChunks(textChunk("iTXt", xmpKeyword, strings.Repeat(" ", maxInflated+1))),
		"many small": withChunks(bytes.Repeat(textChunk("iTXt", xmpKeyword, ""), maxInflated/minInflated+1)),
	} {
		if got := metadataOf(t, file); len(got.XMP) > 0 || !slices.Equal(got.Other, []string{"unreadable iTXt chunk"}) {
			t.Errorf("%s: %d bytes of XMP, and %q", name, len(got.XMP), got.Other)
		}
		_, err := Codec.EditBlocks(file, censor)
		if _, ok := errors.AsType[*codec.UnsupportedError](err); !ok {
			t.Errorf("%s: editing gave %v", name, err)
		}
	}
}

func TestRawProfilesOfAPublicFile(t *testing.T) {
	file := testenv.Read(t, testenv.Corpus(t, "paris_icc_exif_xmp.png"))
	set := metadataOf(t, file)
	if len(set.EXIF) != 1126 || len(set.XMP) != 3898 || len(set.ICC) == 0 || set.Other != nil {
		t.Errorf("%d bytes of EXIF, %d of XMP, %d of ICC, and %q", len(set.EXIF), len(set.XMP), len(set.ICC), set.Other)
	}
	edited, err := Codec.EditBlocks(file, meta.RemoveLocation)
	if err != nil {
		t.Fatal(err)
	}
	if out := testenv.Run(t, "exiftool", "-s3", "-GPSLatitude", "-Make", testenv.Write(t, "edited.png", edited)); string(out) != "Google\n" {
		t.Errorf("exiftool reads %q", out)
	}
}
