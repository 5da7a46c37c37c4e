package entropy

import "satchel/internal/imaging/codec/jpeg/dct"

// A Band is the part of every block that a progressive scan codes (G.1.1.1).
type Band struct {
	Start, End uint // Ss and Se: the first and last coefficient
	// High and Low are Ah and Al: the lowest bit that the band's previous scan
	// coded, or zero if there was none, and the lowest that this one codes.
	High, Low uint
}

// mask has a bit set for each coefficient of the band.
func (b Band) mask() uint64 { return 2<<b.End - 1<<b.Start }

// FirstDC reads the high bits of a DC coefficient, down to bit low (G.1.2.1).
func (r *Reader) FirstDC(b *dct.Block, component int, dc *Decoder, low uint) {
	s := r.step(dc)
	r.predicted[component] += s.value
	b[0] = r.predicted[component] << (low & 15)
}

// RefineDC reads one more bit of a DC coefficient (G.1.2.1).
func (r *Reader) RefineDC(b *dct.Block, low uint) {
	b[0] |= int16(r.receive(1)) << (low & 15)
}

// FirstAC reads the high bits of a band of AC coefficients (G.1.2.2).
func (r *Reader) FirstAC(b *dct.Block, ac *Decoder, band Band) {
	for k := band.Start; r.eobRun == 0; k++ {
		if k > band.End {
			return
		}
		run, value := r.progressiveAC(ac)
		if k += run; k <= band.End {
			b[k&63] = value << (band.Low & 15)
		} else if value != 0 {
			r.corrupt = true
		}
	}
	r.eobRun--
}

// RefineAC reads one more bit of a band of AC coefficients (G.1.2.3). Runs count
// only the coefficients that are still zero; each other one that a run passes
// takes a correction bit.
func (r *Reader) RefineAC(b *dct.Block, ac *Decoder, band Band) {
	known := b.Significant(0) & band.mask()
	zeros := band.mask() &^ known
	for r.eobRun == 0 {
		if known|zeros == 0 {
			return
		}
		run, value := r.progressiveAC(ac)
		if r.eobRun > 0 {
			break
		}
		for range run {
			zeros &= zeros - 1
		}
		passed := zeros ^ (zeros - 1) // up to the zero that the run ends at, or all
		r.correct(b, known&passed, band.Low)
		if zeros != 0 && -1 <= value && value <= 1 {
			b[dct.Lowest(zeros)] = value << (band.Low & 15)
		} else if value != 0 {
			r.corrupt = true
		}
		known, zeros = known&^passed, zeros&^passed
	}
	r.correct(b, known, band.Low)
	r.eobRun--
}

// progressiveAC reads a run of zeros and the value after it, or starts a run of
// blocks whose bands have ended (Table G.1).
func (r *Reader) progressiveAC(ac *Decoder) (run uint, value int16) {
	if s := ac.whole[r.peek()>>(64-lookahead)]; s.value != 0 {
		r.position += uint(s.length)
		return uint(s.run), s.value
	}
	symbol, value := r.symbol(ac)
	run = uint(symbol >> 4)
	if value == 0 && symbol != zrl {
		r.eobRun = 1<<run + r.receive(run)
		return 0, 0
	}
	return run, value
}

// correct reads bit low of the magnitude of each coefficient in the mask.
func (r *Reader) correct(b *dct.Block, mask uint64, low uint) {
	w, position := r.window(), r.position&7
	for ; mask != 0; mask &= mask - 1 {
		k := dct.Lowest(mask)
		sign, bit := b[k]>>15|1, int16(w.peek(position)>>63)
		b[k] += sign * bit << (low & 15)
		position++
	}
	r.position = r.position&^7 + position
}
