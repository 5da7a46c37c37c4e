package host

import (
	"time"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/link"
	"satchel/internal/datasaver/meter"
	"satchel/internal/host/hermeshome"
	"satchel/internal/settings"
	"satchel/internal/tool"
)

// NewSaver returns the data saver of the named host. It touches nothing until
// it is used; close its ledger when done.
func NewSaver(name string) *datasaver.Saver {
	home, _ := settings.Home() // without one, the ledger says so
	return &datasaver.Saver{
		Host: name, Store: Store{}, Ledger: ledger.New(home), CacheDir: settings.CacheDir("lookups"),
		Now: time.Now, Counters: meter.Read, Link: link.Metered,
	}
}

// Store is the user's settings, kept in step with those that Hermes shows.
type Store struct{}

// Load returns the data saver's settings.
func (Store) Load() (datasaver.Settings, error) { return settings.Load[datasaver.Settings]() }

// Set changes any setting. An earlier change in Hermes is taken over first, so that it cannot win.
func (s Store) Set(name, text string) error {
	_ = s.Sync() // whoever shows the result reports this
	return set(name, text)
}

func set(name, text string) error {
	p, _ := tool.ParamsOf[Settings]().Find(name)
	return settings.Set[Settings](p, text)
}

// Sync exchanges changes with Hermes's profiles.
func (Store) Sync() error { return hermeshome.Sync(set) }

// Originals returns the ledgers of the data-saver plugin.
func (Store) Originals() []string { return hermeshome.Originals() }
