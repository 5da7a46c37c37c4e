package mask

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

const (
	longestCopy = 4096

	// The distance codes (section 3.6.2.2.1). The first 120 name near neighbours.
	codeAbove   = 1
	codeLeft    = 2
	nearCodes   = 120
	longestCode = 1 << 20

	// A copy from a neighbour pays from this length, one from further away
	// only if it is longer by farMargin.
	shortestCopy = 4
	farMargin    = 8
)

// A token is a copy of earlier samples or, if its length is zero, one literal.
type token struct {
	length, distanceCode int
	literal              uint8
}

// tokens takes the best copy at each place: from above, from the left, or from
// where the coming eight samples last began a token.
func tokens(samples []uint8, width int) iter.Seq[token] {
	return func(yield func(token) bool) {
		hashBits := min(bits.Len(uint(len(samples))), 16)
		seen := make([]int32, 1<<hashBits)
		for at := 0; at < len(samples); {
			t := token{length: matchLength(samples, at, width), distanceCode: codeAbove}
			if run := matchLength(samples, at, 1); run > t.length {
				t = token{length: run, distanceCode: codeLeft}
			}
			if at+8 <= len(samples) && varied(samples[at:]) {
				last := &seen[binary.LittleEndian.Uint64(samples[at:])*0x9e3779b97f4a7c15>>(64-hashBits)]
				distance := at - int(*last)
				if far := matchLength(samples, at, distance); far >= t.length+farMargin && nearCodes+distance <= longestCode {
					t = token{length: far, distanceCode: nearCodes + distance}
				}
				*last = int32(at)
			}
			if t.length < shortestCopy {
				t = token{literal: samples[at]}
			}
			if !yield(t) {
				return
			}
			at += max(t.length, 1)
		}
	}
}

// varied reports whether the first eight samples are more than the end of an
// edge and then a run, which literals and a near copy code in fewer bits.
func varied(samples []uint8) bool {
	return binary.LittleEndian.Uint32(samples[3:]) != binary.LittleEndian.Uint32(samples[4:])
}

// matchLength counts the samples from at that equal those a distance before.
func matchLength(samples []uint8, at, distance int) (n int) {
	if at < distance || distance == 0 {
		return 0
	}
	ahead, behind := samples[at:min(at+longestCopy, len(samples))], samples[at-distance:]
	for ; n+8 <= len(ahead); n += 8 {
		if differ := binary.LittleEndian.Uint64(ahead[n:]) ^ binary.LittleEndian.Uint64(behind[n:]); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
	}
	for n < len(ahead) && ahead[n] == behind[n] {
		n++
	}
	return n
}
