package imaging

import (
	"fmt"
	"math"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
	"satchel/internal/tool"
)

var rotateSpec = tool.Spec{
	Name: "image_rotate",
	Description: "Rotate or mirror an image and write it to a new file. The angle is counter-clockwise: pass -90 to turn it clockwise. " +
		"Quarter turns are exact. Leave out angle and flip to just turn the pixels as the orientation tag says. " +
		"Keeps the format, every frame and the metadata, and writes orientation 1.",
}

type rotateArgs struct {
	input
	Angle      *float64 `arg:"angle" unit:"°,degrees,deg" help:"Degrees counter-clockwise, of the picture as displayed."`
	Flip       string   `arg:"flip" enum:"horizontal,vertical,both" help:"Mirror the picture before turning it; horizontal swaps left and right."`
	AutoOrient bool     `arg:"auto_orient" default:"true" help:"Apply the orientation tag first. With false, turn the stored pixels and discard the tag."`
	Expand     bool     `arg:"expand" default:"true" help:"Grow the canvas so that no corner is cut off. Quarter turns always do."`
	Filter     filter   `arg:"resample" enum:"lanczos,bicubic,bilinear,nearest" default:"bicubic" help:"The filter for an angle that is not a quarter turn."`
	Background *colour  `arg:"background" help:"The colour of new corners: a name, #rrggbb or [r,g,b]. By default white, or transparent if the picture has transparency."`
	output
}

var quarterTurns = [...]raster.Orientation{raster.Upright, raster.Turn90, raster.Turn180, raster.Turn270}

func planRotate(args rotateArgs, j *job) error {
	j.storedPixels, j.tagUpright = !args.AutoOrient, true
	applied := args.AutoOrient && slices.ContainsFunc(j.source.Frames, func(f codec.Frame) bool { return f.Orientation.Moves() })
	degrees := args.degrees()
	if degrees == 0 && args.Flip == "" && !applied {
		return args.nothingToDo(j.source.Frames[0].Orientation)
	}
	exact, isQuarter := args.mirroring(), math.Mod(degrees, 90) == 0
	if isQuarter {
		exact = exact.Then(quarterTurns[int(degrees)/90])
	}
	j.shape = func(r *recipe) error {
		r.turn(r.view.Then(exact))
		if !isQuarter {
			fill := args.Background.fill(r.Layout.Alpha)
			r.rotate(degrees, args.Expand, args.Filter.Filter, fill)
			j.notef("rotated by %g° counter-clockwise with %v; the corners are %s", degrees, args.Filter, colourName(fill))
		}
		return nil
	}
	j.result.Turned = &Turned{OrientationApplied: applied, OrientationTagCleared: j.target.Carries.EXIF}
	noteTurns(j, args, isQuarter)
	return nil
}

// degrees returns the angle from 0 up to, but not including, 360.
func (args rotateArgs) degrees() float64 {
	if args.Angle == nil {
		return 0
	}
	degrees := math.Mod(*args.Angle, 360)
	if degrees < 0 {
		degrees = math.Mod(degrees+360, 360)
	}
	return degrees
}

func (args rotateArgs) mirroring() raster.Orientation {
	switch args.Flip {
	case "horizontal":
		return raster.FlipX
	case "vertical":
		return raster.FlipY
	case "both":
		return raster.Turn180
	default:
		return raster.Upright
	}
}

// nothingToDo is a no-op if the caller gave an angle, and otherwise a mistake.
func (args rotateArgs) nothingToDo(orientation raster.Orientation) error {
	reason := "the picture has no orientation to apply"
	if orientation.Moves() {
		reason = fmt.Sprintf("the orientation is %d but auto_orient is false", orientation)
	}
	if args.Angle != nil {
		return unchanged("the angle is a whole turn and " + reason + ", so nothing was written")
	}
	return tool.Problemf("nothing to rotate: no angle was given and %s", reason).
		Fixf("pass angle in degrees counter-clockwise (90, 180, -90), or flip")
}

func noteTurns(j *job, args rotateArgs, isQuarter bool) {
	if orientation := j.source.Frames[0].Orientation; orientation.Moves() && args.AutoOrient {
		j.notef("orientation %d was applied to the pixels first", orientation)
	} else if orientation.Moves() {
		j.notef("orientation %d was discarded without being applied", orientation)
	}
	if args.Flip != "" {
		j.notef("mirrored: %s", args.Flip)
	}
	if degrees := args.degrees(); isQuarter && degrees != 0 {
		j.notef("turned by exactly %g° counter-clockwise", degrees)
	}
	if j.target.Carries.EXIF {
		j.notef("the orientation tag was written as 1")
	} else {
		j.notef("no orientation tag was written: %s cannot carry EXIF", j.target.Name)
	}
}
