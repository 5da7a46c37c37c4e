package quantize

import (
	"cmp"
	"math"
	"slices"
)

// A finder finds the nearest of some colours. They are sorted by the sum of
// their channels, and the search spreads from the query's sum until the
// difference in sums alone rules out anything nearer.
type finder struct {
	entries []entry
	first   [4*255 + 1]uint16 // for each sum, the first entry that reaches it
}

type entry struct {
	point
	total int32 // the point's sum
	index uint8
}

// newFinder returns a finder among the colours that are eligible.
func newFinder(colours []point, eligible func(point) bool) *finder {
	f := &finder{entries: make([]entry, 0, len(colours))}
	for i, c := range colours {
		if eligible(c) {
			f.entries = append(f.entries, entry{c, c.sum(), uint8(i)})
		}
	}
	slices.SortFunc(f.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.total, b.total), cmp.Compare(a.index, b.index))
	})
	next := 0
	for sum := range f.first {
		for next < len(f.entries) && int(f.entries[next].total) < sum {
			next++
		}
		f.first[sum] = uint16(next)
	}
	return f
}

// nearest returns the index of the colour nearest to c.
func (f *finder) nearest(c point) uint8 {
	// best is a distance above its entry's index, so that min picks both.
	// Sums that differ by d are at least d²/4 apart, which is d²<<6 in its terms.
	sum, best := c.sum(), int32(math.MaxInt32)
	entries := f.entries
	for up, down := int(f.first[sum]), int(f.first[sum])-1; ; up, down = up+1, down-1 {
		gap := int32(4 * 255)
		if up < len(entries) {
			e := &entries[up]
			best, gap = min(best, c.distance(e.point)<<8|int32(e.index)), e.total-sum
		} else if down < 0 {
			return uint8(best)
		}
		if down >= 0 {
			e := &entries[down]
			best, gap = min(best, c.distance(e.point)<<8|int32(e.index)), min(gap, sum-e.total)
		}
		if gap*gap<<6 > best {
			return uint8(best)
		}
	}
}
