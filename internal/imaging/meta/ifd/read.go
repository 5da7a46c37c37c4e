// Package ifd reads and writes image file directories, the tagged structure
// that TIFF files and EXIF blocks share (TIFF 6.0 section 2, and BigTIFF).
//
// It is our own because no maintained Go library writes these directories or
// says where in the file a value lies.
package ifd

import (
	"encoding/binary"
	"errors"
)

// The reasons why a directory cannot be read.
var (
	ErrOutside = errors.New("a directory lies beyond the end of the data")
	ErrLoop    = errors.New("the directories form a loop")
	ErrOverlap = errors.New("the directories overlap, or have over a million entries")
)

// maxTableBytes bounds the memory that parsed entries take. It is enough for
// tens of thousands of pages.
const maxTableBytes = 20 << 20

// A Reader reads each directory of one structure at most once, so that a walk
// always ends, after work in proportion to the data's length.
type Reader struct {
	Data  []byte
	Order ByteOrder
	First uint64 // the offset of the first directory

	countSize, offsetSize int // 2 and 4 bytes, or 8 and 8 in BigTIFF
	seen                  map[uint64]bool
	tableBytes            int // in the directories read so far
}

// Match reports whether data starts like a TIFF or BigTIFF structure.
func Match(data []byte) bool {
	switch string(data[:min(4, len(data))]) {
	case "II*\x00", "MM\x00*", "II+\x00", "MM\x00+":
		return true
	default:
		return false
	}
}

// Open reads a structure's header.
func Open(data []byte) (*Reader, error) {
	if !Match(data) {
		return nil, errors.New("the TIFF header is missing")
	}
	r := NewReader(data, binary.LittleEndian)
	if data[0] == 'M' {
		r.Order = binary.BigEndian
	}
	if r.Order.Uint16(data[2:]) == '+' {
		r.countSize, r.offsetSize = 8, 8
	}
	if len(data) < 2*r.offsetSize {
		return nil, ErrOutside
	}
	r.First = readUint(r.Order, data[r.offsetSize:2*r.offsetSize])
	return r, nil
}

// NewReader reads classic directories that have no header, as in a maker note.
func NewReader(data []byte, order ByteOrder) *Reader {
	return &Reader{Data: data, Order: order, countSize: 2, offsetSize: 4, seen: map[uint64]bool{}}
}

// A Dir is a directory as it was read.
type Dir struct {
	Fields
	Lost  []Tag  // the entries of an unknown type, or whose values are not in the data
	Cut   bool   // the data ends before the last entry
	Next  uint64 // the offset of the next directory, or 0
	Table []byte // the count, the entries and the next offset, within the data
}

// Slice returns length bytes at offset, if they are all in the data.
func (r *Reader) Slice(offset, length uint64) ([]byte, bool) {
	if size := uint64(len(r.Data)); offset > size || length > size-offset {
		return nil, false
	}
	return r.Data[offset : offset+length : offset+length], true
}

func (r *Reader) entrySize() int { return 4 + 2*r.offsetSize }

// Dir reads as much of the directory at offset as is there.
func (r *Reader) Dir(offset uint64) (Dir, error) {
	head, ok := r.Slice(offset, uint64(r.countSize))
	if !ok {
		return Dir{}, ErrOutside
	}
	if r.seen[offset] {
		return Dir{}, ErrLoop
	}
	r.seen[offset] = true

	start := int(offset) + r.countSize
	stated := readUint(r.Order, head)
	count := int(min(stated, uint64((len(r.Data)-start)/r.entrySize())))
	end := start + count*r.entrySize()
	// Twice the length leaves room for a stray link that reads values as entries.
	if r.tableBytes += end - start; r.tableBytes > min(2*len(r.Data), maxTableBytes) {
		return Dir{}, ErrOverlap
	}

	dir := Dir{Cut: uint64(count) < stated}
	for at := start; at < end; at += r.entrySize() {
		if field, ok := r.field(at); ok {
			dir.Fields = append(dir.Fields, field)
		} else {
			dir.Lost = append(dir.Lost, field.Tag)
		}
	}
	if next, ok := r.Slice(uint64(end), uint64(r.offsetSize)); ok && !dir.Cut {
		dir.Next = readUint(r.Order, next)
		end += r.offsetSize
	}
	dir.Table = r.Data[offset:end]
	return dir, nil
}

// field reads the entry at an offset, and reports whether it is sound.
func (r *Reader) field(at int) (Field, bool) {
	entry := r.Data[at:][:r.entrySize()]
	f := Field{Tag: Tag(r.Order.Uint16(entry)), Type: Type(r.Order.Uint16(entry[2:])), order: r.Order}
	count := readUint(r.Order, entry[4:][:r.offsetSize])
	if f.Tag.IsLink() { // followed whatever it claims to be, as lenient readers do
		count = 1
		if size := f.Type.size(); size < 2 || size > r.offsetSize {
			f.Type = Long
		}
	}
	if f.Type.size() == 0 || count > uint64(len(r.Data)) {
		return f, false
	}
	offset, length := uint64(at+4+r.offsetSize), count*uint64(f.Type.size())
	if length > uint64(r.offsetSize) {
		offset = readUint(r.Order, entry[4+r.offsetSize:])
	}
	value, ok := r.Slice(offset, length)
	f.Value, f.At = value, int(offset)
	return f, ok
}

// Unlink removes the entries with any of the tags from a directory, in the data
// itself. The entries after them move up, so dir is stale afterwards.
func (r *Reader) Unlink(dir Dir, tags map[Tag]bool) {
	rest, kept := dir.Table[r.countSize:], 0
	table := rest[:0]
	for ; len(rest) >= r.entrySize(); rest = rest[r.entrySize():] {
		if !tags[Tag(r.Order.Uint16(rest))] {
			table = append(table, rest[:r.entrySize()]...)
			kept++
		}
	}
	table = append(table, rest...)
	clear(dir.Table[r.countSize+len(table):])
	if r.countSize == 2 {
		r.Order.PutUint16(dir.Table, uint16(kept))
	} else {
		r.Order.PutUint64(dir.Table, uint64(kept))
	}
}
