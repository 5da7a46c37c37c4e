package vp8

import (
	"context"
	"image"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// A decoder is the state that all rows share. The wavefront orders their use of it.
type decoder struct {
	header
	*wavefront
	columns int
	planes  Planes

	modes  boolDecoder
	tokens []tokenReader
	steps  [segmentCount]steps
	limits [segmentCount][2]limits // for whole and for split macroblocks

	modesAbove   []modeContext
	tokensAbove  []tokenContext
	samplesAbove []border
}

// Decode decodes a key frame of the size that [Size] reports.
func Decode(ctx context.Context, data []byte) (Planes, error) {
	size, err := Size(data)
	if err != nil {
		return Planes{}, err
	}
	d := new(decoder)
	if err := d.readHeader(data); err != nil {
		return Planes{}, err
	}
	columns, rows := macroblocks(size)
	d.columns, d.wavefront = columns, newWavefront(rows)
	d.modesAbove, d.tokensAbove, d.samplesAbove = make([]modeContext, columns), make([]tokenContext, columns), newBorders(columns)
	for i, s := range &squares {
		d.planes[i] = raster.NewPlane(s.size*columns, s.size*rows, false)
	}

	err = d.run(ctx, columns, func() func(int) error {
		r := &rowDecoder{decoder: d, macroblocks: make([]macroblock, columns), residuals: make([]residual, columns)}
		return r.decode
	})
	if err != nil {
		return Planes{}, err
	}
	half := image.Rect(0, 0, (size.X+1)/2, (size.Y+1)/2)
	return Planes{d.planes[0].Sub(image.Rectangle{Max: size}), d.planes[1].Sub(half), d.planes[2].Sub(half)}, nil
}

func (d *decoder) readHeader(data []byte) error {
	first, rest, err := cutFirstPartition(data)
	if err != nil {
		return err
	}
	d.modes = newBoolDecoder(first)
	d.readFields(&d.modes)
	parts, err := splitPartitions(rest, d.partitions)
	if err != nil {
		return err
	}
	for _, part := range parts {
		d.tokens = append(d.tokens, tokenReader{boolDecoder: newBoolDecoder(part), probs: &d.tokenProbs})
	}
	for i, s := range d.segments {
		d.steps[i] = stepsFor(s.quantizer, d.deltas)
		d.limits[i] = [2]limits{d.filter.limitsFor(s, false), d.filter.limitsFor(s, true)}
	}
	return nil
}

// A rowDecoder takes a row through three stages: modes, tokens and samples. So
// even with one token partition, a row is read while the one above is drawn.
type rowDecoder struct {
	*decoder
	macroblocks []macroblock
	residuals   []residual // zero between rows
}

// A row's progress is modesRead, and then one more for each column of each stage.
const modesRead = 1

func (r *rowDecoder) decode(y int) error {
	if err := r.readModes(y); err != nil {
		return err
	}
	if err := r.readTokens(y); err != nil {
		return err
	}
	return r.draw(y)
}

func (r *rowDecoder) readModes(y int) error {
	if err := r.await(y-1, modesRead); err != nil {
		return err
	}
	var left modeContext
	for x := range r.macroblocks {
		r.macroblocks[x].read(&r.modes, &r.header, &r.modesAbove[x], &left)
	}
	if r.modes.overrun() {
		return codec.ErrTruncated
	}
	r.report(y, modesRead)
	return nil
}

func (r *rowDecoder) readTokens(y int) error {
	// The rows take turns at the partitions.
	if err := r.await(y-r.partitions, modesRead+r.columns); err != nil {
		return err
	}
	var (
		tokens  = &r.tokens[y%r.partitions]
		left    tokenContext
		overrun bool
	)
	err := r.sweep(y, modesRead, r.columns, func(x int) {
		mb, above := &r.macroblocks[x], &r.tokensAbove[x]
		if mb.skip {
			above.skip(mb.split)
			left.skip(mb.split)
			return
		}
		tokens.readResidual(&r.residuals[x], mb.split, &r.steps[mb.segment], above, &left)
		overrun = tokens.overrun()
	})
	if overrun {
		return codec.ErrTruncated
	}
	return err
}

func (r *rowDecoder) draw(y int) error {
	c := cursor{y: y, above: r.samplesAbove}
	return r.sweep(y, modesRead+r.columns, r.columns, func(x int) {
		mb, res := &r.macroblocks[x], &r.residuals[x]
		dirty := res.coded != 0
		c.enter(x)
		if mb.split {
			c.drawSplitLuma(mb, res)
		} else {
			c.predict(squares[0], mb.luma[0])
			res.scatterY2()
			c.addStrips(res, 0, lumaBlocks)
		}
		c.predict(squares[1], mb.chroma)
		c.predict(squares[2], mb.chroma)
		c.addStrips(res, lumaBlocks, y2Block)
		c.leave()

		c.store(&r.planes, x, y)
		r.filter.apply(&r.planes, x, y, r.limits[mb.segment][bit(mb.split)], mb.split || res.coded != 0)
		if dirty {
			*res = residual{}
		}
	})
}

func (c *cursor) drawSplitLuma(mb *macroblock, r *residual) {
	for i, m := range &mb.luma {
		predictBlock(&c.canvas, blockAt(i), m)
		if r.coded>>i&1 != 0 {
			addBlock(&c.canvas, blockAt(i), &r.blocks[i])
		}
	}
}
