//go:build !amd64 || purego

package dct

func significant(b *Block, shift uint) uint64 { return significantPortable(b, shift) }

func inverse(dst []byte, stride int, blocks []Block, steps *Table, side int) {
	inversePortable(dst, stride, blocks, steps, side)
}

func forward(blocks []Block, src []byte, stride int, q *Quantiser) {
	forwardPortable(blocks, src, stride, q)
}
