package resample

import (
	"image"

	"satchel/internal/imaging/simd"
)

const (
	phaseBits = 8 // positions are rounded to 1/256 of a pixel
	maxTaps   = 8 // one vector, which the kernel reads whatever the filter

	// patchSide holds a tile's diagonal, the filter's reach on both sides, and
	// what the kernel reads beyond that.
	patchSide = tileSide*3/2 + 2*maxTaps
)

// A phaseTable holds a curve's weights for each fraction of a pixel.
type phaseTable struct {
	radius  int
	weights [1 << phaseBits][maxTaps]float32
}

func newPhaseTable(c curve) *phaseTable {
	t := &phaseTable{radius: c.radius}
	weights := make([]float64, 2*c.radius)
	for phase := range t.weights {
		c.sample(weights, float64(1-c.radius)-float64(phase)/(1<<phaseBits), 1)
		for i, weight := range weights {
			t.weights[phase][i] = float32(weight)
		}
	}
	return t
}

// An interpolator paints tiles with a filter other than Nearest.
type interpolator struct {
	dst, src floatView
	back     mapping
	table    *phaseTable
	patches  [][]float32 // for each plane, the old samples around the tile
	runs     [][]float32 // for each plane, part of a new row
}

func newInterpolator(dst, src floatView, back mapping, table *phaseTable) *interpolator {
	p := &interpolator{dst: dst, src: src, back: back, table: table}
	for range src.Planes {
		p.patches = append(p.patches, make([]float32, patchSide*patchSide))
		p.runs = append(p.runs, make([]float32, tileSide))
	}
	return p
}

func (p *interpolator) paint(tile image.Rectangle) {
	under := p.back.under(tile)
	if under.Empty() {
		return
	}
	for i := range p.patches {
		p.loadPatch(i, under.Inset(-p.table.radius))
	}
	// Adding this to a position gives its first tap within the patch, and its
	// phase rounded to the nearest.
	const nudge = 1<<(fractionBits-1) + 1<<(fractionBits-phaseBits-1)
	toPatch := position{nudge - int64(under.Min.X)<<fractionBits, nudge - int64(under.Min.Y)<<fractionBits}
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		left, right := p.back.inside(tile.Min.X, tile.Max.X, y)
		if left == right {
			continue
		}
		for i, patch := range p.patches {
			p.runs[i] = p.runs[i][:right-left]
			p.table.interpolate(p.runs[i], patch, p.back.at(left, y).plus(toPatch, 1), p.back.right)
		}
		p.dst.write(p.runs, image.Pt(left, y))
	}
}

// loadPatch reads the area of a plane, repeating the edges where it reaches outside.
func (p *interpolator) loadPatch(plane int, area image.Rectangle) {
	present := area.Intersect(p.back.old)
	left, right := present.Min.X-area.Min.X, present.Max.X-area.Min.X
	for y := range area.Dy() {
		row := p.patches[plane][y*patchSide:][:area.Dx()]
		p.src.read(row[left:right], plane, image.Pt(present.Min.X, min(max(area.Min.Y+y, 0), p.src.Height-1)))
		for x := range left {
			row[x] = row[left]
		}
		for x := right; x < len(row); x++ {
			row[x] = row[right-1]
		}
	}
}

// interpolate fills dst from evenly spaced positions in a patch. The whole part
// of each position is its first tap, and the fraction its phase.
func (t *phaseTable) interpolate(dst, patch []float32, at, step position) {
	taps := 2 * t.radius
	if simd.AVX2 {
		interpolateAVX2(dst, patch, patchSide, &t.weights[0][0], taps, at.x, at.y, step.x, step.y)
		return
	}
	for i := range dst {
		first := at.pixel()
		across, down := &t.weights[uint32(at.x)>>(fractionBits-phaseBits)], &t.weights[uint32(at.y)>>(fractionBits-phaseBits)]
		block := (*[(maxTaps-1)*patchSide + maxTaps]float32)(patch[first.Y*patchSide+first.X:])
		var sum float32
		for x := 0; x < taps && x < maxTaps-1; x += 2 {
			var left, right float32
			for y, weight := range down[:taps] {
				left, right = left+float32(block[y*patchSide+x]*weight), right+float32(block[y*patchSide+x+1]*weight)
			}
			sum += float32(left*across[x]) + float32(right*across[x+1])
		}
		dst[i], at = clampUnit(sum), at.plus(step, 1)
	}
}
