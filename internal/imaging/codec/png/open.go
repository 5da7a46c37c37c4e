package png

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// A file is what the chunks of a PNG say, short of its pixels.
type file struct {
	format
	data       []byte
	size       image.Point
	interlaced bool
	palette    []color.NRGBA
	tRNS       []byte // the palette's alphas, or the one colour that is transparent
	pixels     span   // the IDAT chunks
	animation
	// damage is the first fault in the chunks that the pixels depend on.
	// The frame that it belongs to is the last one listed.
	damage error
}

// A span is the part of a file from a picture's first data chunk to its last.
type span struct{ start, end int }

func (s *span) add(at int, c chunk) {
	s.start, s.end = cmp.Or(s.start, at), at+len(c)
}

func open(data []byte) (*codec.Picture, error) {
	if !match(data) {
		return nil, errors.New("the PNG signature is missing")
	}
	f := &file{data: data}
	if err := f.readHeader(nextChunk(data[len(signature):])); err != nil {
		return nil, err
	}
	var metadata metadataReader
	for at, c := range chunks(data) {
		if c.kind() == "IEND" {
			break
		}
		metadata.read(c)
		if f.damage == nil {
			f.damage = f.readChunk(at, c)
		}
	}
	f.finishFrames()
	header := codec.Header{Frames: f.describeFrames(), Plays: f.plays, Meta: metadata.result(), Lossless: true}
	return &codec.Picture{Header: header, Decode: f.decode}, nil
}

// readHeader reads IHDR (§11.2.1).
func (f *file) readHeader(c chunk) error {
	switch {
	case c.kind() == "CgBI":
		return &codec.UnsupportedError{
			Feature: "Apple's CgBI variant of PNG",
			Fix:     "Restore it with Xcode's pngcrush -revert-iphone-optimizations.",
		}
	case !c.whole():
		return fmt.Errorf("in the PNG header: %w", codec.ErrTruncated)
	case c.kind() != "IHDR" || c.length() != 13 || !c.intact():
		return errors.New("the PNG header is damaged")
	}
	data := c.data()
	f.size = image.Pt(uint32At(data, 0), uint32At(data, 1))
	f.format = format{depth: int(data[8]), colour: colourType(data[9])}
	f.interlaced = data[12] == 1
	switch {
	case min(f.size.X, f.size.Y) < 1 || max(f.size.X, f.size.Y) > math.MaxInt32:
		return fmt.Errorf("the PNG header gives the impossible size %dx%d", f.size.X, f.size.Y)
	case !f.valid():
		return fmt.Errorf("PNG has no colour type %d with %d bits a sample", f.colour, f.depth)
	case data[10] != 0 || data[11] != 0 || data[12] > 1:
		return errors.New("the PNG header names an unknown compression, filter or interlace method")
	}
	return nil
}

// readChunk takes in a chunk if the pixels depend on it.
func (f *file) readChunk(at int, c chunk) error {
	var read func(data []byte) error
	early := f.pixels == span{}
	switch kind := c.kind(); {
	case kind == "IDAT":
		f.addImageData(at, c)
	case kind == "fdAT" && f.announced > 0:
		return f.addFrameData(at, c)
	case kind == "fcTL" && f.announced > 0:
		read = f.readFrameControl
	case kind == "acTL" && early:
		read = f.readAnimationControl
	case kind == "PLTE" && early && f.colour == indexed:
		read = f.readPalette
	case kind == "tRNS" && early:
		read = f.readTransparency
	}
	switch {
	case read == nil:
		return nil
	case !c.intact():
		return damagedChunk(c)
	default:
		return read(c.data())
	}
}

// damagedChunk returns the error for a chunk that is not intact.
func damagedChunk(c chunk) error {
	if !c.whole() {
		return fmt.Errorf("in a %s chunk: %w", c.kind(), codec.ErrTruncated)
	}
	return fmt.Errorf("the checksum of a PNG %s chunk is wrong", c.kind())
}

// readPalette reads PLTE (§11.2.2).
func (f *file) readPalette(data []byte) error {
	f.palette = make([]color.NRGBA, min(len(data)/3, 1<<f.depth))
	for i := range f.palette {
		f.palette[i] = color.NRGBA{R: data[3*i], G: data[3*i+1], B: data[3*i+2], A: 255}
	}
	return nil
}

// readTransparency reads tRNS (§11.3.1.1). Like browsers, it ignores one that
// does not suit the colour type.
func (f *file) readTransparency(data []byte) error {
	if f.colour == indexed || f.colour == greyscale && len(data) == 2 || f.colour == truecolour && len(data) == 6 {
		f.tRNS = data
	}
	return nil
}

// pictureLayout returns the layout of a decoded picture, tRNS included.
func (f *file) pictureLayout() raster.Layout {
	layout := f.layout()
	if len(f.tRNS) > 0 {
		layout.Alpha = true
		if layout.Model == raster.Bilevel {
			layout.Model = raster.Grey
		}
	}
	return layout
}
