package webp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"golang.org/x/image/vp8l"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/webp/vp8"
	"satchel/internal/imaging/raster"
)

func open(file []byte) (*codec.Picture, error) {
	c, err := parse(file)
	if err != nil {
		return nil, err
	}
	layout := raster.Layout{Model: raster.RGB, Alpha: c.alpha}
	if !c.animated && !c.frames[0].lossless {
		layout.Model = raster.YCbCr
	}
	header := codec.Header{Frames: make([]codec.Frame, len(c.frames)), Plays: c.plays, Meta: c.meta, Lossless: true}
	for i, f := range c.frames {
		header.Frames[i] = codec.Frame{Size: c.canvas, Layout: layout, Delay: f.delay}
		header.Lossless = header.Lossless && f.lossless
	}
	decode := func(ctx context.Context, _ int) codec.Frames {
		if c.animated {
			return c.play(ctx, layout)
		}
		return codec.One(func() (*raster.Image, error) { return c.frames[0].decode(ctx, c.alpha) })
	}
	return &codec.Picture{Header: header, Decode: decode}, nil
}

// play yields the canvas after each frame. Like libwebp and the browsers, it
// ignores the ANIM chunk's background colour and clears to transparency.
func (c *container) play(ctx context.Context, layout raster.Layout) codec.Frames {
	return func(yield func(*raster.Image, error) bool) {
		rgba := raster.Layout{Model: raster.RGB, Alpha: true}
		canvas := raster.NewCanvas(rgba, c.canvas.X, c.canvas.Y)
		for i, f := range c.frames {
			m, err := f.decode(ctx, true)
			if err != nil {
				yield(nil, fmt.Errorf("frame %d: %w", i+1, err))
				return
			}
			canvas.Draw(m.Convert(rgba), f.at, f.blend && i > 0)
			if !yield(canvas.Snapshot().Convert(layout), nil) {
				return
			}
			if f.dispose {
				canvas.Clear(f.bounds())
			}
		}
	}
}

// decode returns the picture in RGB if it is lossless, else in YCbCr.
func (b *bitstream) decode(ctx context.Context, withAlpha bool) (*raster.Image, error) {
	if b.damage != nil {
		return nil, b.damage
	}
	if b.lossless {
		pixels, err := decodeLossless(ctx, b.data)
		if err != nil {
			return nil, err
		}
		m := raster.Unpack(raster.Layout{Model: raster.RGB, Alpha: true}, pixels.Rect.Size(), pixels.Pix, pixels.Stride)
		return m.Convert(raster.Layout{Model: raster.RGB, Alpha: withAlpha}), nil
	}

	planes, err := vp8.Decode(ctx, b.data)
	if err != nil {
		return nil, fmt.Errorf("in the lossy pixels: %w", err)
	}
	m := toFullRange(planes)
	if b.hasAlpha && withAlpha {
		alpha, err := decodeAlpha(ctx, b.alpha, b.size)
		if err != nil {
			return nil, fmt.Errorf("in the ALPH chunk: %w", err)
		}
		m.Alpha, m.Planes = true, append(m.Planes, alpha)
	}
	return m.Convert(raster.Layout{Model: raster.YCbCr, Alpha: withAlpha}), nil
}

// decodeLossless decodes the VP8L bitstream that the parts make up.
func decodeLossless(ctx context.Context, parts ...[]byte) (*image.NRGBA, error) {
	m, err := vp8l.Decode(cancellable{ctx, bytes.NewReader(slices.Concat(parts...))})
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("in the lossless pixels: %w", codec.ErrTruncated)
	}
	if err != nil {
		return nil, err
	}
	return m.(*image.NRGBA), nil
}

// cancellable lets a context stop a decoder that only takes a reader.
type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}
