package meta_test

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"image"
	"maps"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

// revise checks that a change has the given effect on what exiftool reads, and
// no other, not even a new warning.
func revise(t *testing.T, s meta.Set, c meta.Change, changes map[string]string, notes ...string) meta.Set {
	t.Helper()
	original := picture(s)
	revised, got := s.Revise(c)
	if !slices.Equal(got, notes) {
		t.Errorf("notes %q, want %q", got, notes)
	}
	if !bytes.Equal(picture(s), original) {
		t.Error("the source's blocks were written to")
	}
	if err := wellFormed(revised.XMP); err != nil {
		t.Error(err)
	}
	expectChanges(t, tags(t, original), tags(t, picture(revised)), changes)
	return revised
}

func TestReviseUpdatesEXIFAndXMP(t *testing.T) {
	for _, order := range []ifd.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		root := addThumbnail(camera(order, "Maker", nil), picture(meta.Set{}))
		root.Set(ifd.ImageWidth, ifd.Long, 4000)
		root.Set(ifd.RowsPerStrip, ifd.Long, 8)
		s := meta.Set{
			EXIF: append(root.Encode(0, 0), "stale bytes"...),
			XMP: packet(`t:Orientation = '6' e:PixelXDimension="4000" xmp:Label="a > b"`,
				`<t:ImageLength>3000</t:ImageLength><e:ColorSpace>65535</e:ColorSpace>
				<p:ICCProfile xmlns:p="http://ns.adobe.com/photoshop/1.0/">Adobe RGB</p:ICCProfile>`),
			ICC: []byte("profile"),
			DPI: meta.DPI{X: 150, Y: 300},
		}
		changes := removals("IFD0:ImageWidth", "IFD0:RowsPerStrip", "IFD0:WhitePoint", "XMP-photoshop:ICCProfileName")
		maps.Copy(changes, map[string]string{
			"IFD0:Orientation": "1", "IFD0:XResolution": "150", "IFD0:YResolution": "300",
			"ExifIFD:ExifImageWidth": "70000", "ExifIFD:ExifImageHeight": "600", "ExifIFD:ColorSpace": "1", "InteropIFD:InteropIndex": "R98",
			"XMP-tiff:Orientation": "1", "XMP-tiff:ImageHeight": "600", "XMP-exif:ExifImageWidth": "70000", "XMP-exif:ColorSpace": "1",
		})
		revised := revise(t, s, meta.Change{Size: image.Pt(70000, 600), Orientation: raster.Upright, SRGB: true}, changes)
		if revised.ICC != nil || bytes.Contains(revised.EXIF, []byte("stale")) || bytes.Contains(revised.XMP, []byte("Adobe RGB")) {
			t.Error("the profile, its name or stale bytes survive")
		}
		if got := tags(t, picture(meta.Set{EXIF: revised.EXIF}), "-validate"); got["ExifTool:Validate"] != "0 0 0" {
			t.Errorf("exiftool warns: %s", got["ExifTool:Warning"])
		}
	}
}

func TestReviseMakesOrDropsEXIF(t *testing.T) {
	if s, notes := (meta.Set{}).Revise(meta.Change{Size: image.Pt(1, 1), Reframed: true}); s.EXIF != nil || s.XMP != nil || notes != nil {
		t.Errorf("made %+v, %q from nothing", s, notes)
	}
	revise(t, meta.Set{}, meta.Change{Orientation: raster.Turn90}, map[string]string{"IFD0:Orientation": "8"})

	s, notes := meta.Set{EXIF: []byte("junk"), XMP: []byte("<a><b></a>")}.Revise(meta.Change{})
	if s.EXIF != nil || s.XMP != nil || !slices.Equal(notes, []string{"unreadable EXIF block removed", "unreadable XMP packet removed"}) {
		t.Errorf("kept %+v, with the notes %q", s, notes)
	}

	block := camera(be, "Maker", nil).Encode(0, 0)
	s, notes = meta.Set{EXIF: block[:len(block)-1]}.Revise(meta.Change{})
	if got, _ := meta.Summarize(s.EXIF); got.Make != "Maker" || !slices.Equal(notes, []string{"damaged EXIF entries removed"}) {
		t.Errorf("kept %+v, with the notes %q", got, notes)
	}
}

func TestMakerNotesStayValid(t *testing.T) {
	canon := absoluteNote("", map[ifd.Tag]string{6: "Canon image", 9: "the owner"})
	whole := camera(be, "Canon", canon).Encode(0, 0)
	understated := camera(be, "Canon", canon[:2+2*12+4]).Encode(0, 0)
	understated = slices.Concat(understated[:noteAt], canon)
	for name, c := range map[string]struct {
		block      []byte
		tag, value string
	}{
		"absolute offsets":     {whole, "Canon:OwnerName", "the owner"},
		"values after its end": {understated, "Canon:OwnerName", "the owner"},
		"relative offsets":     {camera(binary.LittleEndian, "NIKON", nikonNote()).Encode(0, 0), "Nikon:SerialNumber", "1234567"},
	} {
		s, _ := meta.Set{EXIF: c.block}.Revise(meta.Change{Orientation: raster.Upright, SRGB: true})
		if got := tags(t, picture(s)); got[c.tag] != c.value || got["ExifTool:Warning"] != "" {
			t.Errorf("%s: %s is %q; warning %q", name, c.tag, got[c.tag], got["ExifTool:Warning"])
		}
	}
}

func TestMakerNoteFarIntoATIFFFile(t *testing.T) {
	for maker, want := range map[string][]string{"Canon": {"maker note"}, "NIKON": nil} {
		root := camera(be, maker, map[string][]byte{"Canon": absoluteNote("", nil), "NIKON": nikonNote()}[maker])
		photo := root.Sub(ifd.ExifIFD)
		photo.Fields[len(photo.Fields)-1].At = 1 << 20
		r, _ := ifd.Open(root.Encode(0, 0))
		page, _ := r.Dir(r.First)
		s := meta.FromPage(r, page)
		if !slices.Equal(s.Other, want) || len(s.EXIF) > 2000 || bytes.Contains(s.EXIF, nikonNote()) != (want == nil) {
			t.Errorf("%s: %d bytes of EXIF, without %q", maker, len(s.EXIF), s.Other)
		}
	}
}

func TestThumbnailMakesWayInAFullBlock(t *testing.T) {
	root := camera(be, "Maker", nil)
	root.Delete(ifd.Orientation)
	room := 65526 - len(addThumbnail(root, []byte("xx")).Encode(0, 0)) + 2
	s, notes := meta.Set{EXIF: addThumbnail(root, make([]byte, room)).Encode(0, 0)}.Revise(meta.Change{Orientation: raster.Upright})
	if len(s.EXIF) > 65527 || !slices.Equal(notes, []string{"EXIF thumbnail removed"}) {
		t.Errorf("%d bytes, with the notes %q", len(s.EXIF), notes)
	}
}

// previews returns metadata with a preview in every place that can hold one.
func previews() meta.Set {
	data := inBase64(meta.Set{})
	extended := packet(`xmlns:GImage="http://ns.google.com/photos/1.0/image/" GImage:Data="`+data+`" xmp:Nickname="kept"`,
		`<GDepth:Data xmlns:GDepth="http://ns.google.com/photos/1.0/depthmap/">AAAA</GDepth:Data>`)
	return meta.Set{
		EXIF: addThumbnail(camera(be, "NIKON", nikonNote()), picture(meta.Set{})).Encode(0, 0),
		XMP: packet(pointer(extended)+` GCamera:RelitInputImageData="`+data+`"`,
			`<xmp:Thumbnails><rdf:Alt><rdf:li rdf:parseType="Resource" xmlns:g="http://ns.adobe.com/xap/1.0/g/img/">
			<g:image>`+data+`</g:image></rdf:li></rdf:Alt></xmp:Thumbnails>`),
		ExtendedXMP: extended,
	}
}

func TestPreviewsSurviveOnlyTheSameFraming(t *testing.T) {
	revise(t, previews(), meta.Change{}, nil)

	s, notes := previews().Revise(meta.Change{Reframed: true})
	if want := []string{"EXIF thumbnail removed", "camera's preview picture removed", "pictures embedded in XMP removed"}; !slices.Equal(notes, want) {
		t.Errorf("notes %q", notes)
	}
	all := slices.Concat(s.EXIF, s.XMP, s.ExtendedXMP)
	preview := picture(meta.Set{})
	for _, trace := range []string{"\xFF\xD8", string(preview[len(preview)-6:]), "/9j/", "GDepth", "GImage", "Thumbnails"} {
		if bytes.Contains(all, []byte(trace)) {
			t.Errorf("%q survives", trace)
		}
	}
	if got := tags(t, picture(s)); got["Nikon:SerialNumber"] != "1234567" || got["XMP-xmp:Nickname"] != "kept" {
		t.Errorf("exiftool reads %v", got)
	}

	s = previews()
	s.ExtendedXMP = bytes.Replace(s.ExtendedXMP, []byte(`xmp:Nickname="kept"`), nil, 1)
	if s, _ = s.Revise(meta.Change{Reframed: true}); s.ExtendedXMP != nil || bytes.Contains(s.XMP, []byte("HasExtendedXMP")) {
		t.Error("an empty extended packet or its pointer survives")
	}
}

func TestPointersToAttachmentsGo(t *testing.T) {
	s := meta.Set{XMP: packet(
		`xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0" GCamera:MotionPhoto="1"
		GCamera:MicroVideoOffset="99" GCamera:BurstID="kept" xmlns:Container="http://ns.google.com/photos/1.0/container/"
		xmlns:Item="http://ns.google.com/photos/1.0/container/item/"`,
		`<Container:Directory><rdf:Seq><rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="GainMap"/></rdf:li></rdf:Seq></Container:Directory>`)}
	changes := removals("XMP-hdrgm:Version", "XMP-GCamera:MotionPhoto", "XMP-GCamera:MicroVideoOffset")
	for name, value := range tags(t, picture(s)) {
		if value == "GainMap" { // its name depends on exiftool's version
			changes[name] = gone
		}
	}
	s = revise(t, s, meta.Change{}, changes, "XMP pointers to a gain map, video or other attachment removed")
	if bytes.Contains(s.XMP, []byte("hdrgm")) || bytes.Contains(s.XMP, []byte("Container")) {
		t.Errorf("a namespace survives in %s", s.XMP)
	}
}

func TestSplitAndMergeXMP(t *testing.T) {
	long := strings.Repeat("x", 70000)
	for name, c := range map[string]struct {
		xmp      []byte
		extended bool
	}{
		"short":          {packet(`xmp:Label="Red"`, ""), false},
		"padded":         {bytes.Replace(packet(`xmp:Label="Red"`, ""), []byte("<?xpacket end"), []byte(strings.Repeat(" ", 70000)+"<?xpacket end"), 1), false},
		"long attribute": {packet(`xmp:Label="Red" xmp:Nickname="`+long+`"`, ""), true},
		"long elements":  {packet(`xmp:Label="Red"`, "<dc:source>"+long+"</dc:source><dc:format>"+long+"</dc:format>"), true},
	} {
		t.Run(name, func(t *testing.T) {
			want := tags(t, c.xmp)
			split := meta.Set{XMP: c.xmp}.SplitXMP()
			if len(split.XMP) > 65502 || (split.ExtendedXMP != nil) != c.extended || !bytes.Contains(split.XMP, []byte("Red")) {
				t.Fatalf("split into %d and %d bytes", len(split.XMP), len(split.ExtendedXMP))
			}
			got := tags(t, picture(split))
			delete(got, "XMP-xmpNote:HasExtendedXMP")
			expectChanges(t, want, got, nil)

			merged := split.MergeXMP()
			expectChanges(t, want, tags(t, merged.XMP), nil)
			if err := wellFormed(merged.XMP); err != nil || merged.ExtendedXMP != nil {
				t.Errorf("merged: %v, with %d bytes left over", err, len(merged.ExtendedXMP))
			}
		})
	}
}

func TestMergeBringsNamespacesAlong(t *testing.T) {
	extended := packet(`xmp:Label="Red"`, "<dc:source>film</dc:source>")
	main := `<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="urn:other">` +
		`<r:Description` + pointer(extended) + `/></r:RDF></x:xmpmeta>`
	merged := meta.Set{XMP: []byte(main), ExtendedXMP: extended}.MergeXMP()
	var got struct {
		Descriptions []struct {
			Source string `xml:"http://purl.org/dc/elements/1.1/ source"`
		} `xml:"RDF>Description"`
	}
	if err := xml.Unmarshal(merged.XMP, &got); err != nil || len(got.Descriptions) != 2 || got.Descriptions[1].Source != "film" {
		t.Errorf("%v in %s", err, merged.XMP)
	}
}
