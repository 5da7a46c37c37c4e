package gate

import (
	"context"
	"encoding/json"
	"time"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/meter"
)

const (
	// chatter is what the counters show of any idle machine during a short call.
	chatter = 2048
	// noticeableWait is more than a host takes to start a call by itself.
	noticeableWait = 3 * time.Second
)

// A start is what is known of a call when it begins.
type start struct {
	Ticket
	Free bool `json:"free,omitempty"`
}

func (g Gate) start(ctx context.Context, ticket Ticket) (start, datasaver.Settings) {
	settings, _ := g.Store.Load() // judging a download reports any trouble
	return start{ticket, g.Free(ctx, settings)}, settings
}

// Begin starts to meter a call by the counters, for a host that has a process
// for each event. The call may still be waiting for an approval.
func (g Gate) Begin(ctx context.Context, call Call, ticket Ticket) error {
	s, _ := g.start(ctx, ticket)
	return g.Ledger.Update(ledger.Briefly, g.Now(), func(tx *ledger.Tx) { g.enter(tx, call, s) })
}

func (g Gate) enter(tx *ledger.Tx, call Call, s start) {
	text, _ := json.Marshal(s) // it is plain values
	tx.Meter(g.Counters, func(running *ledger.Running) { running.Calls[call.ID] = &ledger.Call{Began: g.Now(), Ticket: text} })
}

// An Ending is what a host tells of a call that ran.
type Ending struct {
	// Ran is how long it took without any wait for approval, or 0 if that is not told.
	Ran time.Duration
	// Background means that the command is still running.
	Background bool
}

// End records a call that [Gate.Begin] started.
func (g Gate) End(call Call, e Ending) error {
	now := g.Now()
	var row ledger.Row
	settle := func(running *ledger.Running) (s start, began bool) {
		c, began := running.Calls[call.ID]
		if began {
			_ = json.Unmarshal(c.Ticket, &s) // Begin wrote it
			row = g.row(call, s, withoutWait(c.Unclaimed, s.Ticket, now.Sub(c.Began), e.Ran))
			running.Claim(call.ID, row.Traffic)
		}
		return s, began
	}
	err := g.Ledger.Update(ledger.Briefly, now, func(tx *ledger.Tx) {
		tx.Meter(g.Counters, func(running *ledger.Running) {
			if s, began := settle(running); began {
				honour(tx, call, s.Ticket)
				if g.add(tx, call, row); e.Background {
					tx.Hold(call.ID, s.Bytes, runningLease) // nothing will see the rest
				}
			}
		})
	})
	if err == nil {
		return nil
	}
	// A ledger that cannot be written may still be read.
	_ = g.Ledger.View(now, func(tx *ledger.Tx) { settle(tx.Running(g.Counters)) })
	g.keep(row)
	return err
}

// withoutWait takes a wait for approval out of a reading. No event marks the
// wait's end, so the call is given its share of the time, or its forecast if
// that is more.
func withoutWait(seen meter.Traffic, t Ticket, elapsed, ran time.Duration) meter.Reading {
	share := 1.0
	switch forecast := 1.1 * float64(t.Bytes) / float64(max(seen.Total(), 1)); {
	case t.Download && !t.Bounded:
	case ran > 0 && elapsed-ran > noticeableWait:
		share = max(float64(ran)/float64(elapsed), forecast)
	case ran == 0 && t.Asked != "" && t.Download:
		share = forecast
	}
	if share >= 1 {
		return meter.Reading{Traffic: seen, Method: meter.ByCounters}
	}
	part := meter.Traffic{Received: int64(share * float64(seen.Received)), Sent: int64(share * float64(seen.Sent))}
	return meter.Reading{Traffic: part, Method: ledger.Estimated}
}

// honour takes note that a call which needed a yes has got one.
func honour(tx *ledger.Tx, call Call, t Ticket) {
	switch {
	case t.Asked == "":
	case call.Kind == Web:
		tx.Allow(tx.Request(t.Asked).ID)
	default:
		tx.Withdraw(t.Asked)
	}
}

func (g Gate) row(call Call, s start, r meter.Reading) ledger.Row {
	row := ledger.Row{
		Host: g.Host, Session: call.Session, Category: ledger.Tool, Source: call.Source, Detail: call.Detail,
		Traffic: r.Traffic, Method: r.Method, Charged: !s.Free,
	}
	if call.Kind == Model {
		row.Category = ledger.Model
	} else if (r.Method == meter.ByCounters || r.Method == ledger.Estimated) && r.Total() < chatter {
		row.Traffic = meter.Traffic{}
	}
	return row
}

// worthKeeping leaves out the many tool calls that move nothing.
func worthKeeping(row ledger.Row) bool { return row.Total() > 0 || row.Category == ledger.Model }

// add replaces a call's hold with its row.
func (g Gate) add(tx *ledger.Tx, call Call, row ledger.Row) {
	if tx.Release(call.ID); worthKeeping(row) {
		g.Ledger.CatchUp(tx)
		tx.Add(row)
	}
}

func (g Gate) keep(row ledger.Row) {
	if worthKeeping(row) {
		g.Ledger.Keep(row, g.Now())
	}
}

// modelWarning returns the warning about model requests, once a day.
func (g Gate) modelWarning(tx *ledger.Tx, s budget.Settings) []string {
	if warning := datasaver.ModelWarning(budget.Assess(s, tx.Account(s, ""), g.Now())); warning != "" && tx.FirstToday("model warning") {
		return []string{warning}
	}
	return nil
}
