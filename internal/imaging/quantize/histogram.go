package quantize

import "math/bits"

// maxBins bounds the work of choosing a palette, and still leaves dozens of
// bins for each entry.
const maxBins = 1 << 13

// A tally adds up colours.
type tally struct{ count, r, g, b, a int64 }

func (t *tally) add(u tally) {
	t.count += u.count
	t.r += u.r
	t.g += u.g
	t.b += u.b
	t.a += u.a
}

func (t *tally) mean() point {
	mean := func(sum int64) int32 { return int32((sum + t.count/2) / t.count) }
	return point{mean(t.r), mean(t.g), mean(t.b), mean(t.a)}
}

// A bin is the pixels whose colours agree in the bits that the histogram keeps.
type bin struct {
	key Pixel
	tally
}

// A histogram counts the visible colours of a picture. It starts out exact and
// merges neighbouring bins whenever there are too many, so a picture with a
// narrow range of colours keeps its fine distinctions.
type histogram struct {
	bins        []bin
	slots       []uint16 // a hash table of positions in bins, counted from one
	slotBits    int
	mask        Pixel // the bits that tell bins apart
	merges      int
	transparent bool // whether any pixel is
}

func countColours(src source) *histogram {
	capacity := min(maxBins, src.size.X*src.size.Y)
	h := &histogram{bins: make([]bin, 0, capacity), slotBits: bits.Len(uint(capacity)) + 1, mask: ^Pixel(0)}
	h.slots = make([]uint16, 1<<h.slotBits)
	buffer := make([]Pixel, src.size.X)
	for y := range src.size.Y {
		row := src.row(buffer, y)
		for x := 0; x < len(row); {
			end := endOfRun(row, x)
			h.count(row[x], int64(end-x))
			x = end
		}
	}
	return h
}

func (h *histogram) count(p Pixel, n int64) {
	if p == Transparent {
		h.transparent = true
		return
	}
	for len(h.bins) == maxBins {
		h.merge()
	}
	c := p.point()
	h.bin(c.packed()).add(tally{n, n * int64(c.r), n * int64(c.g), n * int64(c.b), n * int64(c.a)})
}

// bin returns the bin for a packed point, adding it if need be. Opaque colours
// never share one with translucent ones.
func (h *histogram) bin(packed Pixel) *bin {
	key := packed & h.mask
	if packed >= Opaque {
		key |= Opaque
	}
	for i := int(key.hash(h.slotBits)); ; i = (i + 1) & (len(h.slots) - 1) {
		if h.slots[i] == 0 {
			h.bins = append(h.bins, bin{key: key})
			h.slots[i] = uint16(len(h.bins))
		}
		if b := &h.bins[h.slots[i]-1]; b.key == key {
			return b
		}
	}
}

// merge drops one more bit from the keys, from each channel in turn.
func (h *histogram) merge() {
	channel := [...]int{3, 2, 0, 1}[h.merges%4] // alpha, blue, red, green
	h.mask &^= 1 << (8*channel + h.merges/4)
	h.merges++
	old := h.bins
	h.bins = h.bins[:0] // refilling never overtakes reading
	clear(h.slots)
	for _, b := range old {
		h.bin(b.key).add(b.tally)
	}
}
