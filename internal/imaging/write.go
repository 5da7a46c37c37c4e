package imaging

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

// writer declares a tool that writes a file. prepare turns its arguments into a job.
func writer[A files](e engine, spec tool.Spec, prepare func(A, *job) error) *tool.Tool {
	spec.Toolset, spec.Destructive = Toolset, true
	return tool.New(spec, func(ctx context.Context, call tool.Call, args A) (*Result, error) {
		limits, err := e.limits()
		if err != nil {
			return nil, err
		}
		s, err := openSource(args.from(), limits)
		if err != nil {
			return nil, err
		}
		j := newJob(s, limits)
		if err = prepare(args, j); err == nil {
			err = j.run(ctx, call, args.to(), operationOf(spec))
		}
		if reason, ok := errors.AsType[unchanged](err); ok {
			return j.nothingWritten(reason), nil
		}
		if ctx.Err() != nil && err != nil {
			return nil, ctx.Err()
		}
		return j.result, err
	})
}

// operationOf returns the word that a tool adds to its output's name.
func operationOf(spec tool.Spec) string { return strings.TrimPrefix(spec.Name, "image_") }

// run checks everything that headers can tell, then makes and publishes the file.
func (j *job) run(ctx context.Context, call tool.Call, out output, operation string) error {
	p, err := j.plan()
	if err != nil {
		return err
	}
	target, err := out.resolve(j, operation, call.Spare)
	if err != nil {
		return err
	}
	if err := reserve(ctx, call, j.memory(p)); err != nil {
		return err
	}
	options := publish.Options{Mode: 0o644, Replace: out.Overwrite, MaxSize: int64(j.limits.MaxOutputSize)}
	if call.Supervisor != nil {
		options.Announce = call.Supervisor.Scratch
	}
	file, err := j.produce(ctx, target, options, p)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := ctx.Err(); err != nil {
		return err
	}
	replaced, err := file.Publish()
	if err != nil {
		return j.unwritable(target.Path, err)
	}
	j.report(file, target, replaced)
	return nil
}

// memory estimates the most that the job holds at once.
func (j *job) memory(p *plan) int64 {
	reading := workingMemory(j.inputFrames(), j.source.codec.DecodeCost)
	writing := workingMemory(p.Frames, max(j.target.EncodeCost, j.target.DecodeCost))
	if len(p.Frames) > 1 { // canvases, and frames being coded side by side
		reading, writing = 3*reading, 3*writing
	}
	return 2*int64(len(j.source.data)) + reading + writing
}

// produce returns the verified draft that is to be published.
func (j *job) produce(ctx context.Context, target publish.Target, options publish.Options, p *plan) (_ *draft, err error) {
	if j.measure != nil {
		if err := j.measure(ctx); err != nil {
			return nil, err
		}
		if p, err = j.plan(); err != nil {
			return nil, err
		}
	}
	file, err := j.draft(ctx, target, options, j.method(p))
	if err != nil || len(file.written.data) < len(j.source.data) {
		return file, err
	}
	switch inPlace := os.SameFile(target.Existing, j.source.file); {
	case inPlace && j.ifNoSmaller != writeAnyway:
		file.Discard()
		return nil, unchanged("nothing saved: " + j.noSmaller(file) + ", so the file was left as it is")
	case j.ifNoSmaller == useInput:
		file.Discard()
		return j.draft(ctx, target, options, j.copying(j.noSmaller(file)+", so the output is a copy of the input"))
	default:
		return file, nil
	}
}

// A draft is a file that has been written, read back and verified.
type draft struct {
	*publish.Draft
	plan    *plan
	written *source
}

func (j *job) draft(ctx context.Context, target publish.Target, options publish.Options, write method) (made *draft, err error) {
	file, err := target.Begin(options)
	if err != nil {
		return nil, j.unwritable(target.Path, err)
	}
	defer func() {
		if made == nil { // an error, or a codec's panic
			file.Discard()
		}
	}()
	sink := &watchedWriter{w: file}
	p, err := write(ctx, sink)
	if sink.err != nil {
		return nil, j.unwritable(target.Path, sink.err)
	}
	if err != nil {
		return nil, err
	}
	if max(megapixels(j.source.Frames[0].Size), megapixels(p.Frames[0].Size)) > 4 {
		runtime.GC() // so that verifying reuses the large frames' memory
	}
	written := &source{codec: j.target, path: target.Path}
	if written.data, err = file.ReadBack(); err != nil {
		return nil, j.unwritable(target.Path, err)
	}
	if err := j.verify(ctx, written, p); err != nil {
		return nil, err
	}
	return &draft{Draft: file, plan: p, written: written}, nil
}

// A watchedWriter tells the disk's errors from an encoder's own.
type watchedWriter struct {
	w   io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.w.Write(p)
	}
	return n, w.err
}
