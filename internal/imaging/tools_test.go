package imaging_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/codec/png"
	"satchel/internal/testenv"
)

func TestSizes(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 100, 50, 1)
	for _, c := range []struct{ verb, args, size string }{
		{"resize", `"width": 40`, "[40,20]"},
		{"resize", `"height": "10px"`, "[20,10]"},
		{"resize", `"width": 25`, "[25,12]"}, // 12.5 rounds to even
		{"resize", `"width": 27`, "[27,14]"},
		{"resize", `"percent": "50%"`, "[50,25]"},
		{"resize", `"percent": 0.001`, "[1,1]"},
		{"resize", `"percent": 150, "allow_upscale": true`, "[150,75]"},
		{"resize", `"width": 30, "height": 30, "allow_distort": true`, "[30,30]"},
		{"resize", `"width": 30, "height": 30, "fit": "contain"`, "[30,15]"},
		{"resize", `"width": 300, "height": 20, "fit": "contain"`, "[40,20]"},
		{"resize", `"width": 30, "height": 30, "fit": "cover"`, "[30,30]"},
		{"resize", `"width": 30, "height": 30, "fit": "pad"`, "[30,30]"},
		{"resize", `"width": 200, "height": 200, "fit": "pad"`, "[200,200]"},
		{"crop", `"box": [10, 5, 30, 50]`, "[20,45]"},
		{"crop", `"aspect": "1:1"`, "[50,50]"},
		{"crop", `"aspect": " 16 x 9 "`, "[88,50]"},
		{"crop", `"aspect": "3:1", "width": 5`, "[100,33]"},
		{"crop", `"width": 31`, "[31,50]"},
		{"rotate", `"angle": -90`, "[50,100]"},
		{"rotate", `"angle": 450, "expand": false`, "[50,100]"},
		{"rotate", `"angle": "30°"`, "[112,94]"},
		{"rotate", `"angle": 30, "expand": false`, "[100,50]"},
		{"rotate", `"flip": "vertical"`, "[100,50]"},
		{"optimize", `"max_dimension": 30`, "[30,15]"},
		{"optimize", `"max_dimension": 300`, "[100,50]"},
	} {
		r := s.must(c.verb, `"path": "a.png", "overwrite": true, "confirm": true, `+c.args)
		if r.get("after.dimensions") != c.size {
			t.Errorf("%s {%s} gave %s, want %s", c.verb, c.args, r.get("after.dimensions"), c.size)
		}
	}
}

func TestASideThatIsAskedForComesOutExactly(t *testing.T) {
	s := newStudio(t)
	random := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		width, height := 2+random.IntN(200), 2+random.IntN(200)
		s.draw("a.png", png.Codec, rgb, width, height, 1)
		side := 1 + random.IntN(min(width, height)-1)
		const common = `"path": "a.png", "overwrite": true, "confirm": true, `
		longest := map[bool]string{true: "0", false: "1"}[width >= height]
		want := reply{"side": side}.get("side")
		s.want(s.must("resize", common+`"width": %d`, side), "after.dimensions.0", want)
		s.want(s.must("resize", common+`"height": %d`, side), "after.dimensions.1", want)
		s.want(s.must("optimize", common+`"max_dimension": %d`, side), "after.dimensions."+longest, want)
		s.want(s.must("resize", common+`"width": %d, "height": %[1]d, "fit": "contain"`, side), "after.dimensions."+longest, want)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgba, 100, 50, 1)
	s.draw("a.jpg", jpeg.Codec, rgb, 100, 50, 1)
	for _, c := range []struct{ verb, args, words string }{
		{"resize", `"size": 40`, "no size was given"},
		{"resize", `"width": 0`, "at least 1"},
		{"resize", `"percent": 0`, "above 0"},
		{"resize", `"percent": 50, "width": 10`, "cannot be combined"},
		{"resize", `"width": 10, "height": 10`, "allow_distort"},
		{"resize", `"width": 10, "fit": "cover"`, "both width and height"},
		{"resize", `"width": 101`, "allow_upscale"},
		{"resize", `"width": 10, "height": 51, "allow_distort": true`, "allow_upscale"},
		{"resize", `"width": 60, "height": 60, "fit": "cover"`, "allow_upscale"},
		{"resize", `"percent": 1e300, "allow_upscale": true`, "over the limit of 64 MP"},
		{"resize", `"width": 9000, "height": 9000, "fit": "pad"`, "over the limit of 64 MP"},
		{"resize", `"width": 2000000, "height": 1, "allow_upscale": true, "allow_distort": true`, "a side"},
		{"resize", `"width": 10, "resample": "sinc"`, "lanczos, bicubic, bilinear, nearest"},
		{"crop", `"auto_orient": true`, "nothing to crop"},
		{"crop", `"box": [0, 0, 101, 50]`, "right <= 100"},
		{"crop", `"box": [-1, 0, 10, 10]`, "reaches outside"},
		{"crop", `"box": [30, 0, 10, 10]`, "is empty"},
		{"crop", `"box": [0, 0, 10]`, "4 numbers"},
		{"crop", `"box": [0, 0, 10, 10], "aspect": "1:1"`, "cannot be combined"},
		{"crop", `"trim": true, "width": 4`, "cannot be combined"},
		{"crop", `"aspect": "0:1"`, "above 0"},
		{"crop", `"height": 51`, "cannot keep 100x51"},
		{"rotate", `"expand": true`, "nothing to rotate"},
		{"rotate", `"angle": 10, "background": "blurple"`, "colour name"},
		{"rotate", `"angle": 10, "background": [1, 2, 300]`, "0 to 255"},
		{"convert", `"quality": 80`, "format is required"},
		{"convert", `"format": "heic"`, "read but not written"},
		{"convert", `"format": "svg"`, "PNG, JPEG, WEBP, TIFF, GIF, AVIF, BMP"},
		{"convert", `"format": "jpg"`, "flatten=true"},
		{"convert", `"format": "bmp"`, "flatten=true"},
		{"convert", `"format": "jpg", "flatten": true, "background": "transparent"`, "not opaque"},
		{"convert", `"format": "avif", "lossless": true`, "without loss"},
		{"convert", `"format": "webp", "colors": 16`, "PNG and GIF"},
		{"optimize", `"max_dimension": -3`, "at least 1"},
	} {
		s.refuse(c.verb, `"path": "a.png", `+c.args, c.words)
	}
	s.refuse("rotate", `"path": "a.jpg", "angle": 10, "background": "transparent"`, "cannot hold a transparent background")
	s.refuse("info", `"file": "a.png"`, "path is required")
}

func TestNothingToDoWritesNothing(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 100, 50, 1)
	for _, c := range [][2]string{
		{"resize", `"width": 100`},
		{"resize", `"percent": 100`},
		{"resize", `"width": 200, "height": 200, "fit": "contain"`},
		{"rotate", `"angle": 0`},
		{"rotate", `"angle": -720`},
		{"crop", `"trim": true`},
	} {
		r := s.must(c[0], `"path": "a.png", `+c[1])
		s.want(r, "output", "null", "written", "false", "before.dimensions", "[100,50]")
		wantKeys(t, r, "before input notes output written")
	}
	testenv.WantFiles(t, s.dir, "a.png")
}

func wantKeys(t *testing.T, object map[string]any, want string) {
	t.Helper()
	if got := slices.Sorted(maps.Keys(object)); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
		t.Errorf("the keys are %q, want %s", got, want)
	}
}

// Programs are written against these keys, so none may go.
func TestResultKeys(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 20, 10, 1)
	const written = "input output written before after replaced frames_written frames_dropped notes "
	wantKeys(t, s.must("resize", `"path": "a.png", "width": 5`), written)
	wantKeys(t, s.must("crop", `"path": "a.png", "width": 5`), written)
	wantKeys(t, s.must("rotate", `"path": "a.png", "angle": 90`), written+"orientation_applied orientation_tag_cleared")
	wantKeys(t, s.must("optimize", `"path": "a.png"`), written+"resized stripped")

	converted := s.must("convert", `"path": "a.png", "format": "bmp"`)
	wantKeys(t, converted, written+"frame_durations loop plays")
	s.want(converted, "input", s.path("a.png"), "frame_durations", "[null]", "loop", "null", "replaced", "false",
		"after", `{"bytes":654,"dimensions":[20,10],"format":"BMP","mode":"RGB"}`)

	info := s.must("info", `"path": "a.png"`)
	wantKeys(t, info, `engine_available path bytes format mode width height stored_width stored_height pixels megapixels has_alpha
		frames animated dpi icc_profile_present icc_profile_bytes xmp_present location_present decode_ok exif notes`)
	s.want(info, "dpi", "null", "pixels", "200", "decode_ok", "true", "exif",
		`{"camera_make":null,"camera_model":null,"datetime":null,"gps_present":false,"has_exif":false,"orientation":null}`)
}

func TestOutputNames(t *testing.T) {
	s := newStudio(t)
	for _, c := range []struct{ input, verb, args, output string }{
		{"a.JPEG", "resize", `"width": 5`, "a_resize.jpeg"},
		{"b.tar.jpg", "crop", `"width": 5`, "b.tar_crop.jpg"},
		{"misnamed.png", "rotate", `"angle": 90`, "misnamed_rotate.jpg"},
		{"bare", "optimize", `"quality": 50`, "bare_optimize.jpg"},
		{"狗 -1.jpeg", "convert", `"format": "TIF"`, "狗 -1_convert.tiff"},
		{"c.jpeg", "convert", `"format": "image/jpeg"`, "c_convert.jpeg"},
	} {
		s.draw(c.input, jpeg.Codec, rgb, 20, 10, 1)
		s.want(s.must(c.verb, `"path": %q, `+c.args, c.input), "output", s.path(c.output))
	}
	r := s.must("resize", `"path": "a.JPEG", "width": 5, "output_path": "small.png"`)
	s.want(r, "after.format", "JPEG", "output", s.path("small.png"))
	s.wantNotes(r, "is JPEG although its name")
}

func TestNotesNameTheSettings(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 32, 32, 1)
	s.draw("a.jpg", jpeg.Codec, rgb, 32, 32, 1)
	s.wantNotes(s.must("resize", `"path": "a.jpg", "width": 20`), "quality 95", "lanczos")
	for args, phrase := range map[string]string{
		`"jpg"`: "quality 85", `"jpg", "quality": 500`: "quality 100", `"jpg", "effort": 6`: "Huffman", `"jpg", "effort": 8`: "progressive",
		`"webp"`: "method 2", `"webp", "effort": 6`: "method 4", `"webp", "effort": 99`: "method 5",
		`"avif"`: "speed 8", `"avif", "effort": 4`: "speed 6", `"avif", "effort": 0`: "speed 10",
		`"png", "effort": 3`: "level 3", `"png", "quality": 50`: "quality was ignored",
		`"tiff", "effort": 5`: "eflate", `"gif", "effort": 5`: "effort", `"bmp", "effort": 5`: "effort",
	} {
		s.wantNotes(s.must("convert", `"path": "a.png", "overwrite": true, "confirm": true, "format": `+args), phrase)
	}
}

func FuzzAnyArgumentsGiveAResultOrARefusal(f *testing.F) {
	f.Add("rgb(1, 2, 3)", "16:9", 12.5)
	f.Add("#fA0", "1/2147483647", -1e-300)
	f.Fuzz(func(t *testing.T, colour, aspect string, number float64) {
		s := newStudio(t)
		s.limits.MaxFrameMegapixels = 0.1
		s.draw("a.png", png.Codec, rgb, 9, 7, 1)
		args := reply{"path": "a.png", "background": colour, "aspect": aspect, "allow_upscale": true}
		text := strings.Trim(reply{"args": args}.get("args"), "{}")
		for _, verb := range []string{"rotate", "crop", "resize"} {
			if r := s.call(verb, `%s, "angle": "%g", "percent": "%[2]g"`, text, number); strings.Contains(r.get("error"), "crashed") {
				t.Error(r)
			}
		}
	})
}
