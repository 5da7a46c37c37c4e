package jpeg

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

var jpegtranFlags = map[raster.Orientation]string{
	raster.FlipX:      "-flip horizontal",
	raster.Turn180:    "-rotate 180",
	raster.FlipY:      "-flip vertical",
	raster.Transpose:  "-transpose",
	raster.Turn270:    "-rotate 90",
	raster.Transverse: "-transverse",
	raster.Turn90:     "-rotate 270",
}

// assertSameCoefficients has jpegtran code both files alike, so that nothing
// but their frames, tables and coefficients can differ. It would copy JFIF's resolution.
func assertSameCoefficients(t *testing.T, got, want []byte) {
	t.Helper()
	if !bytes.Equal(turbo(t, got, "jpegtran -copy none"), turbo(t, without(want, segment.APP0), "jpegtran -copy none")) {
		t.Error("the coefficients differ")
	}
}

func TestTransformAgreesWithJpegtran(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	variants := []string{"-grayscale", "-rgb", "-progressive -sample 2x1", "-quality 3", "-quality 100 -restart 1"}
	for _, sampling := range samplings {
		variants = append(variants, "-sample "+sampling)
	}
	for i := range 8 * len(variants) { // the lengths are coprime, so this is every pair
		flags, orient := variants[i%len(variants)], raster.Orientation(1+i%8)
		t.Run(fmt.Sprint(flags, " ", orient), func(t *testing.T) {
			file := cjpeg(t, textured(rgbLayout, 99+random.IntN(40), 99+random.IntN(40), uint64(i)), flags)
			f, err := parse(file)
			if err != nil {
				t.Fatal(err)
			}
			change := Transformation{Orient: orient}
			for change.Crop.Empty() || !f.allows(change) {
				corner := multiply(image.Pt(random.IntN(3), random.IntN(3)), f.mcuSize())
				change.Crop = image.Rectangle{corner, corner.Add(image.Pt(1+random.IntN(70), 1+random.IntN(70)))}
			}
			r := change.Crop
			want := turbo(t, file, fmt.Sprintf("jpegtran -crop %dx%d+%d+%d", r.Dx(), r.Dy(), r.Min.X, r.Min.Y))
			want = turbo(t, want, "jpegtran -perfect "+jpegtranFlags[orient])
			assertSameCoefficients(t, transformed(t, file, change, []int{codec.DefaultEffort, 0, 9}[i%3]), want)
		})
	}
}

func TestTransformOfALargePicture(t *testing.T) {
	file := cjpeg(t, textured(rgbLayout, 1024, 803, 1), "-quality 90")
	want := turbo(t, file, "jpegtran -perfect -rotate 270")
	for _, effort := range []int{0, 6, 8} {
		assertSameCoefficients(t, transformed(t, file, Transformation{Orient: raster.Turn90}, effort), want)
	}
}

func TestTransformOfComponentsTooLargeToInterleave(t *testing.T) {
	file := cjpeg(t, textured(rgbLayout, 64, 32, 1), "-sample 4x4 "+scanScript(t, "0; 1; 2;"))
	for _, effort := range []int{0, 9} {
		got := transformed(t, file, Transformation{}, effort)
		if largestDifference(t, djpeg(t, got, ""), djpeg(t, file, "")) > 0 {
			t.Errorf("effort %d changed the pixels", effort)
		}
	}
}

func TestCanTransformIsJpegtransPerfect(t *testing.T) {
	for _, size := range []image.Point{{32, 24}, {24, 32}, {32, 20}, {5, 3}} {
		for _, flags := range []string{"-sample 2x1", "-grayscale -sample 2x2"} {
			file := cjpeg(t, textured(rgbLayout, size.X, size.Y, 1), flags)
			for orient, turn := range jpegtranFlags {
				cmd := exec.CommandContext(t.Context(), testenv.Program(t, "jpegtran"), append([]string{"-perfect"}, strings.Fields(turn)...)...)
				cmd.Stdin = bytes.NewReader(file)
				if got, want := CanTransform(file, Transformation{Orient: orient}), cmd.Run() == nil; got != want {
					t.Errorf("%v %s %s: got %t, want %t", size, flags, turn, got, want)
				}
			}
		}
	}
}

func TestTransformRefusesWhatItCannotDoExactly(t *testing.T) {
	file := encoded(t, textured(rgbLayout, 40, 40, 1), 80, 0)
	for _, change := range []Transformation{
		{Crop: image.Rect(8, 0, 32, 32)},
		{Crop: image.Rect(0, 8, 32, 32)},
		{Crop: image.Rect(16, 16, 41, 40)},
		{Crop: image.Rect(-16, 0, 16, 16)},
		{Crop: image.Rect(16, 16, 16, 32)},
		{Crop: image.Rect(0, 0, 24, 32), Orient: raster.FlipX},
	} {
		_, err := Transform(t.Context(), io.Discard, file, change, meta.Set{}, codec.Options{})
		if CanTransform(file, change) || err == nil {
			t.Errorf("%+v was allowed", change)
		}
	}
	if CanTransform(file[:100], Transformation{}) {
		t.Error("a file without a frame was allowed")
	}
}

func TestTransformRefusesCoefficientsOutOfRange(t *testing.T) {
	f := frameFor(raster.New(greyLayout, 8, 8), 100)
	grids := f.newGrids()
	grids[0].blocks[0] = dct.Block{5: 1024}
	var file bytes.Buffer
	if _, err := write(t.Context(), &file, f, source{grids: grids}, meta.Set{}, optimised); err != nil {
		t.Fatal(err)
	}
	_, err := Transform(t.Context(), io.Discard, file.Bytes(), Transformation{}, meta.Set{}, codec.Options{})
	if _, ok := errors.AsType[*codec.UnsupportedError](err); !ok {
		t.Errorf("got %v", err)
	}
}
