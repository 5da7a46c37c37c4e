package png

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
)

// The bytes around a chunk's data (§5.3): its length and type, and its CRC.
const (
	chunkHead = 8
	chunkTail = 4
)

// A chunk is a whole chunk as the file holds it, or as much as is left of it.
type chunk []byte

// nextChunk returns the chunk at the start of data, which it may use up.
func nextChunk(data []byte) chunk {
	if len(data) < chunkHead {
		return data
	}
	return data[:min(chunkHead+chunk(data).length()+chunkTail, len(data))]
}

// chunks yields all of a file after its signature, with each chunk's offset.
func chunks(file []byte) iter.Seq2[int, chunk] {
	return func(yield func(int, chunk) bool) {
		for at := len(signature); at < len(file); {
			c := nextChunk(file[at:])
			if !yield(at, c) {
				return
			}
			at += len(c)
		}
	}
}

func (c chunk) length() int { return int(binary.BigEndian.Uint32(c)) }

// kind returns the chunk type, or "" if the file ends before it.
func (c chunk) kind() string {
	if len(c) < chunkHead {
		return ""
	}
	return string(c[4:chunkHead])
}

// data returns what there is of the data of a chunk that has a kind.
func (c chunk) data() []byte { return c[chunkHead:min(chunkHead+c.length(), len(c))] }

// whole reports whether the file holds the chunk to its end.
func (c chunk) whole() bool {
	return len(c) >= chunkHead && len(c) == chunkHead+c.length()+chunkTail
}

// intact reports whether the chunk is whole and agrees with its CRC.
func (c chunk) intact() bool {
	end := len(c) - chunkTail
	return c.whole() && crc32.ChecksumIEEE(c[4:end]) == binary.BigEndian.Uint32(c[end:])
}

// appendChunk appends a chunk whose data is the parts joined.
func appendChunk(dst []byte, kind string, parts ...[]byte) []byte {
	start := len(dst)
	dst = append(append(dst, 0, 0, 0, 0), kind...)
	for _, part := range parts {
		dst = append(dst, part...)
	}
	binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-chunkHead))
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start+4:]))
}

// uint32s returns numbers as a chunk stores them.
func uint32s(values ...int) []byte {
	var data []byte
	for _, v := range values {
		data = binary.BigEndian.AppendUint32(data, uint32(v))
	}
	return data
}

// uint32At returns the nth four-byte number of data.
func uint32At(data []byte, n int) int { return int(binary.BigEndian.Uint32(data[4*n:])) }
