package webp

import (
	"encoding/binary"
	"iter"
)

// The chunk identifiers of RFC 9649, sections 2.5 to 2.7.
const (
	idLossy     = "VP8 "
	idLossless  = "VP8L"
	idExtended  = "VP8X"
	idAlpha     = "ALPH"
	idAnimation = "ANIM"
	idFrame     = "ANMF"
	idICC       = "ICCP"
	idEXIF      = "EXIF"
	idXMP       = "XMP "
)

// The flags of a VP8X chunk.
const (
	flagAnimation = 1 << (iota + 1)
	flagXMP
	flagEXIF
	flagAlpha
	flagICC
)

// The flags of an ANMF chunk.
const (
	flagDispose = 1 << iota
	flagNoBlend
)

// The sizes of the fixed parts, in bytes.
const (
	fileHeaderSize  = 12
	chunkHeaderSize = 8
	extendedSize    = 10
	animationSize   = 6
	frameHeaderSize = 16
)

// A chunk is a RIFF chunk (section 2.3).
type chunk struct {
	id   string
	data []byte
	cut  bool // data is shorter than the chunk's header says
}

// body returns the chunks' part of a file, without any bytes that trail it,
// and whether it is shorter than the file's header says.
func body(file []byte) (data []byte, cut bool) {
	end := chunkHeaderSize + int64(binary.LittleEndian.Uint32(file[4:]))
	if end > int64(len(file)) {
		// Some writers count a final padding byte and then leave it out.
		lacksOnlyPadding := len(file)%2 == 1 && end == int64(len(file))+1
		return file[fileHeaderSize:], !lacksOnlyPadding
	}
	return file[fileHeaderSize:max(end, fileHeaderSize)], false
}

// chunks yields the chunks in data, which they share.
func chunks(data []byte) iter.Seq[chunk] {
	return func(yield func(chunk) bool) {
		for rest := data; len(rest) >= chunkHeaderSize; {
			id, size := string(rest[:4]), int64(binary.LittleEndian.Uint32(rest[4:]))
			rest = rest[chunkHeaderSize:]
			left := int64(len(rest))
			if !yield(chunk{id: id, data: rest[:min(size, left)], cut: size > left}) {
				return
			}
			rest = rest[min(size+size%2, left):]
		}
	}
}

// appendChunks appends each chunk with its header and padding.
func appendChunks(b []byte, list ...chunk) []byte {
	for _, c := range list {
		b = append(b, c.id...)
		b = binary.LittleEndian.AppendUint32(b, uint32(len(c.data)))
		b = append(b, c.data...)
		if len(c.data)%2 == 1 {
			b = append(b, 0)
		}
	}
	return b
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func appendUint24(b []byte, values ...int) []byte {
	for _, v := range values {
		b = append(b, byte(v), byte(v>>8), byte(v>>16))
	}
	return b
}
