package heif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"runtime"
	"slices"
	"sync"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// A Decoder is a library that decodes streams. It is used concurrently.
type Decoder interface {
	// Decode yields a picture for each of the stream's samples, and stops after
	// an error. A picture is valid only until the next is asked for.
	Decode(ctx context.Context, s Stream, nclx *NCLX, threads int) iter.Seq2[*Decoded, error]
}

// Picture returns the file as the image operations see it. Every layer must
// have been given its NCLX.
func (f *File) Picture(decoder Decoder) *codec.Picture {
	frame := codec.Frame{Size: f.Crop.Size(), Layout: f.layout(), Orientation: f.Orientation}
	header := codec.Header{Frames: slices.Repeat([]codec.Frame{frame}, max(len(f.Delays), 1)), Plays: f.Plays, Meta: f.metadata()}
	for i, delay := range f.Delays {
		header.Frames[i].Delay = delay
	}
	return &codec.Picture{Header: header, Decode: func(ctx context.Context, _ int) codec.Frames {
		return f.frames(ctx, decoder, frame.Layout)
	}}
}

// layout is YCbCr where the coded planes need no conversion.
func (f *File) layout() raster.Layout {
	first, nclx := f.Colour.Cells[0], f.Colour.NCLX
	layout := raster.Layout{Model: raster.RGB, Alpha: f.Alpha != nil, Deep: first.Depth > 8}
	switch {
	case first.Grey:
		layout.Model = raster.Grey
	case !layout.Deep && !f.Premultiplied && nclx.isJFIF():
		layout.Model = raster.YCbCr
	}
	return layout
}

// metadata gives a profile to a picture whose colours only code points
// describe, or else names what its pixels will lack.
func (f *File) metadata() meta.Set {
	const transferPQ, transferHLG = 16, 18
	set, nclx := f.Meta, f.Colour.NCLX
	if len(set.ICC) > 0 {
		return set
	}
	switch {
	case nclx.Transfer == transferPQ || nclx.Transfer == transferHLG:
		set.Other = append(slices.Clip(set.Other), "HDR colour signalling")
	case !f.Colour.Cells[0].Grey:
		if set.ICC = icc.ForCICP(nclx.Primaries, nclx.Transfer); set.ICC == nil && nclx.Primaries > Unspecified {
			set.Other = append(slices.Clip(set.Other), "colour space signalling")
		}
	}
	return set
}

func (f *File) frames(ctx context.Context, decoder Decoder, layout raster.Layout) codec.Frames {
	return func(yield func(*raster.Image, error) bool) {
		if err := cmp.Or(ctx.Err(), f.Damage, f.Colour.checkMatrix()); err != nil {
			yield(nil, err)
			return
		}
		var nextAlpha func() (*raster.Image, error, bool)
		if f.Alpha != nil {
			var stop func()
			nextAlpha, stop = iter.Pull2(f.Alpha.frames(ctx, decoder, raster.Layout{Model: raster.Grey, Deep: layout.Deep}))
			defer stop()
		}
		for m, err := range f.Colour.frames(ctx, decoder, raster.Layout{Model: layout.Model, Deep: layout.Deep}) {
			if err == nil && nextAlpha != nil {
				err = f.addAlpha(m, nextAlpha)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(m.Crop(f.Crop), nil) {
				return
			}
		}
	}
}

func (f *File) addAlpha(m *raster.Image, next func() (*raster.Image, error, bool)) error {
	alpha, err, ok := next()
	if !ok {
		return errors.New("the alpha track has too few frames")
	}
	if err != nil {
		return fmt.Errorf("alpha: %w", err)
	}
	m.Alpha, m.Planes = true, append(m.Planes, alpha.Planes[0])
	if f.Premultiplied {
		unpremultiply(m)
	}
	return nil
}

// frames yields a layer's pictures in a layout without alpha.
func (l *Layer) frames(ctx context.Context, decoder Decoder, layout raster.Layout) codec.Frames {
	if len(l.Cells) > 1 {
		return codec.One(func() (*raster.Image, error) { return l.decodeGrid(ctx, decoder, layout) })
	}
	return func(yield func(*raster.Image, error) bool) {
		for decoded, err := range decoder.Decode(ctx, l.Cells[0], l.NCLX, runtime.GOMAXPROCS(0)) {
			var m *raster.Image
			if err == nil {
				whole := newCanvas(decoded, l.Size)
				if err = whole.paste(decoded, image.Rectangle{Max: l.Size}); err == nil {
					m, err = whole.convert(layout)
				}
			}
			if !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// decodeGrid decodes cells in parallel and converts them together, so that
// chroma is interpolated across their edges.
func (l *Layer) decodeGrid(ctx context.Context, decoder Decoder, layout raster.Layout) (*raster.Image, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		whole    *canvas
		allocate sync.Once
	)
	threads := max(1, runtime.GOMAXPROCS(0)/len(l.Cells))
	bands.Each(len(l.Cells), func(i int) {
		size := l.Cells[i].Size
		corner := image.Pt(i%l.Columns*size.X, i/l.Columns*size.Y)
		place := image.Rectangle{corner, corner.Add(size)}.Intersect(image.Rectangle{Max: l.Size})
		if ctx.Err() != nil || place.Empty() {
			return
		}
		for decoded, err := range decoder.Decode(ctx, l.Cells[i], l.NCLX, threads) {
			if err == nil {
				allocate.Do(func() { whole = newCanvas(decoded, l.Size) })
				err = whole.paste(decoded, place)
			}
			if err != nil {
				fail(err)
			}
		}
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return whole.convert(layout)
}
