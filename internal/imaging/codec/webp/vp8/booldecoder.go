package vp8

import "encoding/binary"

// evenOdds is the probability of a bit that is not compressed. Like every
// probability here, it is that of a zero, in 256ths.
const evenOdds = 128

// shifts says how often a span must be doubled to reach 128. On processors
// without a fast count of leading zeros, looking it up takes much less time.
var shifts = [256]uint8{
	0, 7, 6, 6, 5, 5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3,
	2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
}

// A window is the arithmetic decoder's state (section 7.3). It is passed by
// value so that the token loop can keep it in registers.
type window struct {
	value uint64 // the coming bits, from the top down
	span  uint64 // the specification's range: 128 to 255
	bits  int    // how many bits of value are loaded
}

// minLoaded is the number of bits that lets a window decode three booleans,
// each of which may use seven, and then a sign.
const minLoaded = 32

// next decodes one boolean. It is just small enough to be inlined.
func (w window) next(prob uint8) (window, bool) {
	split := 1 + (w.span-1)*uint64(prob)>>8
	one := w.value>>56 >= split
	if one {
		w.value -= split << 56
		split = w.span - split
	}
	shift := shifts[uint8(split)] & 7
	return window{w.value << shift, split << shift, w.bits - int(shift)}, one
}

// A boolDecoder reads one partition. Past its end it reads zeros.
type boolDecoder struct {
	window
	data   []byte
	loaded int // bytes moved into the window
}

func newBoolDecoder(data []byte) boolDecoder {
	return boolDecoder{window: window{span: 255}, data: data}
}

// refill returns w with at least 56 bits loaded.
func (d *boolDecoder) refill(w window) window {
	var coming [8]byte
	if rest := d.data[min(d.loaded, len(d.data)):]; len(rest) >= len(coming) {
		coming = [8]byte(rest)
	} else {
		copy(coming[:], rest)
	}
	// The bits past the last whole byte are loaded again next time, to no effect.
	w.value |= binary.BigEndian.Uint64(coming[:]) >> (w.bits & 63)
	d.loaded += (63 - w.bits) >> 3
	w.bits |= 56
	return w
}

// overrun reports whether more was read than the partition holds.
func (d *boolDecoder) overrun() bool {
	used := 8*d.loaded - d.bits
	return used > 0 && used >= 8*len(d.data)
}

func (d *boolDecoder) bool(prob uint8) bool {
	w := d.window
	if w.bits < minLoaded {
		w = d.refill(w)
	}
	w, one := w.next(prob)
	d.window = w
	return one
}

func (d *boolDecoder) flag() bool { return d.bool(evenOdds) }

// literal reads an unsigned number of n bits (section 8).
func (d *boolDecoder) literal(n int) (v int) {
	for range n {
		v = v<<1 | int(bit(d.flag()))
	}
	return v
}

// optional reads a flag and, if that is set, n bits and a sign.
func (d *boolDecoder) optional(n int) int {
	if !d.flag() {
		return 0
	}
	v := d.literal(n)
	if d.flag() {
		return -v
	}
	return v
}

// leaf reads a value that is coded with a tree.
func (d *boolDecoder) leaf(t tree, probs []uint8) uint8 {
	w := d.window
	for node := int8(0); ; {
		if w.bits < minLoaded {
			w = d.refill(w)
		}
		var one bool
		w, one = w.next(probs[node])
		if node = t[node][bit(one)]; node < 0 {
			d.window = w
			return uint8(^node)
		}
	}
}
