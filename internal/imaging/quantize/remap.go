package quantize

import (
	"math/bits"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
)

// ditherRows is the height of the bands that are dithered on their own. It is
// fixed, so that the result does not depend on the number of cores.
const ditherRows = 256

// A matcher finds palette entries for visible colours, and remembers recent ones.
// It looks up the middle of a small cell of colours, so that they share an answer.
type matcher struct {
	colours     []point
	opaque, any *finder
	ignored     Pixel // the bits that vary within a cell
	middle      Pixel // what stands in for them
	cacheBits   int
	cache       []match
}

// newMatcher returns a matcher whose cells are half as wide as the bins of a
// histogram with the given mask.
func newMatcher(palette []Pixel, mask Pixel) matcher {
	m := matcher{colours: make([]point, len(palette)), ignored: ^mask >> 1 & 0x7f7f7f}
	m.middle = (m.ignored + 0x010101) >> 1 & m.ignored
	for i, p := range palette {
		m.colours[i] = p.point()
	}
	m.opaque = newFinder(m.colours, func(c point) bool { return c.a == 255 })
	m.any = newFinder(m.colours, func(point) bool { return true })
	return m
}

type match struct {
	packed Pixel
	index  uint8
}

// forPixels returns a copy with a cache of its own, sized for so many pixels.
func (m matcher) forPixels(n int) *matcher {
	m.cacheBits = min(bits.Len(uint(n)), 16)
	m.cache = make([]match, 1<<m.cacheBits)
	return &m
}

func (m *matcher) index(c point) uint8 {
	packed := c.packed()&^m.ignored | m.middle
	cached := &m.cache[packed.hash(m.cacheBits)]
	if cached.packed != packed {
		finder := m.any
		if c.a == 255 {
			finder = m.opaque
		}
		*cached = match{packed, finder.nearest(packed.unpacked())}
	}
	return cached.index
}

// remap fills indices, which must be zero, with an entry of a sorted palette
// for each pixel. Transparent pixels keep the first entry, which is theirs.
func remap(indices []uint8, src source, shared matcher, dither bool) {
	width, height := src.size.X, src.size.Y
	if dither {
		bands.Each(ceil.Div(height, ditherRows), func(band int) {
			d := ditherer{matcher: shared.forPixels(width * min(height, ditherRows))}
			d.here, d.below = make([]point, width+2), make([]point, width+2)
			buffer := make([]Pixel, width)
			for y := band * ditherRows; y < min((band+1)*ditherRows, height); y++ {
				d.row(indices[y*width:][:width], src.row(buffer, y), y%2 == 1)
			}
		})
		return
	}
	bands.Rows(height, width, func(top, bottom int) {
		m, buffer := shared.forPixels(width*(bottom-top)), make([]Pixel, width)
		for y := top; y < bottom; y++ {
			dst := indices[y*width:][:width]
			for x, p := range src.row(buffer, y) {
				if p != Transparent {
					dst[x] = m.index(p.point())
				}
			}
		}
	})
}

// A ditherer does Floyd and Steinberg's error diffusion, turning round at the
// end of each row.
type ditherer struct {
	*matcher
	// The errors owed to this row and the next, in sixteenths, with a spare
	// place at each end.
	here, below []point
}

func (d *ditherer) row(dst []uint8, row []Pixel, backwards bool) {
	x, step := 0, 1
	if backwards {
		x, step = len(row)-1, -1
	}
	for range row {
		if row[x] != Transparent {
			want := corrected(row[x].point(), d.here[x+1])
			dst[x] = d.index(want)
			got := d.colours[dst[x]]
			miss := point{want.r - got.r, want.g - got.g, want.b - got.b, want.a - got.a}
			d.here[x+1+step].owe(miss, 7)
			d.below[x+1-step].owe(miss, 3)
			d.below[x+1].owe(miss, 5)
			d.below[x+1+step].owe(miss, 1)
		}
		x += step
	}
	d.here, d.below = d.below, d.here
	clear(d.below)
}

func (c *point) owe(miss point, sixteenths int32) {
	c.r += miss.r * sixteenths
	c.g += miss.g * sixteenths
	c.b += miss.b * sixteenths
	c.a += miss.a * sixteenths
}

// corrected returns c plus the error owed to it, as a colour that can exist and
// is opaque only if c is.
func corrected(c, owed point) point {
	if c.a < 255 {
		c.a = min(max(c.a+(owed.a+8)>>4, 1), 254)
	}
	add := func(v, owed int32) int32 { return min(max(v+(owed+8)>>4, 0), c.a) }
	return point{add(c.r, owed.r), add(c.g, owed.g), add(c.b, owed.b), c.a}
}
