package vp8

import (
	"math"
	"slices"
)

// A tree codes a small number as booleans (section 8.1). Each node has its own
// probability and two children, which are later nodes or complemented values.
type tree [][2]int8

// A branch is one step down a tree.
type branch struct{ node, bit uint8 }

// paths returns the way from the root to each value.
func (t tree) paths() [][]branch {
	paths := make([][]branch, len(t)+1)
	var walk func(node int8, path []branch)
	walk = func(node int8, path []branch) {
		if node < 0 {
			paths[^node] = slices.Clone(path)
			return
		}
		for side, child := range t[node] {
			walk(child, append(path, branch{uint8(node), uint8(side)}))
		}
	}
	walk(0, nil)
	return paths
}

// A tally counts the zeros and the ones at a node.
type tally [2]int

// prob returns the probability that codes the counted bits best.
func (t tally) prob() uint8 {
	total := max(t[0]+t[1], 1)
	return uint8(clamp((256*t[0]+total/2)/total, 1, 255))
}

// cost returns what the counted bits take when coded with prob.
func (t tally) cost(prob uint8) int {
	return t[0]*decision{prob, 0}.cost() + t[1]*decision{prob, 1}.cost()
}

// oneBit is the cost of a bit: costs are fixed-point numbers.
const oneBit = 256

// cost returns what the decision takes in the stream.
func (d decision) cost() int {
	chance := float64(d.prob)
	if d.bit == 1 {
		chance = 256 - chance
	}
	return int(math.Round(oneBit * (8 - math.Log2(chance))))
}
