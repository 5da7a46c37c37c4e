package meta_test

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

var everyChange = meta.Change{Size: image.Pt(3, 2), Orientation: raster.FlipX, Reframed: true, SRGB: true}

// The survive functions hold what must be true of any bytes.

func surviveSweep(tb testing.TB, kind meta.Kind, block []byte) []byte {
	swept := slices.Clone(block)
	found := meta.HasLocation(kind, swept)
	if !bytes.Equal(swept, block) {
		tb.Fatal("looking changed the block")
	}
	if meta.RemoveLocation(kind, swept); !found && !bytes.Equal(swept, block) {
		tb.Fatalf("changed %q, which has no location", block)
	}
	return swept
}

func surviveEXIF(tb testing.TB, block []byte) {
	swept := surviveSweep(tb, meta.EXIF, block)
	if s, _ := meta.Summarize(swept); s.GPS && !meta.HasLocation(meta.EXIF, swept) {
		tb.Fatalf("GPS tags pass unnoticed in %q", swept)
	}
	original := slices.Clone(block)
	revised, _ := meta.Set{EXIF: block}.Revise(everyChange)
	if s, err := meta.Summarize(revised.EXIF); err != nil || s.Orientation != everyChange.Orientation || !bytes.Equal(block, original) {
		tb.Fatalf("revising %q gave %+v, %v", original, s, err)
	}
	if _, notes := revised.Revise(meta.Change{}); notes != nil {
		tb.Fatalf("revising %q left a block that needs %q", block, notes)
	}
}

func surviveXMP(tb testing.TB, block []byte) {
	swept := surviveSweep(tb, meta.XMP, block)
	if meta.HasLocation(meta.XMP, swept) {
		tb.Fatalf("a location is left in %q", swept)
	}
	revised, _ := meta.Set{XMP: block, ExtendedXMP: block}.Revise(everyChange)
	merged := revised.MergeXMP()
	if _, notes := merged.Revise(meta.Change{}); len(notes) > 0 {
		tb.Fatalf("revising %q left a packet that needs %q", block, notes)
	}
}

func surviveVideo(tb testing.TB, block []byte) { surviveSweep(tb, meta.Video, block) }

func sampleXMP() []byte {
	return packet(`e:GPSLatitude="1" t:Orientation="6" GCamera:MotionPhoto="1"`+pointer(nil),
		`<xmp:Thumbnails><a/></xmp:Thumbnails><t:ImageWidth>9</t:ImageWidth><dc:source><![CDATA[<]]></dc:source>`)
}

func TestDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		block   []byte
		survive func(testing.TB, []byte)
	}{{previews().EXIF, surviveEXIF}, {sampleXMP(), surviveXMP}, {video(), surviveVideo}} {
		for n := range c.block {
			c.survive(t, c.block[:n:n])
		}
		for range 3000 {
			damaged := slices.Clone(c.block)
			for range 1 + random.IntN(3) {
				damaged[random.IntN(len(damaged))] ^= uint8(1 + random.IntN(255))
			}
			c.survive(t, damaged)
		}
	}
}

func FuzzEXIF(f *testing.F) {
	f.Add(previews().EXIF)
	f.Add(camera(be, "SAMSUNG", absoluteNote("", map[ifd.Tag]string{0x31: "a place"})).Encode(0, 0))
	f.Fuzz(func(t *testing.T, block []byte) { surviveEXIF(t, block) })
}

func FuzzXMP(f *testing.F) {
	f.Add(sampleXMP())
	f.Add(previews().XMP)
	f.Fuzz(func(t *testing.T, block []byte) { surviveXMP(t, block) })
}

func FuzzVideo(f *testing.F) {
	f.Add(video())
	f.Fuzz(func(t *testing.T, block []byte) { surviveVideo(t, block) })
}
