// Package raster holds decoded pictures and does the exact operations on them:
// crops, quarter turns, compositing and changes of colour model.
//
// Every picture is planar, so one loop serves all colour models and a JPEG can
// stay in YCbCr from decoder to encoder.
//
// An [Image] is written by whoever makes it and read-only from then on.
// Operations return a new Image, which may share planes with the old one.
package raster

import (
	"image"
	"image/color"

	"satchel/internal/imaging/ceil"
)

// A Model says what an image's colour planes mean.
type Model uint8

// The colour models. The zero value is Grey.
const (
	Grey    Model = iota // one plane, 0 is black
	Bilevel              // Grey that holds only 0 and 255
	Indexed              // one plane of indices into the palette
	RGB                  // three planes
	YCbCr                // three planes, full-range BT.601 as in JFIF
	CMYK                 // four planes, 0 is no ink
)

// Channels returns the number of colour planes.
func (m Model) Channels() int {
	switch m {
	case RGB, YCbCr:
		return 3
	case CMYK:
		return 4
	default:
		return 1
	}
}

// A Layout is the form of an image's pixels.
type Layout struct {
	Model Model
	// Alpha declares transparency, which is never premultiplied. An Indexed
	// image has it in its palette, any other in a plane after the colours.
	// Bilevel and CMYK images have none.
	Alpha bool
	// Deep means 16 bits a sample instead of 8. Only Grey and RGB can be deep.
	Deep bool
}

// PlaneCount returns the number of planes, alpha included.
func (l Layout) PlaneCount() int {
	if l.Alpha && l.Model != Indexed {
		return l.Model.Channels() + 1
	}
	return l.Model.Channels()
}

// Mode returns Pillow's name for the layout.
func (l Layout) Mode() string {
	switch {
	case l.Model == Bilevel:
		return "1"
	case l.Model == Indexed:
		return "P"
	case l.Model == CMYK:
		return "CMYK"
	case l.Model == Grey && l.Alpha:
		return "LA"
	case l.Model == Grey && l.Deep:
		return "I;16"
	case l.Model == Grey:
		return "L"
	case l.Alpha:
		return "RGBA"
	default:
		return "RGB"
	}
}

// An Image is one decoded frame or page.
type Image struct {
	Layout
	Width, Height int
	Planes        []Plane
	// Palette is an Indexed image's colours: at most 256, and one for every
	// index that its plane uses.
	Palette []color.NRGBA
	// Subsampling is how many pixels, 1 or 2 each way, share a chroma sample
	// that is sited at their centre. It is {1, 1} unless the model is YCbCr.
	Subsampling image.Point
}

// New returns an image whose samples are all zero.
func New(layout Layout, width, height int) *Image {
	return NewSubsampled(layout, width, height, image.Pt(1, 1))
}

// NewSubsampled is like [New] for a YCbCr image with smaller chroma planes.
func NewSubsampled(layout Layout, width, height int, subsampling image.Point) *Image {
	m := &Image{Layout: layout, Width: width, Height: height, Subsampling: subsampling}
	for i := range layout.PlaneCount() {
		step := m.Step(i)
		m.Planes = append(m.Planes, NewPlane(ceil.Div(width, step.X), ceil.Div(height, step.Y), layout.Deep))
	}
	return m
}

// Size returns the width and height.
func (m *Image) Size() image.Point { return image.Pt(m.Width, m.Height) }

// Step returns how many pixels one sample of a plane covers each way.
func (m *Image) Step(plane int) image.Point {
	if m.Model == YCbCr && (plane == 1 || plane == 2) {
		return m.Subsampling
	}
	return image.Pt(1, 1)
}

// AlphaPlane returns the alpha plane, if there is one.
func (m *Image) AlphaPlane() (Plane, bool) {
	if n := m.Model.Channels(); len(m.Planes) > n {
		return m.Planes[n], true
	}
	return Plane{}, false
}
