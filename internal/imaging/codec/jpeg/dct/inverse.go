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
		l       line
		columns [Side][Side]int16
	)
	for i := range blocks {
		b := &blocks[i]
		for v := 0; v < Side; v += 2 {
			upper, lower := &zigzag[v], &zigzag[v+1]
			for u := range l {
				j, k := upper[u]&63, lower[u]&63
				l[u] = join(b[j]*int16(steps[j]), b[k]*int16(steps[k]))
			}
			pass(&l, both<<(inverseShift1-1))
			for x, p := range l[:side] {
				low, high := p.split()
				columns[x][v], columns[x][v+1] = int16(low>>inverseShift1), int16(high>>inverseShift1)
			}
		}
		for x := 0; x < side; x += 2 {
			left, right := &columns[x], &columns[x+1]
			for v := range l {
				l[v] = join(left[v], right[v])
			}
			pass(&l, both*(levelShift<<inverseShift2+1<<(inverseShift2-1)))
			at := i*side + x
			for _, p := range l[:side] {
				low, high := p.split()
				dst[at], dst[at+1] = clamp(low>>inverseShift2), clamp(high>>inverseShift2)
				at += stride
			}
		}
	}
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
