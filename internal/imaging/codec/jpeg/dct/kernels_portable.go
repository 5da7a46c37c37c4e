package dct

// Significant returns a mask in which bit k is set if the magnitude of
// coefficient k, shifted right by shift, is not zero.
func (b *Block) Significant(shift uint) uint64 { return significantPortable(b, shift) }

func inverse(dst []byte, stride int, blocks []Block, steps *Table, side int) {
	inversePortable(dst, stride, blocks, steps, side)
}

func forward(blocks []Block, src []byte, stride int, q *Quantiser) {
	forwardPortable(blocks, src, stride, q)
}
