package tiff

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec/tiff/fax"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

// stripBytes is a strip's size before compression: large enough that starting
// afresh costs little, and small enough to stay in a core's cache.
const stripBytes = 256 << 10

// strips are the rows of a page that is being written.
type strips struct {
	m           *raster.Image
	compression compression
	order       ifd.ByteOrder
	level       int // of deflate
	bits        int
	rowBytes    int
	rows        int // in each strip
	differenced bool

	compressed [][]byte
}

func newStrips(m *raster.Image, c compression, order ifd.ByteOrder, effort int) *strips {
	const usualLevel = 6
	s := &strips{m: m, compression: c, order: order, level: max(usualLevel, effort), bits: 8}
	if m.Model == raster.Bilevel {
		s.bits = 1
	} else if m.Deep {
		s.bits = 16
	}
	s.rowBytes = ceil.Div(m.Width*len(m.Planes)*s.bits, 8)
	s.rows = min(max(1, stripBytes/s.rowBytes), m.Height)
	if c == compressGroup4 {
		s.rows = m.Height // as fax and PDF programs expect
	}
	s.differenced = (c == compressLZW || c == compressDeflate) && s.bits >= 8 && m.Model != raster.Indexed
	return s
}

// describe sets the tags that say how to read the strips.
func (s *strips) describe(dir *ifd.Tree) {
	m := s.m
	photometrics := [...]int{
		raster.Grey: blackIsZero, raster.Bilevel: whiteIsZero, raster.Indexed: paletted, raster.RGB: rgb, raster.CMYK: separated,
	}
	dir.Set(ifd.ImageWidth, ifd.Long, m.Width)
	dir.Set(ifd.ImageLength, ifd.Long, m.Height)
	dir.Set(ifd.BitsPerSample, ifd.Short, slices.Repeat([]int{s.bits}, len(m.Planes))...)
	dir.Set(ifd.Compression, ifd.Short, int(s.compression))
	dir.Set(ifd.PhotometricInterpretation, ifd.Short, photometrics[m.Model])
	dir.Set(ifd.SamplesPerPixel, ifd.Short, len(m.Planes))
	dir.Set(ifd.RowsPerStrip, ifd.Long, s.rows)
	dir.Set(ifd.PlanarConfiguration, ifd.Short, chunky)
	if s.differenced {
		dir.Set(ifd.Predictor, ifd.Short, differencing)
	}
	if m.Alpha {
		dir.Set(ifd.ExtraSamples, ifd.Short, unassociatedAlpha)
	}
	if m.Model == raster.Indexed {
		levels := make([]int, 3*256)
		for i, c := range m.Palette {
			levels[i], levels[256+i], levels[512+i] = int(c.R)*0x101, int(c.G)*0x101, int(c.B)*0x101
		}
		dir.Set(ifd.ColorMap, ifd.Short, levels...)
	}
}

func (s *strips) count() int { return ceil.Div(s.m.Height, s.rows) }

func (s *strips) rawLength(i int) int { return min(s.rows, s.m.Height-i*s.rows) * s.rowBytes }

// raw returns strip i before compression, in buffer if that is large enough.
func (s *strips) raw(buffer []byte, i int) []byte {
	buffer = resize(buffer, s.rawLength(i))
	y := i * s.rows
	for row := range slices.Chunk(buffer, s.rowBytes) {
		if s.bits == 1 {
			packBlack(row, s.m.Planes[0].Row(y))
		} else {
			s.m.PackRow(row, y)
		}
		if s.differenced {
			difference(row, len(s.m.Planes), s.bits)
		}
		y++
	}
	if s.bits == 16 && s.order == binary.LittleEndian {
		swapBytes(buffer)
	}
	return buffer
}

// prepare compresses the strips, on all cores, and returns their lengths.
// Uncompressed strips are made only as they are written.
func (s *strips) prepare(ctx context.Context) ([]int, error) {
	lengths := make([]int, s.count())
	if s.compression == uncompressed {
		for i := range lengths {
			lengths[i] = s.rawLength(i)
		}
		return lengths, nil
	}
	s.compressed = make([][]byte, len(lengths))
	bands.Rows(len(lengths), s.rows*s.rowBytes, func(first, end int) {
		var raw, out []byte
		compress := s.compressor()
		for i := first; i < end && ctx.Err() == nil; i++ {
			raw = s.raw(raw, i)
			out = compress(out[:0], raw)
			s.compressed[i], lengths[i] = bytes.Clone(out), len(out)
		}
	})
	return lengths, ctx.Err()
}

// compressor returns a function that appends one strip's coding to out.
func (s *strips) compressor() func(out, raw []byte) []byte {
	switch s.compression {
	case compressGroup4:
		return func(out, raw []byte) []byte { return append(out, fax.EncodeGroup4(raw, s.m.Width)...) }
	case compressLZW:
		return new(lzwEncoder).encode
	case compressPackBits:
		return func(out, raw []byte) []byte {
			for row := range slices.Chunk(raw, s.rowBytes) {
				out = appendPackBits(out, row)
			}
			return out
		}
	default:
		// Nothing here can fail: the level is valid, and a Buffer takes any write.
		deflater, _ := zlib.NewWriterLevel(nil, s.level)
		return func(out, raw []byte) []byte {
			buffer := bytes.NewBuffer(out)
			deflater.Reset(buffer)
			_, _ = deflater.Write(raw)
			_ = deflater.Close()
			return buffer.Bytes()
		}
	}
}

func (s *strips) writeTo(ctx context.Context, w io.Writer) error {
	var strip []byte
	for i := range s.count() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.compression == uncompressed {
			strip = s.raw(strip, i)
		} else {
			strip = s.compressed[i]
		}
		if _, err := w.Write(strip); err != nil {
			return err
		}
	}
	return nil
}
