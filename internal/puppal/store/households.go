package store

import (
	"context"
	"time"

	"satchel/internal/puppal"
)

// AddHousehold stores a household, unless its ID is taken.
func (s *Store) AddHousehold(ctx context.Context, h puppal.Household) error {
	_, err := s.Writer.ExecContext(ctx, `INSERT INTO households (id, revision, data) VALUES ($1, 0, $2) ON CONFLICT DO NOTHING`, h.ID, document{h})
	return explainFull(err)
}

// Households returns every household.
func (s *Store) Households(ctx context.Context) ([]Owned[puppal.Household], error) {
	return across[puppal.Household](ctx, s, `SELECT id, data FROM households ORDER BY id`)
}

// Household returns the household itself.
func (r Records) Household(ctx context.Context) (puppal.Household, error) {
	return one[puppal.Household](ctx, r, `SELECT data FROM households WHERE id = $1`)
}

// Revision returns a number that grows with every change to the household, on any node.
func (r Records) Revision(ctx context.Context) (int64, error) {
	return r.number(ctx, `SELECT revision FROM households WHERE id = $1`)
}

// PutSettings stores the transaction's Settings.
func (tx *Tx) PutSettings(ctx context.Context) error {
	return tx.exec(ctx, `UPDATE households SET data = $2 WHERE id = $1`, document{tx.Settings})
}

// Fact returns something noted about the whole installation, or "".
func (s *Store) Fact(ctx context.Context, name string) (value string, err error) {
	err = scan(ctx, s.reader, `SELECT value FROM installation WHERE name = $1`, []any{name}, []any{&value}, func() error { return nil })
	return value, err
}

// SetFact notes something about the whole installation.
func (s *Store) SetFact(ctx context.Context, name, value string) error {
	_, err := s.Writer.ExecContext(ctx, `INSERT INTO installation (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
	return err
}

// SettleFact notes a value unless there is one, and returns the one that stands.
func (s *Store) SettleFact(ctx context.Context, name, value string) (string, error) {
	if _, err := s.Writer.ExecContext(ctx, `INSERT INTO installation (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, value); err != nil {
		return "", err
	}
	return s.Fact(ctx, name)
}

// CountUse counts one use of something that is limited, and returns how many
// there have been in the window that the first of them opened.
func (s *Store) CountUse(ctx context.Context, name string, now time.Time, window time.Duration) (uses int, err error) {
	err = scan(ctx, s.Writer, `INSERT INTO rate_limits (name, uses, expires_at) VALUES ($1, 1, $3)
		ON CONFLICT (name) DO UPDATE SET
			uses = CASE WHEN rate_limits.expires_at > $2 THEN rate_limits.uses + 1 ELSE 1 END,
			expires_at = CASE WHEN rate_limits.expires_at > $2 THEN rate_limits.expires_at ELSE $3 END
		RETURNING uses`, []any{name, now, now.Add(window)}, []any{&uses}, func() error { return nil })
	return uses, explainFull(err)
}

// ForgetUses ends the window of something that is limited.
func (s *Store) ForgetUses(ctx context.Context, name string) error {
	_, err := s.Writer.ExecContext(ctx, `DELETE FROM rate_limits WHERE name = $1`, name)
	return err
}

// DeleteExpired deletes the credentials and rate limits that have run out.
func (s *Store) DeleteExpired(ctx context.Context, now time.Time) error {
	for _, query := range []string{`DELETE FROM rate_limits WHERE expires_at <= $1`, `DELETE FROM credentials WHERE expires_at <= $1`} {
		if _, err := s.Writer.ExecContext(ctx, query, now.UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}
