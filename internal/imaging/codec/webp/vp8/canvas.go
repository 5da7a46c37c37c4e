package vp8

import (
	"encoding/binary"
	"slices"

	"satchel/internal/imaging/raster"
)

// A canvas holds one macroblock with the samples that predict it. Cb and Cr lie
// side by side, so every strip of four blocks is 16 samples wide.
//
//	column   6 7 8 ...... 15 16 ...... 23 24 .. 27
//	row  0     c above                    above right
//	   1-16    l luma
//	    17   c c above Cb    above Cr
//	  18-25  l l Cb          Cr
//
// Each c is a corner and each l the column to the left, Cb's before Cr's.
type canvas [26 * canvasStride]uint8

const (
	canvasStride = 32
	lumaAt       = 1*canvasStride + 8
	chromaAt     = 18*canvasStride + 8
)

// A square is one plane's part of a canvas.
type square struct {
	at   int // the first sample
	left int // the sample that predicts it from the left
	size int
}

// squares is indexed like Planes.
var squares = [3]square{{lumaAt, lumaAt - 1, 16}, {chromaAt, chromaAt - 2, 8}, {chromaAt + 8, chromaAt - 1, 8}}

// blockAt returns where block i starts.
func blockAt(i int) int {
	if i >= lumaBlocks {
		i -= lumaBlocks
		return chromaAt + i/4*4*canvasStride + i%4*4
	}
	return lumaAt + i/4*4*canvasStride + i%4*4
}

// The samples that stand in above and to the left of the frame (section 12.2).
const (
	outsideAbove = 127
	outsideLeft  = 129
)

// A border is the bottom row of a macroblock, before the loop filter.
type border struct{ luma, chroma [16]uint8 }

// newBorders returns what lies above the first row.
func newBorders(columns int) []border {
	var outside border
	for i := range outside.luma {
		outside.luma[i], outside.chroma[i] = outsideAbove, outsideAbove
	}
	return slices.Repeat([]border{outside}, columns)
}

// A cursor is a canvas that moves along a row of macroblocks.
type cursor struct {
	canvas
	x, y  int
	above []border // shared by all rows, each of which replaces what it has passed
}

// enter sets up the surroundings of the macroblock in column x. Unless that is
// the first, the canvas must hold the one before it.
func (c *cursor) enter(x int) {
	c.x = x
	for _, s := range &squares {
		if x == 0 {
			c.startRow(s)
			continue
		}
		for row := -canvasStride; row < s.size*canvasStride; row += canvasStride {
			c.canvas[s.left+row] = c.canvas[s.at+row+s.size-1]
		}
	}
	*c.line(lumaAt - canvasStride) = c.above[x].luma
	*c.line(chromaAt - canvasStride) = c.above[x].chroma

	// All four blocks on the right use the row above the macroblock (section 12.3).
	aboveRight := uint32(c.above[x].luma[15]) * 0x01010101
	if x+1 < len(c.above) {
		aboveRight = binary.LittleEndian.Uint32(c.above[x+1].luma[:])
	}
	for i := 0; i < lumaBlocks; i += stripBlocks {
		binary.LittleEndian.PutUint32(c.canvas[blockAt(i)-canvasStride+16:], aboveRight)
	}
}

func (c *cursor) startRow(s square) {
	for row := -1; row < s.size; row++ {
		c.canvas[s.left+row*canvasStride] = outsideLeft
	}
	if c.y == 0 {
		c.canvas[s.left-canvasStride] = outsideAbove
	}
}

// leave hands the finished macroblock's bottom row to the row below.
func (c *cursor) leave() {
	c.above[c.x] = border{*c.line(lumaAt + 15*canvasStride), *c.line(chromaAt + 7*canvasStride)}
}

func (c *canvas) line(at int) *[16]uint8 { return (*[16]uint8)(c[at:]) }

// store copies the macroblock into planes that hold whole macroblocks.
func (c *canvas) store(p *Planes, x, y int) {
	luma := p[0].Pix[16*(y*p[0].Stride+x):]
	for row := range 16 {
		line := *c.line(lumaAt + row*canvasStride)
		*(*[16]uint8)(luma[row*p[0].Stride:]) = line
	}
	cb, cr := p[1].Pix[8*(y*p[1].Stride+x):], p[2].Pix[8*(y*p[2].Stride+x):]
	for row := range 8 {
		line := c.line(chromaAt + row*canvasStride)
		*(*[8]uint8)(cb[row*p[1].Stride:]) = [8]uint8(line[:8])
		*(*[8]uint8)(cr[row*p[2].Stride:]) = [8]uint8(line[8:])
	}
}

// load copies a macroblock from planes.
func (c *canvas) load(p *Planes, x, y int) {
	if 16*(x+1) > p[0].Width || 16*(y+1) > p[0].Height {
		for i, s := range &squares {
			c.loadPadded(s, p[i], x*s.size, y*s.size)
		}
		return
	}
	luma := p[0].Pix[16*(y*p[0].Stride+x):]
	for row := range 16 {
		line := [16]uint8(luma[row*p[0].Stride:])
		*c.line(lumaAt + row*canvasStride) = line
	}
	cb, cr := p[1].Pix[8*(y*p[1].Stride+x):], p[2].Pix[8*(y*p[2].Stride+x):]
	for row := range 8 {
		line := c.line(chromaAt + row*canvasStride)
		*(*[8]uint8)(line[:8]) = [8]uint8(cb[row*p[1].Stride:])
		*(*[8]uint8)(line[8:]) = [8]uint8(cr[row*p[2].Stride:])
	}
}

// loadPadded repeats the plane's last row and column where the square overhangs.
func (c *canvas) loadPadded(s square, p raster.Plane, left, top int) {
	for y := range s.size {
		row := p.Row(min(top+y, p.Height-1))
		for x := range s.size {
			c[s.at+y*canvasStride+x] = row[min(left+x, p.Width-1)]
		}
	}
}
