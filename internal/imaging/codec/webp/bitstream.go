package webp

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/webp/vp8"
)

// The header of a lossless bitstream (RFC 9649, section 3.4).
const (
	losslessSignature  = 0x2f
	losslessHeaderSize = 5
	losslessSideBits   = 14
	losslessAlphaHint  = 1 << 4 // in the header's last byte
)

// A bitstream is one coded picture.
type bitstream struct {
	size     image.Point
	lossless bool
	hasAlpha bool
	data     []byte // the VP8 or VP8L chunk's contents
	alpha    []byte // the ALPH chunk's contents, if lossy with alpha
	damage   error  // why it cannot be decoded, if that is already known
}

// findBitstream describes the first picture among the chunks in data, which is
// known to lack its end if cut is set.
func findBitstream(data []byte, cut bool) (b bitstream, err error) {
	for c := range chunks(data) {
		switch c.id {
		case idAlpha:
			b.alpha, b.hasAlpha = c.data, true
			continue
		case idLossy:
			b.size, err = vp8.Size(c.data)
		case idLossless:
			b = bitstream{lossless: true}
			b.size, b.hasAlpha, err = readLosslessHeader(c.data)
		default:
			continue
		}
		b.data = c.data
		if c.cut {
			b.damage = codec.ErrTruncated
		}
		return b, err
	}
	if cut {
		return b, fmt.Errorf("before the picture: %w", codec.ErrTruncated)
	}
	return b, errors.New("the VP8 or VP8L chunk is missing")
}

// chunks returns the chunks that hold the picture.
func (b *bitstream) chunks() []chunk {
	switch {
	case b.lossless:
		return []chunk{{id: idLossless, data: b.data}}
	case b.hasAlpha:
		return []chunk{{id: idAlpha, data: b.alpha}, {id: idLossy, data: b.data}}
	default:
		return []chunk{{id: idLossy, data: b.data}}
	}
}

func readLosslessHeader(data []byte) (size image.Point, hasAlpha bool, err error) {
	if len(data) < losslessHeaderSize {
		return size, false, fmt.Errorf("in the VP8L header: %w", codec.ErrTruncated)
	}
	if data[0] != losslessSignature {
		return size, false, errors.New("the VP8L signature is wrong")
	}
	const mask = 1<<losslessSideBits - 1
	fields := binary.LittleEndian.Uint32(data[1:])
	size = image.Pt(1+int(fields&mask), 1+int(fields>>losslessSideBits&mask))
	return size, data[4]&losslessAlphaHint != 0, nil
}

func losslessHeader(size image.Point) []byte {
	return binary.LittleEndian.AppendUint32([]byte{losslessSignature}, uint32(size.X-1|(size.Y-1)<<losslessSideBits))
}
