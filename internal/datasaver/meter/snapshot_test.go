package meter

import (
	"math"
	"math/rand/v2"
	"testing"
)

func receiving(boot string, counters map[string]Counter) Snapshot {
	s := Snapshot{Version: snapshotVersion, Boot: boot, Uplinks: map[string]Uplink{}}
	for key, c := range counters {
		s.Uplinks[key] = Uplink{Received: c, Virtual: key == "tunnel"}
	}
	return s
}

func TestSince(t *testing.T) {
	t.Parallel()
	type counters = map[string]Counter
	const gib = 1 << 30
	earlier := receiving("1", counters{"wifi": {3 * gib, 3e6}, "cable": {9 * gib, 9e6}})
	elsewhere, newer := receiving("1", counters{"usb": {gib, 1e6}}), receiving("1", counters{"wifi": {4 * gib, 4e6}})
	elsewhere.Namespace, newer.Version = "another", snapshotVersion+1
	for name, c := range map[string]struct {
		later Snapshot
		want  int64
	}{
		"both grow":           {receiving("1", counters{"wifi": {3*gib + 5, 3e6}, "cable": {9*gib + 7, 9e6}}), 12},
		"one is unplugged":    {receiving("1", counters{"wifi": {3*gib + 5, 3e6}}), 5},
		"one is plugged in":   {receiving("1", counters{"wifi": {3 * gib, 3e6}, "usb": {700, 1}}), 700},
		"a tunnel takes over": {receiving("1", counters{"tunnel": {gib, 1e6}}), 0},
		"wrap":                {receiving("1", counters{"wifi": {100, 4e6}}), gib + 100},
		"reset":               {receiving("1", counters{"wifi": {100, 1}}), 100},
		"too few for a wrap":  {receiving("1", counters{"wifi": {100, 3e6 + 1}}), 100},
		"reset beyond 32 bit": {receiving("1", counters{"cable": {100, 10e6}}), 100},
		"step back":           {receiving("1", counters{"cable": {9*gib - 1500, 9e6 - 1}}), 0},
		"nonsense":            {receiving("1", counters{"cable": {math.MaxUint64, 1}}), 0},
		"reboot":              {receiving("2", counters{"wifi": {4 * gib, 4e6}}), 4 * gib},
		"another namespace":   {elsewhere, 0},
		"another version":     {newer, 0},
		"no snapshot":         {Snapshot{}, 0},
	} {
		if got := c.later.Since(earlier); got != (Traffic{Received: c.want}) {
			t.Errorf("%s: got %+v, want %d received", name, got, c.want)
		}
	}
	if got := earlier.Since(Snapshot{}); got != (Traffic{}) {
		t.Errorf("since no snapshot: %+v", got)
	}
}

func TestWrappingCounterLosesNothing(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var c Counter
	for range 10_000 {
		moved, packet := random.Uint64N(1<<32), 60+random.Uint64N(65_000)
		next := Counter{(c.Bytes + moved) % (1 << 32), c.Packets + moved/packet + 1}
		if got := next.since(c); got != int64(moved) {
			t.Fatalf("from %v to %v: got %d, want %d", c, next, got, moved)
		}
		c = next
	}
}
