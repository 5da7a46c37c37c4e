package mask

import (
	"cmp"
	"math/bits"
	"slices"
)

// The longest codes for symbols, and for the lengths of their codes.
const (
	maxCodeLength   = 15
	maxLengthLength = 7
)

// lengthOrder is the order in which the code for lengths is described. Its
// symbols from 16 up repeat a length, and are not used here.
var lengthOrder = [...]int{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// A prefixCode is a canonical Huffman code (section 3.7.2.1).
type prefixCode struct {
	lengths []int
	codes   []int // with the first bit lowest
	single  bool  // there is one symbol, which then takes no bits
}

func newPrefixCode(counts []int, limit int) prefixCode {
	c := prefixCode{lengths: huffmanLengths(counts, 1), codes: make([]int, len(counts))}
	for floor := 2; slices.Max(c.lengths) > limit; floor *= 2 {
		c.lengths = huffmanLengths(counts, floor)
	}
	next, used := 0, 0
	for length := 1; length <= limit; length++ {
		for symbol := range c.lengths {
			if c.lengths[symbol] == length {
				c.codes[symbol] = int(bits.Reverse16(uint16(next)) >> (16 - length))
				next, used = next+1, used+1
			}
		}
		next *= 2
	}
	c.single = used == 1
	return c
}

// huffmanLengths treats rare symbols as if seen floor times, which flattens the tree.
func huffmanLengths(counts []int, floor int) []int {
	type subtree struct {
		weight  int
		symbols []int
	}
	var forest []subtree
	for symbol, count := range counts {
		if count > 0 {
			forest = append(forest, subtree{max(count, floor), []int{symbol}})
		}
	}
	lengths := make([]int, len(counts))
	if len(forest) == 1 {
		lengths[forest[0].symbols[0]] = 1
	}
	byWeight := func(a, b subtree) int { return cmp.Compare(a.weight, b.weight) }
	slices.SortStableFunc(forest, byWeight)
	for len(forest) > 1 {
		joined := subtree{forest[0].weight + forest[1].weight, slices.Concat(forest[0].symbols, forest[1].symbols)}
		for _, symbol := range joined.symbols {
			lengths[symbol]++
		}
		at, _ := slices.BinarySearchFunc(forest[2:], joined, byWeight)
		forest = slices.Insert(forest[2:], at, joined)
	}
	return lengths
}

func (c *prefixCode) write(w *bitWriter, symbol int) {
	if !c.single {
		w.write(c.codes[symbol], c.lengths[symbol])
	}
}

// describe writes the code's lengths, in a code of their own (section 3.7.2.1.2).
func (c *prefixCode) describe(w *bitWriter) {
	if slices.Max(c.lengths) == 0 {
		describeUnused(w)
		return
	}
	counts := make([]int, len(lengthOrder))
	for _, length := range c.lengths {
		counts[length]++
	}
	lengthCode := newPrefixCode(counts, maxLengthLength)
	w.write(0, 1) // not a simple code
	w.write(len(lengthOrder)-4, 4)
	for _, symbol := range lengthOrder {
		w.write(lengthCode.lengths[symbol], 3)
	}
	w.write(0, 1) // every symbol's length follows
	for _, length := range c.lengths {
		lengthCode.write(w, length)
	}
}

// describeUnused writes a simple code whose only symbol is 0 (section 3.7.2.1.1).
func describeUnused(w *bitWriter) { w.write(0b0001, 4) }
