package tiff

import "encoding/binary"

// TIFF's LZW (section 13) widens its codes one step earlier than GIF's, so
// compress/lzw cannot write it.
const (
	lzwClear    = 256
	lzwEnd      = 257
	lzwFirst    = 258
	lzwFull     = 4094
	lzwMinWidth = 9
	lzwCodeBits = 12
	lzwHashBits = 14
)

// An lzwEncoder codes strips, one at a time.
type lzwEncoder struct {
	// table is a hash table of the known strings. An entry holds a prefix's code,
	// a byte, and then the code of the two together. It is zero when free.
	table [1 << lzwHashBits]uint32
	next  uint32 // the code of the next new string
	width uint

	out     []byte
	pending uint64
	count   uint // of pending bits
}

// encode appends the coding of data, which is not empty, to out.
func (e *lzwEncoder) encode(out, data []byte) []byte {
	e.out, e.count, e.width = out, 0, lzwMinWidth
	e.restart()
	prefix := uint32(data[0])
	for _, b := range data[1:] {
		key := prefix<<8 | uint32(b)
		slot := key * 0x9E3779B1 >> (32 - lzwHashBits)
		for e.table[slot] != 0 && e.table[slot]>>lzwCodeBits != key {
			slot = (slot + 1) % uint32(len(e.table))
		}
		if entry := e.table[slot]; entry != 0 {
			prefix = entry % (1 << lzwCodeBits)
			continue
		}
		e.put(prefix)
		e.table[slot] = key<<lzwCodeBits | e.next
		e.advance()
		prefix = uint32(b)
	}
	e.put(prefix)
	e.advance() // as the reader will
	e.put(lzwEnd)
	e.pending, e.count = e.pending<<7, e.count+7
	for ; e.count >= 8; e.count -= 8 {
		e.out = append(e.out, byte(e.pending>>(e.count-8)))
	}
	return e.out
}

func (e *lzwEncoder) put(code uint32) {
	e.pending = e.pending<<e.width | uint64(code)
	if e.count += e.width; e.count >= 32 {
		e.count -= 32
		e.out = binary.BigEndian.AppendUint32(e.out, uint32(e.pending>>e.count))
	}
}

func (e *lzwEncoder) advance() {
	switch e.next++; e.next {
	case lzwFull:
		e.restart()
	case 1 << e.width:
		e.width++
	}
}

func (e *lzwEncoder) restart() {
	e.put(lzwClear)
	clear(e.table[:])
	e.next, e.width = lzwFirst, lzwMinWidth
}
