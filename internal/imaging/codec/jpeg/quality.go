package jpeg

import (
	"math"

	"satchel/internal/imaging/codec/jpeg/dct"
)

// The example quantisation tables of K.1, which are libjpeg's quality 50.
var (
	luminanceSteps = [dct.Side][dct.Side]int{
		{16, 11, 10, 16, 24, 40, 51, 61},
		{12, 12, 14, 19, 26, 58, 60, 55},
		{14, 13, 16, 24, 40, 57, 69, 56},
		{14, 17, 22, 29, 51, 87, 80, 62},
		{18, 22, 37, 56, 68, 109, 103, 77},
		{24, 35, 55, 64, 81, 104, 113, 92},
		{49, 64, 78, 87, 103, 121, 120, 101},
		{72, 92, 95, 98, 112, 100, 103, 99},
	}
	chrominanceSteps = [dct.Side][dct.Side]int{
		{17, 18, 24, 47, 99, 99, 99, 99},
		{18, 21, 26, 66, 99, 99, 99, 99},
		{24, 26, 56, 99, 99, 99, 99, 99},
		{47, 66, 99, 99, 99, 99, 99, 99},
		{99, 99, 99, 99, 99, 99, 99, 99},
		{99, 99, 99, 99, 99, 99, 99, 99},
		{99, 99, 99, 99, 99, 99, 99, 99},
		{99, 99, 99, 99, 99, 99, 99, 99},
	}
)

// maxBaselineStep is the largest step that an 8-bit table holds.
const maxBaselineStep = 255

// stepsAt returns the table that libjpeg uses at a quality from 1 to 100.
func stepsAt(quality int, chroma bool) *dct.Table {
	base, percent := &luminanceSteps, 200-2*quality
	if chroma {
		base = &chrominanceSteps
	}
	if quality < 50 {
		percent = 5000 / quality
	}
	return dct.NewTable(func(v, u int) uint16 {
		return uint16(min(max((base[v][u]*percent+50)/100, 1), maxBaselineStep))
	})
}

// Quality returns the libjpeg quality, from 1 to 100, whose quantisation tables
// are nearest to those of a file. It returns 0 if the file is damaged before them.
func Quality(data []byte) int {
	f, err := parse(data)
	if err != nil || len(f.scans) == 0 {
		return 0
	}
	nearest, least := 0, math.MaxInt
	for quality := 1; quality <= 100; quality++ {
		distance := 0
		for i, c := range f.components {
			if c.steps == nil {
				continue
			}
			for k, step := range stepsAt(quality, f.space.isChroma(i)) {
				difference := int(step) - int(min(c.steps[k], maxBaselineStep))
				distance += max(difference, -difference)
			}
		}
		if distance <= least {
			nearest, least = quality, distance
		}
	}
	return nearest
}
