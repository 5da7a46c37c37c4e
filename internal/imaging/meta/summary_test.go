package meta_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

func TestSummarize(t *testing.T) {
	usual := meta.Summary{
		Make: "Maker", Model: "Model 1", DateTime: "2024:05:06 07:08:09",
		Orientation: raster.Turn270, GPS: true, DPI: meta.DPI{X: 300, Y: 150},
	}
	for name, change := range map[string]func(*ifd.Tree, *meta.Summary){
		"usual": func(*ifd.Tree, *meta.Summary) {},
		"untidy text": func(root *ifd.Tree, want *meta.Summary) {
			setText(root, ifd.Make, " Caf\xE9\nbar  \x00junk")
			setText(root, ifd.Model, strings.Repeat("x", 9000))
			want.Make, want.Model = "Caf? bar", strings.Repeat("x", 128)
		},
		"only the time of taking": func(root *ifd.Tree, want *meta.Summary) {
			root.Delete(ifd.DateTime)
			setText(root.Sub(ifd.ExifIFD), ifd.DateTimeOriginal, "2001:02:03 04:05:06")
			want.DateTime = "2001:02:03 04:05:06"
		},
		"invalid numbers": func(root *ifd.Tree, want *meta.Summary) {
			root.Set(ifd.Orientation, ifd.Short, 262)
			root.Set(ifd.XResolution, ifd.Rational, 1, 0)
			want.Orientation, want.DPI = 0, meta.DPI{}
		},
		"centimetres": func(root *ifd.Tree, want *meta.Summary) {
			root.Set(ifd.ResolutionUnit, ifd.Short, 3)
			want.DPI = meta.DPI{X: 762, Y: 381}
		},
		"empty GPS directory": func(root *ifd.Tree, want *meta.Summary) {
			root.SetSub(ifd.GPSIFD, ifd.NewTree(root.Order))
			want.GPS = false
		},
		"broken link": func(root *ifd.Tree, _ *meta.Summary) { root.Set(ifd.ExifIFD, ifd.Long, 1<<30) },
	} {
		for _, order := range []ifd.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			root, want := camera(order, "Maker", nil), usual
			change(root, &want)
			if got, err := meta.Summarize(root.Encode(0, 0)); err != nil || got != want {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
	}
	for _, block := range []string{"junk", "II*\x00", "II*\x00\xFF\x00\x00\x00", "II*\x00\x08\x00\x00\x00\x09\x00"} {
		if _, err := meta.Summarize([]byte(block)); err == nil {
			t.Errorf("%q passes", block)
		}
	}
}

// fromCorpus returns the blocks of a public file.
func fromCorpus(t *testing.T, name string) meta.Set {
	path := testenv.Corpus(t, name)
	return meta.Set{EXIF: exiftool(t, "-b", "-EXIF", path), XMP: exiftool(t, "-b", "-XMP", path)}
}

func TestPhonePhotos(t *testing.T) {
	for name, maker := range map[string]string{"apple_gainmap_old.jpg": "Apple", "paris_exif_xmp_icc.jpg": "Google"} {
		s := fromCorpus(t, name)
		if got, err := meta.Summarize(s.EXIF); err != nil || got.Make != maker || !got.GPS {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
		before, changes := tags(t, picture(s), "-u"), map[string]string{}
		for _, structural := range []string{"ImageWidth", "ImageHeight", "BitsPerSample", "TileWidth", "TileLength"} {
			if tag := "IFD0:" + structural; before[tag] != "" {
				changes[tag] = gone
			}
		}
		revised, notes := s.Revise(meta.Change{})
		if expectChanges(t, before, tags(t, picture(revised), "-u"), changes); notes != nil {
			t.Errorf("%s: notes %q", name, notes)
		}

		clear(changes)
		for tag := range before {
			if strings.HasPrefix(tag, "GPS:") {
				changes[tag] = gone
			}
		}
		removeLocation(t, meta.EXIF, s.EXIF)
		expectChanges(t, before, tags(t, picture(s), "-u"), changes)
	}
}
