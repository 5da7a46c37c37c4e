package vp8

import (
	"math/bits"

	"satchel/internal/imaging/ceil"
)

const maxQuantizer = 127

// quantizerDeltas adjust the quantiser index for each kind of coefficient but
// luma's AC (section 9.6).
type quantizerDeltas [5]int

const (
	deltaLumaDC = iota
	deltaY2DC
	deltaY2AC
	deltaChromaDC
	deltaChromaAC
)

// A step is what one level is worth, for the DC and for the AC coefficients.
type step [2]int16

type steps struct{ luma, y2, chroma step }

// stepsFor follows sections 14.1 and 20.4.
func stepsFor(quantizer int, deltas quantizerDeltas) steps {
	index := func(delta int) int { return clamp(quantizer+delta, 0, maxQuantizer) }
	return steps{
		luma:   step{dcSteps[index(deltas[deltaLumaDC])], acSteps[index(0)]},
		y2:     step{2 * dcSteps[index(deltas[deltaY2DC])], int16(max(int(acSteps[index(deltas[deltaY2AC])])*155/100, 8))},
		chroma: step{min(dcSteps[index(deltas[deltaChromaDC])], 132), acSteps[index(deltas[deltaChromaAC])]},
	}
}

// A quantizer turns one type of block into levels. Its layout is known to the kernel.
type quantizer struct {
	step, reciprocal [16]uint16
	rounding         [16]uint16
	lambda           int32     // the squared error that is worth a quarter of a bit
	perPlace         int32     // the price of each place up to the last level
	deadZone         [16]int32 // the square of the largest coefficient that becomes zero
}

// newQuantizer takes the squared error that is worth a bit.
func newQuantizer(s step, lambda float64) quantizer {
	q := quantizer{lambda: int32(round(lambda / 4)), perPlace: int32(round(lambda * placeCost / 4))}
	rounding := [2]float64{dcRounding, acRounding}
	for i := range q.step {
		size := int(s[min(i, 1)])
		q.step[i] = uint16(size)
		q.reciprocal[i] = uint16(ceil.Div(1<<16, size))
		q.rounding[i] = uint16(round(float64(size) * rounding[min(i, 1)]))
		largest := (1<<16-1)/int32(q.reciprocal[i]) - int32(q.rounding[i])
		q.deadZone[i] = largest * largest
	}
	return q
}

// levelCosts estimates a level's tokens and sign, in quarter bits. Larger levels
// cost as much as the last. Each place up to the last level adds placeCost.
var levelCosts = [16]uint8{0, 14, 21, 26, 29, 32, 33, 35, 36, 37, 38, 40, 41, 42, 43, 46}

const placeCost = 3

// zigzagEnd is one more than each coefficient's position in zigzag order.
var zigzagEnd = [16]uint16{1, 2, 6, 7, 3, 5, 8, 13, 4, 9, 12, 14, 10, 11, 15, 16}

// quantized is a macroblock's residual as it will be coded.
type quantized struct {
	residual // as the decoder will see it
	levels   [blockCount]block
	ends     [blockCount]uint8 // the zigzag position after each block's last level
}

// quantize replaces the coefficients of the blocks from first to before end by
// what the decoder will get. It returns their score: the squared error plus the
// price of the bits.
func (r *quantized) quantize(q *quantizer, first, end int) int {
	score, coded := quantizeBlocks(q, r.blocks[first:end], r.levels[first:end], r.ends[first:end])
	r.coded = r.coded&^(1<<end-1<<first) | coded<<first
	return score
}

// quantizeBlocksGo drops a whole block whose levels are not worth their bits.
func quantizeBlocksGo(q *quantizer, blocks, levels []block, ends []uint8) (total int, coded uint32) {
	for n := range blocks {
		b, out := &blocks[n], &levels[n]
		// Most levels are zero. Finding the others first takes no branches.
		var energy, gain, cost, end int32
		var large uint16
		for i := len(b) - 1; i >= 0; i-- {
			square := int32(b[i]) * int32(b[i])
			energy += square
			large = large<<1 | uint16(uint32(q.deadZone[i]-square)>>31)
		}
		coefficients := *b
		*b, *out = block{}, block{}
		for ; large != 0; large &= large - 1 {
			i := bits.TrailingZeros16(large) & 15
			sign := int32(coefficients[i]>>15) | 1
			size := int32(coefficients[i]) * sign
			level := (size + int32(q.rounding[i])) * int32(q.reciprocal[i]) >> 16
			restored := level * int32(q.step[i])
			gain += restored * (2*size - restored)
			cost += int32(levelCosts[min(level, 15)&15])
			end = max(end, int32(zigzagEnd[i]))
			out[i], b[i] = int16(level*sign), int16(restored*sign)
		}
		if gain -= q.lambda*cost + q.perPlace*end; gain > 0 {
			coded |= 1 << n
		} else {
			*b, *out, gain, end = block{}, block{}, 0, 0
		}
		total, ends[n] = total+int(energy-gain), uint8(end)
	}
	return total, coded
}
