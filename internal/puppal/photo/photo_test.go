package photo_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/testenv"
)

func TestMain(m *testing.M) { phototest.Main(m) }

func wantFault(t *testing.T, err error, want photo.Fault) {
	t.Helper()
	if bad, ok := errors.AsType[*photo.BadError](err); !ok || bad.Fault != want || strings.Count(bad.Error(), ". ") == 0 {
		t.Errorf("got %#v, want %s with a sentence on what to do", err, want)
	}
}

// claiming returns a small JPEG whose frame header has another marker and size.
func claiming(marker byte, width, height uint16) []byte {
	data := phototest.JPEG(1, 64, 48)
	frame := bytes.Index(data, []byte("\xff\xc0"))
	data[frame+1] = marker
	binary.BigEndian.PutUint16(data[frame+5:], height)
	binary.BigEndian.PutUint16(data[frame+7:], width)
	return data
}

func TestWhatIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	developer := photo.NewDeveloper("-test.run=no-worker-is-needed")
	defer developer.Close()
	small := phototest.JPEG(1, 64, 48)
	largest := slices.Concat(small, make([]byte, photo.MaxBytes-len(small)))
	for _, c := range []struct {
		data []byte
		want photo.Fault
	}{
		{nil, photo.Empty},
		{[]byte("%PDF-1.7"), photo.NotAPicture},
		{[]byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`), photo.NotAPicture},
		{[]byte("\x00\x00\x00\x14ftypqt  \x00\x00\x00\x00qt  "), photo.NotAPicture},
		{small[:100], photo.Damaged},
		{append(largest, 0), photo.TooManyBytes},
		{claiming(0xc0, 10000, 7001), photo.TooManyPixels},
		{claiming(0xc9, 64, 48), photo.Unsupported},
	} {
		_, err := photo.Inspect(c.data, time.UTC)
		wantFault(t, err, c.want)
		_, err = developer.Develop(t.Context(), c.data)
		wantFault(t, err, c.want)
	}
	for _, data := range [][]byte{largest, claiming(0xc0, 10000, 7000)} {
		if _, err := photo.Inspect(data, time.UTC); err != nil {
			t.Errorf("a photo at the limit gives %v", err)
		}
	}
}

// tagged returns a copy of a JPEG for each set of exiftool's arguments.
func tagged(t *testing.T, data []byte, tags ...[]string) (files [][]byte) {
	t.Helper()
	var args, paths []string
	for _, set := range tags {
		paths = append(paths, testenv.Write(t, "photo.jpg", data))
		args = slices.Concat(args, []string{"-execute", "-n", "-overwrite_original"}, set, paths[len(paths)-1:])
	}
	testenv.Run(t, "exiftool", args[1:]...)
	for _, path := range paths {
		files = append(files, testenv.Read(t, path))
	}
	return files
}

func TestCaptureTime(t *testing.T) {
	t.Parallel()
	const original, none = "-DateTimeOriginal=2026:03:08 09:30:00", "0001-01-01T00:00:00Z"
	cases := []struct {
		tags []string
		want string
	}{
		{[]string{original}, "2026-03-08T09:30:00+08:00"},
		{[]string{original, "-OffsetTimeOriginal=-03:30", "-OffsetTime=+01:00", "-ExifByteOrder=II"}, "2026-03-08T09:30:00-03:30"},
		{[]string{original, "-OffsetTime=+01:00"}, "2026-03-08T09:30:00+01:00"},
		{[]string{original, "-OffsetTimeOriginal=   :  "}, "2026-03-08T09:30:00+08:00"},
		{[]string{"-EXIF:DateTimeOriginal=2026-03-08T09:30:00Z"}, "2026-03-08T09:30:00Z"},
		{[]string{"-DateTimeOriginal=0000:00:00 00:00:00", "-CreateDate=2026:03:07 10:00:00"}, "2026-03-07T10:00:00+08:00"},
		{[]string{"-ModifyDate=2026:03:09 10:00:00"}, none},
		{[]string{"-EXIF:DateTimeOriginal=2026:02:30 10:00:00"}, none},
	}
	var tags [][]string
	for _, c := range cases {
		tags = append(tags, append(c.tags, "-Orientation=6"))
	}
	for i, file := range tagged(t, phototest.JPEG(1, 64, 48), tags...) {
		header, err := photo.Inspect(file, time.FixedZone("", 8*60*60))
		if got := header.Taken.Format(time.RFC3339); err != nil || got != cases[i].want || header.Format != "JPEG" || header.Width != 48 || header.Height != 64 {
			t.Errorf("%q gives %+v, %v; want %s", cases[i].tags, header, err, cases[i].want)
		}
	}
}

func FuzzInspect(f *testing.F) {
	const exif = "MM\x00*\x00\x00\x00\x08\x00\x01\x90\x03\x00\x02\x00\x00\x00\x14\x00\x00\x00\x1a\x00\x00\x00\x002026:03:08 09:30:00\x00"
	small := phototest.JPEG(1, 8, 8)
	f.Add([]byte(exif))
	f.Fuzz(func(t *testing.T, block []byte) {
		block = block[:min(len(block), 60000)]
		segment := binary.BigEndian.AppendUint16([]byte("\xff\xe1"), uint16(len(block)+8))
		header, err := photo.Inspect(slices.Concat(small[:2], segment, []byte("Exif\x00\x00"), block, small[2:]), nil)
		if err != nil || string(block) == exif && header.Taken.Year() != 2026 {
			t.Errorf("got %+v, %v", header, err)
		}
	})
}

func BenchmarkInspect12MP(b *testing.B) {
	data := phototest.JPEG(1, 4032, 3024)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := photo.Inspect(data, time.UTC); err != nil {
			b.Fatal(err)
		}
	}
}
