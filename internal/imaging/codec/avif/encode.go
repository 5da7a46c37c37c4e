package avif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"runtime"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/raster"
)

// A pixelFormat is libavif's avifPixelFormat.
type pixelFormat int32

const (
	yuv444 pixelFormat = 1 + iota
	yuv422
	yuv420
	yuv400
)

// settings are the choices for coding one picture, on libavif's scales.
type settings struct {
	quality int // 100 is lossless
	speed   int // 0 is slowest
	format  pixelFormat
}

func speedFor(effort int) int {
	if effort == codec.DefaultEffort {
		return 8
	}
	return [...]int{10, 9, 8, 7, 6, 4, 3, 2, 1, 0}[effort]
}

// An encoder codes frames, cell by cell and layer by layer, as separate stills.
type encoder struct {
	engine  engine
	grid    grid
	colour  settings
	file    heif.File
	pending []job
}

// A job is a part of a frame that waits to be coded.
type job struct {
	picture  *raster.Image
	cell     int
	settings settings
	into     *heif.Stream
}

func encode(ctx context.Context, engine engine, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
	e := newEncoder(engine, header, options)
	// Several jobs make a batch unless each can keep the cores busy, or is large.
	batch := runtime.GOMAXPROCS(0)
	if engine.threaded() || e.grid.cell.X*e.grid.cell.Y > minGridPixels {
		batch = 1
	}
	for frame, err := range frames {
		if err != nil {
			return nil, err
		}
		e.add(frame)
		if len(e.pending) >= batch {
			if err := e.flush(ctx, batch); err != nil {
				return nil, err
			}
		}
	}
	if err := e.flush(ctx, batch); err != nil {
		return nil, err
	}
	if got := len(e.file.Colour.Cells[0].Samples); got != len(header.Frames) {
		return nil, fmt.Errorf("got %d of %d frames to encode", got, len(header.Frames))
	}
	return e.notes(options), e.file.Write(w)
}

func newEncoder(engine engine, header codec.Header, options codec.Options) *encoder {
	first := header.Frames[0]
	e := &encoder{
		engine: engine,
		grid:   grid{first.Size, first.Size},
		colour: settings{quality: options.Quality, speed: speedFor(options.Effort), format: yuv420},
		file:   heif.File{Orientation: first.Orientation, Meta: header.Meta, Plays: header.Plays},
	}
	if first.Layout.Model == raster.Grey {
		e.colour.format = yuv400
	}
	if len(header.Frames) > 1 {
		for _, frame := range header.Frames {
			e.file.Delays = append(e.file.Delays, frame.Delay)
		}
	} else if !engine.threaded() {
		e.grid, e.colour.format = split(first.Size, e.colour.format)
	}
	e.file.Colour = e.grid.layer()
	e.file.Colour.NCLX = heif.SRGB()
	if len(header.Meta.ICC) > 0 {
		e.file.Colour.NCLX = heif.Unprofiled(true)
	}
	if first.Layout.Alpha {
		e.file.Alpha = new(e.grid.layer())
	}
	return e
}

func (e *encoder) add(frame *raster.Image) {
	queue := func(picture *raster.Image, s settings, layer *heif.Layer) {
		for i := range layer.Cells {
			e.pending = append(e.pending, job{picture, i, s, &layer.Cells[i]})
		}
	}
	queue(frame.Convert(raster.Layout{Model: frame.Model}), e.colour, &e.file.Colour)
	if plane, ok := frame.AlphaPlane(); ok {
		alpha := &raster.Image{Width: frame.Width, Height: frame.Height, Planes: []raster.Plane{plane}, Subsampling: image.Pt(1, 1)}
		queue(alpha, settings{quality: 100, speed: e.colour.speed, format: yuv400}, e.file.Alpha)
	}
}

// flush runs the pending jobs, in parallel if the batch is more than one.
func (e *encoder) flush(ctx context.Context, batch int) error {
	jobs := e.pending
	e.pending = nil
	coded, errs := make([]heif.Stream, len(jobs)), make([]error, len(jobs))
	run := func(i int) { coded[i], errs[i] = e.run(ctx, jobs[i]) }
	if batch > 1 {
		bands.Each(len(jobs), run)
	} else {
		for i := range jobs {
			run(i)
		}
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for i, job := range jobs {
		if stream := job.into; stream.Samples == nil {
			*stream = coded[i]
		} else {
			stream.Samples = append(stream.Samples, coded[i].Samples...)
		}
	}
	return nil
}

func (e *encoder) run(ctx context.Context, j job) (heif.Stream, error) {
	if err := ctx.Err(); err != nil {
		return heif.Stream{}, err
	}
	data, err := e.engine.encode(ctx, e.grid.cut(j.picture, j.cell), j.settings)
	if err != nil {
		return heif.Stream{}, err
	}
	file, err := heif.Read(data)
	if err == nil {
		err = file.Damage
	}
	if err != nil {
		// Not wrapped, or it would pass for damage in the user's file.
		return heif.Stream{}, errors.New("libavif wrote a file that cannot be read: " + err.Error())
	}
	return file.Colour.Cells[0], nil
}

func (e *encoder) notes(options codec.Options) []string {
	notes := []string{fmt.Sprintf("AVIF quality %d, speed %d", e.colour.quality, e.colour.speed)}
	if options.Lossless {
		notes = append(notes, "the AVIF is lossy, since lossless AVIF is not written")
	}
	if count := e.grid.count(); count != image.Pt(1, 1) {
		notes = append(notes, fmt.Sprintf("stored as a grid of %dx%d cells, which some older viewers cannot open", count.X, count.Y))
	}
	if len(e.file.Delays) > 0 {
		notes = append(notes, "every frame is a key frame, so the file is larger than a video encoder's")
	}
	return notes
}
