package heic

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

var (
	rgb  = raster.Layout{Model: raster.RGB}
	rgba = raster.Layout{Model: raster.RGB, Alpha: true}
)

// heifEnc returns the path of a file that the heif-enc program wrote.
func heifEnc(tb testing.TB, m *raster.Image, args string) string {
	tb.Helper()
	bounds := image.Rectangle{Max: m.Size()}
	pixels := make([]byte, 8*m.Width*m.Height)
	var std image.Image = &image.NRGBA{Pix: pixels, Stride: 8 * m.Width, Rect: bounds}
	switch {
	case m.Model == raster.Grey:
		std = &image.Gray{Pix: pixels, Stride: 8 * m.Width, Rect: bounds}
	case m.Deep:
		std, m = &image.NRGBA64{Pix: pixels, Stride: 8 * m.Width, Rect: bounds}, m.Convert(raster.Layout{Model: raster.RGB, Alpha: true, Deep: true})
	default:
		m = m.Convert(rgba)
	}
	for y := range m.Height {
		m.PackRow(pixels[8*m.Width*y:], y)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, std); err != nil {
		tb.Fatal(err)
	}
	out := filepath.Join(tb.TempDir(), "out.heic")
	testenv.Run(tb, "heif-enc", append(strings.Fields("-q 80 -p preset=ultrafast "+args), "-o", out, testenv.Write(tb, "in.png", file.Bytes()))...)
	return out
}

// heifConvert returns the picture as the heif-convert program displays it.
func heifConvert(t *testing.T, path string) *raster.Image {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.png")
	testenv.Run(t, "heif-convert", path, out)
	return rastertest.Read(t, out)
}

func decodeError(t *testing.T, c *codec.Codec, file []byte) error {
	t.Helper()
	picture, err := c.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	_, err = codec.First(picture.Decode(t.Context(), 1))
	return err
}

// rewritten returns a file after a change to its description.
func rewritten(t *testing.T, file []byte, change func(*heif.File)) []byte {
	t.Helper()
	f, err := heif.Read(slices.Clone(file))
	if err != nil {
		t.Fatal(err)
	}
	change(f)
	var out bytes.Buffer
	if err := f.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestVariants(t *testing.T) {
	needLibrary(t)
	deep := raster.Layout{Model: raster.RGB, Deep: true}
	for _, test := range []struct {
		picture *raster.Image
		args    string
	}{
		{codectest.Scene(rgb, 128, 96, 1), ""},
		{codectest.Scene(rgb, 67, 45, 2), ""},
		{codectest.Scene(rgb, 128, 96, 3), "-p chroma=422"},
		{codectest.Scene(rgb, 128, 96, 4), "-p chroma=444 --matrix_coefficients=0"},
		{codectest.Scene(rgb, 128, 96, 5), "--matrix_coefficients=1"},
		{codectest.Scene(rgb, 128, 96, 6), "-t 32"},
		{codectest.Scene(rgb, 128, 96, 6), "--full_range_flag=0"},
		{codectest.Scene(rgba, 128, 96, 7), ""},
		{codectest.Scene(rgba, 67, 45, 8), ""},
		{codectest.Scene(raster.Layout{}, 128, 96, 9), ""},
		{codectest.Scene(deep, 128, 96, 10), "-b 10"},
		{codectest.Scene(deep, 128, 96, 11), "-b 12"},
	} {
		name := fmt.Sprintf("%s %v %s", test.picture.Mode(), test.picture.Size(), test.args)
		path := heifEnc(t, test.picture, test.args)
		header, got := codectest.Decode(t, Codec, testenv.Read(t, path))
		if got[0].Mode() != test.picture.Mode() || got[0].Deep != test.picture.Deep || header.Meta.Other != nil {
			t.Errorf("%s: read %+v", name, header)
		}
		// Sharp edges differ: heif-enc and heif-convert resample chroma by its nearest neighbour.
		codectest.WantLike(t, name+" against the source", got[0], test.picture, 35)
		codectest.WantLike(t, name+" against heif-convert", got[0], heifConvert(t, path), 39)
	}
}

func TestOrientationIsReportedNotApplied(t *testing.T) {
	needLibrary(t)
	stored := codectest.Scene(rgb, 128, 96, 1)
	upright := testenv.Read(t, heifEnc(t, stored, ""))
	for o := raster.Upright; o <= raster.Turn90; o++ {
		file := rewritten(t, upright, func(f *heif.File) { f.Orientation = o })
		header, got := codectest.Decode(t, Codec, file)
		codectest.WantLike(t, "as stored", got[0], stored, 35)
		codectest.WantLike(t, fmt.Sprint("orientation ", o), got[0].Orient(header.Frames[0].Orientation), heifConvert(t, testenv.Write(t, "in.heic", file)), 39)
	}
}

func TestDamagedDataIsAnError(t *testing.T) {
	sound := testenv.Read(t, heifEnc(t, codectest.Scene(rgb, 128, 96, 1), ""))
	sample := func(f *heif.File) *heif.Sample { return &f.Colour.Cells[0].Samples[0] }
	for want, harm := range map[string]func(*heif.File){
		"is zeros":        func(f *heif.File) { clear(sample(f).Data) },
		"data is zeros":   func(f *heif.File) { clear(sample(f).Data[len(sample(f).Data)-20:]) },
		"cut short":       func(f *heif.File) { sample(f).Data = sample(f).Data[:len(sample(f).Data)-20] },
		"coded as 128x96": func(f *heif.File) { f.Colour.Size, f.Colour.Cells[0].Size = image.Pt(8, 8), image.Pt(8, 8) },
	} {
		if err := decodeError(t, Codec, rewritten(t, sound, harm)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := decodeError(t, Codec, sound[:len(sound)-1]); !errors.Is(err, codec.ErrTruncated) {
		t.Errorf("cut: got %v", err)
	}
}

func withoutLibrary() *codec.Codec {
	c := *Codec
	c.Open = func(data []byte) (*codec.Picture, error) {
		return open(func() (library, error) { return nil, errors.New("it is absent") }, data)
	}
	return &c
}

func TestWithoutTheLibrary(t *testing.T) {
	file := testenv.Read(t, heifEnc(t, codectest.Scene(rgba, 67, 45, 1), ""))
	picture, err := withoutLibrary().Open(file)
	if err != nil || picture.Frames[0].Size != image.Pt(67, 45) || !picture.Frames[0].Layout.Alpha {
		t.Fatalf("got %+v, %v", picture, err)
	}
	unsupported, ok := errors.AsType[*codec.UnsupportedError](decodeError(t, withoutLibrary(), file))
	if !ok || !strings.Contains(unsupported.Fix, "it is absent") || !strings.Contains(unsupported.Fix, "install libheif") {
		t.Errorf("got %+v", unsupported)
	}
}

func TestMatch(t *testing.T) {
	for brands, want := range map[string]bool{"heic....mif1": true, "mif1....heix": true, "avif....mif1": false, "isom....mp41": false} {
		if got := Codec.Match([]byte("\x00\x00\x00\x14ftyp" + brands)); got != want {
			t.Errorf("%s: got %v", brands, got)
		}
	}
}

// The library is left out, so that what is tried is our own parsing.
func TestDamage(t *testing.T) {
	codectest.Damage(t, withoutLibrary(), testenv.Read(t, heifEnc(t, codectest.Scene(rgba, 17, 9, 1), "")))
}

func TestDamageReachingTheLibrary(t *testing.T) {
	needLibrary(t)
	codectest.Damage(t, Codec, testenv.Read(t, heifEnc(t, codectest.Scene(rgb, 16, 16, 1), "")))
}

func FuzzDecode(f *testing.F) {
	f.Add(testenv.Read(f, heifEnc(f, codectest.Scene(rgba, 17, 9, 1), "")))
	f.Fuzz(func(t *testing.T, file []byte) { codectest.Survive(t, withoutLibrary(), file) })
}

func TestCorpus(t *testing.T) {
	needLibrary(t)
	for line := range strings.Lines(string(testenv.Read(t, testenv.Corpus(t, "expected.tsv")))) {
		row := strings.Fields(line)
		if row[1] != "HEIC" {
			continue
		}
		path := testenv.Corpus(t, row[0])
		header, frames := codectest.Decode(t, Codec, testenv.Read(t, path))
		exif, _ := meta.Summarize(header.Meta.EXIF)
		m := frames[0]
		got := fmt.Sprint(m.Width, m.Height, len(frames), m.Alpha, exif.Orientation, header.Meta.ICC != nil)
		if want := strings.Join(row[2:8], " "); got != want {
			t.Errorf("%s: got %s, want %s", row[0], got, want)
		}
		if m = m.Orient(header.Frames[0].Orientation); m.Alpha {
			codectest.WantLike(t, row[0], m, heifConvert(t, path), 40)
		} else if !bytes.HasSuffix(rawPlanes(t, path), slices.Concat(m.Planes[0].Pix, m.Planes[1].Pix, m.Planes[2].Pix)) {
			t.Errorf("%s: the planes differ from heif-convert's", row[0])
		}
	}
}

// rawPlanes returns heif-convert's Y4M file, which ends with the planes as displayed.
func rawPlanes(t *testing.T, path string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.y4m")
	testenv.Run(t, "heif-convert", path, out)
	return testenv.Read(t, out)
}
