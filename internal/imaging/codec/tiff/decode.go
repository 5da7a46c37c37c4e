package tiff

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"sync/atomic"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

func (p *page) decode(ctx context.Context) (*raster.Image, error) {
	if p.err != nil {
		return nil, p.err
	}
	if err := p.checkCoding(); err != nil {
		return nil, err
	}
	s, err := p.readSegments()
	if err != nil {
		return nil, err
	}
	planes := make([]raster.Plane, len(p.kept))
	for i := range planes {
		planes[i] = raster.NewPlane(p.Size.X, p.Size.Y, p.Layout.Deep)
	}

	var failure atomic.Pointer[error]
	bands.Rows(s.count(), s.size.X*s.size.Y*s.samples, func(first, end int) {
		d := decoder{segments: s, planes: planes}
		for i := first; i < end && failure.Load() == nil; i++ {
			if err := d.segment(ctx, i); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	})
	if err := failure.Load(); err != nil {
		if errors.Is(*err, io.EOF) || errors.Is(*err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("%w: a strip or tile ends before its last row", codec.ErrTruncated)
		}
		return nil, *err
	}
	return p.interpret(planes)
}

// checkCoding fails for a page whose samples cannot be recovered here.
func (p *page) checkCoding() error {
	err := p.needs(ifd.Compression, ifd.Predictor, ifd.PlanarConfiguration, ifd.FillOrder, ifd.T4Options,
		ifd.StripOffsets, ifd.StripByteCounts, ifd.RowsPerStrip,
		ifd.TileOffsets, ifd.TileByteCounts, ifd.TileWidth, ifd.TileLength,
		ifd.ColorMap, ifd.JPEGTables, ifd.YCbCrSubSampling, ifd.YCbCrCoefficients, ifd.ReferenceBlackWhite)
	switch predictor := p.predictor(); {
	case err != nil:
		return err
	case !p.compression.readable():
		return unsupported("%s compression", p.compression)
	case p.compression.isFax() && p.bits*p.samples != 1:
		return errors.New("the page has fax compression but more than two tones")
	case p.compression == compressJPEG && p.bits != 8:
		return unsupported("%d-bit JPEG compression", p.bits)
	case predictor > differencing || predictor == differencing && p.bits < 8:
		return unsupported("predictor %d on %d-bit samples", predictor, p.bits)
	case p.Layout.Model == raster.YCbCr:
		return p.checkYCbCr()
	default:
		return nil
	}
}

// predictor returns the Predictor tag, which only LZW and deflate heed.
func (p *page) predictor() uint64 {
	if c := p.compression; c != compressLZW && c != compressDeflate && c != compressOldDeflate {
		return noPredictor
	}
	return p.dir.Uint(ifd.Predictor, noPredictor)
}

// A decoder fills planes from one segment after another, reusing its buffers.
type decoder struct {
	*segments
	decompressor
	planes        []raster.Plane
	row, unpacked []byte
}

func (d *decoder) segment(ctx context.Context, i int) error {
	p := d.page
	layer, area := d.place(i)
	planes, kept := d.planes, p.kept
	if d.layers > 1 {
		at := slices.Index(kept, layer)
		if at < 0 {
			return nil
		}
		planes, kept = planes[at:at+1], []int{0}
	}
	view := &raster.Image{Layout: raster.Layout{Deep: p.Layout.Deep}, Width: area.Dx(), Height: area.Dy()}
	for _, plane := range planes {
		view.Planes = append(view.Planes, plane.Sub(area))
	}

	rows, err := d.open(ctx, d.segments, d.data(i), area.Size())
	if err != nil {
		return err
	}
	if unit := p.dataUnit(); unit != image.Pt(1, 1) {
		rows = expandUnits(rows, unit, d.size.X)
	}
	d.row = resize(d.row, d.rowBytes())
	differenced := p.predictor() == differencing
	for y := range view.Height {
		const rowsPerCheck = 256
		if y%rowsPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := rows(d.row); err != nil {
			return err
		}
		if p.bits == 16 && p.file.Order == binary.LittleEndian {
			swapBytes(d.row)
		}
		if differenced {
			accumulate(d.row, d.samples, p.bits)
		}
		view.UnpackRow(y, d.keep(d.widen(d.row), kept))
	}
	return d.finish((d.size.Y - view.Height) * len(d.row))
}

func resize(b []byte, n int) []byte { return slices.Grow(b[:0], n)[:n] }

// widen gives each sample of fewer than 8 bits a byte. Levels are stretched to
// the byte's range, and indices are not.
func (d *decoder) widen(row []byte) []byte {
	bits := d.page.bits
	if bits >= 8 {
		return row
	}
	scale := byte(0xFF / (1<<bits - 1))
	if d.page.photometric == paletted {
		scale = 1
	}
	d.unpacked = resize(d.unpacked, len(row)*8/bits)
	unpackBits(d.unpacked, row, bits, scale)
	return d.unpacked
}

// keep reduces each pixel to the listed samples, at the depth of the planes, in place.
func (d *decoder) keep(row []byte, kept []int) []byte {
	from, to := max(1, d.page.bits/8), 1
	if d.page.Layout.Deep {
		to = 2
	}
	if len(kept) == d.samples && from == to {
		return row
	}
	out := row[:0]
	for pixel := range slices.Chunk(row[:d.size.X*d.samples*from], d.samples*from) {
		for _, sample := range kept {
			out = append(out, pixel[sample*from:][:to]...)
		}
	}
	return out
}
