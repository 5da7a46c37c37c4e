// Package ledger keeps what the data saver has metered and promised, in one
// SQLite file that all of a user's hosts share.
//
// A ledger that is locked, full, damaged or of a newer version is an error to
// report, and is never replaced. Rows that cannot be written wait beside it.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"satchel/internal/tool"
)

// FileName is the ledger's name in its folder.
const FileName = "ledger.db"

// formatVersion is the user_version that this program writes.
const formatVersion = 1

// Reports read only totals, which the trigger keeps, so their speed does not
// depend on the number of calls.
const schema = `
CREATE TABLE calls (
	id INTEGER PRIMARY KEY, at INTEGER NOT NULL, day TEXT NOT NULL,
	host TEXT NOT NULL, session TEXT NOT NULL, category TEXT NOT NULL, source TEXT NOT NULL, detail TEXT NOT NULL,
	received INTEGER NOT NULL, sent INTEGER NOT NULL, method TEXT NOT NULL, charged INTEGER NOT NULL
) STRICT;
CREATE INDEX calls_by_size ON calls (day, received + sent);
CREATE TABLE totals (
	day TEXT, category TEXT, source TEXT, charged INTEGER,
	received INTEGER NOT NULL, sent INTEGER NOT NULL, calls INTEGER NOT NULL,
	PRIMARY KEY (day, category, source, charged)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER add_to_totals AFTER INSERT ON calls BEGIN
	INSERT INTO totals VALUES (new.day, new.category, new.source, new.charged, new.received, new.sent, 1)
	ON CONFLICT DO UPDATE SET received = received + new.received, sent = sent + new.sent, calls = calls + 1;
END;
CREATE TABLE holds (call TEXT PRIMARY KEY, bytes INTEGER NOT NULL, expires INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE requests (
	subject TEXT PRIMARY KEY, id TEXT NOT NULL UNIQUE, summary TEXT NOT NULL,
	bytes INTEGER NOT NULL, allowed INTEGER NOT NULL, expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE absorbed (file TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
PRAGMA user_version = 1;`

// How long to wait for another writer.
const (
	// Briefly suits metering, which no call should wait for.
	Briefly = time.Second
	// Patiently suits a decision or a user's command.
	Patiently = 5 * time.Second
	// impatience is how long a process stops waiting Briefly once that has failed.
	impatience = time.Minute
)

// A Ledger opens its file when first used, and again after any failure. It is
// safe for concurrent use.
type Ledger struct {
	path string

	mu       sync.Mutex
	db       *sql.DB
	conn     *sql.Conn
	file     fs.FileInfo
	lockedAt time.Time
}

// New returns the ledger in dir, which need not exist. It works only if dir is absolute.
func New(dir string) *Ledger { return &Ledger{path: filepath.Join(dir, FileName)} }

// Dir returns the ledger's folder.
func (l *Ledger) Dir() string { return filepath.Dir(l.path) }

// Close releases the file.
func (l *Ledger) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.close()
}

func (l *Ledger) close() {
	if l.conn != nil {
		_ = l.conn.Close() // what was committed is safe in the log
	}
	if l.db != nil {
		_ = l.db.Close()
	}
	l.db, l.conn = nil, nil
}

// View runs work on an unchanging view, which no writer can hold up.
func (l *Ledger) View(now time.Time, work func(*Tx)) error {
	return l.transact("BEGIN", Briefly, now, work)
}

// Update runs work as the only writer, and keeps all of its changes or none.
func (l *Ledger) Update(wait time.Duration, now time.Time, work func(*Tx)) error {
	return l.transact("BEGIN IMMEDIATE", wait, now, work)
}

func (l *Ledger) transact(begin string, wait time.Duration, now time.Time, work func(*Tx)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait == Briefly && time.Since(l.lockedAt) < impatience {
		wait = 0
	}
	err := l.open(wait)
	if err == nil {
		err = run(l.conn, fmt.Sprintf("PRAGMA busy_timeout = %d; %s", wait.Milliseconds(), begin), now, work)
	}
	if err == nil {
		return nil
	}
	if l.close(); codeOf(err) == sqlite3.SQLITE_BUSY && wait > 0 {
		l.lockedAt = time.Now()
	}
	return l.explain(err)
}

// run checks the version every time, since a newer satchel may have upgraded an open file.
func run(conn *sql.Conn, begin string, now time.Time, work func(*Tx)) error {
	tx := &Tx{conn: conn, now: now}
	if tx.exec(begin); tx.err != nil {
		return tx.err
	}
	committed := false
	defer func() {
		if !committed {
			_, _ = conn.ExecContext(context.Background(), "ROLLBACK") // SQLite may have done it already
		}
	}()
	if tx.version(); tx.err == nil {
		work(tx)
	}
	tx.exec("COMMIT")
	if committed = tx.err == nil; committed {
		for _, path := range tx.spent {
			_ = os.Remove(path) // if it stays, it is known to be absorbed
		}
	}
	return tx.err
}

var errNoFolder = errors.New("there is no folder for it")

type newerVersion int

func (v newerVersion) Error() string { return fmt.Sprintf("it has format version %d", int(v)) }

func (tx *Tx) version() (version int) {
	if tx.scan("PRAGMA user_version", nil, &version); tx.err == nil && version > formatVersion {
		tx.err = newerVersion(version)
	}
	return version
}

// open also notices a file that was moved or deleted since it was opened.
func (l *Ledger) open(wait time.Duration) (err error) {
	if file, err := os.Stat(l.path); l.conn != nil && err == nil && os.SameFile(file, l.file) {
		return nil
	}
	l.close()
	if l.file, err = createPrivate(l.path); err != nil {
		return err
	}
	if l.db, err = sql.Open("sqlite", address(l.path, fmt.Sprintf("_pragma=busy_timeout(%d)", wait.Milliseconds()))); err != nil {
		return err
	}
	if l.conn, err = l.db.Conn(context.Background()); err != nil {
		return err
	}
	// SQLite does not wait for a rival that is also switching a new file to its log.
	for deadline := time.Now().Add(wait); ; time.Sleep(5 * time.Millisecond) {
		if err = prepare(l.conn); codeOf(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

// createPrivate makes the file before SQLite can, which gives its log the same mode.
func createPrivate(path string) (fs.FileInfo, error) {
	if !filepath.IsAbs(path) {
		return nil, errNoFolder
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.Stat(path)
}

func address(path, query string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query}).String()
}

// prepare writes nothing until it knows the file to be new.
func prepare(conn *sql.Conn) error {
	var version, tables int
	tx := &Tx{conn: conn}
	if version = tx.version(); version == 0 {
		tx.scan("SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version", nil, &version, &tables)
	}
	tx.exec("PRAGMA synchronous = NORMAL")
	switch {
	case tx.err != nil || version > 0:
		return tx.err
	case tables > 0:
		return errors.New("it is another program's database")
	}
	if tx.exec("PRAGMA journal_mode = WAL"); tx.err != nil {
		return tx.err
	}
	return run(conn, "BEGIN IMMEDIATE", time.Time{}, func(tx *Tx) {
		if tx.version() == 0 {
			tx.exec(schema)
		}
	})
}

func codeOf(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

func (l *Ledger) explain(err error) error {
	problem := tool.Problemf("cannot use the ledger %s: %v", l.path, err)
	_, newer := errors.AsType[newerVersion](err)
	_, ofFolder := errors.AsType[*fs.PathError](err)
	switch code := codeOf(err); {
	case errors.Is(err, errNoFolder):
		return problem.Fixf("set SATCHEL_HOME to a folder")
	case newer:
		return problem.Fixf("upgrade satchel, which reads up to version %d; the file was left as it is", formatVersion)
	case code == sqlite3.SQLITE_BUSY:
		return problem.Fixf("close the program that is writing to it")
	case ofFolder, code == sqlite3.SQLITE_FULL, code == sqlite3.SQLITE_IOERR, code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN:
		return problem.Fixf("check that folder's permissions and free space")
	default:
		return problem.Fixf("move it away to start a new one; the file was left as it is")
	}
}
