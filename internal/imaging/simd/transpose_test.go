package simd_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/imaging/simd"
	"satchel/internal/imaging/simd/simdtest"
)

func TestTranspose(t *testing.T) {
	t.Run("bytes", testTranspose[uint8])
	t.Run("deep", testTranspose[uint16])
	t.Run("floats", testTranspose[float32])
}

// testTranspose tries every size around the blocks, either way up, on grids
// that end at a guard page and whose gaps between rows must stay untouched.
func testTranspose[T uint8 | uint16 | float32](t *testing.T) {
	const side, gap = 35, 3
	random := rand.New(rand.NewPCG(1, 1))
	noise := make([]T, side*(side+gap))
	for i := range noise {
		noise[i] = T(1 + random.IntN(255))
	}
	srcMemory, dstMemory := simdtest.GuardedCopy(t, noise), simdtest.GuardedCopy(t, noise)
	grid := func(memory []T, width, height int) simd.Grid[T] {
		g := simd.Grid[T]{Pix: memory[len(memory)-(height*(width+gap)-gap):], Stride: width + gap}
		if random.IntN(2) == 0 {
			return g.UpsideDown(height)
		}
		return g
	}
	everySize := func() {
		for n := range side * side {
			width, height := 1+n%side, 1+n/side
			src, dst := grid(srcMemory, width, height), grid(dstMemory, height, width)
			clear(dst.Pix)
			want := slices.Clone(dst.Pix)
			for y := range height {
				for x := range width {
					want[dst.From(y, x).Origin] = src.Pix[src.From(x, y).Origin]
				}
			}
			if simd.Transpose(dst, src, width, height); !slices.Equal(dst.Pix, want) {
				t.Fatalf("%dx%d is wrong with AVX2=%v", width, height, simd.AVX2)
			}
		}
	}
	everySize()
	simdtest.Portably(everySize)
}

func TestTransposeRefusesAShortGrid(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a kernel was allowed past the end of its slice")
		}
	}()
	memory := make([]uint8, 512)
	simd.Transpose(simd.Grid[uint8]{Pix: memory[:255], Stride: 16}, simd.Grid[uint8]{Pix: memory[256:], Stride: 16}, 16, 16)
}
