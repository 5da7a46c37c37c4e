package vp8

import (
	"context"
	"image"
	"math/bits"
	"slices"
	"sync"

	"satchel/internal/imaging/bands"
)

// Options are the choices for [Encode], on the scales of libwebp.
type Options struct {
	Quality int // 0 to 100
	Method  int // 0 to MaxMethod, of which 0 is the fastest
}

// MaxMethod is the slowest method.
const MaxMethod = 2

// macroblocksPerPartition is the work that pays for one more token partition.
const macroblocksPerPartition = 1024

// An encoder makes two passes. The first chooses modes and quantises, row by
// row; the second writes the partitions with probabilities that fit the result.
type encoder struct {
	header
	*wavefront
	source  *Planes
	columns int
	tunings [segmentCount]tuning
	share   savings // what each macroblock may spend on modes

	neighbours   []neighbour // above the current row
	samplesAbove []border

	rows      []codedRow
	mu        sync.Mutex
	recorders []*recorder
}

// A neighbour is what a macroblock passes to the one below it, or to its right.
type neighbour struct {
	modes   modeContext
	tokens  tokenContext
	savings savings // passed down only
}

// A codedRow is the first pass's result for a row of macroblocks.
type codedRow struct {
	macroblocks []macroblock
	records     []record
}

// Encode returns a key frame for planes whose sides are at most 16383.
func Encode(ctx context.Context, planes Planes, options Options) ([]byte, error) {
	size := image.Pt(planes[0].Width, planes[0].Height)
	columns, rows := macroblocks(size)
	e := &encoder{
		wavefront:    newWavefront(rows),
		source:       &planes,
		columns:      columns,
		neighbours:   make([]neighbour, columns),
		samplesAbove: newBorders(columns),
		rows:         make([]codedRow, rows),
	}
	e.partitions = min(1<<bits.Len(uint(columns*rows/macroblocksPerPartition)), maxPartitions)
	e.share, e.segmented = shareModes(columns * rows)
	e.configure(options)
	if err := e.run(ctx, columns, e.newWorker); err != nil {
		return nil, err
	}
	e.adapt()

	book := newPhrasebook(&e.tokenProbs)
	parts := make([][]byte, 1+e.partitions)
	bands.Each(len(parts), func(i int) {
		if i == 0 {
			parts[i] = e.writeModes()
		} else if ctx.Err() == nil {
			parts[i] = e.writeTokens(book, i-1)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return joinPartitions(size, parts[0], parts[1:])
}

func (e *encoder) newWorker() func(y int) error {
	r := &rowEncoder{encoder: e, book: modeCodes()}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.recorders = append(e.recorders, &r.recorder)
	return r.encode
}

// A rowEncoder makes the first pass over one row at a time.
type rowEncoder struct {
	*encoder
	cursor
	recorder
	book *modeBook

	original     canvas
	whole, split quantized // the two candidates for luma
	left         neighbour
}

func (r *rowEncoder) encode(y int) error {
	r.cursor, r.left, r.records = cursor{y: y, above: r.samplesAbove}, neighbour{}, r.records[:0]
	row := make([]macroblock, r.columns)
	err := r.sweep(y, 0, r.columns, func(x int) {
		mb, above := &row[x], &r.neighbours[x]
		r.original.load(r.source, x, y)
		r.enter(x)
		q := r.choose(mb, above)
		r.leave()

		mb.pass(&above.modes, &r.left.modes)
		if mb.skip {
			above.tokens.skip(mb.split)
			r.left.tokens.skip(mb.split)
		} else {
			r.recordResidual(q, mb.split, &above.tokens, &r.left.tokens)
		}
	})
	r.rows[y] = codedRow{row, slices.Clone(r.records)}
	return err
}

// adapt fits the header's probabilities to the first pass's result.
func (e *encoder) adapt() {
	var (
		skips    tally
		segments [segmentCount]int
	)
	for _, row := range e.rows {
		for i := range row.macroblocks {
			skips[bit(row.macroblocks[i].skip)]++
			segments[row.macroblocks[i].segment]++
		}
	}
	e.skipping, e.skipProb = true, skips.prob()
	e.segmentProbs = [...]uint8{
		tally{segments[0] + segments[1], segments[2] + segments[3]}.prob(),
		tally(segments[:2]).prob(),
		tally(segments[2:]).prob(),
	}
	e.tokenProbs = adaptProbs(e.recorders)
}

// writeModes returns the first partition.
func (e *encoder) writeModes() []byte {
	var batch decisions
	e.writeFields(&batch)
	out, above := newBoolEncoder(), make([]modeContext, e.columns)
	for _, row := range e.rows {
		var left modeContext
		for x := range row.macroblocks {
			row.macroblocks[x].write(&batch, &e.header, &above[x], &left)
		}
		out.write(batch)
		batch = batch[:0]
	}
	return out.finish()
}

func (e *encoder) writeTokens(book *phrasebook, partition int) []byte {
	out := newBoolEncoder()
	for y := partition; y < len(e.rows); y += e.partitions {
		book.write(out, e.rows[y].records)
	}
	return out.finish()
}
