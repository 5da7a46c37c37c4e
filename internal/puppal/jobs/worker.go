package jobs

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"

	"satchel/internal/puppal"
)

type args struct{ puppal.Task }

func (args) Kind() string { return "task" }

type worker struct {
	river.WorkerDefaults[args]
	*Runner
}

func (w *worker) Work(ctx context.Context, job *river.Job[args]) error {
	task, began := job.Args.Task, time.Now()
	defer w.leases.hold(job.ID, began.Add(w.Timeout(job)))()
	err := w.do(ctx, task, job.Attempt >= job.MaxAttempts)
	if errors.Is(ctx.Err(), context.Canceled) && err != nil { // the node is stopping, which costs no try
		return ctx.Err()
	}
	if err != nil {
		w.service.Log.Warn("a task failed", "task", task.Kind, "id", task.ID, "try", job.Attempt, "of", job.MaxAttempts, "error", err)
	}
	w.count(ctx, task, time.Since(began), err)
	return err
}

func (w *worker) do(ctx context.Context, task puppal.Task, lastTry bool) (err error) {
	defer func() {
		if recover() != nil { // its value may quote a note
			err = errors.New("it panicked: " + string(debug.Stack()))
		}
	}()
	return w.service.Do(ctx, task, lastTry)
}

func (w *worker) Timeout(job *river.Job[args]) time.Duration {
	return laneOf(job.Args.Task.Kind).timeout
}

func (w *worker) NextRetry(job *river.Job[args]) time.Time {
	return time.Now().Add(laneOf(job.Args.Task.Kind).wait(job.Attempt))
}
