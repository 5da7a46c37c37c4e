package bmp

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// A bitmap is an opened file.
type bitmap struct {
	size        image.Point
	topDown     bool
	bitCount    int
	compression int
	masks       [4]uint32 // red, green, blue and alpha, for 16 bits and more
	palette     []color.NRGBA
	pixels      []byte // up to the end of the file
}

// fields is a header. Those beyond its end are zero.
type fields []byte

func (f fields) uint(at, size int) int {
	var word [4]byte
	if at+size <= len(f) {
		copy(word[:], f[at:at+size])
	}
	return int(binary.LittleEndian.Uint32(word[:]))
}

func (f fields) int(at int) int { return int(int32(f.uint(at, 4))) }

func open(data []byte) (*codec.Picture, error) {
	if !match(data) {
		return nil, errors.New("the BMP signature is missing")
	}
	rest := fields(data[fileHeaderBytes:])
	length := rest.uint(0, 4)
	if length > len(rest) {
		return nil, fmt.Errorf("in the BMP header: %w", codec.ErrTruncated)
	}
	header := rest[:length]
	b, err := readHeader(header)
	if err != nil {
		return nil, err
	}
	end := fileHeaderBytes + b.readMasks(rest, length)
	offset := fields(data).uint(10, 4)
	if b.bitCount <= 8 {
		end = b.readPalette(data, header, end, offset)
	}
	b.pixels = data[min(max(offset, end), len(data)):]
	return &codec.Picture{
		Header: codec.Header{
			Frames:   []codec.Frame{{Size: b.size, Layout: b.layout()}},
			Meta:     readMetadata(header, rest),
			Lossless: true,
		},
		Decode: func(ctx context.Context, _ int) codec.Frames {
			return codec.One(func() (*raster.Image, error) { return b.decode(ctx) })
		},
	}, nil
}

func readHeader(header fields) (*bitmap, error) {
	b := &bitmap{
		size:        image.Pt(header.int(atWidth), header.int(atHeight)),
		bitCount:    header.uint(atBitCount, 2),
		compression: header.uint(atCompression, 4),
	}
	if len(header) == coreHeaderBytes {
		b.size, b.bitCount = image.Pt(header.uint(4, 2), header.uint(6, 2)), header.uint(10, 2)
	}
	if b.size.Y < 0 {
		b.size.Y, b.topDown = -b.size.Y, true
	}
	if b.size.X < 1 || b.size.Y < 1 {
		return nil, fmt.Errorf("the BMP header gives the impossible size %dx%d", b.size.X, b.size.Y)
	}
	var bitCounts []int
	switch c := b.compression; {
	case c == biBitFields && b.bitCount == 1, c == biJPEG && b.bitCount == 24: // OS/2 reuses the numbers
		return nil, &codec.UnsupportedError{Feature: "an OS/2 BMP with Huffman or 24-bit run-length coding"}
	case c == biJPEG, c == biPNG:
		return nil, &codec.UnsupportedError{Feature: "a BMP that wraps a JPEG or PNG"}
	case b.bitCount == 64:
		return nil, &codec.UnsupportedError{Feature: "a BMP of 64 bits a pixel"}
	case c == biRGB:
		bitCounts = []int{1, 2, 4, 8, 16, 24, 32}
	case c == biRLE8:
		bitCounts = []int{8}
	case c == biRLE4:
		bitCounts = []int{4}
	case c == biBitFields, c == biAlphaBitFields:
		bitCounts = []int{16, 24, 32}
	}
	if !slices.Contains(bitCounts, b.bitCount) {
		return nil, fmt.Errorf("BMP has no compression %d with %d bits a pixel", b.compression, b.bitCount)
	}
	return b, nil
}

// byteMasks are the masks of pixels that have a byte for each channel.
var byteMasks = [4]uint32{0xff0000, 0xff00, 0xff, 0xff000000}

// readMasks returns the length of the header together with any masks after it.
func (b *bitmap) readMasks(rest fields, length int) int {
	hasAlphaMask := length >= v3HeaderBytes && length != os2HeaderBytes
	switch {
	case b.compression == biBitFields || b.compression == biAlphaBitFields:
		count := 3
		if hasAlphaMask || b.compression == biAlphaBitFields {
			count = 4
		}
		for i := range count {
			b.masks[i] = uint32(rest.uint(atMasks+4*i, 4) & (1<<b.bitCount - 1))
		}
		return max(length, atMasks+4*count)
	case b.bitCount == 16:
		b.masks = [4]uint32{0x7c00, 0x3e0, 0x1f}
	case b.bitCount == 32 && hasAlphaMask && uint32(rest.uint(atMasks+12, 4)) == byteMasks[3]:
		b.masks = byteMasks // browsers honour this mask even without bit fields
	default:
		copy(b.masks[:3], byteMasks[:])
	}
	return length
}

// readPalette reads the colours at start and returns where they end. They stop
// at the pixels, unless the offset of those was left unset.
func (b *bitmap) readPalette(data []byte, header fields, start, offset int) int {
	entryBytes, count := 4, 1<<b.bitCount
	if len(header) == coreHeaderBytes {
		entryBytes = 3
	}
	if used := header.uint(atColoursUsed, 4); used > 0 {
		count = min(count, used)
	}
	if offset > start {
		count = min(count, (offset-start)/entryBytes)
	}
	for at := start; len(b.palette) < count && at+3 <= len(data); at += entryBytes {
		b.palette = append(b.palette, color.NRGBA{R: data[at+2], G: data[at+1], B: data[at], A: 255})
	}
	return start + count*entryBytes
}

// layout takes a palette that maps each index to the same grey for no palette.
func (b *bitmap) layout() raster.Layout {
	switch {
	case b.bitCount > 8:
		return raster.Layout{Model: raster.RGB, Alpha: b.masks[3] != 0}
	case b.bitCount == 1 && slices.Equal(b.palette, greys(2)):
		return raster.Layout{Model: raster.Bilevel}
	case b.bitCount == 8 && slices.Equal(b.palette, greys(256)):
		return raster.Layout{Model: raster.Grey}
	default:
		return raster.Layout{Model: raster.Indexed}
	}
}

// greys returns n even steps from black to white.
func greys(n int) []color.NRGBA {
	palette := make([]color.NRGBA, n)
	for i := range palette {
		level := uint8(i * 255 / (n - 1))
		palette[i] = color.NRGBA{R: level, G: level, B: level, A: 255}
	}
	return palette
}

func readMetadata(header, rest fields) meta.Set {
	set := meta.Set{DPI: meta.DPIFromMetres(header.int(atXPerMetre), header.int(atYPerMetre))}
	if len(header) == v5HeaderBytes && string(header[atColourSpace:][:4]) == "DEBM" { // PROFILE_EMBEDDED
		if start, size := header.uint(atProfileData, 4), header.uint(atProfileSize, 4); start+size <= len(rest) {
			set.ICC = slices.Clone(rest[start : start+size])
		}
	}
	return set
}
