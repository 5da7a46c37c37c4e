package vp8

const maxFilterLevel = 63

// limits say which differences across an edge the loop filter smooths (sections
// 15.2 and 15.3).
type limits struct {
	edge     uint8 // on the step at the edge; zero switches the filter off
	interior uint8 // on the steps to either side
	variance uint8 // above this, only the nearest samples change
}

// limitsFor returns those of a macroblock's inner edges.
func (f *filterHeader) limitsFor(s segment, split bool) limits {
	level := min(s.filterLevel+f.delta+int(bit(split))*f.splitDelta, maxFilterLevel)
	if f.level == 0 || level <= 0 {
		return limits{}
	}
	interior := level
	if f.sharpness > 0 {
		interior = clamp(level>>(1+bit(f.sharpness > 4)), 1, 9-f.sharpness)
	}
	return limits{edge: uint8(2*level + interior), interior: uint8(interior), variance: bit(level >= 15) + bit(level >= 40)}
}

// outer returns the limits for the edge between two macroblocks.
func (l limits) outer() limits {
	l.edge += 4
	return l
}

// A site is a macroblock's place in planes that hold whole macroblocks.
type site struct {
	planes       *Planes
	luma, chroma int // the offsets of its first samples
}

// apply smooths the macroblock in column x and row y, in the order of section 15.1.
func (f *filterHeader) apply(p *Planes, x, y int, l limits, inner bool) {
	if l.edge == 0 {
		return
	}
	s := site{p, 16 * (y*p[0].Stride + x), 8 * (y*p[1].Stride + x)}
	f.filterEdges(s, true, x > 0, inner, l)
	f.filterEdges(s, false, y > 0, inner, l)
}

func (f *filterHeader) filterEdges(s site, vertical, outer, inner bool, l limits) {
	smooth := filterEdge
	if f.simple {
		smooth = filterSimpleEdge
	}
	if outer {
		smooth(s, vertical, 0, l.outer())
	}
	if inner {
		for offset := 4; offset < 16; offset += 4 {
			smooth(s, vertical, offset, l)
		}
	}
}

// directions returns the distances between samples across an edge and along it.
func directions(vertical bool, stride int) (across, along int) {
	if vertical {
		return 1, stride
	}
	return stride, 1
}

// filterSimpleEdge applies the simple filter, which only touches luma (section 15.2).
func filterSimpleEdge(s site, vertical bool, offset int, l limits) {
	pix := s.planes[0].Pix
	across, along := directions(vertical, s.planes[0].Stride)
	for i := range 16 {
		at := s.luma + offset*across + i*along
		p1, p0, q0, q1 := int(pix[at-2*across]), int(pix[at-across]), int(pix[at]), int(pix[at+across])
		if 2*abs(p0-q0)+abs(p1-q1)>>1 <= int(l.edge) {
			pix[at-across], pix[at] = pull(p0, q0, clampSigned(3*(q0-p0)+clampSigned(p1-q1)))
		}
	}
}

// filterEdgeGo applies the normal filter at an offset into the macroblock, in
// every plane that has an edge there.
func filterEdgeGo(s site, vertical bool, offset int, l limits) {
	across, along := directions(vertical, s.planes[0].Stride)
	filterLines(s.planes[0].Pix, s.luma+offset*across, across, along, 16, offset == 0, l)
	if offset < 8 {
		across, along = directions(vertical, s.planes[1].Stride)
		filterLines(s.planes[1].Pix, s.chroma+offset*across, across, along, 8, offset == 0, l)
		filterLines(s.planes[2].Pix, s.chroma+offset*across, across, along, 8, offset == 0, l)
	}
}

// filterLines smooths n lines of samples p3 … p0 | q0 … q3, of which the first
// has q0 at pix[at] (section 15.3).
func filterLines(pix []uint8, at, across, along, n int, outer bool, l limits) {
	for ; n > 0; n, at = n-1, at+along {
		p1, p0, q0, q1 := int(pix[at-2*across]), int(pix[at-across]), int(pix[at]), int(pix[at+across])
		if p0 == q0 && p1 == q1 || 2*abs(p0-q0)+abs(p1-q1)>>1 > int(l.edge) {
			continue
		}
		p3, p2, q2, q3 := int(pix[at-4*across]), int(pix[at-3*across]), int(pix[at+2*across]), int(pix[at+3*across])
		variance := max(abs(p1-p0), abs(q1-q0))
		if max(variance, abs(p3-p2), abs(p2-p1), abs(q2-q1), abs(q3-q2)) > int(l.interior) {
			continue
		}
		w := clampSigned(3*(q0-p0) + clampSigned(p1-q1))
		switch {
		case variance > int(l.variance):
			pix[at-across], pix[at] = pull(p0, q0, w)
		case outer:
			a0, a1, a2 := (27*w+63)>>7, (18*w+63)>>7, (9*w+63)>>7
			pix[at-across], pix[at] = clampByte(p0+a0), clampByte(q0-a0)
			pix[at-2*across], pix[at+across] = clampByte(p1+a1), clampByte(q1-a1)
			pix[at-3*across], pix[at+2*across] = clampByte(p2+a2), clampByte(q2-a2)
		default:
			w = clampSigned(3 * (q0 - p0))
			a1 := (min(w+4, 127)>>3 + 1) >> 1
			pix[at-across], pix[at] = pull(p0, q0, w)
			pix[at-2*across], pix[at+across] = clampByte(p1+a1), clampByte(q1-a1)
		}
	}
}

// pull moves the samples beside an edge towards each other by an eighth of w.
func pull(p0, q0, w int) (p, q uint8) {
	return clampByte(p0 + min(w+3, 127)>>3), clampByte(q0 - min(w+4, 127)>>3)
}

func clampSigned(v int) int { return clamp(v, -128, 127) }
