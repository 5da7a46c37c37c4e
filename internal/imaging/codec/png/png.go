// Package png reads and writes PNG and APNG files. Section numbers refer to the
// third edition of the specification, https://www.w3.org/TR/png-3/.
//
// Only deflate comes from a library. The standard image/png knows neither
// animation nor metadata, works on one core, and decodes to interleaved pixels
// that would have to be copied into planes.
package png

import (
	"bytes"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

//go:generate go run -C _asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg png

// Codec is the PNG format.
var Codec = &codec.Codec{
	Name:       "PNG",
	Extensions: []string{".png", ".apng"},
	Match:      match,
	Open:       open,
	EditBlocks: editBlocks,
	Encode:     encode,
	Accepts:    accepts,
	Sequence:   codec.Animation,
	Carries:    codec.Carries{EXIF: true, ICC: true, XMP: true, DPI: true},
	MaxSide:    maxSide,
}

const signature = "\x89PNG\r\n\x1a\n"

// maxSide is libpng's limit, so few programs could read a larger picture.
// It also keeps the row buffers small.
const maxSide = 1_000_000

func match(data []byte) bool { return bytes.HasPrefix(data, []byte(signature)) }

func accepts(layout raster.Layout, _ codec.Options) raster.Layout {
	if layout.Model == raster.YCbCr || layout.Model == raster.CMYK {
		layout.Model = raster.RGB
	}
	return layout
}

// A colourType says which samples a pixel has (§6.1).
type colourType uint8

const (
	greyscale       colourType = 0
	truecolour      colourType = 2
	indexed         colourType = 3
	greyscaleAlpha  colourType = 4
	truecolourAlpha colourType = 6
)

// A format is the way that a file stores a pixel.
type format struct {
	colour colourType
	depth  int // bits a sample
}

// valid reports whether §11.2.1 allows the combination.
func (f format) valid() bool {
	packed := f.depth == 1 || f.depth == 2 || f.depth == 4
	switch f.colour {
	case greyscale:
		return packed || f.depth == 8 || f.depth == 16
	case indexed:
		return packed || f.depth == 8
	case truecolour, greyscaleAlpha, truecolourAlpha:
		return f.depth == 8 || f.depth == 16
	default:
		return false
	}
}

// layout returns the layout that has one plane for each stored sample.
func (f format) layout() raster.Layout {
	layout := raster.Layout{Alpha: f.colour == greyscaleAlpha || f.colour == truecolourAlpha, Deep: f.depth == 16}
	switch {
	case f.colour == indexed:
		layout.Model = raster.Indexed
	case f.colour == truecolour || f.colour == truecolourAlpha:
		layout.Model = raster.RGB
	case f.depth == 1:
		layout.Model = raster.Bilevel
	}
	return layout
}

// rowBytes returns the length of a scanline, without its filter type.
func (f format) rowBytes(width int) int {
	return (width*f.layout().PlaneCount()*f.depth + 7) / 8
}

// pixelBytes returns how far to the left the filters look (§9.2).
func (f format) pixelBytes() int { return f.rowBytes(1) }
