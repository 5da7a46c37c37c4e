package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The offsets of a quantizer's fields.
const (
	stepField       = 0
	reciprocalField = 32
	roundingField   = 64
	lambdaField     = 96
	perPlaceField   = 100
)

// quantizeBlocks goes backwards, so that each block's flag is shifted into place.
func quantizeBlocks() {
	const signature = "func(quantizer *uint16, blocks, levels *int16, ends *uint8, n int) (score int, coded uint32)"
	kernel("quantizeBlocksAVX2", signature, func() {
		q, blocks, levels, ends, n := pointer("quantizer"), pointer("blocks"), pointer("levels"), pointer("ends"), integer("n")
		total, coded := GP64(), GP32()
		XORQ(total, total)
		XORL(coded, coded)

		Label("block")
		offset := GP64()
		DECQ(n)
		IMUL3Q(U8(blockSize), n, offset)
		coefficients := load(blocks.Idx(offset, 1))
		sizes := from(VPABSW, coefficients)
		level := do(VPMULHUW, do(VPADDW, sizes, q.Offset(roundingField)), q.Offset(reciprocalField))
		restored := do(VPMULLW, level, q.Offset(stepField))
		end := lastLevel(level)
		score, energy := judge(q, sizes, level, restored, end)

		// keep is all ones if the levels are worth their bits.
		keep := GP32()
		CMPL(score, energy)
		CMOVLCC(energy, score.As32())
		MOVL(U32(0), keep)
		SBBL(keep, keep)
		ADCL(coded, coded)
		ADDQ(score.As64(), total)
		ANDL(keep, end)
		MOVB(end.As8(), ends.Idx(n, 1))
		signs := do(VPAND, coefficients, from(VPBROADCASTD, loadLow(VMOVD, keep).AsX()))
		VMOVDQU(do(VPSIGNW, restored, signs), blocks.Idx(offset, 1))
		VMOVDQU(do(VPSIGNW, level, signs), levels.Idx(offset, 1))
		TESTQ(n, n)
		JNZ(LabelRef("block"))

		Store(total, Return("score"))
		Store(coded, Return("coded"))
	})
}

// lastLevel returns the zigzag position after the last level that is not zero.
// There is an instruction for the smallest lane but none for the largest, so it
// works on complements.
func lastLevel(level vector) GPVirtual {
	isZero := do(VPCMPEQW, level, constant(0))
	complements := do(VPOR, isZero, do(VPXOR, load(table("zigzagEnd")), constant(0xff)))
	least, end := XMM(), GP32()
	VPHMINPOSUW(do(VPMINUW, complements, highHalf(complements)).AsX(), least)
	VMOVD(least, end)
	NOTL(end)
	ANDL(U8(31), end)
	return end
}

// judge returns the block's score with its levels, and without any.
func judge(q Mem, sizes, level, restored vector, end Register) (score, energy GPVirtual) {
	costs := loadLow(VMOVDQU, table("levelCosts"))
	costs = do(VPSHUFB, join(costs, costs), do(VPMINUW, level, words(15)))
	prices := do(VPMULUDQ, do(VPSADBW, costs, constant(0)), from(VPBROADCASTD, q.Offset(lambdaField)))
	errors := do(VPSUBW, sizes, restored)
	sums := do(VPHADDD, do(VPADDD, do(VPMADDWD, errors, errors), prices), do(VPMADDWD, sizes, sizes))
	sums = do(VPADDD, sums, highHalf(sums))
	sums = do(VPADDD, sums, shuffle(sums, 1, 0, 3, 2))

	score, energy = GP32(), GP32()
	VMOVD(sums.AsX(), score)
	VPEXTRD(U8(2), sums.AsX(), energy)
	places := GP32()
	MOVL(q.Offset(perPlaceField), places)
	IMULL(end, places)
	ADDL(places, score)
	return score, energy
}
