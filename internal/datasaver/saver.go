package datasaver

import (
	"context"
	"errors"
	"sync"
	"time"

	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/link"
	"satchel/internal/datasaver/meter"
	"satchel/internal/tool"
)

// Settings are the user's choices for the data saver.
type Settings struct {
	budget.Settings
	TrustedHosts string `arg:"trusted_hosts" help:"Hosts on a private network that a forecast may contact, as host or host:port, separated by commas."`
}

// A Store is where the user's settings are kept.
type Store interface {
	// Load is quick, and gives usable settings even with an error.
	Load() (Settings, error)
	// Set changes one. Empty text restores its default.
	Set(name, text string) error
	// Sync settles any difference with other places that show the settings.
	Sync() error
	// Originals returns the ledgers that the data-saver plugin has left.
	Originals() []string
}

// A Saver is the data saver as one host has it. It is safe for concurrent use.
type Saver struct {
	// Host names the agent program in the ledger's rows.
	Host     string
	Store    Store
	Ledger   *ledger.Ledger
	CacheDir string // empty for none
	// Meter is set in a process that outlives the host's calls.
	Meter *meter.Meter

	// The system: [time.Now], [meter.Read] and [link.Metered].
	Now      func() time.Time
	Counters func() (meter.Snapshot, error)
	Link     func(context.Context) link.Answer

	imported  sync.Once
	importErr error
}

// Current returns the settings with every change taken over, and sees to it
// that the ledger is complete. They are usable even with an error.
func (s *Saver) Current() (Settings, error) {
	s.imported.Do(func() {
		for _, path := range s.Store.Originals() {
			s.importErr = errors.Join(s.importErr, s.Ledger.Import(path, s.Now()))
		}
	})
	if s.Ledger.Behind() != nil {
		_ = s.Ledger.Update(ledger.Briefly, s.Now(), s.Ledger.CatchUp) // the trouble shows when the budget is read
	}
	syncErr := s.Store.Sync()
	settings, err := s.Store.Load()
	if err != nil {
		return settings, err
	}
	return settings, errors.Join(syncErr, s.importErr)
}

// Free reports whether traffic costs nothing just now, so that it is neither
// gated nor charged.
func (s *Saver) Free(ctx context.Context, settings Settings) bool {
	return settings.Paused(s.Now()) || settings.MeteredOnly && s.Link(ctx) == link.No
}

// Standing returns the budgets. With an error, they are as if nothing had been used.
func (s *Saver) Standing(settings Settings) (budget.Standing, error) {
	var account budget.Account
	now := s.Now()
	err := s.Ledger.View(now, func(tx *ledger.Tx) { account = tx.Account(settings.Settings, "") })
	return budget.Assess(settings.Settings, account, now), err
}

// Record adds traffic that satchel counted itself, and keeps it from being
// charged again to a call that is running.
func (s *Saver) Record(ctx context.Context, settings Settings, row ledger.Row) error {
	row.Host, row.Method, row.Charged = s.Host, ledger.Counted, !s.Free(ctx, settings)
	err := s.Ledger.Update(ledger.Briefly, s.Now(), func(tx *ledger.Tx) {
		tx.Meter(s.Counters, func(running *ledger.Running) { running.Claim("", row.Traffic) })
		tx.Add(row)
	})
	if err != nil {
		s.Ledger.Keep(row, s.Now())
	}
	return err
}

// Troubles puts each error and its fix in a sentence.
func Troubles(errs ...error) (sentences []string) {
	for _, err := range errs {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			sentences = append(sentences, Troubles(joined.Unwrap()...)...)
		} else if err != nil {
			refusal := tool.AsRefusal(err)
			sentences = append(sentences, refusal.Problem+"; "+refusal.Fix)
		}
	}
	return sentences
}
