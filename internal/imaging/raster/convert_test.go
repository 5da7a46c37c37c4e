package raster_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math/rand/v2"
	"testing"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

func TestConvertAgreesWithPillow(t *testing.T) {
	var jobs []rastertest.Job
	var got []*raster.Image
	greyAlpha := raster.Layout{Alpha: true}
	for _, pair := range [][2]raster.Layout{
		{rgb, grey}, {rgba, greyAlpha}, {rgba, rgb}, {rgb, rgba}, {greyAlpha, rgba}, {cmyk, rgb}, {cmyk, grey}, {grey, cmyk},
	} {
		m := noise(pair[0], 301, 250)
		jobs = append(jobs, rastertest.Job{Image: m, Expression: fmt.Sprintf("im.convert(%q)", pair[1].Mode())})
		got = append(got, m.Convert(pair[1]))
	}
	for i, want := range rastertest.Pillow(t, jobs...) {
		mustEqual(t, jobs[i].Image.Mode()+" "+jobs[i].Expression, got[i], want)
	}
}

// TestYCbCrAgreesWithLibjpeg uses JPEGs made of flat blocks at quality 100,
// whose planes every decoder reads alike, so that only colour is compared.
func TestYCbCrAgreesWithLibjpeg(t *testing.T) {
	colours := noise(rgb, 5, 4)
	m := raster.New(rgb, 75, 61)
	ppm := fmt.Appendf(nil, "P6\n%d %d\n255\n", m.Width, m.Height)
	header, row := len(ppm), make([]byte, 3*m.Width)
	for y := range m.Height {
		for x := range row {
			row[x] = colours.Planes[x%3].Row(y / 16)[x/3/16]
		}
		m.UnpackRow(y, row)
		ppm = append(ppm, row...)
	}
	for _, step := range []image.Point{{1, 1}, {2, 1}, {1, 2}, {2, 2}} {
		sampling := fmt.Sprintf("%dx%d", step.X, step.Y)
		file := testenv.Run(t, "cjpeg", "-quality", "100", "-sample", sampling, testenv.Write(t, "in.ppm", ppm))
		stored, err := jpeg.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		planes := rastertest.FromStd(stored)
		mustEqual(t, "to YCbCr at "+sampling, m.ToYCbCr(step), planes)

		want, decoded := raster.New(rgb, m.Width, m.Height), testenv.Run(t, "djpeg", testenv.Write(t, "in.jpg", file))
		for y := range m.Height {
			want.UnpackRow(y, decoded[header+y*len(row):])
		}
		mustEqual(t, "to RGB at "+sampling, planes.Convert(rgb), want)
	}
}

func TestConvertBetweenAllLayouts(t *testing.T) {
	rastertest.Each(t, 40, func(t *testing.T, _ *rand.Rand, m *raster.Image) {
		if m.Convert(m.Layout) != m {
			t.Fatal("converting to the same layout made a new image")
		}
		for _, to := range rastertest.Forms() {
			if to.Model == raster.Indexed || to.Model == raster.Bilevel || to.Subsampling != full {
				continue
			}
			got := m.Convert(to.Layout)
			if got.Layout != to.Layout || got.Size() != m.Size() || len(got.Planes) != to.PlaneCount() {
				t.Fatalf("asked for %+v, got %+v in %d planes", to.Layout, got.Layout, len(got.Planes))
			}
			if to.Model == raster.Grey && m.Model == raster.YCbCr {
				continue // its luma, which noise outside the RGB cube does not keep
			}
			// Every layout shows the same picture, as far as it can hold it.
			common := raster.Layout{Model: raster.RGB, Alpha: to.Alpha}
			if to.Model == raster.Grey {
				common.Model = raster.Grey
			}
			if d := rastertest.Distance(got.Convert(common), m.Convert(common)); d > 1 {
				t.Fatalf("as %+v the picture is off by %d", to.Layout, d)
			}
		}
	})
}

func TestLosslessRoundTrips(t *testing.T) {
	m := noise(rgb, 300, 300)
	mustEqual(t, "through CMYK", m.Convert(cmyk).Convert(rgb), m)
	mustEqual(t, "through 16 bits", m.Convert(raster.Layout{Model: raster.RGB, Deep: true}).Convert(rgb), m)
	m = noise(grey, 300, 30)
	mustEqual(t, "through YCbCr", m.Convert(yCbCr).Convert(rgb).Convert(grey), m)
}

func TestDeepSamplesRoundToTheNearestByte(t *testing.T) {
	m := raster.New(raster.Layout{Deep: true}, 1<<16, 1)
	for v := range m.Width {
		m.Planes[0].Pix16[v] = uint16(v)
	}
	for v, got := range m.Convert(grey).Planes[0].Row(0) {
		if off := int(got)*257 - v; off < -128 || off > 128 {
			t.Fatalf("%d became %d", v, got)
		}
	}
}

func TestIndexedShowsItsPalette(t *testing.T) {
	m := noise(raster.Layout{Model: raster.Indexed, Alpha: true}, 30, 20)
	got := m.Convert(rgba)
	for y := range m.Height {
		for x, index := range m.Planes[0].Row(y) {
			if colourAt(got, x, y) != m.Palette[index] {
				t.Fatalf("pixel %d,%d is %v, want %v", x, y, colourAt(got, x, y), m.Palette[index])
			}
		}
	}
}

func colourAt(m *raster.Image, x, y int) color.NRGBA {
	var pixel [4]byte
	m.Crop(image.Rect(x, y, x+1, y+1)).Convert(rgba).PackRow(pixel[:], 0)
	return color.NRGBA{R: pixel[0], G: pixel[1], B: pixel[2], A: pixel[3]}
}

func TestGreyPlanesAreShared(t *testing.T) {
	for _, model := range []raster.Model{raster.Bilevel, raster.YCbCr} {
		m := noise(raster.Layout{Model: model}, 9, 9)
		if &m.Convert(grey).Planes[0].Pix[0] != &m.Planes[0].Pix[0] {
			t.Errorf("model %d was copied on its way to Grey", model)
		}
	}
}

func TestToYCbCrEqualsConvertThenSubsample(t *testing.T) {
	rastertest.Each(t, 80, func(t *testing.T, _ *rand.Rand, m *raster.Image) {
		for _, step := range []image.Point{{1, 1}, {2, 1}, {1, 2}, {2, 2}} {
			want := m.Convert(raster.Layout{Model: raster.YCbCr, Alpha: m.Alpha}).Subsample(step)
			mustEqual(t, fmt.Sprint(step), m.ToYCbCr(step), want)
		}
	})
}

func TestSubsampleAveragesEachBlock(t *testing.T) {
	m := noise(yCbCr, 75, 9)
	for _, step := range []image.Point{{2, 1}, {1, 2}, {2, 2}} {
		got := m.Subsample(step).Planes[2]
		for y := range got.Height {
			for x := range got.Width {
				sum := 0
				for i := range 4 {
					sum += rastertest.At(m.Planes[2], min(x*step.X+i%2*(step.X-1), m.Width-1), min(y*step.Y+i/2*(step.Y-1), m.Height-1))
				}
				if off := 4*rastertest.At(got, x, y) - sum; off < -2 || off > 2 {
					t.Fatalf("at %v, sample %d,%d is %d quarters from the mean", step, x, y, off)
				}
			}
		}
	}
}

func TestOpaque(t *testing.T) {
	for _, deep := range []bool{false, true} {
		m := noise(raster.Layout{Deep: deep}, 9, 4).Convert(raster.Layout{Alpha: true, Deep: deep})
		if !m.Opaque() {
			t.Error("added alpha is not opaque")
		}
		if deep {
			m.Planes[1].Pix16[35]--
		} else {
			m.Planes[1].Pix[35]--
		}
		if m.Opaque() || !m.Crop(image.Rect(0, 0, 8, 4)).Opaque() {
			t.Errorf("deep=%v: only the last pixel is translucent", deep)
		}
	}
	m := raster.New(raster.Layout{Model: raster.Indexed, Alpha: true}, 3, 2)
	m.Palette = []color.NRGBA{{A: 255}, {A: 254}}
	if !m.Opaque() {
		t.Error("an unused palette entry counted")
	}
	if m.Planes[0].Pix[5] = 1; m.Opaque() {
		t.Error("a used palette entry did not count")
	}
}

func TestPackRowInterleavesAndUnpackRowUndoesIt(t *testing.T) {
	rastertest.Each(t, 70, func(t *testing.T, _ *rand.Rand, m *raster.Image) {
		m = m.Subsample(full)
		back := raster.New(m.Layout, m.Width, m.Height)
		back.Palette = m.Palette
		for y := range m.Height {
			var want []byte
			for x := range m.Width {
				for _, plane := range m.Planes {
					if m.Deep {
						want = append(want, byte(rastertest.At(plane, x, y)>>8))
					}
					want = append(want, byte(rastertest.At(plane, x, y)))
				}
			}
			got := make([]byte, len(want))
			if m.PackRow(got, y); !bytes.Equal(got, want) {
				t.Fatalf("row %d is %x, want %x", y, got, want)
			}
			back.UnpackRow(y, want)
		}
		mustEqual(t, "unpacked", back, m)
	})
}
