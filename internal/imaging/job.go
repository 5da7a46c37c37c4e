package imaging

import (
	"context"
	"image/color"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/heic"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/codec/png"
	"satchel/internal/imaging/codec/webp"
	"satchel/internal/units"
)

// geometryQuality is for the tools that change a picture's shape and so should
// not change its looks.
const geometryQuality = 95

// A job is what a tool asks for. The tool fills it in; [job.plan] works out what
// that means for each frame.
type job struct {
	source *source
	limits Limits
	result *Result

	target  *codec.Codec
	options codec.Options

	// measure, if set, looks at the pixels before shape is called.
	measure func(context.Context) error
	// shape, if set, adds the tool's geometry to a frame's recipe.
	shape func(*recipe) error
	// scale reduces every frame, for max_dimension and max_bytes.
	scale float64

	storedPixels bool // the caller's sizes ignore the orientation
	tagUpright   bool // orientation 1 is written even if there was no tag
	// keepCoding allows a JPEG's coefficients to be kept instead of coded again.
	keepCoding bool

	flatten       *color.NRGBA
	colours       int
	dither        bool
	stripMetadata bool
	stripLocation bool
	// locationOnly means that nothing but stripLocation was asked for.
	locationOnly bool

	maxBytes       units.Bytes
	allowDownscale bool
	// ifNoSmaller says what to do when the output is no smaller than the input.
	ifNoSmaller fallback
}

// A fallback is an answer to an output that saves nothing.
type fallback uint8

const (
	writeAnyway fallback = iota
	spareInput           // write it, but not over the input
	useInput             // as spareInput, and elsewhere write a copy of the input
)

// unchanged is the error of a job that has nothing to do. It says why.
type unchanged string

func (u unchanged) Error() string { return string(u) }

func newJob(s *source, limits Limits) *job {
	j := &job{
		source: s, limits: limits, result: &Result{Input: s.path},
		options: codec.Options{Quality: geometryQuality, Effort: codec.DefaultEffort},
		scale:   1, keepCoding: true,
	}
	j.aimAt(defaultTarget(s))
	return j
}

// aimAt sets the format to write. A lossless WebP stays lossless.
func (j *job) aimAt(target *codec.Codec) {
	j.target = target
	j.options.Lossless = target == webp.Codec && j.source.codec == target && j.source.Lossless
}

// defaultTarget returns the source's own format if that can be written without
// losing its transparency, else the usual one for such a picture.
func defaultTarget(s *source) *codec.Codec {
	switch {
	case s.codec.Encode != nil && (holdsAlpha(s.codec) || !s.hasAlpha()):
		return s.codec
	case s.codec == heic.Codec && !s.hasAlpha():
		return jpeg.Codec
	default:
		return png.Codec
	}
}

// inputFrames returns the source's frames that the target has room for.
func (j *job) inputFrames() []codec.Frame {
	if j.target.Sequence == codec.Still {
		return j.source.Frames[:1]
	}
	return j.source.Frames
}

// writesAnimation reports whether the output has timed frames.
func (j *job) writesAnimation() bool {
	return j.target.Sequence == codec.Animation && len(j.source.Frames) > 1
}

func (j *job) notef(format string, args ...any) { j.result.Notef(format, args...) }
