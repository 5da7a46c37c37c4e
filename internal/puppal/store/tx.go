package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"satchel/internal/puppal"
)

// Records reads one household's records. A missing one is a [puppal.NotFound] error.
type Records struct {
	HouseholdID string
	db          querier
}

// In returns a household's records.
func (s *Store) In(household string) Records { return Records{household, s.reader} }

// A Tx reads and changes one household's records, all or nothing.
type Tx struct {
	Records
	// Settings is the household as the transaction found it.
	Settings puppal.Household
	tasks    []puppal.Task
}

// Update commits what change does, durably, unless it returns an error.
// Other changes to the household wait meanwhile, so change must be quick.
func (s *Store) Update(ctx context.Context, household string, change func(*Tx) error) error {
	return explainFull(s.update(ctx, household, change))
}

func (s *Store) update(ctx context.Context, household string, change func(*Tx) error) error {
	if s.turn != nil {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// Cancelling a transaction would close its connection, which on SQLite is the only one.
	sqlTx, err := s.Writer.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback() //nolint:errcheck // it fails only after a commit, or with the connection
	tx := &Tx{Records: Records{household, sqlTx}}
	tx.Settings, err = one[puppal.Household](ctx, tx.Records, `UPDATE households SET revision = revision + 1 WHERE id = $1 RETURNING data`)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	if len(tx.tasks) > 0 {
		if err := s.Queue.Enqueue(ctx, sqlTx, tx.tasks); err != nil {
			return err
		}
	}
	return sqlTx.Commit()
}

// Enqueue adds a task of the household to the transaction.
func (tx *Tx) Enqueue(task puppal.Task) {
	task.Household = tx.HouseholdID
	tx.tasks = append(tx.tasks, task)
}

// ErrFull is the refusal for a disk with no room.
var ErrFull = puppal.Full.Refuse("",
	"PupPal's disk is full, so this was not saved. Free some space on the machine that runs it, then try again.",
	"PupPal 的磁盘已满，这次没有保存。请先在运行它的机器上腾出空间，然后重试。")

func explainFull(err error) error {
	const diskFull = "53100"
	if e, ok := errors.AsType[*sqlite.Error](err); ok && (e.Code()&0xff == sqlite3.SQLITE_FULL || e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE) {
		return ErrFull
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == diskFull {
		return ErrFull
	}
	return err
}

type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}
