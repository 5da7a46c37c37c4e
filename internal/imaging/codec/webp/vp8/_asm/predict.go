package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	modeCount  = 10
	priceShift = 4
	none       = 0x80 // makes VPSHUFB give zero
)

// columnEdges returns the eight samples above a column, in 16-bit lanes of the
// low half, and the same less the corner.
func columnEdges(at, left Mem) (above, slopes vector) {
	above = from(VPMOVZXBW, loadLow(VMOVQ, row(at, -1)).AsX())
	slopes = YMM()
	VPSUBW(loadWords(row(left, -1)).AsX(), above.AsX(), slopes.AsX())
	return above, slopes
}

func trueMotion() {
	kernel("trueMotionAVX2", "func(at, left *uint8, rows int)", func() {
		at, left := pointer("at"), pointer("left")
		_, slopes := columnEdges(at, left)
		eachRow(func() {
			line := do(VPADDW, slopes, loadWords(left))
			VMOVQ(do(VPACKUSWB, line, line).AsX(), at)
		}, at, left)
	})
}

// scoreColumn holds one row of each of the four predictions in a single vector.
func scoreColumn() {
	kernel("scoreColumnAVX2", "func(scores *[4]int, source, at, left *uint8, rows int, mean uint8)", func() {
		scores, source, at, left := pointer("scores"), pointer("source"), pointer("at"), pointer("left")
		above, slopes := columnEdges(at, left)
		mean := from(VPBROADCASTW, loadLow(VMOVD, Load(Param("mean"), GP32())).AsX())
		dcAndVE, sums := join(mean, above), load(scores)
		eachRow(func() {
			tmAndHE := do(VPADDW, slopes, loadWords(left))
			predictions := do(VPACKUSWB, dcAndVE, tmAndHE)
			VPADDQ(do(VPSADBW, predictions, from(VPBROADCASTQ, source)), sums, sums)
		}, source, left)
		VMOVDQU(sums, scores)
	})
}

// loadEdge returns a block's edge in both halves.
func loadEdge(at Mem) vector {
	// Narrow loads can be served from the neighbouring blocks' recent stores.
	e := loadLow(VMOVD, row(at, -1))
	VPINSRD(U8(1), row(at, -1).Offset(4), e.AsX(), e.AsX())
	for y := -1; y < 4; y++ {
		VPINSRB(U8(9+y), row(at, y).Offset(-1), e.AsX(), e.AsX())
	}
	return do(VPSHUFB, join(e, e), constant(12, 12, 11, 10, 9, 8, 0, 1, 2, 3, 4, 5, 6, 7, 7, 7))
}

// predictAll returns a block's ten predictions, two to a vector, and also the
// place on the stack where it has saved them.
func predictAll(at Mem) (pairs []vector, saved Mem) {
	e := loadEdge(at)
	pairs = append(pairs, join(predictDC(e), predictTM(e)))

	before, after := do(VPSLLDQ, e, U8(1)), do(VPSRLDQ, e, U8(1))
	roundedUp := do(VPAND, do(VPXOR, before, after), constant(1))
	ofThree := do(VPAVGB, e, do(VPSUBB, do(VPAVGB, before, after), roundedUp))
	ofTwo := do(VPAVGB, e, after)
	for m := 2; m < modeCount; m += 2 {
		taps, pair := load(table("taps").Offset(16*m)), YMM()
		isMid := do(VPSLLW, taps, U8(3)) // moves each tap's bit 4 to its top
		VPBLENDVB(isMid, do(VPSHUFB, ofTwo, taps), do(VPSHUFB, ofThree, taps), pair)
		pairs = append(pairs, pair)
	}

	saved = AllocLocal(16 * modeCount)
	for i, pair := range pairs {
		VMOVDQU(pair, saved.Offset(32*i))
	}
	return pairs, saved
}

func predictDC(e vector) vector {
	around := do(VPSHUFB, e, constant(1, 2, 3, 4, 6, 7, 8, 9))
	sum := do(VPSADBW, around, constant(0))
	return from(VPBROADCASTB, do(VPSRLW, do(VPADDW, sum, words(4)), U8(3)).AsX())
}

func predictTM(e vector) vector {
	var leftOf []uint8
	for i := range uint8(16) {
		leftOf = append(leftOf, 4-i/4, none)
	}
	above := do(VPSHUFB, e, constant(6, none, 7, none, 8, none, 9, none))
	left, corner := do(VPSHUFB, e, constant(leftOf...)), do(VPSHUFB, e, constant(5, none))
	samples := do(VPADDW, do(VPSUBW, above, corner), left)
	return do(VPACKUSWB, samples, highHalf(samples))
}

// storePrediction copies one of the saved predictions to the canvas.
func storePrediction(at, saved Mem, mode Register) {
	offset := GP64()
	IMUL3Q(U8(16), mode, offset)
	for y := range 4 {
		line := GP32()
		MOVL(saved.Idx(offset, 1).Offset(4*y), line)
		MOVL(line, row(at, y))
	}
}

func predictBlock() {
	kernel("predictBlockAVX2", "func(at *uint8, mode int)", func() {
		at := pointer("at")
		_, saved := predictAll(at)
		storePrediction(at, saved, integer("mode"))
	})
}

func chooseBlock() {
	kernel("chooseBlockAVX2", "func(source, at *uint8, prices *[10]uint32) int", func() {
		source, at, prices := pointer("source"), pointer("at"), pointer("prices")
		want := loadLow(VMOVD, source)
		for y := 1; y < 4; y++ {
			VPINSRD(U8(y), row(source, y), want.AsX(), want.AsX())
		}
		want = join(want, want)

		pairs, saved := predictAll(at)
		for i := range pairs {
			pairs[i] = do(VPSADBW, pairs[i], want)
		}
		// Adding up four pairs leaves the even modes in the low half.
		inOrder := from(VPMOVZXBD, constant(0, 4, 1, 5, 2, 6, 3, 7))
		total := func(a, b, c, d vector, prices Op) vector {
			sums := do(VPHADDD, do(VPACKUSDW, a, b), do(VPACKUSDW, c, d))
			return do(VPADDD, do(VPSLLD, do(VPERMD, inOrder, sums), U8(priceShift)), prices)
		}
		firstEight := total(pairs[0], pairs[1], pairs[2], pairs[3], prices)
		lastTwo := total(pairs[4], pairs[4], pairs[4], pairs[4], from(VPBROADCASTQ, prices.Offset(4*8)))

		mode := GP64()
		VMOVQ(reduce(VPMINUD, do(VPMINUD, firstEight, lastTwo)).AsX(), mode)
		ANDQ(U8(1<<priceShift-1), mode)
		storePrediction(at, saved, mode)
		Store(mode, ReturnIndex(0))
	})
}

// activity has the left quarter in the low half, and the right one in the high.
func activity() {
	kernel("activityAVX2", "func(canvas *uint8) int32", func() {
		luma := pointer("canvas").Offset(lumaAt)
		total := load(constant(0))
		for top := 0; top < 16; top += 8 {
			sums := load(constant(0))
			for y := range 8 {
				line := from(VPMOVZXBW, row(luma, top+y))
				sums, total = do(VPADDW, sums, line), do(VPADDD, total, do(VPMADDWD, line, line))
			}
			sums = do(VPMADDWD, sums, words(1))
			sums = do(VPHADDD, sums, constant(0))
			sums = do(VPHADDD, sums, constant(0))
			total = do(VPSUBD, total, do(VPSRLD, do(VPMADDWD, sums, sums), U8(6)))
		}
		result := GP32()
		VMOVD(do(VPSRLD, reduce(VPADDD, total), U8(8)).AsX(), result)
		Store(result, ReturnIndex(0))
	})
}
