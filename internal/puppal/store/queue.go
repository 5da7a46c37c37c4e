package store

import (
	"context"

	"satchel/internal/puppal"
)

// AwaitNothing takes a pet's check-ins out of [Records.Unfinished], until each is next stored.
func (tx *Tx) AwaitNothing(ctx context.Context, petID string) error {
	return tx.exec(ctx, `UPDATE check_ins SET awaits = NULL WHERE household_id = $1 AND pet_id = $2 AND awaits IS NOT NULL`, petID)
}

// DropTasks takes out of the job queue, as part of the transaction that has deleted
// a pet, the tasks that name it or whose record went with it.
func (s *Store) DropTasks(ctx context.Context, tx *Tx, petID string) error {
	if has, err := s.hasQueue(ctx, tx.db); !has {
		return err
	}
	return tx.exec(ctx, `DELETE FROM river_job WHERE args ->> 'household' = $1 AND (args ->> 'pet' = $2
		OR args ->> 'kind' IN ($3, $4, $5) AND NOT EXISTS (SELECT 1 FROM check_ins WHERE household_id = $1 AND id = args ->> 'id')
		OR args ->> 'kind' = $6 AND NOT EXISTS (SELECT 1 FROM deliveries WHERE household_id = $1 AND id = args ->> 'id'))`,
		petID, puppal.DevelopPhoto, puppal.ObservePhoto, puppal.ReadNote, puppal.Deliver)
}

// Served reports whether a node is running on a PostgreSQL database, or was until
// it was killed a few seconds ago: one of them always leads the queue.
func (s *Store) Served(ctx context.Context) (bool, error) {
	if has, err := s.hasQueue(ctx, s.reader); !has || s.Postgres == "" {
		return false, err
	}
	leaders, err := count(ctx, s.reader, `SELECT count(*) FROM river_leader WHERE expires_at > now()`)
	return leaders > 0, err
}

// hasQueue reports whether package jobs has made its tables, which a snapshot lacks.
func (s *Store) hasQueue(ctx context.Context, db querier) (bool, error) {
	query := `SELECT count(*) FROM sqlite_schema WHERE name = 'river_job'`
	if s.Postgres != "" {
		query = `SELECT count(to_regclass('river_job'))`
	}
	n, err := count(ctx, db, query)
	return n > 0, err
}

func count(ctx context.Context, db querier, query string) (n int, err error) {
	err = scan(ctx, db, query, nil, []any{&n}, func() error { return nil })
	return n, err
}
