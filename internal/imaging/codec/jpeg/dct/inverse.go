package dct

const (
	// The first pass keeps two fraction bits. The second drops them, and the
	// factor of 8 that the passes have gathered.
	inverseShift1 = cosineBits - 2
	inverseShift2 = cosineBits + 2 + 3
)

// Inverse dequantises a row of blocks and writes their samples side by side at
// the start of dst. Each block becomes side×side samples, where side is 8, 4, 2
// or 1: a reduced sample is the mean of those that it stands for.
func Inverse(dst []byte, stride int, blocks []Block, steps *Table, side int) {
	if len(blocks) == 0 {
		return
	}
	_ = dst[(side-1)*stride+side*len(blocks)-1] // the kernels check no bounds
	if side > 1 {
		inverse(dst, stride, blocks, steps, side)
		return
	}
	for i := range blocks {
		dst[i] = clamp((int32(blocks[i][0])*int32(steps[0])+4)>>3 + levelShift)
	}
}

func inversePortable(dst []byte, stride int, blocks []Block, steps *Table, side int) {
	pass := (*line).inverse8
	switch side {
	case 4:
		pass = (*line).inverse4
	case 2:
		pass = (*line).inverse2
	}
	var (
		rows    [Side / 2]line
		columns line
	)
	for i := range blocks {
		b := &blocks[i]
		for v := range rows {
			upper, lower := &zigzag[2*v], &zigzag[2*v+1]
			var content pair
			for u := range Side {
				j, k := upper[u]&63, lower[u]&63
				rows[v][u] = join(b[j]*int16(steps[j]), b[k]*int16(steps[k]))
				content |= rows[v][u]
			}
			if content != 0 {
				pass(&rows[v], 0)
			}
		}
		for x := 0; x < side; x += 2 {
			columns.transpose(&rows, x, inverseShift1)
			pass(&columns, both*(levelShift<<inverseShift2+1<<(inverseShift2-1)))
			at := i*side + x
			for _, p := range columns[:side] {
				dst[at], dst[at+1] = p.samples()
				at += stride
			}
		}
	}
}

// samples scales and clamps the results of a second pass.
func (p pair) samples() (left, right uint8) {
	const inRange = both * (256<<inverseShift2 - 1)
	if p&^inRange == 0 {
		return uint8(p >> inverseShift2), uint8(p >> (32 + inverseShift2))
	}
	return clamp(int32(p) >> inverseShift2), clamp(int32((p + 1<<31) >> (32 + inverseShift2)))
}

// inverse8 replaces frequencies by samples, adding bias to each. Samples that
// mirror each other share the sum of the even frequencies and differ in the
// sign of that of the odd ones.
func (l *line) inverse8(bias pair) {
	outer, inner := (l[0]+l[4])*c4+bias, (l[0]-l[4])*c4+bias
	slow, fast := l[2]*c2+l[6]*c6, l[2]*c6-l[6]*c2
	f1, f3, f5, f7 := l[1], l[3], l[5], l[7]
	l[0], l[7] = butterfly(outer+slow, f1*c1+f3*c3+f5*c5+f7*c7)
	l[1], l[6] = butterfly(inner+fast, f1*c3-f3*c7-f5*c1-f7*c5)
	l[2], l[5] = butterfly(inner-fast, f1*c5-f3*c1+f5*c7+f7*c3)
	l[3], l[4] = butterfly(outer-slow, f1*c7-f3*c5+f5*c3-f7*c1)
}

// inverse4 yields the means of every two samples of inverse8.
func (l *line) inverse4(bias pair) {
	level, even := l[0]*c4+bias, l[2]*((c2+c6)/2)+l[6]*((c6-c2)/2)
	f1, f3, f5, f7 := l[1], l[3], l[5], l[7]
	l[0], l[3] = butterfly(level+even, f1*((c1+c3)/2)+f3*((c3-c7)/2)+f5*((c5-c1)/2)+f7*((c7-c5)/2))
	l[1], l[2] = butterfly(level-even, f1*((c5+c7)/2)-f3*((c1+c5)/2)+f5*((c7+c3)/2)+f7*((c3-c1)/2))
}

// inverse2 yields the means of every four samples of inverse8.
func (l *line) inverse2(bias pair) {
	l[0], l[1] = butterfly(l[0]*c4+bias,
		l[1]*((c1+c3+c5+c7)/4)+l[3]*((c3-c7-c1-c5)/4)+l[5]*((c5-c1+c7+c3)/4)+l[7]*((c7-c5+c3-c1)/4))
}

func butterfly(a, b pair) (sum, difference pair) { return a + b, a - b }

func clamp(sample int32) uint8 { return uint8(min(max(sample, 0), 255)) }
