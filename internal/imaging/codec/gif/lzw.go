package gif

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"satchel/internal/imaging/codec"
)

const (
	maxCodeBits = 12
	maxCodes    = 1 << maxCodeBits
	// literals is the length of the prefix of the output that holds each index
	// once, so that a literal is copied like any other string.
	literals = 256
	// wordBytes is how much is read or copied in one step.
	wordBytes = 8
)

// An expander decodes LZW data (appendix F), reusing its buffers.
//
// Every string in the code table has already been written to the output, so the
// table only says where. Copying from there is several times as fast as
// following prefixes byte by byte, as compress/lzw must.
type expander struct {
	input, output []byte
	table         [maxCodes]phrase
}

// A phrase is a part of the output.
type phrase struct{ start, length uint32 }

// expand returns the first n indices of a frame's data. They are valid until
// the next call.
func (e *expander) expand(data subBlocks, codeSize, n int) ([]byte, error) {
	if codeSize < 1 || codeSize > 8 {
		return nil, fmt.Errorf("the GIF pixel data is damaged: its code size is %d", codeSize)
	}
	e.input = data.appendTo(slices.Grow(e.input[:0], len(data)+wordBytes))
	e.output = slices.Grow(e.output[:0], literals+n+maxCodes+wordBytes)
	e.output = e.output[:cap(e.output)]
	for i := range literals {
		e.output[i], e.table[i] = byte(i), phrase{uint32(i), 1}
	}
	if err := e.run(uint(codeSize), uint(literals+n)); err != nil {
		return nil, err
	}
	return e.output[literals:][:n], nil
}

// run fills the output up to end, and maybe by one string beyond.
func (e *expander) run(codeSize, end uint) error {
	in, out := e.input[:len(e.input)+wordBytes], e.output
	inputBits := 8 * uint(len(e.input))
	clearCode := uint(1) << codeSize
	// Each code's string and the first byte of the next make a new entry. It is
	// entered at once, since it is complete as soon as that byte is written.
	width, next := codeSize+1, clearCode+2
	for bit, at := uint(0), uint(literals); at < end; {
		if bit+width > inputBits {
			return fmt.Errorf("in the GIF pixel data: %w", codec.ErrTruncated)
		}
		code := uint(binary.LittleEndian.Uint32(in[bit/8:])) >> (bit % 8) & (1<<(width%16) - 1)
		bit += width
		switch {
		case code == clearCode:
			width, next = codeSize+1, clearCode+2
			continue
		case code == clearCode+1:
			return errors.New("the GIF pixel data ends before its frame is full")
		case code >= next:
			return errors.New("the GIF pixel data is damaged: it uses a code before defining it")
		}
		p := e.table[code%maxCodes]
		start, length := uint(p.start), uint(p.length)
		if length <= wordBytes {
			*(*[wordBytes]byte)(out[at:]) = [wordBytes]byte(out[start:])
		} else {
			copy(out[at:], out[start:start+length])
		}
		if start+length > at { // the newest entry ends with the byte just written
			out[at+length-1] = out[start]
		}
		if next < maxCodes {
			e.table[next] = phrase{uint32(at), uint32(length + 1)}
			if next >= 1<<(width%16) {
				width++
			}
			next++
		}
		at += length
	}
	return nil
}
