package heif

// Bits reads the headers of a coded stream, most significant bit first.
// Past the end it gives zeros.
type Bits struct {
	Data []byte
	read int
}

// Read returns the next n bits, at most 32.
func (b *Bits) Read(n int) (value int) {
	for range n {
		value <<= 1
		if i := b.read / 8; i < len(b.Data) {
			value |= int(b.Data[i]>>(7-b.read%8)) & 1
		}
		b.read++
	}
	return value
}

// Flag returns the next bit.
func (b *Bits) Flag() bool { return b.Read(1) != 0 }

// Skip passes over n bits.
func (b *Bits) Skip(n int) { b.read += n }

// Golomb returns an exponential Golomb code: AV1's uvlc and HEVC's ue(v).
func (b *Bits) Golomb() int {
	zeros := 0
	for zeros < 32 && !b.Flag() {
		zeros++
	}
	return 1<<zeros - 1 + b.Read(zeros)
}

// Short reports whether any read went past the end.
func (b *Bits) Short() bool { return b.read > 8*len(b.Data) }
