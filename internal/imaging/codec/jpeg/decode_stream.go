package jpeg

import (
	"context"
	"sync"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec/jpeg/dct"
)

// stream decodes a sequential scan, holding only a few rows of MCUs at a time.
func (d *scanDecoder) stream(ctx context.Context, emit rowFunc) error {
	flush := func(strip []grid, row int) {
		d.eachRow(strip, row, func(c, y int, blocks []dct.Block) {
			emit(c, y, blocks)
			clear(blocks)
		})
	}
	tasks := d.tasks()
	if len(tasks) == 1 && tasks[0].bottom > d.rowsPerTask() {
		return d.pipeline(ctx, tasks[0], flush)
	}
	strips := sync.Pool{New: func() any { return new(d.newStrip()) }}
	return inParallel(len(tasks), func(i int) error {
		strip := strips.Get().(*[]grid)
		defer strips.Put(strip)
		return d.decodeRows(ctx, tasks[i], *strip, func(row int) []grid {
			flush(*strip, row)
			return *strip
		})
	})
}

// pipeline serves a scan that cannot be divided: one core decodes its bits while
// another flushes the rows. The first never waits. If the second falls behind,
// or there is none, it flushes the row itself.
func (d *scanDecoder) pipeline(ctx context.Context, t task, flush func(strip []grid, row int)) (err error) {
	type decoded struct {
		strip []grid
		row   int
	}
	const depth = 4
	queue := make(chan decoded, depth)
	var strips [depth + 2][]grid // those queued, one being flushed and one being filled
	for i := range strips {
		strips[i] = d.newStrip()
	}
	produce := func() {
		defer close(queue)
		current := 0
		err = d.decodeRows(ctx, t, strips[current], func(row int) []grid {
			select {
			case queue <- decoded{strips[current], row}:
				current = (current + 1) % len(strips)
			default:
				flush(strips[current], row)
			}
			return strips[current]
		})
	}
	consume := func() {
		for next := range queue {
			flush(next.strip, next.row)
		}
	}
	stages := [...]func(){produce, consume}
	bands.Each(len(stages), func(i int) { stages[i]() })
	return err
}
