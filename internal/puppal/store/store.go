// Package store keeps PupPal's records, in SQLite or PostgreSQL, with one set of SQL.
//
// [Store.In] reads one household's records and [Store.Update] changes them. Both
// put the household into every query, so another's record is simply not found.
// Changes to one household are serial, on any number of nodes.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"satchel/internal/puppal"
)

//go:embed migrations/*.sql
var migrations embed.FS

// A Store is a database. It is safe for concurrent use.
type Store struct {
	// Writer is for the job queue, which shares it. On SQLite it is one connection,
	// so using it while a transaction is open would wait for ever.
	Writer *sql.DB
	reader *sql.DB
	// turn, on SQLite, serves changes in order. The pool picks a waiter at random,
	// which under load leaves some waiting many times as long as the rest.
	turn chan struct{}
	// Postgres is the server's URL, or empty on SQLite.
	Postgres string
	// Queue takes the tasks of each transaction. Set it before the first that has any.
	Queue Queue
}

// A Queue stores tasks as part of a transaction.
type Queue interface {
	Enqueue(ctx context.Context, tx *sql.Tx, tasks []puppal.Task) error
}

// IsPostgres reports whether a location is a PostgreSQL URL rather than a file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open opens a SQLite file or a PostgreSQL URL, making and migrating the tables
// if need be. It refuses a database that a newer version has written, with a [*NewerError].
func Open(ctx context.Context, location string) (*Store, error) {
	open := openSQLite
	if IsPostgres(location) {
		open = openPostgres
	}
	s, err := open(location)
	if err != nil {
		return nil, err
	}
	if err := s.Exclusively(ctx, func() error { return s.migrate(ctx) }); err != nil {
		s.Close()
		if errors.Is(explainFull(err), ErrFull) {
			return nil, errors.New("the database's disk is full; free some space on it, and try again")
		}
		return nil, err
	}
	return s, nil
}

func openSQLite(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite gives its side files the mode of this one. It must not be opened if it
	// exists: closing any descriptor drops every lock that this process has on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	common := address.String() + "?_pragma=busy_timeout(30000)&_pragma=foreign_keys(1)"
	writer := sql.OpenDB(sqliteAddress(common + "&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(FAST)&_txlock=immediate"))
	reader := sql.OpenDB(sqliteAddress(common + "&_pragma=query_only(1)"))
	writer.SetMaxOpenConns(1)
	reader.SetMaxOpenConns(4)
	reader.SetMaxIdleConns(4)
	reader.SetConnMaxIdleTime(time.Minute)
	return &Store{Writer: writer, reader: reader, turn: make(chan struct{}, 1)}, nil
}

func openPostgres(address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil { // its text may quote the password
		return nil, errors.New("the database's URL cannot be read; write it as postgres://user:password@host:5432/name")
	}
	// A node that hangs while it holds a household's lock must not stop the others for long.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "30s"
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)
	db.SetConnMaxIdleTime(5 * time.Minute)
	return &Store{Writer: db, reader: db, Postgres: address}, nil
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.Writer.Close()) }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	var n int
	return s.reader.QueryRowContext(ctx, `SELECT count(*) FROM installation`).Scan(&n)
}

// Exclusively runs a migration while no other node runs one.
func (s *Store) Exclusively(ctx context.Context, migrate func() error) error {
	if s.Postgres == "" {
		return migrate()
	}
	conn, err := pgx.Connect(ctx, s.Postgres)
	if err != nil {
		return fmt.Errorf("cannot reach the database: %w", err)
	}
	defer conn.Close(ctx) // which unlocks
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('puppal migration'))`); err != nil {
		return err
	}
	return migrate()
}

// A NewerError means that a later version of PupPal wrote the data, which was left alone.
type NewerError struct{ Found, Known int64 }

func (e *NewerError) Error() string {
	return fmt.Sprintf("the data is in format %d, and this puppal knows only up to %d; nothing was changed; install the newer puppal", e.Found, e.Known)
}

func (s *Store) migrate(ctx context.Context) error {
	dialect := goose.DialectSQLite3
	if s.Postgres != "" {
		dialect = goose.DialectPostgres
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.Writer, files)
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("cannot read the database: %w", err)
	}
	if found > known {
		return &NewerError{found, known}
	}
	_, err = provider.Up(ctx)
	return err
}
