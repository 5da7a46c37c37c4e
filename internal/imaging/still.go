package imaging

import (
	"bytes"
	"context"
	"errors"
	"image"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/codec/jpeg/app"
	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/resample"
)

// ErrUnknownFormat means that bytes do not start like a picture of any format.
var ErrUnknownFormat = errors.New("it is not an image in a known format")

// A Still is the first frame of a file in memory, for a program that keeps
// pictures itself and sets its own limits. An error from it that is no
// [codec.UnsupportedError], nor the context's, means that the file is damaged.
type Still struct{ source *source }

// OpenStill reads a file's headers.
func OpenStill(data []byte) (*Still, error) {
	s := &source{data: data, codec: codecOf(data)}
	if s.codec == nil {
		return nil, ErrUnknownFormat
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	return &Still{s}, nil
}

// Format returns the format's name, as results show it.
func (s *Still) Format() string { return s.source.codec.Name }

// Size returns the size as displayed.
func (s *Still) Size() image.Point { return shownSize(s.source.Frames[0]) }

// EXIF returns the file's EXIF block, which may be empty.
func (s *Still) EXIF() []byte { return s.source.Meta.EXIF }

// Memory estimates the most that [Still.Prints] holds at once.
func (s *Still) Memory() int64 {
	return int64(len(s.source.data)) + workingMemory(s.source.Frames[:1], s.source.codec.DecodeCost)
}

// A PrintSize is the longest side that a print may have, and its JPEG quality.
type PrintSize struct{ Side, Quality int }

// of returns a picture's size as a print, which is never larger.
func (p PrintSize) of(size image.Point) image.Point {
	longest := max(size.X, size.Y)
	return uniform(min(p.Side, longest), longest).of(size)
}

// A Print is a picture in sRGB or grey, upright in its pixels, on white, with no metadata.
type Print struct {
	JPEG []byte
	Size image.Point
}

// Prints returns a large and a small print, from one decoding. A JPEG that
// lacks nothing but the loss of its metadata is not coded again for the large one.
func (s *Still) Prints(ctx context.Context, large, small PrintSize) (photo, thumb Print, err error) {
	defer catch(&err)
	j := &job{source: s.source, target: jpeg.Codec, scale: 1, flatten: &white, stripMetadata: true}
	if size := s.Size(); large.of(size) != size {
		j.scale = float64(large.Side) / float64(max(size.X, size.Y))
	}
	colours := j.colourPolicies(j.inputFrames())
	p, err := j.planFrames(colours)
	if err != nil {
		return Print{}, Print{}, err
	}
	r := p.recipes[0]
	if r.Layout.Model == raster.CMYK {
		r.convert(raster.Layout{Model: raster.RGB})
	}
	photo.Size, thumb.Size = r.Size, small.of(r.Size)
	asItIs := len(r.steps) == 0 && s.isPlainJPEG()
	for asItIs && 2*r.shrink <= r.maxShrink && 2*r.shrink*max(thumb.Size.X, thumb.Size.Y) <= max(r.Size.X, r.Size.Y) {
		r.shrink *= 2
	}
	m, err := codec.First(s.source.Decode(ctx, r.shrink))
	if err == nil {
		m, err = r.cook(m)
	}
	if err != nil {
		return Print{}, Print{}, err
	}
	if asItIs {
		photo.JPEG = bare(s.source.data)
	} else if photo.JPEG, err = encodePrint(ctx, m, large.Quality); err != nil {
		return Print{}, Print{}, err
	}
	if m.Size() != thumb.Size {
		m = resample.ResizeSubsampled(m, thumb.Size, resample.Box{Right: float64(m.Width), Bottom: float64(m.Height)}, resample.Bicubic, r.subsampling)
	}
	thumb.JPEG, err = encodePrint(ctx, m, small.Quality)
	return photo, thumb, err
}

// isPlainJPEG reports whether the file is a JPEG that means the same under a
// JFIF header alone, and is not much larger than coding it again would make it.
func (s *Still) isPlainJPEG() bool {
	const overhead = 64 << 10
	frame := s.source.Frames[0]
	return s.source.codec == jpeg.Codec && (frame.Layout.Model == raster.YCbCr || frame.Layout.Model == raster.Grey) &&
		uint64(len(s.source.data)) <= area(frame.Size)/2+overhead
}

// bare returns a JPEG with only the segments that make its pixels.
func bare(data []byte) []byte {
	kept := []segment.Marker{segment.SOF0, segment.SOF1, segment.SOF2, segment.DHT, segment.DQT, segment.DRI, segment.SOS}
	file, _ := app.Append(segment.AppendMarker(make([]byte, 0, len(data)+32), segment.SOI), app.Colour{JFIF: true}, meta.Set{})
	for s := range segment.NewScanner(data).All {
		if slices.Contains(kept, s.Marker) {
			file = append(segment.Append(file, s.Marker, s.Body), s.Coded...)
		}
	}
	return segment.AppendMarker(file, segment.EOI)
}

func encodePrint(ctx context.Context, m *raster.Image, quality int) ([]byte, error) {
	var file bytes.Buffer
	header := codec.Header{Frames: []codec.Frame{{Size: m.Size(), Layout: m.Layout}}}
	frames := codec.One(func() (*raster.Image, error) { return m, nil })
	_, err := jpeg.Codec.Encode(ctx, &file, header, frames, codec.Options{Quality: quality, Effort: codec.DefaultEffort})
	return file.Bytes(), err
}
