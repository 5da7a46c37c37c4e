package vp8

import "encoding/binary"

// prices are what each mode of a block costs, in units of absolute error. The
// mode itself is in the low bits, so that the smallest sum names the best.
type prices [modeCount]uint32

const priceShift = 4

// chooseBlockGo finds the mode with the least price plus absolute error, and
// fills the block with its prediction.
func chooseBlockGo(source, c *canvas, at int, prices *prices) mode {
	var (
		e           edge
		s           smoothed
		want        patch
		predictions [modeCount]patch
	)
	e.load(c, at)
	s.load(&e)
	want.load(source, at)
	best := ^uint32(0)
	for m := range mode(modeCount) {
		if prices[m] < best {
			p := &predictions[m]
			p.predict(m, &e, &s)
			best = min(best, prices[m]+uint32(sumLanes(distance(word(want[:]), word(p[:]))+distance(word(want[8:]), word(p[8:]))))<<priceShift)
		}
	}
	m := mode(best % (1 << priceShift))
	predictions[m].store(c, at)
	return m
}

// scoreColumnGo adds to scores each mode's absolute error in one column of a square.
func scoreColumnGo(scores *[wholeModeCount]int, source, c *canvas, at, left, rows int, mean uint8) {
	var dc, tm, ve, he uint64
	above, corner := [columnWidth]uint8(c[at-canvasStride:]), int(c[left-canvasStride])
	for row := 0; row < rows*canvasStride; row += canvasStride {
		want, beside := word(source[at+row:]), c[left+row]
		var sloped uint64
		for x, v := range &above {
			sloped |= uint64(clampByte(int(v)+int(beside)-corner)) << (8 * x)
		}
		dc += distance(want, everyByte*uint64(mean))
		tm += distance(want, sloped)
		ve += distance(want, word(above[:]))
		he += distance(want, everyByte*uint64(beside))
	}
	scores[modeDC] += sumLanes(dc)
	scores[modeTM] += sumLanes(tm)
	scores[modeVE] += sumLanes(ve)
	scores[modeHE] += sumLanes(he)
}

// activityGo returns the mean variance of the macroblock's four quarters of luma.
func activityGo(c *canvas) int {
	total := 0
	for _, at := range [...]int{blockAt(0), blockAt(2), blockAt(8), blockAt(10)} {
		sum, squares := 0, 0
		for y := range 8 {
			for _, v := range (*[8]uint8)(c[at+y*canvasStride:]) {
				sum += int(v)
				squares += int(v) * int(v)
			}
		}
		total += squares - sum*sum>>6
	}
	return total >> 8
}

// The portable code compares eight samples at once, in four 16-bit lanes.
const everyLane = 0x0001000100010001

func word(samples []uint8) uint64 { return binary.LittleEndian.Uint64(samples) }

// distance returns the absolute differences of the bytes, added in pairs.
func distance(a, b uint64) uint64 {
	const top, even = 0x80 * everyByte, 0xff * everyLane
	// A byte's top bit is set where a's is the smaller: its subtraction borrows.
	borrows := (^a&b | ^(a^b)&^((a|top)-(b&^top))) & top
	swap := (a ^ b) & (borrows >> 7 * 0xff)
	d := (a ^ swap) - (b ^ swap)
	return d&even + d>>8&even
}

func sumLanes(v uint64) int { return int(v * everyLane >> 48) }
