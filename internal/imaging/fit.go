package imaging

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/bmp"
	"satchel/internal/imaging/codec/gif"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/codec/png"
	"satchel/internal/imaging/codec/tiff"
	"satchel/internal/imaging/raster"
	"satchel/internal/tool"
)

const (
	// fairQuality is where a smaller picture starts to look better than a coarser one.
	fairQuality = 60
	// smallestSide is the shortest that downscaling makes a picture's longest side.
	smallestSide = 16
)

// An attempt is the output encoded in one way.
type attempt struct {
	plan    *plan
	file    []byte
	quality int
}

// A search looks for the best encoding within the job's max_bytes.
type search struct {
	job      job // a copy, whose scale the search changes
	best     *attempt
	smallest *attempt
}

// fitting is the [method] for max_bytes.
func (j *job) fitting(ctx context.Context, w io.Writer) (*plan, error) {
	s := &search{job: *j}
	if s.job.options.Effort == codec.DefaultEffort && (j.target == jpeg.Codec || j.target == tiff.Codec) {
		s.job.options.Effort = thriftyEffort
	}
	highest, lowest := j.options.Quality, 1
	if !hasQuality(j.target, j.options) {
		lowest = highest
	} else if j.allowDownscale {
		lowest = min(highest, fairQuality)
	}
	err := s.overQuality(ctx, lowest, highest)
	if err == nil && s.best == nil && j.allowDownscale {
		err = s.overScale(ctx, lowest)
	}
	if err != nil {
		return nil, err
	}
	if s.best == nil {
		return nil, s.refusal()
	}
	_, err = w.Write(s.best.file)
	return s.best.plan.noting(s.summary(j)), err
}

// overQuality finds the highest quality that fits at the present scale.
func (s *search) overQuality(ctx context.Context, lowest, highest int) error {
	p, err := s.job.plan()
	if err != nil {
		return err
	}
	frames := p.frames(ctx, s.job.source)
	if len(p.Frames) == 1 { // worth keeping between attempts; an animation is not
		m, err := codec.First(frames)
		frames = codec.One(func() (*raster.Image, error) { return m, err })
	}
	for quality := highest; lowest <= highest; quality = (lowest + highest + 1) / 2 {
		fits, err := s.try(ctx, p, frames, quality)
		switch {
		case err != nil:
			return err
		case fits:
			lowest = quality + 1
		default:
			highest = quality - 1
		}
	}
	return nil
}

// overScale finds nearly the largest scale at which the given quality fits.
func (s *search) overScale(ctx context.Context, quality int) error {
	size := s.job.source.Frames[0].Size
	least := min(s.job.scale, smallestSide/float64(max(size.X, size.Y)))
	fitting, tooLarge := 0.0, s.job.scale
	for tooLarge > least && fitting < 0.97*tooLarge {
		if s.job.scale = math.Sqrt(fitting * tooLarge); s.best == nil {
			// Bytes roughly follow the area.
			s.job.scale = max(least, 0.95*tooLarge*math.Sqrt(float64(s.job.maxBytes)/float64(len(s.smallest.file))))
		}
		before := s.best
		if err := s.overQuality(ctx, quality, quality); err != nil {
			return err
		}
		if s.best != before {
			fitting = s.job.scale
		} else {
			tooLarge = s.job.scale
		}
	}
	return nil
}

// try encodes once. Each attempt that fits must be better than the last that did.
func (s *search) try(ctx context.Context, p *plan, frames codec.Frames, quality int) (fits bool, err error) {
	options := s.job.options
	options.Quality = quality
	var file bytes.Buffer
	if p, err = s.job.encode(ctx, &file, p, frames, options); err != nil {
		return false, err
	}
	made := &attempt{plan: p, file: file.Bytes(), quality: quality}
	if s.smallest == nil || len(made.file) < len(s.smallest.file) {
		s.smallest = made
	}
	if fits = file.Len() <= int(s.job.maxBytes); fits {
		s.best = made
	}
	return fits, nil
}

func (s *search) summary(asked *job) string {
	summary := fmt.Sprintf("fits max_bytes %d %s", int64(s.job.maxBytes), s.describe(s.best))
	switch {
	case s.job.scale < asked.scale:
		return summary + ", after scaling down"
	case s.best.quality < min(fairQuality/2, asked.options.Quality):
		return summary + "; that is coarse, and allow_downscale=true would look better"
	default:
		return summary
	}
}

func (s *search) describe(a *attempt) string {
	size := "at " + sides(shownSize(a.plan.Frames[0]))
	if hasQuality(s.job.target, s.job.options) {
		return fmt.Sprintf("%s and quality %d", size, a.quality)
	}
	return size
}

func (s *search) refusal() error {
	j, fix := s.job, "raise max_bytes"
	if !j.allowDownscale {
		fix += ", or pass allow_downscale=true"
	}
	if set := s.smallest.plan.Meta; len(set.EXIF)+len(set.ICC)+len(set.XMP)+len(set.ExtendedXMP) > len(s.smallest.file)/10 {
		fix += ", or strip_metadata=true, since metadata takes much of it"
	}
	if j.options.Effort < 9 && j.target != gif.Codec && j.target != bmp.Codec {
		fix += ", or effort=9"
	}
	switch {
	case j.options.Lossless:
		fix += ", or lossless=false"
	case j.target == png.Codec || j.target == gif.Codec:
		fix += ", or fewer colors, or convert to WEBP or JPEG"
	case !hasQuality(j.target, j.options):
		fix += ", or convert to WEBP or JPEG"
	}
	return tool.Problemf("cannot fit max_bytes %d: the smallest %s reached has %d bytes, %s",
		int64(j.maxBytes), j.target.Name, len(s.smallest.file), s.describe(s.smallest)).
		Fixf("%s", fix).With("smallest_bytes", len(s.smallest.file))
}
