package vp8

// A tokenReader decodes the residuals in one partition.
type tokenReader struct {
	boolDecoder
	probs *tokenProbs
	_     [64]byte // keeps readers that run in parallel off each other's cache lines
}

// readResidual fills r, which must be zero, with dequantised coefficients.
func (t *tokenReader) readResidual(r *residual, split bool, steps *steps, above, left *tokenContext) {
	read := func(s slot, kind blockType, step *step) {
		coded := bit(t.readBlock(&r.blocks[s.block], kind, above[s.above]+left[s.left], step))
		above[s.above], left[s.left] = coded, coded
		r.coded |= uint32(coded) << (s.block & 31)
	}
	lumaType := lumaWithDC
	if !split {
		lumaType = lumaAfterY2
		read(slot{y2Block, y2Context, y2Context}, lumaY2, &steps.y2)
	}
	for i := range uint8(lumaBlocks) {
		read(slot{i, i % 4, i / 4}, lumaType, &steps.luma)
	}
	for _, s := range &chromaSlots {
		read(s, chroma, &steps.chroma)
	}
}

// readBlock walks the token tree of section 13.2, and reports whether the block
// had any token before its end.
func (t *tokenReader) readBlock(b *block, kind blockType, context uint8, step *step) bool {
	var (
		w     = t.window
		bands = &t.probs[kind]
		i     = kind.first()
		probs = &bands[i][context]
		one   bool
	)
	for {
		if w.bits < minLoaded {
			w = t.refill(w)
		}
		if w, one = w.next(probs[0]); !one { // the end of the block
			t.window = w
			return i > kind.first()
		}
		for { // zeros, none of which can be followed by the end
			if w, one = w.next(probs[1]); one {
				break
			}
			if i++; i == len(b) {
				t.window = w
				return true
			}
			probs = &bands[bandOf[i&15]&7][0]
			if w.bits < minLoaded {
				w = t.refill(w)
			}
		}
		level, context := 1, 1
		if w, one = w.next(probs[2]); one {
			w, level = t.readLarge(w, probs)
			context = 2
		}
		w, level = w.sign(level)
		b[zigzag[i&15]&15] = int16(level) * step[min(i, 1)&1]
		if i++; i == len(b) {
			t.window = w
			return true
		}
		probs = &bands[bandOf[i&15]&7][context]
	}
}

// readLarge reads a level above one, and leaves enough bits for its sign.
func (t *tokenReader) readLarge(w window, probs *[nodeCount]uint8) (window, int) {
	if w.bits < minLoaded {
		w = t.refill(w)
	}
	w, one := w.next(probs[3])
	if !one {
		if w, one = w.next(probs[4]); !one {
			return w, 2
		}
		w, one = w.next(probs[5])
		return w, 3 + int(bit(one))
	}

	var category uint8
	if w, one = w.next(probs[6]); one {
		w, one = w.next(probs[8])
		category = 2 + 2*bit(one)
		w, one = w.next(probs[9+bit(one)])
	} else {
		w, one = w.next(probs[7])
	}
	c := &categories[category+bit(one)]
	extra := 0
	for _, prob := range c.probs {
		if w.bits < minLoaded {
			w = t.refill(w)
		}
		w, one = w.next(prob)
		extra = extra<<1 | int(bit(one))
	}
	return w, c.base + extra
}

// sign is next(evenOdds) without a branch, which could only be guessed. It
// negates level on a one. After any earlier boolean the span is below 255, so
// both halves need a shift of exactly one.
func (w window) sign(level int) (window, int) {
	split := (w.span + 1) >> 1
	negative := uint64(int64(split-1-w.value>>56) >> 63)
	return window{(w.value - split<<56&negative) << 1, (w.span + 1 + negative) &^ 1, w.bits - 1}, level ^ int(negative) - int(negative)
}
