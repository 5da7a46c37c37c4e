package demo

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/vector"
)

// A canvas is 400 by 300 units, each of some pixels.
const (
	canvasWidth, canvasHeight = 400, 300
	pixelsPerUnit             = 2
)

// A paint is a colour as 0xRRGGBB.
type paint uint32

type point struct{ x, y float64 }

// A canvas draws flat shapes, measured from an origin.
type canvas struct {
	image  *image.RGBA
	origin point
}

func newCanvas() canvas {
	return canvas{image: image.NewRGBA(image.Rect(0, 0, canvasWidth*pixelsPerUnit, canvasHeight*pixelsPerUnit))}
}

// at returns the same canvas with its origin moved.
func (c canvas) at(x, y float64) canvas {
	return canvas{c.image, point{c.origin.x + x, c.origin.y + y}}
}

func (c canvas) polygon(p paint, corners ...point) {
	var box image.Rectangle
	for i, corner := range corners {
		corners[i] = point{(c.origin.x + corner.x) * pixelsPerUnit, (c.origin.y + corner.y) * pixelsPerUnit}
		x, y := int(corners[i].x), int(corners[i].y)
		box = box.Union(image.Rect(x, y, x+1, y+1))
	}
	if box = box.Intersect(c.image.Bounds()); box.Empty() {
		return
	}
	r := vector.NewRasterizer(box.Dx(), box.Dy())
	step := r.MoveTo
	for _, corner := range corners {
		step(float32(corner.x)-float32(box.Min.X), float32(corner.y)-float32(box.Min.Y))
		step = r.LineTo
	}
	r.ClosePath()
	r.Draw(c.image, box, image.NewUniform(color.RGBA{uint8(p >> 16), uint8(p >> 8), uint8(p), 0xff}), image.Point{})
}

func (c canvas) box(p paint, x, y, width, height float64) {
	c.polygon(p, point{x, y}, point{x + width, y}, point{x + width, y + height}, point{x, y + height})
}

// rim returns points on an ellipse between two angles, in turns clockwise from the right.
func rim(x, y, rx, ry, from, to float64) []point {
	points := make([]point, 49)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * (from + (to-from)*float64(i)/float64(len(points)-1)))
		points[i] = point{x + rx*cos, y + ry*sin}
	}
	return points
}

func (c canvas) oval(p paint, x, y, rx, ry float64) { c.polygon(p, rim(x, y, rx, ry, 0, 1)...) }

// line draws a stroke with round ends.
func (c canvas) line(p paint, width, x0, y0, x1, y1 float64) {
	turn, r := math.Atan2(y1-y0, x1-x0)/(2*math.Pi), width/2
	c.polygon(p, append(rim(x0, y0, r, r, turn+0.25, turn+0.75), rim(x1, y1, r, r, turn-0.25, turn+0.25)...)...)
}

// arc draws a stroke along part of a circle.
func (c canvas) arc(p paint, width, x, y, radius, from, to float64) {
	outer, inner := radius+width/2, radius-width/2
	c.polygon(p, append(rim(x, y, outer, outer, from, to), rim(x, y, inner, inner, to, from)...)...)
	for _, end := range []float64{from, to} {
		tip := rim(x, y, radius, radius, end, end)[0]
		c.oval(p, tip.x, tip.y, width/2, width/2)
	}
}
