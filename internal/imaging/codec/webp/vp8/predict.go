package vp8

import (
	"encoding/binary"
	"math/bits"
)

// Whole squares are predicted in columns of this many samples.
const columnWidth = 8

const everyByte = 0x0101010101010101

// predict fills a square with its prediction (section 12.2).
func (c *cursor) predict(s square, m mode) {
	var line uint64
	if m == modeDC {
		line = everyByte * uint64(c.mean(s))
	}
	for at := s.at; at < s.at+s.size; at += columnWidth {
		switch m {
		case modeTM:
			trueMotion(&c.canvas, at, s.left, s.size)
		case modeHE:
			for row := 0; row < s.size*canvasStride; row += canvasStride {
				binary.LittleEndian.PutUint64(c.canvas[at+row:], everyByte*uint64(c.canvas[s.left+row]))
			}
		case modeVE:
			line = binary.LittleEndian.Uint64(c.canvas[at-canvasStride:])
			fallthrough
		default:
			for row := 0; row < s.size*canvasStride; row += canvasStride {
				binary.LittleEndian.PutUint64(c.canvas[at+row:], line)
			}
		}
	}
}

// mean averages the samples above and to the left that lie inside the frame.
func (c *cursor) mean(s square) uint8 {
	sum, count := uint(0), uint(0)
	if c.y > 0 {
		for _, v := range c.canvas[s.at-canvasStride:][:s.size] {
			sum += uint(v)
		}
		count += uint(s.size)
	}
	if c.x > 0 {
		for row := range s.size {
			sum += uint(c.canvas[s.left+row*canvasStride])
		}
		count += uint(s.size)
	}
	if count == 0 {
		return 128
	}
	return uint8((sum + count/2) >> bits.TrailingZeros(count))
}

// trueMotionGo predicts one column with modeTM.
func trueMotionGo(c *canvas, at, left, rows int) {
	above := [columnWidth]uint8(c[at-canvasStride:])
	corner := int(c[left-canvasStride])
	for row := 0; row < rows*canvasStride; row += canvasStride {
		line, slope := (*[columnWidth]uint8)(c[at+row:]), int(c[left+row])-corner
		for x, v := range &above {
			line[x] = clampByte(int(v) + slope)
		}
	}
}

// An edge is the samples around a block, in one line from bottom left to top
// right, with both ends repeated:
//
//	5  6 7 8 9 10 11 12 13 14
//	4  . . . .
//	3  . . . .
//	2  . . . .
//	1  . . . .
//	0
type edge [16]uint8

const edgeCorner = 5

func (e *edge) load(c *canvas, at int) {
	around := (*[4*canvasStride + 1]uint8)(c[at-canvasStride-1:])
	for y := range 5 {
		e[edgeCorner-y] = around[y*canvasStride]
	}
	*(*[8]uint8)(e[edgeCorner+1:]) = [8]uint8(around[1:])
	e[0], e[14] = around[4*canvasStride], around[8]
}

// A smoothed edge has at i the weighted mean of the three samples around i, and
// at mid+i the mean of sample i and the next.
type smoothed [32]uint8

const mid = 16

func (s *smoothed) load(e *edge) {
	s[mid] = e[0]
	for i := 1; i < 14; i++ {
		pair := uint(e[i]) + uint(e[i+1])
		s[i] = uint8((uint(e[i-1]) + uint(e[i]) + pair + 2) >> 2)
		s[mid+i] = uint8((pair + 1) >> 1)
	}
}

// taps gives, for the modes that have a direction, each sample's place in the
// smoothed edge (section 12.3).
var taps = [modeCount][16]uint8{
	modeVE: {6, 7, 8, 9, 6, 7, 8, 9, 6, 7, 8, 9, 6, 7, 8, 9},
	modeHE: {4, 4, 4, 4, 3, 3, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1},
	modeLD: {7, 8, 9, 10, 8, 9, 10, 11, 9, 10, 11, 12, 10, 11, 12, 13},
	modeRD: {5, 6, 7, 8, 4, 5, 6, 7, 3, 4, 5, 6, 2, 3, 4, 5},
	modeVR: {mid + 5, mid + 6, mid + 7, mid + 8, 5, 6, 7, 8, 4, mid + 5, mid + 6, mid + 7, 3, 5, 6, 7},
	modeVL: {mid + 6, mid + 7, mid + 8, mid + 9, 7, 8, 9, 10, mid + 7, mid + 8, mid + 9, 11, 8, 9, 10, 12},
	modeHD: {mid + 4, 5, 6, 7, mid + 3, 4, mid + 4, 5, mid + 2, 3, mid + 3, 4, mid + 1, 2, mid + 2, 3},
	modeHU: {mid + 3, 3, mid + 2, 2, mid + 2, 2, mid + 1, 1, mid + 1, 1, mid, mid, mid, mid, mid, mid},
}

// A patch is a block's samples, row by row.
type patch [16]uint8

// predict needs s only for the modes that have a direction.
func (p *patch) predict(m mode, e *edge, s *smoothed) {
	switch m {
	case modeDC:
		sum := 4
		for i := 1; i <= 4; i++ {
			sum += int(e[edgeCorner-i]) + int(e[edgeCorner+i])
		}
		line := everyByte * uint64(sum>>3)
		binary.LittleEndian.PutUint64(p[:], line)
		binary.LittleEndian.PutUint64(p[8:], line)
	case modeTM:
		for y := range 4 {
			slope := int(e[edgeCorner-1-y]) - int(e[edgeCorner])
			for x := range 4 {
				p[4*y+x] = clampByte(int(e[edgeCorner+1+x]) + slope)
			}
		}
	default:
		t := &taps[m]
		for i := 0; i < len(p); i += 4 {
			line := uint32(s[t[i]&31]) | uint32(s[t[i+1]&31])<<8 | uint32(s[t[i+2]&31])<<16 | uint32(s[t[i+3]&31])<<24
			binary.LittleEndian.PutUint32(p[i:], line)
		}
	}
}

func (p *patch) load(c *canvas, at int) {
	for y := range 4 {
		*(*[4]uint8)(p[4*y:]) = [4]uint8(c[at+y*canvasStride:])
	}
}

func (p *patch) store(c *canvas, at int) {
	for y := range 4 {
		*(*[4]uint8)(c[at+y*canvasStride:]) = [4]uint8(p[4*y:])
	}
}

// predictBlockGo fills one block with its prediction.
func predictBlockGo(c *canvas, at int, m mode) {
	var (
		e edge
		s smoothed
		p patch
	)
	e.load(c, at)
	if m > modeTM {
		s.load(&e)
	}
	p.predict(m, &e, &s)
	p.store(c, at)
}
