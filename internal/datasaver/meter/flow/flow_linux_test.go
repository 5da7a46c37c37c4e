package flow

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/meter/netlink"
	"satchel/internal/testenv"
)

func TestEachByteOfAConnectionIsReportedOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table := table{entries: map[uint64]*entry{}, began: time.Now(), surveyed: true}
	var live []netlink.Socket
	var moved, reported int64
	now := time.Now()
	// Of three connections, one is another program's, and one changes from unknown to the host's.
	holderOf := func(s netlink.Socket) holder {
		return holder{owner: []Owner{ignored, Job, Owner(random.IntN(2))}[s.Cookie%3]}
	}
	for cookie := range uint64(2000) {
		live = append(live, netlink.Socket{Cookie: cookie})
		for i := range live {
			n := random.Int64N(1000)
			if live[i].Received, live[i].Sent = live[i].Received+n, live[i].Sent+n; live[i].Cookie%3 != 0 {
				moved += 2 * n
			}
		}
		ending := live[:random.IntN(min(4, len(live)+1))]
		live = live[len(ending):]
		if now = now.Add(100 * time.Millisecond); random.IntN(2) == 0 {
			for _, s := range live {
				table.observe(s, holderOf(s), now)
			}
			table.sweep(live, now)
		}
		for _, s := range ending {
			table.end(s, holderOf(s), now)
		}
	}
	for _, s := range live {
		table.end(s, holderOf(s), now)
	}
	for _, f := range table.take() {
		reported += f.Received + f.Sent
	}
	if reported != moved || len(table.entries) > 0 {
		t.Errorf("reported %d of %d; %d entries left", reported, moved, len(table.entries))
	}
}

func TestConnectionsOlderThanTheWatching(t *testing.T) {
	began := time.Now()
	for name, c := range map[string]struct {
		owner                    Owner
		sinceReceived, sinceSent time.Duration
		want                     []Flow
	}{
		"idle":             {Host, time.Minute, time.Minute, nil},
		"asking again":     {Host, time.Minute, 0, []Flow{{Owner: Host, Sent: 20, Backlog: true}}},
		"perhaps new":      {Unknown, 0, 0, []Flow{{Received: 900, Sent: 20, Backlog: true}}},
		"someone's stream": {Unknown, 0, time.Minute, nil},
	} {
		table := table{entries: map[uint64]*entry{}, began: began}
		s := netlink.Socket{Received: 900, Sent: 20, SinceReceived: c.sinceReceived, SinceSent: c.sinceSent}
		table.observe(s, holder{owner: c.owner}, began.Add(Tick))
		if got := table.take(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAForgottenConnectionIsNotTakenForANewOne(t *testing.T) {
	now := time.Now()
	table := table{entries: map[uint64]*entry{}, began: now.Add(-time.Hour), surveyed: true}
	table.end(netlink.Socket{Received: 9e6, Sent: 20, SinceReceived: remembered, SinceSent: remembered}, holder{}, now)
	if got := table.take(); got != nil {
		t.Errorf("got %+v", got)
	}
}

// BenchmarkHoldings is paid by a survey that finds a new connection.
func BenchmarkHoldings(b *testing.B) {
	f, err := familyOf(os.Getppid())
	if err != nil {
		b.Skip(err)
	}
	for since := time.Now(); b.Loop(); {
		f.holdings(since)
	}
}

func TestVanishedConnectionsAreAwaitedOnceAndForgotten(t *testing.T) {
	table, now := table{entries: map[uint64]*entry{}}, time.Now()
	table.observe(netlink.Socket{Cookie: 1}, holder{owner: Job}, now)
	table.observe(netlink.Socket{Cookie: 2}, holder{owner: ignored}, now)
	if first, second := table.sweep(nil, now), table.sweep(nil, now); !slices.Equal(first, []uint64{1}) || second != nil {
		t.Errorf("awaited %v, then %v", first, second)
	}
	if table.sweep(nil, now.Add(2*remembered)); len(table.entries) > 0 {
		t.Errorf("%d entries left", len(table.entries))
	}
}

func TestAJobUnderSudoMayOwnItsUsersConnections(t *testing.T) {
	held := &holdings{hiddenUsers: map[uint32]bool{42: true}}
	if got := new(watcher).identify(netlink.Socket{Inode: 7, UID: 42}, held); got.owner != Unknown {
		t.Errorf("got %v", got)
	}
}

func TestLoopbackProxies(t *testing.T) {
	env := map[string]string{
		"http_proxy": "localhost:7890", "HTTPS_PROXY": " http://me:secret@127.0.0.1:3128/", "ALL_PROXY": "socks5h://[::1]:1080",
		"https_proxy": "http://proxy.example:8080", "all_proxy": "::",
	}
	if got := loopbackProxies(func(name string) string { return env[name] }); !slices.Equal(got, []uint16{7890, 3128, 1080}) {
		t.Errorf("got %v", got)
	}
}

func TestStatusOfARealProcess(t *testing.T) {
	program := t.TempDir() + "/a) S 1 2 (b"
	if err := os.Symlink(testenv.Program(t, "sh"), program); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program)
	input, _ := cmd.StdinPipe()
	before := time.Now()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = input.Close(); _ = cmd.Wait() }()
	child, self := process(cmd.Process.Pid), process(os.Getpid())
	status := child.status()
	if started := status.started(); status.parent != self || started.Before(before) || time.Until(started) > Tick {
		t.Errorf("got %+v, started %v after the call", status, started.Sub(before))
	}
	if user, ok := child.user(); !ok || int(user) != os.Geteuid() || !slices.Contains(self.children(), child) {
		t.Errorf("user %d, %v; children %v", user, ok, self.children())
	}
}

func FuzzParseStatus(f *testing.F) {
	f.Add("a) S 1 (")
	f.Fuzz(func(t *testing.T, name string) {
		parseStatus(name)
		if got := parseStatus("9 (" + name + ") S 5 9 7" + strings.Repeat(" 0", 15) + " 1234 0\n"); got != (status{5, 7, 1234}) {
			t.Errorf("got %+v", got)
		}
	})
}
