package raster

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/imaging/simd"
	"satchel/internal/imaging/simd/simdtest"
)

// A rowKernel works on rows whose lengths are given in halves of a width.
type rowKernel struct {
	halves []int
	run    func(rows [][]uint8)
}

var rowKernels = map[string]rowKernel{
	"yCbCrToRGB": {[]int{2, 2, 2, 2, 2, 2}, func(r [][]uint8) { yCbCrToRGBRow(r[0], r[1], r[2], r[3], r[4], r[5]) }},
	"rgbToYCbCr": {[]int{2, 2, 2, 2, 2, 2}, func(r [][]uint8) { rgbToYCbCrRow(r[0], r[1], r[2], r[3], r[4], r[5]) }},
	"mix":        {[]int{2, 2, 2}, func(r [][]uint8) { mixRow(r[0], r[1], r[2]) }},
	"double":     {[]int{2, 1, 1}, func(r [][]uint8) { doubleRow(r[0], r[1], r[2], 8, 7) }},
	"halve":      {[]int{1, 2, 2}, func(r [][]uint8) { halveRow(r[0], r[1], r[2]) }},
	"pack3":      {[]int{6, 2, 2, 2}, func(r [][]uint8) { pack3(r[0], r[1], r[2], r[3]) }},
	"unpack3":    {[]int{6, 2, 2, 2}, func(r [][]uint8) { unpack3(r[0], r[1], r[2], r[3]) }},
	"pack4":      {[]int{8, 2, 2, 2, 2}, func(r [][]uint8) { pack4(r[0], r[1], r[2], r[3], r[4]) }},
	"unpack4":    {[]int{8, 2, 2, 2, 2}, func(r [][]uint8) { unpack4(r[0], r[1], r[2], r[3], r[4]) }},
}

func needAVX2(t *testing.T) {
	t.Helper()
	if !simd.AVX2 {
		t.Skip("needs AVX2")
	}
}

// compare runs the kernel on rows and its twin on a copy.
func (k rowKernel) compare(t *testing.T, rows [][]uint8) {
	t.Helper()
	var twins [][]uint8
	for _, row := range rows {
		twins = append(twins, slices.Clone(row))
	}
	k.run(rows)
	simdtest.Portably(func() { k.run(twins) })
	if !slices.EqualFunc(rows, twins, bytes.Equal) {
		t.Fatalf("the kernel and its twin differ on rows of %d bytes", len(rows[0]))
	}
}

func TestKernelsEqualTheirTwinsAtEveryLength(t *testing.T) {
	needAVX2(t)
	for name, k := range rowKernels {
		t.Run(name, func(t *testing.T) {
			noise := rand.NewChaCha8([32]byte{})
			for width := 1; width <= 200; width++ {
				var rows [][]uint8
				for _, halves := range k.halves {
					row := simdtest.Guarded(t, (width*halves+1)/2)
					_, _ = noise.Read(row)
					rows = append(rows, row)
				}
				k.compare(t, rows)
			}
		})
	}
}

func TestKernelsEqualTheirTwinsForEveryColour(t *testing.T) {
	needAVX2(t)
	for _, name := range []string{"yCbCrToRGB", "rgbToYCbCr", "mix"} {
		t.Run(name, func(t *testing.T) {
			k := rowKernels[name]
			rows := New(Layout{}, 1<<16, len(k.halves)).Planes[0]
			var all [][]uint8
			for y := range rows.Height {
				all = append(all, rows.Row(y))
			}
			inputs := all[len(all)-3:]
			for x := range rows.Width {
				inputs[1][x], inputs[2][x] = uint8(x), uint8(x>>8)
			}
			for v := range 256 {
				fill(inputs[0], uint8(v))
				k.compare(t, all)
			}
		})
	}
}
