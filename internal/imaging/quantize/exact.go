package quantize

import "satchel/internal/imaging/bands"

// setBits sizes a table in which 256 colours seldom collide.
const setBits = 11

// A colourSet is a hash table of up to 256 colours.
type colourSet struct {
	colours []Pixel
	slots   [1 << setBits]setSlot
}

type setSlot struct {
	colour Pixel
	used   bool
	index  uint8
}

// slot returns the place that holds p, or else the one that would.
func (s *colourSet) slot(p Pixel) *setSlot {
	for i := p.hash(setBits); ; i++ {
		if slot := &s.slots[i%(1<<setBits)]; slot.colour == p || !slot.used {
			return slot
		}
	}
}

// add takes in the colours of pixels, unless that makes more than limit.
func (s *colourSet) add(pixels []Pixel, limit int) bool {
	for i := 0; i < len(pixels); i = endOfRun(pixels, i) {
		if slot := s.slot(pixels[i]); !slot.used {
			if len(s.colours) == limit {
				return false
			}
			*slot = setSlot{colour: pixels[i], used: true}
			s.colours = append(s.colours, pixels[i])
		}
	}
	return true
}

// endOfRun returns the position of the next pixel that differs from pixels[i].
func endOfRun(pixels []Pixel, i int) int {
	p := pixels[i]
	for i++; i < len(pixels) && pixels[i] == p; {
		i++
	}
	return i
}

// indexExactly is reduce for a picture whose colours fit. Otherwise it returns nil.
func indexExactly(indices []uint8, src source, colors int) []Pixel {
	var set colourSet
	width := src.size.X
	buffer := make([]Pixel, width)
	for y := range src.size.Y {
		if !set.add(src.row(buffer, y), colors) {
			return nil
		}
	}
	sortPalette(set.colours)
	for i, p := range set.colours {
		set.slot(p).index = uint8(i)
	}
	bands.Rows(src.size.Y, width, func(top, bottom int) {
		buffer := make([]Pixel, width)
		for y := top; y < bottom; y++ {
			dst := indices[y*width:][:width]
			for x, p := range src.row(buffer, y) {
				dst[x] = set.slot(p).index
			}
		}
	})
	return set.colours
}
