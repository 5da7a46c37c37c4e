package tiff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

const (
	soi = "\xFF\xD8"
	eoi = "\xFF\xD9"
	// adobe is an APP14 segment but for its last byte: 1 for YCbCr, or 0 for
	// components that are to be taken as they are.
	adobe = "\xFF\xEE\x00\x0EAdobe\x00\x64\x00\x00\x00\x00"
	// maxJPEGTables is several times the size of all the tables that JPEG allows.
	maxJPEGTables = 16 << 10
)

// openJPEG decodes a segment that is a JPEG stream (TIFF technical note 2).
// The page says what the components mean, whatever the stream may suggest.
func openJPEG(ctx context.Context, s *segments, data []byte, used image.Point) (rowReader, error) {
	tables := s.page.dir.Get(ifd.JPEGTables).Value
	if len(tables) > maxJPEGTables {
		return nil, errors.New("the JPEG tables are damaged")
	}
	tables = bytes.TrimSuffix(bytes.TrimRight(bytes.TrimPrefix(tables, []byte(soi)), "\x00"), []byte(eoi))
	transform := byte(0)
	if s.page.photometric == yCbCr {
		transform = 1
	}
	stream := slices.Concat([]byte(soi+adobe), []byte{transform}, tables, bytes.TrimPrefix(data, []byte(soi)))
	picture, err := jpeg.Codec.Open(stream)
	if err != nil {
		return nil, err
	}
	const mcu = 32 // the most by which a writer rounds a stream's sides up
	frame := picture.Frames[0]
	if size := frame.Size; size.X < used.X || size.Y < used.Y || size.X > s.size.X+mcu || size.Y > s.size.Y+mcu {
		return nil, fmt.Errorf("a strip or tile of %d×%d holds a JPEG of %d×%d", s.size.X, s.size.Y, size.X, size.Y)
	}
	if n := frame.Layout.PlaneCount(); n != s.samples {
		return nil, fmt.Errorf("a strip or tile with %d samples a pixel holds a JPEG with %d", s.samples, n)
	}
	m, err := codec.First(picture.Decode(ctx, 1))
	if err != nil {
		return nil, err
	}
	if m.Model == raster.YCbCr {
		m = m.Subsample(image.Pt(1, 1))
	}
	m = m.Crop(image.Rectangle{Max: used})
	y := 0
	return func(row []byte) error {
		m.PackRow(row, y)
		if m.Model == raster.CMYK {
			invert(row) // back again: a JPEG file's four components are stored inverted
		}
		y++
		return nil
	}, nil
}
