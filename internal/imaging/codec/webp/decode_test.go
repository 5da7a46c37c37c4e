package webp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

func TestCorpus(t *testing.T) {
	tested := 0
	for line := range strings.Lines(string(testenv.Read(t, testenv.Corpus(t, "expected.tsv")))) {
		want := strings.Fields(line)
		if filepath.Ext(want[0]) != ".webp" {
			continue
		}
		tested++
		path := testenv.Corpus(t, want[0])
		header, frames := codectest.Decode(t, Codec, testenv.Read(t, path))
		got := fmt.Sprint(frames[0].Width, frames[0].Height, len(frames), frames[0].Alpha)
		if want := strings.Join(want[2:6], " "); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
		for i, want := range codectest.Pillow(t, path) {
			if dB := codectest.PSNR(frames[i], want); dB < 50 || header.Lossless && largestDifference(frames[i], want) > 1 {
				t.Errorf("%s, frame %d: %.1f dB from Pillow's", path, i, dB)
			}
		}
	}
	if tested == 0 {
		t.Error("the corpus lists no WebP")
	}
}

func TestStillsMatchDwebp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 48 {
		m := cutout(1+random.IntN(1+3*i), 1+random.IntN(1+3*i), uint64(i))
		options := []string{
			"-noalpha -q 30", "-q 100", "-alpha_method 0", "-alpha_filter best", "-alpha_filter none -alpha_q 40",
			"-lossless -exact", "-lossless -noalpha", "-near_lossless 40",
		}[i%8]
		file := testenv.Read(t, cwebp(t, m, options))
		header, frames := codectest.Decode(t, Codec, file)
		got, want := frames[0], dwebp(t, file)
		switch {
		case header.Lossless != strings.Contains(options, "lossless") || got.Alpha == want.Opaque():
			t.Errorf("%v with %s is described as %+v", m.Size(), options, header)
		case header.Lossless && !bytes.Equal(packed(got), packed(want)):
			t.Errorf("%v with %s is not exact", m.Size(), options)
		case got.Alpha && !sameAlpha(got, want) || largestDifference(got, want) > 3:
			t.Errorf("%v with %s differs by %d", m.Size(), options, largestDifference(got, want))
		}
	}
}

func TestEveryAlphaFilterMatchesDwebp(t *testing.T) {
	m := codectest.Scene(rgba, 23, 9, 1)
	c, err := parse(write(t, lossy, m))
	if err != nil {
		t.Fatal(err)
	}
	for filter := range filterGradient + 1 {
		c.frames[0].alpha = append([]byte{byte(filter) << 2}, filter.apply(m.Planes[3])...)
		if file := rewrite(t, c); !sameAlpha(dwebp(t, file), m) || !sameAlpha(read(t, file), m) {
			t.Errorf("filter %d changes the alpha", filter)
		}
	}
}

// Go's own decoders take the limited range for the full one, and give 235 and 16.
func TestWhiteAndBlackSurvive(t *testing.T) {
	for _, level := range []uint8{0, 255} {
		m := paint(rgb, 40, 40, func(_, _, _ int) uint8 { return level })
		files := map[string][]byte{"cwebp": testenv.Read(t, cwebp(t, m, "-q 90")), "YCbCr": write(t, lossy, m.Convert(ycbcr))}
		for name, options := range everyEncoder {
			files[name] = write(t, options, m)
		}
		for name, file := range files {
			if got, judged := largestDifference(read(t, file), m), largestDifference(dwebp(t, file), m); got != 0 || judged != 0 {
				t.Errorf("%s: %d is off by %d, and in dwebp by %d", name, level, got, judged)
			}
		}
	}
}

// gen2brain/webp decodes lossless files to 4:2:0, which would blend these.
func TestLosslessKeepsSinglePixelsOfColour(t *testing.T) {
	m := paint(rgb, 8, 8, func(plane, x, y int) uint8 { return uint8(255 * ((x + y + plane) % 2)) })
	if got := read(t, testenv.Read(t, cwebp(t, m, "-lossless"))); got.Layout != rgb || largestDifference(got, m) != 0 {
		t.Errorf("got %+v, off by %d", got.Layout, largestDifference(got, m))
	}
}

func TestAnimationsMatchPillow(t *testing.T) {
	for seed, encodings := range [][]string{{"-lossless"}, {"-lossless"}, {"-lossless", "-q 80"}, {"-lossless -noalpha"}} {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		var (
			args   []string
			delays []time.Duration
		)
		for i := range 12 {
			delay := random.IntN(3) * random.IntN(500)
			m := cutout(5+random.IntN(40), 5+random.IntN(40), uint64(i))
			args = append(args, "-frame", cwebp(t, m, encodings[i%len(encodings)]),
				fmt.Sprintf("+%d+%d+%d+%d%cb", delay, 2*random.IntN(8), 2*random.IntN(8), random.IntN(2), "++-"[random.IntN(3)]))
			delays = append(delays, time.Duration(delay)*time.Millisecond)
		}
		path := filepath.Join(t.TempDir(), "animation.webp")
		testenv.Run(t, "webpmux", append(args, "-loop", fmt.Sprint(seed), "-bgcolor", "255,10,200,30", "-o", path)...)

		header, frames := codectest.Decode(t, Codec, testenv.Read(t, path))
		if header.Plays != seed || header.Lossless != (len(encodings) == 1) || frames[0].Alpha == strings.Contains(encodings[0], "noalpha") {
			t.Errorf("%s is described as %+v", encodings, header)
		}
		for i, want := range codectest.Pillow(t, path) {
			// libwebp's blending rounds down, and the error builds up over frames.
			if got := largestDifference(frames[i], want); got > 3 || header.Frames[i].Delay != delays[i] {
				t.Errorf("%s: frame %d differs by %d and lasts %v, want %v", encodings, i, got, header.Frames[i].Delay, delays[i])
			}
		}
	}
}

// fixtures returns a small file of each kind, all ending in pixels.
func fixtures(tb testing.TB) map[string][]byte {
	a, b := cutout(18, 11, 1), cutout(18, 11, 2)
	return map[string][]byte{
		"lossy":              write(tb, lossy, a.Convert(rgb)),
		"lossy with alpha":   write(tb, lossy, a),
		"lossless":           write(tb, lossless, a),
		"lossy animation":    write(tb, lossy, a, b, b),
		"lossless animation": write(tb, lossless, a, b, b),
	}
}

func rewrite(tb testing.TB, c *container) []byte {
	tb.Helper()
	var file bytes.Buffer
	if err := c.write(&file); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

// tryAll returns how many frames decode, and what stops the rest.
func tryAll(t *testing.T, file []byte) (frames int, err error) {
	picture, err := Codec.Open(file)
	if err != nil {
		return 0, err
	}
	for _, err := range picture.Decode(t.Context(), 1) {
		if err != nil {
			return frames, err
		}
		frames++
	}
	return frames, nil
}

func TestEveryCutIsAnError(t *testing.T) {
	for name, file := range fixtures(t) {
		for n := fileHeaderSize; n < len(file)-1; n++ { // the last byte may be padding
			if _, err := tryAll(t, file[:n]); !errors.Is(err, codec.ErrTruncated) {
				t.Errorf("%s, %d of %d bytes: %v", name, n, len(file), err)
			}
		}
	}
}

func TestShortPixelsInASoundContainerAreAnError(t *testing.T) {
	for name, file := range fixtures(t) {
		for _, part := range []string{"data", "alpha"} {
			c, _ := parse(file)
			cut := map[string]*[]byte{"data": &c.frames[0].data, "alpha": &c.frames[0].alpha}[part]
			if *cut = (*cut)[:len(*cut)*3/4]; len(*cut) == 0 {
				continue
			}
			if _, err := tryAll(t, rewrite(t, c)); !errors.Is(err, codec.ErrTruncated) {
				t.Errorf("%s with its %s cut: %v", name, part, err)
			}
		}
	}
}

func TestACutAnimationStillGivesItsFirstFrames(t *testing.T) {
	file := fixtures(t)["lossy animation"]
	if frames, err := tryAll(t, file[:bytes.LastIndex(file, []byte(idFrame))]); frames != 2 || err == nil {
		t.Errorf("decoded %d frames, then %v", frames, err)
	}
}

func TestAFrameThatSwallowsTheRestIsAnError(t *testing.T) {
	file := fixtures(t)["lossy animation"]
	file[bytes.Index(file, []byte(idFrame))+6]++ // 64 KiB longer
	if frames, err := tryAll(t, file); err == nil {
		t.Errorf("passed for %d frames", frames)
	}
}

func TestHarmlessFlawsAreAccepted(t *testing.T) {
	for name, file := range fixtures(t) {
		extend := func(c chunk) []byte {
			longer := appendChunks(slices.Clone(file), c)
			binary.LittleEndian.PutUint32(longer[4:], uint32(len(longer)-chunkHeaderSize))
			return longer
		}
		unknown, withXMP := extend(chunk{id: "ABCD", data: []byte("odd")}), extend(chunk{id: idXMP, data: make([]byte, 40)})
		want, _ := tryAll(t, file)
		for flaw, flawed := range map[string][]byte{
			"trailing bytes":   append(slices.Clone(file), "ANMF and more"...),
			"an unknown chunk": unknown,
			"no last padding":  unknown[:len(unknown)-1],
			"cut metadata":     withXMP[:len(withXMP)-10],
		} {
			if got, err := tryAll(t, flawed); got != want || err != nil {
				t.Errorf("%s with %s: %d frames, %v", name, flaw, got, err)
			}
		}
	}
}

func TestAPayloadCannotOutgrowItsCanvas(t *testing.T) {
	for name, file := range fixtures(t) {
		c, _ := parse(file)
		c.meta.XMP = []byte("makes the file extended")
		if f := c.frames[0]; f.lossless {
			copy(f.data, losslessHeader(image.Pt(1<<14, 1<<14)))
		} else {
			copy(f.data[6:], "\xff\x3f\xff\x3f")
		}
		file = rewrite(t, c)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := tryAll(t, file)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "canvas") || used > 1<<20 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, used)
		}
	}
}

func TestDamage(t *testing.T) {
	for _, file := range fixtures(t) {
		codectest.Damage(t, Codec, file)
	}
	codectest.Damage(t, Codec, described(t, lossy, raster.New(rgb, 2, 2)))
}

func FuzzDecode(f *testing.F) {
	for _, file := range fixtures(f) {
		f.Add(file)
	}
	f.Add(described(f, lossy, raster.New(rgb, 2, 2)))
	f.Fuzz(func(t *testing.T, file []byte) { codectest.Survive(t, Codec, file) })
}
