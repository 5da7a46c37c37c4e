package heif

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
)

// A stillReader follows the references from a catalogue's primary item.
type stillReader struct {
	*catalogue
	damage error // the first failure to reach coded data
}

func (s *source) readStill() (*File, error) {
	c, err := readCatalogue(s, s.meta)
	if err != nil {
		return nil, err
	}
	if c.primary == nil {
		return nil, errors.New("the file has no primary image")
	}
	r := stillReader{catalogue: c}
	f := &File{Premultiplied: len(linked(c.primary.to, "prem")) > 0}
	if f.Colour, err = r.layer(c.primary); err != nil {
		return nil, err
	}
	if f.Alpha, err = r.alpha(&f.Colour); err != nil {
		return nil, err
	}
	f.Damage = r.damage
	f.Crop, f.Orientation = geometryOf(c.primary.properties, f.Colour.Size)
	f.Colour.NCLX, f.Meta.ICC = colourOf(inherited(c.primary))
	c.readMetadata(&f.Meta)
	f.Meta.Other = append(f.Meta.Other, c.otherImages()...)
	if s.movie != nil {
		f.Meta.Other = append(f.Meta.Other, "image sequence")
	}
	return f, nil
}

// inherited returns an item's properties after those of its first cell, where
// some writers put a grid's colour.
func inherited(it *item) []*property {
	if cells := linked(it.to, "dimg"); len(cells) > 0 {
		return slices.Concat(cells[0].properties, it.properties)
	}
	return it.properties
}

// layer reads a coded image or a grid of them (HEIF 6.6.2.3).
func (r *stillReader) layer(it *item) (Layer, error) {
	if it.kind != "grid" {
		cell, err := r.cell(it, image.Point{})
		return cell.layer(nil), err
	}
	if err := checkEssentials(it.properties); err != nil {
		return Layer{}, err
	}
	cells := linked(it.to, "dimg")
	recipe, err := r.data(it)
	if err != nil { // it lies among the coded data, so describe the grid without it
		r.damage = cmp.Or(r.damage, err)
		if len(cells) == 0 {
			return Layer{}, err
		}
		cell, err := r.cell(cells[0], image.Point{})
		cell.Size = spatialExtent(it)
		return cell.layer(nil), cmp.Or(err, checkSize(cell.Size))
	}
	fields := reader{rest: recipe}
	sideSize := widened(2, fields.int(2)&1 != 0)
	rows, columns := fields.int(1)+1, fields.int(1)+1
	size := image.Pt(fields.int(sideSize), fields.int(sideSize))
	if len(cells) != rows*columns {
		return Layer{}, fmt.Errorf("a grid of %dx%d has %d cells", columns, rows, len(cells))
	}
	return r.grid(size, columns, cells)
}

func (r *stillReader) grid(size image.Point, columns int, items []*item) (Layer, error) {
	l := Layer{Size: size, Columns: columns}
	for _, it := range items {
		cell, err := r.cell(it, image.Point{})
		if err != nil {
			return Layer{}, err
		}
		if l.Cells = append(l.Cells, cell); cell.Size != l.Cells[0].Size {
			return Layer{}, errors.New("a grid's cells differ in size")
		}
	}
	if cell := l.Cells[0].Size; cell.X*columns < size.X || cell.Y*l.rows() < size.Y {
		return Layer{}, errors.New("a grid's cells do not cover it")
	}
	return l, checkSize(size)
}

// cell reads a coded image, which has the size fallback if it states none.
func (r *stillReader) cell(it *item, fallback image.Point) (Stream, error) {
	s, err := newStream(it.kind, cmp.Or(spatialExtent(it), fallback), it.properties)
	if err != nil {
		return Stream{}, err
	}
	described := len(s.Config)
	for _, selector := range s.selectors {
		described += len(selector.body)
	}
	data, err := r.data(it)
	r.damage = cmp.Or(r.damage, err, r.source.spend(described))
	s.Samples = []Sample{{Data: data, Sync: true}}
	return s, checkEssentials(it.properties)
}

// spatialExtent reads an item's size (HEIF 6.5.3).
func spatialExtent(it *item) image.Point {
	r, _, _ := fullBox(lookUp(it.properties, "ispe"))
	return image.Pt(r.int(4), r.int(4))
}

// alpha reads the primary item's alpha, which a grid may have cell by cell.
func (r *stillReader) alpha(colour *Layer) (*Layer, error) {
	if it := r.primary.alpha; it != nil {
		if it.kind == "grid" {
			l, err := r.layer(it)
			return &l, err
		}
		cell, err := r.cell(it, colour.Size) // early encoders gave alpha no size
		return new(cell.layer(nil)), err
	}
	var cells []*item
	for _, cell := range linked(r.primary.to, "dimg") {
		cells = append(cells, cell.alpha)
	}
	if len(cells) != len(colour.Cells) || slices.Contains(cells, nil) {
		return nil, nil
	}
	l, err := r.grid(colour.Size, colour.Columns, cells)
	return &l, err
}

// otherImages names the images that are no part of the primary one.
func (c *catalogue) otherImages() (names []string) {
	for _, it := range c.items {
		if name := c.describe(it); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c *catalogue) describe(it *item) string {
	switch auxiliary := it.auxiliary; {
	case it.kind == "tmap" || auxiliary == gainMapURN:
		return "HDR gain map"
	case auxiliary == depthURN || auxiliary == hevcDepthURN:
		return "depth map"
	case isAlpha(auxiliary):
		return ""
	case auxiliary != "":
		return "auxiliary images"
	}
	isImage := lookUp(it.properties, "ispe") != nil
	isPart := it.hidden || len(linked(it.from, "dimg")) > 0 || len(linked(it.to, "thmb")) > 0
	if isImage && !isPart && it != c.primary {
		return "further images"
	}
	return ""
}
