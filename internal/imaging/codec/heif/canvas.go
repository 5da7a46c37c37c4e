package heif

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"unsafe"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/raster"
)

// A Format says how a library's samples are to be understood.
type Format struct {
	Depth       int         // bits a sample: 8 in one byte, or up to 16 in two, little-endian
	Subsampling image.Point // pixels to a chroma sample, 1 or 2 each way
	NCLX
}

// Decoded is a picture in a library's memory.
type Decoded struct {
	Format
	Size   image.Point
	Planes []Plane // luma alone, or with both chroma planes
}

// A Plane is one channel of a Decoded picture.
type Plane struct {
	Bytes        []byte
	Stride, Step int // bytes to the next row, and to the next sample
}

// AddPlane appends a plane that lies apart from the others in a C library's memory.
func (d *Decoded) AddPlane(samples *byte, stride int) {
	size, step := d.PlaneSize(len(d.Planes), d.Size), (d.Depth+7)/8
	d.Planes = append(d.Planes, Plane{unsafe.Slice(samples, (size.Y-1)*stride+size.X*step), stride, step})
}

// PlaneSize returns how many samples of a plane cover a picture of some size.
func (f Format) PlaneSize(plane int, size image.Point) image.Point {
	if plane == 0 {
		return size
	}
	return ceil.DivPoint(size, f.Subsampling)
}

// A canvas is a whole layer in our own memory, with the samples as decoded.
type canvas struct {
	Format
	size   image.Point
	planes []raster.Plane
}

func newCanvas(like *Decoded, size image.Point) *canvas {
	c := &canvas{Format: like.Format, size: size}
	for i := range like.Planes {
		size := c.PlaneSize(i, size)
		c.planes = append(c.planes, raster.NewPlane(size.X, size.Y, c.Depth > 8))
	}
	return c
}

// paste fills place with the top left of a decoded cell.
func (c *canvas) paste(cell *Decoded, place image.Rectangle) error {
	switch {
	case cell.Size.X < place.Dx() || cell.Size.Y < place.Dy():
		return fmt.Errorf("a coded picture has %dx%d pixels instead of %dx%d", cell.Size.X, cell.Size.Y, place.Dx(), place.Dy())
	case cell.Format != c.Format || len(cell.Planes) != len(c.planes):
		return errors.New("a grid's cells differ in format")
	case place.Min.X%c.Subsampling.X != 0 || place.Min.Y%c.Subsampling.Y != 0:
		return errors.New("a grid's cells have an odd size but subsampled chroma")
	}
	for i, from := range cell.Planes {
		to := c.planes[i].Sub(image.Rectangle{c.PlaneSize(i, place.Min), c.PlaneSize(i, place.Max)})
		for y := range to.Height {
			if row := from.Bytes[y*from.Stride:]; c.Depth > 8 {
				gather16(raster.Row[uint16](to, y), row, from.Step)
			} else {
				gather8(to.Row(y), row, from.Step)
			}
		}
	}
	return nil
}

func gather8(to, from []byte, step int) {
	if step == 1 {
		copy(to, from)
		return
	}
	for x := range to {
		to[x] = from[x*step]
	}
}

func gather16(to []uint16, from []byte, step int) {
	for x := range to {
		to[x] = binary.LittleEndian.Uint16(from[x*step:])
	}
}
