package meter

import (
	"slices"
	"time"

	"satchel/internal/datasaver/meter/flow"
)

// An account is what one span has been charged with.
type account struct {
	kind     Kind
	began    time.Time
	detached time.Time // when it went to the background, if it did
	paused   bool

	exact    Traffic // of connections with a known owner
	probable Traffic // of connections with an unknown one
	counted  Traffic // from the uplinks' counters
	// refundable is the part of the last two that came while a lookup ran.
	refundable Traffic

	measured, byCounters bool
}

func (a *account) reading() Reading {
	r := Reading{a.exact.plus(a.probable).plus(a.counted), ByProcess}
	switch {
	case !a.measured:
		r.Method = Unmeasured
	case a.byCounters:
		r.Method = ByCounters
	case a.probable.Total()*10 > r.Total():
		r.Method = Probable
	}
	return r
}

func (a *account) isRequest() bool    { return a.kind == Request }
func (a *account) isDaemon() bool     { return a.kind == Daemon }
func (a *account) isCall() bool       { return a.kind != Request }
func (a *account) isForeground() bool { return a.isCall() && a.detached.IsZero() }
func (a *account) isDownload() bool   { return a.isDaemon() || !a.detached.IsZero() }

// A sight is how much of an interval's connections was seen.
type sight int

const (
	blind    sight = iota // none, or some were lost
	glanced               // those known before
	surveyed              // all
)

// An interval is what happened between two looks.
type interval struct {
	uplinks Traffic
	flows   []flow.Flow
	sight   sight
}

// A book divides intervals among accounts. It has no clock and asks nothing of the system.
type book struct {
	accounts []*account
	// spare is what the uplinks have carried and nothing has claimed. It bounds
	// every guess. It is negative while the connections are ahead of the counters.
	spare   Traffic
	lookups int
	// own is what the running lookups were seen to move, and so was not charged.
	own Traffic
}

func (b *book) running() []*account {
	return where(b.accounts, func(a *account) bool { return !a.paused })
}

// charge enters an interval, throughout which the same accounts were running.
func (b *book) charge(iv interval) {
	running := b.running()
	daemons := where(running, (*account).isDaemon)
	b.spare = b.spare.plus(iv.uplinks)
	for _, f := range iv.flows {
		if f.Owner != flow.Unknown && !f.Backlog {
			moved := Traffic{f.Received, f.Sent}
			b.spare = b.spare.minus(moved)
			b.enter(running, f, moved)
		}
	}
	for _, f := range iv.flows {
		if f.Owner == flow.Unknown && len(daemons) == 0 || f.Owner != flow.Unknown && f.Backlog {
			b.enter(running, f, b.spare.take(Traffic{f.Received, f.Sent}))
		}
	}
	switch {
	case iv.sight == blind:
		b.chargeRest(firstOf(running, (*account).isDownload, func(*account) bool { return true }))
	case iv.sight == surveyed && len(daemons) > 0:
		b.chargeRest(daemons)
	}
	for _, a := range running {
		a.measured = true
		a.byCounters = a.byCounters || a.isDaemon() || iv.sight == blind
	}
}

// enter charges what a connection moved to the accounts that may have caused it.
func (b *book) enter(running []*account, f flow.Flow, moved Traffic) {
	exact := func(a *account, part Traffic) { a.exact = a.exact.plus(part) }
	switch f.Owner {
	case flow.Host:
		share(moved, firstOf(running, (*account).isRequest, (*account).isForeground), exact)
	case flow.Job:
		startedIt := func(a *account) bool {
			return a.isCall() && !f.Started.Before(a.began) && (a.detached.IsZero() || !f.Started.After(a.detached.Add(flow.Tick)))
		}
		share(moved, firstOf(running, startedIt, (*account).isForeground), exact)
	case flow.Self:
		if b.lookups > 0 {
			b.own = b.own.plus(moved)
		}
	case flow.Unknown:
		share(moved, firstOf(running, (*account).isCall, (*account).isRequest), func(a *account, part Traffic) {
			b.guess(a, &a.probable, part)
		})
	}
}

func (b *book) chargeRest(takers []*account) {
	share(b.spare.take(b.spare), takers, func(a *account, part Traffic) { b.guess(a, &a.counted, part) })
}

func (b *book) guess(a *account, column *Traffic, part Traffic) {
	*column = column.plus(part)
	if b.lookups > 0 {
		a.refundable = a.refundable.plus(part)
	}
}

// dropSpare keeps what has gone unclaimed so far from being charged later.
func (b *book) dropSpare() { b.spare.take(b.spare) }

// refund ends a lookup and takes its traffic off the guesses made while it ran.
func (b *book) refund(lookup Traffic) {
	lookup.take(b.own.take(lookup))
	giveBack := func(a *account, part Traffic) {
		part = lookup.take(a.refundable.take(part))
		a.counted.take(part.minus(a.probable.take(part)))
	}
	owed := where(b.accounts, func(a *account) bool { return a.refundable.Total() > 0 })
	share(lookup, owed, giveBack)
	for _, a := range owed { // some had less than their share
		giveBack(a, lookup)
	}
	if b.lookups--; b.lookups == 0 {
		b.own = Traffic{}
		for _, a := range b.accounts {
			a.refundable = Traffic{}
		}
	}
}

// share divides t equally, to the last byte.
func share(t Traffic, among []*account, give func(*account, Traffic)) {
	for i, a := range among {
		give(a, t.take(t.over(len(among)-i)))
	}
}

// firstOf returns the accounts that pass the first test that any passes.
func firstOf(accounts []*account, tests ...func(*account) bool) []*account {
	for _, test := range tests {
		if found := where(accounts, test); len(found) > 0 {
			return found
		}
	}
	return nil
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
