package vp8

import "encoding/binary"

// A decision is a boolean and the probability with which it is coded.
type decision struct{ prob, bit uint8 }

// decisions are gathered in batches, so that the encoder's loop is free of the
// branches that made them.
type decisions []decision

func (s *decisions) bool(prob uint8, b bool) { *s = append(*s, decision{prob, bit(b)}) }

func (s *decisions) flag(b bool) { s.bool(evenOdds, b) }

// literal adds an unsigned number of n bits (section 8).
func (s *decisions) literal(n, v int) {
	for i := n - 1; i >= 0; i-- {
		s.flag(v>>i&1 == 1)
	}
}

// optional adds a flag and, unless v is zero, n bits and a sign.
func (s *decisions) optional(n, v int) {
	s.flag(v != 0)
	if v != 0 {
		s.literal(n, abs(v))
		s.flag(v < 0)
	}
}

// leaf adds the path to a value of a tree.
func (s *decisions) leaf(path []branch, probs []uint8) {
	for _, b := range path {
		*s = append(*s, decision{probs[b.node], b.bit})
	}
}

func (s decisions) cost() (total int) {
	for _, d := range s {
		total += d.cost()
	}
	return total
}

// A boolEncoder writes one partition (section 7.3).
type boolEncoder struct {
	out     []byte
	low     uint64 // the interval's start: 8+pending bits, and perhaps a carry
	span    uint64 // the specification's range: 128 to 255
	pending int
}

func newBoolEncoder() *boolEncoder { return &boolEncoder{span: 255} }

func (e *boolEncoder) write(batch decisions) {
	low, span, pending := e.low, e.span, e.pending
	for _, d := range batch {
		// A zero keeps 1 + (span-1)·prob/256 of the span and a one keeps the rest.
		// In this form neither waits for a branch or for the other.
		one := -uint64(d.bit)
		chance := (uint64(d.prob) ^ one) + (257 & one) // prob, or 256-prob
		kept := (span*chance + (256 - chance + one)) >> 8
		shift := shifts[uint8(kept)] & 7
		low, span, pending = (low+(span-kept)&one)<<shift, kept<<shift, pending+int(shift)
		if pending >= 32 {
			pending -= 32
			e.emit(low >> (8 + pending))
			low &= 1<<(8+pending) - 1
		}
	}
	e.low, e.span, e.pending = low, span, pending
}

// emit appends 32 bits. The bit above them is carried into earlier bytes.
func (e *boolEncoder) emit(word uint64) {
	if word>>32 != 0 {
		i := len(e.out) - 1
		for ; e.out[i] == 255; i-- {
			e.out[i] = 0
		}
		e.out[i]++
	}
	e.out = binary.BigEndian.AppendUint32(e.out, uint32(word))
}

// finish returns the partition, with the eight bits that a decoder looks ahead.
func (e *boolEncoder) finish() []byte {
	length := len(e.out) + (8+e.pending+7)/8
	rest := e.low << (40 - 8 - e.pending)
	e.emit(rest >> 8)
	return append(e.out, byte(rest))[:length]
}
