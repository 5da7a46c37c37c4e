package vp8

// The first partition holds every macroblock's modes in at most 512 KiB, which a
// large picture would overrun. So each macroblock gets an equal share, and what
// it does not spend passes down its column. That needs no second pass, and no
// coordination between rows beyond the wavefront's.

const (
	// modeAllowance leaves room for the header, and for the arithmetic coder to
	// take slightly more than the costs say.
	modeAllowance int64 = (maxFirstPartLen - 4096) * 8 * oneBit * 97 / 100

	// The most that these take, on average over a frame.
	skipFlagCost = 1 * oneBit
	segmentCost  = 2 * oneBit

	// wholeModesCost is the most that an unsplit macroblock's modes can take.
	wholeModesCost = 8 * oneBit
	// chromaModeCost is the most that its chroma mode alone can.
	chromaModeCost = 4 * oneBit

	// ampleSavings is the amount below which a column grows thrifty.
	ampleSavings = 400 * oneBit
)

// shareModes returns what each of count macroblocks may spend on modes, and
// whether there is room to name their segments as well.
func shareModes(count int) (share savings, segmented bool) {
	share = savings(min(modeAllowance/int64(count), 2*ampleSavings)) - skipFlagCost
	if share < segmentCost+wholeModesCost {
		return share, false
	}
	return share - segmentCost, true
}

// savings are what a column may still spend on modes.
type savings int

// destitute reports that only the cheapest mode, modeDC, is safe to choose.
func (s savings) destitute() bool { return s < wholeModesCost }

// affords reports whether a split macroblock's luma modes may take cost.
func (s savings) affords(cost int) bool { return cost+chromaModeCost <= int(s) }

// markup multiplies the price of modes, so that scarce bits go to the
// macroblocks that gain most from them.
func (s savings) markup() int { return 1 + ampleSavings/max(int(s), 1) }
