package meter

import (
	"context"
	"slices"
	"time"
)

// A Kind says whose traffic a span is charged with, where processes can be told apart.
type Kind int

const (
	// Tool is a tool call. It is charged with the programs that the host runs,
	// and with the host's own connections while no Request is open.
	Tool Kind = iota
	// Request is a model request or a web tool: the host's own connections.
	Request
	// Daemon is a call whose traffic another program makes for it, such as
	// docker pull, ollama pull or a command in a container. It is charged with
	// all that the uplinks carry and no other span accounts for.
	Daemon
)

// A Method says how a reading was measured.
type Method string

// The methods, from the most exact to the least.
const (
	ByProcess  Method = "process"  // the connections of the host and its programs
	Probable   Method = "probable" // the same, but over a tenth from connections whose owner was not seen
	ByCounters Method = "counters" // the uplinks' counters, which include other programs
	Unmeasured Method = "none"     // the system gave no figures
)

// A Reading is what a span was charged with.
type Reading struct {
	Traffic
	Method Method
}

// A Span is one tool call or model request.
type Span struct {
	meter   *Meter
	account account
	ended   bool
	// unexplained is the meter's figure when the span last started to run.
	unexplained int64
}

// Begin starts a span, which must be ended with [Span.End] or [Span.Follow].
func (m *Meter) Begin(kind Kind) *Span {
	s := &Span{meter: m, account: account{kind: kind, began: time.Now(), paused: true}}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.book.accounts = append(m.book.accounts, &s.account)
	s.resume()
	return s
}

// Pause stops charging the span, as while it waits for an approval.
func (s *Span) Pause() {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	s.pause()
}

// Resume undoes Pause. Neither has an effect when repeated or after the end.
func (s *Span) Resume() {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	s.resume()
}

func (s *Span) resume() {
	m := s.meter
	if !s.account.paused || s.ended {
		return
	}
	if s.account.isDaemon() {
		m.look(surveyed)
		m.book.dropSpare()
	} else {
		m.look(glanced)
	}
	s.account.paused, s.unexplained = false, m.unexplained
	m.adjust()
}

func (s *Span) pause() {
	m := s.meter
	if s.account.paused {
		return
	}
	m.look(glanced)
	if m.watcher != nil && (s.account.isDaemon() || m.unexplained-max(s.unexplained, m.atSurvey) >= negligible) {
		m.look(surveyed)
	}
	s.account.paused = true
	m.adjust()
}

// End ends the span. Ending it again gives the same reading.
func (s *Span) End() Reading {
	m := s.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	s.pause()
	s.ended = true
	m.book.accounts = slices.DeleteFunc(m.book.accounts, func(a *account) bool { return a == &s.account })
	return s.account.reading()
}

// The rule for following a download in the background.
const (
	quietBytes = 64 << 10
	quietFor   = 20 * time.Second
	followFor  = 20 * time.Minute
	checkEvery = time.Second
)

// Follow takes the place of End for a call that left a download running in the
// background. It blocks until under 64 KiB have moved in 20 seconds, the span
// has reached one and a half times the forecast (in bytes; 0 if unknown),
// 20 minutes have passed, ctx is done or the meter is closed. The reading
// covers the whole span.
func (s *Span) Follow(ctx context.Context, forecast int64) Reading {
	ctx, cancel := context.WithTimeout(ctx, followFor)
	defer cancel()
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()

	const window = int(quietFor / checkEvery)
	s.detach()
	for totals := []int64{}; ; {
		total, ended := s.progress()
		totals = append(totals, total)
		quiet := len(totals) > window && total-totals[len(totals)-1-window] < quietBytes
		if ended || quiet || forecast > 0 && total-forecast >= forecast/2 {
			return s.End()
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return s.End()
		case <-s.meter.closed:
			return s.End()
		}
	}
}

func (s *Span) detach() {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	s.resume()
	s.meter.look(glanced)
	s.account.detached = time.Now()
}

func (s *Span) progress() (total int64, ended bool) {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	s.meter.look(glanced)
	return s.account.reading().Total(), s.ended
}
