// Package segment splits a JPEG file into its marker segments, and builds them
// (ITU-T T.81, B.1).
package segment

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"satchel/internal/imaging/codec"
)

// A Marker is the byte after 0xFF that says what a segment is (Table B.1).
type Marker uint8

// The markers.
const (
	TEM   Marker = 0x01 // for temporary use
	SOF0  Marker = 0xc0 // start of a baseline frame
	SOF1  Marker = 0xc1 // start of an extended sequential frame
	SOF2  Marker = 0xc2 // start of a progressive frame
	SOF3  Marker = 0xc3 // start of a lossless frame
	DHT   Marker = 0xc4 // define Huffman tables
	SOF5  Marker = 0xc5 // first of the differential frames
	SOF7  Marker = 0xc7 // last of them
	SOF9  Marker = 0xc9 // first of the markers of arithmetic coding
	DAC   Marker = 0xcc // define arithmetic conditioning
	SOF15 Marker = 0xcf // last of them
	RST0  Marker = 0xd0 // first of the eight restart markers
	RST7  Marker = 0xd7 // last of them
	SOI   Marker = 0xd8 // start of image
	EOI   Marker = 0xd9 // end of image
	SOS   Marker = 0xda // start of scan
	DQT   Marker = 0xdb // define quantisation tables
	DRI   Marker = 0xdd // define restart interval
	DHP   Marker = 0xde // define hierarchical progression
	APP0  Marker = 0xe0 // first of the sixteen application segments
	SOF55 Marker = 0xf7 // start of a JPEG-LS frame (ITU-T T.87)
	COM   Marker = 0xfe // comment
)

// Restart returns the marker that follows the restart interval with the given index.
func Restart(index int) Marker { return RST0 + Marker(index%8) }

func (m Marker) isRestart() bool { return RST0 <= m && m <= RST7 }

// Signature starts every JPEG file: SOI and the first byte of the next marker.
const Signature = "\xff\xd8\xff"

// MaxBody is the most bytes that a segment can hold.
const MaxBody = 1<<16 - 1 - 2

// A Segment is a marker and its parameters. Its slices point into the file.
type Segment struct {
	Marker Marker
	Body   []byte
	Coded  []byte // after SOS, the entropy-coded segments with their restart markers
}

// A Scanner reads the segments of one image.
type Scanner struct {
	rest []byte
	err  error
}

// NewScanner returns a Scanner for data that starts with SOI.
func NewScanner(data []byte) *Scanner { return &Scanner{rest: data[min(2, len(data)):]} }

// All yields the segments up to the end of the image. Like other readers, it
// skips stray bytes between them.
func (s *Scanner) All(yield func(Segment) bool) {
	for {
		s.rest = s.rest[nextMarker(s.rest):]
		if len(s.rest) == 0 {
			s.err = fmt.Errorf("%w: it has no end marker", codec.ErrTruncated)
			return
		}
		marker := Marker(s.rest[1])
		if marker == SOI {
			s.err = fmt.Errorf("%w: another image starts before its end", codec.ErrTruncated)
			return
		}
		s.rest = s.rest[2:]
		if marker == EOI {
			return
		}
		if marker == TEM || marker.isRestart() {
			continue
		}
		segment := Segment{Marker: marker}
		if segment.Body, s.err = s.body(marker); s.err != nil {
			return
		}
		if marker == SOS {
			segment.Coded = s.coded()
		}
		if !yield(segment) {
			return
		}
	}
}

// Err returns why All stopped before the end marker, if it did.
func (s *Scanner) Err() error { return s.err }

// Rest returns what has not been read.
func (s *Scanner) Rest() []byte { return s.rest }

func (s *Scanner) body(marker Marker) ([]byte, error) {
	if len(s.rest) < 2 || int(binary.BigEndian.Uint16(s.rest)) > len(s.rest) {
		return nil, fmt.Errorf("%w inside segment FF%02X", codec.ErrTruncated, uint8(marker))
	}
	length := max(2, binary.BigEndian.Uint16(s.rest)) // the length counts itself
	body := s.rest[2:length:length]
	s.rest = s.rest[length:]
	return body, nil
}

func (s *Scanner) coded() []byte {
	end := nextMarker(s.rest)
	for end < len(s.rest) && Marker(s.rest[end+1]).isRestart() {
		end += 2 + nextMarker(s.rest[end+2:])
	}
	coded := s.rest[:end:end]
	s.rest = s.rest[end:]
	return coded
}

// nextMarker returns the offset of the first marker, or the length of data.
// A marker's second byte is neither a stuffed zero nor fill (B.1.1.2).
func nextMarker(data []byte) int {
	for at := 0; ; at++ {
		i := bytes.IndexByte(data[at:], 0xff)
		if at += i; i < 0 || at+1 == len(data) {
			return len(data)
		}
		if next := data[at+1]; next != 0 && next != 0xff {
			return at
		}
	}
}

// Intervals cuts a scan's coded data at its restart markers into n entropy-coded
// segments (B.2.1).
func Intervals(coded []byte, n int) ([][]byte, error) {
	var intervals [][]byte
	for {
		end := nextMarker(coded)
		intervals = append(intervals, coded[:end])
		switch {
		case len(intervals) == n:
			return intervals, nil
		case end == len(coded):
			return nil, fmt.Errorf("%w: a scan has %d of its %d restart intervals", codec.ErrTruncated, len(intervals), n)
		case Marker(coded[end+1]) != Restart(len(intervals)-1):
			return nil, fmt.Errorf("restart marker %d is missing or out of order", len(intervals))
		}
		coded = coded[end+2:]
	}
}

// AppendMarker appends a marker that stands alone.
func AppendMarker(dst []byte, marker Marker) []byte { return append(dst, 0xff, byte(marker)) }

// Append appends a segment whose body, of at most [MaxBody] bytes, is given in pieces.
func Append(dst []byte, marker Marker, body ...[]byte) []byte {
	start := len(dst) + 2
	dst = append(AppendMarker(dst, marker), 0, 0)
	for _, piece := range body {
		dst = append(dst, piece...)
	}
	binary.BigEndian.PutUint16(dst[start:], uint16(len(dst)-start))
	return dst
}
