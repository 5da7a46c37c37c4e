// Package rastertest makes awkward pictures for the tests of pixel operations,
// and has Pillow do the same operations on them.
package rastertest

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

// A Form is a layout with its subsampling.
type Form struct {
	raster.Layout
	Subsampling image.Point
}

// Forms returns every form that an image can have.
func Forms() []Form {
	full := image.Pt(1, 1)
	forms := []Form{{raster.Layout{Model: raster.Bilevel}, full}, {raster.Layout{Model: raster.CMYK}, full}}
	for _, alpha := range []bool{false, true} {
		forms = append(forms, Form{raster.Layout{Model: raster.Indexed, Alpha: alpha}, full})
		for _, deep := range []bool{false, true} {
			for _, model := range []raster.Model{raster.Grey, raster.RGB} {
				forms = append(forms, Form{raster.Layout{Model: model, Alpha: alpha, Deep: deep}, full})
			}
		}
		for _, step := range []image.Point{full, {2, 1}, {1, 2}, {2, 2}} {
			forms = append(forms, Form{raster.Layout{Model: raster.YCbCr, Alpha: alpha}, step})
		}
	}
	return forms
}

// Full returns the form of a layout without subsampling.
func Full(layout raster.Layout) Form { return Form{layout, image.Pt(1, 1)} }

// Noise returns a picture of random samples. Its planes are views into wider
// ones, and end with their last sample.
func Noise(random *rand.Rand, form Form, size image.Point) *raster.Image {
	m := raster.NewSubsampled(form.Layout, size.X, size.Y, form.Subsampling)
	for i, shape := range m.Planes {
		margin := 1 + random.IntN(3)
		wide := raster.NewPlane(shape.Width+margin, shape.Height, form.Deep)
		for j := range wide.Pix {
			if wide.Pix[j] = uint8(random.Uint32()); form.Model == raster.Bilevel {
				wide.Pix[j] = wide.Pix[j] % 2 * 255
			}
		}
		for j := range wide.Pix16 {
			wide.Pix16[j] = uint16(random.Uint32())
		}
		m.Planes[i] = wide.Sub(image.Rect(margin, 0, wide.Width, wide.Height))
	}
	for form.Model == raster.Indexed && len(m.Palette) < 256 {
		v := random.Uint32()
		if !form.Alpha {
			v |= 0xff
		}
		m.Palette = append(m.Palette, color.NRGBA{R: uint8(v >> 24), G: uint8(v >> 16), B: uint8(v >> 8), A: uint8(v)})
	}
	return m
}

// Each calls check on seeded noise of every form: at 1 by 1, at 2 by 2, and at
// some sizes up to the given side.
func Each(t *testing.T, side int, check func(t *testing.T, random *rand.Rand, m *raster.Image)) {
	for i, form := range Forms() {
		t.Run(fmt.Sprintf("%+v", form), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(i), 1))
			sizes := []image.Point{{1, 1}, {2, 2}, {1, side}, {side, 1}}
			for range 8 {
				sizes = append(sizes, Size(random, side))
			}
			for _, size := range sizes {
				check(t, random, Noise(random, form, size))
			}
		})
	}
}

// Size returns a size from 1 by 1 to side by side.
func Size(random *rand.Rand, side int) image.Point {
	return image.Pt(1+random.IntN(side), 1+random.IntN(side))
}

// Rect returns a rectangle, not empty, inside a picture of the given size.
func Rect(random *rand.Rand, size image.Point) image.Rectangle {
	x, y := random.IntN(size.X), random.IntN(size.Y)
	return image.Rect(x, y, x+1+random.IntN(size.X-x), y+1+random.IntN(size.Y-y))
}

// At returns one sample of a plane of either depth.
func At(p raster.Plane, x, y int) int {
	if p.Pix16 != nil {
		return int(raster.Row[uint16](p, y)[x])
	}
	return int(p.Row(y)[x])
}

// Distance returns the largest difference between two pictures' samples, or
// the largest integer if they differ in form, size or palette.
func Distance(a, b *raster.Image) int {
	if a.Layout != b.Layout || a.Size() != b.Size() || a.Subsampling != b.Subsampling ||
		len(a.Planes) != len(b.Planes) || !slices.Equal(a.Palette, b.Palette) {
		return math.MaxInt
	}
	largest := 0
	for i, plane := range a.Planes {
		if plane.Width != b.Planes[i].Width || plane.Height != b.Planes[i].Height {
			return math.MaxInt
		}
		for y := range plane.Height {
			for x := range plane.Width {
				difference := At(plane, x, y) - At(b.Planes[i], x, y)
				largest = max(largest, difference, -difference)
			}
		}
	}
	return largest
}

// A Job is a Python expression on the Pillow image im. Image must have a layout
// that Pillow has too: Grey or RGB in 8 bits, opaque deep Grey, or CMYK.
type Job struct {
	Image      *raster.Image
	Expression string
}

type packedImage struct {
	Mode       string
	Size       [2]int
	Data       []byte
	Expression string
}

const pillowScript = `
import base64, json, sys
from PIL import Image
results = []
for job in json.load(open(sys.argv[1])):
    raw = "I;16B" if job["Mode"] == "I;16" else job["Mode"]
    im = Image.frombytes(job["Mode"], job["Size"], base64.b64decode(job["Data"]), "raw", raw)
    im = eval(job["Expression"])
    data = im.tobytes("raw", "I;16B") if im.mode == "I;16" else im.tobytes()
    results.append({"Mode": im.mode, "Size": im.size, "Data": base64.b64encode(data).decode()})
json.dump(results, sys.stdout)
`

// Pillow returns the images that the jobs evaluate to, from one run of Python.
func Pillow(tb testing.TB, jobs ...Job) []*raster.Image {
	tb.Helper()
	var requests, results []packedImage
	for _, job := range jobs {
		m, stride := job.Image, rowBytes(job.Image)
		data := make([]byte, stride*m.Height)
		for y := range m.Height {
			m.PackRow(data[y*stride:], y)
		}
		requests = append(requests, packedImage{m.Mode(), [2]int{m.Width, m.Height}, data, job.Expression})
	}
	input, err := json.Marshal(requests)
	if err != nil {
		tb.Fatal(err)
	}
	if err := json.Unmarshal(testenv.Python(tb, pillowScript, testenv.Write(tb, "jobs.json", input)), &results); err != nil {
		tb.Fatal(err)
	}
	if len(results) != len(jobs) {
		tb.Fatalf("Pillow gave %d results for %d jobs", len(results), len(jobs))
	}
	layouts := map[string]raster.Layout{
		"L": {}, "LA": {Alpha: true}, "I;16": {Deep: true}, "CMYK": {Model: raster.CMYK},
		"RGB": {Model: raster.RGB}, "RGBA": {Model: raster.RGB, Alpha: true},
	}
	var images []*raster.Image
	for _, result := range results {
		m := raster.New(layouts[result.Mode], result.Size[0], result.Size[1])
		for y := range m.Height {
			m.UnpackRow(y, result.Data[y*rowBytes(m):])
		}
		images = append(images, m)
	}
	return images
}

func rowBytes(m *raster.Image) int {
	if m.Deep {
		return 2 * m.Width * len(m.Planes)
	}
	return m.Width * len(m.Planes)
}
