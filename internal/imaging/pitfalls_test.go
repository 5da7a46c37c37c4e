package imaging_test

import (
	"bytes"
	"testing"

	"satchel/internal/imaging/codec/heic"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

// Each test here is a fault that users have met in other image tools. Those
// about loop counts, pages, mirrored crops and stripping stand with their subjects.

func TestAGainMapJPEGIsOneStillPicture(t *testing.T) {
	s := newStudio(t)
	s.python(`scene().save("a.jpg", "MPO", save_all=True, append_images=[scene(60, 40, "L")])`)
	s.want(s.must("info", `"path": "a.jpg"`), "format", "JPEG", "frames", "1", "animated", "false")
	for verb, args := range map[string]string{"resize": `"width": 60`, "optimize": `"quality": 50`} {
		r := s.must(verb, `"path": "a.jpg", `+args)
		s.want(r, "after.format", "JPEG", "frames_written", "1", "frames_dropped", "0")
		s.wantNotes(r, "not carried over")
	}
}

func TestAnyAngleWorksWithLanczosAndCMYKCornersAreWhite(t *testing.T) {
	s := newStudio(t)
	s.python(`scene(mode="CMYK").save("a.jpg", quality=95)`)
	s.want(s.must("rotate", `"path": "a.jpg", "angle": 30, "resample": "lanczos"`), "after.mode", "CMYK")
	s.python(`assert min(shown("a_rotate.jpg").convert("RGB").getpixel((1, 1))) > 250`)
}

func TestA16BitGradientDoesNotClipToWhite(t *testing.T) {
	s := newStudio(t)
	s.python(`Image.fromarray(np.tile(np.arange(256, dtype="uint16") * 257, (16, 1))).save("a.png")`)
	s.wantNotes(s.must("convert", `"path": "a.png", "format": "jpeg"`), "scaled to 8 bits")
	s.python(`assert abs(np.asarray(shown("a_convert.jpg"))[8].astype(int) - np.arange(256)).max() <= 2`)
}

func TestCMYKBecomesRGBAndLeavesItsProfileBehind(t *testing.T) {
	s := newStudio(t)
	s.python(`
import itertools, struct
def lab(c, m, y, k):  # dull inks
    return [round(v) for v in (255 - 60 * c - 70 * m - 20 * y - 100 * k, 128 - 25 * c + 45 * m, 128 - 30 * c + 55 * y)]
table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).flat) + bytes(range(256)) * 4
table += bytes(v for inks in itertools.product((0, 1), repeat=4) for v in lab(*inks)) + bytes(range(256)) * 3
header = struct.pack(">I4xB3x12s12x4s28x3I", 144 + len(table), 2, b"prtrCMYKLab ", b"acsp", 63190, 65536, 54061).ljust(128, bytes(1))
open("press.icc", "wb").write(header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table)
scene(mode="CMYK").save("a.jpg", quality=95, icc_profile=open("press.icc", "rb").read())
`)
	s.wantNotes(s.must("convert", `"path": "a.jpg", "format": "png"`), "CMYK was converted", "to sRGB")
	s.want(s.must("resize", `"path": "a.jpg", "width": 60`), "after.mode", "CMYK")
	s.python(inSRGB + `
assert "icc_profile" not in Image.open("a_convert.png").info
assert Image.open("a_resize.jpg").info["icc_profile"] == open("press.icc", "rb").read()
alike(shown("a_convert.png"), in_srgb("a.jpg"), 40)
`)
}

func TestAPalettePictureIsResizedWithTheFilterThatTheNoteNames(t *testing.T) {
	s := newStudio(t)
	s.python(`Image.fromarray((np.indices((64, 64)).sum(0) % 2 * 255).astype("uint8")).convert("RGB").quantize(2).save("a.png")`)
	s.wantNotes(s.must("resize", `"path": "a.png", "percent": 25`), "lanczos")
	s.want(s.must("resize", `"path": "a.png", "percent": 25, "resample": "nearest", "output_path": "b.png"`), "after.mode", "P")
	s.python(`alike(shown("a_resize.png"), Image.new("L", (16, 16), 128), 45)`)
}

func TestHiddenColourLeavesNoHalo(t *testing.T) {
	s := newStudio(t)
	s.python(`
picture = Image.new("RGBA", (90, 90), (0, 255, 0, 0))
picture.paste((255, 0, 0, 255), (20, 20, 67, 67))
picture.save("a.png")
`)
	s.must("resize", `"path": "a.png", "width": 20`)
	s.must("rotate", `"path": "a.png", "angle": 33`)
	s.must("convert", `"path": "a.png", "format": "gif"`)
	s.python(`
for name in "a_resize.png", "a_rotate.png":
    assert levels(shown(name))[..., 1].max() == 0, name
alike(shown("a_convert.gif"), shown("a.png"))
`)
}

func TestALosslessWebPStaysLosslessAndALossyOneKeepsItsWhite(t *testing.T) {
	s := newStudio(t)
	s.python(`
detailed(60, 40).save("exact.webp", lossless=True)
detailed(60, 40).save("a.png")
Image.new("RGB", (32, 32), "white").save("white.webp", quality=90)
`)
	s.wantNotes(s.must("optimize", `"path": "exact.webp", "quality": 20`), "lossless=false")
	s.must("convert", `"path": "a.png", "format": "webp", "lossless": true`)
	s.must("optimize", `"path": "exact.webp", "lossless": false, "output_path": "lossy.webp"`)
	s.must("convert", `"path": "white.webp", "format": "png"`)
	s.python(`
alike(shown("exact_optimize.webp"), detailed(60, 40))
alike(shown("a_convert.webp"), detailed(60, 40))
assert b"VP8 " in open("lossy.webp", "rb").read()
alike(shown("white_convert.png"), Image.new("RGB", (32, 32), "white"))
`)
}

func TestRareJPEGSubsamplingIsRead(t *testing.T) {
	s := newStudio(t)
	s.python(`scene().save("a.ppm")`)
	s.write("a.jpg", testenv.Run(t, "cjpeg", "-quality", "95", "-sample", "2x2,1x1,1x2", s.path("a.ppm")))
	s.must("convert", `"path": "a.jpg", "format": "png"`)
	s.python(`alike(shown("a_convert.png"), shown("a.jpg"), 45)`)
}

func TestAHEICThatStatesItsTurnTwiceIsTurnedOnce(t *testing.T) {
	if _, fix := heic.Engine(); fix != "" {
		testenv.Missing(t, "libheif")
	}
	s := newStudio(t)
	s.python(`scene(128, 96).save("a.jpg", quality=95, exif=camera_exif(6))`)
	testenv.Run(t, "heif-enc", "-q", "90", "-o", s.path("a.heic"), s.path("a.jpg"))
	file, err := heif.Read(s.read("a.heic"))
	if err != nil {
		t.Fatal(err)
	}
	var twice bytes.Buffer
	file.Orientation = raster.Turn270 // as an iPhone does, and only newer versions of heif-enc
	if err := file.Write(&twice); err != nil {
		t.Fatal(err)
	}
	s.write("a.heic", twice.Bytes())
	s.want(s.exiftool("a.heic"), "Orientation", "6", "Rotation", "270")
	s.want(s.must("resize", `"path": "a.heic", "width": 48`), "output", s.path("a_resize.jpg"), "after.dimensions", "[48,64]")
	s.must("convert", `"path": "a.heic", "format": "png"`)
	s.want(s.must("optimize", `"path": "a.heic", "strip_location": true`), "after.format", "HEIC")
	s.want(s.exiftool("a_optimize.heic"), "Make", "Acme", "GPSLatitude", "")
	s.python(`
alike(shown("a_convert.png"), shown("a.jpg"), 36)
alike(shown("a_resize.jpg"), shown("a.jpg").resize((48, 64), Image.LANCZOS), 35)
`)
}

func TestOptimizingNeverMakesAnUntouchedFileLarger(t *testing.T) {
	s := newStudio(t)
	s.python(`Image.new("RGB", (300, 300), "teal").save("a.png", optimize=True); detailed(64, 64).save("a.jpg", quality=20)`)
	s.must("optimize", `"path": "a.png", "effort": 9, "output_path": "a.png", "overwrite": true, "confirm": true`)
	tight := s.read("a.png")
	s.wantNotes(s.must("optimize", `"path": "a.png"`), "copy of the input", "nothing saved")
	s.wantNotes(s.must("optimize", `"path": "a.png", "effort": 0, "output_path": "b.png"`), "larger than the input")

	const inPlace = `"path": %q, "output_path": %[1]q, "overwrite": true, "confirm": true, `
	s.want(s.must("optimize", inPlace+`"effort": 0`, "a.png"), "written", "false")
	s.want(s.must("optimize", inPlace+`"quality": 100, "max_dimension": 64`, "a.jpg"), "written", "false")
	if !bytes.Equal(s.read("a.png"), tight) || !bytes.Equal(s.read("a_optimize.png"), tight) {
		t.Error("the input's bytes were not kept")
	}
	s.want(s.must("optimize", inPlace+`"effort": 0, "max_dimension": 299`, "a.png"), "replaced", "true", "resized", "true")
	s.want(s.must("optimize", inPlace+`"quality": 100, "strip_metadata": true`, "a.jpg"), "replaced", "true", "stripped", "true")
	testenv.WantFiles(t, s.dir, "a.jpg", "a.png", "a_optimize.png", "b.png")
}

func TestAJPEGIsNotCodedAgainWhenItsBlocksCanBeMoved(t *testing.T) {
	s := newStudio(t)
	s.python(`detailed(96, 64).save("a.jpg", quality=70); detailed(97, 65).save("ragged.jpg", quality=70)`)
	s.wantNotes(s.must("rotate", `"path": "a.jpg", "angle": 90`), "lossless")
	s.wantNotes(s.must("rotate", `"path": "a_rotate.jpg", "angle": -90, "output_path": "back.jpg"`), "lossless")
	s.wantNotes(s.must("crop", `"path": "a.jpg", "box": [16, 32, 64, 64]`), "lossless")
	s.wantNotes(s.must("crop", `"path": "ragged.jpg", "box": [16, 32, 97, 65]`), "lossless")
	// The rest of a block would stay in the file, out of sight.
	s.wantNotes(s.must("crop", `"path": "a.jpg", "box": [16, 32, 64, 49], "output_path": "within.jpg"`), "quality 95")
	s.wantNotes(s.must("convert", `"path": "a.jpg", "format": "jpeg", "max_bytes": "1MB"`), "lossless")
	s.wantNotes(s.must("optimize", `"path": "ragged.jpg", "strip_location": true, "max_bytes": "1MB"`), "byte for byte")
	s.wantNotes(s.must("optimize", `"path": "a.jpg"`), "lossless", "saved")
	r := s.must("rotate", `"path": "ragged.jpg", "angle": 90`)
	s.want(r, "after.dimensions", "[65,97]")
	s.wantNotes(r, "quality 95")
	s.python(`alike(shown("back.jpg"), shown("a.jpg")); alike(shown("a_optimize.jpg"), shown("a.jpg"))`)
}
