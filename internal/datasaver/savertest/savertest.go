// Package savertest gives tests a data saver whose clock, counters and link they move.
package savertest

import (
	"context"
	"sync"
	"testing"
	"time"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/link"
	"satchel/internal/datasaver/meter"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// A World is all that is around a saver. Its fields may change between calls.
type World struct {
	Dir  string
	Time time.Time
	// Received is the machine's counter.
	Received units.Data
	Link     link.Answer

	tb       testing.TB
	mu       sync.Mutex
	settings tool.Args
}

// New returns a world at noon, with the default settings but for some names and values.
func New(tb testing.TB, settings ...string) *World {
	w := &World{tb: tb, Dir: tb.TempDir(), Time: time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC), settings: tool.Args{}}
	for ; len(settings) > 0; settings = settings[2:] {
		tool.Set(w.settings, settings[0], settings[1])
	}
	return w
}

// Saver returns the saver of one more process.
func (w *World) Saver() *datasaver.Saver {
	l := ledger.New(w.Dir)
	w.tb.Cleanup(l.Close)
	return &datasaver.Saver{
		Host: "test", Store: w, Ledger: l,
		Now:  func() time.Time { return w.Time },
		Link: func(context.Context) link.Answer { return w.Link },
		Counters: func() (meter.Snapshot, error) {
			return meter.Snapshot{Version: 1, Uplinks: map[string]meter.Uplink{"a": {Received: meter.Counter{Bytes: uint64(w.Received)}}}}, nil
		},
	}
}

// Spend adds a row at the current time.
func (w *World) Spend(category ledger.Category, detail string, size units.Data) {
	w.tb.Helper()
	settings, _ := w.Load()
	row := ledger.Row{Category: category, Source: "spender", Detail: detail, Traffic: meter.Traffic{Received: int64(size)}}
	if err := w.Saver().Record(w.tb.Context(), settings, row); err != nil {
		w.tb.Fatal(err)
	}
}

// Load is part of [datasaver.Store].
func (w *World) Load() (s datasaver.Settings, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err = tool.ParamsOf[datasaver.Settings]().Bind(w.settings, "", &s)
	return s, err
}

// Set is part of [datasaver.Store].
func (w *World) Set(name, text string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	tool.Set(w.settings, name, text)
	return nil
}

// Sync is part of [datasaver.Store].
func (*World) Sync() error { return nil }

// Originals is part of [datasaver.Store].
func (*World) Originals() []string { return nil }
