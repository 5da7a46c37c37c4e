package heif

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
)

// A box is the unit of which the file is made (ISOBMFF 4.2).
type box struct {
	kind  string
	body  []byte
	start int  // where its header is, in its parent's body
	cut   bool // the body is shorter than the header says
}

// boxes yields the boxes in data, and stops at bytes that are not one.
func boxes(data []byte) iter.Seq[box] {
	return func(yield func(box) bool) {
		r := reader{rest: data}
		for len(r.rest) > 0 {
			left := len(r.rest)
			size, kind := r.uint(4), r.kind()
			switch size {
			case 0:
				size = uint64(left)
			case 1:
				size = r.uint(8)
			}
			header := uint64(left - len(r.rest))
			if r.short || size < header {
				return
			}
			body := r.bytes(int(min(size, uint64(left)) - header))
			if !yield(box{kind: kind, body: body, start: len(data) - left, cut: size > uint64(left)}) {
				return
			}
		}
	}
}

// find returns the body of the first box along a path of kinds, or nil.
func find(data []byte, path ...string) []byte {
	if len(path) == 0 {
		return data
	}
	for b := range boxes(data) {
		if b.kind == path[0] {
			return find(b.body, path[1:]...)
		}
	}
	return nil
}

// A reader takes big-endian fields from a box. Past the end it gives zeros and
// sets short, so that a run of fields needs one check.
type reader struct {
	rest  []byte
	short bool
}

// fullBox starts reading a box that opens with a version and flags.
func fullBox(body []byte) (r *reader, version, flags int) {
	r = &reader{rest: body}
	return r, r.int(1), r.int(3)
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.short = nil, true
		return nil
	}
	field := r.rest[:n:n]
	r.rest = r.rest[n:]
	return field
}

func (r *reader) uint(size int) (value uint64) {
	for _, b := range r.bytes(size) {
		value = value<<8 | uint64(b)
	}
	return value
}

// int reads an unsigned field of at most four bytes.
func (r *reader) int(size int) int { return int(r.uint(size)) }

func (r *reader) kind() string { return string(r.bytes(4)) }

// text reads a string that ends with a zero byte or with the box.
func (r *reader) text() string {
	text, rest, _ := bytes.Cut(r.rest, []byte{0})
	r.rest = rest
	return string(text)
}

// check returns an error if a read went past the end of the named box.
func (r *reader) check(kind string) error {
	if r.short {
		return fmt.Errorf("the %s box is missing or too short", kind)
	}
	return nil
}

// widened returns the size of a field that doubles in a box's later versions.
func widened(size int, later bool) int {
	if later {
		return 2 * size
	}
	return size
}

// newBox encodes a box. Its fields are strings, and integers of fixed size or
// slices of them.
func newBox(kind string, fields ...any) []byte {
	encoded := pack(append([]any{uint32(0), kind}, fields...)...)
	binary.BigEndian.PutUint32(encoded, uint32(len(encoded)))
	return encoded
}

// newFullBox is like newBox for a box that opens with a version and flags.
func newFullBox(kind string, version, flags int, fields ...any) []byte {
	return newBox(kind, uint32(version<<24|flags), pack(fields...))
}

func pack(fields ...any) (packed []byte) {
	for _, field := range fields {
		if text, ok := field.(string); ok {
			field = []byte(text)
		}
		var err error
		if packed, err = binary.Append(packed, binary.BigEndian, field); err != nil {
			panic(err) // a field's type has no fixed size
		}
	}
	return packed
}
