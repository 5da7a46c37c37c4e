package vp8

// A strip is four blocks side by side.
type strip = [stripBlocks]block

// The inverse DCT's factors (section 14.4), times 2¹⁶.
const (
	cosMinusOne = 20091 // √2·cos(π/8) - 1
	sin         = 35468 // √2·sin(π/8)
)

// inverse4 is one pass of the inverse DCT. It wraps at 16 bits, as the kernels
// do, which only damaged data can show.
func inverse4(c0, c1, c2, c3 int16) (_, _, _, _ int16) {
	a, b := c0+c2, c0-c2
	c := int16(int32(c1)*sin>>16-int32(c3)*cosMinusOne>>16) - c3
	d := int16(int32(c1)*cosMinusOne>>16+int32(c3)*sin>>16) + c1
	return a + d, b + c, b - c, a - d
}

// addBlockGo adds the inverse DCT of b to a block of the canvas.
func addBlockGo(c *canvas, at int, b *block) {
	var t block
	for x := range 4 {
		t[x], t[4+x], t[8+x], t[12+x] = inverse4(b[x], b[4+x], b[8+x], b[12+x])
	}
	for y := range 4 {
		r0, r1, r2, r3 := inverse4(t[4*y]+4, t[4*y+1], t[4*y+2], t[4*y+3])
		line := (*[4]uint8)(c[at+y*canvasStride:])
		line[0] = clampByte(int(line[0]) + int(r0>>3))
		line[1] = clampByte(int(line[1]) + int(r1>>3))
		line[2] = clampByte(int(line[2]) + int(r2>>3))
		line[3] = clampByte(int(line[3]) + int(r3>>3))
	}
}

func addStripGo(c *canvas, at int, s *strip) {
	for i := range s {
		if s[i] != (block{}) {
			addBlockGo(c, at+4*i, &s[i])
		}
	}
}

// forward4 is one pass of the DCT, which the specification leaves to the encoder.
func forward4(v0, v1, v2, v3 int32) (_, _, _, _ int32) {
	const cos, sin, half = 1<<15 + cosMinusOne/2, sin / 2, 1 << 14 // times 2¹⁵
	a, b, c, d := v0+v3, v1+v2, v1-v2, v0-v3
	return a + b, (d*cos+half)>>15 + (c*sin+half)>>15, a - b, (d*sin+half)>>15 - (c*cos+half)>>15
}

// transformBlockGo sets b to the DCT of source minus prediction. Three extra
// bits of precision just keep every step within 16 bits.
func transformBlockGo(b *block, source, prediction *canvas, at int) {
	s, p := (*[3*canvasStride + 4]uint8)(source[at:]), (*[3*canvasStride + 4]uint8)(prediction[at:])
	var t [16]int32
	for x := range 4 {
		diff := func(y int) int32 { return (int32(s[y*canvasStride+x]) - int32(p[y*canvasStride+x])) << 3 }
		t[x], t[4+x], t[8+x], t[12+x] = forward4(diff(0), diff(1), diff(2), diff(3))
	}
	for y := range 4 {
		c0, c1, c2, c3 := forward4(t[4*y], t[4*y+1], t[4*y+2], t[4*y+3])
		b[4*y], b[4*y+1], b[4*y+2], b[4*y+3] = int16((c0+8)>>4), int16((c1+8)>>4), int16((c2+8)>>4), int16((c3+8)>>4)
	}
}

func transformStripGo(s *strip, source, prediction *canvas, at int) {
	for i := range s {
		transformBlockGo(&s[i], source, prediction, at+4*i)
	}
}

// hadamard4 is one pass of the Walsh-Hadamard transform, which is its own
// inverse but for scale (section 14.3).
func hadamard4(v0, v1, v2, v3 int32) (_, _, _, _ int32) {
	a, b, c, d := v0+v3, v1+v2, v1-v2, v0-v3
	return a + b, d + c, a - b, d - c
}

func hadamard(v *[16]int32) {
	for x := range 4 {
		v[x], v[4+x], v[8+x], v[12+x] = hadamard4(v[x], v[4+x], v[8+x], v[12+x])
	}
	for y := range 4 {
		v[4*y], v[4*y+1], v[4*y+2], v[4*y+3] = hadamard4(v[4*y], v[4*y+1], v[4*y+2], v[4*y+3])
	}
}

// gatherY2 moves the luma blocks' DC coefficients into the Y2 block.
func (r *residual) gatherY2() {
	var v [16]int32
	for i := range v {
		v[i], r.blocks[i][0] = int32(r.blocks[i][0]), 0
	}
	hadamard(&v)
	for i, c := range &v {
		r.blocks[y2Block][i] = int16(c >> 1)
	}
}

// scatterY2 is the inverse of gatherY2. The Y2 block no longer counts as coded.
func (r *residual) scatterY2() {
	if r.coded>>y2Block == 0 {
		return
	}
	var v [16]int32
	for i, c := range &r.blocks[y2Block] {
		v[i] = int32(c)
	}
	hadamard(&v)
	coded := r.coded &^ (1 << y2Block)
	for i, c := range &v {
		dc := int16((c + 3) >> 3)
		r.blocks[i][0] = dc
		coded |= uint32(bit(dc != 0)) << i
	}
	r.coded = coded
}

func (r *residual) strip(first int) *strip { return (*strip)(r.blocks[first:]) }

// addStrips adds the blocks from first to before end to their prediction.
func (c *canvas) addStrips(r *residual, first, end int) {
	for i := first; i < end; i += stripBlocks {
		if r.coded>>i&(1<<stripBlocks-1) != 0 {
			addStrip(c, blockAt(i), r.strip(i))
		}
	}
}
