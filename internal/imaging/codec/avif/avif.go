// Package avif reads and writes AVIF.
//
// The container is package heif's. AV1 is coded by libavif: the system's, if it
// has version 1, and otherwise a WebAssembly build, which is several times
// slower. The environment variable SATCHEL_LIBAVIF names the library's path, or
// is "off". Files are written lossy, with 8 bits a sample and exact alpha.
package avif

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/raster"
)

// Codec reads and writes AVIF.
var Codec = &codec.Codec{
	Name:       "AVIF",
	Extensions: []string{".avif", ".avifs"},
	Match:      match,
	Open:       func(data []byte) (*codec.Picture, error) { return open(current(), data) },
	EditBlocks: heif.EditBlocks,
	Encode: func(ctx context.Context, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
		return encode(ctx, current(), w, header, frames, options)
	},
	Accepts:  accepts,
	Sequence: codec.Animation,
	Carries:  codec.Carries{EXIF: true, ICC: true, XMP: true},
	MaxSide:  maxSide,
	// Measured with the embedded codec on 8-bit pictures that are not grids, the
	// dearest usual case. The system's library needs about 3 and 18.
	DecodeCost: 23,
	EncodeCost: 22,
}

// maxSide is where libavif, and so every browser, stops reading.
const maxSide = 32768

// An engine is a build of libavif. It is used concurrently.
type engine interface {
	heif.Decoder
	// encode returns an AVIF file of one grey, RGB or YCbCr picture without
	// alpha, coded as 8-bit, full-range BT.601.
	encode(ctx context.Context, m *raster.Image, s settings) ([]byte, error)
	// threaded reports whether one call of encode can use several cores.
	threaded() bool
	fmt.Stringer
}

var systemEngine = sync.OnceValues(loadSystem)

func current() engine {
	if system, err := systemEngine(); err == nil {
		return system
	}
	return embedded{}
}

// Engine describes the AV1 codec in use. If it is the embedded one, fix says
// why and how to get the faster one.
func Engine() (description, fix string) {
	if _, err := systemEngine(); err != nil {
		fix = fmt.Sprintf("%v. %s", err, installAdvice(runtime.GOOS))
	}
	return current().String(), fix
}

func match(data []byte) bool { return heif.HasBrand(data, "avif", "avis") }

func accepts(layout raster.Layout, _ codec.Options) raster.Layout {
	model := layout.Model
	switch model {
	case raster.Bilevel:
		model = raster.Grey
	case raster.Indexed, raster.CMYK:
		model = raster.RGB
	}
	return raster.Layout{Model: model, Alpha: layout.Alpha}
}

func open(e engine, data []byte) (*codec.Picture, error) {
	file, err := heif.Read(data)
	if err != nil {
		return nil, err
	}
	for _, layer := range file.Layers() {
		for _, cell := range layer.Cells {
			if cell.Coding != heif.AV1 {
				return nil, fmt.Errorf("an AVIF file holds a picture of the type %q", cell.Coding)
			}
		}
	}
	// Without a colr box the sequence header decides, and for alpha it always does.
	if file.Colour.NCLX == nil {
		file.Colour.NCLX = new(codedColour(file.Colour.Cells[0]))
	}
	if alpha := file.Alpha; alpha != nil {
		alpha.NCLX = heif.Unprofiled(codedColour(alpha.Cells[0]).FullRange)
	}
	return file.Picture(checked{e}), nil
}
