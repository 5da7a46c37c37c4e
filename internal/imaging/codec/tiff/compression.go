package tiff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/tiff/lzw"

	"satchel/internal/imaging/codec/tiff/fax"
	"satchel/internal/imaging/meta/ifd"
)

// A compression is a value of the Compression tag.
type compression uint64

const (
	uncompressed       compression = 1
	compressHuffman    compression = 2
	compressGroup3     compression = 3
	compressGroup4     compression = 4
	compressLZW        compression = 5
	compressJPEG       compression = 7
	compressDeflate    compression = 8
	compressPackBits   compression = 32773
	compressOldDeflate compression = 32946
)

// String returns the name that notes and [codec.Header] use.
func (c compression) String() string {
	switch c {
	case uncompressed:
		return "none"
	case compressHuffman, compressGroup3:
		return "CCITT G3"
	case compressGroup4:
		return "CCITT G4"
	case compressLZW:
		return "LZW"
	case compressJPEG:
		return "JPEG"
	case compressDeflate, compressOldDeflate:
		return "deflate"
	case compressPackBits:
		return "PackBits"
	case 6:
		return "old-style JPEG"
	case 34712:
		return "JPEG 2000"
	case 34925:
		return "LZMA"
	case 50000:
		return "Zstandard"
	case 50001:
		return "WebP"
	default:
		return fmt.Sprintf("type %d", uint64(c))
	}
}

func (c compression) isFax() bool { return compressHuffman <= c && c <= compressGroup4 }

func (c compression) readable() bool {
	switch c {
	case uncompressed, compressLZW, compressJPEG, compressDeflate, compressOldDeflate, compressPackBits:
		return true
	default:
		return c.isFax()
	}
}

// A rowReader fills row with a segment's next row.
type rowReader func(row []byte) error

func rowsOf(r io.Reader) rowReader {
	return func(row []byte) error {
		_, err := io.ReadFull(r, row)
		return err
	}
}

// A decompressor opens the segments of one page, one at a time.
type decompressor struct {
	inflater io.ReadCloser
}

// open returns the rows of a segment, of which the page uses the given size.
func (d *decompressor) open(ctx context.Context, s *segments, data []byte, used image.Point) (rowReader, error) {
	p := s.page
	if p.compression == compressJPEG {
		return openJPEG(ctx, s, data, used)
	}
	if p.dir.Uint(ifd.FillOrder, 1) == lowBitFirst {
		if p.compression == uncompressed {
			rows := rowsOf(bytes.NewReader(data))
			return func(row []byte) error { defer reverseBits(row); return rows(row) }, nil
		}
		data = bytes.Clone(data)
		reverseBits(data)
	}
	switch p.compression {
	case uncompressed:
		return rowsOf(bytes.NewReader(data)), nil
	case compressPackBits:
		return (&unpacker{data: data}).readRow, nil
	case compressLZW:
		if len(data) > 1 && data[0] == 0 && data[1]&1 != 0 {
			return nil, unsupported("the LZW coding of before 1992")
		}
		return rowsOf(lzw.NewReader(bytes.NewReader(data), lzw.MSB, 8)), nil
	case compressDeflate, compressOldDeflate:
		err := d.resetInflater(data)
		return rowsOf(d.inflater), err
	default:
		return fax.NewDecoder(data, p.faxScheme(), s.size.X).ReadRow, nil
	}
}

func reverseBits(data []byte) {
	for i, b := range data {
		data[i] = bits.Reverse8(b)
	}
}

func (d *decompressor) resetInflater(data []byte) (err error) {
	if used, ok := d.inflater.(zlib.Resetter); ok {
		return used.Reset(bytes.NewReader(data), nil)
	}
	d.inflater, err = zlib.NewReader(bytes.NewReader(data))
	return err
}

// finish reads past the bytes that the page does not use to the segment's
// checksum, if it has one.
func (d *decompressor) finish(unused int) error {
	if d.inflater == nil {
		return nil
	}
	_, err := io.CopyN(io.Discard, d.inflater, int64(unused)+1)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

func (p *page) faxScheme() fax.Scheme {
	const twoDimensional = 1 // a bit of T4Options
	switch {
	case p.compression == compressHuffman:
		return fax.Huffman
	case p.compression == compressGroup4:
		return fax.Group4
	case p.dir.Uint(ifd.T4Options, 0)&twoDimensional != 0:
		return fax.Group3TwoD
	default:
		return fax.Group3
	}
}
