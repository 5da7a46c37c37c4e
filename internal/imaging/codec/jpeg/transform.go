package jpeg

import (
	"context"
	"errors"
	"image"
	"io"
	"sync/atomic"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/entropy"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// A Transformation is a change that can be made to a JPEG's coefficients, and
// so without loss. The zero value only codes them afresh.
type Transformation struct {
	// Crop is in stored pixels and is applied first. The zero value keeps all.
	// Blocks that its right and bottom edges cut are kept whole, so up to 15
	// pixels beyond them (31 with rare subsamplings) stay in the file, unseen.
	Crop   image.Rectangle
	Orient raster.Orientation
}

// CanTransform reports whether [Transform] can do exactly t to a file. Blocks
// move whole, so a crop must start on the grid of MCUs, and an edge that becomes
// the top or the left must lie on it.
func CanTransform(data []byte, t Transformation) bool {
	f, err := parse(data)
	return err == nil && f.check() == nil && f.allows(t)
}

// Transform writes a file with t applied to its coefficients, and with metadata,
// as given, in place of its own. Of the options only Effort counts, which by
// default gives optimised Huffman tables.
func Transform(ctx context.Context, w io.Writer, data []byte, t Transformation, metadata meta.Set, options codec.Options) (notes []string, err error) {
	src, err := parse(data)
	if err != nil {
		return nil, err
	}
	if err := src.check(); err != nil {
		return nil, err
	}
	if !src.allows(t) {
		return nil, errors.New("the change does not follow the JPEG's blocks, so it cannot be made without loss")
	}
	coding := optimised
	if options.Effort != codec.DefaultEffort {
		coding = codingFor(options.Effort)
	}
	dst, grids, err := src.transform(ctx, t)
	if err != nil {
		return nil, err
	}
	dst.progressive = coding == progressive
	if notes, err = write(ctx, w, dst, source{grids: grids}, metadata, coding); err != nil {
		return nil, err
	}
	return append([]string{"JPEG rewritten losslessly, " + coding.String()}, notes...), nil
}

// area returns the part of the frame that t keeps.
func (f *frame) area(t Transformation) image.Rectangle {
	if t.Crop == (image.Rectangle{}) {
		return image.Rectangle{Max: f.size}
	}
	return t.Crop
}

func (f *frame) allows(t Transformation) bool {
	area, unit := f.area(t), image.Rectangle{Max: f.mcuSize()}
	if area.Empty() || !area.In(image.Rectangle{Max: f.size}) || area.Min.Mod(unit) != (image.Point{}) {
		return false
	}
	_, flipX, flipY := t.Orient.Steps()
	spare := t.Orient.Size(area.Size().Mod(unit))
	return (!flipX || spare.X == 0) && (!flipY || spare.Y == 0)
}

// transform returns the frame that t makes of the file, and its blocks.
func (f *file) transform(ctx context.Context, t Transformation) (*frame, []grid, error) {
	area, orienter := f.area(t), dct.NewOrienter(t.Orient)
	dst := &frame{size: t.Orient.Size(area.Size()), space: f.space}
	for _, c := range f.components {
		dst.components = append(dst.components, component{c.id, t.Orient.Size(c.sampling), orienter.Table(c.steps)})
	}
	grids, firstMCU := dst.newGrids(), ceil.DivPoint(area.Min, f.mcuSize())

	var uncodable atomic.Bool
	err := f.decodeBlocks(ctx, func(c, y int, blocks []dct.Block) {
		g := grids[c]
		origin, kept := multiply(firstMCU, f.components[c].sampling), t.Orient.Size(g.size)
		if y -= origin.Y; y < 0 || y >= kept.Y {
			return
		}
		index := func(x int) int {
			to := t.Orient.Rect(image.Rect(x, y, x+1, y+1), kept).Min
			return to.Y*g.size.X + to.X
		}
		first, step := index(0), index(1)-index(0)
		for x := range kept.X {
			b := &blocks[origin.X+x]
			if !entropy.Codable(b) {
				uncodable.Store(true)
			}
			orienter.Block(&g.blocks[first+x*step], b)
		}
	})
	if err == nil && uncodable.Load() {
		err = &codec.UnsupportedError{Feature: "losslessly changing a JPEG whose coefficients exceed the 8-bit range"}
	}
	return dst, grids, err
}
