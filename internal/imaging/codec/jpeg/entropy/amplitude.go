package entropy

import (
	"math/bits"
	"sync"
)

// An AC symbol holds a run of zeros in its high four bits and, in its low four,
// the size in bits of the coefficient that follows. With a size of zero it ends
// the block, unless it is zrl (F.1.2.2.1).
const (
	maxRun = 15
	zrl    = maxRun << 4 // sixteen zeros
)

// An amplitude is the bits that stand for a value: as many as its magnitude has,
// and complemented if it is negative (F.1.2.1.1).
type amplitude struct {
	bits uint16
	size uint8
}

// symbol returns the symbol that announces a after a run of zeros.
func (a amplitude) symbol(run uint) uint8 { return uint8(run<<4) | a.size }

// amplitudes holds the amplitude of every value that 8-bit samples can give.
type amplitudes [1 << 12]amplitude

func (t *amplitudes) of(value int16) amplitude { return t[int(value)&(len(t)-1)] }

var amplitudeTable = sync.OnceValue(func() *amplitudes {
	var t amplitudes
	for magnitude := uint16(1); int(magnitude) < len(t)/2; magnitude++ {
		size := uint8(bits.Len16(magnitude))
		t[magnitude] = amplitude{magnitude, size}
		t[len(t)-int(magnitude)] = amplitude{^magnitude & (1<<size - 1), size}
	}
	return &t
})

// extend returns the coefficient that the first size bits stand for (F.2.2.1).
// A leading zero marks a negative one, stored as its ones' complement.
func extend(bits uint64, size uint) int16 {
	negative := ^uint64(int64(bits) >> 63)
	magnitude := (bits ^ negative) >> 1 >> ((63 - size) & 63)
	return int16(magnitude ^ negative - negative)
}
