package png

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"satchel/internal/imaging/simd/simdtest"
)

// predict is the filters as §9.2 and §9.4 define them.
func predict(filter filterType, a, b, c uint8) uint8 {
	abs := func(v int) int { return max(v, -v) }
	p := int(a) + int(b) - int(c)
	pa, pb, pc := abs(p-int(a)), abs(p-int(b)), abs(p-int(c))
	switch {
	case filter == filterNone:
		return 0
	case filter == filterAverage:
		return uint8((int(a) + int(b)) / 2)
	case filter == filterSub, filter == filterPaeth && pa <= pb && pa <= pc:
		return a
	case filter == filterUp, pb <= pc:
		return b
	default:
		return c
	}
}

// bothWays runs a check with the kernels and with their portable twins.
func bothWays(check func()) {
	check()
	simdtest.Portably(check)
}

func TestPaethForAllNeighbours(t *testing.T) {
	const n = 1 << 16
	dst, x, a, b := make([]byte, n), make([]byte, n), make([]byte, n), make([]byte, n)
	for i := range n {
		a[i], b[i] = uint8(i), uint8(i>>8)
	}
	for level := range 256 {
		c, want := bytes.Repeat([]byte{uint8(level)}, n), make([]byte, n)
		for i := range want {
			want[i] = -predict(filterPaeth, a[i], b[i], c[i])
		}
		bothWays(func() {
			if subtractPaeth(dst, x, a, b, c); !bytes.Equal(dst, want) {
				t.Fatalf("wrong for c = %d", level)
			}
		})
	}
}

func TestFiltersAtEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, step := range []int{1, 2, 3, 4, 6, 8} {
		for n := step; n <= 100; n += step {
			guarded := func(data []byte) []byte { return simdtest.GuardedCopy(t, append(make([]byte, step), data...)) }
			rows := rowPair{current: guarded(noise(random, n)), above: guarded(noise(random, n)), step: step}
			got, restored := simdtest.Guarded(t, n), guarded(make([]byte, n))
			for filter := filterNone; filter <= filterPaeth; filter++ {
				want, wantCost := make([]byte, n), 0
				for i, x := range rows.row() {
					want[i] = x - predict(filter, rows.current[i], rows.above[step+i], rows.above[i])
					wantCost += min(int(want[i]), 256-int(want[i]))
				}
				bothWays(func() {
					f := filterer{rowPair: rows, zeros: make([]byte, n)}
					if cost := f.apply(filter, got); cost != wantCost || !bytes.Equal(got, want) {
						t.Fatalf("filter %d, step %d, %d bytes: cost %d, want %d\n%x\n%x", filter, step, n, cost, wantCost, got, want)
					}
					clear(restored)
					u := unfilterer{rowPair{current: rows.above, above: restored, step: step}}
					if err := u.advance(filter, got); err != nil || !bytes.Equal(restored, rows.current) {
						t.Fatalf("filter %d, step %d, %d bytes: not undone: %v", filter, step, n, err)
					}
				})
			}
		}
	}
}
