package photo_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/testenv"
)

func newDeveloper(tb testing.TB) *photo.Developer {
	developer := photo.NewDeveloper(photo.WorkerCommand)
	tb.Cleanup(developer.Close)
	return developer
}

func develop(tb testing.TB, developer *photo.Developer, data []byte) photo.Prints {
	tb.Helper()
	prints, err := developer.Develop(tb.Context(), data)
	if err != nil {
		tb.Fatal(err)
	}
	return prints
}

func decode(t *testing.T, file []byte) image.Image {
	t.Helper()
	m, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestSizes(t *testing.T) {
	t.Parallel()
	developer := newDeveloper(t)
	for _, c := range [][3]image.Point{
		{{1, 1}, {1, 1}, {1, 1}},
		{{300, 393}, {300, 393}, {299, 392}},
		{{1568, 117}, {1568, 117}, {392, 29}},
		{{1569, 100}, {1568, 100}, {392, 25}},
		{{40, 6272}, {10, 1568}, {2, 392}},
		{{20000, 2}, {1568, 1}, {392, 1}},
	} {
		prints := develop(t, developer, phototest.JPEG(1, c[0].X, c[0].Y))
		if got := [3]image.Point{c[0], decode(t, prints.Photo).Bounds().Max, decode(t, prints.Thumb).Bounds().Max}; got != c || image.Pt(prints.Width, prints.Height) != c[1] {
			t.Errorf("got %v, said to be %dx%d; want %v", got, prints.Width, prints.Height, c)
		}
	}
}

func TestABrowsersJPEGKeepsItsPixelsAndNothingElse(t *testing.T) {
	t.Parallel()
	developer, plain := newDeveloper(t), phototest.JPEG(1, 800, 600)
	want := develop(t, developer, plain).Photo
	if !bytes.HasSuffix(want, plain[2:]) {
		t.Error("the photo was coded again")
	}
	file := tagged(t, plain, []string{"-GPSLatitude=48.85", "-XMP:City=Paris", "-IPTC:City=Paris", "-Comment=Paris", "-Orientation=1"})[0]
	const end, lateComment = "\xff\xd9", "\xff\xfe\x00\x07Paris"
	file = slices.Concat(file[:len(file)-len(end)], []byte(lateComment+end+"a video from Paris"))
	if got := develop(t, developer, file).Photo; !bytes.Equal(got, want) {
		t.Errorf("with metadata it gives %d bytes, and without it %d", len(got), len(want))
	}
}

func TestADamagedPhotoIsFinal(t *testing.T) {
	t.Parallel()
	developer := newDeveloper(t)
	for _, whole := range [][]byte{phototest.JPEG(1, 800, 600), phototest.JPEG(1, 1600, 200)} {
		_, err := developer.Develop(t.Context(), whole[:len(whole)/2])
		wantFault(t, err, photo.Damaged)
		_, err = developer.Develop(t.Context(), append(whole[:len(whole)/2], "\xff\xd9"...))
		wantFault(t, err, photo.Damaged)
	}
}

func TestOtherFailuresAreWorthARetryAndNoFileIsLeft(t *testing.T) {
	dir, data := t.TempDir(), phototest.JPEG(1, 64, 48)
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, dir)
	}
	for name, age := range map[string]time.Duration{"puppal-photo-stale": time.Hour, "puppal-photo-in-use": -time.Hour, "other": time.Hour} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-age))); err != nil {
			t.Fatal(err)
		}
	}
	developer, dying := newDeveloper(t), photo.NewDeveloper("-no-such-flag")
	defer dying.Close()
	retry := func(what string, err error) {
		if _, bad := errors.AsType[*photo.BadError](err); err == nil || bad {
			t.Errorf("%s gives %#v", what, err)
		}
	}
	_, err := dying.Develop(t.Context(), data)
	retry("a worker that dies", err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := developer.Develop(ctx, data); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gives %v", err)
	}
	develop(t, developer, data)
	testenv.WantFiles(t, dir, "other", "puppal-photo-in-use")
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(dir, "absent"))
	}
	_, err = developer.Develop(t.Context(), data)
	retry("no temporary folder", err)
}

func TestEachCallerGetsItsOwnPhoto(t *testing.T) {
	t.Parallel()
	developer := newDeveloper(t)
	var all sync.WaitGroup
	for seed := range 12 {
		all.Go(func() {
			data := phototest.JPEG(seed, 64, 48)
			prints, err := developer.Develop(t.Context(), data)
			if err != nil || !bytes.HasSuffix(prints.Photo, data[2:]) || bytes.Equal(data, phototest.JPEG(seed+1, 64, 48)) {
				t.Errorf("seed %d gives another's photo: %v", seed, err)
			}
		})
	}
	all.Wait()
}

func TestColoursBecomeSRGB(t *testing.T) {
	t.Parallel()
	developer := newDeveloper(t)
	for _, width := range []string{"64", "1600"} {
		// The file stores red, under a profile whose first channel is blue.
		file := testenv.Python(t, `
import sys
from PIL import Image, ImageCms
profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
profile = profile.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")
Image.new("RGB", (int(sys.argv[1]), 48), (200, 0, 0)).save(sys.stdout.buffer, "JPEG", icc_profile=profile)
`, width)
		prints := develop(t, developer, file)
		for _, file := range [][]byte{prints.Photo, prints.Thumb} {
			if r, g, b, _ := decode(t, file).At(5, 5).RGBA(); r>>8 > 8 || g>>8 > 8 || b>>8 < 192 || b>>8 > 208 {
				t.Errorf("at width %s the colour is %d, %d, %d; want 0, 0, 200", width, r>>8, g>>8, b>>8)
			}
		}
	}
}

// judge has Pillow make each print in its own way, and names those that differ.
const judge = `
import io, os, sys
import numpy
from PIL import Image, ImageCms, ImageOps
for path in sys.argv[2:]:
    m = Image.open(path)
    if m.info.get("default_image"):  # an APNG's fallback is not its first frame
        m.seek(1)
    m.load()
    m.info.pop("Raw profile type exif", None)  # Pillow cannot parse one file's
    profile = m.info.get("icc_profile")
    m = ImageOps.exif_transpose(m)
    size = m.size
    m = m.reduce(4) if min(size) > 1000 else m
    if m.mode.startswith("I"):
        m = Image.fromarray((numpy.asarray(m) >> 8).astype("uint8"))
    alpha = m.convert("RGBA").getchannel("A")
    m = m if m.mode == "CMYK" else m.convert("RGB")
    if profile and profile[16:20].strip().decode() == m.mode:
        m = ImageCms.profileToProfile(m, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
    m = Image.composite(m.convert("RGB"), Image.new("RGB", m.size, "white"), alpha)
    for kind, side in ("photo", 1568), ("thumb", 392):
        got = Image.open(os.path.join(sys.argv[1], f"{os.path.basename(path)}.{kind}.jpg"))
        scale = min(1, side / max(size))
        coarse = [numpy.asarray(x.resize((6, 6), Image.BOX), float) for x in (got.convert("RGB"), m)]
        error = abs(coarse[0] - coarse[1]).mean()
        # A JPEG blurs the colours of a tiny, garish picture.
        if error > (1.5 if min(got.size) > 100 else 8) or got.mode not in ("RGB", "L") or any(abs(a - b * scale) > 1 for a, b in zip(got.size, size)):
            print(path, kind, got.mode, got.size, size, error)
`

func TestTheCorpusAsPillowAndExiftoolSeeIt(t *testing.T) {
	t.Parallel()
	developer, out := newDeveloper(t), t.TempDir()
	args := []string{out}
	for _, line := range strings.Split(strings.TrimSpace(string(testenv.Read(t, testenv.Corpus(t, "expected.tsv")))), "\n")[1:] {
		name := strings.Fields(line)[0]
		path := testenv.Corpus(t, name)
		prints := develop(t, developer, testenv.Read(t, path))
		for kind, file := range map[string][]byte{"photo": prints.Photo, "thumb": prints.Thumb} {
			if err := os.WriteFile(filepath.Join(out, name+"."+kind+".jpg"), file, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		// Pillow needs HEIF converted: the camera's quickly, and the other with its alpha.
		if format := map[string]string{".heic": ".jpg", ".heif": ".png"}[filepath.Ext(name)]; format != "" {
			converted := filepath.Join(t.TempDir(), name)
			testenv.Run(t, "heif-convert", "--quiet", path, converted+format)
			testenv.Run(t, "exiftool", "-Orientation=", "-overwrite_original", converted+format) // it has been applied
			if err := os.Rename(converted+format, converted); err != nil {
				t.Fatal(err)
			}
			path = converted
		}
		args = append(args, path)
	}
	if differing := testenv.Python(t, judge, args...); len(differing) > 0 {
		t.Errorf("Pillow makes these otherwise:\n%s", differing)
	}
	tags := string(testenv.Run(t, "exiftool", "-q", "-a", "-u", "-ee", "-G1", "-s", out))
	if found := strings.Count(tags, "EncodingProcess"); found != 2*len(args[1:]) {
		t.Errorf("exiftool read %d prints of %d pictures", found, len(args[1:]))
	}
	for line := range strings.Lines(tags) {
		if fields := strings.Fields(line); !slices.Contains([]string{"[System]", "[File]", "[JFIF]", "[Composite]", "[ExifTool]"}, fields[0]) ||
			fields[1] == "Comment" || fields[1] == "Warning" {
			t.Errorf("exiftool finds %s", line)
		}
	}
}

// BenchmarkDevelop has the standard library's decoding alone as its peer.
func BenchmarkDevelop(b *testing.B) {
	developer := newDeveloper(b)
	for _, size := range []image.Point{{1568, 1176}, {4032, 3024}} {
		data := phototest.JPEG(1, size.X, size.Y)
		name := fmt.Sprintf("%dx%d,%dKB", size.X, size.Y, len(data)/1000)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				develop(b, developer, data)
			}
		})
		b.Run(name+",peer", func(b *testing.B) {
			for b.Loop() {
				if _, err := jpeg.Decode(bytes.NewReader(data)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
