package png

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/adler32"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec"
)

const (
	// bandBytes is the share of scanlines that one core compresses at a time.
	// It is fixed, so that the file is the same on every machine.
	bandBytes = 512 << 10
	// windowBytes is how far back deflate can refer.
	windowBytes = 32 << 10
)

// The levels of the default effort. The thorough one takes over twice the time
// on a photo to save 4%, but about the same on a graphic to save 16%.
const (
	quickLevel    = 6
	thoroughLevel = 7
)

// scanlines are the rows of a picture, ready to be filtered.
type scanlines struct {
	format
	width, height int
	pack          func(row []byte, y int)
}

// A deflater compresses pictures to zlib streams (RFC 1950). It compresses
// bands in parallel, each primed with the bytes before it and ended on a byte
// boundary, so that together they are one stream.
type deflater struct {
	effort  int
	workers sync.Pool // of *bandWorker
}

// A band is a compressed run of scanlines.
type band struct {
	data     []byte
	length   int // before compression
	checksum uint32
	err      error
}

// compress passes the stream to emit, piece by piece.
func (d *deflater) compress(ctx context.Context, lines scanlines, emit func([]byte) error) error {
	rows := max(1, bandBytes/(1+lines.rowBytes(lines.width)))
	count := ceil.Div(lines.height, rows)
	batch := make([]band, min(count, 4*runtime.GOMAXPROCS(0)))
	checksum := adler32.Checksum(nil)
	for first := 0; first < count; first += len(batch) {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch = batch[:min(len(batch), count-first)]
		bands.Each(len(batch), func(i int) {
			top := (first + i) * rows
			d.compressBand(&batch[i], lines, top, min(top+rows, lines.height))
		})
		for i, b := range batch {
			if b.err != nil {
				return b.err
			}
			checksum = joinAdler(checksum, b.checksum, b.length)
			if first+i == count-1 {
				b.data = binary.BigEndian.AppendUint32(b.data, checksum)
			}
			if err := emit(b.data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *deflater) compressBand(b *band, lines scanlines, top, bottom int) {
	w, ok := d.workers.Get().(*bandWorker)
	if !ok {
		w = new(bandWorker)
	}
	defer d.workers.Put(w)

	stride := 1 + lines.rowBytes(lines.width)
	lead := min(top, ceil.Div(windowBytes, stride))
	filtered := w.filter(lines, top-lead, bottom)
	window, input := filtered[:lead*stride], filtered[lead*stride:]
	b.length, b.checksum = len(input), adler32.Checksum(input)

	b.data = b.data[:0]
	if top == 0 {
		b.data = append(b.data, 0x78, 0x9c) // deflate with a 32 KiB window
	}
	b.data, b.err = w.deflate(b.data, d.level(lines, input), window, input, bottom == lines.height)
}

// level returns the compression level for a band. Filters predict most of a
// graphic exactly, leaving zeros.
func (d *deflater) level(lines scanlines, filtered []byte) int {
	switch {
	case d.effort != codec.DefaultEffort:
		return d.effort
	case lines.colour == indexed || 2*bytes.Count(filtered, []byte{0}) > len(filtered):
		return thoroughLevel
	default:
		return quickLevel
	}
}

// A bandWorker is the memory that compressing a band needs.
type bandWorker struct {
	filtered []byte
	writers  [flate.BestCompression + 1]*flate.Writer
}

// filter returns the scanlines from top to bottom, each after its filter type.
func (w *bandWorker) filter(lines scanlines, top, bottom int) []byte {
	stride := 1 + lines.rowBytes(lines.width)
	w.filtered = slices.Grow(w.filtered[:0], (bottom-top)*stride)[:(bottom-top)*stride]
	rows := newFilterer(stride-1, lines.pixelBytes())
	if top > 0 {
		lines.pack(rows.row(), top-1)
	}
	for y := top; y < bottom; y++ {
		line := w.filtered[(y-top)*stride:][:stride]
		if lines.colour == indexed { // differences between indices mean nothing
			line[0] = byte(filterNone)
			lines.pack(line[1:], y)
			continue
		}
		rows.descend()
		lines.pack(rows.row(), y)
		rows.filter(line)
	}
	return w.filtered
}

// deflate appends the blocks for input, which follows window in the stream.
func (w *bandWorker) deflate(dst []byte, level int, window, input []byte, last bool) (_ []byte, err error) {
	if w.writers[level] == nil {
		if w.writers[level], err = flate.NewWriter(nil, level); err != nil {
			return nil, err
		}
	}
	out, writer := bytes.NewBuffer(dst), w.writers[level]
	writer.ResetDict(out, window)
	if _, err := writer.Write(input); err != nil {
		return nil, err
	}
	if last {
		err = writer.Close()
	} else {
		err = writer.Flush()
	}
	return out.Bytes(), err
}

// joinAdler returns the Adler-32 of two strings from the checksum of each.
// Every byte of the second adds the first's sum to the sum of sums once more.
func joinAdler(first, second uint32, secondLength int) uint32 {
	const modulus = 65521
	carried := uint64(first&0xffff) + modulus - 1 // both sums start at one
	sum := (carried + uint64(second&0xffff)) % modulus
	sumOfSums := (uint64(first>>16) + uint64(second>>16) + carried*uint64(secondLength)) % modulus
	return uint32(sumOfSums<<16 | sum)
}
