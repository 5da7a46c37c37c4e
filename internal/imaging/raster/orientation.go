package raster

import "image"

// An Orientation is one of the eight ways to turn and mirror a rectangle,
// numbered as in the EXIF tag: what to do to the stored pixels to display them.
// The zero value means that none is stated, and acts as Upright.
type Orientation uint8

// The orientations. Turns are counter-clockwise.
const (
	Upright    Orientation = 1 + iota
	FlipX                  // mirror left to right
	Turn180                // half turn
	FlipY                  // mirror top to bottom
	Transpose              // mirror across the top-left diagonal
	Turn270                // quarter turn clockwise
	Transverse             // mirror across the top-right diagonal
	Turn90                 // quarter turn counter-clockwise
)

// steps spells an orientation as a swap of the axes followed by mirrorings.
type steps struct{ swap, flipX, flipY bool }

var stepsOf = [...]steps{
	Upright:    {},
	FlipX:      {flipX: true},
	Turn180:    {flipX: true, flipY: true},
	FlipY:      {flipY: true},
	Transpose:  {swap: true},
	Turn270:    {swap: true, flipX: true},
	Transverse: {swap: true, flipX: true, flipY: true},
	Turn90:     {swap: true, flipY: true},
}

// Steps spells o as a swap of the axes followed by mirrorings of the result.
func (o Orientation) Steps() (swap, flipX, flipY bool) {
	s := stepsOf[o]
	return s.swap, s.flipX, s.flipY
}

// Moves reports whether o changes the picture.
func (o Orientation) Moves() bool { return o > Upright }

// Then returns the one orientation that does o and then next.
func (o Orientation) Then(next Orientation) Orientation {
	a, b := stepsOf[o], stepsOf[next]
	if b.swap {
		a.flipX, a.flipY = a.flipY, a.flipX
	}
	both := steps{a.swap != b.swap, a.flipX != b.flipX, a.flipY != b.flipY}
	found := Upright
	for stepsOf[found] != both {
		found++
	}
	return found
}

// Inverse returns the orientation that undoes o.
func (o Orientation) Inverse() Orientation {
	switch o {
	case Turn90:
		return Turn270
	case Turn270:
		return Turn90
	default:
		return o
	}
}

// Size returns what becomes of a picture's size.
func (o Orientation) Size(size image.Point) image.Point {
	if stepsOf[o].swap {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// Rect returns what becomes of a rectangle within a picture of the given size.
func (o Orientation) Rect(r image.Rectangle, size image.Point) image.Rectangle {
	size, r.Min, r.Max = o.Size(size), o.Size(r.Min), o.Size(r.Max)
	if stepsOf[o].flipX {
		r.Min.X, r.Max.X = size.X-r.Max.X, size.X-r.Min.X
	}
	if stepsOf[o].flipY {
		r.Min.Y, r.Max.Y = size.Y-r.Max.Y, size.Y-r.Min.Y
	}
	return r
}
