package vp8

// y2Gain is how much larger a squared error is in the Y2 block than in the
// coefficients that it stands for.
const y2Gain = 4

// choose decides how to code the macroblock under the cursor, and leaves on the
// canvas what a decoder will make of it.
func (r *rowEncoder) choose(mb *macroblock, above *neighbour) *quantized {
	if r.segmented {
		busy := activity(&r.original)
		for _, threshold := range segmentActivities {
			mb.segment += bit(busy > threshold)
		}
	}
	t := &r.tunings[mb.segment]
	above.savings += r.share

	q := &r.whole
	score := r.tryWhole(mb, t, above.savings)
	cost := r.book.lumaCost[mb.luma[0]]
	if score > t.splitThreshold {
		if splitCost, better := r.trySplit(mb, t, above, score); better {
			q, cost = &r.split, splitCost
		} else {
			r.predict(squares[0], mb.luma[0]) // the trial has drawn over it
		}
	}

	mb.chroma = r.bestWholeMode(squares[1:], &t.chromaPrices, above.savings)
	r.predict(squares[1], mb.chroma)
	r.predict(squares[2], mb.chroma)
	r.transformStrips(q, lumaBlocks, y2Block)
	q.quantize(&t.chroma, lumaBlocks, y2Block)
	r.addStrips(&q.residual, lumaBlocks, y2Block)

	above.savings -= savings(cost + r.book.chromaCost[mb.chroma])
	mb.skip = q.coded == 0
	if !mb.split {
		q.scatterY2()
		r.addStrips(&q.residual, 0, lumaBlocks)
	}
	return q
}

// tryWhole predicts and quantises luma as one square, and returns the score.
func (r *rowEncoder) tryWhole(mb *macroblock, t *tuning, saved savings) int {
	m, q := r.bestWholeMode(squares[:1], &t.lumaPrices, saved), &r.whole
	mb.setWhole(m)
	r.predict(squares[0], m)
	r.transformStrips(q, 0, lumaBlocks)
	q.gatherY2()
	return q.quantize(&t.luma, 0, lumaBlocks) + q.quantize(&t.y2, y2Block, blockCount)/y2Gain + t.lambda*r.book.lumaCost[m]/oneBit
}

// trySplit codes luma block by block for as long as that may beat the score.
// If it does, it sets mb's modes and returns their cost.
func (r *rowEncoder) trySplit(mb *macroblock, t *tuning, above *neighbour, toBeat int) (cost int, better bool) {
	var (
		modes       [lumaBlocks]mode
		upper, left = above.modes, r.left.modes
		q           = &r.split
		lambda      = t.lambda * above.savings.markup()
		score       = lambda * splitHandicap
	)
	cost = r.book.splitCost
	for i := range modes {
		at, a, l := blockAt(i), &upper[i%4], &left[i/4]
		m := chooseBlock(&r.original, &r.canvas, at, &t.blockPrices[*a][*l])
		cost += r.book.subblockCost[*a][*l][m]
		modes[i], *a, *l = m, m, m

		transformBlock(&q.blocks[i], &r.original, &r.canvas, at)
		score += q.quantize(&t.luma, i, i+1)
		if score+lambda*cost/oneBit >= toBeat || !above.savings.affords(cost) {
			return 0, false
		}
		if q.ends[i] > 0 {
			addBlock(&r.canvas, at, &q.blocks[i])
		}
	}
	mb.split, mb.luma = true, modes
	return cost, true
}

// bestWholeMode returns the mode with the least price plus absolute error.
func (r *rowEncoder) bestWholeMode(squares []square, prices *[wholeModeCount]int, saved savings) mode {
	best := modeDC
	if saved.destitute() {
		return best
	}
	scores := *prices
	for _, s := range squares {
		mean := r.mean(s)
		for at := s.at; at < s.at+s.size; at += columnWidth {
			scoreColumn(&scores, &r.original, &r.canvas, at, s.left, s.size, mean)
		}
	}
	for m := range mode(wholeModeCount) {
		if scores[m] < scores[best] {
			best = m
		}
	}
	return best
}

// transformStrips transforms what the prediction misses in the blocks from first
// to before end.
func (r *rowEncoder) transformStrips(q *quantized, first, end int) {
	for i := first; i < end; i += stripBlocks {
		transformStrip(q.strip(i), &r.original, &r.canvas, blockAt(i))
	}
}
