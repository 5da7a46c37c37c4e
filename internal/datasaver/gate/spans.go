package gate

import (
	"context"
	"strings"
	"sync"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/meter"
)

// Spans meters the calls of a host whose process outlives them, with the
// saver's own Meter. It is safe for concurrent use.
type Spans struct {
	Gate
	following sync.WaitGroup

	mu   sync.Mutex
	open map[string]*span
}

type span struct {
	*meter.Span
	call  Call
	start start
}

// NewSpans returns spans that must be closed.
func NewSpans(g Gate) *Spans { return &Spans{Gate: g, open: map[string]*span{}} }

// Start begins to meter a call that is about to run, and returns warnings for the user.
func (s *Spans) Start(ctx context.Context, call Call, ticket Ticket) (warnings []string) {
	kind := meter.Tool
	switch {
	case ticket.Daemon:
		kind = meter.Daemon
	case call.Kind == Model, strings.HasPrefix(call.Source, "web_"):
		kind = meter.Request
	}
	measured := s.Meter.Begin(kind) // first, for a host that does not wait
	began, settings := s.start(ctx, ticket)
	err := s.Ledger.Update(ledger.Briefly, s.Now(), func(tx *ledger.Tx) {
		s.enter(tx, call, began)
		honour(tx, call, ticket)
		if tx.Hold(call.ID, ticket.Bytes, runningLease); call.Kind == Model {
			warnings = s.modelWarning(tx, settings.Settings)
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[call.ID] = &span{measured, call, began}
	return append(warnings, datasaver.Troubles(err)...)
}

// Busy reports whether a call is running.
func (s *Spans) Busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open) > 0
}

// Wait tells whether a running call is waiting for an approval, which counts for nothing.
func (s *Spans) Wait(id string, waiting bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if open, ok := s.open[id]; ok && waiting {
		open.Pause()
	} else if ok {
		open.Resume()
	}
}

// Stop records a call. A download that it left in the background is first
// followed until it is quiet.
func (s *Spans) Stop(id string, background bool) {
	s.mu.Lock()
	open, ok := s.open[id]
	delete(s.open, id)
	s.mu.Unlock()
	switch {
	case !ok:
	case background && open.start.Download:
		var forecast int64
		if open.start.Bounded {
			forecast = int64(open.start.Bytes)
		}
		open.call.Source += " (background)"
		s.following.Go(func() { s.record(open, open.Follow(context.Background(), forecast)) })
	default:
		s.record(open, open.End())
	}
}

func (s *Spans) record(ended *span, reading meter.Reading) {
	row := s.row(ended.call, ended.start, reading)
	err := s.Ledger.Update(ledger.Briefly, s.Now(), func(tx *ledger.Tx) {
		claimed := row
		tx.Meter(s.Counters, func(running *ledger.Running) { claimed.Traffic = running.Claim(ended.call.ID, row.Traffic) })
		s.add(tx, ended.call, claimed)
	})
	if err != nil {
		s.keep(row) // the next Start reports the trouble
	}
}

// Close records what is still running as far as it has come, and closes the meter.
func (s *Spans) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.open {
		s.record(open, open.End())
	}
	clear(s.open)
	s.Meter.Close()
	s.following.Wait()
}
