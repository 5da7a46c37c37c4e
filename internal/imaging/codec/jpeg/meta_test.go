package jpeg

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

const (
	// tinyEXIF holds the orientation 6.
	tinyEXIF  = "MM\x00*\x00\x00\x00\x08" + "\x00\x01" + "\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00" + "\x00\x00\x00\x00"
	tinyVideo = "\x00\x00\x00\x10ftypmp42\x00\x00\x00\x00" + "\x00\x00\x00\x0emoovsecret"
)

// packet returns XMP with one property.
func packet(property, value string) []byte {
	return fmt.Appendf(nil, `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">`+
		`<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" dc:%s="%s"/></rdf:RDF></x:xmpmeta>`, property, value)
}

func withMeta(tb testing.TB, set meta.Set) (file []byte, notes []string) {
	tb.Helper()
	var out bytes.Buffer
	plain := encoded(tb, textured(greyLayout, 8, 8, 1), 50, 0)
	notes, err := Transform(tb.Context(), &out, plain, Transformation{}, set, codec.Options{Effort: 6})
	if err != nil {
		tb.Fatal(err)
	}
	return out.Bytes(), notes[1:]
}

func metaOf(t *testing.T, file []byte) meta.Set {
	t.Helper()
	header, _ := codectest.Decode(t, Codec, file)
	return header.Meta
}

func exiftool(t *testing.T, file []byte, args string) string {
	t.Helper()
	return string(testenv.Run(t, "exiftool", append(strings.Fields(args), testenv.Write(t, "in.jpg", file))...))
}

// inserted returns a file with more segments at its start.
func inserted(file []byte, marker segment.Marker, bodies ...string) []byte {
	out := bytes.Clone(file[:2])
	for _, body := range bodies {
		out = segment.Append(out, marker, []byte(body))
	}
	return append(out, file[2:]...)
}

func TestOtherProgramsReadOurMetadata(t *testing.T) {
	long := strings.Repeat("long ", 30_000) + "end"
	set := meta.Set{
		EXIF: []byte(tinyEXIF), ICC: make([]byte, 150_000), DPI: meta.DPI{X: 300, Y: 150},
		XMP: packet("format", "main"), ExtendedXMP: packet("source", long),
	}
	_, _ = rand.NewChaCha8([32]byte{}).Read(set.ICC)
	for _, layout := range []raster.Layout{rgbLayout, cmykLayout} {
		m := textured(layout, 8, 8, 1)
		header := codectest.Describe(m)
		header.Meta = set
		file := codectest.Encode(t, Codec, header, codec.Options{Quality: 80}, m)

		if got := exiftool(t, file, "-s3 -n -Orientation -XResolution -YResolution -XMP:Format -XMP:Source -HasExtendedXMP"); got !=
			fmt.Sprintf("6\n300\n150\nmain\n%s\n%X\n", long, md5.Sum(set.ExtendedXMP)) {
			t.Errorf("exiftool read %.80q", got)
		}
		profile := testenv.Python(t, `import sys, PIL.Image; sys.stdout.buffer.write(PIL.Image.open(sys.argv[1]).info["icc_profile"])`,
			testenv.Write(t, "in.jpg", file))
		if !bytes.Equal(profile, set.ICC) {
			t.Error("Pillow read another profile")
		}

		got := metaOf(t, file)
		if again, _ := withMeta(t, got); !reflect.DeepEqual(metaOf(t, again), got) {
			t.Error("the metadata changed on a second trip")
		}
		if got.XMP = set.XMP; !reflect.DeepEqual(got, set) { // the main packet gained the GUID
			t.Error("the metadata changed")
		}
	}
}

func TestWeReadExiftoolsMetadata(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	plain, _ := withMeta(t, meta.Set{})
	got := metaOf(t, []byte(exiftool(t, plain, "-o - -EXIF:Artist=someone -XMP:Source="+long+" -IPTC:City=somewhere -Comment=hello "+
		"-JFIF:ResolutionUnit=cm -JFIF:XResolution=100 -JFIF:YResolution=50")))
	if !bytes.Contains(got.EXIF, []byte("someone")) || !bytes.Contains(got.ExtendedXMP, []byte(long)) ||
		got.DPI != (meta.DPI{X: 254, Y: 127}) || !slices.Equal(got.Other, []string{"comment", "IPTC"}) {
		t.Errorf("got %d bytes of EXIF, %d of extended XMP, %v and %q", len(got.EXIF), len(got.ExtendedXMP), got.DPI, got.Other)
	}
}

func TestResolution(t *testing.T) {
	for given, want := range map[meta.DPI]meta.DPI{
		{}:                           {},
		{X: 72.009, Y: 299.9994}:     {X: 72, Y: 300},
		{X: 28 * 2.54, Y: 14 * 2.54}: {X: 28 * 2.54, Y: 14 * 2.54},
		{X: 1e6, Y: 1e6}:             {},
	} {
		file, notes := withMeta(t, meta.Set{DPI: given})
		got := metaOf(t, file).DPI
		if lost := given != want && want == (meta.DPI{}); fmt.Sprintf("%.6f", got) != fmt.Sprintf("%.6f", want) || lost != (len(notes) == 1) {
			t.Errorf("%v: got %v and %q", given, got, notes)
		}
	}
}

func TestBlocksAtAndPastASegmentsLimit(t *testing.T) {
	const exifLimit = 65527
	exif := append([]byte(tinyEXIF), make([]byte, exifLimit+1-len(tinyEXIF))...)
	if file, notes := withMeta(t, meta.Set{EXIF: exif[:exifLimit]}); len(notes) > 0 || len(metaOf(t, file).EXIF) != exifLimit {
		t.Errorf("EXIF at the limit: %q", notes)
	}
	if file, notes := withMeta(t, meta.Set{EXIF: exif}); len(notes) != 1 || !strings.HasPrefix(notes[0], "EXIF left out") || metaOf(t, file).EXIF != nil {
		t.Errorf("EXIF past the limit: %q", notes)
	}
	if file, notes := withMeta(t, meta.Set{ICC: make([]byte, 255*65519+1)}); len(notes) != 1 || metaOf(t, file).ICC != nil {
		t.Errorf("ICC past the limit: %q", notes)
	}
	long := strings.Repeat("x", 70_000)
	file, notes := withMeta(t, meta.Set{XMP: packet("source", long)})
	if len(notes) != 1 || !bytes.Equal(metaOf(t, file).ExtendedXMP, packet("source", long)) || exiftool(t, file, "-s3 -XMP:Source") != long+"\n" {
		t.Errorf("XMP past the limit: %q", notes)
	}
}

func TestUnusualSegments(t *testing.T) {
	const app1, app2, icc = segment.APP0 + 1, segment.APP0 + 2, "ICC_PROFILE\x00"
	plain, _ := withMeta(t, meta.Set{})
	withEXIF := meta.Set{EXIF: []byte(tinyEXIF)}
	for name, test := range map[string]struct {
		file []byte
		want meta.Set
	}{
		"ICC out of order":    {inserted(plain, app2, icc+"\x02\x02b", icc+"\x01\x02a"), meta.Set{ICC: []byte("ab")}},
		"ICC twice":           {inserted(plain, app2, icc+"\x01\x01a", icc+"\x01\x01a"), meta.Set{ICC: []byte("a")}},
		"ICC with a gap":      {inserted(plain, app2, icc+"\x01\x03a", icc+"\x03\x03c"), meta.Set{}},
		"ICC without its end": {inserted(plain, app2, icc+"\x01\x02a"), meta.Set{}},
		"EXIF in two":         {inserted(plain, app1, "Exif\x00\x00"+tinyEXIF[:9], "Exif\x00\x00"+tinyEXIF[9:]), withEXIF},
		"EXIF padded with FF": {inserted(plain, app1, "Exif\x00\xff"+tinyEXIF), withEXIF},
		"EXIF named twice":    {inserted(plain, app1, "Exif\x00\x00Exif\x00\x00"+tinyEXIF), withEXIF},
		"EXIF of nonsense":    {inserted(plain, app1, "Exif\x00\x00nonsense"), meta.Set{}},
	} {
		if got := metaOf(t, test.file); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAttachmentsAreNamed(t *testing.T) {
	plain, _ := withMeta(t, meta.Set{})
	gainMap, _ := withMeta(t, meta.Set{XMP: []byte(`<x xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/"/>`)})
	mpo := testenv.Python(t, `
import io, sys
from PIL import Image
frame, out = Image.new("RGB", (8, 8)), io.BytesIO()
frame.save(out, "MPO", save_all=True, append_images=[frame, frame])
sys.stdout.buffer.write(out.getvalue())`)
	for _, test := range []struct {
		file []byte
		want []string
	}{
		{mpo, []string{"additional MPF images"}},
		{slices.Concat(plain, plain), []string{"appended images"}},
		{slices.Concat(plain, gainMap, []byte(tinyVideo)), []string{"HDR gain map", "motion-photo video"}},
		{slices.Concat(plain, []byte("ftyp \xff\xd8\xff\xe0 by chance")), nil},
	} {
		header, frames := codectest.Decode(t, Codec, test.file)
		if !slices.Equal(header.Meta.Other, test.want) || len(frames) != 1 {
			t.Errorf("got %q in %d frames, want %q", header.Meta.Other, len(frames), test.want)
		}
	}
}

func TestEditBlocksReachesEveryBlock(t *testing.T) {
	// The extended packet has the word across the end of its first segment, and
	// the EXIF segment has a length that could pass for part of a box's name.
	straddling := append(bytes.Repeat([]byte(" "), 65458-3), "secret"...)
	picture, _ := withMeta(t, meta.Set{
		EXIF: fmt.Appendf(nil, "%-16700s", tinyEXIF+"secret"), XMP: packet("source", "secret"), ExtendedXMP: straddling,
	})
	picture = without(picture, segment.APP0)
	main := inserted(picture, segment.APP0+13, "Photoshop 3.0\x008BIM\x04\x24\x00\x00\x00\x00\x00\x06secret")
	const samsungStart, samsungEnd = "\x00\x00\x30\x0a\x10\x00\x00\x00MotionPhoto_Data", "SEFH\x6b\x00\x00\x00\x00\x00\x00\x00SEFT"
	file := slices.Concat(main, picture, []byte(tinyVideo), picture, []byte(samsungStart+tinyVideo+samsungEnd))

	counts := map[meta.Kind]int{}
	edited, err := Codec.EditBlocks(file, func(kind meta.Kind, block []byte) {
		counts[kind]++
		if !bytes.Contains(block, []byte("secret")) || kind == meta.Video && string(block) != tinyVideo {
			t.Errorf("was given %.60q as kind %d", block, kind)
		}
		copy(block, bytes.ReplaceAll(block, []byte("secret"), []byte("public")))
	})
	if want := (map[meta.Kind]int{meta.EXIF: 3, meta.XMP: 7, meta.Video: 2}); err != nil || !reflect.DeepEqual(counts, want) {
		t.Fatalf("saw %v, want %v: %v", counts, want, err)
	}
	if len(edited) != len(file) || bytes.Contains(edited, []byte("sec")) || !bytes.Contains(file, []byte("secret")) {
		t.Error("the copy was not edited in place")
	}
	for _, image := range [][]byte{edited, edited[len(main):]} {
		got := metaOf(t, image)
		if !bytes.HasSuffix(got.ExtendedXMP, []byte("public")) || !bytes.Contains(got.XMP, fmt.Appendf(nil, "%X", md5.Sum(got.ExtendedXMP))) {
			t.Errorf("the GUID was not renewed: %s", got.XMP)
		}
	}
	if same, _ := Codec.EditBlocks(file, func(meta.Kind, []byte) {}); !bytes.Equal(same, file) {
		t.Error("editing nothing changed the file")
	}
}

func TestCorpusMetadata(t *testing.T) {
	for name, other := range map[string][]string{
		"dog_exif_extended_xmp_icc.jpg": nil,
		"apple_gainmap_old.jpg":         {"HDR gain map"},
		"pil_sample_cmyk.jpg":           nil,
		"progressive-cat.jpg":           {"comment"},
	} {
		file := testenv.Read(t, testenv.Corpus(t, name))
		picture, err := Codec.Open(file)
		if err != nil {
			t.Fatal(err)
		}
		got := picture.Meta
		if !slices.Equal(got.Other, other) || string(got.EXIF)+string(got.ICC) != exiftool(t, file, "-b -EXIF -ICC_Profile") {
			t.Errorf("%s: got %q, %d bytes of EXIF and %d of ICC", name, got.Other, len(got.EXIF), len(got.ICC))
		}
		got.Other = nil
		if again, _ := withMeta(t, got); !reflect.DeepEqual(metaOf(t, again), got) || strings.HasPrefix(name, "dog") && got.ExtendedXMP == nil {
			t.Errorf("%s: the metadata does not survive", name)
		}
	}
}
