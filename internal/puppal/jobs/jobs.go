// Package jobs runs the background work: River's queue for tasks, and a sweep each minute.
package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model"
	"satchel/internal/puppal/skills"
)

// A lane is a queue with workers of its own, so that a hanging model delays no alert.
type lane struct {
	name           string
	workers, tries int
	timeout        time.Duration
	longestWait    time.Duration // between tries; the wait grows from a second to this
}

// Photos and alerts are tried for days, and a model, which costs money, for about two.
var (
	photoLane  = lane{"photos", runtime.NumCPU(), 300, time.Minute, time.Hour}
	alertLane  = lane{"alerts", 8, 900, 2 * time.Minute, 5 * time.Minute}
	visionLane = lane{"vision", 4, 20, model.MaxTimeout + time.Minute, 6 * time.Hour}
	proseLane  = lane{"prose", 4, 8, 2*model.MaxTimeout + time.Minute, time.Hour}
	memoryLane = lane{"memory", 1, 100, time.Minute, time.Hour}
)

func laneOf(kind puppal.TaskKind) lane {
	switch kind {
	case puppal.DevelopPhoto:
		return photoLane
	case puppal.Deliver:
		return alertLane
	case puppal.ObservePhoto, puppal.ReadNote:
		return visionLane
	case puppal.WriteVoice, puppal.WriteHandbook:
		return proseLane
	}
	return memoryLane
}

type args struct{ puppal.Task }

func (args) Kind() string { return "task" }

type worker struct {
	river.WorkerDefaults[args]
	service *skills.Service
}

func (w *worker) Work(ctx context.Context, job *river.Job[args]) error {
	err := w.service.Do(ctx, job.Args.Task, job.Attempt >= job.MaxAttempts)
	if err != nil && ctx.Err() == nil {
		w.service.Log.Warn("a task failed", "task", job.Args.Task.Kind, "id", job.Args.ID, "try", job.Attempt, "of", job.MaxAttempts, "error", err)
	}
	return err
}

func (w *worker) Timeout(job *river.Job[args]) time.Duration {
	return laneOf(job.Args.Task.Kind).timeout
}

func (w *worker) NextRetry(job *river.Job[args]) time.Time {
	n := time.Duration(min(job.Attempt, 100))
	return time.Now().Add(min(n*n*n*n*time.Second, laneOf(job.Args.Task.Kind).longestWait))
}

// A Runner is a node's share of the background work.
type Runner struct {
	service *skills.Service
	client  *river.Client[*sql.Tx]
}

// Open sets up the queue in the service's database, which from then on takes
// tasks. None is done until [Runner.Run].
func Open(ctx context.Context, service *skills.Service) (*Runner, error) {
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(service.Store.Writer)
	if service.Store.Postgres != "" {
		driver = riverdatabasesql.New(service.Store.Writer)
	}
	log := slog.New(atLeast{service.Log.Handler(), slog.LevelWarn})
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err != nil {
		return nil, err
	}
	err = service.Store.Exclusively(ctx, func() error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("setting up the job queue: %w", err)
	}
	config := &river.Config{
		Logger: log, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{},
		FetchCooldown: 10 * time.Millisecond, SoftStopTimeout: 10 * time.Second,
		// A dead node's job is rescued once it has outlived both this and its lane's timeout.
		JobTimeout: 30 * time.Second, RescueStuckJobsAfter: time.Minute,
		CompletedJobRetentionPeriod: time.Minute,
	}
	for _, l := range []lane{photoLane, alertLane, visionLane, proseLane, memoryLane} {
		config.Queues[l.name] = river.QueueConfig{MaxWorkers: l.workers}
	}
	river.AddWorker(config.Workers, &worker{service: service})
	r := &Runner{service: service}
	if r.client, err = river.NewClient(driver, config); err != nil {
		return nil, err
	}
	service.Store.Queue = r
	return r, nil
}

// Enqueue adds to a transaction the tasks that are not waiting or running already.
func (r *Runner) Enqueue(ctx context.Context, tx *sql.Tx, tasks []puppal.Task) error {
	unique := river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}
	for _, task := range tasks {
		l := laneOf(task.Kind)
		if _, err := r.client.InsertTx(ctx, tx, args{task}, &river.InsertOpts{Queue: l.name, MaxAttempts: l.tries, UniqueOpts: unique}); err != nil {
			return err
		}
	}
	return nil
}

// Run works until the context ends, and then gives running tasks a moment to finish.
// On SQLite it must be the only runner: it takes back every task that was running.
func (r *Runner) Run(ctx context.Context) error {
	if r.service.Store.Postgres == "" {
		if _, err := r.service.Store.Writer.ExecContext(ctx,
			`UPDATE river_job SET state = 'available', max_attempts = max_attempts + 1 WHERE state = 'running'`); err != nil {
			return err
		}
	}
	if err := r.client.Start(ctx); err != nil {
		return err
	}
	var clock sync.WaitGroup
	clock.Go(func() { r.everyMinute(ctx, "heartbeat", r.service.Heartbeat) })
	clock.Go(func() { r.everyMinute(ctx, "sweep", r.service.Sweep) })
	r.report(ctx, "resume", r.service.Resume(ctx))
	clock.Wait()
	<-r.client.Stopped()
	return nil
}

// everyMinute does something now and as each minute begins.
func (r *Runner) everyMinute(ctx context.Context, name string, do func(context.Context) error) {
	for ctx.Err() == nil {
		r.report(ctx, name, do(ctx))
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(time.Now().Truncate(time.Minute).Add(time.Minute))):
		}
	}
}

func (r *Runner) report(ctx context.Context, name string, err error) {
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		r.service.Log.Error("background work failed", "work", name, "error", err)
	}
}

// atLeast keeps River's routine chatter out of the log.
type atLeast struct {
	slog.Handler
	level slog.Level
}

func (h atLeast) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= h.level && h.Handler.Enabled(ctx, level)
}
