package imaging_test

import (
	"fmt"
	"testing"
)

func TestPixelsAgreeWithPillowInEveryFormat(t *testing.T) {
	s := newStudio(t)
	s.python(`
for extension in "png jpg webp tiff gif avif bmp".split():
    scene(240, 160).save("a." + extension, lossless=True, quality=95) if extension != "tiff" else scene(240, 160).save("a.tiff")
`)
	for _, format := range formats {
		for verb, args := range map[string]string{"resize": `"width": 100`, "crop": `"box": [7, 9, 100, 80]`, "rotate": `"angle": 90`} {
			s.must(verb, `"path": "a.%s", `+args, format)
		}
	}
	s.python(`
for extension in "png jpg webp tiff gif avif bmp".split():
    source = Image.open("a." + extension).convert("RGB")
    exact = 40 if extension in ("jpg", "avif") else math.inf
    alike(shown("a_crop." + extension), source.crop((7, 9, 100, 80)), exact, extension)
    alike(shown("a_rotate." + extension), source.rotate(90, expand=True), exact, extension)
    resized = source.resize((100, 67), Image.LANCZOS)
    if extension == "gif":  # two palettes never agree, so ours must be as true as Pillow's
        alike(shown("a_resize.gif"), resized, psnr(resized.quantize(), resized))
    else:
        alike(shown("a_resize." + extension), resized, 40, extension)
`)
}

// Mirrored orientations are where a box most easily lands on the wrong area.
func TestGeometryMeansThePictureAsDisplayed(t *testing.T) {
	s := newStudio(t)
	s.python(`
for orientation in range(1, 9):
    for extension in "png", "jpg", "tiff":
        scene(128, 96).save(f"{orientation}.{extension}", exif=camera_exif(orientation), **({"quality": 95} if extension == "jpg" else {}))
`)
	for name, call := range map[string][2]string{
		"width": {"resize", `"width": 48`}, "stretch": {"resize", `"width": 40, "height": 70, "allow_distort": true`},
		"cover": {"resize", `"width": 40, "height": 70, "fit": "cover"`}, "pad": {"resize", `"width": 201, "height": 151, "fit": "pad", "background": "gray"`},
		"box": {"crop", `"box": [5, 10, 50, 90]`}, "blocks": {"crop", `"box": [16, 32, 64, 80]`}, "centre": {"crop", `"width": 31, "height": 41`},
		"upright": {"rotate", `"angle": null`}, "turn": {"rotate", `"angle": -90, "flip": "horizontal"`}, "tilt": {"rotate", `"angle": 20, "background": "gray"`},
		"stored": {"crop", `"box": [5, 10, 120, 90], "auto_orient": false`},
	} {
		for orientation := 1; orientation <= 8; orientation++ {
			for _, format := range []string{"png", "jpg", "tiff"} {
				if input := fmt.Sprint(orientation, ".", format); name != "upright" || orientation > 1 {
					s.must(call[0], `"path": %q, "output_path": %q, `+call[1], input, name+input)
				}
			}
		}
	}
	s.want(s.must("info", `"path": "6.jpg"`), "width", "96", "height", "128", "stored_width", "128", "stored_height", "96", "exif.orientation", "6")
	s.python(`
for orientation in range(1, 9):
    for extension in "png", "jpg", "tiff":
        name = f"{orientation}.{extension}"
        source = shown(name)
        w, h = source.size
        exact = 38 if extension == "jpg" else math.inf
        padded = Image.new("RGB", (201, 151), "gray")
        padded.paste(source, ((201 - w) // 2, (151 - h) // 2))
        left, top = (w - 31) // 2, (h - 41) // 2
        for operation, expected, decibels in [
            ("width", source.resize((48, 48 * h // w), Image.LANCZOS), 36),
            ("stretch", source.resize((40, 70), Image.LANCZOS), 36),
            ("cover", ImageOps.fit(source, (40, 70), Image.LANCZOS), 36),
            ("pad", padded, exact - 4),
            ("box", source.crop((5, 10, 50, 90)), exact),
            ("blocks", source.crop((16, 32, 64, 80)), exact),
            ("centre", source.crop((left, top, left + 31, top + 41)), exact),
            ("upright", source, exact),
            ("turn", ImageOps.mirror(source).rotate(-90, expand=True), exact),
            ("tilt", source.rotate(20, Image.BICUBIC, expand=True, fillcolor="gray"), 33),
        ]:
            if operation != "upright" or orientation > 1:
                alike(shown(operation + name), expected, decibels, operation + name)
                if extension != "tiff":  # Pillow consumes a TIFF's tag
                    tag = Image.open(operation + name).getexif()[274]
                    assert tag == (1 if operation in ("upright", "turn", "tilt") else orientation), (operation, name, tag)
    alike(Image.open(f"stored{orientation}.png"), Image.open(f"{orientation}.png").crop((5, 10, 120, 90)))
`)
}

func TestAPhotoOnItsSideShowsUprightInEveryFormat(t *testing.T) {
	s := newStudio(t)
	s.python(`scene().save("a.jpg", quality=95, exif=camera_exif(7))`)
	for _, format := range formats {
		s.want(s.must("convert", `"path": "a.jpg", "format": %q`, format), "after.dimensions", "[80,120]")
		s.must("convert", `"path": "a_convert.%s", "format": "jpeg", "output_path": "back_%[1]s.jpg"`, format)
	}
	s.python(`
for extension in "png jpg webp tiff gif avif bmp".split():
    alike(shown("a_convert." + extension), shown("a.jpg"), 32, extension)
    alike(shown(f"back_{extension}.jpg"), shown("a.jpg"), 32, extension)
for extension in "png", "webp":  # browsers would ignore a tag there
    assert Image.open("a_convert." + extension).size == (80, 120)
`)
}

func TestEveryModeKeepsItsPixels(t *testing.T) {
	s := newStudio(t)
	s.python(`
for mode in "1 L LA P RGB RGBA".split():
    scene(mode=mode).save(mode + ".png")
Image.fromarray(np.asarray(scene(mode="L")).astype("uint16") * 256 + 77).save("I;16.png")
scene(mode="CMYK").save("CMYK.png", "TIFF")
`)
	for _, mode := range []string{"1", "L", "LA", "P", "RGB", "RGBA", "I;16", "CMYK"} {
		s.want(s.must("crop", `"path": "%s.png", "box": [3, 4, 60, 50], "output_path": "crop_%[1]s"`, mode), "before.mode", mode, "after.mode", mode)
		s.must("resize", `"path": "%s.png", "percent": 50, "output_path": "resize_%[1]s"`, mode)
		for _, format := range formats {
			s.must("convert", `"path": "%s.png", "format": %q, "quality": 100, "flatten": true, "output_path": "%[2]s_%[1]s"`, mode, format)
		}
	}
	s.python(`
for mode in "1 L LA P RGB RGBA I;16 CMYK".split():
    source = Image.open(mode + ".png")
    assert np.array_equal(np.asarray(Image.open("crop_" + mode)), np.asarray(source.crop((3, 4, 60, 50)))), mode
    smooth = source.convert({"1": "L", "P": "RGB"}.get(mode, mode))
    alike(shown("resize_" + mode), smooth.resize((60, 40), Image.LANCZOS), 40, mode)
    flat = Image.fromarray((levels(source)[..., :3] + 255 - levels(source)[..., 3:]).round().astype("uint8"))
    for extension in "png jpg webp tiff gif avif bmp".split():
        lossy = 22 if mode == "P" else 32  # dithered colour does not survive chroma subsampling
        alike(shown(f"{extension}_{mode}"), flat, 48 if extension in ("png", "tiff", "bmp") else lossy, f"{mode} to {extension}")
`)
}

func TestTrim(t *testing.T) {
	s := newStudio(t)
	s.python(`
for name, mode, border in ("white.png", "RGB", "white"), ("clear.png", "RGBA", (9, 9, 9, 0)), ("lossy.jpg", "RGB", "white"):
    page = Image.new(mode, (200, 150), border)
    page.paste(scene(), (32, 16))
    page.save(name, exif=camera_exif(6), quality=90, subsampling=0)
steps = [Image.new("RGB", (50, 50), "white") for _ in range(3)]
for i, step in enumerate(steps[1:]):
    step.paste("red", (10 + 20 * i, 5, 20 + 20 * i, 15))
steps[0].save("moving.gif", save_all=True, append_images=steps[1:], duration=50)
Image.new("RGB", (9, 9), "blue").save("blank.png")
`)
	s.want(s.must("crop", `"path": "white.png", "trim": true`), "after.dimensions", "[80,120]")
	s.want(s.must("crop", `"path": "clear.png", "trim": true`), "after.dimensions", "[80,120]")
	s.want(s.must("crop", `"path": "lossy.jpg", "trim": true`), "after.dimensions", "[80,120]")
	s.want(s.must("crop", `"path": "moving.gif", "trim": true`), "after.dimensions", "[30,10]", "frames_written", "3")
	s.refuse("crop", `"path": "blank.png", "trim": true`, "all border")
	s.python(`alike(Image.open("white_crop.png"), scene())`)
}

func TestBackgroundsAreReadAsPeopleWriteThem(t *testing.T) {
	s := newStudio(t)
	s.python(`Image.new("RGBA", (4, 4)).save("a.png")`)
	for i, spelled := range []string{`"green"`, `" GREEN "`, `"#008000"`, `"008000"`, `[0, 128, 0]`, `"[0,128,0]"`, `"rgb(0, 128, 0)"`, `"0 128 0"`} {
		s.must("convert", `"path": "a.png", "format": "bmp", "flatten": true, "background": %s, "output_path": "%d.bmp"`, spelled, i)
	}
	s.python(`assert {Image.open(f"{i}.bmp").getpixel((0, 0)) for i in range(8)} == {(0, 128, 0)}`)
}
