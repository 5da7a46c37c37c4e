package imaging_test

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"
)

func (r reply) number(path string) int {
	n, _ := strconv.Atoi(r.get(path))
	return n
}

func TestMaxBytesFindsTheBestQualityThatFits(t *testing.T) {
	s := newStudio(t)
	s.python(`detailed(200, 150).save("a.png")`)
	for _, format := range []string{"jpg", "webp", "avif"} {
		const call = `"path": "a.png", "format": %q, "effort": 2, "overwrite": true, "confirm": true, `
		r := s.must("convert", call+`"max_bytes": "4 KB"`, format)
		s.want(r, "after.dimensions", "[200,150]")
		quality, _ := strconv.Atoi(regexp.MustCompile(`and quality (\d+)`).FindStringSubmatch(r.get("notes"))[1])
		better := s.must("convert", call+`"quality": %d`, format, quality+1)
		if r.number("after.bytes") > 4000 || better.number("after.bytes") <= 4000 {
			t.Errorf("%s: quality %d gives %s bytes, and the next %s", format, quality, r.get("after.bytes"), better.get("after.bytes"))
		}
		s.wantNotes(s.must("convert", call+`"max_bytes": 1e6, "quality": 70`, format), "and quality 70")
	}
}

func TestMaxBytesScalesDownOnlyWhenAllowed(t *testing.T) {
	s := newStudio(t)
	s.python(`
for extension in "jpg", "png":
    detailed(600, 400).save("a." + extension)
detailed(150, 100).save("a.gif", save_all=True, append_images=[scene(150, 100)], duration=50)
`)
	for format, budget := range map[string]int{"jpg": 1500, "png": 20_000, "gif": 8000} {
		call := fmt.Sprintf(`"path": "a.%s", "max_bytes": `, format)
		refusal := s.refuse("optimize", call+strconv.Itoa(budget), "allow_downscale=true")
		s.want(s.must("optimize", call+`%d, "output_path": "least.%s"`, refusal.number("smallest_bytes"), format), "resized", "false")

		r := s.must("optimize", call+`%d, "allow_downscale": true`, budget)
		s.want(r, "resized", "true", "frames_dropped", "0")
		if size := r.number("after.bytes"); size > budget || size < budget*8/10 {
			t.Errorf("%s has %d bytes", format, size)
		}
		s.refuse("optimize", call+`20, "allow_downscale": true, "output_path": "tiny"`, "at 16x11")
	}
}

func TestColoursMakeAPalettePNG(t *testing.T) {
	s := newStudio(t)
	s.python(`scene(200, 150, "RGBA").save("a.png")`)
	r := s.must("optimize", `"path": "a.png", "colors": 64`)
	s.want(r, "after.mode", "P")
	s.wantNotes(r, "saved")
	s.python(`
assert len(shown("a_optimize.png").getcolors()) <= 64
alike(shown("a_optimize.png"), shown("a.png"), psnr(shown("a.png").quantize(64), shown("a.png")))
`)
}

func TestMaxBytesCompressesATIFFBeforeShrinkingIt(t *testing.T) {
	s := newStudio(t)
	s.python(`Image.new("RGB", (200, 200), "teal").save("a.tiff")`)
	s.want(s.must("optimize", `"path": "a.tiff", "max_bytes": 20000, "allow_downscale": true`), "resized", "false")
}
