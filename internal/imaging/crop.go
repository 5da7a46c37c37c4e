package imaging

import (
	"cmp"
	"context"
	"errors"
	"image"
	"strconv"
	"strings"

	"satchel/internal/tool"
)

var cropSpec = tool.Spec{
	Name: "image_crop",
	Description: "Crop an image and write it to a new file. Pass one of: box, aspect, width and/or height, or trim. " +
		"Coordinates mean the picture as displayed, from its top left corner. Keeps the format, every frame and the metadata.",
}

type cropArgs struct {
	input
	Box       []int   `arg:"box" unit:"px" help:"Four pixel positions: left, top, right, bottom. Right and bottom are exclusive."`
	Aspect    *aspect `arg:"aspect" help:"Proportions such as 16:9 or 1:1; keeps the largest centred rectangle that has them."`
	Width     int     `arg:"width" min:"1" unit:"px" help:"The width to keep, centred."`
	Height    int     `arg:"height" min:"1" unit:"px" help:"The height to keep, centred."`
	Trim      bool    `arg:"trim" help:"Remove a border that is transparent or of one colour."`
	Tolerance *int    `arg:"trim_tolerance" min:"0" max:"255" help:"How far, out of 255, a border pixel may differ for trim. By default 0, or 16 for a lossy file."`
	view
	output
}

// An aspect is the proportions of a rectangle.
type aspect image.Point

// UnmarshalText takes 16:9, 16x9 or 16/9.
func (a *aspect) UnmarshalText(text []byte) error {
	across, down, _ := strings.Cut(strings.NewReplacer("x", ":", "X", ":", "×", ":", "/", ":").Replace(string(text)), ":")
	x, xErr := strconv.ParseInt(strings.TrimSpace(across), 10, 32)
	y, yErr := strconv.ParseInt(strings.TrimSpace(down), 10, 32)
	if xErr != nil || yErr != nil || x < 1 || y < 1 {
		return errors.New("it must be two whole numbers above 0, as W:H")
	}
	a.X, a.Y = int(x), int(y)
	return nil
}

// within returns the largest size with these proportions, rounded down, that fits size.
func (a aspect) within(size image.Point) image.Point {
	if size.X*a.Y > size.Y*a.X {
		return image.Pt(max(1, size.Y*a.X/a.Y), size.Y)
	}
	return image.Pt(size.X, max(1, size.X*a.Y/a.X))
}

func planCrop(args cropArgs, j *job) error {
	if err := args.check(); err != nil {
		return err
	}
	j.storedPixels = !args.AutoOrient
	if args.Trim {
		j.measure = func(ctx context.Context) error { return planTrim(ctx, j, args.Tolerance) }
		return nil
	}
	if args.Aspect != nil && (args.Width > 0 || args.Height > 0) {
		j.notef("aspect was used, and width and height were ignored")
	}
	j.shape = func(r *recipe) error {
		box, err := args.box(r.shown(), j.frameName(r.index))
		if err == nil {
			j.crop(r, box)
		}
		return err
	}
	return nil
}

func (j *job) crop(r *recipe, box image.Rectangle) {
	if r.index == 0 {
		j.notef("kept the box [%d, %d, %d, %d] of %s", box.Min.X, box.Min.Y, box.Max.X, box.Max.Y, sides(r.shown()))
	}
	r.crop(box)
}

func (args cropArgs) check() error {
	centred := args.Aspect != nil || args.Width > 0 || args.Height > 0
	const choices = "pass one of: box, aspect, width and/or height, or trim=true"
	switch {
	case args.Box != nil && (centred || args.Trim):
		return tool.Problemf("box cannot be combined with aspect, width, height or trim").Fixf(choices)
	case args.Trim && centred:
		return tool.Problemf("trim cannot be combined with aspect, width or height").Fixf("trim first, then crop the result")
	case args.Box == nil && !centred && !args.Trim:
		return tool.Problemf("nothing to crop: no area was given").Fixf(choices)
	case args.Box != nil && len(args.Box) != 4:
		return tool.Problemf("box needs 4 numbers, not %d", len(args.Box)).Fixf("pass box=[left, top, right, bottom]")
	}
	return nil
}

// box returns what to keep of a picture of the given size.
func (args cropArgs) box(size image.Point, name string) (image.Rectangle, error) {
	if b := args.Box; b != nil {
		box := image.Rectangle{Min: image.Pt(b[0], b[1]), Max: image.Pt(b[2], b[3])}
		if box.Empty() || !box.In(image.Rectangle{Max: size}) {
			return box, tool.Problemf("the box [%d, %d, %d, %d] is empty or reaches outside %s, which is %s", b[0], b[1], b[2], b[3], name, sides(size)).
				Fixf("pass [left, top, right, bottom] with 0 <= left < right <= %d and 0 <= top < bottom <= %d", size.X, size.Y)
		}
		return box, nil
	}
	if args.Aspect != nil {
		return centred(args.Aspect.within(size), size), nil
	}
	kept := image.Pt(cmp.Or(args.Width, size.X), cmp.Or(args.Height, size.Y))
	if kept.X > size.X || kept.Y > size.Y {
		return image.Rectangle{}, tool.Problemf("cannot keep %s of %s, which is %s", sides(kept), name, sides(size)).
			Fixf("ask for no more than that, or use image_resize with fit=pad to add a border")
	}
	return centred(kept, size), nil
}

// lossyTolerance is above the ripples that lossy coding leaves in a flat border.
const lossyTolerance = 16

// planTrim finds the content of each page, or of an animation as a whole.
func planTrim(ctx context.Context, j *job, tolerance *int) error {
	s := j.source
	if tolerance == nil {
		if tolerance = new(0); !s.Lossless {
			*tolerance = lossyTolerance
		}
	}
	var boxes []image.Rectangle
	var union image.Rectangle
	for m, err := range s.Decode(ctx, 1) {
		if err != nil {
			return s.unreadable(err)
		}
		box := j.blank(len(boxes)).view.Rect(m.ContentBounds(*tolerance), m.Size())
		boxes, union = append(boxes, box), union.Union(box)
	}
	if union.Empty() {
		return tool.Problemf("the picture is all border, so trimming would leave nothing").Fixf("lower trim_tolerance, or pass a box")
	}
	trimmed := false
	for i, box := range boxes {
		all := image.Rectangle{Max: j.blank(i).shown()}
		if s.isAnimation() {
			boxes[i] = union
		} else if box.Empty() {
			boxes[i] = all
		}
		trimmed = trimmed || boxes[i] != all
	}
	if !trimmed {
		return unchanged("the picture has no border to trim, so nothing was written")
	}
	j.shape = func(r *recipe) error { j.crop(r, boxes[r.index]); return nil }
	return nil
}
