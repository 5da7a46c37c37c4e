// This program writes the AVX2 kernels of package dct.
//
// A pass of a transform is a matrix product, done with VPMADDWD: each 32-bit lane
// holds two inputs of one line, and the eight lanes hold the block's eight lines.
package main

import (
	"encoding/binary"
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These equal the constants of package dct.
const (
	cosineBits    = 13
	levelShift    = 128
	forwardShift  = cosineBits - 3
	inverseShift1 = cosineBits - 2
	inverseShift2 = cosineBits + 2 + 3
)

const (
	vectorBytes = 32
	blockBytes  = 128
)

func main() {
	ConstraintExpr("!purego")
	for _, side := range []int{8, 4, 2} {
		inverse(side)
	}
	forward()
	significant()
	Generate()
}

// cosine returns the weight of frequency u in sample x.
func cosine(x, u int) int {
	if u == 0 {
		return 1 << cosineBits
	}
	return int(math.Round(math.Sqrt2 * math.Cos(float64((2*x+1)*u)*math.Pi/16) * (1 << cosineBits)))
}

// zigzag returns the place in a block of vertical frequency v and horizontal
// frequency u. The order runs along the antidiagonals, up and down in turn.
func zigzag(v, u int) int {
	diagonal := v + u
	switch {
	case diagonal > 7:
		return 63 - zigzag(7-v, 7-u)
	case diagonal%2 == 1:
		return diagonal*(diagonal+1)/2 + v
	}
	return diagonal*(diagonal+1)/2 + u
}

// eachBlock emits a kernel's loop over its n blocks, of which there is at least
// one, and over the samples that lie side bytes apart in the named parameter.
func eachBlock(samples string, side int, body func(block Mem, row func(y int) Mem)) {
	block, count := Load(Param("blocks"), GP64()), Load(Param("n"), GP64())
	top, stride := Load(Param(samples).Base(), GP64()), Load(Param("stride"), GP64())
	stride3, middle := GP64(), GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, stride3)

	Label("block")
	LEAQ(Mem{Base: top, Index: stride, Scale: 4}, middle)
	body(Mem{Base: block}, func(y int) Mem {
		row := [...]Mem{{}, {Index: stride, Scale: 1}, {Index: stride, Scale: 2}, {Index: stride3, Scale: 1}}[y%4]
		row.Base = []Register{top, middle}[y/4]
		return row
	})
	ADDQ(U32(blockBytes), block)
	ADDQ(U8(side), top)
	DECQ(count)
	JNZ(LabelRef("block"))
	VZEROUPPER()
	RET()
}

// apply emits an instruction of two operands, in the assembler's order, and returns its result.
func apply(instruction func(...Op), a, b Op) VecVirtual {
	result := YMM()
	instruction(a, b, result)
	return result
}

// dot returns a·(w0, w1) + b·(w2, w3) in each lane.
func dot(a, b VecVirtual, w0, w1, w2, w3 int) VecVirtual {
	return apply(VPADDD, apply(VPMADDWD, words(w0, w1), a), apply(VPMADDWD, words(w2, w3), b))
}

// transpose takes eight vectors of eight 16-bit values in 32-bit lanes. It returns
// four vectors: lane i of vector j holds lanes 2j and 2j+1 of input i.
func transpose(in [8]VecVirtual) (out [4]VecVirtual) {
	var even, odd [2]VecVirtual // of each four inputs: pairs 0 and 2, and pairs 1 and 3
	for half := range 2 {
		a, b := apply(VPACKSSDW, in[4*half+1], in[4*half]), apply(VPACKSSDW, in[4*half+3], in[4*half+2])
		even[half], odd[half] = YMM(), YMM()
		VSHUFPS(U8(0b10_00_10_00), b, a, even[half])
		VSHUFPS(U8(0b11_01_11_01), b, a, odd[half])
	}
	for j := range out {
		from := [][2]VecVirtual{even, odd}[j%2]
		out[j] = YMM()
		VPERM2I128(U8([]int{0x20, 0x31}[j/2]), from[1], from[0], out[j])
	}
	return out
}

// permute rearranges the 64 words of four vectors, so that word i of the result
// is word from(i). A shuffle cannot cross the halves of a vector, so each input
// is also used with its halves swapped.
func permute(in [4]VecVirtual, from func(i int) int) (out [4]VecVirtual) {
	const zero = 0x80 // makes a shuffle write zero
	for source, vector := range in {
		for swapped := range 2 {
			if swapped == 1 {
				VPERMQ(U8(0b01_00_11_10), vector, vector)
			}
			for target := range out {
				var shuffle [vectorBytes]byte
				used := false
				for b := range shuffle {
					shuffle[b] = zero
					if word := from(16*target + b/2); word/16 == source && word/8%2 == b/16^swapped {
						shuffle[b], used = byte(word%8*2+b%2), true
					}
				}
				if !used {
					continue
				}
				if part := apply(VPSHUFB, constant(shuffle), vector); out[target] == nil {
					out[target] = part
				} else {
					VPOR(part, out[target], out[target])
				}
			}
		}
	}
	return out
}

var constants = map[[vectorBytes]byte]Mem{}

// constant returns a vector in read-only memory.
func constant(value [vectorBytes]byte) Mem {
	if _, ok := constants[value]; !ok {
		constants[value] = GLOBL(fmt.Sprint("vector", len(constants)), RODATA|NOPTR)
		for at := 0; at < vectorBytes; at += 8 {
			DATA(at, U64(binary.LittleEndian.Uint64(value[at:])))
		}
	}
	return constants[value]
}

// repeated returns the vector that repeats values of the given size in bytes.
func repeated(size int, values ...int) Mem {
	var vector [vectorBytes]byte
	for b := range vector {
		vector[b] = byte(values[b/size%len(values)] >> (b % size * 8))
	}
	return constant(vector)
}

func words(values ...int) Mem { return repeated(2, values...) }
func lanes(values ...int) Mem { return repeated(4, values...) }
