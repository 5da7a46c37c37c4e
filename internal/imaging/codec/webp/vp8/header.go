package vp8

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math/bits"
	"slices"

	"satchel/internal/imaging/codec"
)

// The uncompressed start of a key frame (section 9.1).
const (
	startSize       = 10
	startCode       = "\x9d\x01\x2a"
	tagInterFrame   = 1 << 0
	tagShown        = 1 << 4
	tagSizeShift    = 5
	maxVersion      = 3
	sideMask        = 1<<14 - 1 // the bits above ask for scaling, which WebP ignores
	maxFirstPartLen = 1<<19 - 1
)

const (
	segmentCount  = 4
	maxPartitions = 8
	maxPartLen    = 1<<24 - 1
)

// Size returns the size of the key frame that data starts with.
func Size(data []byte) (image.Point, error) {
	if len(data) < startSize {
		return image.Point{}, fmt.Errorf("in the VP8 header: %w", codec.ErrTruncated)
	}
	if data[0]&(tagInterFrame|tagShown) != tagShown || data[0]>>1&7 > maxVersion || string(data[3:6]) != startCode {
		return image.Point{}, errors.New("the VP8 chunk does not hold a visible key frame")
	}
	size := image.Pt(int(binary.LittleEndian.Uint16(data[6:])&sideMask), int(binary.LittleEndian.Uint16(data[8:])&sideMask))
	if size.X == 0 || size.Y == 0 {
		return image.Point{}, errors.New("the VP8 frame has no pixels")
	}
	return size, nil
}

// A header is the start of the first partition (section 19.2).
type header struct {
	segmented    bool // each macroblock names its segment
	segmentProbs [segmentCount - 1]uint8
	segments     [segmentCount]segment

	filter     filterHeader
	partitions int
	deltas     quantizerDeltas
	tokenProbs tokenProbs
	skipping   bool // each macroblock says whether it has tokens
	skipProb   uint8
}

// A segment holds the settings of a class of macroblocks (section 9.3).
type segment struct{ quantizer, filterLevel int }

// A filterHeader sets up the loop filter (section 9.4).
type filterHeader struct {
	simple     bool
	level      int // 0 switches it off, whatever the segments say
	sharpness  int
	delta      int // added to every level
	splitDelta int // and this to that of a split macroblock
}

func (h *header) readFields(d *boolDecoder) {
	d.literal(2) // the colour space and the clamping type change nothing
	relative := h.readSegments(d)
	h.filter.read(d)
	h.partitions = 1 << d.literal(2)
	quantizer := d.literal(7)
	for i := range h.deltas {
		h.deltas[i] = d.optional(4)
	}
	if relative {
		for i := range h.segments {
			h.segments[i].quantizer += quantizer
			h.segments[i].filterLevel += h.filter.level
		}
	}
	d.flag() // whether later frames keep these probabilities
	h.tokenProbs = defaultTokenProbs
	for at := range tokenNodes {
		if d.bool(*tokenUpdateProbs.at(at)) {
			*h.tokenProbs.at(at) = uint8(d.literal(8))
		}
	}
	if h.skipping = d.flag(); h.skipping {
		h.skipProb = uint8(d.literal(8))
	}
}

// readSegments reports whether the segments' values add to the frame's.
func (h *header) readSegments(d *boolDecoder) (relative bool) {
	if !d.flag() {
		return true
	}
	h.segmented = d.flag()
	if d.flag() {
		relative = !d.flag()
		for i := range h.segments {
			h.segments[i].quantizer = d.optional(7)
		}
		for i := range h.segments {
			h.segments[i].filterLevel = d.optional(6)
		}
	}
	if h.segmented {
		for i := range h.segmentProbs {
			if h.segmentProbs[i] = 255; d.flag() {
				h.segmentProbs[i] = uint8(d.literal(8))
			}
		}
	}
	return relative
}

func (f *filterHeader) read(d *boolDecoder) {
	f.simple, f.level, f.sharpness = d.flag(), d.literal(6), d.literal(3)
	if adjusted := d.flag(); adjusted && d.flag() {
		var deltas [8]int // four by reference frame, four by mode
		for i := range deltas {
			deltas[i] = d.optional(6)
		}
		f.delta, f.splitDelta = deltas[0], deltas[4]
	}
}

// writeFields leaves out the filter's deltas, which the encoder does not use.
func (h *header) writeFields(s *decisions) {
	s.literal(2, 0) // the usual colour space, with clamping
	s.flag(h.segmented)
	if h.segmented {
		h.writeSegments(s)
	}
	s.flag(h.filter.simple)
	s.literal(6, h.filter.level)
	s.literal(3, h.filter.sharpness)
	s.flag(false)
	s.literal(2, bits.TrailingZeros(uint(h.partitions)))
	s.literal(7, h.segments[0].quantizer)
	for _, delta := range h.deltas {
		s.optional(4, delta)
	}
	s.flag(false) // there are no later frames
	for at := range tokenNodes {
		prob := *h.tokenProbs.at(at)
		updated := prob != *defaultTokenProbs.at(at)
		s.bool(*tokenUpdateProbs.at(at), updated)
		if updated {
			s.literal(8, int(prob))
		}
	}
	s.flag(h.skipping)
	if h.skipping {
		s.literal(8, int(h.skipProb))
	}
}

func (h *header) writeSegments(s *decisions) {
	s.literal(3, 0b111) // a map follows, and values, which are absolute
	for _, segment := range h.segments {
		s.optional(7, segment.quantizer)
	}
	for _, segment := range h.segments {
		s.optional(6, segment.filterLevel)
	}
	for _, prob := range h.segmentProbs {
		s.flag(true)
		s.literal(8, int(prob))
	}
}

// cutFirstPartition splits a frame whose start [Size] has accepted.
func cutFirstPartition(data []byte) (first, rest []byte, err error) {
	end := startSize + uint24(data)>>tagSizeShift
	if end > len(data) {
		return nil, nil, codec.ErrTruncated
	}
	return data[startSize:end], data[end:], nil
}

// splitPartitions finds the n token partitions (section 9.5).
func splitPartitions(data []byte, n int) ([][]byte, error) {
	if len(data) < 3*(n-1) {
		return nil, codec.ErrTruncated
	}
	lengths, data := data[:3*(n-1)], data[3*(n-1):]
	var parts [][]byte
	for ; len(lengths) > 0; lengths = lengths[3:] {
		length := uint24(lengths)
		if length > len(data) {
			return nil, codec.ErrTruncated
		}
		parts, data = append(parts, data[:length]), data[length:]
	}
	return append(parts, data), nil
}

// joinPartitions returns a whole frame.
func joinPartitions(size image.Point, first []byte, tokens [][]byte) ([]byte, error) {
	tooLarge := &codec.UnsupportedError{Feature: "a lossy WebP of this size and detail", Fix: "Make the picture smaller, or write it losslessly."}
	if len(first) > maxFirstPartLen {
		return nil, tooLarge
	}
	frame := append(appendUint24(nil, tagShown|len(first)<<tagSizeShift), startCode...)
	frame = binary.LittleEndian.AppendUint16(frame, uint16(size.X))
	frame = binary.LittleEndian.AppendUint16(frame, uint16(size.Y))
	frame = append(frame, first...)
	for _, part := range tokens[:len(tokens)-1] {
		if len(part) > maxPartLen {
			return nil, tooLarge
		}
		frame = appendUint24(frame, len(part))
	}
	return slices.Concat(append([][]byte{frame}, tokens...)...), nil
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func appendUint24(b []byte, v int) []byte { return append(b, byte(v), byte(v>>8), byte(v>>16)) }
