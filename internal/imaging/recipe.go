package imaging

import (
	"image"
	"image/color"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/quantize"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/resample"
)

// A recipe is what is to be done to one frame. Each method adds a step and
// updates Frame to describe the result, so a plan can be checked before any
// pixel is decoded.
//
// Sizes and boxes are given as shown. The recipe maps them onto the stored
// pixels, which are turned only by [recipe.turn].
type recipe struct {
	codec.Frame
	index int                // of the frame in the source
	view  raster.Orientation // from the stored pixels to the caller's coordinates
	steps []func(*raster.Image) (*raster.Image, error)
	// profile, if set, is what the colours have yet to be converted from.
	profile *icc.Profile

	maxShrink   int         // what the decoder offers
	shrink      int         // by how much it is to reduce the frame for the first step
	subsampling image.Point // all the chroma that the encoder will keep

	// moves sums up the steps so far, if all they do is move whole pixels.
	moves    jpeg.Transformation
	computed bool // a step computes new pixel values
	reframed bool // an old thumbnail would show something else
}

// shown returns the frame's size in the caller's coordinates.
func (r *recipe) shown() image.Point { return r.view.Size(r.Size) }

// stored maps a box within a shown picture of the given size to stored pixels.
func (r *recipe) stored(box image.Rectangle, size image.Point) image.Rectangle {
	return r.view.Inverse().Rect(box, size)
}

func (r *recipe) add(step func(*raster.Image) *raster.Image) {
	r.steps = append(r.steps, func(m *raster.Image) (*raster.Image, error) { return step(m), nil })
}

// compute adds a step that gives new pixel values in the given layout.
func (r *recipe) compute(layout raster.Layout, step func(*raster.Image) *raster.Image) {
	r.Layout, r.computed = layout, true
	r.add(step)
}

// crop must be the first step.
func (r *recipe) crop(box image.Rectangle) {
	box = r.stored(box, r.shown())
	r.reframed = box.Size() != r.Size
	r.Size, r.moves.Crop = box.Size(), box
	r.add(func(m *raster.Image) *raster.Image { return m.Crop(box) })
}

// A part is how much of each side of a picture is used, around its centre.
type part struct{ x, y float64 }

var whole = part{1, 1}

// resize scales the central part of the frame to size. It must be the first step.
func (r *recipe) resize(size image.Point, used part, filter resample.Filter) {
	if size = r.view.Size(size); size == r.Size && used == whole {
		return
	}
	if swapped, _, _ := r.view.Steps(); swapped {
		used.x, used.y = used.y, used.x
	}
	width, height := float64(r.Size.X), float64(r.Size.Y)
	if filter != resample.Nearest {
		r.shrink = shrinkFor(min(width*used.x/float64(size.X), height*used.y/float64(size.Y)), r.maxShrink)
	}
	width, height = width/float64(r.shrink), height/float64(r.shrink)
	window := resample.Box{
		Left: width * (1 - used.x) / 2, Right: width * (1 + used.x) / 2,
		Top: height * (1 - used.y) / 2, Bottom: height * (1 + used.y) / 2,
	}
	r.Size, r.reframed = size, used != whole
	r.compute(resample.Layout(r.Layout, filter), func(m *raster.Image) *raster.Image {
		return resample.ResizeSubsampled(m, size, window, filter, r.subsampling)
	})
}

// shrinkFor returns how much of a reduction the decoder may do. Its own filter
// is crude, so some of the work is always left for ours.
func shrinkFor(reduction float64, maxShrink int) int {
	const reserve = 1.25
	shrink := 1
	for 2*shrink <= maxShrink && float64(2*shrink)*reserve <= reduction {
		shrink *= 2
	}
	return shrink
}

// pad centres the frame on a canvas of the given size.
func (r *recipe) pad(size image.Point, fill color.NRGBA) {
	if size == r.shown() {
		return
	}
	r.toSRGB()
	at := r.stored(centred(r.shown(), size), size).Min
	size = r.view.Size(size)
	r.Size, r.reframed = size, true
	r.compute(r.Layout.Holding(fill), func(m *raster.Image) *raster.Image { return m.Pad(size, at, fill) })
}

// centred returns a box of the given size in the middle of a larger one.
func centred(size, within image.Point) image.Rectangle {
	return image.Rectangle{Max: size}.Add(within.Sub(size).Div(2))
}

// turn moves the pixels by o, after which they need no orientation tag.
func (r *recipe) turn(o raster.Orientation) {
	r.Orientation, r.view = raster.Upright, raster.Upright
	if !o.Moves() {
		return
	}
	r.Size, r.reframed, r.moves.Orient = o.Size(r.Size), true, r.moves.Orient.Then(o)
	r.add(func(m *raster.Image) *raster.Image { return m.Orient(o) })
}

// rotate turns an upright frame counter-clockwise by any angle.
func (r *recipe) rotate(degrees float64, expand bool, filter resample.Filter, fill color.NRGBA) {
	r.toSRGB()
	r.Size, r.reframed = resample.RotatedSize(r.Size, degrees, expand), true
	r.compute(resample.Layout(r.Layout, filter).Holding(fill), func(m *raster.Image) *raster.Image {
		return resample.Rotate(m, degrees, expand, filter, fill)
	})
}

// toSRGB converts the colours from the recipe's profile, if that is still to do.
// It comes as late as it can, for speed, but before any background, which is sRGB.
func (r *recipe) toSRGB() {
	if r.profile == nil {
		return
	}
	if r.Layout.Model.Channels() > 1 {
		r.Layout.Model = raster.RGB
	}
	r.steps, r.profile, r.computed = append(r.steps, r.profile.ToSRGB), nil, true
}

// flatten lays the frame over an opaque background.
func (r *recipe) flatten(background color.NRGBA) {
	layout := r.Layout
	if !layout.Alpha {
		return
	}
	if layout.Model != raster.Indexed {
		layout = layout.Holding(background)
	}
	layout.Alpha, r.reframed = false, true
	r.compute(layout, func(m *raster.Image) *raster.Image { return m.Flatten(background) })
}

// reduce gives the frame a palette of at most that many colours.
func (r *recipe) reduce(colours int, dither bool) {
	r.compute(raster.Layout{Model: raster.Indexed, Alpha: r.Layout.Alpha}, func(m *raster.Image) *raster.Image {
		return quantize.Reduce(m, colours, dither)
	})
}

// convert changes the frame's layout.
func (r *recipe) convert(layout raster.Layout) {
	if layout != r.Layout {
		r.Layout = layout
		r.add(func(m *raster.Image) *raster.Image { return m.Convert(layout) })
	}
}

// cook does the steps to a decoded frame.
func (r *recipe) cook(m *raster.Image) (_ *raster.Image, err error) {
	for _, step := range r.steps {
		if m, err = step(m); err != nil {
			return nil, err
		}
	}
	return m, nil
}
