package png

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"satchel/internal/imaging/codec"
)

// A dataReader reads the joined data of a picture's IDAT or fdAT chunks.
type dataReader struct {
	kind    string
	chunks  []byte // not yet begun
	pending []byte // of the current chunk
	damage  error
}

func (r *dataReader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 {
		if len(r.chunks) == 0 || r.damage != nil {
			return 0, io.EOF
		}
		c := nextChunk(r.chunks)
		r.chunks = r.chunks[len(c):]
		switch {
		case c.kind() != r.kind:
		case c.whole() && !c.intact():
			r.damage = damagedChunk(c)
		case r.kind == "fdAT":
			r.pending = c.data()[4:] // after the sequence number
		default:
			r.pending = c.data()
		}
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// An inflater reads the zlib streams (§10) of one picture after another.
type inflater struct {
	source   dataReader
	buffered *bufio.Reader // the inflater has a fast path for this type
	stream   io.Reader
}

func (z *inflater) start(kind string, chunks []byte) (err error) {
	z.source = dataReader{kind: kind, chunks: chunks}
	if reusable, ok := z.stream.(zlib.Resetter); ok {
		z.buffered.Reset(&z.source)
		err = reusable.Reset(z.buffered, nil)
	} else {
		z.buffered = bufio.NewReaderSize(&z.source, 32<<10)
		z.stream, err = zlib.NewReader(z.buffered)
	}
	return z.explain(err)
}

func (z *inflater) fill(p []byte) error {
	for len(p) > 0 {
		n, err := z.stream.Read(p)
		p = p[n:]
		// Only a wrong checksum matters once all the bytes are there.
		if err != nil && (len(p) > 0 || errors.Is(err, zlib.ErrChecksum)) {
			return z.explain(err)
		}
	}
	return nil
}

// finish checks the stream's checksum. As in browsers, surplus data and a
// missing end do not count against pixels that are complete.
func (z *inflater) finish() error {
	_, err := z.stream.Read(make([]byte, 1))
	if endOfData(err) {
		return z.source.damage
	}
	return z.explain(err)
}

func (z *inflater) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case z.source.damage != nil:
		return z.source.damage
	case endOfData(err):
		return fmt.Errorf("in the PNG pixel data: %w", codec.ErrTruncated)
	default:
		return fmt.Errorf("the PNG pixel data is damaged: %w", err)
	}
}

func endOfData(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
