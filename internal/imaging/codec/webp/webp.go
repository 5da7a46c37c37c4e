// Package webp reads and writes WebP files, still and animated (RFC 9649).
//
// The container is read and written here, because no Go library handles its
// animations and metadata. The pixels are coded by:
//
//	lossy, read or written at methods 0 to 2   package vp8, with package mask for alpha
//	lossy, written at higher methods           libwebp, as WebAssembly
//	lossless, read                             x/image's vp8l
//	lossless, written                          libwebp, as WebAssembly
//
// Once libwebp has started on a frame, a context cannot stop it.
package webp

import (
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// Codec is the WebP format.
var Codec = &codec.Codec{
	Name:       "WEBP",
	Extensions: []string{".webp"},
	Match:      match,
	Open:       open,
	EditBlocks: editBlocks,
	Encode:     encode,
	Accepts:    accepts,
	Sequence:   codec.Animation,
	Carries:    codec.Carries{EXIF: true, ICC: true, XMP: true},
	MaxSide:    1<<14 - 1,
	DecodeCost: 8,
	EncodeCost: 32, // lossless; lossy needs under a third of that
}

func match(data []byte) bool {
	return len(data) >= fileHeaderSize && string(data[:4]) == "RIFF" && string(data[8:12]) == "WEBP"
}

func accepts(layout raster.Layout, options codec.Options) raster.Layout {
	if layout.Model == raster.YCbCr && !options.Lossless {
		return layout
	}
	return raster.Layout{Model: raster.RGB, Alpha: layout.Alpha}
}
