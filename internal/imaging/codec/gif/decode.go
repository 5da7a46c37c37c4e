package gif

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"iter"
	"math"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// A frame may overhang the screen, but is decoded whole. So its area is limited
// to maxOverhang times the screen's, plus smallArea for tiny screens.
const (
	maxOverhang = 4
	smallArea   = 1 << 14
)

// play yields the screen as each frame leaves it.
func play(ctx context.Context, blocks scanner, screen image.Rectangle, yield func(*raster.Image, error) bool) {
	p := player{state: screenState{screen: screen, blank: true}}
	for f, err := range blocks.frames() {
		var m *raster.Image
		if err == nil {
			m, err = p.show(ctx, f)
		}
		if !yield(m, err) || err != nil {
			return
		}
	}
}

// A player composes frames. Each is a new picture, so an earlier one serves as
// the screen to go back to.
type player struct {
	expander
	state   screenState
	base    *raster.Image   // the screen, unless the state is blank
	cleared image.Rectangle // the part of base that was disposed of
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

func (p *player) show(ctx context.Context, f frame) (*raster.Image, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	screen := p.state.screen
	if area(f.region) > min(maxOverhang*area(screen)+smallArea, math.MaxInt32) {
		return nil, &codec.UnsupportedError{Feature: fmt.Sprintf(
			"a GIF frame of %dx%d on a screen of %dx%d", f.region.Dx(), f.region.Dy(), screen.Dx(), screen.Dy())}
	}
	shown := p.state.with(f)
	m := p.backdrop(f, shown)
	visible := f.region.Intersect(screen)
	if !visible.Empty() {
		indices, err := p.expand(f.data, f.codeSize, area(f.region))
		if err != nil {
			return nil, err
		}
		draw(m, f, visible, indices)
	}
	if m.Model == raster.Indexed {
		m.Palette = paletteFor(m, shown)
	}
	switch p.state = p.state.after(f, shown); f.disposal {
	case restorePrevious:
	case restoreBackground:
		p.base, p.cleared = m, visible
	default:
		p.base, p.cleared = m, image.Rectangle{}
	}
	return m, nil
}

// backdrop returns a new picture of what lies behind f.
func (p *player) backdrop(f frame, shown screenState) *raster.Image {
	layout := shown.layout()
	var m *raster.Image
	cleared := p.cleared
	switch {
	case p.state.replacedBy(f):
		m, cleared = raster.New(layout, shown.screen.Dx(), shown.screen.Dy()), shown.screen
	case p.base.Model != layout.Model:
		m = p.base.Convert(layout)
	case layout.Model == raster.Indexed:
		m = clone(p.base)
		m.Layout = layout
	default:
		m = clone(p.base.Convert(layout))
	}
	if !layout.Alpha {
		return m // f covers whatever was cleared
	}
	var nothing uint8
	if layout.Model == raster.Indexed {
		nothing = uint8(shown.hole)
	}
	for _, plane := range m.Planes {
		fill(plane, cleared, nothing)
	}
	return m
}

func clone(m *raster.Image) *raster.Image {
	copied := *m
	copied.Planes = slices.Clone(m.Planes)
	for i, plane := range m.Planes {
		copied.Planes[i].Pix = slices.Clone(plane.Pix)
	}
	return &copied
}

func fill(plane raster.Plane, r image.Rectangle, value uint8) {
	if r.Empty() {
		return
	}
	plane = plane.Sub(r)
	first := plane.Row(0)
	for x := range first {
		first[x] = value
	}
	for y := 1; y < plane.Height; y++ {
		copy(plane.Row(y), first)
	}
}

// rowOrder yields the rows of a frame in the order that they are stored (appendix E).
func rowOrder(f frame) iter.Seq[int] {
	passes := []struct{ start, step int }{{0, 1}}
	if f.interlaced {
		passes = []struct{ start, step int }{{0, 8}, {4, 8}, {2, 4}, {1, 2}}
	}
	return func(yield func(int) bool) {
		for _, pass := range passes {
			for y := f.region.Min.Y + pass.start; y < f.region.Max.Y; y += pass.step {
				if !yield(y) {
					return
				}
			}
		}
	}
}

// draw paints the visible part of a frame on m.
func draw(m *raster.Image, f frame, visible image.Rectangle, indices []byte) {
	var colours [256]color.NRGBA
	if m.Model == raster.RGB {
		colours = coloursOf(f.table)
	}
	for y := range rowOrder(f) {
		row := indices[:visible.Dx()]
		indices = indices[f.region.Dx():]
		switch {
		case y >= visible.Max.Y:
		case m.Model == raster.RGB:
			drawColours(m, image.Pt(visible.Min.X, y), row, &colours, f.transparent)
		case f.transparent == noIndex:
			copy(m.Planes[0].Row(y)[visible.Min.X:], row)
		default:
			drawIndices(m.Planes[0].Row(y)[visible.Min.X:], row, uint8(f.transparent))
		}
	}
}

func drawIndices(dst, row []byte, transparent uint8) {
	dst = dst[:len(row)]
	for x, index := range row {
		if index != transparent {
			dst[x] = index
		}
	}
}

func drawColours(m *raster.Image, at image.Point, row []byte, colours *[256]color.NRGBA, transparent int) {
	channel := func(i int) []byte { return m.Planes[i].Row(at.Y)[at.X:][:len(row)] }
	r, g, b := channel(0), channel(1), channel(2)
	for x, index := range row {
		if int(index) != transparent {
			c := &colours[index]
			r[x], g[x], b[x] = c.R, c.G, c.B
		}
	}
	if m.Alpha {
		alpha := channel(3)
		for x, index := range row {
			if int(index) != transparent {
				alpha[x] = 255
			}
		}
	}
}

// coloursOf returns a colour for every index: black beyond the table's end.
func coloursOf(table []byte) (colours [256]color.NRGBA) {
	for i := range colours {
		if 3*i < len(table) {
			colours[i] = color.NRGBA{R: table[3*i], G: table[3*i+1], B: table[3*i+2]}
		}
		colours[i].A = 255
	}
	return colours
}

// paletteFor returns the screen's table, made long enough for m's indices.
func paletteFor(m *raster.Image, shown screenState) []color.NRGBA {
	colours, n := coloursOf(shown.table), len(shown.table)/3
	if n < len(colours) {
		n = max(n, int(slices.Max(m.Planes[0].Pix))+1)
	}
	if m.Alpha {
		colours[shown.hole].A = 0
		n = max(n, shown.hole+1)
	}
	return colours[:n]
}
