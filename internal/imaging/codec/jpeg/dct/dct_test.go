package dct

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"satchel/internal/imaging/simd/simdtest"
)

// basis is the weight of frequency u in sample x, as A.3.3 defines it.
func basis(x, u int) float64 {
	if u == 0 {
		return math.Sqrt(0.125)
	}
	return math.Cos(float64((2*x+1)*u)*math.Pi/16) / 2
}

// randomSamples alternates between noise and pure black and white.
func randomSamples(random *rand.Rand, n int) []byte {
	samples, harsh := make([]byte, n), random.IntN(2) == 0
	for i := range samples {
		if samples[i] = uint8(random.Uint32()); harsh {
			samples[i] = samples[i] & 1 * 255
		}
	}
	return samples
}

func randomSteps(random *rand.Rand, limit int) *Table {
	return NewTable(func(int, int) uint16 { return uint16(1 + random.IntN(limit)) })
}

// guardedBlocks returns blocks of any values, of every magnitude, before an unreadable page.
func guardedBlocks(t *testing.T, random *rand.Rand, n int) []Block {
	blocks := unsafe.Slice((*Block)(unsafe.Pointer(&simdtest.Guarded(t, n*int(unsafe.Sizeof(Block{})))[0])), n)
	for i := range blocks {
		shift := random.IntN(17)
		for k := range blocks[i] {
			blocks[i][k] = []int16{0, math.MinInt16, math.MaxInt16, int16(random.Uint32())}[random.IntN(4)] >> shift
		}
	}
	return blocks
}

func TestForwardFollowsTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		samples, steps, blocks := randomSamples(random, 64), randomSteps(random, 1+i%40), make([]Block, 1)
		Forward(blocks, samples, Side, NewQuantiser(steps))
		for v, row := range zigzag {
			for u, k := range row {
				var want float64
				for at, sample := range samples {
					want += (float64(sample) - levelShift) * basis(at%8, u) * basis(at/8, v)
				}
				if step := float64(steps[k]); math.Abs(float64(blocks[0][k])*step-want) > step/2+0.15 {
					t.Fatalf("frequency %d,%d is %d steps of %g, want %.2f", v, u, blocks[0][k], step, want)
				}
			}
		}
	}
}

func TestInverseFollowsTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 400 {
		side, steps, blocks := 1<<(i%4), randomSteps(random, 1+i%255), make([]Block, 1)
		Forward(blocks, randomSamples(random, 64), Side, NewQuantiser(steps))
		want, group := make([]float64, side*side), Side/side
		for at := range 64 {
			x, y := at%8, at/8
			for v, row := range zigzag {
				for u, k := range row {
					want[y/group*side+x/group] += float64(blocks[0][k]) * float64(steps[k]) * basis(x, u) * basis(y, v)
				}
			}
		}
		got := make([]byte, side*side)
		Inverse(got, side, blocks, steps, side)
		for at, sum := range want {
			if mean := min(max(sum/float64(group*group)+levelShift, 0), 255); math.Abs(float64(got[at])-mean) > 0.7 {
				t.Fatalf("sample %d at side %d is %d, want %.2f", at, side, got[at], mean)
			}
		}
	}
}

func TestInverseEqualsItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range 600 {
		side, n := 2<<(i%3), 1+i%20
		stride := side*n + random.IntN(9)
		blocks, steps := guardedBlocks(t, random, n), randomSteps(random, 1<<random.IntN(17))
		want := randomSamples(random, (side-1)*stride+side*n)
		got := simdtest.GuardedCopy(t, want)
		Inverse(got, stride, blocks, steps, side)
		inversePortable(want, stride, blocks, steps, side)
		if !bytes.Equal(got, want) {
			t.Fatalf("%d blocks at side %d differ", n, side)
		}
	}
}

func TestForwardEqualsItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for i := range 600 {
		n := 1 + i%20
		stride, q := Side*n+random.IntN(9), NewQuantiser(randomSteps(random, 1<<random.IntN(9)))
		samples := simdtest.GuardedCopy(t, randomSamples(random, (Side-1)*stride+Side*n))
		got, want := guardedBlocks(t, random, n), make([]Block, n)
		Forward(got, samples, stride, q)
		forwardPortable(want, samples, stride, q)
		if !slices.Equal(got, want) {
			t.Fatalf("%d blocks differ", n)
		}
	}
}

func TestSignificant(t *testing.T) {
	blocks := guardedBlocks(t, rand.New(rand.NewPCG(5, 5)), 200)
	for i := range blocks {
		for shift := range uint(16) {
			var want uint64
			for k, value := range blocks[i] {
				if max(int(value), -int(value))>>shift != 0 {
					want |= 1 << k
				}
			}
			if got, twin := blocks[i].Significant(shift), significantPortable(&blocks[i], shift); got != want || twin != want {
				t.Fatalf("%v >> %d: got %x and %x, want %x", blocks[i], shift, got, twin, want)
			}
		}
	}
}

func BenchmarkRowOf100Blocks(b *testing.B) {
	random := rand.New(rand.NewPCG(6, 6))
	samples, steps, blocks := randomSamples(random, 6400), randomSteps(random, 50), make([]Block, 100)
	b.Run("forward", func(b *testing.B) {
		for q := NewQuantiser(steps); b.Loop(); {
			Forward(blocks, samples, 800, q)
		}
	})
	for _, side := range []int{8, 4, 2} {
		b.Run(fmt.Sprint("inverse", side), func(b *testing.B) {
			for b.Loop() {
				Inverse(samples, 800, blocks, steps, side)
			}
		})
	}
}
