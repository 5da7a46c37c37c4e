package imaging_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/gif"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/codec/png"
	"satchel/internal/testenv"
)

// everyWrite is a valid call of each writing tool.
var everyWrite = map[string]string{
	"resize": `"percent": 50`, "crop": `"aspect": "1:2"`, "rotate": `"angle": 90`,
	"convert": `"format": "png"`, "optimize": `"effort": 1`,
}

func TestReplacingNeedsOverwriteAndConfirm(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 20, 10, 1)
	s.write("a_resize.png", []byte("precious"))
	const resize = `"path": "a.png", "width": 10`
	s.refuse("resize", resize, "output already exists")
	s.refuse("resize", resize+`, "confirm": true`, "output already exists")
	s.refuse("resize", resize+`, "overwrite": true, "confirm": "false"`, "needs confirm")
	s.refuse("resize", resize+`, "overwrite": true, "output_path": "fresh.png"`, "needs confirm")
	s.refuse("resize", resize+`, "output_path": "./a.png"`, "is the input itself")
	s.refuse("resize", resize+`, "output_path": "new/a.png"`, "create none")
	s.refuse("resize", resize+`, "output_dir": "new"`, "create none")
	s.refuse("resize", resize+`, "output_path": "."`, "output_dir")

	r := s.must("resize", resize+`, "overwrite": true, "confirm": true`)
	s.want(r, "replaced", "true")
	s.wantNotes(r, "replaced "+s.path("a_resize.png"))
	s.want(s.must("resize", resize+`, "overwrite": true, "confirm": true, "output_path": "fresh.png"`), "replaced", "false")
	testenv.WantFiles(t, s.dir, "a.png", "a_resize.png", "fresh.png")
}

func TestBadInputsAreRefusedByEveryTool(t *testing.T) {
	s := newStudio(t)
	s.write("empty.png", nil)
	s.write("text.png", []byte("<html>404</html>"))
	s.write("stub.png", []byte("\x89PNG\r\n\x1a\n\x00\x00"))
	s.write("large.png", make([]byte, 5001))
	s.limits.MaxFileSize = 5000
	for name, words := range map[string]string{
		"absent.png": "does not exist", "empty.png/a": "does not exist", "empty.png": "is empty", ".": "is a folder",
		"text.png": "not an image", "stub.png": "damaged PNG", "large.png": "5001 bytes, over the limit of 5 KB",
	} {
		for verb, args := range everyWrite {
			s.refuse(verb, `"path": "`+name+`", `+args, words)
		}
		s.want(s.refuse("info", `"path": "`+name+`"`, words), "engine_available", "true")
	}
	s.want(s.call("info", `"path": "large.png"`), "bytes", "5001", "path", s.path("large.png"))
}

func TestATruncatedFileIsDescribedButNeverUsed(t *testing.T) {
	s := newStudio(t)
	s.draw("whole.png", png.Codec, rgb, 200, 200, 1)
	for _, format := range formats {
		s.must("convert", `"path": "whole.png", "format": %q, "quality": 100, "output_path": "cut.%[1]s"`, format)
		whole := s.read("cut." + format)
		s.write("cut."+format, whole[:len(whole)*3/4])
		for verb, args := range everyWrite {
			s.refuse(verb, `"path": "cut.`+format+`", `+args, "damaged")
		}
		s.refuse("optimize", `"strip_location": true, "path": "cut.`+format+`"`, "damaged")
		s.want(s.call("info", `"path": "cut.%s"`, format), "decode_ok", "false", "engine_available", "true")
	}
	if r := s.must("info", `"path": "cut.jpg"`); r.get("width") != "200" || r.get("decode_error") == "" {
		t.Errorf("got %v", r)
	}
}

func TestTheOutputPathIsCheckedBeforeAnyPixel(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 100, 100, 1)
	s.write("a.png", s.read("a.png")[:2000])
	s.write("taken", nil)
	for verb, args := range everyWrite {
		s.refuse(verb, `"path": "a.png", "output_path": "taken", `+args, "output already exists")
	}
	s.refuse("crop", `"path": "a.png", "output_path": "taken", "trim": true`, "output already exists")
}

func TestTheOutputLimit(t *testing.T) {
	s := newStudio(t)
	s.draw("a.jpg", jpeg.Codec, rgb, 300, 300, 1)
	s.limits.MaxOutputSize = 100_000
	s.refuse("convert", `"path": "a.jpg", "format": "bmp"`, "over the output limit of 100 KB")
}

func TestAFaultyEncoderPublishesNothing(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 50, 50, 1)
	s.draw("other.png", png.Codec, rgb, 9, 9, 1)
	s.must("rotate", `"path": "a.png", "angle": 90, "output_path": "tagged.png"`)
	sound := png.Codec.Encode
	t.Cleanup(func() { png.Codec.Encode = sound })
	for words, file := range map[string][]byte{
		"cut short": s.read("a.png")[:1000], "is 9x9": s.read("other.png"), "still holds EXIF": s.read("tagged.png"), "crashed": nil,
	} {
		png.Codec.Encode = func(_ context.Context, w io.Writer, _ codec.Header, _ codec.Frames, _ codec.Options) ([]string, error) {
			_, err := w.Write(file)
			if file == nil {
				panic("out of bounds")
			}
			return nil, err
		}
		s.refuse("optimize", `"path": "a.png", "strip_metadata": true, "output_path": "a.png", "overwrite": true, "confirm": true`, words)
	}
}

// claiming returns a small PNG whose header claims another size.
func claiming(file []byte, width, height uint32) []byte {
	file = slices.Clone(file)
	binary.BigEndian.PutUint32(file[16:], width)
	binary.BigEndian.PutUint32(file[20:], height)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	return file
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestBombsAreRefusedFromTheirHeaders(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 8, 8, 1)
	s.write("200mp.png", claiming(s.read("a.png"), 20_000, 10_000))
	s.write("huge.png", claiming(s.read("a.png"), 1<<31-1, 1<<31-1))
	screen := func(side byte) []byte {
		return []byte{'G', 'I', 'F', '8', '9', 'a', 1, side, 1, side, 0x80, 0, 0, 0, 0, 0, 255, 255, 255}
	}
	dot := []byte{0x2c, 0, 0, 0, 0, 1, 0, 1, 0, 0, 2, 2, 0x44, 1, 0}
	s.write("frames.gif", slices.Concat(screen(0), bytes.Repeat(dot, 100_000), []byte{0x3b}))
	s.write("total.gif", slices.Concat(screen(16), bytes.Repeat(dot, 7), []byte{0x3b}))
	for name, words := range map[string]string{
		"200mp.png": "(200.00 MP), over the limit of 64 MP a frame", "huge.png": "over the limit of 64 MP a frame",
		"frames.gif": "100000 frames, over the limit of 10000", "total.gif": "in 7 frames, over the limit of 100 MP in all",
	} {
		if allocated := allocatedBy(func() { s.refuse("resize", `"percent": 1, "path": "`+name+`"`, words) }); allocated > 40e6 {
			t.Errorf("refusing %s allocated %d bytes", name, allocated)
		}
	}
	s.want(s.call("info", `"path": "200mp.png"`), "width", "20000", "height", "10000", "pixels", "200000000", "frames", "1", "decode_ok", "false")

	s.write("phone.png", claiming(s.read("a.png"), 8160, 6144))
	s.want(s.must("info", `"path": "phone.png"`), "megapixels", "50.14")
}

func TestAStillTargetReadsOnlyTheFirstFrame(t *testing.T) {
	s := newStudio(t)
	s.draw("a.gif", gif.Codec, rgb, 60, 60, 3)
	s.write("a.gif", s.read("a.gif")[:len(s.read("a.gif"))-200])
	r := s.must("convert", `"path": "a.gif", "format": "jpeg", "flatten": true`)
	s.want(r, "frames_written", "1", "frames_dropped", "2", "frame_durations", "[null]")
	s.wantNotes(r, "neither decoded nor validated")
	s.refuse("convert", `"path": "a.gif", "format": "webp"`, "damaged GIF")
}

func TestDamageGivesAResultOrARefusal(t *testing.T) {
	s := newStudio(t)
	s.limits.MaxFrameMegapixels, s.limits.MaxTotalMegapixels = 0.5, 1
	s.draw("seed.png", png.Codec, rgba, 5, 4, 2)
	s.must("rotate", `"path": "seed.png", "angle": 90`) // gives it EXIF
	calls := [][2]string{{"info", `"x": null`}, {"resize", `"width": 2`}, {"rotate", `"angle": 180`}, {"optimize", `"strip_location": true`}}
	random := rand.New(rand.NewPCG(3, 3))
	for _, format := range formats {
		file := testenv.Read(t, s.must("convert", `"path": "seed_rotate.png", "format": %q, "flatten": %v`, format, format == "jpg" || format == "bmp").get("output"))
		for i := range len(file) + 150 {
			damaged := slices.Clone(file[:min(i, len(file))])
			if i >= len(file) {
				damaged[random.IntN(len(file))] ^= byte(1 + random.IntN(255))
			}
			s.write("damaged", damaged)
			call := calls[i%len(calls)]
			r := s.call(call[0], `"path": "damaged", "output_path": "out", `+call[1])
			if text := r.get("error") + r.get("decode_error"); strings.Contains(text, "crashed") || strings.Contains(text, "failed its check") && call[0] != "optimize" {
				t.Errorf("%s of %s, damage %d: %v", call[0], format, i, r)
			}
			if written := os.Remove(s.path("out")) == nil; written != (r.get("written") == "true") {
				t.Errorf("%s of %s, damage %d: wrote a file: %v, but said %v", call[0], format, i, written, r)
			}
		}
	}
	if strings.Contains(s.listing(), ".tmp") {
		t.Errorf("a hidden file is left:\n%s", s.listing())
	}
}
