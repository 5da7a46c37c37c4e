package webp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
)

var errNotWebP = errors.New("the file does not start as a WebP does")

// A container is what a file's chunks say.
type container struct {
	canvas   image.Point
	alpha    bool
	animated bool
	plays    int
	frames   []frame
	meta     meta.Set
}

// A frame is a coded picture and its place in an animation.
type frame struct {
	bitstream
	at      image.Point
	delay   time.Duration
	blend   bool
	dispose bool // the frame's area is cleared once it has been shown
}

func (f *frame) bounds() image.Rectangle { return image.Rectangle{Max: f.size}.Add(f.at) }

// parse fails only if it cannot describe the first frame. Later damage is left
// in the frame that it spoils.
func parse(file []byte) (*container, error) {
	if !match(file) {
		return nil, errNotWebP
	}
	data, cut := body(file)
	c := new(container)
	extended, err := c.readExtended(data)
	if err != nil {
		return nil, err
	}
	if c.animated {
		err = c.readAnimation(data, cut)
	} else {
		err = c.readStill(data, cut, extended)
	}
	if err != nil {
		return nil, err
	}
	c.readMetadata(data)
	return c, nil
}

// readExtended reads the VP8X chunk (section 2.7), which comes first if at all.
func (c *container) readExtended(data []byte) (found bool, err error) {
	if !bytes.HasPrefix(data, []byte(idExtended)) {
		return false, nil
	}
	if len(data) < chunkHeaderSize+extendedSize {
		return false, fmt.Errorf("in the VP8X chunk: %w", codec.ErrTruncated)
	}
	fields := data[chunkHeaderSize:]
	c.alpha, c.animated = fields[0]&flagAlpha != 0, fields[0]&flagAnimation != 0
	c.canvas = image.Pt(1+uint24(fields[4:]), 1+uint24(fields[7:]))
	return true, nil
}

func (c *container) readStill(data []byte, cut, extended bool) error {
	b, err := findBitstream(data, cut)
	if err != nil {
		return err
	}
	if extended && b.size != c.canvas {
		b.damage = fmt.Errorf("the picture is %d×%d, but its canvas is %d×%d", b.size.X, b.size.Y, c.canvas.X, c.canvas.Y)
	}
	// As in libwebp, a lossless bitstream's word on alpha overrules the flag.
	c.alpha = b.hasAlpha || c.alpha && !b.lossless
	c.canvas, c.frames = b.size, []frame{{bitstream: b}}
	return nil
}

// readAnimation reads the ANIM and ANMF chunks (section 2.7.1.1).
func (c *container) readAnimation(data []byte, cut bool) error {
	c.frames = make([]frame, 0, countFrames(data))
	framesEnded := !cut
	for next := range chunks(data) {
		switch next.id {
		case idAnimation:
			if len(next.data) >= animationSize {
				c.plays = int(binary.LittleEndian.Uint16(next.data[4:]))
			}
		case idFrame:
			f, err := c.readFrame(next)
			if err != nil {
				return c.addLostFrame(err)
			}
			c.frames = append(c.frames, f)
			// A frame that is cut may have swallowed others, unless it fails anyway.
			framesEnded = !cut && !next.cut || f.damage != nil
		case idEXIF, idXMP:
			// Metadata follows the last frame, so a cut here loses no pixels.
			framesEnded = framesEnded || len(c.frames) > 0
		default:
			if next.cut {
				return c.addLostFrame(codec.ErrTruncated)
			}
		}
	}
	if !framesEnded {
		return c.addLostFrame(codec.ErrTruncated)
	}
	if len(c.frames) == 0 {
		return errors.New("the animation has no frames")
	}
	return nil
}

func countFrames(data []byte) (n int) {
	for c := range chunks(data) {
		if c.id == idFrame && len(c.data) > frameHeaderSize {
			n++
		}
	}
	return n
}

// addLostFrame ends the animation with a frame that fails to decode, so that it
// cannot pass for a shorter one. If that would be the first, it returns cause.
func (c *container) addLostFrame(cause error) error {
	if len(c.frames) == 0 {
		return cause
	}
	c.frames = append(c.frames, frame{bitstream: bitstream{lossless: c.frames[0].lossless, damage: cause}})
	return nil
}

func (c *container) readFrame(anmf chunk) (frame, error) {
	if len(anmf.data) < frameHeaderSize {
		return frame{}, fmt.Errorf("in an ANMF chunk: %w", codec.ErrTruncated)
	}
	b, err := findBitstream(anmf.data[frameHeaderSize:], anmf.cut)
	if err != nil {
		return frame{}, err
	}
	// The chunk repeats the size, but libwebp goes by the bitstream's.
	f := frame{
		bitstream: b,
		at:        image.Pt(uint24(anmf.data), uint24(anmf.data[3:])).Mul(2),
		delay:     time.Duration(uint24(anmf.data[12:])) * time.Millisecond,
		blend:     anmf.data[15]&flagNoBlend == 0,
		dispose:   anmf.data[15]&flagDispose != 0,
	}
	if !f.bounds().In(image.Rectangle{Max: c.canvas}) {
		f.damage = fmt.Errorf("its area %v leaves the %d×%d canvas", f.bounds(), c.canvas.X, c.canvas.Y)
	}
	return f, nil
}

// readMetadata takes the first whole chunk of each kind, flagged or not.
func (c *container) readMetadata(data []byte) {
	for next := range chunks(data) {
		switch {
		case next.cut:
		case next.id == idICC && c.meta.ICC == nil:
			c.meta.ICC = next.data
		case next.id == idEXIF && c.meta.EXIF == nil:
			c.meta.EXIF = trimEXIF(next.data)
		case next.id == idXMP && c.meta.XMP == nil:
			c.meta.XMP = next.data
		}
	}
}

// trimEXIF removes the JPEG marker's prefix, which some writers carry over.
func trimEXIF(data []byte) []byte { return bytes.TrimPrefix(data, []byte("Exif\x00\x00")) }

func editBlocks(file []byte, edit func(meta.Kind, []byte)) ([]byte, error) {
	if !match(file) {
		return nil, errNotWebP
	}
	file = slices.Clone(file)
	editChunk := func(c chunk) {
		switch c.id {
		case idEXIF:
			edit(meta.EXIF, trimEXIF(c.data))
		case idXMP, "XMP\x00": // the second is a misspelling that exiftool reads
			edit(meta.XMP, c.data)
		}
	}
	// A block is private wherever it is: also in a frame, or past the stated end.
	for c := range chunks(file[fileHeaderSize:]) {
		editChunk(c)
		if c.id == idFrame && len(c.data) > frameHeaderSize {
			for inner := range chunks(c.data[frameHeaderSize:]) {
				editChunk(inner)
			}
		}
	}
	return file, nil
}
