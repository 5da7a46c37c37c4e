// Package bands spreads work on the rows of a picture over the processor's cores.
package bands

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// minSamples is the least work that pays for a goroutine.
const minSamples = 1 << 16

// Rows splits rows of the given width into one band a core, or fewer if the
// work is small, and calls work on each band [top, bottom).
func Rows(rows, width int, work func(top, bottom int)) {
	n := max(1, min(runtime.GOMAXPROCS(0), rows, rows*width/minSamples))
	Each(n, func(i int) { work(rows*i/n, rows*(i+1)/n) })
}

// Each calls work(0) to work(n-1), started in that order, one a core at a time.
// A panic in work is raised again in the caller, where it can be recovered.
func Each(n int, work func(i int)) {
	var (
		next     atomic.Int64
		panicked atomic.Pointer[any]
		group    sync.WaitGroup
	)
	drain := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.CompareAndSwap(nil, &cause)
			}
		}()
		for i := int(next.Add(1) - 1); i < n && panicked.Load() == nil; i = int(next.Add(1) - 1) {
			work(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(drain)
	}
	drain()
	group.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}
