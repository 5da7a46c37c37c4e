package avif

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"iter"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/heif"
)

// Sections cited in this file are those of the AV1 Bitstream and Decoding
// Process Specification.

// The types of open bitstream unit that matter here (6.2.2).
const (
	obuSequenceHeader = 1
	obuTileGroup      = 4
	obuFrame          = 6
)

// An obu is an open bitstream unit (5.3).
type obu struct {
	kind    int
	payload []byte
}

// obus yields the units of a sample, and stops after an error.
func obus(data []byte) iter.Seq2[obu, error] {
	const forbidden, hasExtension, hasSize = 1 << 7, 1 << 2, 1 << 1
	return func(yield func(obu, error) bool) {
		for rest := data; len(rest) > 0; {
			header := rest[0]
			if header&forbidden != 0 {
				yield(obu{}, errors.New("the data is not AV1"))
				return
			}
			if rest = rest[1:]; header&hasExtension != 0 && len(rest) > 0 {
				rest = rest[1:]
			}
			size := uint64(len(rest))
			if header&hasSize != 0 {
				var n int
				if size, n = binary.Uvarint(rest); n <= 0 || size > uint64(len(rest)-n) {
					yield(obu{}, fmt.Errorf("in the AV1 data: %w", codec.ErrTruncated))
					return
				}
				rest = rest[n:]
			}
			if !yield(obu{int(header >> 3), rest[:size]}, nil) {
				return
			}
			rest = rest[size:]
		}
	}
}

// checked is a decoder that gives its library only streams that pass checkSample.
type checked struct{ heif.Decoder }

func (c checked) Decode(ctx context.Context, s heif.Stream, nclx *heif.NCLX, threads int) iter.Seq2[*heif.Decoded, error] {
	return func(yield func(*heif.Decoded, error) bool) {
		var damage error
		for i, sample := range s.Samples {
			if damage = checkSample(s, sample.Data); damage != nil {
				s.Samples = s.Samples[:i] // these can still be shown
				break
			}
		}
		if len(s.Samples) > 0 {
			for picture, err := range c.Decoder.Decode(ctx, s, nclx, threads) {
				if !yield(picture, err) || err != nil {
					return
				}
			}
		}
		if damage != nil {
			yield(nil, damage)
		}
	}
}

// checkSample finds what libavif lets pass: a size beyond the container's, and
// tile data that turns to zeros, as in an unfinished download. dav1d decodes
// zeros to a picture, but real tile data ends with a one bit (8.2.4).
func checkSample(s heif.Stream, data []byte) error {
	const suspectZeros = 16 // the specification allows padding, which no encoder writes
	for unit, err := range obus(data) {
		if err != nil {
			return err
		}
		switch unit.kind {
		case obuSequenceHeader:
			size, _, err := readSequenceHeader(unit.payload)
			if err != nil {
				return err
			}
			if err := s.CheckCodedSize(size); err != nil {
				return err
			}
		case obuFrame, obuTileGroup:
			if bytes.HasSuffix(unit.payload, make([]byte, suspectZeros)) {
				return errors.New("the AV1 data ends in zeros")
			}
		}
	}
	return nil
}

// codedColour returns what a stream's sequence header says about colour. If it
// cannot be read, decoding will report that.
func codedColour(s heif.Stream) heif.NCLX {
	for unit, err := range obus(s.Samples[0].Data) {
		if err == nil && unit.kind == obuSequenceHeader {
			if _, colour, err := readSequenceHeader(unit.payload); err == nil {
				return colour
			}
		}
	}
	return *heif.Unprofiled(true)
}

// readSequenceHeader returns the largest frame size and the colour (5.5.1).
func readSequenceHeader(payload []byte) (size image.Point, colour heif.NCLX, err error) {
	b := &heif.Bits{Data: payload}
	profile := b.Read(3)
	b.Skip(1) // still_picture
	reduced := b.Flag()
	if reduced {
		b.Skip(5) // seq_level_idx
	} else {
		skipOperatingPoints(b)
	}
	widthBits, heightBits := b.Read(4)+1, b.Read(4)+1
	size = image.Pt(b.Read(widthBits)+1, b.Read(heightBits)+1)
	if !reduced && b.Flag() { // frame_id_numbers_present_flag
		b.Skip(7)
	}
	b.Skip(3) // use_128x128_superblock to enable_intra_edge_filter
	if !reduced {
		skipInterTools(b)
	}
	b.Skip(3) // enable_superres to enable_restoration
	colour = readColourConfig(b, profile)
	if b.Short() {
		return size, colour, errors.New("the AV1 sequence header is too short")
	}
	return size, colour, nil
}

func skipOperatingPoints(b *heif.Bits) {
	delayBits := 0
	if b.Flag() { // timing_info_present_flag
		b.Skip(64)
		if b.Flag() { // equal_picture_interval
			b.Golomb()
		}
		if b.Flag() { // decoder_model_info_present_flag
			delayBits = b.Read(5) + 1
			b.Skip(42)
		}
	}
	hasDisplayDelay := b.Flag()
	for range b.Read(5) + 1 {
		b.Skip(12)                         // operating_point_idc
		if level := b.Read(5); level > 7 { // it has a tier
			b.Skip(1)
		}
		if delayBits > 0 && b.Flag() {
			b.Skip(2*delayBits + 1)
		}
		if hasDisplayDelay && b.Flag() {
			b.Skip(4)
		}
	}
}

func skipInterTools(b *heif.Bits) {
	b.Skip(4) // enable_interintra_compound to enable_dual_filter
	hasOrderHint := b.Flag()
	if hasOrderHint {
		b.Skip(2)
	}
	if chosenByFrame := b.Flag(); chosenByFrame || b.Flag() { // screen content tools
		if chosenByFrame := b.Flag(); !chosenByFrame { // integer motion vectors
			b.Skip(1)
		}
	}
	if hasOrderHint {
		b.Skip(3)
	}
}

// readColourConfig follows 5.5.2.
func readColourConfig(b *heif.Bits, profile int) heif.NCLX {
	if highDepth := b.Flag(); highDepth && profile == 2 {
		b.Skip(1) // twelve_bit
	}
	grey := profile != 1 && b.Flag()
	colour := heif.NCLX{Primaries: heif.Unspecified, Transfer: heif.Unspecified, Matrix: heif.Unspecified}
	if b.Flag() { // color_description_present_flag
		colour = heif.NCLX{Primaries: b.Read(8), Transfer: b.Read(8), Matrix: b.Read(8)}
	}
	isSRGB := colour == heif.NCLX{Primaries: heif.PrimariesBT709, Transfer: heif.TransferSRGB, Matrix: heif.MatrixIdentity}
	colour.FullRange = isSRGB && !grey || b.Flag()
	return colour
}
