package jobs

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"satchel/internal/puppal"
)

type metrics struct {
	tasks, deliveries *prometheus.CounterVec
	taskSeconds       *prometheus.HistogramVec
	rescued           prometheus.Counter
	queued            *prometheus.Desc
	swept             atomic.Pointer[time.Time]
}

func newMetrics() *metrics {
	m := &metrics{
		tasks: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "puppal_tasks_total", Help: "Tries of background tasks on this node.",
		}, []string{"task", "outcome"}),
		deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "puppal_deliveries_total", Help: "Tries to deliver a notification from this node, by the state in which they left it.",
		}, []string{"state"}),
		taskSeconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "puppal_task_seconds", Help: "How long tries of background tasks took.", Buckets: prometheus.ExponentialBuckets(0.01, 4, 8),
		}, []string{"task"}),
		rescued: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "puppal_tasks_rescued_total", Help: "Tasks that this node took back from one that had died.",
		}),
		queued: prometheus.NewDesc("puppal_queue_depth", "Unfinished tasks of all nodes.", []string{"queue", "state"}, nil),
	}
	m.swept.Store(new(time.Now()))
	for _, state := range []puppal.DeliveryState{puppal.Sent, puppal.Sending, puppal.Abandoned} {
		m.deliveries.WithLabelValues(string(state))
	}
	return m
}

// Metrics returns the collectors of the background work.
func (r *Runner) Metrics() []prometheus.Collector {
	m := r.metrics
	return []prometheus.Collector{
		m.tasks, m.deliveries, m.taskSeconds, m.rescued,
		queueDepth{r},
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "puppal_sweep_age_seconds", Help: "The time since this node last finished a sweep without an error, or else since it started.",
		}, func() float64 { return time.Since(*m.swept.Load()).Seconds() }),
	}
}

func (r *Runner) count(ctx context.Context, task puppal.Task, took time.Duration, err error) {
	outcome := "done"
	if err != nil {
		outcome = "failed"
	}
	r.metrics.tasks.WithLabelValues(string(task.Kind), outcome).Inc()
	r.metrics.taskSeconds.WithLabelValues(string(task.Kind)).Observe(took.Seconds())
	if task.Kind != puppal.Deliver {
		return
	}
	if d, err := r.service.Store.In(task.Household).Delivery(context.WithoutCancel(ctx), task.ID); err == nil {
		r.metrics.deliveries.WithLabelValues(string(d.State)).Inc()
		if d.State == puppal.Abandoned {
			r.service.Log.Error("gave up on a notification", "id", d.ID, "to", d.Label, "error", d.Error)
		}
	}
}

type queueDepth struct{ *Runner }

func (q queueDepth) Describe(descs chan<- *prometheus.Desc) { descs <- q.metrics.queued }

// Collect reports nothing while the database is away.
func (q queueDepth) Collect(samples chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	depths, err := q.depths(ctx)
	if err != nil {
		return
	}
	for _, l := range lanes {
		for _, state := range []string{"waiting", "running", "retrying"} {
			samples <- prometheus.MustNewConstMetric(q.metrics.queued, prometheus.GaugeValue, depths[[2]string{l.name, state}], l.name, state)
		}
	}
}

func (q queueDepth) depths(ctx context.Context) (map[[2]string]float64, error) {
	rows, err := q.service.Store.Writer.QueryContext(ctx, `
		SELECT queue, CASE WHEN state = 'running' THEN 'running' WHEN attempt > 0 THEN 'retrying' ELSE 'waiting' END, count(*)
		FROM river_job WHERE state IN ('available', 'retryable', 'running') GROUP BY 1, 2`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	depths := map[[2]string]float64{}
	for rows.Next() {
		var key [2]string
		var n float64
		if err := rows.Scan(&key[0], &key[1], &n); err != nil {
			return nil, err
		}
		depths[key] = n
	}
	return depths, rows.Err()
}
