package jpeg

import (
	"context"
	"sync"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/entropy"
)

// A source gives the blocks of a frame to be written. It either holds them all,
// or computes a row of MCUs at a time for a scan of all components.
type source struct {
	grids []grid
	fill  func(grids []grid, row int)
}

// gather returns a source that holds all that src computes.
func (src source) gather(ctx context.Context, f *frame) (source, error) {
	grids := f.newGrids()
	err := inParallel(f.interleaved(wholeBlock).mcus().Y, func(row int) error {
		if ctx.Err() == nil {
			src.fill(grids, row)
		}
		return ctx.Err()
	})
	return source{grids: grids}, err
}

// A scan is written with a restart interval for each task, so that writing and
// reading it can both use every core. That costs about four bytes a task.

func (s scan) intervalCount() int { return ceil.Div(s.mcus().Y, s.rowsPerTask()) }

// restartInterval returns the MCUs in an interval, or zero if there is only one.
func (s scan) restartInterval() int {
	if s.intervalCount() == 1 {
		return 0
	}
	return s.rowsPerTask() * s.mcus().X
}

// optimalTables makes a dry run of the scan and returns the best tables for it.
func (s scan) optimalTables(ctx context.Context, src source) (entropy.Specs, error) {
	var (
		total entropy.Tally
		mutex sync.Mutex
	)
	err := inParallel(s.intervalCount(), func(i int) error {
		var tally entropy.Tally
		_, err := s.encodeInterval(ctx, entropy.NewCounter(&tally), src, i)
		mutex.Lock()
		defer mutex.Unlock()
		total.Add(&tally)
		return err
	})
	return total.Optimal(), err
}

// encode returns the scan's entropy-coded segments.
func (s scan) encode(ctx context.Context, src source, encoder *entropy.Encoder) ([][]byte, error) {
	type worker struct {
		writer *entropy.Writer
		src    source
	}
	workers := sync.Pool{New: func() any {
		w := &worker{entropy.NewWriter(encoder), src}
		if src.fill != nil {
			w.src.grids = s.newStrip()
		}
		return w
	}}
	intervals := make([][]byte, s.intervalCount())
	return intervals, inParallel(len(intervals), func(i int) (err error) {
		w := workers.Get().(*worker)
		defer workers.Put(w)
		intervals[i], err = s.encodeInterval(ctx, w.writer, w.src, i)
		return err
	})
}

func (s scan) encodeInterval(ctx context.Context, w *entropy.Writer, src source, index int) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	writeBlock, mcus, rows := s.blockWriter(w), s.mcus(), s.rowsPerTask()
	for row := index * rows; row < min((index+1)*rows, mcus.Y); row++ {
		if src.fill != nil {
			src.fill(src.grids, row)
		}
		s.eachBlock(src.grids, row, 0, mcus.X, nil, writeBlock)
	}
	return w.Finish(), nil
}

// blockWriter returns the function that writes the scan's part of a block to w.
func (s scan) blockWriter(w *entropy.Writer) func(component int, b *dct.Block) {
	var slots [entropy.MaxComponents]int
	for _, c := range s.components {
		slots[c] = s.frame.huffmanSlot(c)
	}
	switch band := s.band; {
	case band == wholeBlock:
		return func(c int, b *dct.Block) { w.Sequential(b, c, slots[c]) }
	case band.Start == 0 && band.High == 0:
		return func(c int, b *dct.Block) { w.FirstDC(b, c, slots[c], band.Low) }
	case band.Start == 0:
		return func(_ int, b *dct.Block) { w.RefineDC(b, band.Low) }
	case band.High == 0:
		return func(c int, b *dct.Block) { w.FirstAC(b, slots[c], band) }
	default:
		return func(c int, b *dct.Block) { w.RefineAC(b, slots[c], band) }
	}
}
