package heic

import (
	"bytes"
	"errors"
	"fmt"
	"image"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/heif"
)

// Sections cited in this file are those of ITU-T H.265, unless they say otherwise.

// checkStream finds what libheif lets pass: a size beyond the container's, and
// data that is cut short or overwritten with zeros, which libde265 would conceal.
func checkStream(s heif.Stream) error {
	// The decoder configuration record is in ISO/IEC 14496-15 8.3.2.1.
	const lengthSizeAt, arraysAt = 21, 22
	if len(s.Config) <= arraysAt {
		return errors.New("the hvcC box is too short")
	}
	rest := s.Config[arraysAt+1:]
	for range s.Config[arraysAt] {
		if len(rest) < 3 {
			return errors.New("the hvcC box is too short")
		}
		count := bigEndian(rest[1:3])
		rest = rest[3:]
		for range count {
			var err error
			if rest, err = checkUnit(s, rest, 2); err != nil {
				return err
			}
		}
	}
	lengthSize := int(s.Config[lengthSizeAt]&3) + 1
	for rest := s.Samples[0].Data; len(rest) > 0; {
		var err error
		if rest, err = checkUnit(s, rest, lengthSize); err != nil {
			return err
		}
	}
	return nil
}

// checkUnit checks the NAL unit that follows its length, and returns what is left.
func checkUnit(s heif.Stream, data []byte, lengthSize int) (rest []byte, err error) {
	const headerSize, sequenceParameterSet, tolerablePadding = 2, 33, 4
	if len(data) < lengthSize || bigEndian(data[:lengthSize]) > len(data)-lengthSize {
		return nil, fmt.Errorf("in the HEVC data: %w", codec.ErrTruncated)
	}
	unit := data[lengthSize:][:bigEndian(data[:lengthSize])]
	rest = data[lengthSize+len(unit):]
	// Escaping keeps three zeros out of a unit (7.4.2), though a writer may add some.
	if len(unit) < headerSize || bytes.Contains(unit, make([]byte, tolerablePadding+1)) {
		return nil, errors.New("part of the HEVC data is zeros")
	}
	if unit[0]>>1&63 == sequenceParameterSet {
		return rest, s.CheckCodedSize(codedSize(unit[headerSize:]))
	}
	return rest, nil
}

// codedSize reads the start of a sequence parameter set (7.3.2.2.1).
func codedSize(payload []byte) image.Point {
	b := &heif.Bits{Data: bytes.ReplaceAll(payload, []byte{0, 0, 3}, []byte{0, 0})}
	b.Skip(4) // sps_video_parameter_set_id
	subLayers := b.Read(3)
	b.Skip(1) // sps_temporal_id_nesting_flag
	skipProfiles(b, subLayers)
	b.Golomb()           // sps_seq_parameter_set_id
	if b.Golomb() == 3 { // chroma_format_idc
		b.Skip(1)
	}
	return image.Pt(b.Golomb(), b.Golomb())
}

// skipProfiles passes over profile_tier_level (7.3.3).
func skipProfiles(b *heif.Bits, subLayers int) {
	const profileBits, levelBits = 88, 8
	b.Skip(profileBits + levelBits)
	if subLayers == 0 {
		return
	}
	rest := 2 * (8 - subLayers) // reserved bits
	for range subLayers {
		rest += profileBits*b.Read(1) + levelBits*b.Read(1)
	}
	b.Skip(rest)
}

func bigEndian(field []byte) (value int) {
	for _, b := range field {
		value = value<<8 | int(b)
	}
	return value
}
