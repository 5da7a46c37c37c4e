package imaging

import (
	"errors"
	"fmt"
	"image"
	"math"
	"strings"

	"satchel/internal/imaging/resample"
	"satchel/internal/tool"
)

var resizeSpec = tool.Spec{
	Name: "image_resize",
	Description: "Resize an image and write it to a new file. Pass width, height or percent to keep its proportions, " +
		"or width and height with fit. Sizes mean the picture as displayed. It never enlarges unless allow_upscale is set. " +
		"Keeps the format, every frame and the metadata.",
}

type resizeArgs struct {
	input
	Width        int      `arg:"width" min:"1" unit:"px" help:"The new width in pixels."`
	Height       int      `arg:"height" min:"1" unit:"px" help:"The new height in pixels."`
	Percent      *float64 `arg:"percent" unit:"%" help:"The new size as a percentage above 0: 50 halves each side."`
	Fit          string   `arg:"fit" enum:"contain,cover,pad" help:"With width and height: contain fits inside them, cover fills them and cuts off the overflow, pad fits inside and fills the rest with background."`
	Background   *colour  `arg:"background" help:"The colour for fit=pad: a name, #rrggbb or [r,g,b]. By default white, or transparent if the picture has transparency."`
	AllowDistort bool     `arg:"allow_distort" help:"Stretch to exactly width and height."`
	AllowUpscale bool     `arg:"allow_upscale" help:"Allow a side to grow."`
	Filter       filter   `arg:"resample" enum:"lanczos,bicubic,bilinear,nearest" default:"lanczos" help:"The filter; nearest keeps pixel art sharp."`
	view
	output
}

// view is the argument that says which picture sizes and boxes refer to.
type view struct {
	AutoOrient bool `arg:"auto_orient" default:"true" help:"Measure the picture as displayed. With false, measure the stored pixels and ignore the orientation tag."`
}

// A filter is a resampling filter that the caller named.
type filter struct{ resample.Filter }

func (f *filter) UnmarshalText(text []byte) error {
	for _, known := range []resample.Filter{resample.Lanczos, resample.Bicubic, resample.Bilinear, resample.Nearest} {
		if strings.EqualFold(known.String(), string(text)) {
			f.Filter = known
			return nil
		}
	}
	return errors.New("there is no such filter")
}

func planResize(args resizeArgs, j *job) error {
	if err := args.check(); err != nil {
		return err
	}
	j.storedPixels = !args.AutoOrient
	box, before := image.Pt(args.Width, args.Height), j.blank(0).shown()
	by := args.scale(j)
	if by.grows(before) && !args.AllowUpscale {
		if args.Fit != "contain" && args.Fit != "pad" {
			return tool.Problemf("that would enlarge the picture from %s to %s", sides(before), sides(by.of(before))).
				Fixf("ask for a smaller size, or pass allow_upscale=true")
		}
		j.notef("the picture was not enlarged; allow_upscale=true would do that")
		by = uniform(1, 1)
	}
	j.shape = func(r *recipe) error {
		if args.Fit == "cover" {
			r.resize(box, covering(box, r.shown()), args.Filter.Filter)
		} else {
			r.resize(by.of(r.shown()), whole, args.Filter.Filter)
		}
		if args.Fit == "pad" {
			r.pad(box, args.Background.fill(r.Layout.Alpha))
		}
		return nil
	}
	return noteResize(j, before, args)
}

func (args resizeArgs) check() error {
	both := args.Width > 0 && args.Height > 0
	switch {
	case args.Percent != nil && *args.Percent <= 0:
		return tool.Problemf("percent cannot be %g: it must be above 0", *args.Percent).Fixf("pass 50 to halve each side")
	case args.Percent != nil && (args.Width > 0 || args.Height > 0):
		return tool.Problemf("percent cannot be combined with width or height").Fixf("pass just one of them")
	case args.Percent == nil && args.Width == 0 && args.Height == 0:
		return tool.Problemf("no size was given").Fixf("pass width, height or percent")
	case args.Fit != "" && !both:
		return tool.Problemf("fit needs both width and height").Fixf("pass both, or leave fit out to scale by one side")
	case args.Fit != "" && args.AllowDistort:
		return tool.Problemf("fit cannot be combined with allow_distort").Fixf("pass fit to keep the proportions, or allow_distort to stretch")
	case both && args.Fit == "" && !args.AllowDistort:
		return tool.Problemf("width and height together could distort the picture").
			Fixf("pass just one, or add fit (contain, cover or pad), or allow_distort=true to stretch")
	}
	return nil
}

// scale returns the one scale for all frames, which keeps pages of different
// sizes in proportion. A side that was given is the first page's.
func (args resizeArgs) scale(j *job) scale {
	first := j.blank(0).shown()
	across, down := uniform(args.Width, first.X), uniform(args.Height, first.Y)
	switch {
	case args.Percent != nil:
		return uniform(*args.Percent, 100)
	case args.Height == 0:
		return across
	case args.Width == 0:
		return down
	case args.AllowDistort:
		return scale{across.x, down.y}
	}
	// To contain every page takes the least ratio; to cover with each, the greatest.
	best := across.x
	for i := range j.inputFrames() {
		page := j.blank(i).shown()
		for _, r := range []ratio{uniform(args.Width, page.X).x, uniform(args.Height, page.Y).y} {
			if r.less(best) != (args.Fit == "cover") {
				best = r
			}
		}
	}
	return scale{best, best}
}

// covering returns the part of a picture that has the proportions of box.
func covering(box, size image.Point) part {
	excess := float64(size.X) * float64(box.Y) / (float64(size.Y) * float64(box.X))
	return part{min(1, 1/excess), min(1, excess)}
}

func noteResize(j *job, before image.Point, args resizeArgs) error {
	for i := range j.inputFrames() {
		if r, _ := j.shaped(i, nil); len(r.steps) > 0 {
			first, _ := j.shaped(0, nil)
			how := ""
			if args.Fit != "" {
				how = ", fit " + args.Fit
			}
			j.notef("resized from %s to %s with %v%s", sides(before), sides(first.shown()), args.Filter, how)
			return nil
		}
	}
	if args.Fit == "contain" {
		return unchanged(fmt.Sprintf("the picture is %s and already fits, so nothing was written", sides(before)))
	}
	return unchanged(fmt.Sprintf("the picture is already %s, so nothing was written", sides(before)))
}

// A ratio is kept as a fraction, so that a side that was asked for comes out exactly.
type ratio struct{ to, from float64 }

func (r ratio) less(other ratio) bool { return r.to*other.from < other.to*r.from }

// of returns a side scaled and rounded half to even, from 1 up to what 32 bits hold.
func (r ratio) of(side int) int {
	return int(max(1, min(math.MaxInt32, math.RoundToEven(float64(side)*r.to/r.from))))
}

// A scale is a ratio for each axis.
type scale struct{ x, y ratio }

func uniform[N int | float64](to, from N) scale {
	r := ratio{float64(to), float64(from)}
	return scale{r, r}
}

func (s scale) of(size image.Point) image.Point { return image.Pt(s.x.of(size.X), s.y.of(size.Y)) }

func (s scale) grows(size image.Point) bool {
	scaled := s.of(size)
	return scaled.X > size.X || scaled.Y > size.Y
}
