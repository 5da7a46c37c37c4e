package meter

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"satchel/internal/datasaver/meter/flow"
	"satchel/internal/datasaver/meter/netlink"
	"satchel/internal/testenv"
)

const mb = 1_000_000

func hostMeter(tb testing.TB) *Meter {
	m := New(os.Getppid())
	tb.Cleanup(m.Close)
	return m
}

// waitForSurvey waits for the meter's next survey of its own accord.
func waitForSurvey(t *testing.T, m *Meter) {
	t.Helper()
	m.mu.Lock()
	counter, ok := m.watcher.(*surveyCounter)
	if !ok {
		counter = &surveyCounter{Watcher: m.watcher}
		m.watcher = counter
	}
	before := counter.surveys
	m.mu.Unlock()
	testenv.Eventually(t, "a survey", func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return counter.surveys > before
	})
}

type surveyCounter struct {
	flow.Watcher
	surveys int
}

func (c *surveyCounter) Survey() (flow.Report, error) {
	c.surveys++
	return c.Watcher.Survey()
}

// connect has an actor open a connection that lives long enough to be seen.
func connect(t *testing.T, m *Meter, name, address string) {
	t.Helper()
	tell(t, name, order{Connect: address})
	waitForSurvey(t, m)
}

// settled waits for the kernel to announce the connections that have ended, and ends the span.
func settled(t *testing.T, s *Span, least int64) Reading {
	t.Helper()
	testenv.Eventually(t, "the last connection is announced", func() bool {
		total, _ := s.progress()
		return total >= least
	})
	return s.End()
}

func wantNear(t *testing.T, what string, got, want int64, percent float64) {
	t.Helper()
	t.Logf("%s: %d of %d", what, got, want)
	if math.Abs(float64(got-want)) > max(float64(want)*percent/100, negligible) {
		t.Errorf("%s: got %d bytes, want %d within %v%%", what, got, want, percent)
	}
}

func wantByProcess(t *testing.T, got Reading, received, sent int64) {
	t.Helper()
	wantNear(t, "received", got.Received, received, 2)
	wantNear(t, "sent", got.Sent, sent, 2)
	if got.Method != ByProcess {
		t.Errorf("measured by %s", got.Method)
	}
}

func TestDownloadBesideAnotherProgram(t *testing.T) {
	if !inside(t) {
		return
	}
	m := hostMeter(t)
	for _, address := range []string{farAway, farAway6} {
		span := m.Begin(Tool)
		tell(t, "host", order{Start: address})
		connect(t, m, address, address)
		connect(t, m, "stranger", address)
		var both sync.WaitGroup
		both.Go(func() { tell(t, "stranger", order{Down: 30 * mb, Close: true}) })
		both.Go(func() { tell(t, address, order{Down: 20 * mb, Close: true}) })
		both.Wait()
		wantByProcess(t, span.End(), 20*mb, 0)
	}
}

func TestDownloadByCountersAlone(t *testing.T) {
	if !inside(t) {
		return
	}
	before, err := Read()
	saved, _ := json.Marshal(before)
	var restored Snapshot
	if err := errors.Join(err, json.Unmarshal(saved, &restored)); err != nil {
		t.Fatal(err)
	}
	m := New(math.MaxInt32) // no such process, so no watcher
	defer m.Close()
	span := m.Begin(Tool)
	tell(t, "stranger", order{Connect: farAway, Down: 20 * mb, Close: true})
	tell(t, "stranger", order{Connect: container, Down: 10 * mb, Close: true})
	tell(t, "stranger", order{Connect: loopback, Down: 10 * mb, Close: true})
	reading := span.End()
	after, _ := Read()
	wantNear(t, "snapshots", after.Since(restored).Total(), 20*mb, 10)
	wantNear(t, "span", reading.Total(), 20*mb, 10)
	if reading.Method != ByCounters {
		t.Errorf("measured by %s", reading.Method)
	}

	tell(t, "stranger", order{Connect: farAway6, Up: 5 * mb, Close: true})
	last, _ := Read()
	wantNear(t, "upload", last.Since(after).Sent, 5*mb, 10)
}

func TestRequestsOnAKeptConnection(t *testing.T) {
	if !inside(t) {
		return
	}
	m := hostMeter(t)
	tell(t, "host", order{Connect: farAway, Up: mb, Down: mb})
	for range 3 {
		span := m.Begin(Request)
		waitForSurvey(t, m)
		tell(t, "host", order{Up: 5 * mb, Down: 200_000})
		wantByProcess(t, span.End(), 200_000, 5*mb)
		tell(t, "host", order{Up: mb, Down: mb})
	}
}

func TestOverlappingSpansGetTheirOwn(t *testing.T) {
	if !inside(t) {
		return
	}
	m := hostMeter(t)
	background := m.Begin(Tool)
	tell(t, "host", order{Start: "download", Orphan: true})
	connect(t, m, "download", farAway)
	ctx, stop := context.WithCancel(t.Context())
	followed := make(chan Reading)
	go func() { followed <- background.Follow(ctx, 0) }()
	testenv.Eventually(t, "the next tick of the kernel's clock", func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return !background.account.detached.IsZero() && time.Since(background.account.detached) > 2*flow.Tick
	})

	request, call := m.Begin(Request), m.Begin(Tool)
	tell(t, "host", order{Start: "upload"})
	connect(t, m, "upload", farAway)
	connect(t, m, "host", farAway)
	tell(t, "download", order{Down: 6 * mb})
	tell(t, "upload", order{Up: 3 * mb})
	tell(t, "host", order{Down: mb})
	wantByProcess(t, request.End(), mb, 0)
	wantByProcess(t, call.End(), 0, 3*mb)
	tell(t, "download", order{Down: 2 * mb, Close: true})
	stop()
	wantByProcess(t, <-followed, 8*mb, 0)
}

func TestManyShortConnections(t *testing.T) {
	if !inside(t) {
		return
	}
	m := hostMeter(t)
	span := m.Begin(Tool)
	tell(t, "host", order{Start: "job"})
	connect(t, m, "stranger", farAway)
	tell(t, "stranger", order{Down: 5 * mb})
	tell(t, "job", order{Connect: farAway, Up: 10_000, Down: 50_000, Close: true, Times: 100})
	tell(t, "job", order{Connect: farAway6, Up: 10_000, Down: 50_000, Close: true, Times: 100})
	reading := settled(t, span, 12*mb)
	wantNear(t, "received", reading.Received, 10*mb, 2)
	wantNear(t, "sent", reading.Sent, 2*mb, 2)
	if reading.Method != Probable && reading.Method != ByProcess { // a slow machine sees each one
		t.Errorf("measured by %s", reading.Method)
	}
}

func TestWhatStaysOnTheMachineIsFree(t *testing.T) {
	if !inside(t) {
		return
	}
	m := hostMeter(t)
	span := m.Begin(Tool)
	tell(t, "host", order{Start: "job"})
	connect(t, m, "stranger", farAway)
	tell(t, "stranger", order{Down: 5 * mb}) // room for a wrong guess
	for _, address := range []string{loopback, container} {
		tell(t, "job", order{Connect: address, Down: 100_000, Close: true, Times: 5})
		connect(t, m, "job", address)
		tell(t, "job", order{Down: mb})
	}
	waitForSurvey(t, m)
	if reading := span.End(); reading != (Reading{Method: ByProcess}) {
		t.Errorf("got %+v", reading)
	}
}

func TestProxyOnLoopbackCountsOnce(t *testing.T) {
	if !inside(t) {
		return
	}
	t.Setenv("HTTPS_PROXY", "http://user:secret@"+proxy)
	m := hostMeter(t)
	span := m.Begin(Tool)
	tell(t, "host", order{Start: "job"})
	connect(t, m, "stranger", farAway)
	tell(t, "stranger", order{Down: 5 * mb})
	connect(t, m, "job", proxy)
	tell(t, "job", order{Down: 10 * mb, Close: true})
	tell(t, "job", order{Connect: proxy, Down: 50_000, Close: true, Times: 20})
	waitForSurvey(t, m)
	wantByProcess(t, settled(t, span, 11*mb), 11*mb, 0)
}

func TestDaemonTakesTheRest(t *testing.T) {
	if !inside(t) {
		return
	}
	m := hostMeter(t)
	request := m.Begin(Request)
	connect(t, m, "host", farAway)
	connect(t, m, "stranger", farAway)
	tell(t, "stranger", order{Down: 5 * mb}) // before the pull
	pull := m.Begin(Daemon)
	tell(t, "stranger", order{Down: 20 * mb})
	tell(t, "host", order{Down: 3 * mb})
	reading := pull.End()
	wantNear(t, "pull", reading.Received, 20*mb, 10)
	if reading.Method != ByCounters {
		t.Errorf("measured by %s", reading.Method)
	}
	wantByProcess(t, request.End(), 3*mb, 0)
}

func TestLookupsAndWaitsAreNotCharged(t *testing.T) {
	if !inside(t) {
		return
	}
	m := hostMeter(t)
	span := m.Begin(Tool)
	connect(t, m, "host", farAway)

	var self actor
	done := m.Lookup()
	err := errors.Join(self.do(order{Connect: farAway, Down: 100_000, Close: true, Times: 5}), self.do(order{Connect: farAway}))
	waitForSurvey(t, m)
	if err := errors.Join(err, self.do(order{Down: mb})); err != nil {
		t.Fatal(err)
	}
	waitForSurvey(t, m)
	done(Traffic{Received: 1_500_000})

	span.Pause()
	tell(t, "host", order{Down: 4 * mb})
	span.Resume()
	tell(t, "host", order{Down: 2 * mb})
	wantByProcess(t, span.End(), 2*mb, 0)
}

func TestChooseUplinks(t *testing.T) {
	t.Parallel()
	var (
		lo     = netlink.Link{Index: 1, Hardware: unix.ARPHRD_LOOPBACK, Running: true}
		wifi   = netlink.Link{Index: 2, Hardware: unix.ARPHRD_ETHER, Running: true}
		cable  = netlink.Link{Index: 3, Hardware: unix.ARPHRD_ETHER}
		modem  = netlink.Link{Index: 4, Hardware: unix.ARPHRD_RAWIP, Kind: "wwan", Running: true}
		vpn    = netlink.Link{Index: 5, Hardware: unix.ARPHRD_NONE, Kind: "wireguard", Running: true}
		bridge = netlink.Link{Index: 6, Hardware: unix.ARPHRD_ETHER, Kind: "bridge", Running: true}
		veth   = netlink.Link{Index: 7, Hardware: unix.ARPHRD_ETHER, Kind: "veth", Running: true}
		dialUp = netlink.Link{Index: 8, Hardware: unix.ARPHRD_PPP, Kind: "ppp", Running: true}
	)
	type links = []netlink.Link
	for name, c := range map[string]struct {
		all      links
		defaults []int
		want     links
	}{
		"laptop on a VPN":    {links{lo, wifi, cable, vpn, bridge, veth}, []int{5}, links{wifi, cable}},
		"bridged":            {links{lo, wifi, bridge}, []int{6}, links{wifi}},
		"modem":              {links{lo, cable, modem}, []int{4}, links{cable, modem}},
		"serial modem":       {links{lo, cable, dialUp}, []int{8}, links{cable, dialUp}},
		"container":          {links{lo, bridge, veth}, []int{7, 7}, links{veth}},
		"container on a VPN": {links{lo, vpn, veth}, []int{5, 7}, links{veth}},
		"only a tunnel":      {links{lo, vpn}, []int{5}, links{vpn}},
		"no network":         {links{lo}, []int{1}, nil},
	} {
		got, err := chooseUplinks(c.all, func() ([]int, error) { return c.defaults, nil })
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for b.Loop() {
		if _, err := Read(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkProcNetDev is the peer: the file that other programs read the counters from.
func BenchmarkProcNetDev(b *testing.B) {
	for b.Loop() {
		if _, err := os.ReadFile("/proc/net/dev"); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkQuickSpan(b *testing.B) {
	m := hostMeter(b)
	for b.Loop() {
		if reading := m.Begin(Tool).End(); reading.Method == ByCounters {
			b.Fatal("not measured by process")
		}
	}
}

// BenchmarkSurvey is paid ten times a second, and at the end of a span with unexplained traffic.
func BenchmarkSurvey(b *testing.B) {
	m := hostMeter(b)
	defer m.Begin(Tool).End()
	for b.Loop() {
		m.tick()
	}
}
