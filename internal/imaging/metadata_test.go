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

func TestStripLocationReachesTagsRepeatedAsPNGText(t *testing.T) {
	s := newStudio(t)
	s.python(`
from PIL import PngImagePlugin
texts = PngImagePlugin.PngInfo()
for keyword, text in {"exif:GPSLatitude": "48/1,51/1,729/25", "xmp:GPSLongitude": "2,17.67E", "Title": "Paris"}.items():
    texts.add_text(keyword, text, zip=keyword.startswith("xmp"))
scene().save("a.png", pnginfo=texts)
`)
	s.want(s.must("info", `"path": "a.png"`), "location_present", "true")
	s.must("optimize", `"path": "a.png", "strip_location": true`)
	s.python(`assert Image.open("a_optimize.png").text == {"Title": "Paris"}`)
}

func TestAPNGsOwnColourChunksAreNotLost(t *testing.T) {
	s := withPhoto(t)
	s.python(`
from PIL import PngImagePlugin
for name, kind, data in ("p3.png", b"cICP", bytes([12, 13, 0, 1])), ("linear.png", b"gAMA", (100000).to_bytes(4, "big")):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(kind, data)
    scene().save(name, pnginfo=chunks)
scene().save("profiled.png", icc_profile=open("p3.icc", "rb").read())
`)
	s.must("crop", `"path": "p3.png", "width": 120`)
	s.must("optimize", `"path": "p3.png", "strip_metadata": true`)
	s.must("crop", `"path": "linear.png", "width": 50`)
	s.wantNotes(s.must("convert", `"path": "linear.png", "format": "webp"`), "cannot carry PNG gamma")
	s.python(inSRGB + `
alike(in_srgb("p3_crop.png"), in_srgb("profiled.png"))
alike(shown("p3_optimize.png"), in_srgb("profiled.png"), 45)
assert Image.open("linear_crop.png").info["gamma"] == 1
`)
}

func TestEachPageKeepsItsOwnProfileAndResolution(t *testing.T) {
	s := withPhoto(t)
	s.python(`
scene().save("1.tiff", dpi=(300, 300), icc_profile=open("p3.icc", "rb").read())
scene().save("2.tiff", dpi=(204, 98))
`)
	testenv.Run(t, "tiffcp", s.path("1.tiff"), s.path("2.tiff"), s.path("1.tiff"), s.path("a.tiff"))
	s.must("rotate", `"path": "a.tiff", "angle": 90`)
	s.must("optimize", `"path": "a.tiff", "strip_metadata": true`)
	s.must("convert", `"path": "a.tiff", "format": "png"`)
	s.python(inSRGB + `
pages = [(page.info["dpi"], 34675 in page.tag_v2) for page in ImageSequence.Iterator(Image.open("a_rotate.tiff"))]
assert pages == [((300, 300), True), ((98, 204), False), ((300, 300), True)], pages
for name in "a_optimize.tiff", "a_convert.png":
    for got, expected in zip(frames(name), [in_srgb("1.tiff"), scene(), in_srgb("1.tiff")], strict=True):
        assert "icc_profile" not in got.info
        alike(got, expected, 45, name)
`)
}

func TestColoursAreConvertedBeforeABackgroundIsAdded(t *testing.T) {
	s := withPhoto(t)
	s.python(`
import struct
curve = b"curv" + bytes(8)  # linear
header = struct.pack(">I4xB3x12s12x4s28x3I", 144 + len(curve), 2, b"mntrGRAYXYZ ", b"acsp", 63190, 65536, 54061).ljust(128, bytes(1))
Image.new("L", (40, 40), 100).save("a.png", icc_profile=header + struct.pack(">I4sII", 1, b"kTRC", 144, len(curve)) + curve)
`)
	s.must("rotate", `"path": "a.png", "angle": 30, "background": "#c83c28"`)
	s.python(`assert [shown("a_rotate.png").getpixel(at) for at in ((0, 0), (27, 27))] == [(200, 60, 40), (168, 168, 168)]`)
}

func TestEXIFTooLargeForJPEGStillLeavesThePictureUpright(t *testing.T) {
	s := newStudio(t)
	s.python(`
exif = Image.Exif()
exif.update({274: 6, 270: "x" * 70000})
scene().save("a.png", exif=exif)
`)
	s.wantNotes(s.must("convert", `"path": "a.png", "format": "jpeg"`), "cannot carry an EXIF block")
	s.python(`alike(shown("a_convert.jpg"), shown("a.png"), 35)`)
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
