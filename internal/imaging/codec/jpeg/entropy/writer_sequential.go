package entropy

import "satchel/internal/imaging/codec/jpeg/dct"

// Sequential writes all of a block (F.1.2). A nil block only fills out an MCU,
// and costs as few bits as possible. The AC coefficients are found from a mask
// of those that are not zero, which spares a hard-to-predict test of each.
func (w *Writer) Sequential(b *dct.Block, component, slot int) {
	w.FirstDC(b, component, slot, 0)
	var nonZero uint64
	if b != nil {
		nonZero = b.Significant(0) &^ 1
	}
	w.coefficients(b, nonZero, 1, slot)
	if nonZero>>63 == 0 {
		w.symbol(AC, slot, 0, amplitude{}) // the end of the block
	}
}

// coefficients writes the AC coefficients in a mask, each with the run of zeros
// before it. The first run starts at index next.
func (w *Writer) coefficients(b *dct.Block, mask uint64, next uint, slot int) {
	if w.tally != nil {
		w.tally[AC][slot].count(b, mask, next, w.amplitudes)
		return
	}
	w.reserve()
	codes, cursor := &w.encoder[AC][slot], w.cursor
	for mask != 0 {
		k := dct.Lowest(mask)
		if run := k - next; run <= maxRun {
			a := w.amplitudes.of(b[k])
			c := codes[a.symbol(run)]
			cursor = cursor.put(&w.raw, c.bits|uint32(a.bits), c.length)
			mask, next = mask&(mask-1), k+1
		} else {
			cursor = cursor.put(&w.raw, codes[zrl].bits, codes[zrl].length)
			next += maxRun + 1
		}
	}
	w.cursor = cursor
}

// count counts the symbols that [Writer.coefficients] would write.
func (f *Frequencies) count(b *dct.Block, mask uint64, next uint, amplitudes *amplitudes) {
	for mask != 0 {
		k := dct.Lowest(mask)
		if run := k - next; run <= maxRun {
			f[amplitudes.of(b[k]).symbol(run)]++
			mask, next = mask&(mask-1), k+1
		} else {
			f[zrl]++
			next += maxRun + 1
		}
	}
}
