package jpeg

import (
	"image"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/entropy"
)

// A scan is one pass over some of a frame's components (A.2, B.2.3). It visits
// their blocks in minimum coded units (MCUs).
type scan struct {
	frame      *frame
	components []int // indices into the frame's
	band       entropy.Band
}

// wholeBlock is the band of every sequential scan.
var wholeBlock = entropy.Band{End: 63}

// maxBlocksInMCU limits the components that can be interleaved (B.2.3).
const maxBlocksInMCU = 10

// blocksPerTask is about how much work goes to a core at a time: a quarter of a
// millisecond or more, and little enough to share out evenly.
const blocksPerTask = 1 << 13

// mcus returns how many MCUs the scan has each way.
func (s scan) mcus() image.Point {
	if len(s.components) == 1 {
		return s.frame.blocks(s.components[0])
	}
	return ceil.DivPoint(s.frame.size, s.frame.mcuSize())
}

// sampling returns how many blocks of a component an MCU has each way (A.2.2, A.2.3).
func (s scan) sampling(component int) image.Point {
	if len(s.components) == 1 {
		return image.Pt(1, 1)
	}
	return s.frame.components[component].sampling
}

func (s scan) blocksInMCU() (n int) {
	for _, c := range s.components {
		n += s.sampling(c).X * s.sampling(c).Y
	}
	return n
}

// rowsPerTask returns how many rows of MCUs make up about blocksPerTask.
func (s scan) rowsPerTask() int { return ceil.Div(blocksPerTask, s.mcus().X*s.blocksInMCU()) }

// newStrip returns room for one row of MCUs, as a grid for each of the frame's components.
func (s scan) newStrip() []grid {
	strip := make([]grid, len(s.frame.components))
	for _, c := range s.components {
		strip[c] = newGrid(s.frame.blocks(c), s.sampling(c).Y)
	}
	return strip
}

// A rowFunc works on row y of a component's blocks.
type rowFunc func(component, y int, blocks []dct.Block)

// eachRow visits the rows of blocks that make up a row of MCUs.
func (s scan) eachRow(grids []grid, row int, visit rowFunc) {
	for _, c := range s.components {
		height := s.sampling(c).Y
		for y := row * height; y < min((row+1)*height, grids[c].size.Y); y++ {
			visit(c, y, grids[c].row(y))
		}
	}
}

// eachBlock visits the blocks of MCUs [from, to) of a row in the order in which
// they are coded. A block that only fills out an MCU at the edge (A.2.4) is
// given as filler.
func (s scan) eachBlock(grids []grid, row, from, to int, filler *dct.Block, visit func(component int, b *dct.Block)) {
	// A place is one block of every MCU.
	type place struct {
		component, offset, step int
		blocks                  []dct.Block
	}
	places := make([]place, 0, maxBlocksInMCU)
	for _, c := range s.components {
		sampling := s.sampling(c)
		for y := range sampling.Y {
			for x := range sampling.X {
				places = append(places, place{c, x, sampling.X, grids[c].row(row*sampling.Y + y)})
			}
		}
	}
	for mcu := from; mcu < to; mcu++ {
		for i := range places {
			p, b := &places[i], filler
			if x := mcu*p.step + p.offset; x < len(p.blocks) {
				b = &p.blocks[x]
			}
			visit(p.component, b)
		}
	}
}
