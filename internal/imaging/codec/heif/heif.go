// Package heif reads and writes the container that AVIF and HEIC share: ISO
// base media boxes (ISO/IEC 14496-12, cited as ISOBMFF) holding image items or
// an image sequence (ISO/IEC 23008-12, cited as HEIF).
//
// It is written here because no Go library edits or writes these files, and
// because a file must be described without the C library that decodes it. That
// library never sees the user's container: each coded [Stream] is handed to it
// in a plain file of its own, and grids, alpha, cropping and colour conversion
// are done here, in the same way for every library and version.
package heif

import (
	"fmt"
	"image"
	"slices"
	"time"

	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// The codings, named as item types and sample entries name them.
const (
	AV1  = "av01"
	HEVC = "hvc1"
)

// configKinds gives the box that holds each coding's configuration record.
var configKinds = map[string]string{AV1: "av1C", HEVC: "hvcC"}

// A File is a still picture or an animation, with its pixels still coded.
type File struct {
	Colour        Layer
	Alpha         *Layer // nil if the picture is opaque
	Premultiplied bool   // Colour has been multiplied by Alpha

	// Crop is the part of the layers that is shown. It is read, never written.
	Crop        image.Rectangle
	Orientation raster.Orientation
	Meta        meta.Set

	// Delays has an entry for each frame of an image sequence, and none for a still.
	Delays []time.Duration
	Plays  int // 0 means for ever

	// Damage is why a file that could be described cannot be decoded.
	Damage error
}

// A Layer is a picture's colour or its alpha: a grid of cells of one size, of
// which the last row and column may overhang. Only a still has several cells.
type Layer struct {
	Size    image.Point
	Columns int
	Cells   []Stream // row by row
	NCLX    *NCLX    // nil if only the coded data says what the samples mean
}

// A Stream is what one decoder is fed: a single picture or a sequence.
type Stream struct {
	Coding  string // AV1 or HEVC
	Config  []byte // the coding's configuration record
	Size    image.Point
	Depth   int // bits a sample
	Grey    bool
	Samples []Sample

	selectors []box // the properties that choose among the layers of an AV1 picture
}

// A Sample is one coded picture.
type Sample struct {
	Data []byte
	Sync bool // it needs no earlier sample
}

// NCLX says what samples mean, in the code points of ITU-T H.273.
type NCLX struct {
	Primaries, Transfer, Matrix int
	FullRange                   bool
}

// Code points of H.273.
const (
	Unspecified    = 2 // in each of the three lists
	PrimariesBT709 = 1
	TransferSRGB   = 13
	MatrixIdentity = 0 // the planes are green, blue and red
	MatrixBT601    = 6
)

// Unprofiled describes BT.601 samples whose colours something else defines.
func Unprofiled(fullRange bool) *NCLX {
	return &NCLX{Primaries: Unspecified, Transfer: Unspecified, Matrix: MatrixBT601, FullRange: fullRange}
}

// SRGB describes sRGB colours in full-range BT.601 samples.
func SRGB() *NCLX {
	return &NCLX{Primaries: PrimariesBT709, Transfer: TransferSRGB, Matrix: MatrixBT601, FullRange: true}
}

// Layers returns the colour, and the alpha if there is any.
func (f *File) Layers() []*Layer {
	if f.Alpha == nil {
		return []*Layer{&f.Colour}
	}
	return []*Layer{&f.Colour, f.Alpha}
}

func (l *Layer) rows() int { return len(l.Cells) / l.Columns }

// layer returns a layer of the one cell s.
func (s Stream) layer(nclx *NCLX) Layer {
	return Layer{Size: s.Size, Columns: 1, Cells: []Stream{s}, NCLX: nclx}
}

// BlockPadding is how far a coded picture may reach beyond its stated size.
const BlockPadding = 64

// CheckCodedSize returns an error if the size that a stream's own headers give
// is larger than the container said, by more than BlockPadding.
// A library allocates for the former, while the caller's limits saw the latter.
func (s Stream) CheckCodedSize(size image.Point) error {
	if size.X > s.Size.X+BlockPadding || size.Y > s.Size.Y+BlockPadding {
		return fmt.Errorf("a picture of %dx%d pixels is coded as %dx%d", s.Size.X, s.Size.Y, size.X, size.Y)
	}
	return nil
}

// HasBrand reports whether data starts with a file type box that lists one of
// the brands (ISOBMFF 4.3).
func HasBrand(data []byte, brands ...string) bool {
	for b := range boxes(data) {
		if b.kind != "ftyp" {
			break
		}
		for brand := range slices.Chunk(b.body, 4) {
			if slices.Contains(brands, string(brand)) {
				return true
			}
		}
		break
	}
	return false
}
