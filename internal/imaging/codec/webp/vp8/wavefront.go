package vp8

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"satchel/internal/imaging/bands"
)

// reportEvery is how many macroblocks a row works through between reports.
const reportEvery = 16

// errAbandoned stops a row because another has failed.
var errAbandoned = errors.New("an earlier row failed")

// A wavefront runs rows of macroblocks in parallel, each a little behind the
// one above, on which it depends. Progress is any count that rises along a row.
type wavefront struct {
	mu       sync.Mutex
	moved    sync.Cond
	progress []int
	err      error // the first failure
}

func newWavefront(rows int) *wavefront {
	w := &wavefront{progress: make([]int, rows)}
	w.moved.L = &w.mu
	return w
}

// run does every row. Each goroutine calls newWorker once, for a function that
// may keep state from one row to the next.
func (w *wavefront) run(ctx context.Context, columns int, newWorker func() func(y int) error) error {
	var next atomic.Int64
	workers := clamp(columns/reportEvery, 1, min(runtime.GOMAXPROCS(0), len(w.progress)))
	bands.Each(workers, func(int) {
		err := errAbandoned // stands if a row panics, so that no other waits for it
		defer func() { w.fail(err) }()
		err = w.work(ctx, &next, newWorker())
	})
	return w.err
}

func (w *wavefront) work(ctx context.Context, next *atomic.Int64, doRow func(y int) error) error {
	for y := int(next.Add(1) - 1); y < len(w.progress); y = int(next.Add(1) - 1) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := doRow(y); err != nil {
			return err
		}
	}
	return nil
}

// sweep calls do for each column of row y, once the row above has done that
// column and the next. The row's progress rises from start by one a column.
func (w *wavefront) sweep(y, start, columns int, do func(x int)) error {
	for left := 0; left < columns; left += reportEvery {
		right := min(left+reportEvery, columns)
		if err := w.await(y-1, start+min(right+1, columns)); err != nil {
			return err
		}
		for x := left; x < right; x++ {
			do(x)
		}
		w.report(y, start+right)
	}
	return nil
}

// await returns when row y, if there is one, has made the given progress.
func (w *wavefront) await(y, progress int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for y >= 0 && w.progress[y] < progress && w.err == nil {
		w.moved.Wait()
	}
	return w.err
}

func (w *wavefront) report(y, progress int) {
	w.mu.Lock()
	w.progress[y] = progress
	w.mu.Unlock()
	w.moved.Broadcast()
}

func (w *wavefront) fail(err error) {
	w.mu.Lock()
	if w.err == nil {
		w.err = err
	}
	w.mu.Unlock()
	w.moved.Broadcast()
}
