package meta_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
)

// removeLocation checks that a block has a location before and none after.
func removeLocation(t *testing.T, kind meta.Kind, block []byte) {
	t.Helper()
	original := slices.Clone(block)
	if !meta.HasLocation(kind, block) || !bytes.Equal(block, original) {
		t.Error("the location is missed, or looking changed the block")
	}
	if meta.RemoveLocation(kind, block); meta.HasLocation(kind, block) {
		t.Error("a location is left")
	}
}

func holdsLatitude(block []byte) bool {
	seconds := uint32(latitude[4])
	return bytes.Contains(block, be.AppendUint32(nil, seconds)) || bytes.Contains(block, binary.LittleEndian.AppendUint32(nil, seconds))
}

func TestRemoveGPSDirectory(t *testing.T) {
	for _, order := range []ifd.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		block := addThumbnail(camera(order, "Canon", absoluteNote("", map[ifd.Tag]string{9: "the owner"})), picture(meta.Set{})).Encode(0, 0)
		before := tags(t, picture(meta.Set{EXIF: block}), "-validate")
		removeLocation(t, meta.EXIF, block)
		expectChanges(t, before, tags(t, picture(meta.Set{EXIF: block}), "-validate"), removals(gpsTags...))
		if holdsLatitude(block) {
			t.Error("the latitude's bytes survive")
		}
	}
}

func TestRemoveLocationLooksEverywhereInATIFFFile(t *testing.T) {
	located := func() *ifd.Tree { return camera(be, "Maker", nil) }
	xmp := packet(`e:GPSLatitude="48,51.504N"`, "")
	resource := func(id string, data []byte) []byte {
		return slices.Concat(be.AppendUint32([]byte("8BIM"+id+"\x00\x00"), uint32(len(data))), data, make([]byte, len(data)%2))
	}
	for name, hide := range map[string]func(root *ifd.Tree){
		"second page":   func(root *ifd.Tree) { root.Next = located() },
		"sub-directory": func(root *ifd.Tree) { root.SetSub(ifd.SubIFDs, located()) },
		"Exif directory": func(root *ifd.Tree) {
			root.Sub(ifd.ExifIFD).SetSub(ifd.GPSIFD, position(be))
		},
		"thumbnail": func(root *ifd.Tree) { addThumbnail(root, picture(meta.Set{EXIF: located().Encode(0, 0)})) },
		"XMP tag":   func(root *ifd.Tree) { root.SetBytes(ifd.XMP, ifd.Byte, xmp) },
		"GeoTIFF":   func(root *ifd.Tree) { root.Set(ifd.ModelTiepoint, ifd.Long, latitude...) },
		"Photoshop": func(root *ifd.Tree) {
			root.SetBytes(ifd.PhotoshopResources, ifd.Byte,
				slices.Concat(resource("\x03\xED", []byte("odd")), resource("\x04\x22", located().Encode(0, 0)), resource("\x04\x24", xmp)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := located()
			root.Delete(ifd.GPSIFD)
			if meta.HasLocation(meta.EXIF, root.Encode(0, 0)) {
				t.Fatal("a location is found before there is one")
			}
			hide(root)
			block := root.Encode(0, 0)
			removeLocation(t, meta.EXIF, block)
			if s, _ := meta.Summarize(block); holdsLatitude(block) || bytes.Contains(block, []byte("51.504")) || s.Model != "Model 1" {
				t.Errorf("the position survives, or the model does not: %+v", s)
			}
		})
	}
}

func TestRemovePlacesFromMakerNotes(t *testing.T) {
	misplaced := ifd.NewTree(be) // moved by an editor, so that its offset points past the place
	setText(misplaced, 0x31, "Eiffel Tower")
	setText(misplaced, 0xA002, strings.Repeat("9", 50))
	for maker, c := range map[string]struct {
		note []byte
		kept string
	}{
		"NIKON":     {nikonNote(), "1234567"},
		"Panasonic": {absoluteNote("Panasonic\x00\x00\x00", map[ifd.Tag]string{0x51: "the lens", 0x6f: "Eiffel Tower"}), "the lens"},
		"SAMSUNG":   {absoluteNote("", map[ifd.Tag]string{0x31: "Eiffel Tower", 0xA002: "SERIAL1"}), "SERIAL1"},
		"Samsung":   {misplaced.Encode(noteAt+20, 0), ""},
		"LEICA":     {[]byte("LEICA\x00\x00\x00garbled Eiffel Tower"), ""},
		"Drone":     {[]byte("[latitude:48.8][near:Eiffel Tower]"), ""},
	} {
		root := camera(be, maker, c.note)
		root.Delete(ifd.GPSIFD)
		block := root.Encode(0, 0)
		removeLocation(t, meta.EXIF, block)
		if bytes.Contains(block, []byte("Eiffel")) {
			t.Errorf("%s: the place survives", maker)
		}
		if values := slices.Collect(maps.Values(tags(t, picture(meta.Set{EXIF: block})))); !slices.Contains(values, cmp.Or(c.kept, maker)) {
			t.Errorf("%s: exiftool reads %q", maker, values)
		}
	}
}

func TestStrayGPSLinkErasesNothingElse(t *testing.T) {
	pixels := bytes.Repeat([]byte{0, 3, 200, 100, 50}, 40)
	for _, target := range []int{0, 8, 2000, 1 << 30} {
		root := camera(be, "Maker", nil)
		root.Set(ifd.GPSIFD, ifd.Long, target)
		block := root.Encode(0, 0)
		block = slices.Concat(block, make([]byte, 2000-len(block)), pixels)
		removeLocation(t, meta.EXIF, block)
		if s, _ := meta.Summarize(block); s.Make != "Maker" || !bytes.HasSuffix(block, pixels) {
			t.Errorf("a link to %d did harm", target)
		}
	}
}

func TestPixelsThatLookLikeAGPSLinkAreLeftAlone(t *testing.T) {
	const at = 2000
	block := camera(be, "Maker", nil).Encode(0, at)
	pixels := slices.Concat([]byte("\x00\x09\x88\x25"), bytes.Repeat([]byte{200, 100, 50}, 40))
	block = slices.Concat(block, make([]byte, at-len(block)), pixels)
	if meta.RemoveLocation(meta.EXIF, block); !bytes.HasSuffix(block, pixels) || holdsLatitude(block) {
		t.Error("the pixels changed, or the real position survives")
	}
}

func TestUnreadableBlocks(t *testing.T) {
	exif := camera(be, "Maker", nil).Encode(0, 0)
	exif[0] = 'X'
	if removeLocation(t, meta.EXIF, exif); holdsLatitude(exif) {
		t.Error("the latitude survives in EXIF")
	}
	xmp := packet(`e:GPSLatitude="48,51.504N"`, "<unclosed>")
	for _, block := range [][]byte{xmp, []byte(strings.Join(strings.Split(string(xmp), ""), "\x00"))} {
		if removeLocation(t, meta.XMP, block); len(bytes.TrimSpace(block)) > 0 {
			t.Errorf("left %q", block)
		}
	}
	if meta.HasLocation(meta.XMP, packet("", "<unclosed>")) {
		t.Error("damage alone counts as a location")
	}
}

func TestRemoveLocationFromXMP(t *testing.T) {
	block := packet(
		`e:GPSLatitude="48,51.504N" e:ISOSpeedLatitudeyyy="5" xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/"
		drone-dji:GpsLongtitude='2.29' drone-dji:Latitude="48.8" drone-dji:LRFTargetLon="2.3" drone-dji:GimbalYawDegree="9"
		xmlns:GImage="http://ns.google.com/photos/1.0/image/" GImage:Data="`+inBase64(meta.Set{EXIF: camera(be, "Maker", nil).Encode(0, 0)})+`"`,
		`<e:GPSLongitude><![CDATA[2,17.67E]]></e:GPSLongitude><dc:source>my GPSLatitude notes</dc:source>
		<i:LocationShown xmlns:i="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"><rdf:Bag><rdf:li rdf:parseType="Resource">
		<i:City>Paris</i:City><e:GPSAltitude>330/1</e:GPSAltitude></rdf:li></rdf:Bag></i:LocationShown>`)
	before := tags(t, block)
	removeLocation(t, meta.XMP, block)
	if err := wellFormed(block); err != nil {
		t.Error(err)
	}
	expectChanges(t, before, tags(t, block), removals("XMP-exif:GPSLatitude", "XMP-exif:GPSLongitude", "XMP-GImage:ImageData",
		"XMP-drone-dji:GPSLongtitude", "XMP-drone-dji:Latitude", "XMP-drone-dji:LRFTargetLon", "XMP-iptcExt:LocationShownGPSAltitude"))
}

func box(typ string, parts ...any) []byte {
	var body []byte
	for _, part := range parts {
		switch part := part.(type) {
		case int:
			body = be.AppendUint32(body, uint32(part))
		case string:
			body = append(body, part...)
		case []byte:
			body = append(body, part...)
		}
	}
	return slices.Concat(be.AppendUint32(nil, uint32(8+len(body))), []byte(typ), body)
}

// track returns a track of three samples, two in its first chunk and one in the next.
func track(handler, format string, size, first, second int) []byte {
	return box("trak", box("mdia",
		box("mdhd", 0, 0, 0, 1000, 3000, 0),
		box("hdlr", 0, 0, handler, 0, 0, 0, "\x00"),
		box("minf", box("stbl",
			box("stsd", 0, 1, box(format, 0, 1)),
			box("stts", 0, 1, 3, 1000),
			box("stsc", 0, 2, 1, 2, 1, 2, 1, 1),
			box("stsz", 0, 0, 3, size, size, size),
			box("stco", 0, 2, first, second)))))
}

// video returns an MP4 with a position in every place that can hold one.
func video() []byte {
	fix := []byte{0, 0, 5, 0} // a camm packet of type 5
	for _, x := range []float64{48.8584, 2.2945, 35} {
		fix = binary.LittleEndian.AppendUint64(fix, math.Float64bits(x))
	}
	const iso6709 = "+48.8584+002.2945/"
	head := box("ftyp", "mp42", 0, "isom")
	start := len(head) + 8
	return slices.Concat(head,
		box("mdat", fix, fix, "frame1frame2", fix, "frame3"),
		box("moov",
			track("meta", "camm", len(fix), start, start+2*len(fix)+12),
			track("vide", "avc1", 6, start+2*len(fix), start+3*len(fix)+12),
			box("udta",
				box("\xA9xyz", len(iso6709)<<16|0x15C7, iso6709),
				box("loci", 0, "\x15\xC7Eiffel\x00\x00", 2<<16, 48<<16, 0, "earth\x00\x00"),
				box("\xA9mak", 5<<16|0x15C7, "Maker")),
			box("meta",
				box("hdlr", 0, 0, "mdta", 0, 0, 0, "\x00"),
				box("keys", 0, 2, box("mdta", "com.apple.quicktime.location.ISO6709"), box("mdta", "com.apple.quicktime.model")),
				box("ilst", box("\x00\x00\x00\x01", box("data", 1, 0, iso6709)), box("\x00\x00\x00\x02", box("data", 1, 0, "Model 1"))))),
		box("uuid", "\xBE\x7A\xCF\xCB\x97\xA9\x42\xE8\x9C\x71\x99\x94\x91\xE3\xAF\xAC", packet(`e:GPSLatitude="48,51.504N" xmp:Label="Red"`, "")))
}

func TestRemoveLocationFromVideo(t *testing.T) {
	file := video()
	before := tags(t, file, "-ee")
	removeLocation(t, meta.Video, file)
	after := tags(t, file, "-ee")
	for _, name := range []string{"UserData:GPSCoordinates", "UserData:LocationInformation", "Keys:GPSCoordinates", "XMP-exif:GPSLatitude", "Track1:GPSLatitude"} {
		if before[name] == "" || after[name] != "" {
			t.Errorf("%s was %q and is %q", name, before[name], after[name])
		}
	}
	if after["UserData:Make"] != "Maker" || after["Keys:Model"] != "Model 1" || after["XMP-xmp:Label"] != "Red" || after["ExifTool:Warning"] != before["ExifTool:Warning"] {
		t.Errorf("exiftool reads %v", after)
	}
	zeros := string(make([]byte, 28))
	if !bytes.Contains(file, []byte("mdat"+zeros+zeros+"frame1frame2"+zeros+"frame3")) {
		t.Error("not exactly the positions were erased from the media")
	}
}

func TestVideoLocationThatCannotBeRemovedIsStillReported(t *testing.T) {
	cut, _, _ := bytes.Cut(video(), []byte("udta"))
	for name, file := range map[string][]byte{
		"fragmented":      append(video(), box("moof")...),
		"cut in the moov": cut,
	} {
		if meta.RemoveLocation(meta.Video, file); !meta.HasLocation(meta.Video, file) {
			t.Errorf("%s: passes as clean", name)
		}
	}
}
