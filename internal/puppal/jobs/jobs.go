// Package jobs runs the background work: River's queue for tasks, and a sweep each minute.
//
// A task is done at least once, whatever happens to nodes or to the database meanwhile.
package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"satchel/internal/puppal"
	"satchel/internal/puppal/skills"
)

// poll is how often a queue is searched for tasks that were not announced, such as retries.
var poll = 3 * time.Second

// A Runner is a node's share of the background work.
type Runner struct {
	service  *skills.Service
	client   *river.Client[*sql.Tx]
	listener *pgxpool.Pool // on PostgreSQL
	bell     bell          // on SQLite
	leases   *leases
	metrics  *metrics
}

// Open sets up the queue in the service's database, which from then on takes
// tasks. None is done until [Runner.Run].
func Open(ctx context.Context, service *skills.Service) (_ *Runner, err error) {
	db, postgres := service.Store.Writer, service.Store.Postgres != ""
	r := &Runner{service: service, metrics: newMetrics(), leases: &leases{db: db, postgres: postgres, held: map[int64]time.Time{}}}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	var driver riverdriver.Driver[*sql.Tx]
	if postgres {
		if r.listener, err = pgxpool.New(ctx, service.Store.Postgres); err != nil {
			return nil, err
		}
		driver = riverdatabasesql.NewWithPgxListener(db, r.listener)
	} else {
		r.bell = make(bell, 64)
		driver = belledDriver{riversqlite.New(db), r.bell}
	}
	log := slog.New(debugOnly{service.Log.Handler()})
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
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: poll, SoftStopTimeout: 5 * time.Second,
		// Elections would write to an idle disk every five seconds. [Runner.tend] does
		// what a leader must; on PostgreSQL, one also rebuilds the queue's indexes.
		LeaderElectionDisabled: !postgres,
	}
	for _, l := range lanes {
		config.Queues[l.name] = river.QueueConfig{MaxWorkers: l.workers}
	}
	river.AddWorker(config.Workers, &worker{Runner: r})
	if r.client, err = river.NewClient(driver, config); err != nil {
		return nil, err
	}
	service.Store.Queue = r
	return r, nil
}

// Close frees what [Open] took. Call it after [Runner.Run] has returned.
func (r *Runner) Close() {
	if r.listener != nil {
		r.listener.Close()
	}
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
		r.bell.ring(l.name)
	}
	return nil
}

// Run works until the context ends, and then gives running tasks a moment to finish.
// It outlasts any failure. On SQLite it must be the only runner.
func (r *Runner) Run(ctx context.Context) {
	started := r.persist(ctx, "start", func(ctx context.Context) error {
		if !r.leases.postgres { // whatever was running died with the last process
			if _, err := r.leases.takeBack(ctx, "true"); err != nil {
				return err
			}
		}
		return r.client.Start(ctx)
	})
	if !started {
		return
	}
	var work sync.WaitGroup
	work.Go(func() { r.persist(ctx, "resume", r.service.Resume) })
	work.Go(func() { r.every(ctx, beat, "queue", r.tend) })
	work.Go(func() { r.every(ctx, time.Minute, "heartbeat", r.service.Heartbeat) })
	work.Go(func() { r.every(ctx, time.Minute, "clean-up", r.forgetFinished) })
	work.Go(func() { r.every(ctx, time.Minute, "sweep", r.sweep) })
	work.Wait()
	<-r.client.Stopped()
}

func (r *Runner) sweep(ctx context.Context) error {
	err := r.service.Sweep(ctx)
	if err == nil {
		r.metrics.swept.Store(new(time.Now()))
	}
	return err
}

// tend keeps the queue moving. Every node does, so that none waits for a dead leader.
func (r *Runner) tend(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	// An available task still waits for its time.
	if _, err := r.leases.db.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'retryable'`); err != nil {
		return err
	}
	taken, err := r.leases.tend(ctx, time.Now())
	if taken > 0 {
		r.metrics.rescued.Add(float64(taken))
		r.service.Log.Info("took back tasks that no node was doing", "tasks", taken)
	}
	return err
}

// forgetFinished deletes the tasks that are over. The records say what became of them.
func (r *Runner) forgetFinished(ctx context.Context) error {
	_, err := r.leases.db.ExecContext(ctx, `DELETE FROM river_job WHERE state IN ('completed', 'discarded')`)
	return err
}

// every does something now and as each period begins.
func (r *Runner) every(ctx context.Context, period time.Duration, name string, do func(context.Context) error) {
	for r.persistWithin(ctx, period, name, do) {
		if !sleep(ctx, time.Until(time.Now().Truncate(period).Add(period))) {
			return
		}
	}
}

func (r *Runner) persist(ctx context.Context, name string, do func(context.Context) error) bool {
	return r.persistWithin(ctx, time.Minute, name, do)
}

// persistWithin does something until it succeeds, and reports false if the context
// ends first. The waits grow to longest, and a failure is logged once a minute.
func (r *Runner) persistWithin(ctx context.Context, longest time.Duration, name string, do func(context.Context) error) bool {
	var logged time.Time
	for wait := time.Second; ; wait = min(2*wait, longest) {
		err := do(ctx)
		if err == nil {
			if !logged.IsZero() {
				r.service.Log.Info("background work has recovered", "work", name)
			}
			return true
		}
		if ctx.Err() == nil && time.Since(logged) >= time.Minute {
			r.service.Log.Error("background work failed, and will be tried again", "work", name, "error", err)
			logged = time.Now()
		}
		if !sleep(ctx, wait) {
			return false
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// debugOnly shows River's warnings only in a debug log. In an outage it has several
// each second, all saying what [Runner.tend] says once.
type debugOnly struct{ slog.Handler }

func (h debugOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, slog.LevelDebug)
}
