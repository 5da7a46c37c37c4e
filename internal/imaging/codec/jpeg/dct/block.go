// Package dct turns blocks of 8×8 samples into quantised DCT coefficients and
// back (ITU-T T.81, A.3).
//
// Each transform is two passes of a fixed-point matrix product. The AVX2 kernels
// and the portable code multiply by the same integers and round at the same
// places, so they agree bit for bit, on any input.
package dct

// Side is the width and height of a block, in samples.
const Side = 8

// A Block holds quantised coefficients in zig-zag order, the DC first (A.3.6).
type Block [Side * Side]int16

// A Table holds the quantisation step of each coefficient of a [Block] (B.2.4.1).
type Table [Side * Side]uint16

// zigzag is each coefficient's place in a Block, by vertical and then
// horizontal frequency (Figure A.6).
var zigzag = [Side][Side]uint8{
	{0, 1, 5, 6, 14, 15, 27, 28},
	{2, 4, 7, 13, 16, 26, 29, 42},
	{3, 8, 12, 17, 25, 30, 41, 43},
	{9, 11, 18, 24, 31, 40, 44, 53},
	{10, 19, 23, 32, 39, 45, 52, 54},
	{20, 22, 33, 38, 46, 51, 55, 60},
	{21, 34, 37, 47, 50, 56, 59, 61},
	{35, 36, 48, 49, 57, 58, 62, 63},
}

// NewTable returns the table whose steps are given by vertical and then
// horizontal frequency.
func NewTable(step func(v, u int) uint16) *Table {
	var t Table
	for v, row := range zigzag {
		for u, k := range row {
			t[k] = step(v, u)
		}
	}
	return &t
}

// Significant returns a mask in which bit k is set if the magnitude of
// coefficient k, shifted right by shift, is not zero.
func (b *Block) Significant(shift uint) uint64 { return significant(b, shift) }

// Lowest returns the index of the lowest bit of a mask that is not zero. It is
// bits.TrailingZeros64 by de Bruijn multiplication, because the instruction
// that Go must use for that on amd64 is microcoded in AMD's processors up to Zen 3.
func Lowest(mask uint64) uint { return uint(deBruijnIndex[mask&-mask*deBruijn>>58]) & 63 }

const deBruijn = 0x0218a392cd3d5dbf // each run of six bits is different

var deBruijnIndex = [64]uint8{
	0, 1, 2, 7, 3, 13, 8, 19, 4, 25, 14, 28, 9, 34, 20, 40,
	5, 17, 26, 38, 15, 46, 29, 48, 10, 31, 35, 54, 21, 50, 41, 57,
	63, 6, 12, 18, 24, 27, 33, 39, 16, 37, 45, 47, 30, 53, 49, 56,
	62, 11, 23, 32, 36, 44, 52, 55, 61, 22, 43, 51, 60, 42, 59, 58,
}

// significantPortable tests four coefficients at a time, as the 16-bit lanes of a word.
func significantPortable(b *Block, shift uint) (mask uint64) {
	const (
		ones   = 0x0001_0001_0001_0001
		tops   = ones << 15
		gather = 1<<45 | 1<<30 | 1<<15 | 1 // moves the lanes' top bits to the word's top four
	)
	kept := ones * uint64(uint16(0xffff)<<shift)
	for k := 0; k <= len(b)-4; k += 4 {
		lanes := uint64(uint16(b[k])) | uint64(uint16(b[k+1]))<<16 | uint64(uint16(b[k+2]))<<32 | uint64(uint16(b[k+3]))<<48
		negative := lanes >> 15 & ones
		magnitudes := (lanes ^ negative*0xffff + negative) & kept
		nonZero := (magnitudes&^tops + (tops - ones) | magnitudes) & tops
		mask = mask>>4 | nonZero*gather&(0xf<<60)
	}
	return mask
}
