package resample

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/imaging/simd"
	"satchel/internal/imaging/simd/simdtest"
)

func needAVX2(t *testing.T) {
	t.Helper()
	if !simd.AVX2 {
		t.Skip("needs AVX2")
	}
}

// guardedNoise favours the extremes, which overshoot most.
func guardedNoise[T level](t *testing.T, random *rand.Rand, n int, full float32) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(full * clampUnit(3*random.Float32()-1))
	}
	return simdtest.GuardedCopy(t, values)
}

// compareTwins has write fill n guarded elements with the kernels, and again without.
func compareTwins[T level](t *testing.T, n int, write func(dst []T)) {
	t.Helper()
	got, want := simdtest.GuardedCopy(t, make([]T, n)), make([]T, n)
	write(got)
	simdtest.Portably(func() { write(want) })
	if !slices.Equal(got, want) {
		t.Fatalf("the kernel and its twin differ on %d elements", n)
	}
}

func TestConvolveEqualsItsTwin(t *testing.T) {
	needAVX2(t)
	random := seeded()
	for i := range 300 {
		length, n, width := 1+random.IntN(1+i*i/20), 1+random.IntN(40), lanes*(1+i%2)
		a := newAxis(filters[i%3].curve(resizeCubic), length, 0, float64(length), n)
		fixed, floats := a.fixedTable(), a.floatTable()
		fixed.fixed, floats.floats = simdtest.GuardedCopy(t, fixed.fixed), simdtest.GuardedCopy(t, floats.floats)
		fixed.first = simdtest.GuardedCopy(t, fixed.first)
		from := random.IntN(n)
		first, end := fixed.reads(from, n)
		bytes, units := guardedNoise[uint8](t, random, (end-first)*width, 255), guardedNoise[float32](t, random, (end-first)*width, 1)
		compareTwins(t, (n-from)*width, func(dst []uint8) { convolve(dst, bytes, first, width, fixed, from, n) })
		compareTwins(t, (n-from)*width, func(dst []float32) { convolve(dst, units, first, width, floats, from, n) })
	}
}

func TestPremultiplyingEqualsItsTwinAtEveryLength(t *testing.T) {
	needAVX2(t)
	random := seeded()
	for n := 1; n <= 200; n++ {
		colour, alpha := guardedNoise[uint8](t, random, n, 255), guardedNoise[uint8](t, random, n, 255)
		compareTwins(t, n, func(dst []float32) { premultiplyBytes(dst, colour, alpha) })
		limit := 1 / float32(1+n%2*100)
		product, divisor := guardedNoise[float32](t, random, n, limit), guardedNoise[float32](t, random, n, limit)
		compareTwins(t, n, func(dst []uint8) { unpremultiplyBytes(dst, product, divisor) })
	}
}

func TestInterpolateEqualsItsTwin(t *testing.T) {
	needAVX2(t)
	random := seeded()
	patch := guardedNoise[float32](t, random, patchSide*patchSide, 1)
	const last = (patchSide-maxTaps+1)<<fractionBits - 1
	for _, f := range filters[:3] {
		table := newPhaseTable(f.curve(rotateCubic))
		for n := 1; n <= tileSide; n++ {
			step := position{-random.Int64N(1 << fractionBits), -random.Int64N(1 << fractionBits)}
			compareTwins(t, n, func(dst []float32) { table.interpolate(dst, patch, position{last, last}, step) })
		}
	}
}

func TestWholeOperationsAreTheSameWithoutKernels(t *testing.T) {
	needAVX2(t)
	random := seeded()
	for _, layout := range []raster.Layout{rgb, rgba, deepGrey} {
		m := noise(random, layout, image.Pt(701, 203))
		for _, run := range []func() *raster.Image{
			func() *raster.Image { return Resize(m, image.Pt(290, 310), wholeBox(m.Size()), Lanczos) },
			func() *raster.Image { return Rotate(m, 45, true, Lanczos, white) },
		} {
			var want *raster.Image
			simdtest.Portably(func() { want = run() })
			if d := rastertest.Distance(run(), want); d != 0 {
				t.Errorf("%+v is off by %d", layout, d)
			}
		}
	}
}
