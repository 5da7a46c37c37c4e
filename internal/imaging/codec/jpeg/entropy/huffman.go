// Package entropy reads and writes the Huffman-coded coefficients of sequential
// and progressive scans (ITU-T T.81, Annexes F and G), a block at a time.
package entropy

import (
	"cmp"
	"iter"
	"slices"
)

// A Class says which coefficients a Huffman table is for (B.2.4.2).
type Class uint8

// The classes.
const (
	DC Class = iota
	AC
)

const maxCodeLength = 16

// A Spec is a Huffman table as a file states it (B.2.4.2).
type Spec struct {
	Counts  [maxCodeLength]uint8 // BITS: how many codes have 1 bit, 2 bits, and so on
	Symbols []uint8              // HUFFVAL: one for each code, the shortest first
}

// Valid reports whether the codes fit their lengths and the symbols their class.
func (s *Spec) Valid(class Class) bool {
	for symbol, c := range s.codes() {
		if c.bits>>c.length != 0 || class == DC && symbol > 15 {
			return false
		}
	}
	return true
}

// A code is a string of bits, held in the low end of a word.
type code struct{ bits, length uint32 }

// codes yields each symbol with its code (Annex C).
func (s *Spec) codes() iter.Seq2[uint8, code] {
	return func(yield func(uint8, code) bool) {
		var next code
		symbols := s.Symbols
		for _, count := range s.Counts {
			next = code{next.bits << 1, next.length + 1}
			for _, symbol := range symbols[:count] {
				if !yield(symbol, next) {
					return
				}
				next.bits++
			}
			symbols = symbols[count:]
		}
	}
}

// Frequencies counts how often each symbol occurs.
type Frequencies [256]int

// Optimal returns the table that codes the counted symbols in the fewest bits (K.2).
func (f *Frequencies) Optimal() *Spec {
	var spec Spec
	for symbol, n := range f {
		if n > 0 {
			spec.Symbols = append(spec.Symbols, uint8(symbol))
		}
	}
	slices.SortStableFunc(spec.Symbols, func(a, b uint8) int { return cmp.Compare(f[b], f[a]) })

	// No code may be all ones, so a symbol that never occurs reserves the last.
	weights := []int{0}
	for _, symbol := range slices.Backward(spec.Symbols) {
		weights = append(weights, f[symbol])
	}
	for _, length := range codeLengths(weights)[1:] {
		spec.Counts[length-1]++
	}
	return &spec
}

// codeLengths returns the best lengths of at most maxCodeLength for weights in
// ascending order, by Larmore and Hirschberg's package-merge algorithm.
func codeLengths(weights []int) []int {
	type item struct {
		weight int
		leaf   bool // a symbol, and not a package of two items of the level before
	}
	var levels [maxCodeLength][]item
	var previous []item
	for i := range levels {
		for _, weight := range weights {
			levels[i] = append(levels[i], item{weight, true})
		}
		for ; len(previous) >= 2; previous = previous[2:] {
			levels[i] = append(levels[i], item{previous[0].weight + previous[1].weight, false})
		}
		slices.SortStableFunc(levels[i], func(a, b item) int { return cmp.Compare(a.weight, b.weight) })
		previous = levels[i]
	}

	// A symbol's length is the number of levels at which it is among the chosen.
	lengths := make([]int, len(weights))
	chosen := 2 * (len(weights) - 1)
	for _, level := range slices.Backward(levels[:]) {
		leaves := 0
		for _, it := range level[:chosen] {
			if it.leaf {
				lengths[leaves]++
				leaves++
			}
		}
		chosen = 2 * (chosen - leaves)
	}
	return lengths
}
