// Package bmp reads and writes Windows and OS/2 bitmap files. Names follow
// Microsoft's BITMAPV5HEADER.
//
// golang.org/x/image/bmp lacks 16-bit pixels, bit fields, run lengths, OS/2
// headers and the resolution, and what it has is a small part of any of those.
package bmp

import (
	"encoding/binary"
	"math"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// Codec is the BMP format.
var Codec = &codec.Codec{
	Name:       "BMP",
	Extensions: []string{".bmp", ".dib"},
	Match:      match,
	Open:       open,
	Encode:     encode,
	Accepts:    accepts,
	Carries:    codec.Carries{DPI: true},
	MaxSide:    math.MaxInt32,
}

// The lengths of the headers.
const (
	fileHeaderBytes = 14
	coreHeaderBytes = 12 // OS/2 1.x
	infoHeaderBytes = 40
	v2HeaderBytes   = 52
	v3HeaderBytes   = 56
	os2HeaderBytes  = 64 // OS/2 2.x, which may be cut down to 16
	v4HeaderBytes   = 108
	v5HeaderBytes   = 124
)

// Where the fields lie in every header but the core one.
const (
	atWidth       = 4
	atHeight      = 8
	atPlanes      = 12
	atBitCount    = 14
	atCompression = 16
	atSizeImage   = 20
	atXPerMetre   = 24
	atYPerMetre   = 28
	atColoursUsed = 32
	atMasks       = 40
	atColourSpace = 56
	atProfileData = 112
	atProfileSize = 116
)

// The kinds of compression.
const (
	biRGB = iota
	biRLE8
	biRLE4
	biBitFields
	biJPEG
	biPNG
	biAlphaBitFields
)

// match also looks at the header's length, since much text starts with "BM".
func match(data []byte) bool {
	if len(data) < fileHeaderBytes+4 || string(data[:2]) != "BM" {
		return false
	}
	n := binary.LittleEndian.Uint32(data[fileHeaderBytes:])
	return n >= coreHeaderBytes && n <= os2HeaderBytes && n%4 == 0 || n == v4HeaderBytes || n == v5HeaderBytes
}

// accepts drops alpha, which most readers of BMP ignore.
func accepts(layout raster.Layout, _ codec.Options) raster.Layout {
	if layout.Model == raster.YCbCr || layout.Model == raster.CMYK {
		return raster.Layout{Model: raster.RGB}
	}
	return raster.Layout{Model: layout.Model}
}

// stride returns the length of a stored row, which is padded to four bytes.
func stride(width, bitCount int) int { return (width*bitCount + 31) / 32 * 4 }

// reversed returns an RGB image with its planes in the order that BMP stores them.
func reversed(m *raster.Image) *raster.Image {
	bgr := *m
	bgr.Planes = append([]raster.Plane{m.Planes[2], m.Planes[1], m.Planes[0]}, m.Planes[3:]...)
	return &bgr
}
