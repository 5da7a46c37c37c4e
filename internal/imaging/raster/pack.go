package raster

import (
	"encoding/binary"
	"image"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/simd"
)

// PackRow writes row y to the start of dst as the interleaved samples of all
// planes, big-endian if they are deep. The image must not be subsampled.
func (m *Image) PackRow(dst []byte, y int) {
	p, n := m.Planes, len(m.Planes)
	switch {
	case m.Deep:
		for i, plane := range p {
			for x, v := range Row[uint16](plane, y) {
				binary.BigEndian.PutUint16(dst[2*(x*n+i):], v)
			}
		}
	case n == 1:
		copy(dst[:m.Width], p[0].Row(y))
	case n == 2:
		pack2(dst, p[0].Row(y), p[1].Row(y))
	case n == 3:
		pack3(dst, p[0].Row(y), p[1].Row(y), p[2].Row(y))
	default:
		pack4(dst, p[0].Row(y), p[1].Row(y), p[2].Row(y), p[3].Row(y))
	}
}

// UnpackRow sets row y from the start of src, which is as [Image.PackRow] writes it.
func (m *Image) UnpackRow(y int, src []byte) {
	p, n := m.Planes, len(m.Planes)
	switch {
	case m.Deep:
		for i, plane := range p {
			row := Row[uint16](plane, y)
			for x := range row {
				row[x] = binary.BigEndian.Uint16(src[2*(x*n+i):])
			}
		}
	case n == 1:
		copy(p[0].Row(y), src[:m.Width])
	case n == 2:
		unpack2(src, p[0].Row(y), p[1].Row(y))
	case n == 3:
		unpack3(src, p[0].Row(y), p[1].Row(y), p[2].Row(y))
	default:
		unpack4(src, p[0].Row(y), p[1].Row(y), p[2].Row(y), p[3].Row(y))
	}
}

// Unpack returns the picture whose rows, each as [Image.PackRow] writes it,
// start every stride bytes in pix.
func Unpack(layout Layout, size image.Point, pix []byte, stride int) *Image {
	m := New(layout, size.X, size.Y)
	eachRow(size.X, size.Y, func(y int) { m.UnpackRow(y, pix[y*stride:]) })
	return m
}

// PackBits writes the low 1, 2 or 4 bits of each sample to the start of dst, the
// leftmost highest. Zeros fill the last byte.
func PackBits(dst, samples []byte, depth int) {
	perByte, mask := 8/depth, uint8(1<<depth-1)
	for i := range ceil.Div(len(samples), perByte) {
		group := samples[i*perByte : min((i+1)*perByte, len(samples))]
		var packed uint8
		for _, sample := range group {
			packed = packed<<(depth&7) | sample&mask
		}
		dst[i] = packed << (8 - len(group)*depth)
	}
}

func pack2(packed, a, b []uint8) {
	for x := range a {
		packed[2*x], packed[2*x+1] = a[x], b[x]
	}
}

func unpack2(packed, a, b []uint8) {
	for x := range a {
		a[x], b[x] = packed[2*x], packed[2*x+1]
	}
}

func pack3(packed, a, b, c []uint8) {
	n := len(a)
	packed, b, c = packed[:3*n], b[:n], c[:n]
	done := simd.Span(n, 32)
	if done > 0 {
		pack3AVX2(packed, a[:done], b, c)
	}
	for x := done; x < n; x++ {
		pixel := packed[3*x : 3*x+3 : 3*x+3]
		pixel[0], pixel[1], pixel[2] = a[x], b[x], c[x]
	}
}

func unpack3(packed, a, b, c []uint8) {
	n := len(a)
	packed, b, c = packed[:3*n], b[:n], c[:n]
	done := simd.Span(n, 32)
	if done > 0 {
		unpack3AVX2(packed, a[:done], b, c)
	}
	for x := done; x < n; x++ {
		pixel := packed[3*x : 3*x+3 : 3*x+3]
		a[x], b[x], c[x] = pixel[0], pixel[1], pixel[2]
	}
}

func pack4(packed, a, b, c, d []uint8) {
	n := len(a)
	packed, b, c, d = packed[:4*n], b[:n], c[:n], d[:n]
	done := simd.Span(n, 32)
	if done > 0 {
		pack4AVX2(packed, a[:done], b, c, d)
	}
	for x := done; x < n; x++ {
		pixel := packed[4*x : 4*x+4 : 4*x+4]
		pixel[0], pixel[1], pixel[2], pixel[3] = a[x], b[x], c[x], d[x]
	}
}

func unpack4(packed, a, b, c, d []uint8) {
	n := len(a)
	packed, b, c, d = packed[:4*n], b[:n], c[:n], d[:n]
	done := simd.Span(n, 32)
	if done > 0 {
		unpack4AVX2(packed, a[:done], b, c, d)
	}
	for x := done; x < n; x++ {
		pixel := packed[4*x : 4*x+4 : 4*x+4]
		a[x], b[x], c[x], d[x] = pixel[0], pixel[1], pixel[2], pixel[3]
	}
}
