package jpeg

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/entropy"
	"satchel/internal/imaging/codec/jpeg/segment"
)

// check returns what is known to be wrong with the pixels without decoding them.
// It refuses a file too short for its size before anything is allocated for it.
func (f *file) check() error {
	if f.damage != nil {
		return f.damage
	}
	for _, s := range f.scans {
		// Every DC coefficient takes at least a bit.
		if mcus := s.mcus(); s.band.Start == 0 && mcus.X*mcus.Y*s.blocksInMCU() > 8*len(s.coded) {
			return fmt.Errorf("%w: %w", codec.ErrTruncated, entropy.ErrShort)
		}
	}
	return nil
}

// decodeBlocks passes every row of blocks to emit, once, in any order and from
// several goroutines. The blocks are valid only during the call.
func (f *file) decodeBlocks(ctx context.Context, emit rowFunc) error {
	if f.progressive {
		return f.decodeProgressive(ctx, emit)
	}
	for _, s := range f.scans {
		d, err := newScanDecoder(s)
		if err != nil {
			return err
		}
		if err := d.stream(ctx, emit); err != nil {
			return err
		}
	}
	return nil
}

// decodeProgressive gathers all coefficients before it emits any. After the DC
// scans, which may be interleaved, each component goes its own way.
func (f *file) decodeProgressive(ctx context.Context, emit rowFunc) error {
	var dcScans []codedScan
	acScans := make([][]codedScan, len(f.components))
	for _, s := range f.scans {
		if c := s.components[0]; s.band.Start > 0 {
			acScans[c] = append(acScans[c], s)
		} else {
			dcScans = append(dcScans, s)
		}
	}
	grids := f.newGrids()
	if err := accumulate(ctx, dcScans, grids); err != nil {
		return err
	}
	return inParallel(len(grids), func(c int) error {
		if err := accumulate(ctx, acScans[c], grids); err != nil {
			return err
		}
		g := grids[c]
		bands.Rows(g.size.Y, g.size.X*len(dct.Block{}), func(top, bottom int) {
			for y := top; y < bottom; y++ {
				emit(c, y, g.row(y))
			}
		})
		return nil
	})
}

// accumulate adds scans to the coefficients in grids.
func accumulate(ctx context.Context, scans []codedScan, grids []grid) error {
	for _, s := range scans {
		d, err := newScanDecoder(s)
		if err != nil {
			return err
		}
		tasks := d.tasks()
		err = inParallel(len(tasks), func(i int) error {
			return d.decodeRows(ctx, tasks[i], grids, func(int) []grid { return grids })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// inParallel is [bands.Each] for work that can fail.
func inParallel(n int, work func(i int) error) error {
	errs := make([]error, n)
	bands.Each(n, func(i int) { errs[i] = work(i) })
	return cmp.Or(errs...)
}

// A scanDecoder decodes one scan. Several goroutines can use it at once.
type scanDecoder struct {
	scan
	decoders        [2][entropy.MaxComponents]*entropy.Decoder
	restartInterval int      // in MCUs; all of them if the scan has no restart markers
	intervals       [][]byte // the entropy-coded segment of each
}

func newScanDecoder(s codedScan) (*scanDecoder, error) {
	total := s.mcus().X * s.mcus().Y
	d := &scanDecoder{scan: s.scan, restartInterval: cmp.Or(s.restartInterval, total)}
	prepared := map[*entropy.Spec]*entropy.Decoder{}
	for class, specs := range s.huffman {
		for c, spec := range specs {
			if spec != nil && prepared[spec] == nil {
				prepared[spec] = entropy.NewDecoder(spec)
			}
			d.decoders[class][c] = prepared[spec]
		}
	}
	var err error
	d.intervals, err = segment.Intervals(s.coded, ceil.Div(total, d.restartInterval))
	return d, err
}

// A task is rows [top, bottom) of a scan's MCUs.
type task struct{ top, bottom int }

// tasks divides the scan where a row starts with a restart interval, so that
// each part can be decoded by itself.
func (d *scanDecoder) tasks() (tasks []task) {
	mcus, least := d.mcus(), d.rowsPerTask()
	top := 0
	for row := least; row < mcus.Y; row++ {
		if row-top >= least && row*mcus.X%d.restartInterval == 0 {
			tasks, top = append(tasks, task{top, row}), row
		}
	}
	return append(tasks, task{top, mcus.Y})
}

// decodeRows decodes a task's first row into grids. After each row it calls
// done, which says where the next one goes.
func (d *scanDecoder) decodeRows(ctx context.Context, t task, grids []grid, done func(row int) []grid) error {
	var (
		r      entropy.Reader
		filler dct.Block
	)
	readBlock, width := d.blockReader(&r), d.mcus().X
	for row := t.top; row < t.bottom; row++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		for from := 0; from < width; {
			interval, offset := (row*width+from)/d.restartInterval, (row*width+from)%d.restartInterval
			if offset == 0 {
				r.Reset(d.intervals[interval])
			}
			to := min(width, from+d.restartInterval-offset)
			d.eachBlock(grids, row, from, to, &filler, readBlock)
			if err := r.Err(); errors.Is(err, entropy.ErrShort) && interval == len(d.intervals)-1 {
				return fmt.Errorf("%w: %w", codec.ErrTruncated, err)
			} else if err != nil {
				return err
			}
			from = to
		}
		grids = done(row)
	}
	return nil
}

// blockReader returns the function that reads the scan's part of a block from r.
func (d *scanDecoder) blockReader(r *entropy.Reader) func(component int, b *dct.Block) {
	dc, ac, band := &d.decoders[entropy.DC], &d.decoders[entropy.AC], d.band
	switch {
	case band == wholeBlock:
		return func(c int, b *dct.Block) { r.Sequential(b, c, dc[c], ac[c]) }
	case band.Start == 0 && band.High == 0:
		return func(c int, b *dct.Block) { r.FirstDC(b, c, dc[c], band.Low) }
	case band.Start == 0:
		return func(_ int, b *dct.Block) { r.RefineDC(b, band.Low) }
	case band.High == 0:
		return func(c int, b *dct.Block) { r.FirstAC(b, ac[c], band) }
	default:
		return func(c int, b *dct.Block) { r.RefineAC(b, ac[c], band) }
	}
}
