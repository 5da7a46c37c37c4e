package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"satchel/internal/puppal"
)

// Snapshot copies the records, as they are at one instant, into a new SQLite file,
// and returns that open. Changes go on meanwhile. The job queue is left out.
func (s *Store) Snapshot(ctx context.Context, path string) (_ *Store, err error) {
	snapshot, err := openSQLite(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			snapshot.Close()
		}
	}()
	if err := snapshot.migrate(ctx); err != nil {
		return nil, explainFull(err)
	}
	tables, err := snapshot.tables(ctx)
	if err != nil {
		return nil, err
	}
	var options sql.TxOptions
	if s.Postgres != "" {
		options = sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
	}
	instant, err := s.reader.BeginTx(ctx, &options)
	if err != nil {
		return nil, err
	}
	defer instant.Rollback() //nolint:errcheck // it only read
	if s.Postgres != "" {    // which would otherwise end it while a large table is read back
		if _, err := instant.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
			return nil, err
		}
	}
	return snapshot, explainFull(snapshot.replace(ctx, instant, tables, nil))
}

// Seal closes a snapshot with all of it in its one file. Closing alone would try
// the same, but keep quiet about a full disk.
func (s *Store) Seal(ctx context.Context) error {
	if err := s.reader.Close(); err != nil {
		return err
	}
	var busy, pages, moved int
	err := s.Writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &pages, &moved)
	if err == nil && busy > 0 {
		err = errors.New("the snapshot is in use")
	}
	return errors.Join(explainFull(err), s.Writer.Close())
}

// Replace swaps every record for those of a snapshot, and every queued task for
// some others. It commits only if the records read back the same.
func (s *Store) Replace(ctx context.Context, snapshot *Store, tasks []puppal.Task) error {
	tables, err := snapshot.tables(ctx)
	if err != nil {
		return err
	}
	return explainFull(s.replace(ctx, snapshot.reader, tables, tasks))
}

func (s *Store) replace(ctx context.Context, from querier, tables []table, tasks []puppal.Task) error {
	tx, err := s.Writer.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit, or with the connection
	emptied := tables
	if has, err := s.hasQueue(ctx, tx); err != nil {
		return err
	} else if has {
		emptied = append(slices.Clip(tables), table{name: "river_job"})
	}
	for _, t := range slices.Backward(emptied) {
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+t.name); err != nil {
			return err
		}
	}
	batch := 1
	if s.Postgres != "" { // where each statement is a round trip
		batch = 100
	}
	for _, t := range tables {
		if err := t.copy(ctx, tx, from, batch); err != nil {
			return fmt.Errorf("copying %s: %w", t.name, err)
		}
	}
	if len(tasks) > 0 {
		if err := s.Queue.Enqueue(ctx, tx, tasks); err != nil {
			return err
		}
	}
	return tx.Commit()
}

type table struct {
	name             string
	columns, parents []string
}

// tables returns those of a SQLite database that the migrations made, each after
// any that it refers to. So whatever a migration adds is copied.
func (s *Store) tables(ctx context.Context) (ordered []table, err error) {
	var name, columns, parents string
	var left []table
	err = scan(ctx, s.reader, `SELECT t.name,
			(SELECT group_concat('"' || name || '"') FROM pragma_table_info(t.name)),
			(SELECT coalesce(group_concat("table"), '') FROM pragma_foreign_key_list(t.name) WHERE "table" <> t.name)
		FROM sqlite_schema t WHERE type = 'table' AND NOT (t.name GLOB 'sqlite_*' OR t.name GLOB 'goose_*' OR t.name GLOB 'river_*')`,
		nil, []any{&name, &columns, &parents}, func() error {
			left = append(left, table{name, strings.Split(columns, ","), strings.Split(parents, ",")})
			return nil
		})
	for err == nil && len(left) > 0 {
		i := slices.IndexFunc(left, func(t table) bool {
			return !slices.ContainsFunc(left, func(other table) bool { return slices.Contains(t.parents, other.name) })
		})
		if i < 0 {
			return nil, errors.New("the tables refer to each other in a circle")
		}
		ordered = append(ordered, left[i])
		left = slices.Delete(left, i, i+1)
	}
	return ordered, err
}

var rowSeed = maphash.MakeSeed()

// read yields every row, and returns a sum of them that does not depend on their order.
func (t table) read(ctx context.Context, db querier, each func(row []any) error) (sum uint64, err error) {
	row, columns := make([]any, len(t.columns)), make([]any, len(t.columns))
	for i := range row {
		columns[i] = &row[i]
	}
	var text []byte
	err = scan(ctx, db, `SELECT `+strings.Join(t.columns, ", ")+` FROM `+t.name, nil, columns, func() error {
		text = text[:0]
		for _, value := range row {
			text = fmt.Appendf(text, "%T %[1]v\x00", value)
		}
		sum += maphash.Bytes(rowSeed, text)
		return each(row)
	})
	return sum, err
}

func (t table) copy(ctx context.Context, to *sql.Tx, from querier, batch int) error {
	insert, err := to.PrepareContext(ctx, t.insert(batch))
	if err != nil {
		return err
	}
	defer insert.Close()
	var args []any
	sent, err := t.read(ctx, from, func(row []any) error {
		if args = append(args, row...); len(args) < batch*len(row) {
			return nil
		}
		_, err := insert.ExecContext(ctx, args...)
		args = args[:0]
		return err
	})
	if err == nil && len(args) > 0 {
		_, err = to.ExecContext(ctx, t.insert(len(args)/len(t.columns)), args...)
	}
	if err != nil {
		return err
	}
	arrived, err := t.read(ctx, to, func([]any) error { return nil })
	if err == nil && arrived != sent {
		err = errors.New("the rows read back are not those written")
	}
	return err
}

func (t table) insert(rows int) string {
	tuples := make([]string, rows)
	for i := range tuples {
		marks := make([]string, len(t.columns))
		for j := range marks {
			marks[j] = fmt.Sprint("$", i*len(marks)+j+1)
		}
		tuples[i] = "(" + strings.Join(marks, ", ") + ")"
	}
	return `INSERT INTO ` + t.name + ` (` + strings.Join(t.columns, ", ") + `) VALUES ` + strings.Join(tuples, ", ")
}
