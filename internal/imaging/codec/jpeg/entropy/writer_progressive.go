package entropy

import (
	"math/bits"

	"satchel/internal/imaging/codec/jpeg/dct"
)

// maxEOBRun is the most blocks that one end-of-band symbol can cover (Table G.1).
const maxEOBRun = 1<<15 - 1

// FirstDC writes the high bits of a DC coefficient, down to bit low (G.1.2.1).
// A nil block repeats the coefficient before it.
func (w *Writer) FirstDC(b *dct.Block, component, slot int, low uint) {
	var difference int16
	if b != nil {
		difference = b[0]>>(low&15) - w.predicted[component]
		w.predicted[component] += difference
	}
	w.symbol(DC, slot, 0, w.amplitudes.of(difference))
}

// RefineDC writes bit low of a DC coefficient (G.1.2.1), or zero for a nil block.
func (w *Writer) RefineDC(b *dct.Block, low uint) {
	bit := code{length: 1}
	if b != nil {
		bit.bits = uint32(b[0] >> (low & 15) & 1)
	}
	w.bits(bit)
}

// FirstAC writes the high bits of a band of AC coefficients (G.1.2.2).
func (w *Writer) FirstAC(b *dct.Block, slot int, band Band) {
	nonZero := b.Significant(band.Low) & band.mask()
	if nonZero != 0 {
		var high dct.Block
		for rest := nonZero; rest != 0; rest &= rest - 1 {
			k := dct.Lowest(rest)
			sign := b[k]>>15 | 1
			high[k] = b[k] * sign >> (band.Low & 15) * sign
		}
		w.endEOBRun()
		w.coefficients(&high, nonZero, band.Start, slot)
	}
	if nonZero>>band.End == 0 {
		w.extendEOBRun(slot)
	}
}

// RefineAC writes one more bit of a band of AC coefficients (G.1.2.3): the sign
// of each that is no longer zero, and a correction bit for each that was known.
func (w *Writer) RefineAC(b *dct.Block, slot int, band Band) {
	known := b.Significant(band.High) & band.mask()
	zeros := band.mask() &^ b.Significant(band.Low)
	fresh := band.mask() &^ known &^ zeros
	if fresh != 0 {
		w.endEOBRun()
	}
	for fresh != 0 {
		passed := fresh ^ (fresh - 1)
		if run := bits.OnesCount64(zeros & passed); run > maxRun {
			for range maxRun {
				zeros &= zeros - 1
			}
			passed = zeros ^ (zeros - 1)
			w.symbol(AC, slot, maxRun, amplitude{})
		} else {
			sign := b[dct.Lowest(fresh)]>>15 | 1
			w.symbol(AC, slot, uint(run), w.amplitudes.of(sign))
		}
		w.deferCorrections(b, known&passed, band.Low)
		w.writeDeferred()
		known, zeros, fresh = known&^passed, zeros&^passed, fresh&^passed
	}
	if known|zeros != 0 {
		w.deferCorrections(b, known, band.Low)
		w.extendEOBRun(slot)
	}
}

// deferCorrections notes bit low of the magnitude of each coefficient in the mask.
func (w *Writer) deferCorrections(b *dct.Block, mask uint64, low uint) {
	for w.tally == nil && mask != 0 {
		var c code
		for ; mask != 0 && c.length < 32; mask &= mask - 1 {
			value := b[dct.Lowest(mask)]
			c = code{c.bits<<1 | uint32(max(value, -value)>>(low&15)&1), c.length + 1}
		}
		w.deferred = append(w.deferred, c)
	}
}

func (w *Writer) writeDeferred() {
	for _, c := range w.deferred {
		w.bits(c)
	}
	w.deferred = w.deferred[:0]
}

// extendEOBRun notes a block whose band ends before its last coefficient.
func (w *Writer) extendEOBRun(slot int) {
	w.eobSlot = slot
	if w.eobRun++; w.eobRun == maxEOBRun {
		w.endEOBRun()
	}
}

// endEOBRun writes the run of such blocks, and their correction bits.
func (w *Writer) endEOBRun() {
	if w.eobRun == 0 {
		return
	}
	size := uint32(bits.Len(w.eobRun) - 1)
	w.symbol(AC, w.eobSlot, uint(size), amplitude{})
	w.bits(code{uint32(w.eobRun) - 1<<size, size})
	w.writeDeferred()
	w.eobRun = 0
}
