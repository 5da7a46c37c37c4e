package imaging_test

import "testing"

var animated = []string{"gif", "png", "webp", "avif"}

// A ball moves over a transparent ground, and stands still for two frames.
const ball = `
steps = [Image.new("RGBA", (64, 48)) for _ in range(4)]
for step, x in zip(steps, (0, 16, 16, 32)):
    step.paste("red", (x, 8, x + 16, 24))
`

func TestAnimationsCrossEveryFormatWhole(t *testing.T) {
	s := newStudio(t)
	s.python(ball + `
steps[2].putpixel((63, 47), (0, 0, 255, 0))  # unseen, but keeps Pillow from merging the twins
steps[0].save("a.png", save_all=True, append_images=steps[1:], duration=[40, 250, 70, 1000], loop=3)
`)
	for _, from := range animated {
		s.must("convert", `"path": "a.png", "format": %q, "output_path": "from.%[1]s"`, from)
		for _, to := range animated {
			r := s.must("convert", `"path": "from.%s", "format": %q, "output_path": "%[1]s.%[2]s"`, from, to)
			s.want(r, "frames_written", "4", "frames_dropped", "0", "frame_durations", "[40,250,70,1000]", "plays", "3")
		}
		for verb, args := range everyWrite {
			output := s.must(verb, `"path": "from.%s", "output_path": "%s.%[1]s", `+args, from, verb).get("output")
			s.want(s.must("info", `"path": %q`, output), "animated", "true", "frame_durations", "[40,250,70,1000]", "plays", "3", "has_alpha", "true")
		}
	}
	s.python(ball + `
for to in "gif png webp avif".split():
    for source in "gif png webp avif".split():
        for got, step, delay in zip(frames(f"{source}.{to}"), steps, (40, 250, 70, 1000), strict=True):
            alike(got, step, 30, f"{source} to {to}")
            assert got.info["duration"] == delay, (source, to, got.info)
    for got, step in zip(frames("rotate." + to), steps, strict=True):
        alike(got, step.rotate(90, expand=True), 30, to)
`)
}

// GIF counts repeats, and the others count plays.
func TestLoopCounts(t *testing.T) {
	s := newStudio(t)
	s.python(`
for name, loop in ("once", {}), ("endless", {"loop": 0}), ("thrice", {"loop": 2}):
    scene(seed=1).save(name + ".gif", save_all=True, append_images=[scene(seed=2)], duration=50, **loop)
`)
	for name, want := range map[string][2]string{"once": {"null", "1"}, "endless": {"0", "0"}, "thrice": {"2", "3"}} {
		s.want(s.must("info", `"path": "%s.gif"`, name), "loop", want[0], "plays", want[1])
		s.want(s.must("convert", `"path": "%s.gif", "format": "webp"`, name), "loop", want[1])
		s.want(s.must("convert", `"path": "%s_convert.webp", "format": "gif"`, name), "loop", want[0])
		s.must("resize", `"path": "%s.gif", "percent": 50`, name)
	}
	s.python(`
for name, repeats, plays in ("once", None, 1), ("endless", 0, 0), ("thrice", 2, 3):
    assert Image.open(name + "_convert.webp").info["loop"] == plays
    assert Image.open(name + "_convert_convert.gif").info.get("loop") == repeats
    assert Image.open(name + "_resize.gif").info.get("loop") == repeats
`)
}

func TestAZeroDelayStaysOnlyInItsOwnFormat(t *testing.T) {
	s := newStudio(t)
	s.python(`scene(seed=1).save("a.gif", save_all=True, append_images=[scene(seed=2)], duration=[0, 30])`)
	s.want(s.must("convert", `"path": "a.gif", "format": "gif"`), "frame_durations", "[0,30]")
	r := s.must("convert", `"path": "a.gif", "format": "webp"`)
	s.want(r, "frame_durations", "[100,30]")
	s.wantNotes(r, "given 100 ms")
	s.wantNotes(s.must("convert", `"path": "a.gif", "format": "tiff"`), "delays and the loop count were dropped")
}

func TestPagesOfDifferentSizesStayDifferent(t *testing.T) {
	s := newStudio(t)
	s.python(`scene(40, 20).save("a.tiff", save_all=True, append_images=[scene(80, 100, "L"), scene(20, 20, "1")])`)
	s.must("resize", `"path": "a.tiff", "width": 20`)
	s.must("crop", `"path": "a.tiff", "aspect": "1:1"`)
	s.must("rotate", `"path": "a.tiff", "angle": 90`)
	s.must("optimize", `"path": "a.tiff", "max_dimension": 10`)
	s.refuse("crop", `"path": "a.tiff", "box": [0, 0, 30, 20], "output_path": "b.tiff"`, "page 3, which is 20x20")
	s.wantNotes(s.must("convert", `"path": "a.tiff", "format": "png"`), "centred on 80x100")
	s.python(`
for name, sizes in {
    "a_resize.tiff": [(20, 10), (40, 50), (10, 10)], "a_crop.tiff": [(20, 20), (80, 80), (20, 20)],
    "a_rotate.tiff": [(20, 40), (100, 80), (20, 20)], "a_optimize.tiff": [(4, 2), (8, 10), (2, 2)], "a_convert.png": [(80, 100)] * 3,
}.items():
    assert [page.size for page in frames(name)] == sizes, name
assert [page.mode for page in frames("a_rotate.tiff")] == ["RGB", "L", "1"]
alike(frames("a_convert.png")[0].crop((20, 40, 60, 60)), scene(40, 20))
`)
}
