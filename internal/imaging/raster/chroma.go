package raster

import (
	"encoding/binary"
	"image"
	"slices"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/simd"
)

// Subsample returns a YCbCr image with the given chroma subsampling, 1 or 2
// each way. Like libjpeg, it averages to reduce and interpolates linearly to
// enlarge. An image of another model is returned as it is.
func (m *Image) Subsample(to image.Point) *Image {
	if m.Model != YCbCr || m.Subsampling == to {
		return m
	}
	finest := image.Pt(min(m.Subsampling.X, to.X), min(m.Subsampling.Y, to.Y))
	out := m.with(m.Layout, slices.Clone(m.Planes)...)
	out.Subsampling = to
	for i := 1; i <= 2; i++ {
		fine := m.Planes[i].upsample(ceil.DivPoint(m.Size(), finest), ceil.DivPoint(m.Subsampling, finest))
		out.Planes[i] = fine.downsample(ceil.DivPoint(to, finest))
	}
	return out
}

func (p Plane) upsample(size, factor image.Point) Plane {
	if factor == fullChroma {
		return p
	}
	out := NewPlane(size.X, size.Y, false)
	eachRow(size.X, size.Y, func(y int) { upsampleRow(out.Row(y), p, y, factor) })
	return out
}

func (p Plane) downsample(factor image.Point) Plane {
	if factor == fullChroma {
		return p
	}
	size := ceil.DivPoint(p.bounds().Size(), factor)
	out := NewPlane(size.X, size.Y, false)
	eachRow(p.Width, size.Y, func(y int) {
		first, last := y*factor.Y, min((y+1)*factor.Y, p.Height)-1
		downsampleRow(out.Row(y), p.Row(first), p.Row(last), factor.X)
	})
	return out
}

// upsampleRow writes row y of p enlarged by factor. Along a doubled axis, a
// pixel is 3/4 of the nearer sample and 1/4 of the farther. Neighbours round in
// opposite directions, with libjpeg's biases, so that colour does not drift.
func upsampleRow(dst []uint8, p Plane, y int, factor image.Point) {
	if factor.Y == 1 {
		if row := p.Row(y); factor.X == 1 {
			copy(dst, row)
		} else {
			doubleRow(dst, row, row, 4, 8)
		}
		return
	}
	near, far := p.Row(y/2), p.Row(min(max(y/2-1+y%2*2, 0), p.Height-1))
	if factor.X == 2 {
		doubleRow(dst, near, far, 8, 7)
		return
	}
	for x := range dst {
		dst[x] = uint8((3*int(near[x]) + int(far[x]) + 1 + y%2) >> 2)
	}
}

// doubleRow blends two rows 3:1 and doubles the width. The biases, in
// sixteenths, round the even and the odd pixels.
func doubleRow(dst, near, far []uint8, evenBias, oddBias int) {
	far = far[:len(near)]
	dst[0] = uint8((4*(3*int(near[0])+int(far[0])) + evenBias) >> 4)
	// Two pixels lie between each sample and the next.
	done := simd.Span(len(near)-1, 16)
	if done > 0 {
		doubleRowAVX2(dst[1:][:2*done], near[:done], far, evenBias, oddBias)
	}
	left := 3*int(near[done]) + int(far[done])
	for x := done + 1; x < len(near); x++ {
		right := 3*int(near[x]) + int(far[x])
		dst[2*x-1] = uint8((3*left + right + oddBias) >> 4)
		dst[2*x] = uint8((left + 3*right + evenBias) >> 4)
		left = right
	}
	if len(dst)%2 == 0 {
		dst[len(dst)-1] = uint8((4*left + oddBias) >> 4)
	}
}

// downsampleRow averages two rows, which may be the same one, and divides the
// width by factor. Halves round down and up in turn.
func downsampleRow(dst, upper, lower []uint8, factor int) {
	lower = lower[:len(upper)]
	switch {
	case factor == 2:
		halveRow(dst, upper, lower)
	case &upper[0] == &lower[0]:
		copy(dst, upper)
	default:
		for x := range upper {
			dst[x] = uint8((int(upper[x]) + int(lower[x]) + x&1) >> 1)
		}
	}
}

func halveRow(dst, upper, lower []uint8) {
	done := simd.Span(len(upper)/2, 32)
	if done > 0 {
		halveRowAVX2(dst[:done], upper, lower)
	}
	// Four averages at a time, in the 16-bit lanes of a word.
	const evenBytes, biases = 0x00ff_00ff_00ff_00ff, 0x0002_0001_0002_0001
	for ; 2*done+8 <= len(upper); done += 4 {
		u, l := binary.LittleEndian.Uint64(upper[2*done:]), binary.LittleEndian.Uint64(lower[2*done:])
		means := (u&evenBytes + u>>8&evenBytes + l&evenBytes + l>>8&evenBytes + biases) >> 2 & evenBytes
		means |= means >> 8
		binary.LittleEndian.PutUint32(dst[done:], uint32(means&0xffff|means>>32<<16))
	}
	for x := done; x < len(dst); x++ {
		left, right := 2*x, min(2*x+1, len(upper)-1)
		sum := int(upper[left]) + int(upper[right]) + int(lower[left]) + int(lower[right])
		dst[x] = uint8((sum + 1 + x&1) >> 2)
	}
}
