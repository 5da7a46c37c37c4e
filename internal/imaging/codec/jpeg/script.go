package jpeg

import "satchel/internal/imaging/codec/jpeg/entropy"

// A coding is a way to store the same coefficients. Each is smaller and slower
// than the one before.
type coding uint8

const (
	typical     coding = iota // sequential, with the Huffman tables of K.3
	optimised                 // sequential, with tables made for the picture
	progressive               // with tables made for each scan
)

func codingFor(effort int) coding {
	switch {
	case effort >= 8:
		return progressive
	case effort >= 6:
		return optimised
	}
	return typical
}

func (c coding) String() string {
	return [...]string{
		typical:     "standard Huffman tables",
		optimised:   "optimised Huffman tables",
		progressive: "progressive, optimised Huffman tables",
	}[c]
}

// script returns the scans in which the frame is written. The progression is
// the one that libjpeg uses: coarse luminance first, and its last bit last.
func (f *frame) script() []scan {
	if !f.progressive {
		return f.scansOfAll(wholeBlock)
	}
	scans := f.scansOfAll(entropy.Band{Low: 1})
	add := func(chroma bool, band entropy.Band) {
		for c := range f.components {
			if f.space.isChroma(c) == chroma {
				scans = append(scans, scan{f, []int{c}, band})
			}
		}
	}
	const luma, chroma = false, true
	add(luma, entropy.Band{Start: 1, End: 5, Low: 2})
	add(chroma, entropy.Band{Start: 1, End: 63, Low: 1})
	add(luma, entropy.Band{Start: 6, End: 63, Low: 2})
	add(luma, entropy.Band{Start: 1, End: 63, High: 2, Low: 1})
	scans = append(scans, f.scansOfAll(entropy.Band{High: 1})...)
	add(chroma, entropy.Band{Start: 1, End: 63, High: 1})
	add(luma, entropy.Band{Start: 1, End: 63, High: 1})
	return scans
}

// scansOfAll returns one scan of all components, or one of each if they cannot be interleaved.
func (f *frame) scansOfAll(band entropy.Band) (scans []scan) {
	if all := f.interleaved(band); all.blocksInMCU() <= maxBlocksInMCU {
		return []scan{all}
	}
	for c := range f.components {
		scans = append(scans, scan{f, []int{c}, band})
	}
	return scans
}

func (f *frame) interleaved(band entropy.Band) scan {
	s := scan{frame: f, band: band}
	for c := range f.components {
		s.components = append(s.components, c)
	}
	return s
}

// huffmanSlot returns which table of each class a component is written with.
func (f *frame) huffmanSlot(component int) int {
	if f.space.isChroma(component) {
		return 1
	}
	return 0
}
