package jpeg

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/entropy"
	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// ownFixtures are small files that need no other program.
func ownFixtures(tb testing.TB) [][]byte {
	tagged, _ := withMeta(tb, meta.Set{
		EXIF: []byte(tinyEXIF), ICC: []byte("profile"), DPI: meta.DPI{X: 72, Y: 72},
		XMP: []byte("<rdf:RDF></rdf:RDF>"), ExtendedXMP: []byte("<more/>"),
	})
	return [][]byte{
		encoded(tb, textured(greyLayout, 17, 9, 1), 50, 6),
		encoded(tb, textured(rgbLayout, 19, 18, 2), 70, 8),
		encoded(tb, textured(cmykLayout, 16, 8, 3), 30, 6),
		slices.Concat(tagged, tagged, []byte(tinyVideo)),
	}
}

func turboFixtures(tb testing.TB) (files [][]byte) {
	for _, flags := range []string{
		"-restart 1B", "-progressive -restart 1B", "-optimize -sample 3x2", "-optimize -rgb -quality 2",
		"-optimize -sample 2x2,1x1,1x2 " + scanScript(tb, "0; 1 2;"),
	} {
		files = append(files, cjpeg(tb, textured(rgbLayout, 25, 17, 4), flags))
	}
	return files
}

func TestDamage(t *testing.T) {
	for _, file := range slices.Concat(ownFixtures(t), turboFixtures(t)) {
		codectest.Damage(t, Codec, file)
	}
}

func TestEveryCutIsReportedAsTruncation(t *testing.T) {
	for i, file := range slices.Concat(ownFixtures(t)[:3], turboFixtures(t)) {
		for n := len(segment.Signature); n < len(file)-2; n++ {
			if _, err := tryDecode(t, file[:n], 1); !errors.Is(err, codec.ErrTruncated) {
				t.Fatalf("fixture %d cut to %d of %d bytes: got %v", i, n, len(file), err)
			}
		}
	}
}

func TestDamagedPixelsAreRefusedButDescribed(t *testing.T) {
	source := textured(rgbLayout, 40, 40, 1)
	plain, restarts, progressive := cjpeg(t, source, ""), cjpeg(t, source, "-restart 1"), cjpeg(t, source, "-progressive")
	inScan := func(file []byte, patch func(s *segment.Segment)) []byte { return patched(file, segment.SOS, patch) }
	for _, test := range []struct {
		file []byte
		want string
	}{
		{inScan(plain, func(s *segment.Segment) { s.Coded = s.Coded[:len(s.Coded)/2] }), "cut short"},
		{inScan(plain, func(s *segment.Segment) { copy(s.Coded, strings.Repeat("\xff\x00", 6)) }), "corrupt"},
		{inScan(plain, func(s *segment.Segment) { s.Body[1] = 9 }), "unknown component 9"},
		{inScan(plain, func(s *segment.Segment) { s.Body[2] = 0x33 }), "lacks a valid Huffman table"},
		{bytes.Replace(restarts, []byte{0xff, 0xd1}, []byte{0xff, 0xd5}, 1), "restart marker 2"},
		{without(restarts, segment.DRI), "cut short"},
		{without(plain, segment.DQT), "lacks its quantisation table"},
		{without(plain, segment.SOS), "has no scan"},
		{patched(plain, segment.DHT, func(s *segment.Segment) { s.Body[1], s.Body[2] = s.Body[2], 0 }), "scan 1"},
		{inScan(progressive, func(s *segment.Segment) { s.Body[len(s.Body)-2] = 64 }), "impossible band"},
		{inScan(progressive, func(s *segment.Segment) { s.Body[len(s.Body)-1] = 0x10 }), "does not follow"},
	} {
		picture, err := Codec.Open(test.file)
		if err != nil || picture.Frames[0].Size != source.Size() {
			t.Fatalf("%s: not described: %v", test.want, err)
		}
		if _, err := codec.First(picture.Decode(t.Context(), 1)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestUnsupportedProcessesAreNamed(t *testing.T) {
	source := textured(rgbLayout, 16, 16, 1)
	inFrame := func(patch func(s *segment.Segment)) []byte {
		return patched(encoded(t, source, 80, 0), segment.SOF0, patch)
	}
	for want, file := range map[string][]byte{
		"arithmetic-coded JPEG": cjpeg(t, source, "-arithmetic"),
		"lossless JPEG":         inFrame(func(s *segment.Segment) { s.Marker = segment.SOF3 }),
		"hierarchical JPEG":     inFrame(func(s *segment.Segment) { s.Marker = segment.SOF5 }),
		"12-bit JPEG":           inFrame(func(s *segment.Segment) { s.Body[0] = 12 }),
		"JPEG that states its height after its pixels": inFrame(func(s *segment.Segment) { s.Body[2] = 0 }),
		"JPEG with 2 components":                       inFrame(func(s *segment.Segment) { s.Body, s.Body[5] = s.Body[:12], 2 }),
	} {
		_, err := Codec.Open(file)
		if got, ok := errors.AsType[*codec.UnsupportedError](err); !ok || got.Feature != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestScansAreBounded(t *testing.T) {
	f := frameFor(raster.New(greyLayout, 8, 8), 80)
	f.progressive = true
	file := f.appendHeader(segment.AppendMarker(nil, segment.SOI))
	for i := range maxScans + 1 {
		k, low := uint(i%len(dct.Block{})), uint(9-i/len(dct.Block{}))
		band := entropy.Band{Start: k, End: k, High: (low + 1) % 10, Low: low}
		file = append(scan{f, []int{0}, band}.appendHeader(file), 0, 0, 0, 0)
	}
	if _, err := tryDecode(t, segment.AppendMarker(file, segment.EOI), 1); err == nil || !strings.Contains(err.Error(), "more than 256 scans") {
		t.Errorf("got %v", err)
	}
}

func TestAHugeClaimInASmallFileAllocatesLittle(t *testing.T) {
	for marker, effort := range map[segment.Marker]int{segment.SOF0: 0, segment.SOF2: 8} {
		file := patched(encoded(t, textured(rgbLayout, 16, 16, 1), 80, effort), marker, func(s *segment.Segment) {
			copy(s.Body[1:], "\xff\xff\xff\xff")
		})
		var err error
		if n := allocated(func() { _, err = tryDecode(t, file, 1) }); n > 1<<20 || !errors.Is(err, codec.ErrTruncated) {
			t.Errorf("effort %d: allocated %d bytes and got %v", effort, n, err)
		}
	}
}

// isSmall stands in for the caps that come before decoding.
func isSmall(file []byte) bool {
	f, err := parse(file)
	return err == nil && f.size.X*f.size.Y <= 1<<18
}

func FuzzDecode(f *testing.F) {
	for i, file := range ownFixtures(f) {
		f.Add(file, uint8(i))
	}
	f.Add(patched(ownFixtures(f)[1], segment.APP0, func(s *segment.Segment) { s.Marker, s.Body = segment.DRI, []byte{0, 99} }), uint8(1))
	f.Fuzz(func(t *testing.T, file []byte, scale uint8) {
		codectest.Survive(t, Codec, file)
		if quality := Quality(file); quality < 0 || quality > 100 {
			t.Errorf("quality %d", quality)
		}
		if !isSmall(file) {
			return
		}
		m, err := tryDecode(t, file, 1<<(scale%4))
		if err != nil {
			return
		}
		for i, p := range m.Planes {
			if want := ceil.DivPoint(m.Size(), m.Step(i)); p.Width != want.X || p.Height != want.Y {
				t.Errorf("plane %d is %dx%d, want %v", i, p.Width, p.Height, want)
			}
		}
	})
}

// Whatever can be transformed comes back unchanged from the inverse.
func FuzzTransform(f *testing.F) {
	for i, file := range ownFixtures(f) {
		f.Add(file, uint8(raster.Transpose), uint8(3*i))
	}
	f.Add(encoded(f, textured(rgbLayout, 32, 16, 1), 60, 6), uint8(raster.Turn90), uint8(8))
	f.Fuzz(func(t *testing.T, file []byte, turn, effort uint8) {
		if !isSmall(file) {
			return
		}
		orient, options := raster.Orientation(turn%9), codec.Options{Effort: int(effort % 10)}
		var there bytes.Buffer
		if _, err := Transform(t.Context(), &there, file, Transformation{Orient: orient}, meta.Set{}, options); err != nil {
			if _, err := Transform(t.Context(), io.Discard, file, Transformation{}, meta.Set{}, options); err == nil && CanTransform(file, Transformation{Orient: orient}) {
				t.Error("CanTransform allowed what Transform refused")
			}
			return
		}
		back := transformed(t, there.Bytes(), Transformation{Orient: orient.Inverse()}, 0)
		if d := largestDifference(t, decoded(t, back, 1), decoded(t, file, 1)); d > 0 {
			t.Errorf("came back off by %d", d)
		}
	})
}
