package heic

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/heif"
)

// Sections cited here and in sps.go are those of ITU-T H.265.

// Offsets in the decoder configuration record (ISO/IEC 14496-15 8.3.2.1).
const chromaFormatAt, lengthSizeAt, arraysAt = 16, 21, 22

// units yields the NAL units of a stream's configuration and then of its
// picture, and stops after an error.
func units(s heif.Stream) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		rest := s.Config
		take := func(n int) (field []byte, ok bool) {
			if n > len(rest) {
				yield(nil, fmt.Errorf("in the HEVC data: %w", codec.ErrTruncated))
				return nil, false
			}
			field, rest = rest[:n], rest[n:]
			return field, true
		}
		unit := func(lengthSize int) bool {
			field, ok := take(lengthSize)
			if ok {
				field, ok = take(bigEndian(field))
			}
			return ok && yield(field, nil)
		}
		header, ok := take(arraysAt + 1)
		if !ok {
			return
		}
		for range header[arraysAt] {
			array, ok := take(3)
			for n := 0; ok && n < bigEndian(array[1:]); n++ {
				ok = unit(2)
			}
			if !ok {
				return
			}
		}
		for rest = s.Samples[0].Data; ok && len(rest) > 0; {
			ok = unit(int(header[lengthSizeAt]&3) + 1)
		}
	}
}

func bigEndian(field []byte) (value int) {
	for _, b := range field {
		value = value<<8 | int(b)
	}
	return value
}

// checkStream finds what libheif lets pass: a size beyond the container's, and
// data that is cut short or overwritten with zeros, which libde265 would conceal.
func checkStream(s heif.Stream) error {
	const tolerablePadding = 4
	for unit, err := range units(s) {
		if err != nil {
			return err
		}
		// Escaping keeps three zeros out of a unit (7.4.2), though a writer may add some.
		if len(unit) == 0 || bytes.Contains(unit, make([]byte, tolerablePadding+1)) {
			return errors.New("part of the HEVC data is zeros")
		}
		if parameters, ok := readSPS(unit); ok {
			if err := s.CheckCodedSize(parameters.size); err != nil {
				return err
			}
		}
	}
	return nil
}

// codedColour returns what a stream says about its colour.
func codedColour(s heif.Stream) *heif.NCLX {
	for unit, err := range units(s) {
		if parameters, ok := readSPS(unit); ok && err == nil {
			return parameters.colour
		}
	}
	return heif.Unprofiled(true)
}
