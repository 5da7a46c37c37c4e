package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
)

// An observer logs and counts requests, and outlives a handler's panic. It knows a
// request by its route's pattern alone: paths and queries hold tokens and care codes.
type observer struct {
	log      *slog.Logger
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newObserver(log *slog.Logger) *observer {
	return &observer{
		log: log,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "puppal_requests_total", Help: "Requests that this node has answered.",
		}, []string{"route", "status"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "puppal_request_seconds", Help: "How long requests took.", Buckets: []float64{.01, .05, .1, .25, 1, 5, 30},
		}, []string{"route"}),
	}
}

func (o *observer) watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, began := &response{ResponseWriter: w, conn: http.NewResponseController(w)}, time.Now()
		defer func() {
			cause, begun := recover(), reply.status != 0
			if cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
				o.log.Error("a handler panicked", "route", r.Pattern, "panic", describePanic(cause), "stack", string(debug.Stack()))
				if !begun {
					clear(w.Header())
					http.Error(reply, puppal.Explain(lang.English, nil), http.StatusInternalServerError)
					cause = nil
				}
			}
			o.record(r, cmp.Or(reply.status, http.StatusOK), time.Since(began))
			reply.allow(0) // for what is still buffered
			if cause != nil {
				panic(http.ErrAbortHandler) // so that half an answer is not taken for a whole one
			}
		}()
		next.ServeHTTP(reply, r)
	})
}

// describePanic leaves out any value that could quote a user.
func describePanic(cause any) string {
	if fault, ok := cause.(runtime.Error); ok {
		return fault.Error()
	}
	return fmt.Sprintf("a %T", cause)
}

func (o *observer) record(r *http.Request, status int, took time.Duration) {
	route := cmp.Or(r.Pattern, "none")
	if r.Method == http.MethodConnect { // for which a mux may give the path as the pattern
		route = "none"
	}
	o.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	o.seconds.WithLabelValues(route).Observe(took.Seconds())
	level := slog.LevelDebug
	if status >= http.StatusInternalServerError {
		level = slog.LevelWarn
	}
	o.log.Log(r.Context(), level, "request", "route", route, "status", status, "ms", took.Milliseconds(), "client", r.RemoteAddr)
}

// A response notes its status, and gives up on a client that has stopped reading.
// No time limit runs between writes, so a handler may wait for news as long as it likes.
type response struct {
	http.ResponseWriter
	conn   *http.ResponseController
	status int
}

func (r *response) WriteHeader(status int) {
	if status >= http.StatusOK {
		r.status = cmp.Or(r.status, status)
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(p []byte) (int, error) {
	r.status = cmp.Or(r.status, http.StatusOK)
	r.allow(len(p))
	defer r.conn.SetWriteDeadline(time.Time{}) //nolint:errcheck // the write says whether the connection is gone
	return r.ResponseWriter.Write(p)
}

func (r *response) Flush() { _ = r.FlushError() }

func (r *response) FlushError() error {
	r.status = cmp.Or(r.status, http.StatusOK)
	r.allow(0)
	defer r.conn.SetWriteDeadline(time.Time{}) //nolint:errcheck // as in Write
	return r.conn.Flush()
}

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *response) allow(bytes int) {
	_ = r.conn.SetWriteDeadline(time.Now().Add(stallLimit + time.Duration(bytes/slowestLink)*time.Second))
}
