package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Each half of a vector handles 16 pixels. With n planes, their packed form is
// n pieces of 16 bytes, and its byte k is sample k/n of plane k%n.

func pack(planes []string) {
	n := len(planes)
	l, packed, rows := packingKernel("pack", planes)
	l.each(32, func() {
		samples := make([]VecVirtual, n)
		for i, row := range rows {
			samples[i] = YMM()
			VMOVDQU(row, samples[i])
		}
		for piece := range n {
			v := gather(fmt.Sprintf("pack%dPiece%d", n, piece), samples, func(i int) (int, int) {
				k := 16*piece + i
				return k % n, k / n
			})
			VMOVDQU(v.AsX(), packed.Offset(16*piece))
			VEXTRACTI128(U8(1), v, packed.Offset(16*(n+piece)))
		}
		ADDQ(U32(32*n), packed.Base)
	})
}

func unpack(planes []string) {
	n := len(planes)
	l, packed, rows := packingKernel("unpack", planes)
	l.each(32, func() {
		pieces := make([]VecVirtual, n)
		for piece := range pieces {
			v := YMM()
			VBROADCASTI128(packed.Offset(16*piece), v)
			VINSERTI128(U8(1), packed.Offset(16*(n+piece)), v, v)
			pieces[piece] = v
		}
		for plane, row := range rows {
			VMOVDQU(gather(fmt.Sprintf("unpack%dPlane%d", n, plane), pieces, func(i int) (int, int) {
				k := n*i + plane
				return k / 16, k % 16
			}), row)
		}
		ADDQ(U32(32*n), packed.Base)
	})
}

func packingKernel(verb string, planes []string) (l loop, packed Mem, rows []Mem) {
	kernel(fmt.Sprintf("%s%dAVX2", verb, len(planes)), fmt.Sprintf("func(packed, %s []uint8)", strings.Join(planes, ", ")))
	l = loopOver(planes[0])
	for _, plane := range planes {
		rows = append(rows, l.row(plane, 1))
	}
	return l, Mem{Base: Load(Param("packed").Base(), GP64())}, rows
}

// gather returns a vector in each half of which byte i comes from the source and
// index that origin(i) names.
func gather(name string, sources []VecVirtual, origin func(i int) (source, index int)) VecVirtual {
	const nothing = 0x80
	var result VecVirtual
	for s, v := range sources {
		mask := constant(fmt.Sprintf("%sFrom%d", name, s), func(quadword int) (bytes uint64) {
			for i := range 8 {
				source, index := origin(quadword%2*8 + i)
				if source != s {
					index = nothing
				}
				bytes |= uint64(index) << (8 * i)
			}
			return bytes
		})
		if picked := apply(VPSHUFB, mask, v); s == 0 {
			result = picked
		} else {
			VPOR(picked, result, result)
		}
	}
	return result
}
