// Package gif reads and writes GIF files. Section numbers refer to the GIF89a
// specification, https://www.w3.org/Graphics/GIF/spec-gif89a.txt; where it and
// browsers differ, browsers are followed.
//
// The standard image/gif holds all frames at once, cannot count them without
// decoding them, and refuses frames that overhang the screen.
package gif

import (
	"bytes"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// Codec is the GIF format.
var Codec = &codec.Codec{
	Name:       "GIF",
	Extensions: []string{".gif"},
	Match:      match,
	Open:       open,
	EditBlocks: editBlocks,
	Encode:     encode,
	Accepts:    accepts,
	Sequence:   codec.Animation,
	MaxSide:    1<<16 - 1,
	DecodeCost: 5,  // the indices, and the frame before
	EncodeCost: 18, // three packed frames, a patch, its indices and their code
}

// The bytes that start a block, and the labels of extensions.
const (
	extensionIntroducer = 0x21
	imageSeparator      = 0x2c
	trailer             = 0x3b

	plainTextLabel      = 0x01
	graphicControlLabel = 0xf9
	commentLabel        = 0xfe
	applicationLabel    = 0xff
)

// Bits of the packed fields (§18, §20, §23).
const (
	colourTableFlag = 0x80
	interlaceFlag   = 0x40
	tableSizeMask   = 0x07
	transparentFlag = 0x01
	disposalShift   = 2
)

// A disposal is what becomes of a frame's region after it was shown (§23).
type disposal uint8

const (
	keep              disposal = 1
	restoreBackground disposal = 2 // which browsers make transparent
	restorePrevious   disposal = 3
)

// tick is the unit of delays.
const tick = 10 * time.Millisecond

// noIndex stands for the transparent index of a frame that has none.
const noIndex = -1

func match(data []byte) bool {
	return bytes.HasPrefix(data, []byte("GIF89a")) || bytes.HasPrefix(data, []byte("GIF87a"))
}

func accepts(layout raster.Layout, _ codec.Options) raster.Layout {
	if layout.Model == raster.YCbCr || layout.Model == raster.CMYK {
		layout.Model = raster.RGB
	}
	layout.Deep = false
	return layout
}
