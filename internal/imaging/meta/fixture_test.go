package meta_test

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/testenv"
)

var be = binary.BigEndian

// picture returns a small JPEG with the given metadata.
func picture(s meta.Set) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewGray(image.Rect(0, 0, 8, 8)), nil)
	out := []byte("\xFF\xD8")
	app1 := func(signature string, data []byte) {
		if len(data) > 0 {
			out = slices.Concat(be.AppendUint16(append(out, 0xFF, 0xE1), uint16(2+len(signature)+len(data))), []byte(signature), data)
		}
	}
	app1("Exif\x00\x00", s.EXIF)
	app1("http://ns.adobe.com/xap/1.0/\x00", s.XMP)
	for at := 0; at < len(s.ExtendedXMP); at += 60000 {
		head := fmt.Appendf(nil, "http://ns.adobe.com/xmp/extension/\x00%X", md5.Sum(s.ExtendedXMP))
		head = be.AppendUint32(be.AppendUint32(head, uint32(len(s.ExtendedXMP))), uint32(at))
		app1(string(head), s.ExtendedXMP[at:min(at+60000, len(s.ExtendedXMP))])
	}
	return append(out, file.Bytes()[2:]...)
}

// tags returns what exiftool reads of a file's metadata, by group and name,
// without what only says where things are.
func tags(tb testing.TB, file []byte, options ...string) map[string]string {
	tb.Helper()
	args := append(strings.Fields("-j -n -a -G1 -e -all --File:all --System:all --ExifToolVersion --ThumbnailOffset --*Start"), options...)
	var read []map[string]any
	d := json.NewDecoder(bytes.NewReader(exiftool(tb, append(args, testenv.Write(tb, "file", file))...)))
	d.UseNumber()
	if err := d.Decode(&read); err != nil {
		tb.Fatal(err)
	}
	out := map[string]string{}
	for name, value := range read[0] {
		out[name] = fmt.Sprint(value)
	}
	delete(out, "SourceFile")
	return out
}

const gone = "(absent)"

// expectChanges checks that after differs from before in exactly the given ways.
func expectChanges(tb testing.TB, before, after, changes map[string]string) {
	tb.Helper()
	value := func(m map[string]string, name string) string {
		if v, ok := m[name]; ok {
			return v
		}
		return gone
	}
	names := map[string]bool{}
	for _, m := range []map[string]string{before, after, changes} {
		for name := range m {
			names[name] = true
		}
	}
	for name := range names {
		want, changed := changes[name]
		if !changed {
			want = value(before, name)
		} else if want == value(before, name) {
			tb.Errorf("%s was %.60s from the start", name, want)
		}
		if got := value(after, name); got != want {
			tb.Errorf("%s is %.60s, want %.60s", name, got, want)
		}
	}
}

func removals(names ...string) map[string]string {
	changes := map[string]string{}
	for _, name := range names {
		changes[name] = gone
	}
	return changes
}

func wellFormed(packet []byte) error {
	d := xml.NewDecoder(bytes.NewReader(packet))
	for {
		if _, err := d.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func setText(tree *ifd.Tree, tag ifd.Tag, text string) {
	tree.SetBytes(tag, ifd.ASCII, append([]byte(text), 0))
}

// latitude is the fixtures' position, as three rationals.
var latitude = []int{48, 1, 51, 1, 302412, 10000}

func position(order ifd.ByteOrder) *ifd.Tree {
	gps := ifd.NewTree(order)
	gps.SetBytes(0, ifd.Byte, []byte{2, 3, 0, 0})
	setText(gps, 1, "N")
	gps.Set(2, ifd.Rational, latitude...)
	return gps
}

var gpsTags = []string{"GPS:GPSVersionID", "GPS:GPSLatitudeRef", "GPS:GPSLatitude"}

// noteAt is where camera puts the maker note.
const noteAt = 700

// camera returns the directories of a camera's EXIF block.
func camera(order ifd.ByteOrder, maker string, note []byte) *ifd.Tree {
	root, photo, interop := ifd.NewTree(order), ifd.NewTree(order), ifd.NewTree(order)
	setText(root, ifd.Make, maker)
	setText(root, ifd.Model, "Model 1")
	setText(root, ifd.DateTime, "2024:05:06 07:08:09")
	root.Set(ifd.Orientation, ifd.Short, 6)
	root.Set(ifd.WhitePoint, ifd.Rational, 313, 1000, 329, 1000)
	root.Set(ifd.YCbCrPositioning, ifd.Short, 1)
	meta.SetResolution(root, meta.DPI{X: 300, Y: 150})
	root.SetSub(ifd.ExifIFD, photo)
	root.SetSub(ifd.GPSIFD, position(order))

	photo.SetBytes(0x9000, ifd.Undefined, []byte("0232"))
	photo.SetBytes(0xA000, ifd.Undefined, []byte("0100"))
	photo.SetBytes(ifd.ComponentsConfiguration, ifd.Undefined, []byte{1, 2, 3, 0})
	photo.Set(ifd.ColorSpace, ifd.Short, 0xFFFF)
	photo.Set(ifd.PixelXDimension, ifd.Short, 4000)
	photo.Set(ifd.PixelYDimension, ifd.Short, 3000)
	setText(interop, 1, "R03")
	photo.SetSub(ifd.InteropIFD, interop)
	if note != nil {
		photo.Fields = append(photo.Fields, ifd.Field{Tag: ifd.MakerNote, Type: ifd.Undefined, Value: note, At: noteAt, Pinned: true})
	}
	return root
}

func addThumbnail(root *ifd.Tree, thumbnail []byte) *ifd.Tree {
	root.Next = ifd.NewTree(root.Order)
	root.Next.Set(ifd.Compression, ifd.Short, 6)
	meta.SetResolution(root.Next, meta.DPI{X: 72, Y: 72})
	root.Next.SetBlob(ifd.ThumbnailOffset, thumbnail)
	root.Next.Set(ifd.ThumbnailLength, ifd.Long, len(thumbnail))
	return root
}

// absoluteNote returns a big-endian maker note of texts whose offsets count
// from the start of the block.
func absoluteNote(signature string, texts map[ifd.Tag]string) []byte {
	dir := ifd.NewTree(be)
	if texts[0x31] != "" {
		dir.SetBytes(1, ifd.Undefined, []byte("0100")) // by which exiftool knows Samsung's
	}
	for tag, text := range texts {
		setText(dir, tag, text)
	}
	return append([]byte(signature), dir.Encode(noteAt+len(signature), 0)...)
}

// nikonNote returns a maker note with a header of its own, a place and a preview.
func nikonNote() []byte {
	dir, preview := ifd.NewTree(be), ifd.NewTree(be)
	setText(dir, 0x1D, "1234567")
	dir.SetBytes(0x39, ifd.Undefined, fmt.Appendf(nil, "0100\x01FRA\x01%-70s", "Eiffel Tower"))
	preview.SetBlob(ifd.ThumbnailOffset, picture(meta.Set{}))
	preview.Set(ifd.ThumbnailLength, ifd.Long, len(picture(meta.Set{})))
	dir.SetSub(0x11, preview)
	return append([]byte("Nikon\x00\x02\x10\x00\x00"), dir.Encode(0, 0)...)
}

// packet returns XMP with one description.
func packet(attributes, elements string) []byte {
	return []byte(`<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:dc="http://purl.org/dc/elements/1.1/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:xmp="http://ns.adobe.com/xap/1.0/">
  <!-- not <markup> -->
  <rdf:Description rdf:about="" xmlns:t="http://ns.adobe.com/tiff/1.0/" xmlns:e="http://ns.adobe.com/exif/1.0/"
   xmlns:GCamera="http://ns.google.com/photos/1.0/camera/" ` + attributes + `>` + elements + `</rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>`)
}

func inBase64(s meta.Set) string { return base64.StdEncoding.EncodeToString(picture(s)) }

// pointer is the attribute by which a main packet names an extended one.
func pointer(extended []byte) string {
	return fmt.Sprintf(` xmlns:xmpNote="http://ns.adobe.com/xmp/note/" xmpNote:HasExtendedXMP="%X"`, md5.Sum(extended))
}
