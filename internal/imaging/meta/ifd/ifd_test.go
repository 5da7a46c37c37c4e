package ifd_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"testing"

	"satchel/internal/imaging/meta/ifd"
)

func first(t *testing.T, data []byte) (*ifd.Reader, ifd.Dir) {
	t.Helper()
	r, err := ifd.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	dir, err := r.Dir(r.First)
	if err != nil {
		t.Fatal(err)
	}
	return r, dir
}

func TestFieldsReadBackAroundAPinnedValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		tree := ifd.NewTree([]ifd.ByteOrder{binary.LittleEndian, binary.BigEndian}[i%2])
		pinned := ifd.Field{Tag: 1000, Type: ifd.Undefined, Value: []byte("stays put"), At: 8 + random.IntN(400), Pinned: true}
		tree.Fields = append(tree.Fields, pinned)
		for n := range random.IntN(12) {
			tree.SetBytes(ifd.Tag(random.IntN(999)), ifd.Byte, bytes.Repeat([]byte{byte(n + 1)}, random.IntN(40)))
		}
		_, dir := first(t, tree.Encode(0, 0))
		if at := dir.Get(pinned.Tag).At; at != pinned.At || len(dir.Fields) != len(tree.Fields) {
			t.Fatalf("%d of %d fields, and the pinned one at %d for %d", len(dir.Fields), len(tree.Fields), at, pinned.At)
		}
		for j, f := range dir.Fields {
			if !bytes.Equal(f.Value, tree.Get(f.Tag).Value) || f.At%2 != 0 && f.Tag != pinned.Tag || j > 0 && f.Tag <= dir.Fields[j-1].Tag {
				t.Fatalf("field %d is %+v", j, f)
			}
		}
	}
}

func TestUnlink(t *testing.T) {
	classic := ifd.NewTree(binary.BigEndian)
	classic.Set(1, ifd.Short, 7)
	classic.Set(2, ifd.Short, 9)
	big := "II+\x00\x08\x00\x00\x00" + "\x10\x00\x00\x00\x00\x00\x00\x00" + "\x02\x00\x00\x00\x00\x00\x00\x00" +
		"\x01\x00\x03\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x07\x00\x00\x00\x00\x00\x00\x00" +
		"\x02\x00\x10\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x09\x00\x00\x00\x00\x00\x00\x00" +
		"\x64\x00\x00\x00\x00\x00\x00\x00"
	for _, data := range [][]byte{classic.Encode(0, 100), []byte(big)} {
		r, dir := first(t, data)
		r.Unlink(dir, map[ifd.Tag]bool{1: true})
		if _, dir = first(t, data); len(dir.Fields) != 1 || dir.Uint(2, 0) != 9 || dir.Next != 100 || bytes.Contains(data, []byte{7}) {
			t.Errorf("left %+v", dir)
		}
	}
}

func TestEveryWalkEnds(t *testing.T) {
	r, _ := first(t, append([]byte("MM\x00*\x00\x00\x00\x08"), bytes.Repeat([]byte{0xFF}, 1000)...))
	if _, err := r.Dir(r.First); !errors.Is(err, ifd.ErrLoop) {
		t.Errorf("reading again: %v", err)
	}
	if _, err := r.Dir(1 << 63); !errors.Is(err, ifd.ErrOutside) {
		t.Errorf("reading outside: %v", err)
	}
	_, _ = r.Dir(10)
	if _, err := r.Dir(12); !errors.Is(err, ifd.ErrOverlap) {
		t.Errorf("reading the same bytes a third time: %v", err)
	}
}
