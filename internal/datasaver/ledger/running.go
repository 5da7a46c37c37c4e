package ledger

import (
	"encoding/json"
	"maps"
	"time"

	"satchel/internal/datasaver/meter"
)

// abandoned is the age at which a call is taken never to have run.
const abandoned = 24 * time.Hour

// Running is the calls under way in every process, and what the machine's
// counters have shown during each. It is how no byte is counted twice.
//
// Traffic goes to the first call that ends and claims it. A call that never
// ends, as after a denial, therefore takes nothing from the others.
type Running struct {
	Counters meter.Snapshot   `json:"counters"`
	Calls    map[string]*Call `json:"calls"`
}

// A Call is one that has begun and not ended.
type Call struct {
	Began time.Time `json:"began"`
	// Seen is the machine's traffic since then, and Unclaimed the part that no other call took.
	Seen      meter.Traffic `json:"seen"`
	Unclaimed meter.Traffic `json:"unclaimed"`
	// Ticket is left for whoever ends the call.
	Ticket json.RawMessage `json:"ticket,omitempty"`
}

// Running returns the running calls, up to date. It reads the counters itself,
// so that a writer's readings are stored in order.
func (tx *Tx) Running(read func() (meter.Snapshot, error)) *Running {
	r := &Running{Calls: map[string]*Call{}}
	tx.load("running", r)
	maps.DeleteFunc(r.Calls, func(_ string, c *Call) bool { return tx.now.Sub(c.Began) > abandoned })
	counters, _ := read() // without any, no traffic is seen
	r.Advance(counters.Since(r.Counters))
	r.Counters = counters
	return r
}

// Meter lets change begin or end some of the running calls, and stores them.
func (tx *Tx) Meter(read func() (meter.Snapshot, error), change func(*Running)) {
	r := tx.Running(read)
	change(r)
	tx.store("running", r)
}

// Advance takes account of more traffic.
func (r *Running) Advance(t meter.Traffic) {
	for _, c := range r.Calls {
		c.Seen, c.Unclaimed = plus(c.Seen, t), plus(c.Unclaimed, t)
	}
}

func plus(a, b meter.Traffic) meter.Traffic {
	return meter.Traffic{Received: a.Received + b.Received, Sent: a.Sent + b.Sent}
}

// Claim ends the named call and returns what it may be charged: its reading,
// less whatever of that other calls must have taken. A reading that belongs to
// no running call is taken whole.
func (r *Running) Claim(name string, reading meter.Traffic) meter.Traffic {
	c, ok := r.Calls[name]
	if !ok {
		c = &Call{Seen: reading, Unclaimed: reading}
	}
	delete(r.Calls, name)
	claim := func(read int64, of func(*meter.Traffic) *int64) int64 {
		unclaimed := *of(&c.Unclaimed)
		taken := min(read, max(unclaimed, read-(*of(&c.Seen)-unclaimed)))
		for _, other := range r.Calls {
			// An older call loses all of it; a younger one keeps what can be left.
			left := of(&other.Unclaimed)
			*left = max(min(*left, max(*left, unclaimed)-taken), 0)
		}
		return taken
	}
	return meter.Traffic{
		Received: claim(reading.Received, func(t *meter.Traffic) *int64 { return &t.Received }),
		Sent:     claim(reading.Sent, func(t *meter.Traffic) *int64 { return &t.Sent }),
	}
}
