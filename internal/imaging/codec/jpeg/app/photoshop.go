package app

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// The Photoshop image resources that hold metadata.
const (
	iptcResource  = 0x0404
	exifResource  = 0x0422
	exif3Resource = 0x0423
	xmpResource   = 0x0424
)

// resources yields Photoshop's image resources by their ids, up to the first
// that is damaged. Each has a signature, an id, a name and a size; the name and
// the contents are padded to even lengths.
func resources(data []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for len(data) > 6 && bytes.HasPrefix(data, []byte("8BIM")) {
			start := 6 + (int(data[6])+2)&^1 + 4
			if start > len(data) {
				return
			}
			size := uint64(binary.BigEndian.Uint32(data[start-4:]))
			if size > uint64(len(data)-start) {
				return
			}
			end := start + int(size)
			if !yield(binary.BigEndian.Uint16(data[4:]), data[start:end:end]) {
				return
			}
			data = data[min(end+end%2, len(data)):]
		}
	}
}
