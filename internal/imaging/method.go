package imaging

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/meta"
	"satchel/internal/tool"
)

// A method writes the output file and returns the plan that it followed.
type method func(context.Context, io.Writer) (*plan, error)

// method returns the way to carry out p that loses least.
func (j *job) method(p *plan) method {
	if j.locationOnly {
		return j.copying("the compressed pixels and all other metadata were kept byte for byte")
	}
	return func(ctx context.Context, w io.Writer) (*plan, error) {
		moved, file, err := j.moveBlocks(ctx, p)
		switch {
		case err != nil:
			return nil, err
		case moved != nil && (j.maxBytes == 0 || len(file) <= int(j.maxBytes)):
			_, err = w.Write(file)
			return moved, err
		case j.maxBytes > 0:
			return j.fitting(ctx, w)
		default:
			return j.encode(ctx, w, p, p.frames(ctx, j.source), j.options)
		}
	}
}

// moveBlocks makes the planned JPEG without decoding it to pixels, or returns
// no plan if that cannot be done.
func (j *job) moveBlocks(ctx context.Context, p *plan) (*plan, []byte, error) {
	if !j.canMoveBlocks(p) {
		return nil, nil, nil
	}
	var file bytes.Buffer
	notes, err := jpeg.Transform(ctx, &file, j.source.data, p.recipes[0].moves, p.Meta, j.options)
	if _, unsupported := errors.AsType[*codec.UnsupportedError](err); unsupported {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, j.source.unreadable(err)
	}
	return p.noting(notes...), file.Bytes(), nil
}

// canMoveBlocks reports whether moving a JPEG's coded blocks gives exactly the plan.
func (j *job) canMoveBlocks(p *plan) bool {
	r := p.recipes[0]
	if !j.keepCoding || j.source.codec != jpeg.Codec || j.target != jpeg.Codec || r.computed {
		return false
	}
	// A block that a crop ends within would keep, unseen, pixels that were to go.
	end, size := r.moves.Crop.Max, j.source.Frames[0].Size
	beyond := jpeg.Transformation{Crop: image.Rectangle{Min: image.Pt(end.X%size.X, end.Y%size.Y), Max: size}}
	return jpeg.CanTransform(j.source.data, r.moves) && jpeg.CanTransform(j.source.data, beyond)
}

// encode writes frames and returns p with the encoder's notes added.
func (j *job) encode(ctx context.Context, w io.Writer, p *plan, frames codec.Frames, options codec.Options) (*plan, error) {
	notes, err := j.target.Encode(ctx, w, p.Header, frames, options)
	if _, refused := errors.AsType[*tool.Refusal](err); err != nil && !refused {
		return nil, tool.Problemf("cannot encode the picture as %s: %v", j.target.Name, err).Fixf("try another format or a smaller size")
	}
	return p.noting(notes...), err
}

// copying writes the input's own bytes, less its location if that was asked.
func (j *job) copying(note string) method {
	return func(_ context.Context, w io.Writer) (_ *plan, err error) {
		s, data := j.source, j.source.data
		if j.stripLocation && s.codec.EditBlocks != nil {
			if data, err = s.codec.EditBlocks(data, meta.RemoveLocation); err != nil {
				return nil, s.unreadable(err)
			}
		}
		_, err = w.Write(data)
		return (&plan{Header: s.Header}).noting(note), err
	}
}

// noting returns a copy of p with more notes.
func (p *plan) noting(notes ...string) *plan {
	noted := &plan{Header: p.Header, recipes: p.recipes}
	noted.Add(p.Notes.Notes...)
	noted.Add(notes...)
	return noted
}
