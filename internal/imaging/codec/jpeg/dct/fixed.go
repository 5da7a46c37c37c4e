package dct

// The cosines of the transforms: ck is √2·cos(kπ/16), with cosineBits fraction bits.
// A pass over eight samples therefore gives √8 times the transform of A.3.3.
const (
	cosineBits = 13

	c1 = 11363
	c2 = 10703
	c3 = 9633
	c4 = 8192
	c5 = 6436
	c6 = 4433
	c7 = 2260
)

// levelShift centres samples on zero (A.3.1).
const levelShift = 128

// A pair is two 32-bit numbers in one word, so that a pass transforms two lines
// for the price of one. Sums and multiples of pairs are exact while each half
// fits in 32 bits, as eight 16-bit numbers times the cosines always do.
type pair int64

func join(low, high int16) pair { return pair(low) + pair(high)<<32 }

func (p pair) split() (low, high int32) { return int32(p), int32((p + 1<<31) >> 32) }

// both multiplies a constant into the pair that holds it twice.
const both pair = 1<<32 + 1

// A line is two rows or two columns of a block.
type line [Side]pair

// transpose fills l with samples i and i+1 of all the lines of a first pass,
// rounded by shift and cut to 16 bits.
func (l *line) transpose(first *[Side / 2]line, i int, shift uint) {
	// With an offset no half is negative, so the halves can be moved as bits.
	const offset, low, high = both << 15, 0xffff, 0xffff << 32
	shift &= 31
	bias := offset<<shift + both<<shift>>1 + 1<<31
	for j := range first {
		a, b := (first[j][i&7]+bias)>>shift, (first[j][(i+1)&7]+bias)>>shift
		l[2*j], l[2*j+1] = (a&low|b&low<<32)-offset, (a>>32&low|b&high)-offset
	}
}
