package meter

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"satchel/internal/datasaver/meter/flow"
)

// A simulation is a machine whose traffic the test makes up. Its glances see
// nothing, as if every connection were new.
type simulation struct {
	mu       sync.Mutex
	uplink   Traffic
	flows    []flow.Flow
	watching bool
	lost     bool
	broken   error
	calls    int
}

func simulate(t *testing.T, byProcess bool) (*Meter, *simulation) {
	s := &simulation{}
	m := &Meter{read: s.read, closed: make(chan struct{}), watch: func() (flow.Watcher, error) {
		if !byProcess {
			return nil, errors.ErrUnsupported
		}
		return s, nil
	}}
	t.Cleanup(m.Close)
	return m, s
}

func (s *simulation) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	change()
}

func (s *simulation) read() (snapshot Snapshot, err error) {
	s.with(func() {
		uplink := Uplink{Received: Counter{Bytes: uint64(s.uplink.Received)}, Sent: Counter{Bytes: uint64(s.uplink.Sent)}}
		snapshot = Snapshot{Version: snapshotVersion, Uplinks: map[string]Uplink{"wifi": uplink}}
	})
	return snapshot, nil
}

func (s *simulation) Start() error { s.with(func() { s.watching, s.flows = true, nil }); return nil }
func (s *simulation) Stop() error  { s.with(func() { s.watching = false }); return nil }
func (s *simulation) Close()       {}

func (s *simulation) Glance() (flow.Report, error) { return flow.Report{}, nil }

func (s *simulation) Survey() (report flow.Report, err error) {
	s.with(func() { report, err, s.flows, s.lost = flow.Report{Flows: s.flows, Lost: s.lost}, s.broken, nil, false })
	return report, err
}

// foreign is traffic that only the counters see.
func (s *simulation) foreign(t Traffic) { s.with(func() { s.uplink = s.uplink.plus(t) }) }

func (s *simulation) move(owner flow.Owner, started time.Time, t Traffic) {
	s.with(func() {
		s.uplink = s.uplink.plus(t)
		s.flows = append(s.flows, flow.Flow{Owner: owner, Started: started, Received: t.Received, Sent: t.Sent})
	})
}

func down(bytes int64) Traffic { return Traffic{Received: bytes} }

func want(t *testing.T, got Reading, received int64, method Method) {
	t.Helper()
	if got != (Reading{down(received), method}) {
		t.Errorf("got %+v, want %d received by %s", got, received, method)
	}
}

// play takes random steps, and returns the sum of all readings. Traffic is told
// whether a call, and whether any span, is running.
func play(m *Meter, random *rand.Rand, kinds int, traffic func(t Traffic, call, running bool)) (charged Traffic, negative bool) {
	var open []*Span
	end := func(i int) {
		reading := open[i].End()
		charged, negative = charged.plus(reading.Traffic), negative || reading.Received < 0 || reading.Sent < 0
		open = slices.Delete(open, i, i+1)
	}
	for range 60 {
		step, i := random.IntN(8), random.IntN(max(1, len(open)))
		switch {
		case step < 3:
			running := where(open, func(s *Span) bool { return !s.account.paused })
			call := slices.ContainsFunc(running, func(s *Span) bool { return s.account.isCall() })
			traffic(Traffic{negligible + random.Int64N(1e7), random.Int64N(1e5)}, call, len(running) > 0)
			time.Sleep(time.Duration(random.IntN(2)) * surveyEvery)
		case step == 3 || step == 4 || len(open) == 0:
			open = append(open, m.Begin(Kind(random.IntN(kinds))))
		case step == 5:
			end(i)
		case step == 6:
			open[i].Pause()
		default:
			open[i].Resume()
		}
	}
	for len(open) > 0 {
		end(0)
	}
	return charged, negative
}

func eachSeed(t *testing.T, test func(t *testing.T, seed uint64, random *rand.Rand)) {
	t.Parallel()
	for seed := range uint64(300) {
		synctest.Test(t, func(t *testing.T) { test(t, seed, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func TestCountersAreDividedToTheByte(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64, random *rand.Rand) {
		m, s := simulate(t, false)
		var moved Traffic
		charged, negative := play(m, random, 3, func(t Traffic, _, running bool) {
			if s.foreign(t); running {
				moved = moved.plus(t)
			}
		})
		if charged != moved || negative {
			t.Fatalf("seed %d: charged %v of %v; negative: %v", seed, charged, moved, negative)
		}
	})
}

func TestOnlyTheAgentsBytesAreChargedAndAllOfThem(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64, random *rand.Rand) {
		m, s := simulate(t, true)
		var moved Traffic
		charged, negative := play(m, random, 2, func(t Traffic, call, running bool) {
			s.foreign(t.plus(t))
			s.move(flow.Self, time.Time{}, t)
			owner := []flow.Owner{flow.Host, flow.Unknown, flow.Job}[random.IntN(3)]
			if running && (call || owner != flow.Job) {
				s.move(owner, time.Now(), t)
				moved = moved.plus(t)
			}
		})
		if charged != moved || negative {
			t.Fatalf("seed %d: charged %v of %v; negative: %v", seed, charged, moved, negative)
		}
	})
}

func TestNoByteIsChargedTwice(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64, random *rand.Rand) {
		m, s := simulate(t, true)
		var moved Traffic
		charged, negative := play(m, random, 3, func(t Traffic, _, running bool) {
			if running {
				moved = moved.plus(t)
			}
			switch random.IntN(6) {
			case 0:
				s.foreign(t)
			case 1: // an old connection ends, and brings its whole past
				s.foreign(t)
				s.with(func() { s.flows = append(s.flows, flow.Flow{Received: 1e12, Backlog: true}) })
			case 2:
				s.foreign(t)
				s.with(func() { s.lost = true })
			default:
				s.move(flow.Owner(random.IntN(4)), time.Now(), t)
			}
		})
		if charged.atMost(moved) != charged || negative {
			t.Fatalf("seed %d: charged %v of %v; negative: %v", seed, charged, moved, negative)
		}
	})
}

func TestByCountersADownloadTakesAll(t *testing.T) {
	t.Parallel()
	m, s := simulate(t, false)
	call, request := m.Begin(Tool), m.Begin(Request)
	s.foreign(down(1000))
	pull := m.Begin(Daemon)
	s.foreign(down(7000))
	want(t, pull.End(), 7000, ByCounters)
	want(t, call.End(), 500, ByCounters)
	s.foreign(down(1))
	want(t, request.End(), 501, ByCounters)
	call.Resume()
	s.foreign(down(1000))
	want(t, call.End(), 500, ByCounters)
}

func TestLookupIsTakenOff(t *testing.T) {
	t.Parallel()
	m, s := simulate(t, false)
	early := m.Begin(Tool)
	s.foreign(down(5000))
	done := m.Lookup()
	s.foreign(down(900))
	late := m.Begin(Tool)
	s.foreign(down(200))
	done(down(1000))
	done(down(1000))
	want(t, late.End(), 0, ByCounters)
	want(t, early.End(), 5100, ByCounters)

	m, s = simulate(t, true)
	pull := m.Begin(Daemon)
	done = m.Lookup()
	s.move(flow.Self, time.Time{}, down(3000))
	s.move(flow.Unknown, time.Time{}, down(4000))
	s.foreign(down(50_000))
	done(down(7000))
	want(t, pull.End(), 50_000, ByCounters)
}

func TestMethodSaysHowItWasMeasured(t *testing.T) {
	t.Parallel()
	for method, happen := range map[Method]func(*simulation){
		ByProcess: func(s *simulation) {
			s.move(flow.Host, time.Time{}, down(9000))
			s.move(flow.Unknown, time.Time{}, down(1000))
		},
		Probable: func(s *simulation) {
			s.move(flow.Host, time.Time{}, down(8000))
			s.move(flow.Unknown, time.Time{}, down(2000))
		},
		ByCounters: func(s *simulation) { s.with(func() { s.broken = errors.New("no sock_diag") }); s.foreign(down(10_000)) },
	} {
		m, s := simulate(t, true)
		span := m.Begin(Tool)
		happen(s)
		want(t, span.End(), 10_000, method)
	}
	m, _ := simulate(t, false)
	m.read = func() (Snapshot, error) { return Snapshot{}, errors.ErrUnsupported }
	want(t, m.Begin(Tool).End(), 0, Unmeasured)
}

func TestIdleMeterDoesNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m, s := simulate(t, true)
		waiting := m.Begin(Tool)
		m.Begin(Request).End()
		waiting.Pause()
		before := s.calls
		time.Sleep(time.Hour)
		if s.calls != before || s.watching {
			t.Errorf("%d calls while idle; watching: %v", s.calls-before, s.watching)
		}
	})
}

func TestFollow(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		perSecond, seconds, forecast int64
		interrupt                    func(*Meter, context.CancelFunc)
		lasts                        time.Duration
	}{
		"never starts":      {lasts: 20 * time.Second},
		"goes quiet":        {perSecond: 1e6, seconds: 60, lasts: 80 * time.Second},
		"trickles":          {perSecond: 3276, seconds: 9999, lasts: 20 * time.Second},
		"slow and endless":  {perSecond: 3277, seconds: 9999, lasts: 20 * time.Minute},
		"past the forecast": {perSecond: 1e6, seconds: 9999, forecast: 10e6, lasts: 15 * time.Second},
		"cancelled":         {perSecond: 1e6, seconds: 9999, interrupt: func(_ *Meter, cancel context.CancelFunc) { cancel() }, lasts: 5 * time.Second},
		"closed":            {perSecond: 1e6, seconds: 9999, interrupt: func(m *Meter, _ context.CancelFunc) { m.Close() }, lasts: 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m, s := simulate(t, true)
				ctx, cancel := context.WithCancel(t.Context())
				began, span := time.Now(), m.Begin(Tool)
				var job sync.WaitGroup
				job.Go(func() {
					time.Sleep(time.Second / 2)
					for i := int64(0); i < c.seconds && ctx.Err() == nil; i++ {
						s.move(flow.Job, began, down(c.perSecond))
						s.foreign(down(1e6))
						time.Sleep(time.Second)
					}
				})
				if c.interrupt != nil {
					time.AfterFunc(c.lasts, func() { c.interrupt(m, cancel) })
				}
				want(t, span.Follow(ctx, c.forecast), c.perSecond*min(c.seconds, int64(c.lasts.Seconds())), ByProcess)
				if lasted := time.Since(began); lasted != c.lasts {
					t.Errorf("lasted %v, want %v", lasted, c.lasts)
				}
				cancel()
				job.Wait()
			})
		})
	}
}
