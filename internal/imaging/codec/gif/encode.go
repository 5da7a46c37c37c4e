package gif

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"runtime"
	"slices"
	"time"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/quantize"
	"satchel/internal/imaging/raster"
)

// batchPixels bounds the frames that are held to be coded in parallel.
const batchPixels = 2 << 20

// An encoder writes one file.
type encoder struct {
	w      io.Writer
	header codec.Header
	size   image.Point
	alpha  bool // whether any frame declares transparency

	// waiting are the frames not yet written. The last one's region and
	// disposal are settled only by the frame after it.
	waiting []*update
	spare   [][]quantize.Pixel
	count   int
	clock   clock

	global *colourTable
	likely []color.NRGBA // the first frame's palette, which later ones may share

	reduced, thresholded bool
}

func encode(ctx context.Context, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
	e := &encoder{w: w, header: header, size: header.Frames[0].Size}
	e.alpha = slices.ContainsFunc(header.Frames, func(f codec.Frame) bool { return f.Layout.Alpha })
	batch := max(1, min(batchPixels/(e.size.X*e.size.Y), 4*runtime.GOMAXPROCS(0)))
	for m, err := range frames {
		if err == nil {
			err = e.add(m)
		}
		if err == nil && len(e.waiting) > batch {
			err = e.flush(ctx, batch)
		}
		if err != nil {
			return nil, err
		}
	}
	if e.count != len(header.Frames) {
		return nil, fmt.Errorf("got %d of the %d frames announced", e.count, len(header.Frames))
	}
	if err := e.flush(ctx, len(e.waiting)); err != nil {
		return nil, err
	}
	_, err := w.Write([]byte{trailer})
	return e.notes(options), err
}

func (e *encoder) animated() bool { return len(e.header.Frames) > 1 }

// add queues the next frame.
func (e *encoder) add(m *raster.Image) error {
	if e.count == len(e.header.Frames) || m.Size() != e.size {
		return fmt.Errorf("frame %d is not one that was announced", e.count+1)
	}
	u := &update{width: m.Width, region: image.Rectangle{Max: e.size}, disposal: keep, pixels: e.buffer()}
	quantize.Pack(u.pixels, m)
	if m.Alpha && threshold(u.pixels) {
		e.thresholded = true
	}
	u.exact = m.Model == raster.Indexed || quantize.Fits(u.pixels, 256)
	e.reduced = e.reduced || !u.exact
	if e.animated() {
		u.delay = e.clock.ticks(e.header.Frames[e.count].Delay)
	}
	if e.count > 0 {
		u.follow(e.waiting[len(e.waiting)-1], m.Alpha)
	} else if e.animated() {
		e.likely = m.Palette
	}
	e.waiting = append(e.waiting, u)
	e.count++
	return nil
}

// buffer returns room for a frame's pixels.
func (e *encoder) buffer() []quantize.Pixel {
	if last := len(e.spare) - 1; last >= 0 {
		pixels := e.spare[last]
		e.spare = e.spare[:last]
		return pixels
	}
	return make([]quantize.Pixel, e.size.X*e.size.Y)
}

// flush writes the first n waiting frames.
func (e *encoder) flush(ctx context.Context, n int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	updates := e.waiting[:n]
	if e.global == nil {
		updates[0].index(e.alpha)
		e.global = newGlobalTable(updates[0].palette, e.likely)
		if _, err := e.w.Write(e.preamble()); err != nil {
			return err
		}
	}
	coded, errs := make([][]byte, n), make([]error, n)
	bands.Each(n, func(i int) {
		if updates[i].palette == nil {
			updates[i].index(e.alpha)
		}
		coded[i], errs[i] = updates[i].code(e.global, e.animated())
	})
	for i, u := range updates {
		if errs[i] != nil {
			return errs[i]
		}
		if _, err := e.w.Write(coded[i]); err != nil {
			return err
		}
		if u.before != nil {
			e.spare = append(e.spare, u.before)
		}
	}
	e.waiting = slices.Delete(e.waiting, 0, n)
	return nil
}

// preamble returns all that comes before the first frame.
func (e *encoder) preamble() []byte {
	const colourResolution = 7 << 4 // eight bits a channel
	out := appendPoint([]byte("GIF89a"), e.size)
	out = append(out, e.global.flags()|colourResolution, 0, 0)
	out = e.global.appendTo(out)
	if e.animated() && e.header.Plays != 1 {
		out = append(append(out, extensionIntroducer, applicationLabel), loopApplication...)
		repeats := min(max(e.header.Plays-1, 0), math.MaxUint16)
		out = append(binary.LittleEndian.AppendUint16(append(out, 3, 1), uint16(repeats)), 0)
	}
	return out
}

func appendPoint(dst []byte, p image.Point) []byte {
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(dst, uint16(p.X)), uint16(p.Y))
}

func (e *encoder) notes(options codec.Options) []string {
	var notes []string
	note := func(when bool, text string) {
		if when {
			notes = append(notes, text)
		}
	}
	note(e.reduced, "colours were reduced to GIF's 256 a frame, without dithering")
	note(e.thresholded, "GIF has no partial transparency, so each pixel became either opaque or transparent")
	note(e.clock.rounded, "frame delays were rounded to GIF's steps of 10 ms")
	note(e.clock.slowed, "frame delays between 10 and 20 ms became 20 ms, since browsers show 10 ms as 100 ms")
	note(e.clock.cut, "frame delays were cut to 655.35 seconds, the longest that GIF can hold")
	note(e.animated() && e.header.Plays > math.MaxUint16+1, "the animation plays 65536 times, the most that GIF can count")
	note(options.Effort != codec.DefaultEffort, "effort is ignored for GIF")
	return notes
}

// A clock rounds delays to ticks, carrying each remainder on to the next.
type clock struct {
	behind               time.Duration
	rounded, slowed, cut bool
}

func (c *clock) ticks(delay time.Duration) uint16 {
	if longest := math.MaxUint16 * tick; delay > longest {
		delay, c.cut = longest, true
	}
	shown := delay.Truncate(tick)
	if shown != delay {
		c.rounded = true
		c.slowed = c.slowed || shown == tick
		if c.behind += delay - shown; shown <= tick || c.behind >= tick/2 {
			shown += tick
			c.behind -= tick
		}
	}
	return uint16(shown / tick)
}
