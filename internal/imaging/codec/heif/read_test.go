package heif

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

func plain(kind string, fields ...any) property {
	return property{box: box{kind: kind, body: pack(fields...)}}
}

// assemble returns a still whose items are added by build. The first is the primary one.
func assemble(build func(c *catalogueWriter, data *mediaData)) []byte {
	fileType := newBox("ftyp", "avif", uint32(0), "mif1")
	var file []byte
	start := 0
	for range 2 {
		var c catalogueWriter
		data := &mediaData{end: start}
		build(&c, data)
		header := slices.Concat(fileType, c.box(1))
		file, start = slices.Concat(header, newBox("mdat", slices.Concat(data.runs...))), len(header)+8
	}
	return file
}

func picture(data *mediaData, side int, properties ...property) entry {
	s := Stream{Coding: AV1, Config: greyConfig, Size: image.Pt(side, side), Depth: 8, Grey: true, Samples: []Sample{{Data: []byte("pixels")}}}
	return s.entry(data, properties)
}

func auxiliary(urn string) property { return plain("auxC", uint32(0), urn, "\x00") }

// scattered returns a file with wide IDs and offsets and a 64-bit box size. Its
// picture is in two runs of idat, and its XMP in two runs of another item.
func scattered() []byte {
	info := func(id uint32, kind string) []byte { return newFullBox("infe", 3, 0, id, uint16(0), kind, "\x00") }
	location := func(id uint32, method uint16, base uint32, extents ...uint64) []byte {
		return pack(id, method, uint16(0), base, uint16(len(extents)/3), extents)
	}
	const image, store, xmp uint32 = 70_001, 70_002, 70_003
	catalogue := pack(uint32(0),
		newFullBox("pitm", 1, 0, image),
		newFullBox("iinf", 1, 0, uint32(3), info(image, AV1), info(store, "blob"),
			newFullBox("infe", 3, 0, xmp, uint16(0), "mime", "\x00", xmpType)),
		newFullBox("iloc", 2, 0, uint16(0x8848), uint32(3),
			location(image, inCatalogue, 1, 0, 3, 3, 0, 0, 3),
			location(store, inCatalogue, 7, 0, 0, 0),
			location(xmp, inItem, 0, 1, 4, 3, 1, 0, 3)),
		newFullBox("iref", 1, 0, newBox("iloc", xmp, uint16(1), store)),
		newBox("iprp", newBox("ipco", newBox("av1C", greyConfig), newFullBox("ispe", 0, 0, uint32(5), uint32(4))),
			newFullBox("ipma", 1, 1, uint32(1), image, uint8(2), uint16(0x8001), uint16(2))),
		newBox("idat", ".elspixp/>.<xm"))
	return pack(newBox("ftyp", "avif", uint32(0), "mif1"), uint32(1), "meta", uint64(16+len(catalogue)), catalogue)
}

func TestConstructionMethods(t *testing.T) {
	f := mustRead(t, scattered())
	if data := f.Colour.Cells[0].Samples[0].Data; string(data) != "pixels" || string(f.Meta.XMP) != "<xmp/>" || f.Crop.Max != image.Pt(5, 4) {
		t.Errorf("got %q, %q and %v", data, f.Meta.XMP, f.Crop)
	}
	edited, err := EditBlocks(scattered(), func(_ meta.Kind, block []byte) { copy(block, bytes.ToUpper(block)) })
	if want := bytes.Replace(scattered(), []byte("p/>.<xm"), []byte("P/>.<XM"), 1); err != nil || !bytes.Equal(edited, want) {
		t.Errorf("edited to %q, %v", edited, err)
	}
}

// withCompanions returns a file like a phone's, in which the gain map's XMP comes first.
func withCompanions() []byte {
	return assemble(func(c *catalogueWriter, data *mediaData) {
		primary := c.add(picture(data, 8))
		c.link("thmb", c.add(picture(data, 2)), primary)
		gainMap := c.add(picture(data, 4, auxiliary(gainMapURN)))
		c.link("auxl", gainMap, primary)
		c.link("auxl", c.add(picture(data, 4, auxiliary(hevcDepthURN))), primary)
		c.link("auxl", c.add(picture(data, 4, auxiliary("urn:example:matte"))), primary)
		c.add(picture(data, 8))
		c.link("cdsc", c.add(entry{kind: "mime", contentType: xmpType, at: data.add([]byte("<gain/>"))}), gainMap)
		c.link("cdsc", c.add(entry{kind: "mime", contentType: xmpType, at: data.add([]byte("<photo/>"))}), primary)
		c.link("cdsc", c.add(entry{kind: "Exif", at: data.add(pack(uint32(6), "Exif\x00\x00", tiff))}), primary)
	})
}

func TestCompanionsAreNamed(t *testing.T) {
	f := mustRead(t, slices.Concat(withCompanions(), newBox("mpvd", "video")))
	want := []string{"HDR gain map", "depth map", "auxiliary images", "further images", "motion-photo video"}
	if !slices.Equal(f.Meta.Other, want) || f.Alpha != nil || string(f.Meta.XMP) != "<photo/>" || string(f.Meta.EXIF) != tiff {
		t.Errorf("got %+v", f)
	}
}

func TestEditBlocks(t *testing.T) {
	video := string(newBox("ftyp", "mp42"))
	for _, trailer := range [][]byte{newBox("mpvd", video), newBox("sefd", "....MotionPhoto_Data", video), []byte(video)} {
		file := slices.Concat(withCompanions(), trailer)
		want := slices.Clone(file)
		var blocks []string
		var kinds []meta.Kind
		edited, err := EditBlocks(file, func(kind meta.Kind, block []byte) {
			blocks, kinds = append(blocks, string(block)), append(kinds, kind)
			want = bytes.Replace(want, block, make([]byte, len(block)), 1)
			clear(block)
		})
		if !slices.Equal(blocks, []string{"<gain/>", "<photo/>", tiff, video}) || !slices.Equal(kinds, []meta.Kind{meta.XMP, meta.XMP, meta.EXIF, meta.Video}) {
			t.Errorf("visited %q as %v", blocks, kinds)
		}
		if err != nil || !bytes.Equal(edited, want) {
			t.Errorf("more or less than the blocks changed: %v", err)
		}
	}
}

func TestLocationInASequence(t *testing.T) {
	file := encoded(t, sequence(2))
	header := bytes.Index(file, []byte("mvhd")) // gives way to user data of its size
	copy(file[header:], pack("udta", newBox("\xa9xyz", "....+48.8584+002.2945/")))
	edited, err := EditBlocks(file, meta.RemoveLocation)
	if err != nil || bytes.Contains(edited, []byte("48.8584")) || len(mustRead(t, edited).Delays) != 2 {
		t.Errorf("edited to %q, %v", edited, err)
	}
}

func TestCompressedXMPIsNotEditedBlindly(t *testing.T) {
	file := assemble(func(c *catalogueWriter, data *mediaData) {
		c.add(picture(data, 8))
		c.add(entry{kind: "mime", contentType: xmpType + "\x00deflate\x00", at: data.add([]byte("packed"))})
	})
	if f := mustRead(t, file); f.Meta.XMP != nil || !slices.Equal(f.Meta.Other, []string{"compressed XMP"}) {
		t.Errorf("got %+v", f.Meta)
	}
	if _, err := EditBlocks(file, func(meta.Kind, []byte) {}); !isUnsupported(err) {
		t.Errorf("got %v", err)
	}
}

func isUnsupported(err error) bool {
	_, ok := errors.AsType[*codec.UnsupportedError](err)
	return ok
}

func TestExifOffsets(t *testing.T) {
	for item, want := range map[string]string{
		"\x00\x00\x00\x00" + tiff:             tiff,
		"\x00\x00\x00\x00Exif\x00\x00" + tiff: tiff,
		"\xff\xff\xff\xff" + tiff:             tiff,
		tiff:                                  tiff,
		"\x00\x00\x00\x00junk":                "",
	} {
		if got := tiffIn([]byte(item)); string(got) != want {
			t.Errorf("%q: got %q", item, got)
		}
	}
}

func TestAlphaCellByCell(t *testing.T) {
	f := mustRead(t, assemble(func(c *catalogueWriter, data *mediaData) {
		grid := c.add(entry{kind: "grid", at: data.add(pack(uint16(0), uint8(0), uint8(1), uint16(15), uint16(8)))})
		left, right := c.add(picture(data, 8)), c.add(picture(data, 8))
		c.link("dimg", grid, left, right)
		c.link("auxl", c.add(picture(data, 8, auxiliary(alphaURN))), left)
		c.link("auxl", c.add(picture(data, 8, auxiliary(alphaURN))), right)
	}))
	if f.Alpha == nil || len(f.Alpha.Cells) != 2 || f.Alpha.Size != image.Pt(15, 8) {
		t.Errorf("got %+v", f.Alpha)
	}
}

func aperture(width, height, right, down int32) property {
	return plain("clap", []int32{width, 1, height, 1, right, 2, down, 2}) // the offsets are in half pixels
}

func TestGeometry(t *testing.T) {
	turn, mirror := plain("irot", uint8(1)), plain("imir", uint8(1))
	whole := image.Rect(0, 0, 10, 6)
	for name, test := range map[string]struct {
		properties  []property
		crop        image.Rectangle
		orientation raster.Orientation
	}{
		"none":            {nil, whole, raster.Upright},
		"centred":         {[]property{aperture(4, 2, 0, 0)}, image.Rect(3, 2, 7, 4), raster.Upright},
		"top left":        {[]property{aperture(3, 3, -7, -3), turn}, image.Rect(0, 0, 3, 3), raster.Turn90},
		"crop after turn": {[]property{turn, aperture(2, 3, -4, -7)}, image.Rect(7, 0, 10, 2), raster.Turn90},
		"turn, mirror":    {[]property{turn, mirror}, whole, raster.Transverse},
		"mirror, turn":    {[]property{mirror, turn}, whole, raster.Transpose},
		"outside":         {[]property{aperture(8, 2, 6, 0)}, whole, raster.Upright},
		"divided by zero": {[]property{plain("clap", make([]int32, 8))}, whole, raster.Upright},
	} {
		var properties []*property
		for _, p := range test.properties {
			properties = append(properties, &p)
		}
		if crop, orientation := geometryOf(properties, whole.Max); crop != test.crop || orientation != test.orientation {
			t.Errorf("%s: got %v and orientation %d", name, crop, orientation)
		}
	}
}

func TestRefusals(t *testing.T) {
	grid := func(c *catalogueWriter, data *mediaData, side uint8, width uint16, cell entry) {
		id := c.add(entry{kind: "grid", at: data.add(pack(uint16(0), side-1, side-1, width, width))})
		c.link("dimg", id, slices.Repeat([]uint16{c.add(cell)}, int(side)*int(side))...)
	}
	for want, build := range map[string]func(*catalogueWriter, *mediaData){
		`the property "wxyz"`: func(c *catalogueWriter, data *mediaData) {
			c.add(picture(data, 8, property{box{kind: "wxyz"}, true}))
		},
		`the type "iovl"`: func(c *catalogueWriter, _ *mediaData) { c.add(entry{kind: "iovl"}) },
		`the type "grid"`: func(c *catalogueWriter, data *mediaData) { // a grid of itself
			c.link("dimg", c.add(entry{kind: "grid", at: data.add(pack(uint32(0), uint16(8), uint16(8)))}), 1)
		},
		"has no size":  func(c *catalogueWriter, data *mediaData) { c.add(picture(data, 0)) },
		"do not cover": func(c *catalogueWriter, data *mediaData) { grid(c, data, 2, 17, picture(data, 8)) },
		"a quarter of its coded": func(c *catalogueWriter, data *mediaData) {
			c.add(picture(data, 16384, aperture(2, 2, 0, 0)))
		},
		"less than a quarter": func(c *catalogueWriter, data *mediaData) { grid(c, data, 1, 1, picture(data, 16384)) },
		"another size": func(c *catalogueWriter, data *mediaData) {
			primary := c.add(picture(data, 8))
			c.link("auxl", c.add(picture(data, 16384, auxiliary(alphaURN))), primary)
		},
		"many times its length": func(c *catalogueWriter, data *mediaData) {
			cell := picture(data, 1)
			cell.at = data.add(make([]byte, 1<<20))
			grid(c, data, 100, 100, cell)
		},
	} {
		f, err := Read(assemble(build))
		if err == nil {
			err = f.Damage
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func sequence(frames int) *File {
	s := Stream{Coding: AV1, Config: greyConfig, Size: image.Pt(4, 4), Depth: 8, Grey: true}
	s.Samples = slices.Repeat([]Sample{{Data: []byte{1}, Sync: true}}, frames)
	return &File{Colour: s.layer(nil), Delays: make([]time.Duration, frames), Plays: 2}
}

func TestFrameCountIsChecked(t *testing.T) {
	file := append(encoded(t, sequence(2)), make([]byte, 2*maxSamples)...)
	table := file[bytes.Index(file, []byte("stsz"))+8:]
	binary.BigEndian.PutUint32(table, 1) // every sample has one byte, so the table needs no entries
	binary.BigEndian.PutUint32(table[4:], maxSamples+1)
	if _, err := Read(file); !isUnsupported(err) {
		t.Errorf("many frames: %v", err)
	}
	binary.BigEndian.PutUint32(table[4:], 1<<32-1)
	if _, err := Read(file); !errors.Is(err, codec.ErrTruncated) {
		t.Errorf("more frames than bytes: %v", err)
	}
}

func TestNoEditListMeansForEver(t *testing.T) {
	file := encoded(t, sequence(2))
	with, without := mustRead(t, file), mustRead(t, bytes.Replace(file, []byte("edts"), []byte("free"), 1))
	if with.Plays != 2 || without.Plays != 0 {
		t.Errorf("got %d and %d plays", with.Plays, without.Plays)
	}
}

func TestSamplesInSeveralChunks(t *testing.T) {
	const one, two = uint32(1), uint32(2)
	chunks := track(newBox("mdia", newBox("minf", newBox("stbl",
		newFullBox("stsc", 0, 0, two, one, two, one, uint32(3), one, one),
		newFullBox("co64", 0, 0, uint32(3), []uint64{6, 0, 4})))))
	samples := make([]Sample, 5)
	s := &source{data: []byte("cdd.e.aab"), budget: 100}
	if err := s.locateSamples(chunks, []uint64{2, 1, 1, 2, 1}, samples); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"aa", "b", "c", "dd", "e"} {
		if string(samples[i].Data) != want {
			t.Errorf("sample %d is %q", i, samples[i].Data)
		}
	}
}
