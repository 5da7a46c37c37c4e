package png

import (
	"encoding/binary"
	"fmt"

	"satchel/internal/imaging/simd"
)

// A filterType says how each byte of a scanline is predicted (§9.2) from its
// neighbours: a to the left, b above, and c above a.
type filterType uint8

const (
	filterNone filterType = iota
	filterSub
	filterUp
	filterAverage
	filterPaeth
)

// A rowPair is a scanline and the one above it. Both start with one pixel of
// zeros, so that the first pixel has neighbours like any other.
type rowPair struct {
	current, above []byte
	step           int // bytes a pixel
}

func newRowPair(rowBytes, step int) rowPair {
	return rowPair{current: make([]byte, step+rowBytes), above: make([]byte, step+rowBytes), step: step}
}

// row returns the current scanline.
func (p *rowPair) row() []byte { return p.current[p.step:] }

// descend makes the current scanline the one above.
func (p *rowPair) descend() { p.current, p.above = p.above, p.current }

// An unfilterer reconstructs scanlines from the top down.
type unfilterer struct{ rowPair }

func newUnfilterer(rowBytes, step int) *unfilterer { return &unfilterer{newRowPair(rowBytes, step)} }

// advance reconstructs the next scanline from its filtered bytes.
func (u *unfilterer) advance(filter filterType, src []byte) error {
	u.descend()
	switch filter {
	case filterNone:
		copy(u.row(), src)
	case filterSub:
		undoSub(u.current, src, u.step)
	case filterUp:
		undoUp(u.row(), src, u.above[u.step:])
	case filterAverage:
		undoAverage(u.current, src, u.above, u.step)
	case filterPaeth:
		undoPaeth(u.current, src, u.above, u.step)
	default:
		return fmt.Errorf("the PNG pixel data is damaged: unknown filter type %d", filter)
	}
	return nil
}

// Masks for working on the eight bytes of a word at once.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func load(p []byte) uint64     { return binary.LittleEndian.Uint64(p) }
func store(p []byte, v uint64) { binary.LittleEndian.PutUint64(p, v) }

// addBytes adds each pair of bytes, modulo 256.
func addBytes(x, y uint64) uint64 { return (x&^highBits + y&^highBits) ^ (x^y)&highBits }

// meanBytes averages each pair of bytes, rounding down.
func meanBytes(x, y uint64) uint64 { return x&y + (x^y)&^lowBits>>1 }

func undoUp(dst, src, above []byte) {
	i := 0
	for ; i+8 <= len(src); i += 8 {
		store(dst[i:i+8], addBytes(load(src[i:i+8]), load(above[i:i+8])))
	}
	for ; i < len(src); i++ {
		dst[i] = src[i] + above[i]
	}
}

// In the functions below, row and above start one pixel before src. Those that
// work on words write past each pixel, where the next pixel then overwrites it.

func undoSub(row, src []byte, step int) {
	i, dst := 0, row[step:]
	for a := uint64(0); i+8 <= len(src); i += step {
		a = addBytes(load(src[i:i+8]), a)
		store(dst[i:i+8], a)
	}
	for ; i < len(src); i++ {
		dst[i] = src[i] + row[i]
	}
}

func undoAverage(row, src, above []byte, step int) {
	i, dst, b := 0, row[step:], above[step:]
	for a := uint64(0); i+8 <= len(src); i += step {
		a = addBytes(load(src[i:i+8]), meanBytes(a, load(b[i:i+8])))
		store(dst[i:i+8], a)
	}
	for ; i < len(src); i++ {
		dst[i] = src[i] + uint8((int(row[i])+int(b[i]))/2)
	}
}

func undoPaeth(row, src, above []byte, step int) {
	n := len(src)
	dst, a, b, c := row[step:][:n], row[:n], above[step:][:n], above[:n]
	done := 0
	if simd.AVX2 && n >= 8 {
		done = undoPaethAVX2(dst, src, b, step)
	}
	for i := done; i < n; i++ {
		dst[i] = src[i] + paeth(a[i], b[i], c[i])
	}
}

// paeth returns whichever of a, b and c is nearest to a+b-c (§9.4). The choice
// depends only on where 3c-a-b lies relative to a and b, which needs no branch.
func paeth(a8, b8, c8 uint8) uint8 {
	a, b, c := int32(a8), int32(b8), int32(c8)
	low, high, pivot := min(a, b), max(a, b), 3*c-a-b
	c ^= (c ^ low) &^ ((pivot - high) >> 31)
	c ^= (c ^ high) &^ ((low - pivot) >> 31)
	return uint8(c)
}
