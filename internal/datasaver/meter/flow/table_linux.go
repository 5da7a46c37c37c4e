package flow

import (
	"time"

	"satchel/internal/datasaver/meter/netlink"
)

// ignored is the owner of another program's connection, or of one within this machine.
const ignored Owner = -1

// remembered is how long a vanished connection waits for the news of its end.
// One that was reset vanishes at once, but ends only when its holder closes it.
const remembered = 10 * time.Second

// A holder is an owner, and when it started if it is a Job.
type holder struct {
	owner   Owner
	started time.Time
}

// An entry is a connection, with its counters as last reported.
type entry struct {
	holder
	id             netlink.SocketID
	received, sent int64
	vanished       time.Time
}

// A table turns the states of connections into flows. It asks nothing of the system.
type table struct {
	entries  map[uint64]*entry // by cookie
	began    time.Time
	surveyed bool // every connection older than began is in entries
	flows    []Flow
}

// undecided reports whether the owner of a connection is still to be found.
func (t *table) undecided(s netlink.Socket) bool {
	e := t.entries[s.Cookie]
	return e == nil || e.owner == Unknown
}

// observe takes a connection's state. The holder counts only if it is undecided.
func (t *table) observe(s netlink.Socket, h holder, now time.Time) {
	e, known := t.entries[s.Cookie]
	if !known {
		e = &entry{id: s.ID}
		t.entries[s.Cookie] = e
	}
	if e.owner == Unknown {
		e.holder = h
	}
	if !known {
		e.skipOld(s, min(now.Sub(t.began)+Tick, remembered/2))
	}
	backlog := !known && !t.surveyed
	flow := Flow{e.owner, e.started, max(0, s.Received-e.received), max(0, s.Sent-e.sent), backlog}
	e.received, e.sent, e.vanished = e.received+flow.Received, e.sent+flow.Sent, time.Time{}
	if e.owner != ignored && flow.Received+flow.Sent > 0 {
		t.flows = append(t.flows, flow)
	}
}

// skipOld passes over each direction that has been silent for longer than a new
// connection could have been. Such a connection is also too old to be guessed at.
func (e *entry) skipOld(s netlink.Socket, oldest time.Duration) {
	if s.SinceReceived > oldest {
		e.received = s.Received
	}
	if s.SinceSent > oldest {
		e.sent = s.Sent
	}
	if e.owner == Unknown && e.received+e.sent > 0 {
		e.owner = ignored
	}
}

// end takes a connection's last state.
func (t *table) end(s netlink.Socket, h holder, now time.Time) {
	t.observe(s, h, now)
	delete(t.entries, s.Cookie)
}

// sweep notes which connections a survey did not list, and returns the cookies
// of those that matter and have vanished just now.
func (t *table) sweep(listed []netlink.Socket, now time.Time) (awaited []uint64) {
	alive := make(map[uint64]bool, len(listed))
	for _, s := range listed {
		alive[s.Cookie] = true
	}
	for cookie, e := range t.entries {
		switch {
		case alive[cookie]:
		case e.vanished.IsZero():
			e.vanished = now
			if e.owner != ignored {
				awaited = append(awaited, cookie)
			}
		case now.Sub(e.vanished) > remembered:
			delete(t.entries, cookie)
		}
	}
	return awaited
}

// take returns the flows that have not been reported.
func (t *table) take() []Flow {
	flows := t.flows
	t.flows = nil
	return flows
}
