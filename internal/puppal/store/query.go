package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal"
)

// In the queries of [Records], $1 is the household and the arguments follow it.

// ErrNotFound is the refusal for a record that does not exist in the household.
var ErrNotFound = puppal.NotFound.Refuse("", "That does not exist, or has been deleted.", "该记录不存在或已被删除。")

// all decodes the JSON in each row's only column.
func all[T any](ctx context.Context, r Records, query string, args ...any) ([]T, error) {
	records := []T{}
	var data []byte
	err := scan(ctx, r.db, query, r.with(args), []any{&data}, func() error {
		var record T
		err := json.Unmarshal(data, &record)
		records = append(records, record)
		return err
	})
	return records, err
}

// one is [all] for a query of at most one row.
func one[T any](ctx context.Context, r Records, query string, args ...any) (record T, err error) {
	records, err := all[T](ctx, r, query, args...)
	if err != nil {
		return record, err
	}
	if len(records) == 0 {
		return record, ErrNotFound
	}
	return records[0], nil
}

// number returns the result of a query for one integer, or 0 if there is no row.
func (r Records) number(ctx context.Context, query string, args ...any) (n int64, err error) {
	err = scan(ctx, r.db, query, r.with(args), []any{&n}, func() error { return nil })
	return n, err
}

// Owned is a record and its household.
type Owned[T any] struct {
	Household string
	Record    T
}

// across is [all] for a query of every household, whose rows are a household and a record.
func across[T any](ctx context.Context, s *Store, query string, args ...any) (records []Owned[T], err error) {
	var household string
	var data []byte
	err = scan(ctx, s.reader, query, args, []any{&household, &data}, func() error {
		owned := Owned[T]{Household: household}
		err := json.Unmarshal(data, &owned.Record)
		records = append(records, owned)
		return err
	})
	return records, err
}

// anywhere is [across] for a query of at most one row.
func anywhere[T any](ctx context.Context, s *Store, query string, args ...any) (Owned[T], error) {
	records, err := across[T](ctx, s, query, args...)
	if err != nil {
		return Owned[T]{}, err
	}
	if len(records) == 0 {
		return Owned[T]{}, ErrNotFound
	}
	return records[0], nil
}

// scan calls each after reading each row into columns.
func scan(ctx context.Context, db querier, query string, args, columns []any, each func() error) error {
	rows, err := db.QueryContext(ctx, query, bind(args)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := each(); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (r Records) with(args []any) []any { return append([]any{r.HouseholdID}, args...) }

func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.db.ExecContext(ctx, query, bind(tx.with(args))...)
	return err
}

// columns are values by column name.
type columns map[string]any

// put inserts the household's row that has key, or replaces the rest of it.
func (tx *Tx) put(ctx context.Context, table string, key, rest columns) error {
	keys, others := slices.Sorted(maps.Keys(key)), slices.Sorted(maps.Keys(rest))
	var args []any
	var marks, updates []string
	for _, name := range keys {
		args = append(args, key[name])
	}
	for _, name := range others {
		args, updates = append(args, rest[name]), append(updates, name+" = excluded."+name)
	}
	for i := range args {
		marks = append(marks, fmt.Sprint("$", i+2))
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	return tx.exec(ctx, fmt.Sprintf(`INSERT INTO %s (household_id, %s, %s) VALUES ($1, %s) ON CONFLICT (household_id, %[2]s) DO UPDATE SET %[5]s`,
		table, list(keys), list(others), list(marks), list(updates)), args...)
}

// A filter builds a WHERE clause from the conditions that apply.
type filter struct {
	where string
	args  []any
}

// and adds a condition, in which each ? is one of args, if it applies.
func (f *filter) and(applies bool, condition string, args ...any) {
	if !applies {
		return
	}
	for _, arg := range args {
		f.args = append(f.args, arg)
		condition = strings.Replace(condition, "?", fmt.Sprint("$", len(f.args)+1), 1)
	}
	f.where += " AND " + condition
}

// A document is a record, stored as JSON.
type document struct{ record any }

func (d document) Value() (driver.Value, error) {
	data, err := json.Marshal(d.record)
	return string(data), err
}

// nullable returns NULL for a zero value.
func nullable[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

// bind converts arguments to what both databases store alike.
func bind(args []any) []any {
	bound := make([]any, len(args))
	for i, arg := range args {
		if t, ok := arg.(time.Time); ok {
			arg = t.UnixMilli()
		}
		switch value := reflect.ValueOf(arg); value.Kind() {
		case reflect.String: // PostgreSQL fails on a NUL or broken UTF-8, which should merely match nothing
			arg = strings.ReplaceAll(strings.ToValidUTF8(value.String(), "\uFFFD"), "\x00", "\uFFFD")
		case reflect.Int:
			arg = value.Int()
		case reflect.Bool:
			if arg = int64(0); value.Bool() {
				arg = int64(1)
			}
		}
		bound[i] = arg
	}
	return bound
}

// A Cursor is where a page of records, newest first, left off. The zero value is the start.
type Cursor struct {
	At time.Time
	ID string
}

// String returns the cursor as text that is safe in a URL.
func (c Cursor) String() string { return fmt.Sprint(c.At.UnixMilli(), "-", c.ID) }

// ParseCursor reads what [Cursor.String] wrote. No text is the start.
func ParseCursor(text string) (cursor Cursor, err error) {
	if text == "" {
		return cursor, nil
	}
	var millis int64
	if _, err := fmt.Sscanf(text, "%d-%s", &millis, &cursor.ID); err != nil {
		return cursor, puppal.Invalid.Refuse("cursor", "That is not a page's cursor. Start again from the first page.", "分页游标无效，请从第一页重新开始。")
	}
	cursor.At = time.UnixMilli(millis)
	return cursor, nil
}
