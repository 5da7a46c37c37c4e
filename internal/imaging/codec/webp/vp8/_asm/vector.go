package main

import (
	"bytes"
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A vector is 32 bytes. Most instructions treat its two halves separately.
type vector = VecVirtual

// An instruction is one of avo's, which come with either signature.
type instruction interface {
	func(...Op) | func(_, _, _ Op)
}

// do returns "a op b" in a new vector, with the operands in the natural order.
func do[I instruction](op I, a vector, b Op) vector {
	result := YMM()
	switch op := any(op).(type) {
	case func(...Op):
		op(b, a, result)
	case func(_, _, _ Op):
		op(b, a, result)
	}
	return result
}

// fold returns "a op b op c …".
func fold[I instruction](op I, a vector, rest ...Op) vector {
	for _, b := range rest {
		a = do(op, a, b)
	}
	return a
}

// from returns a new vector that a one-operand instruction fills.
func from(op func(...Op), source Op) vector {
	result := YMM()
	op(source, result)
	return result
}

func load(m Mem) vector {
	v := YMM()
	VMOVDQU(m, v)
	return v
}

// loadLow fills the start of a vector by VMOVD, VMOVQ or VMOVDQU, and clears the rest.
func loadLow(move func(_, _ Op), source Op) vector {
	v := YMM()
	move(source, v.AsX())
	return v
}

// loadWords fills every 16-bit lane with one sample.
func loadWords(sample Mem) vector { return do(VPSRLW, from(VPBROADCASTB, sample), U8(8)) }

// join returns the low halves of two vectors as one.
func join(low, high vector) vector {
	v := YMM()
	VINSERTI128(U8(1), high.AsX(), low, v)
	return v
}

func highHalf(v vector) vector {
	high := YMM()
	VEXTRACTI128(U8(1), v, high.AsX())
	return high
}

// shuffle reorders the four 32-bit lanes of each half.
func shuffle(v vector, a, b, c, d uint8) vector { return do(VPSHUFD, v, U8(a|b<<2|c<<4|d<<6)) }

// reduce combines all eight 32-bit lanes into the first.
func reduce(op func(...Op), v vector) vector {
	v = do(op, v, highHalf(v))
	v = do(op, v, shuffle(v, 2, 3, 0, 1))
	return do(op, v, shuffle(v, 1, 0, 3, 2))
}

var constants = map[string]Mem{}

// constant returns a vector in memory that repeats pattern.
func constant(pattern ...uint8) Mem {
	data := bytes.Repeat(pattern, 32/len(pattern))
	m, ok := constants[string(data)]
	if !ok {
		m = GLOBL(fmt.Sprintf("constant%d", len(constants)), RODATA|NOPTR)
		for i := 0; i < len(data); i += 8 {
			DATA(i, U64(binary.LittleEndian.Uint64(data[i:])))
		}
		constants[string(data)] = m
	}
	return m
}

func words(v int) Mem { return constant(uint8(v), uint8(v>>8)) }

// table returns a variable of package vp8.
func table(name string) Mem { return NewDataAddr(Symbol{Name: "·" + name}, 0) }
