package ifd

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Sizes in a classic structure.
const (
	headerSize = 8
	entrySize  = 12
	slotSize   = 4 // the most that an entry holds itself
)

// A Tree is a directory to be written, with all that it points at.
// Its fields must be in its byte order.
type Tree struct {
	Order ByteOrder
	Fields
	Next *Tree

	subs  map[Tag]*Tree
	blobs map[Tag][]byte
}

// NewTree returns an empty directory.
func NewTree(order ByteOrder) *Tree {
	return &Tree{Order: order, subs: map[Tag]*Tree{}, blobs: map[Tag][]byte{}}
}

// Delete removes the fields with the tags.
func (t *Tree) Delete(tags ...Tag) {
	t.Fields = slices.DeleteFunc(t.Fields, func(f Field) bool { return slices.Contains(tags, f.Tag) })
	for _, tag := range tags {
		delete(t.subs, tag)
		delete(t.blobs, tag)
	}
}

// SetBytes sets a field to values that are already encoded.
func (t *Tree) SetBytes(tag Tag, typ Type, value []byte) {
	t.Delete(tag)
	t.Fields = append(t.Fields, Field{Tag: tag, Type: typ, Value: value, order: t.Order})
}

// Set sets a Short, Long or Rational field. A Rational takes two numbers a value.
func (t *Tree) Set(tag Tag, typ Type, numbers ...int) {
	var value []byte
	for _, n := range numbers {
		if typ == Short {
			value = t.Order.AppendUint16(value, uint16(n))
		} else {
			value = t.Order.AppendUint32(value, uint32(n))
		}
	}
	t.SetBytes(tag, typ, value)
}

// SetSub makes a field point at another directory.
func (t *Tree) SetSub(tag Tag, sub *Tree) {
	t.Set(tag, Long, 0)
	t.subs[tag] = sub
}

// Sub returns the directory that a field points at, or else a detached empty one.
func (t *Tree) Sub(tag Tag) *Tree {
	if sub := t.subs[tag]; sub != nil {
		return sub
	}
	return NewTree(t.Order)
}

// SetBlob makes a field point at bytes.
func (t *Tree) SetBlob(tag Tag, blob []byte) {
	t.Set(tag, Long, 0)
	t.blobs[tag] = blob
}

// Encode returns the tree as the part of a classic structure that begins at the
// even offset start. At 0 that includes the header; elsewhere the directory
// comes first. It links to t.Next, or else to the offset next. The result's
// length is even, and does not depend on next or on the numbers in the fields.
func (t *Tree) Encode(start, next int) []byte {
	e := encoder{start: start}
	if start > 0 {
		e.dir(t, next)
		return e.out
	}
	e.out = make([]byte, headerSize)
	e.reserve(t)
	first := e.dir(t, next)
	copy(e.out, "II*\x00")
	if t.Order == binary.BigEndian {
		copy(e.out, "MM\x00*")
	}
	t.Order.PutUint32(e.out[4:], uint32(first))
	return e.out
}

// An encoder hands out the space before a pinned value first, then that after it.
type encoder struct {
	out              []byte
	start            int // the offset of out[0]
	gapStart, gapEnd int // the free space before the pinned value
}

// reserve sets aside the place of the tree's pinned value.
func (e *encoder) reserve(t *Tree) {
	for _, f := range t.Fields {
		if f.Pinned && e.gapEnd == 0 && f.At >= headerSize {
			e.gapStart, e.gapEnd = headerSize, f.At
			e.out = make([]byte, even(f.At+len(f.Value)))
		}
		if sub := t.subs[f.Tag]; sub != nil {
			e.reserve(sub)
		}
	}
}

func even(n int) int { return n + n&1 }

// allocate returns the offset of n free bytes.
func (e *encoder) allocate(n int) int {
	n = even(n)
	if n <= e.gapEnd-e.gapStart {
		e.gapStart += n
		return e.gapStart - n
	}
	e.out = append(e.out, make([]byte, n)...)
	return e.start + len(e.out) - n
}

func (e *encoder) write(at int, b []byte) int {
	copy(e.out[at-e.start:], b)
	return at
}

func (e *encoder) place(b []byte) int { return e.write(e.allocate(len(b)), b) }

// dir writes a directory and returns its offset.
func (e *encoder) dir(t *Tree, next int) int {
	fields := slices.Clone(t.Fields)
	slices.SortStableFunc(fields, func(a, b Field) int { return cmp.Compare(a.Tag, b.Tag) })
	fields = slices.CompactFunc(fields, func(a, b Field) bool { return a.Tag == b.Tag })

	at := e.allocate(2 + len(fields)*entrySize + slotSize)
	table := t.Order.AppendUint16(nil, uint16(len(fields)))
	for _, f := range fields {
		table = t.Order.AppendUint16(table, uint16(f.Tag))
		table = t.Order.AppendUint16(table, uint16(f.Type))
		table = t.Order.AppendUint32(table, uint32(f.Count()))
		table = append(table, e.slot(t, f)...)
	}
	if t.Next != nil {
		next = e.dir(t.Next, 0)
	}
	return e.write(at, t.Order.AppendUint32(table, uint32(next)))
}

// slot writes what a field points at, and returns the last four bytes of its entry.
func (e *encoder) slot(t *Tree, f Field) []byte {
	slot := make([]byte, slotSize)
	var offset int
	switch {
	case t.subs[f.Tag] != nil:
		offset = e.dir(t.subs[f.Tag], 0)
	case t.blobs[f.Tag] != nil:
		offset = e.place(t.blobs[f.Tag])
	case len(f.Value) <= slotSize:
		copy(slot, f.Value)
		return slot
	case f.Pinned && e.gapEnd > 0 && f.At == e.gapEnd:
		offset = e.write(f.At, f.Value)
	default:
		offset = e.place(f.Value)
	}
	t.Order.PutUint32(slot, uint32(offset))
	return slot
}
