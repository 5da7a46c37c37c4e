package imaging_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/icc"
	"satchel/internal/testenv"
)

// withPhoto makes photo.jpg as a phone would: on its side, in Display P3, with
// a position in both EXIF and XMP.
func withPhoto(t *testing.T) *studio {
	const displayP3, sRGBCurve = 12, 13
	s := newStudio(t)
	s.write("p3.icc", icc.ForCICP(displayP3, sRGBCurve))
	s.python(`scene().save("photo.jpg", quality=95, exif=camera_exif(6), xmp=XMP, dpi=(300, 300), icc_profile=open("p3.icc", "rb").read())`)
	return s
}

const inSRGB = `
from io import BytesIO
from PIL import ImageCms
def in_srgb(path):
    picture = shown(path)
    profile = ImageCms.ImageCmsProfile(BytesIO(picture.info["icc_profile"]))
    return ImageCms.profileToProfile(picture, profile, ImageCms.createProfile("sRGB"), outputMode="RGB")
`

func TestMetadataSurvivesOrIsNamed(t *testing.T) {
	s := withPhoto(t)
	for format, lost := range map[string]string{
		"jpg": "", "png": "", "tiff": "", "webp": "DPI", "avif": "DPI", "bmp": "EXIF, ICC, XMP", "gif": "EXIF, ICC, XMP, DPI",
	} {
		r := s.must("convert", `"path": "photo.jpg", "format": %q, "quality": 90`, format)
		if lost != "" {
			s.wantNotes(r, "cannot carry "+lost+":")
		} else if strings.Contains(r.get("notes"), "cannot carry") {
			t.Errorf("%s lost something: %v", format, r)
		}
		// It has to survive being read from that format, too.
		r = s.must("resize", `"path": %q, "width": 40`, r.get("output"))
		if !strings.Contains(lost, "DPI") {
			s.want(s.must("info", `"path": %q`, r.get("output")), "dpi", "[300,300]")
		}
		if !strings.Contains(lost, "EXIF") {
			s.want(s.exiftool("photo_convert_resize."+format), "Make", "Acme", "ISO", "200", "Label", "Holiday", "GPSLongitudeRef", "E")
		}
	}
	s.python(inSRGB + `
for extension in "jpg png tiff webp avif".split():
    assert Image.open("photo_convert_resize." + extension).info["icc_profile"] == open("p3.icc", "rb").read(), extension
alike(shown("photo_convert.bmp"), in_srgb("photo.jpg"), 45)
`)
}

func TestInfoTellsOfALocationButNeverWhere(t *testing.T) {
	s := withPhoto(t)
	r := s.must("info", `"path": "photo.jpg"`)
	s.want(r, "location_present", "true", "icc_profile_present", "true", "xmp_present", "true", "exif",
		`{"camera_make":"Acme","camera_model":"Snap 3","datetime":"2024:05:06 07:08:09","gps_present":true,"has_exif":true,"orientation":6}`)
	if text := fmt.Sprint(r); strings.Contains(text, "48.8") || strings.Contains(text, "48,51") {
		t.Errorf("the coordinates show in %s", text)
	}
}

func TestStrippingLeavesThePhotoLookingTheSame(t *testing.T) {
	s := withPhoto(t)
	for _, format := range formats {
		r := s.must("convert", `"path": "photo.jpg", "format": %q, "quality": 98, "strip_metadata": true`, format)
		s.want(r, "after.dimensions", "[80,120]")
		s.wantNotes(r, "stripped (EXIF, ICC, XMP, DPI)", "to sRGB", "orientation 6 was applied")
		s.want(s.exiftool("photo_convert."+format), "Make", "", "Label", "", "GPSLatitude", "", "ProfileClass", "", "Orientation", "")
		s.want(s.must("info", `"path": "photo_convert.%s"`, format), "dpi", "null", "exif.has_exif", "false")
	}
	s.python(inSRGB + `
assert psnr(shown("photo.jpg"), in_srgb("photo.jpg")) < 32, "the fixture is not wide-gamut"
for extension in "jpg png tiff webp avif bmp gif".split():
    alike(Image.open("photo_convert." + extension), in_srgb("photo.jpg"), 35, extension)
`)
}

func TestStripLocationAloneChangesNothingElse(t *testing.T) {
	s := withPhoto(t)
	for _, format := range []string{"jpg", "png", "webp", "tiff", "avif"} {
		input := "photo_convert." + format
		s.must("convert", `"path": "photo.jpg", "format": %q`, format)
		s.wantNotes(s.must("optimize", `"path": %q, "strip_location": true, "output_path": "alone.%s"`, input, format), "byte for byte", "location removed")
		s.must("optimize", `"path": %q, "strip_location": true, "max_dimension": 50, "output_path": "smaller.%s"`, input, format)
		for _, output := range []string{"alone." + format, "smaller." + format} {
			tags := s.exiftool(output)
			s.want(tags, "Make", "Acme", "ISO", "200", "Label", "Holiday", "ProfileClass", "mntr")
			for name := range tags {
				if strings.HasPrefix(name, "GPS") {
					t.Errorf("%s still has %s", output, name)
				}
			}
		}
		const gpsBytes = 160
		if changed := bytesChanged(s.read(input), s.read("alone."+format)); changed > gpsBytes {
			t.Errorf("%d bytes of %s changed", changed, input)
		}
		s.python(fmt.Sprintf(`alike(shown(%q), shown("alone.%s"))`, input, format))
	}
}

func TestStripLocationReachesAMotionPhotosVideo(t *testing.T) {
	s := withPhoto(t)
	box := func(kind string, parts ...[]byte) []byte {
		body := slices.Concat(parts...)
		return slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(8+len(body))), []byte(kind), body)
	}
	const place, film = "+48.8582+002.2945/", "the film itself"
	video := slices.Concat(
		box("ftyp", []byte("mp42\x00\x00\x00\x00isommp42")), box("mdat", []byte(film)),
		box("moov", box("udta", box("\xa9xyz", []byte{0, byte(len(place)), 0x15, 0xc7}, []byte(place)))),
	)
	photo := s.read("photo.jpg")
	s.write("motion.jpg", slices.Concat(photo, video))
	s.must("optimize", `"path": "motion.jpg", "strip_location": true`)
	clean, scan := s.read("motion_optimize.jpg"), photo[bytes.LastIndex(photo, []byte{0xff, 0xda}):]
	if bytes.Contains(clean, []byte("48.8582")) || !bytes.Contains(clean, []byte(film)) || !bytes.Contains(clean, scan) {
		t.Errorf("the video is now %q", clean[len(photo):])
	}
	s.wantNotes(s.must("resize", `"path": "motion.jpg", "width": 40`), "not carried over: motion-photo video")
}

func TestNoThumbnailShowsWhatACropRemoved(t *testing.T) {
	s := withPhoto(t)
	s.python(`scene(30, 20).save("thumbnail.jpg")`)
	testenv.Run(t, "exiftool", "-q", "-overwrite_original", "-ThumbnailImage<="+s.path("thumbnail.jpg"), s.path("photo.jpg"))
	thumbnail := s.read("thumbnail.jpg")
	for _, c := range []struct {
		verb, args string
		kept       bool
	}{
		{"resize", `"width": 40`, true},
		{"crop", `"box": [1, 1, 30, 30]`, false},
		{"crop", `"box": [0, 0, 32, 32], "auto_orient": false`, false}, // without decoding
		{"resize", `"width": 40, "height": 10, "fit": "cover"`, false},
		{"rotate", `"angle": 10, "expand": false`, false},
	} {
		output := s.must(c.verb, `"path": "photo.jpg", "overwrite": true, "confirm": true, `+c.args).get("output")
		if kept := bytes.Contains(testenv.Read(t, output), thumbnail[len(thumbnail)-60:]); kept != c.kept {
			t.Errorf("%s {%s}: the thumbnail was kept: %v", c.verb, c.args, kept)
		}
	}
}

func TestATIFFsStructureIsNotCarried(t *testing.T) {
	s := newStudio(t)
	s.python(`scene(mode="P").save("a.tiff", compression="tiff_lzw", tiffinfo={271: "Acme"})`)
	s.must("convert", `"path": "a.tiff", "format": "jpeg"`)
	s.python(`assert dict(Image.open("a_convert.jpg").getexif()) == {271: "Acme"}, dict(Image.open("a_convert.jpg").getexif())`)
}

func TestRotateWritesOrientation1WhereItCan(t *testing.T) {
	s := withPhoto(t)
	s.want(s.must("rotate", `"path": "photo.jpg"`), "orientation_applied", "true", "orientation_tag_cleared", "true")
	s.want(s.exiftool("photo_rotate.jpg"), "Orientation", "1", "ImageWidth", "80", "Make", "Acme")
	s.refuse("rotate", `"path": "photo.jpg", "auto_orient": false`, "orientation is 6")
	s.python(`scene().save("plain.png", dpi=(100, 200)); scene().save("plain.gif")`)
	s.must("rotate", `"path": "plain.png", "angle": 90`)
	s.want(s.must("info", `"path": "plain_rotate.png"`), "exif.orientation", "1", "dpi", "[200,100]")
	s.want(s.must("rotate", `"path": "plain.gif", "angle": 90`), "orientation_applied", "false", "orientation_tag_cleared", "false")
}

func bytesChanged(a, b []byte) int {
	changed := max(len(a), len(b))
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			changed--
		}
	}
	return changed
}
