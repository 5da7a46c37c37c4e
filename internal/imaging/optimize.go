package imaging

import (
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/tool"
	"satchel/internal/units"
)

var optimizeSpec = tool.Spec{
	Name: "image_optimize",
	Description: "Make an image file smaller in its own format, or remove its metadata or location. " +
		"Use max_dimension and max_bytes to meet an upload or vision model's limits in one call. " +
		"Keeps every frame, and the notes say how many bytes were saved. HEIC becomes JPEG.",
}

type optimizeArgs struct {
	input
	MaxDimension int `arg:"max_dimension" min:"1" unit:"px" help:"The longest side allowed, in pixels; a larger picture is scaled down."`
	coding
	output
}

func planOptimize(args optimizeArgs, j *job) error {
	s := j.source
	j.result.Optimized = &Optimized{Stripped: args.StripMetadata}
	limitSides(j, args.MaxDimension)
	ownFormat, resized := j.target == s.codec, j.scale < 1
	fits := args.MaxBytes == 0 || ownFormat && units.Bytes(len(s.data)) <= args.MaxBytes
	if !resized && fits && args.apartFromSize().onlyLocation() {
		j.target, j.locationOnly, j.stripLocation = s.codec, true, true
		return nil
	}
	if !resized && !args.StripMetadata && !args.StripLocation {
		j.ifNoSmaller = spareInput
		// With no say in the coding, the input itself is a result that will do.
		if ownFormat && fits && args.apartFromSize() == (coding{}) {
			j.ifNoSmaller, args.MaxBytes = useInput, 0
		}
	}
	if err := args.apply(j); err != nil {
		return err
	}
	if j.keepCoding && j.target == jpeg.Codec && !resized && j.options.Effort == codec.DefaultEffort {
		j.options.Effort = thriftyEffort // better tables are the one saving that is left
	}
	return nil
}

// apartFromSize returns what was asked besides meeting max_bytes.
func (c coding) apartFromSize() coding {
	c.MaxBytes, c.AllowDownscale = 0, false
	return c
}

// limitSides scales the job so that no side of any frame is over most, if that is set.
func limitSides(j *job, most int) {
	longest := 0
	for _, frame := range j.source.Frames {
		longest = max(longest, frame.Size.X, frame.Size.Y)
	}
	switch {
	case most == 0:
	case longest <= most:
		j.notef("not resized: the longest side is %d pixels, within max_dimension", longest)
	default:
		j.scale = float64(most) / float64(longest)
		j.notef("scaled down with lanczos to meet max_dimension %d", most)
	}
}
