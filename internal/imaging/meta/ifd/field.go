package ifd

import (
	"encoding/binary"
	"slices"
)

// A ByteOrder is [binary.LittleEndian] or [binary.BigEndian].
type ByteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// A Type is the form of a field's values.
type Type uint16

// The types that callers tell apart.
const (
	Byte      Type = 1
	ASCII     Type = 2
	Short     Type = 3
	Long      Type = 4
	Rational  Type = 5
	Undefined Type = 7
	Offset    Type = 13 // a Long that points at a directory
	Long8     Type = 16
	utf8      Type = 129 // Exif 3.0
)

var typeSizes = [...]uint8{1: 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, Long8: 8, 8, 8, utf8: 1}

// size returns the bytes in one value, or 0 for an unknown type.
func (t Type) size() int {
	if int(t) < len(typeSizes) {
		return int(typeSizes[t])
	}
	return 0
}

// Portable reports whether a field of this type means the same when it is
// copied into another classic TIFF structure.
func (t Type) Portable() bool { return t < Offset || t == utf8 }

// A Field is one entry of a directory. The zero Field has no values.
type Field struct {
	Tag   Tag
	Type  Type
	Value []byte // in the structure's byte order; once read, a part of its data
	At    int    // the offset from which Value was read
	// Pinned makes [Tree.Encode] write Value at At again. It is honoured for
	// one field of a tree.
	Pinned bool

	order ByteOrder
}

// Count returns the number of values.
func (f Field) Count() int { return len(f.Value) / max(1, f.Type.size()) }

// Uint returns value i as an unsigned integer, or 0 if there is no such value.
func (f Field) Uint(i int) uint64 {
	if i >= f.Count() {
		return 0
	}
	size := f.Type.size()
	return readUint(f.order, f.Value[i*size:][:size])
}

// Float returns value i of a rational or integer field, or 0 if there is none.
func (f Field) Float(i int) float64 {
	if f.Type != Rational || i >= f.Count() {
		return float64(f.Uint(i))
	}
	numerator, denominator := f.order.Uint32(f.Value[8*i:]), f.order.Uint32(f.Value[8*i+4:])
	if denominator == 0 {
		return 0
	}
	return float64(numerator) / float64(denominator)
}

func readUint(order ByteOrder, b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(order.Uint16(b))
	case 4:
		return uint64(order.Uint32(b))
	default:
		return order.Uint64(b)
	}
}

// Fields are the entries of one directory.
type Fields []Field

// Get returns the first field with the tag, or the zero Field.
func (fs Fields) Get(tag Tag) Field {
	if i := slices.IndexFunc(fs, func(f Field) bool { return f.Tag == tag }); i >= 0 {
		return fs[i]
	}
	return Field{}
}

// Has reports whether a field with the tag has a value.
func (fs Fields) Has(tag Tag) bool { return fs.Get(tag).Count() > 0 }

// Uint returns the tag's first value, or fallback if it has none.
func (fs Fields) Uint(tag Tag, fallback uint64) uint64 {
	if f := fs.Get(tag); f.Count() > 0 {
		return f.Uint(0)
	}
	return fallback
}
