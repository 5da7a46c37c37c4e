//go:build !purego

package dct

import "satchel/internal/imaging/simd"

func significant(b *Block, shift uint) uint64 {
	if simd.AVX2 {
		return significantAVX2((*[64]int16)(b), shift)
	}
	return significantPortable(b, shift)
}

func inverse(dst []byte, stride int, blocks []Block, steps *Table, side int) {
	first, table := (*[64]int16)(&blocks[0]), (*[64]uint16)(steps)
	switch {
	case !simd.AVX2:
		inversePortable(dst, stride, blocks, steps, side)
	case side == 8:
		inverse8AVX2(dst, stride, first, len(blocks), table)
	case side == 4:
		inverse4AVX2(dst, stride, first, len(blocks), table)
	default:
		inverse2AVX2(dst, stride, first, len(blocks), table)
	}
}

func forward(blocks []Block, src []byte, stride int, q *Quantiser) {
	if simd.AVX2 {
		forwardAVX2((*[64]int16)(&blocks[0]), len(blocks), src, stride, (*[8][8]float32)(q))
	} else {
		forwardPortable(blocks, src, stride, q)
	}
}
