package webp

import (
	"image"
	"math"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec/webp/vp8"
	"satchel/internal/imaging/raster"
)

// A levels maps one plane between raster's full range and the limited range of
// BT.601, which VP8 uses: 16 to 235 for luma and 16 to 240 for chroma.
type levels struct {
	fullZero, limitedZero float64
	scale                 float64 // limited steps per full step
}

func levelsOf(plane int) levels {
	if plane == 0 {
		return levels{fullZero: 0, limitedZero: 16, scale: 219.0 / 255}
	}
	return levels{fullZero: 128, limitedZero: 128, scale: 224.0 / 255}
}

func (l levels) expansion() *[256]uint8 {
	var table [256]uint8
	for v := range table {
		table[v] = clampByte(int(math.Round(l.fullZero + (float64(v)-l.limitedZero)/l.scale)))
	}
	return &table
}

func (l levels) compression() *[256]uint8 {
	var table [256]uint8
	for v := range table {
		table[v] = uint8(math.Round(l.limitedZero + (float64(v)-l.fullZero)*l.scale))
	}
	return &table
}

// toFullRange makes an image of decoded planes, which it overwrites. Rounding
// moves a colour by a level or two; ringing beyond black or white is clipped.
func toFullRange(planes vp8.Planes) *raster.Image {
	for i, plane := range planes {
		remap(plane, plane, levelsOf(i).expansion())
	}
	return &raster.Image{
		Layout:      raster.Layout{Model: raster.YCbCr},
		Width:       planes[0].Width,
		Height:      planes[0].Height,
		Planes:      planes[:],
		Subsampling: image.Pt(2, 2),
	}
}

// toLimitedRange returns new planes with the colours of an RGB or YCbCr image.
func toLimitedRange(m *raster.Image) vp8.Planes {
	planes := vp8.Planes(raster.NewSubsampled(raster.Layout{Model: raster.YCbCr}, m.Width, m.Height, image.Pt(2, 2)).Planes)
	if m.Model == raster.YCbCr {
		m = m.Subsample(image.Pt(2, 2))
		for i, plane := range planes {
			remap(plane, m.Planes[i], levelsOf(i).compression())
		}
		return planes
	}
	bands.Rows(planes[1].Height, 2*m.Width, func(top, bottom int) {
		for y := 2 * top; y < min(2*bottom, m.Height); y++ {
			lumaRow(planes[0].Row(y), m, y)
		}
		for y := top; y < bottom; y++ {
			chromaRow(planes[1].Row(y), planes[2].Row(y), m, y)
		}
	})
	return planes
}

// lumaRow applies BT.601's weights, scaled to the limited range and by 2¹⁶.
func lumaRow(luma []uint8, m *raster.Image, y int) {
	r, g, b := m.Planes[0].Row(y)[:len(luma)], m.Planes[1].Row(y)[:len(luma)], m.Planes[2].Row(y)[:len(luma)]
	for x := range luma {
		luma[x] = uint8((16829*int(r[x]) + 33039*int(g[x]) + 6416*int(b[x]) + 16<<16 + 1<<15) >> 16)
	}
}

// chromaRow gives each square of four pixels the chroma of its mean colour.
// Pixels count as much as they show, so that no hidden colour tints an edge.
func chromaRow(cb, cr []uint8, m *raster.Image, y int) {
	var upper, lower [4][]uint8
	for i, plane := range m.Planes {
		upper[i], lower[i] = plane.Row(2*y), plane.Row(min(2*y+1, m.Height-1))
	}
	for x := range cb {
		left, right := 2*x, min(2*x+1, m.Width-1)
		sum := func(i int) int {
			return int(upper[i][left]) + int(upper[i][right]) + int(lower[i][left]) + int(lower[i][right])
		}
		r, g, b := sum(0), sum(1), sum(2)
		if m.Alpha {
			if weight := sum(3); weight != 0 && weight != 4*255 {
				weighted := func(i int) int {
					total := int(upper[i][left])*int(upper[3][left]) + int(upper[i][right])*int(upper[3][right]) +
						int(lower[i][left])*int(lower[3][left]) + int(lower[i][right])*int(lower[3][right])
					return (4*total + weight/2) / weight
				}
				r, g, b = weighted(0), weighted(1), weighted(2)
			}
		}
		const offset = 128<<18 + 1<<17
		cb[x] = uint8((28784*b - 9714*r - 19070*g + offset) >> 18)
		cr[x] = uint8((28784*r - 24103*g - 4681*b + offset) >> 18)
	}
}

func remap(dst, src raster.Plane, table *[256]uint8) {
	bands.Rows(src.Height, src.Width, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			remapRow(dst.Row(y), src.Row(y), table)
		}
	})
}

func remapRow(dst, src []uint8, table *[256]uint8) {
	for ; len(src) >= 4 && len(dst) >= 4; dst, src = dst[4:], src[4:] {
		dst[0], dst[1], dst[2], dst[3] = table[src[0]], table[src[1]], table[src[2]], table[src[3]]
	}
	for x, v := range src {
		dst[x] = table[v]
	}
}

func clampByte(v int) uint8 { return uint8(min(max(v, 0), 255)) }
