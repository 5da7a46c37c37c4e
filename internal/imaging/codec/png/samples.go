package png

import "satchel/internal/imaging/raster"

// unpack stores a scanline (§7.2) as row y of m. Narrow grey samples are
// stretched to eight bits.
func (f format) unpack(m *raster.Image, y int, row []byte) {
	if f.depth >= 8 {
		m.UnpackRow(y, row)
		return
	}
	scale := uint8(1)
	if f.colour == greyscale {
		scale = 255 / (1<<f.depth - 1)
	}
	depth, dst := uint(f.depth), m.Planes[0].Row(y)
	for x := range dst {
		bit := uint(x) * depth
		dst[x] = (row[bit/8] << (bit % 8) >> ((8 - depth) % 8)) * scale
	}
}
