package dct

import "satchel/internal/imaging/raster"

// An Orienter turns and mirrors blocks without leaving the frequency domain.
// Swapping a block's axes swaps its frequencies, and mirroring it negates the
// odd frequencies along that axis.
type Orienter struct {
	place [Side * Side]uint8
	sign  [Side * Side]int16
}

// NewOrienter returns the Orienter that does o.
func NewOrienter(o raster.Orientation) *Orienter {
	swap, flipX, flipY := o.Steps()
	var orienter Orienter
	for v, row := range zigzag {
		for u, to := range row {
			from := to
			if swap {
				from = zigzag[u][v]
			}
			orienter.place[from], orienter.sign[from] = to, 1
			if (flipX && u%2 == 1) != (flipY && v%2 == 1) {
				orienter.sign[from] = -1
			}
		}
	}
	return &orienter
}

// Block writes the oriented src to dst.
func (o *Orienter) Block(dst, src *Block) {
	var oriented Block // dst is seldom in the cache, so it is written in one go
	for rest := src.Significant(0); rest != 0; rest &= rest - 1 {
		k := Lowest(rest)
		oriented[o.place[k]&63] = src[k] * o.sign[k]
	}
	*dst = oriented
}

// Table returns the steps that suit the oriented blocks.
func (o *Orienter) Table(steps *Table) *Table {
	var oriented Table
	for k, step := range steps {
		oriented[o.place[k]] = step
	}
	return &oriented
}
