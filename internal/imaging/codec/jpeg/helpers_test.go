package jpeg

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

var (
	greyLayout  = raster.Layout{Model: raster.Grey}
	rgbLayout   = raster.Layout{Model: raster.RGB}
	yCbCrLayout = raster.Layout{Model: raster.YCbCr}
	cmykLayout  = raster.Layout{Model: raster.CMYK}
)

// samplings are arguments for cjpeg's -sample: the common ones, then the rare.
var samplings = []string{
	"1x1", "2x1", "1x2", "2x2",
	"4x1", "1x4", "4x2", "2x4", "3x1", "3x2", "2x2,1x1,1x2", "2x2,2x1,2x1", "1x1,2x2,1x1", "2x1,2x1,2x1",
}

// turbo pipes input through one of libjpeg-turbo's programs, which must not even warn.
func turbo(tb testing.TB, input []byte, command string) []byte {
	tb.Helper()
	words := strings.Fields(command)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), testenv.Program(tb, words[0]), words[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v: %s", command, err, &stderr)
	}
	return out
}

// cjpeg compresses an RGB picture.
func cjpeg(tb testing.TB, m *raster.Image, flags string) []byte {
	tb.Helper()
	ppm, row := fmt.Appendf(nil, "P6 %d %d 255\n", m.Width, m.Height), make([]byte, 3*m.Width)
	for y := range m.Height {
		m.PackRow(row, y)
		ppm = append(ppm, row...)
	}
	return turbo(tb, ppm, "cjpeg "+flags)
}

// djpeg decompresses a file to grey or RGB.
func djpeg(tb testing.TB, file []byte, flags string) *raster.Image {
	tb.Helper()
	pnm := bytes.NewBuffer(turbo(tb, file, "djpeg -pnm "+flags))
	var kind, width, height int
	if _, err := fmt.Fscanf(pnm, "P%d\n%d %d\n255\n", &kind, &width, &height); err != nil {
		tb.Fatal(err)
	}
	m := raster.New(map[int]raster.Layout{5: greyLayout, 6: rgbLayout}[kind], width, height)
	for y := range height {
		m.UnpackRow(y, pnm.Next(width*len(m.Planes)))
	}
	return m
}

// textured returns a scene with patches of noise, which bring out long codes and large coefficients.
func textured(layout raster.Layout, width, height int, seed uint64) *raster.Image {
	m, random := codectest.Scene(layout, width, height, seed), rand.New(rand.NewPCG(seed, 3))
	for y := range height {
		for x := range width {
			if (x/11+y/13)%3 != 1 {
				continue
			}
			noise := random.IntN(120) - 60
			for _, p := range m.Planes {
				p.Row(y)[x] = uint8(min(max(int(p.Row(y)[x])+noise, 0), 255))
			}
		}
	}
	return m
}

// seededSize starts at 1×1 and grows with i.
func seededSize(random *rand.Rand, i int) image.Point {
	return image.Pt(1+random.IntN(1+min(4*i, 90)), 1+random.IntN(1+min(4*i, 90)))
}

func encoded(tb testing.TB, m *raster.Image, quality, effort int) []byte {
	tb.Helper()
	return codectest.Encode(tb, Codec, codectest.Describe(m), codec.Options{Quality: quality, Effort: effort}, m)
}

func tryDecode(tb testing.TB, file []byte, shrink int) (*raster.Image, error) {
	picture, err := Codec.Open(file)
	if err != nil {
		return nil, err
	}
	return codec.First(picture.Decode(tb.Context(), shrink))
}

func decoded(tb testing.TB, file []byte, shrink int) *raster.Image {
	tb.Helper()
	m, err := tryDecode(tb, file, shrink)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func transformed(tb testing.TB, file []byte, t Transformation, effort int) []byte {
	tb.Helper()
	var out bytes.Buffer
	if _, err := Transform(tb.Context(), &out, file, t, meta.Set{}, codec.Options{Effort: effort}); err != nil {
		tb.Fatalf("%+v: %v", t, err)
	}
	return out.Bytes()
}

// largestDifference compares two pictures of one layout and size, sample by sample.
func largestDifference(tb testing.TB, a, b *raster.Image) (largest int) {
	tb.Helper()
	if a.Layout != b.Layout || a.Size() != b.Size() || a.Subsampling != b.Subsampling {
		tb.Fatalf("compared %v %+v with %v %+v", a.Size(), a.Layout, b.Size(), b.Layout)
	}
	for i, p := range a.Planes {
		for y := range p.Height {
			for x, sample := range p.Row(y) {
				difference := int(sample) - int(b.Planes[i].Row(y)[x])
				largest = max(largest, difference, -difference)
			}
		}
	}
	return largest
}

// rebuilt returns a file whose segments are what change makes of the original's.
func rebuilt(file []byte, change func([]segment.Segment) []segment.Segment) []byte {
	out := segment.AppendMarker(nil, segment.SOI)
	for _, s := range change(slices.Collect(segment.NewScanner(bytes.Clone(file)).All)) {
		out = append(segment.Append(out, s.Marker, s.Body), s.Coded...)
	}
	return segment.AppendMarker(out, segment.EOI)
}

// patched returns a file in which patch has changed every segment with a marker.
func patched(file []byte, marker segment.Marker, patch func(s *segment.Segment)) []byte {
	return rebuilt(file, func(segments []segment.Segment) []segment.Segment {
		for i := range segments {
			if segments[i].Marker == marker {
				patch(&segments[i])
			}
		}
		return segments
	})
}

func without(file []byte, marker segment.Marker) []byte {
	return rebuilt(file, func(segments []segment.Segment) []segment.Segment {
		return slices.DeleteFunc(segments, func(s segment.Segment) bool { return s.Marker == marker })
	})
}

// scanScript returns cjpeg's flag for a script of scans.
func scanScript(tb testing.TB, script string) string {
	return "-scans " + testenv.Write(tb, "scans.txt", []byte(script))
}
