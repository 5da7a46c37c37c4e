// Package codec is the contract between the image operations and the file
// formats. Each format lives in a subpackage that exports one [Codec].
//
// Reading has two stages. Opening a file describes it without decoding a pixel,
// so that limits are checked first; decoding then yields one frame at a time.
package codec

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"time"

	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// A Codec reads, and usually writes, one file format.
// None of its functions changes the bytes that it is given.
type Codec struct {
	Name       string   // as results show it: "JPEG"
	Extensions []string // lower-case, the usual one first: ".jpg"

	// Match reports whether data starts like a file of this format.
	Match func(data []byte) bool

	// Open describes a file, in time and memory that follow the file's length
	// and not the sizes that it claims. Damage after the first frame's header
	// is not its error but Decode's, so that a broken file can still be described.
	Open func(data []byte) (*Picture, error)

	// EditBlocks returns a copy of the file after passing every block that
	// can hold a location to edit, which may overwrite the block's bytes. The
	// compressed pixels stay byte for byte. It is nil if the format has no blocks.
	EditBlocks func(data []byte, edit func(meta.Kind, []byte)) ([]byte, error)

	// Encode writes the frames that header describes. It returns short
	// sentences for the result's notes: the settings used and anything lost.
	// It is nil if the format is only read, and the fields below are then unset.
	Encode func(ctx context.Context, w io.Writer, header Header, frames Frames, options Options) (notes []string, err error)

	// Accepts returns the layout in which Encode wants a frame: the frame's
	// own if possible, else the one that loses least. It is Indexed or Bilevel
	// only if the frame is.
	Accepts func(raster.Layout, Options) raster.Layout

	Sequence Sequence
	Carries  Carries
	MaxSide  int // the longest side that the format can hold, in pixels

	// DecodeCost and EncodeCost are the working memory that the codec needs
	// beyond the frame itself, in bytes per pixel.
	DecodeCost, EncodeCost int
}

// A Sequence is what a format makes of several frames.
type Sequence uint8

// The kinds of sequence. The zero value is Still.
const (
	Still     Sequence = iota // one frame only
	Animation                 // timed frames of one size
	Pages                     // untimed frames of any sizes and layouts
)

// Carries lists the metadata that an encoder writes.
type Carries struct{ EXIF, ICC, XMP, ExtendedXMP, DPI bool }

// A Header describes a file that was opened or is to be written.
type Header struct {
	// Frames has at least one entry. Gain maps, thumbnails and an APNG's
	// fallback image are not frames.
	Frames []Frame
	// Plays is how often an animation is shown in all; 0 means for ever.
	Plays int
	Meta  meta.Set
	// Lossless reports that the pixels are stored exactly.
	Lossless bool
	// Compression names the scheme of a format that has several, so that a
	// file can be written as it was read. Only its own codec interprets it.
	Compression string
}

// A Frame describes one picture of a file. An animation's frame is the whole
// canvas as a viewer shows it, after disposal and blending.
type Frame struct {
	Size   image.Point // as stored
	Layout raster.Layout
	Delay  time.Duration // as stored, so possibly zero
	// Orientation is set where the container itself states it (TIFF, AVIF,
	// HEIC), and then overrules EXIF. Decoders never apply it.
	Orientation raster.Orientation
	// Own has the colour profile and resolution of a page after the first,
	// which need not be the header's. It is nil for any other frame.
	Own *meta.Set
}

// Frames yields pictures in order, and stops after an error.
// The receiver may keep each picture.
type Frames = iter.Seq2[*raster.Image, error]

// A Picture is an opened file.
type Picture struct {
	Header
	// MaxShrink is the largest power of two by which Decode can reduce the
	// sides as it decodes, or zero.
	MaxShrink int
	// Decode yields exactly the header's frames, or an error. Each has the
	// layout that the header gives and its size divided by shrink, rounded up.
	// Every call starts afresh, and decodes no frame that is not asked for.
	Decode func(ctx context.Context, shrink int) Frames
}

// Options are the user's choices for an encoder.
type Options struct {
	Quality  int  // 1 to 100, for lossy coding
	Effort   int  // 0 to 9, or DefaultEffort
	Lossless bool // for a format that codes both ways
}

// DefaultEffort leaves the effort to the encoder, which favours time.
const DefaultEffort = -1

// ErrTruncated is wrapped by the error for a file that ends too early.
var ErrTruncated = errors.New("the file is cut short")

// An UnsupportedError reports a sound file that cannot be handled here.
// Any other error from reading means that the file is damaged.
type UnsupportedError struct {
	Feature string // a noun phrase: "arithmetic-coded JPEG"
	Fix     string // optional: what would make it work
}

func (e *UnsupportedError) Error() string { return fmt.Sprintf("%s is not supported", e.Feature) }

// One returns the Frames of a still picture, made when it is asked for.
func One(decode func() (*raster.Image, error)) Frames {
	return func(yield func(*raster.Image, error) bool) { yield(decode()) }
}

// First returns the first of frames and decodes no other.
func First(frames Frames) (*raster.Image, error) {
	for frame, err := range frames {
		return frame, err
	}
	return nil, errors.New("the file holds no picture")
}
