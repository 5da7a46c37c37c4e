package vp8

import "math"

// The constants here were fitted on photos and screenshots, for the fewest bytes
// at equal SSIM and for a quality number to mean what it does in libwebp.

// Noise hides in busy areas, so a macroblock's activity picks its segment, and
// each segment is quantised more coarsely than the one before.
var (
	segmentActivities = [segmentCount - 1]int{15, 60, 250}
	segmentScales     = [segmentCount]float64{0.56, 0.73, 0.95, 1.23}
)

const (
	chromaDelta  = -2   // chroma is quantised a little more finely than luma
	filterFactor = 0.26 // the loop filter's level, per unit of luma's AC step
	dcRounding   = 0.43 // in steps: under a half, because smaller levels cost less
	acRounding   = 0.36

	// What a bit is worth in squared error, per square of that step.
	lumaLambda   = 0.056
	chromaLambda = 0.028
	choiceLambda = 0.05 // in the choice between whole and split
	// And in absolute error, per unit of the step.
	searchLambda = 0.18

	// splitHandicap is added to a split macroblock's modes, in bits.
	splitHandicap = 8
)

// splitThresholds is the score, in bits, below which each method does not try
// to split a macroblock. Method 0 never does.
var splitThresholds = [MaxMethod + 1]float64{math.MaxInt32, 400, 50}

// A tuning is how the encoder treats the macroblocks of one segment.
type tuning struct {
	luma, y2, chroma quantizer

	lambda         int // the squared error that is worth a bit of modes
	splitThreshold int

	lumaPrices, chromaPrices [wholeModeCount]int
	blockPrices              [modeCount][modeCount]prices // by the modes above and to the left
}

// quantizerFor follows libwebp's curve, on which the file's size grows about
// evenly up to quality 75 and three times as fast above.
func quantizerFor(quality int) float64 {
	q := float64(quality) / 100
	return maxQuantizer * (1 - math.Cbrt(max(q*2/3, 2*q-1)))
}

// configure fills in what the header and the tunings take from the options.
func (e *encoder) configure(options Options) {
	e.deltas[deltaChromaDC], e.deltas[deltaChromaAC] = chromaDelta, chromaDelta
	for i := range e.segments {
		scale := segmentScales[i]
		if !e.segmented {
			scale = segmentScales[2]
		}
		quantizer := min(round(scale*quantizerFor(options.Quality)), maxQuantizer)
		steps := stepsFor(quantizer, e.deltas)
		e.segments[i] = segment{quantizer, min(int(filterFactor*float64(steps.luma[1])), maxFilterLevel)}
		e.filter.level = max(e.filter.level, e.segments[i].filterLevel)
		e.tunings[i].set(steps, options.Method)
	}
}

func (t *tuning) set(s steps, method int) {
	step := float64(s.luma[1])
	t.luma = newQuantizer(s.luma, lumaLambda*step*step)
	t.y2 = newQuantizer(s.y2, y2Gain*lumaLambda*step*step)
	t.chroma = newQuantizer(s.chroma, chromaLambda*step*step)
	t.lambda = round(choiceLambda * step * step)
	t.splitThreshold = round(splitThresholds[method] * float64(t.lambda))

	book := modeCodes()
	price := func(cost int) int { return int(searchLambda * step * float64(cost) / oneBit) }
	for m := range wholeModeCount {
		t.lumaPrices[m], t.chromaPrices[m] = price(book.lumaCost[m]), price(book.chromaCost[m])
	}
	for above := range modeCount {
		for left := range modeCount {
			for m, cost := range book.subblockCost[above][left] {
				t.blockPrices[above][left][m] = uint32(price(cost)<<priceShift | m)
			}
		}
	}
}

func round(v float64) int { return int(math.Round(v)) }
