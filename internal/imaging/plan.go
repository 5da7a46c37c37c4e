package imaging

import (
	"context"
	"image"
	"slices"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/gif"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/resample"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// A plan is a job worked out: the file that will be written, how each of its
// frames is made, and what the user should know about that.
type plan struct {
	codec.Header
	recipes []*recipe
	tool.Notes
}

// plan works the job out and checks it against the limits. It decodes nothing.
func (j *job) plan() (*plan, error) {
	if j.locationOnly {
		return &plan{Header: j.source.Header}, nil
	}
	// What becomes of a profile depends on how the frame would be stored with it.
	p, err := j.planFrames(make([]colourPolicy, len(j.inputFrames())))
	if err != nil {
		return nil, err
	}
	colours := j.colourPolicies(p.Frames)
	if slices.ContainsFunc(colours, func(c colourPolicy) bool { return c.convertFrom != nil }) {
		if p, err = j.planFrames(colours); err != nil {
			return nil, err
		}
	}
	j.planSequence(p)
	j.planMetadata(p, colours)
	if j.target == j.source.codec {
		p.Compression = j.source.Compression
	}
	return p, j.limits.allow(j.target, p.Frames)
}

// planFrames makes a recipe for each frame.
func (j *job) planFrames(colours []colourPolicy) (*plan, error) {
	p := &plan{}
	for i, policy := range colours {
		r, err := j.shaped(i, policy.convertFrom)
		if err != nil {
			return nil, err
		}
		j.settleOrientation(p, r)
		j.paint(p, r)
		p.recipes = append(p.recipes, r)
	}
	if j.writesAnimation() || j.source.isAnimation() && len(p.recipes) > 1 {
		j.unify(p)
	}
	for _, r := range p.recipes {
		if err := j.store(p, r, j.source.Frames[r.index].Layout); err != nil {
			return nil, err
		}
		p.Frames = append(p.Frames, r.Frame)
	}
	return p, nil
}

// blank returns a recipe that leaves a frame as it is.
func (j *job) blank(frame int) *recipe {
	r := &recipe{Frame: j.source.Frames[frame], index: frame, maxShrink: j.source.MaxShrink, shrink: 1, subsampling: image.Pt(1, 1)}
	if hasQuality(j.target, j.options) {
		r.subsampling = image.Pt(2, 2)
	}
	if !j.storedPixels {
		r.view = r.Orientation
	}
	return r
}

// shaped returns a frame's recipe with the tool's geometry in it.
// With a profile, it is to convert from that to sRGB.
func (j *job) shaped(frame int, profile *icc.Profile) (*recipe, error) {
	r := j.blank(frame)
	r.profile = profile
	if j.scale < 1 {
		r.resize(uniform(j.scale, 1).of(r.shown()), whole, resample.Lanczos)
	}
	if j.shape == nil {
		return r, nil
	}
	return r, j.shape(r)
}

// settleOrientation turns the pixels if the tag cannot do it for them.
func (j *job) settleOrientation(p *plan, r *recipe) {
	pagesToAnimation := j.writesAnimation() && !j.source.isAnimation()
	if r.Orientation.Moves() && (j.stripMetadata || pagesToAnimation || !keepsOrientation(j.source.codec, j.target)) {
		p.Notef("orientation %d was applied to the pixels, so the picture needs no tag to show upright", r.Orientation)
		r.turn(r.Orientation)
	}
}

// paint adds the steps that change colours.
func (j *job) paint(p *plan, r *recipe) {
	r.toSRGB()
	if j.flatten != nil && r.Layout.Alpha {
		p.Notef("transparency was flattened onto %s", colourName(*j.flatten))
		r.flatten(*j.flatten)
	}
	if j.colours > 0 {
		p.Notef("reduced to at most %d colours", j.colours)
		r.reduce(j.colours, j.dither)
	}
}

// unify gives the frames of an animation, read or written, one size and, unless
// the format lets each have a palette of its own, one layout.
func (j *job) unify(p *plan) {
	var canvas image.Point
	for _, r := range p.recipes {
		canvas = image.Pt(max(canvas.X, r.shown().X), max(canvas.Y, r.shown().Y))
	}
	alpha := slices.ContainsFunc(p.recipes, func(r *recipe) bool { return r.Layout.Alpha })
	common := p.recipes[0].Layout
	for _, r := range p.recipes {
		if r.shown() != canvas {
			p.Notef("an animation has one size, so the smaller pages were centred on %s", sides(canvas))
			r.pad(canvas, (*colour)(nil).fill(alpha))
		}
		common = widest(common, r.Layout)
	}
	if j.target != gif.Codec {
		for _, r := range p.recipes {
			r.convert(common)
		}
	}
}

// widest returns a layout without a palette that holds frames of a and of b.
func widest(a, b raster.Layout) raster.Layout {
	isGrey := func(l raster.Layout) bool { return l.Model == raster.Grey || l.Model == raster.Bilevel }
	both := raster.Layout{Model: raster.RGB, Alpha: a.Alpha || b.Alpha, Deep: a.Deep || b.Deep}
	switch {
	case isGrey(a) && isGrey(b):
		both.Model = raster.Grey
	case a.Model == raster.YCbCr && b.Model == raster.YCbCr:
		both.Model = raster.YCbCr
	}
	return both
}

// store puts a frame in a layout that the target takes, and says what that loses.
func (j *job) store(p *plan, r *recipe, original raster.Layout) error {
	layout := j.target.Accepts(r.Layout, j.options)
	switch {
	case r.Layout.Alpha && !layout.Alpha && original.Alpha:
		return tool.Problemf("%s has transparency, which %s cannot hold", j.source.path, j.target.Name).
			Fixf("pass flatten=true to put it on a background colour, or use PNG, WEBP or AVIF")
	case r.Layout.Alpha && !layout.Alpha:
		return tool.Problemf("%s cannot hold a transparent background", j.target.Name).
			Fixf("choose an opaque background, or convert the picture to PNG first")
	case original.Deep && !layout.Deep:
		p.Notef("16-bit samples were scaled to 8 bits")
	case original.Model == raster.CMYK && layout.Model != raster.CMYK:
		p.Notef("CMYK was converted to RGB")
	case original.Model == raster.Indexed && layout.Model != raster.Indexed && j.target == j.source.codec && j.target != gif.Codec:
		p.Notef("the palette was expanded to full colour; image_optimize with colors=256 gives a palette again")
	}
	r.convert(layout)
	return nil
}

// usualDelay is what browsers show a frame for when its delay is zero.
const usualDelay = 100 * time.Millisecond

// planSequence settles the timing, and says what became of the frames.
func (j *job) planSequence(p *plan) {
	s := j.source
	switch dropped := len(s.Frames) - len(p.Frames); {
	case dropped > 0:
		p.Notef("%s holds one picture, so only the first was written and %s dropped; the dropped frames were neither decoded nor validated",
			j.target.Name, units.Count(dropped, "frame"))
	case s.isAnimation() && !j.writesAnimation():
		p.Notef("%s has pages, not timed frames, so the delays and the loop count were dropped", j.target.Name)
	case j.writesAnimation():
		p.Plays = s.Plays
		for i, frame := range p.Frames {
			// Formats disagree on what zero means, so it stays only in its own.
			if frame.Delay == 0 && j.target != s.codec {
				p.Notef("frames without a delay were given %d ms", usualDelay.Milliseconds())
				p.Frames[i].Delay = usualDelay
			}
		}
	}
}

// frames yields the planned frames, decoding each as it is asked for.
func (p *plan) frames(ctx context.Context, s *source) codec.Frames {
	return func(yield func(*raster.Image, error) bool) {
		recipes := p.recipes
		for m, err := range s.Decode(ctx, recipes[0].shrink) {
			if err != nil {
				yield(nil, s.unreadable(err))
				return
			}
			m, err = recipes[0].cook(m)
			if recipes = recipes[1:]; !yield(m, err) || err != nil || len(recipes) == 0 {
				return
			}
		}
	}
}
