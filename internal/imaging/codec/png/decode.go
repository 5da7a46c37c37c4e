package png

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// batchBytes is how much is inflated on one core while another unfilters.
const batchBytes = 512 << 10

// A pass is the pixels at start and then at every step.
type pass struct{ start, step image.Point }

// adam7 is the passes of an interlaced picture (§8.1).
var adam7 = [...]pass{
	{image.Point{0, 0}, image.Point{8, 8}},
	{image.Point{4, 0}, image.Point{8, 8}},
	{image.Point{0, 4}, image.Point{4, 8}},
	{image.Point{2, 0}, image.Point{4, 4}},
	{image.Point{0, 2}, image.Point{2, 4}},
	{image.Point{1, 0}, image.Point{2, 2}},
	{image.Point{0, 1}, image.Point{1, 2}},
}

// size returns how many pixels of a picture belong to the pass.
func (p pass) size(whole image.Point) image.Point {
	return ceil.DivPoint(whole.Sub(p.start), p.step)
}

// A decoder decodes the stored pictures of a file, reusing its buffers.
type decoder struct {
	*file
	inflater inflater
	batches  [2][]byte
}

func (d *decoder) picture(ctx context.Context, fr frame) (*raster.Image, error) {
	if d.size.X > maxSide {
		return nil, &codec.UnsupportedError{Feature: fmt.Sprintf("a PNG wider than %d pixels", maxSide)}
	}
	if err := d.inflater.start(fr.kind, d.data[fr.pixels.start:fr.pixels.end]); err != nil {
		return nil, err
	}
	if d.colour == indexed && len(d.palette) == 0 {
		return nil, errors.New("the PNG palette is missing")
	}
	m := raster.New(d.layout(), fr.region.Dx(), fr.region.Dy())
	if err := d.readPasses(ctx, m); err != nil {
		return nil, err
	}
	if err := d.inflater.finish(); err != nil {
		return nil, err
	}
	m.Layout = d.pictureLayout()
	switch {
	case d.colour == indexed:
		m.Palette = d.paletteFor(m.Planes[0].Pix)
	case len(d.tRNS) > 0 && m.Deep:
		addKeyedAlpha[uint16](m, d.tRNS, d.depth)
	case len(d.tRNS) > 0:
		addKeyedAlpha[uint8](m, d.tRNS, d.depth)
	}
	return m, nil
}

func (d *decoder) readPasses(ctx context.Context, m *raster.Image) error {
	if !d.interlaced {
		return d.readRows(ctx, m.Size(), func(y int, row []byte) { d.unpack(m, y, row) })
	}
	for _, p := range adam7 {
		size := p.size(m.Size())
		if size.X == 0 || size.Y == 0 {
			continue
		}
		line := raster.New(m.Layout, size.X, 1)
		err := d.readRows(ctx, size, func(y int, row []byte) {
			d.unpack(line, 0, row)
			if m.Deep {
				scatter[uint16](m, line, p, y)
			} else {
				scatter[uint8](m, line, p, y)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// scatter copies row y of a pass to its places in m.
func scatter[T raster.Sample](m, line *raster.Image, p pass, y int) {
	for i, plane := range m.Planes {
		dst := raster.Row[T](plane, p.start.Y+y*p.step.Y)[p.start.X:]
		for x, sample := range raster.Row[T](line.Planes[i], 0) {
			dst[x*p.step.X] = sample
		}
	}
}

// readRows passes each scanline of a picture or pass, unfiltered, to use.
func (d *decoder) readRows(ctx context.Context, size image.Point, use func(y int, row []byte)) error {
	stride := 1 + d.rowBytes(size.X)
	rows := newUnfilterer(stride-1, d.pixelBytes())
	var ready []byte
	for y, inflated := 0, 0; y < size.Y; {
		if err := ctx.Err(); err != nil {
			return err
		}
		count := min(max(1, batchBytes/stride), size.Y-inflated)
		next := slices.Grow(d.batches[0][:0], count*stride)[:count*stride]
		d.batches[0], d.batches[1] = d.batches[1], next
		var inflateErr, filterErr error
		jobs := []func(){
			func() { inflateErr = d.inflater.fill(next) },
			func() {
				for ; len(ready) > 0 && filterErr == nil; ready, y = ready[stride:], y+1 {
					if filterErr = rows.advance(filterType(ready[0]), ready[1:stride]); filterErr == nil {
						use(y, rows.row())
					}
				}
			},
		}
		switch {
		case len(ready) == 0:
			jobs = jobs[:1]
		case count == 0:
			jobs = jobs[1:]
		}
		bands.Each(len(jobs), func(i int) { jobs[i]() })
		if err := cmp.Or(filterErr, inflateErr); err != nil {
			return err
		}
		ready, inflated = next, inflated+count
	}
	return nil
}

// paletteFor returns the palette with its alphas. Indices beyond the stored
// palette are black, as in browsers.
func (d *decoder) paletteFor(indices []uint8) []color.NRGBA {
	palette := slices.Clone(d.palette)
	for i := range min(len(palette), len(d.tRNS)) {
		palette[i].A = d.tRNS[i]
	}
	if len(palette) < 1<<d.depth {
		for highest := int(slices.Max(indices)); len(palette) <= highest; {
			palette = append(palette, color.NRGBA{A: 255})
		}
	}
	return palette
}

// addKeyedAlpha adds an alpha plane that hides the colour named by tRNS.
func addKeyedAlpha[T raster.Sample](m *raster.Image, tRNS []byte, depth int) {
	opaque, top := ^T(0), T(int(1)<<depth-1)
	alpha := raster.NewPlane(m.Width, m.Height, m.Deep)
	for i, plane := range m.Planes {
		key := (T(binary.BigEndian.Uint16(tRNS[2*i:])) & top) * (opaque / top)
		for y := range m.Height {
			dst := raster.Row[T](alpha, y)
			for x, sample := range raster.Row[T](plane, y) {
				if sample != key {
					dst[x] = opaque
				}
			}
		}
	}
	m.Planes = append(m.Planes, alpha)
}
