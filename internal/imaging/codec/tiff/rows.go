package tiff

import "encoding/binary"

// swapBytes changes the byte order of 16-bit samples.
func swapBytes(row []byte) {
	for i := 0; i+1 < len(row); i += 2 {
		row[i], row[i+1] = row[i+1], row[i]
	}
}

// difference replaces each sample by its step from the pixel before (section 14).
// Samples of 16 bits are big-endian.
func difference(row []byte, samples, bits int) {
	if bits == 8 {
		for i := len(row) - 1; i >= samples; i-- {
			row[i] -= row[i-samples]
		}
		return
	}
	be := binary.BigEndian
	for i := len(row) - 2; i >= 2*samples; i -= 2 {
		be.PutUint16(row[i:], be.Uint16(row[i:])-be.Uint16(row[i-2*samples:]))
	}
}

// accumulate undoes difference.
func accumulate(row []byte, samples, bits int) {
	if bits == 8 {
		for first := range samples { // a channel at a time, to keep its sum in a register
			var sum byte
			for i := first; i < len(row); i += samples {
				sum += row[i]
				row[i] = sum
			}
		}
		return
	}
	be := binary.BigEndian
	for i := 2 * samples; i < len(row); i += 2 {
		be.PutUint16(row[i:], be.Uint16(row[i:])+be.Uint16(row[i-2*samples:]))
	}
}

// unpackBits spreads samples of 1, 2 or 4 bits over bytes, and scales them.
func unpackBits(dst, packed []byte, bits int, scale byte) {
	if bits == 1 {
		for i, b := range packed {
			// The product has eight copies of b, each shifted one bit further.
			spread := uint64(b) * 0x8040201008040201 >> 7 & 0x0101010101010101
			binary.LittleEndian.PutUint64(dst[8*i:], spread*uint64(scale))
		}
		return
	}
	dst = dst[:0]
	for _, b := range packed {
		for range 8 / bits {
			dst = append(dst, b>>(8-bits)*scale)
			b <<= bits
		}
	}
}

// packBlack sets a bit in dst for each black sample of a two-tone row.
func packBlack(dst, row []byte) {
	clear(dst)
	for x, sample := range row {
		dst[x/8] |= ^sample & 0x80 >> (x % 8)
	}
}
