package meta

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// JPEG markers (T.81 table B.1).
const (
	markerSOF0 = 0xC0
	markerRST0 = 0xD0
	markerSOI  = 0xD8
	markerEOI  = 0xD9
	markerSOS  = 0xDA
)

// embeddedJPEGs yields the JPEG streams in data of an unknown form, from their
// second byte: Minolta and Sony spoil the first. A stream without an end takes
// the rest of the data.
func embeddedJPEGs(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			start := bytes.Index(data, []byte{markerSOI, 0xFF})
			if start < 0 {
				return
			}
			data = data[start:]
			end := 1
			if scan, ok := findScan(data); ok {
				end = findEOI(data, scan)
				if !yield(data[:end]) {
					return
				}
			}
			data = data[end:]
		}
	}
}

// findScan follows the segments after SOI, and returns the offset of SOS.
func findScan(stream []byte) (int, bool) {
	const maxSegments = 64 // more than a real header has; it keeps the search linear
	at := 1
	for range maxSegments {
		if at+4 > len(stream) || stream[at] != 0xFF || stream[at+1] < markerSOF0 {
			break
		}
		if stream[at+1] == markerSOS {
			return at, true
		}
		at += 2 + int(binary.BigEndian.Uint16(stream[at+2:]))
	}
	return 0, false
}

// findEOI returns the offset after the EOI that ends the scans starting at at.
func findEOI(stream []byte, at int) int {
	for ; at+2 <= len(stream); at++ {
		switch marker := stream[at+1]; {
		case stream[at] != 0xFF || marker < markerSOF0 || marker == 0xFF:
		case marker == markerEOI:
			return at + 2
		case (marker < markerRST0 || marker > markerSOI) && at+4 <= len(stream):
			at += 1 + int(binary.BigEndian.Uint16(stream[at+2:]))
		}
	}
	return len(stream)
}

// embeddedEXIF returns the EXIF block of the first JPEG in data that has one.
func embeddedEXIF(data []byte) []byte {
	const signature = "Exif\x00\x00"
	at := bytes.Index(data, []byte(signature))
	if at < 4 || string(data[at-4:at-2]) != "\xFF\xE1" {
		return nil
	}
	end := min(len(data), at-2+int(binary.BigEndian.Uint16(data[at-2:])))
	return data[min(at+len(signature), end):end]
}
