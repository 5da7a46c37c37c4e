package resample

import (
	"image"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/simd"
)

const (
	lanes = 32  // samples that a kernel filters side by side
	chunk = 256 // new columns made at a time, few enough to stay in the cache
)

// A level is a sample as the kernels see it.
type level interface{ uint8 | float32 }

// A source returns the samples of a plane inside r, valid until the next call.
type source[T level] func(r image.Rectangle) simd.Grid[T]

// A stream resizes one plane from top to bottom, holding only the few rows that
// the vertical filter is over.
//
// A vector unit filters well across rows and badly along one. So the horizontal
// pass transposes a strip of rows, runs the vertical pass's kernel on it, and
// transposes the result back.
type stream[T level] struct {
	read         source[T]
	size         image.Point // of the source
	across, down *table

	width     int // the new width, rounded up to whole lanes
	held      []T // the source's rows [top, end) after the horizontal pass
	top, end  int
	columns   []T // part of a strip, transposed
	filtered  []T // the same after the horizontal pass
	resultRow []T
}

func newStream[T level](read source[T], size image.Point, across, down *table) *stream[T] {
	s := &stream[T]{read: read, size: size, across: across, down: down}
	s.width = ceil.Div(len(across.first), lanes) * lanes
	s.held = make([]T, (down.taps+min(lanes, size.Y))*s.width)
	s.filtered, s.resultRow = make([]T, chunk*lanes), make([]T, s.width)
	return s
}

// row returns new row y, valid until the next call. Rows are asked for in order.
func (s *stream[T]) row(y int) []T {
	first, end := s.down.reads(y, y+1)
	if (end-s.top)*s.width > len(s.held) || s.end < min(end, s.size.Y) {
		s.dropRowsAbove(first)
	}
	for s.end < min(end, s.size.Y) {
		s.addStrip()
	}
	convolve(s.resultRow, s.held, s.top, s.width, s.down, y, y+1)
	return s.resultRow[:len(s.across.first)]
}

func (s *stream[T]) dropRowsAbove(y int) {
	if y < s.end {
		copy(s.held, s.held[(y-s.top)*s.width:(s.end-s.top)*s.width])
	}
	s.top, s.end = y, max(s.end, y)
}

// addStrip puts the source's next rows through the horizontal pass.
func (s *stream[T]) addStrip() {
	rows := min(lanes, s.size.Y-s.end)
	held := simd.Grid[T]{Pix: s.held, Stride: s.width}.From(0, s.end-s.top)
	for from := 0; from < len(s.across.first); from += chunk {
		to := min(from+chunk, len(s.across.first))
		left, right := s.across.reads(from, to)
		s.columns = atLeast(s.columns, (right-left)*lanes)
		part := image.Rect(left, s.end, min(right, s.size.X), s.end+rows)
		simd.Transpose(simd.Grid[T]{Pix: s.columns, Stride: lanes}, s.read(part), part.Dx(), rows)
		convolve(s.filtered, s.columns, left, lanes, s.across, from, to)
		simd.Transpose(held.From(from, 0), simd.Grid[T]{Pix: s.filtered, Stride: lanes}, rows, to-from)
	}
	s.end += rows
}

// atLeast returns scratch, or a new slice if it has fewer than n elements.
func atLeast[T any](scratch []T, n int) []T {
	if len(scratch) < n {
		return make([]T, n+n/8)
	}
	return scratch
}
