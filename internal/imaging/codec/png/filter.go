package png

import "satchel/internal/imaging/simd"

// A filterer filters scanlines from the top down, each with the filter that
// leaves the smallest sum of absolute differences (§12.7).
type filterer struct {
	rowPair
	zeros, trial []byte
}

func newFilterer(rowBytes, step int) *filterer {
	return &filterer{rowPair: newRowPair(rowBytes, step), zeros: make([]byte, rowBytes), trial: make([]byte, rowBytes)}
}

// filter fills line with the current scanline's filter type and filtered bytes.
func (f *filterer) filter(line []byte) {
	best, spare := line[1:], f.trial
	chosen, least := filterUp, f.apply(filterUp, best)
	for _, filter := range [...]filterType{filterNone, filterSub, filterAverage, filterPaeth} {
		if least == 0 {
			break
		}
		if cost := f.apply(filter, spare); cost < least {
			chosen, least = filter, cost
			best, spare = spare, best
		}
	}
	line[0] = byte(chosen)
	copy(line[1:], best)
}

// apply fills dst with the filtered scanline, and returns the sum of its bytes'
// absolute values, taken as signed.
func (f *filterer) apply(filter filterType, dst []byte) int {
	x, a, b, c := f.row(), f.current, f.above[f.step:], f.above
	switch filter {
	case filterSub:
		return subtractMean(dst, x, a, a)
	case filterUp:
		return subtractMean(dst, x, b, b)
	case filterAverage:
		return subtractMean(dst, x, a, b)
	case filterPaeth:
		return subtractPaeth(dst, x, a, b, c)
	default:
		return subtractMean(dst, x, f.zeros, f.zeros)
	}
}

func subtractMean(dst, x, a, b []byte) (cost int) {
	i := simd.Span(len(dst), 32)
	if i > 0 {
		cost = subtractMeanAVX2(dst[:i], x, a, b)
	}
	for ; i+8 <= len(dst); i += 8 {
		diff := subtractBytes(load(x[i:i+8]), meanBytes(load(a[i:i+8]), load(b[i:i+8])))
		store(dst[i:i+8], diff)
		cost += sumMagnitudes(diff)
	}
	for ; i < len(dst); i++ {
		dst[i] = x[i] - uint8((int(a[i])+int(b[i]))/2)
		cost += magnitude(dst[i])
	}
	return cost
}

func subtractPaeth(dst, x, a, b, c []byte) (cost int) {
	x, a, b, c = x[:len(dst)], a[:len(dst)], b[:len(dst)], c[:len(dst)]
	done := simd.Span(len(dst), 32)
	if done > 0 {
		cost = subtractPaethAVX2(dst[:done], x, a, b, c)
	}
	for i := done; i < len(dst); i++ {
		diff := x[i] - paeth(a[i], b[i], c[i])
		dst[i] = diff
		cost += magnitude(diff)
	}
	return cost
}

// subtractBytes subtracts each pair of bytes, modulo 256.
func subtractBytes(x, y uint64) uint64 { return ((x | highBits) - y&^highBits) ^ (x^^y)&highBits }

func magnitude(v uint8) int {
	sign := int(int8(v)) >> 7
	return int(int8(v)) ^ sign - sign
}

// sumMagnitudes adds up the magnitudes of a word's bytes.
func sumMagnitudes(v uint64) int {
	const evenBytes, everyPair = 0x00ff00ff00ff00ff, 0x0001000100010001
	negative := v & highBits >> 7
	v = v ^ negative*0xff + negative
	pairs := v&evenBytes + v>>8&evenBytes
	return int(pairs * everyPair >> 48)
}
