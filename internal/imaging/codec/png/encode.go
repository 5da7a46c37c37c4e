package png

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// An encoder writes one file.
type encoder struct {
	w        io.Writer
	header   codec.Header
	deflater deflater
	pending  []byte // chunks that are not yet written
	sequence int    // of the next fcTL or fdAT
	previous *raster.Image
	notes    []string
}

func encode(ctx context.Context, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
	e := &encoder{w: w, header: header, deflater: deflater{effort: options.Effort}}
	if options.Effort == codec.DefaultEffort {
		e.note(fmt.Sprintf("PNG compression level %d for photographic areas, %d for flat ones", quickLevel, thoroughLevel))
	} else {
		e.note(fmt.Sprintf("PNG compression level %d", options.Effort))
	}
	count := 0
	for m, err := range frames {
		if err != nil {
			return nil, err
		}
		if count == len(header.Frames) {
			return nil, fmt.Errorf("got more than the %d frames announced", count)
		}
		if err := e.writeFrame(ctx, count, m); err != nil {
			return nil, err
		}
		count++
	}
	if count != len(header.Frames) {
		return nil, fmt.Errorf("got %d of the %d frames announced", count, len(header.Frames))
	}
	e.add("IEND")
	return e.notes, e.flush()
}

func (e *encoder) note(text string) {
	if !slices.Contains(e.notes, text) {
		e.notes = append(e.notes, text)
	}
}

func (e *encoder) add(kind string, parts ...[]byte) {
	e.pending = appendChunk(e.pending, kind, parts...)
}

func (e *encoder) flush() error {
	_, err := e.w.Write(e.pending)
	e.pending = e.pending[:0]
	return err
}

func (e *encoder) nextSequence() []byte {
	e.sequence++
	return uint32s(e.sequence - 1)
}

func (e *encoder) writeFrame(ctx context.Context, index int, m *raster.Image) error {
	animated, region := len(e.header.Frames) > 1, image.Rectangle{Max: m.Size()}
	if animated && m.Model == raster.Indexed {
		// The file has one palette, ahead of frames that may each bring their own.
		m = m.Convert(raster.Layout{Model: raster.RGB, Alpha: m.Alpha})
		e.note("the palette frames are stored in full colour")
	}
	if index > 0 {
		if m.Size() != e.previous.Size() || m.Layout != e.previous.Layout {
			return fmt.Errorf("frame %d differs from the first in size or layout", index+1)
		}
		if region = m.ChangedSince(e.previous); region.Empty() {
			region = image.Rect(0, 0, 1, 1) // a frame cannot be empty
		}
	}
	e.previous = m
	lines, palette := scanlinesOf(m.Crop(region))
	if index == 0 {
		e.addPreamble(lines, palette, m.Alpha)
	}
	if animated {
		e.addFrameControl(region, e.header.Frames[index].Delay)
	}
	return e.deflater.compress(ctx, lines, func(data []byte) error {
		if index == 0 {
			e.add("IDAT", data)
		} else {
			e.add("fdAT", e.nextSequence(), data)
		}
		return e.flush()
	})
}

// addPreamble adds all that comes before the first frame, in the order of §5.6.
func (e *encoder) addPreamble(lines scanlines, palette []color.NRGBA, alpha bool) {
	e.pending = append(e.pending, signature...)
	e.add("IHDR", uint32s(lines.width, lines.height), []byte{byte(lines.depth), byte(lines.colour), 0, 0, 0})
	e.pending = appendMetadata(e.pending, e.header.Meta)
	if len(e.header.Frames) > 1 {
		e.add("acTL", uint32s(len(e.header.Frames), min(e.header.Plays, math.MaxInt32)))
	}
	if lines.colour != indexed {
		return
	}
	var colours, alphas []byte
	for _, c := range palette {
		colours, alphas = append(colours, c.R, c.G, c.B), append(alphas, c.A)
	}
	e.add("PLTE", colours)
	if alpha {
		for len(alphas) > 1 && alphas[len(alphas)-1] == 255 {
			alphas = alphas[:len(alphas)-1]
		}
		e.add("tRNS", alphas)
	}
}

// addFrameControl announces a frame that replaces a region and stays there.
func (e *encoder) addFrameControl(region image.Rectangle, delay time.Duration) {
	const longest = math.MaxUint16 * time.Second
	if delay > longest {
		delay = longest
		e.note("delays were cut to 65535 seconds, the longest that APNG can hold")
	}
	numerator, denominator := fraction(delay)
	fields := uint32s(region.Dx(), region.Dy(), region.Min.X, region.Min.Y)
	fields = binary.BigEndian.AppendUint16(fields, numerator)
	fields = binary.BigEndian.AppendUint16(fields, denominator)
	e.add("fcTL", e.nextSequence(), fields, []byte{disposeNone, blendSource})
}

// fraction returns a delay in seconds: in milliseconds if that is exact, else in
// the finest unit that fits. The finest of all suits the usual frame rates.
func fraction(delay time.Duration) (numerator, denominator uint16) {
	if ms := delay.Milliseconds(); delay%time.Millisecond == 0 && ms <= math.MaxUint16 {
		return uint16(ms), 1000
	}
	for _, unit := range [...]float64{60000, 6000, 600, 100, 10} {
		if count := math.Round(delay.Seconds() * unit); count <= math.MaxUint16 {
			return uint16(max(count, 1)), uint16(unit)
		}
	}
	return uint16(math.Round(delay.Seconds())), 1
}

// scanlinesOf returns the rows that store m, and their palette if it is Indexed.
func scanlinesOf(m *raster.Image) (scanlines, []color.NRGBA) {
	lines := scanlines{format: format{greyscale, 8}, width: m.Width, height: m.Height, pack: m.PackRow}
	if m.Deep {
		lines.depth = 16
	}
	var palette []color.NRGBA
	switch {
	case m.Model == raster.Indexed:
		palette = usedColours(m)
		lines.format = format{indexed, 1}
		for 1<<lines.depth < len(palette) {
			lines.depth *= 2
		}
	case m.Model == raster.Bilevel:
		lines.depth = 1
	case m.Model == raster.RGB && m.Alpha:
		lines.colour = truecolourAlpha
	case m.Model == raster.RGB:
		lines.colour = truecolour
	case m.Alpha:
		lines.colour = greyscaleAlpha
	}
	if depth := lines.depth; depth < 8 {
		lines.pack = func(row []byte, y int) { raster.PackBits(row, m.Planes[0].Row(y), depth) }
	}
	return lines, palette
}

// usedColours returns the palette up to its last entry in use. No index changes,
// because in a label mask the numbers are the data.
func usedColours(m *raster.Image) []color.NRGBA {
	var highest uint8
	for y := range m.Height {
		highest = max(highest, slices.Max(m.Planes[0].Row(y)))
	}
	return m.Palette[:int(highest)+1]
}
