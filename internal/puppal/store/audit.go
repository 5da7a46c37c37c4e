package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"satchel/internal/puppal"
)

// A Census counts what an installation holds.
type Census struct {
	Households int `json:"households"`
	Members    int `json:"members"`
	Pets       int `json:"pets"`
	CheckIns   int `json:"check_ins"`
	Photos     int `json:"photos"`
}

// Census counts every household's records.
func (s *Store) Census(ctx context.Context) (c Census, err error) {
	err = scan(ctx, s.reader, `SELECT (SELECT count(*) FROM households), (SELECT count(*) FROM users), (SELECT count(*) FROM pets),
		count(*), count(upload_sha256) FROM check_ins`, nil, []any{&c.Households, &c.Members, &c.Pets, &c.CheckIns, &c.Photos}, func() error { return nil })
	return c, err
}

// CountCheckIns returns how many check-ins a pet has, and how many of them have a photo.
func (r Records) CountCheckIns(ctx context.Context, petID string) (all, photos int, err error) {
	err = scan(ctx, r.db, `SELECT count(*), count(upload_sha256) FROM check_ins WHERE household_id = $1 AND pet_id = $2`,
		r.with([]any{petID}), []any{&all, &photos}, func() error { return nil })
	return all, photos, err
}

// Format returns the version of the database's tables.
func (s *Store) Format(ctx context.Context) (int, error) {
	return count(ctx, s.reader, `SELECT max(version_id) FROM goose_db_version`)
}

// WithPhotos yields every household's check-ins that have a photo. It reads a page
// at a time, and stops after an error.
func (s *Store) WithPhotos(ctx context.Context) iter.Seq2[Owned[puppal.CheckIn], error] {
	const pageSize = 200
	return func(yield func(Owned[puppal.CheckIn], error) bool) {
		for last := (Owned[puppal.CheckIn]{}); ; {
			page, err := across[puppal.CheckIn](ctx, s, `SELECT household_id, data FROM check_ins
				WHERE (household_id, id) > ($1, $2) AND upload_sha256 IS NOT NULL ORDER BY household_id, id`+limit(pageSize), last.Household, last.Record.ID)
			if err != nil {
				yield(last, err)
				return
			}
			for _, last = range page {
				if !yield(last, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// IsCorrupt reports whether an error says that a SQLite file is damaged.
func IsCorrupt(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && (e.Code()&0xff == sqlite3.SQLITE_CORRUPT || e.Code()&0xff == sqlite3.SQLITE_NOTADB)
}

// Audit reads the whole database and describes the damage in it, if there is any.
// Every record must be JSON. On SQLite the pages, indexes and references are checked too.
func (s *Store) Audit(ctx context.Context) (damage []string, err error) {
	catalog := `SELECT table_name FROM information_schema.columns WHERE table_schema = current_schema() AND column_name = 'data'`
	if s.Postgres == "" {
		catalog = `SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'data'`
		damage, err = s.texts(ctx, `SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'
			UNION ALL SELECT DISTINCT "table" || ' has rows that refer to missing ' || parent FROM pragma_foreign_key_check`)
		if IsCorrupt(err) {
			return append(damage, err.Error()), nil
		}
		if err != nil || len(damage) > 0 {
			return damage, err
		}
	}
	tables, err := s.texts(ctx, catalog)
	for _, name := range tables {
		var data []byte
		broken := 0
		err := scan(ctx, s.reader, `SELECT data FROM "`+name+`"`, nil, []any{&data}, func() error {
			if !json.Valid(data) {
				broken++
			}
			return nil
		})
		if err != nil {
			return damage, fmt.Errorf("reading %s: %w", name, err)
		}
		if broken > 0 {
			damage = append(damage, fmt.Sprintf("%s has records that cannot be read: %d", name, broken))
		}
	}
	return damage, err
}

func (s *Store) texts(ctx context.Context, query string) (texts []string, err error) {
	var text string
	err = scan(ctx, s.reader, query, nil, []any{&text}, func() error {
		texts = append(texts, text)
		return nil
	})
	return texts, err
}
