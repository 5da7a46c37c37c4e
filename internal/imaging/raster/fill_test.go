package raster_test

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
)

var (
	white  = color.NRGBA{R: 255, G: 255, B: 255, A: 255}
	black  = color.NRGBA{A: 255}
	silver = color.NRGBA{R: 192, G: 192, B: 192, A: 255}
	red    = color.NRGBA{R: 255, A: 255}
	orange = color.NRGBA{R: 250, G: 140, B: 10, A: 255}
)

func TestHoldingWidensOnlyAsNeeded(t *testing.T) {
	bilevel := raster.Layout{Model: raster.Bilevel}
	for _, c := range []struct {
		from raster.Layout
		fill color.NRGBA
		want raster.Layout
	}{
		{bilevel, white, bilevel},
		{bilevel, silver, grey},
		{bilevel, red, rgb},
		{bilevel, color.NRGBA{}, raster.Layout{Alpha: true}},
		{grey, color.NRGBA{R: 255}, raster.Layout{Alpha: true}},
		{raster.Layout{Deep: true}, red, raster.Layout{Model: raster.RGB, Deep: true}},
		{raster.Layout{Model: raster.Indexed}, white, rgb},
		{rgba, white, rgba},
		{yCbCr, white, yCbCr},
		{yCbCr, red, rgb}, // YCbCr's nearest is 254, 0, 0
		{cmyk, red, cmyk},
		{cmyk, color.NRGBA{}, rgba},
	} {
		if got := c.from.Holding(c.fill); got != c.want {
			t.Errorf("%+v holding %v is %+v, want %+v", c.from, c.fill, got, c.want)
		}
	}
}

func TestPadKeepsThePictureAndTheFillExact(t *testing.T) {
	rastertest.Each(t, 20, func(t *testing.T, random *rand.Rand, m *raster.Image) {
		for _, fill := range []color.NRGBA{white, black, silver, red, orange, {R: 1, G: 2, B: 3, A: 100}, {}} {
			at := rastertest.Size(random, 4)
			got := m.Pad(m.Size().Add(at).Add(image.Pt(1, 2)), at, fill)
			if got.Layout != m.Holding(fill) {
				t.Fatalf("in %v: layout %+v, want %+v", fill, got.Layout, m.Holding(fill))
			}
			if first, last := colourAt(got, 0, 0), colourAt(got, got.Width-1, got.Height-1); first != fill || last != fill {
				t.Fatalf("the corners are %v and %v, want %v", first, last, fill)
			}
			inside := got.Crop(image.Rectangle{Max: m.Size()}.Add(at))
			mustEqual(t, "inside", inside, m.Subsample(full).Convert(got.Layout))
		}
	})
}

func TestPadCutsOffWhatLiesOutside(t *testing.T) {
	m := noise(rgb, 9, 9)
	mustEqual(t, "overhang", m.Pad(image.Pt(4, 5), image.Pt(-2, -1), red), m.Crop(image.Rect(2, 1, 6, 6)))
	mustEqual(t, "all outside", m.Pad(image.Pt(4, 5), image.Pt(4, 0), red), raster.NewFilled(rgb, image.Pt(4, 5), red))
}

func TestFlattenAgreesWithPillow(t *testing.T) {
	m := noise(rgba, 300, 250)
	job := rastertest.Job{Image: m, Expression: `Image.composite(im.convert("RGB"), Image.new("RGB", im.size, (250, 140, 10)), im)`}
	mustEqual(t, "flattened", m.Flatten(orange), rastertest.Pillow(t, job)[0])
}

func TestFlattenEveryLayout(t *testing.T) {
	rastertest.Each(t, 40, func(t *testing.T, _ *rand.Rand, m *raster.Image) {
		if m.Model == raster.YCbCr { // bring the noise inside the RGB cube
			m = m.Convert(raster.Layout{Alpha: m.Alpha}).ToYCbCr(m.Subsampling)
		}
		for _, background := range []color.NRGBA{silver, red} {
			got, want := m.Flatten(background), m.Layout
			if m.Alpha && m.Model != raster.Indexed {
				want = m.Holding(background)
			}
			if want.Alpha = false; got.Layout != want {
				t.Fatalf("on %v: layout %+v, want %+v", background, got.Layout, want)
			}
			if d := rastertest.Distance(got.Convert(rgb), m.Convert(rgba).Flatten(background)); d > 1 {
				t.Fatalf("on %v: off by %d", background, d)
			}
		}
	})
}

func TestCanvasBlendsAsPillowDoes(t *testing.T) {
	m := noise(rgba, 200, 100)
	want := rastertest.Pillow(t, rastertest.Job{Image: m, Expression: "Image.alpha_composite(im, im.rotate(180))"})[0]
	for _, layout := range []raster.Layout{rgba, {Model: raster.RGB, Alpha: true, Deep: true}} {
		canvas := raster.NewCanvas(layout, m.Width, m.Height)
		canvas.Draw(m, image.Point{}, false)
		canvas.Draw(m.Orient(raster.Turn180), image.Point{}, true)
		if d := rastertest.Distance(canvas.Snapshot().Convert(rgba), want); d > 1 {
			t.Errorf("%+v: off by %d", layout, d)
		}
	}
}

func TestCanvasDisposal(t *testing.T) {
	canvas := raster.NewCanvas(rgba, 4, 4)
	canvas.Draw(raster.NewFilled(rgb, image.Pt(9, 9), red), image.Pt(-1, -1), true)
	before := canvas.Snapshot()
	canvas.Clear(image.Rect(2, 2, 9, 9))
	canvas.Clear(image.Rect(5, 5, 9, 9))
	canvas.Draw(raster.NewFilled(rgba, image.Pt(1, 1), color.NRGBA{G: 9}), image.Pt(0, 0), true)
	canvas.Draw(raster.NewFilled(rgba, image.Pt(1, 1), color.NRGBA{G: 9}), image.Pt(1, 0), false)
	after := canvas.Snapshot()
	for at, want := range map[image.Point]color.NRGBA{{0, 0}: red, {1, 0}: {G: 9}, {1, 2}: red, {2, 2}: {}, {3, 3}: {}} {
		if got := colourAt(after, at.X, at.Y); got != want {
			t.Errorf("pixel %v is %v, want %v", at, got, want)
		}
	}
	canvas.Draw(before, image.Point{}, false)
	mustEqual(t, "restored", canvas.Snapshot(), raster.NewFilled(rgba, image.Pt(4, 4), red))
}
