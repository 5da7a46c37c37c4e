package ledger

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"satchel/internal/publish"
)

// maxWaiting bounds the rows that wait for a ledger which nobody mends.
const maxWaiting = 10_000

// A waitingRow is the file of a row that could not be written.
type waitingRow struct {
	Version int `json:"version"`
	Row
}

func (l *Ledger) waitingRoom() string { return filepath.Join(l.Dir(), "ledger-waiting") }

// Keep saves a row that [Ledger.Update] could not, until [Ledger.CatchUp] can.
func (l *Ledger) Keep(r Row, now time.Time) {
	if filepath.IsAbs(l.path) && len(l.Behind()) < maxWaiting && os.MkdirAll(l.waitingRoom(), 0o700) == nil {
		text, _ := json.Marshal(waitingRow{formatVersion, r.endedAt(now)})
		_ = publish.WriteFile(filepath.Join(l.waitingRoom(), rand.Text()+".json"), text, 0o600) // the ledger's own error is reported
	}
}

// CatchUp adds the rows that are waiting, and once a day rolls up old ones.
func (l *Ledger) CatchUp(tx *Tx) {
	for _, path := range l.Behind() {
		var r waitingRow
		if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &r) != nil || r.Version != formatVersion {
			continue
		}
		if tx.absorb(filepath.Base(path)) {
			tx.insert(r.Row)
		}
		tx.spent = append(tx.spent, path)
	}
	if tx.FirstToday("roll-up") {
		tx.rollUp()
	}
}

// Behind returns the files of the rows that are waiting.
func (l *Ledger) Behind() (paths []string) {
	entries, _ := os.ReadDir(l.waitingRoom())
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".json" && name[0] != '.' {
			paths = append(paths, filepath.Join(l.waitingRoom(), name))
		}
	}
	return paths
}

// absorb reports whether the named file is new to the ledger, which from now on it is not.
func (tx *Tx) absorb(file string) bool {
	return tx.exec("INSERT OR IGNORE INTO absorbed VALUES (?)", file) > 0
}

// Import copies the usage in a data.db of the data-saver plugin, unless that has
// been done. It only reads that file, and takes all of its rows or none.
func (l *Ledger) Import(path string, now time.Time) error {
	var done bool
	if l.View(now, func(tx *Tx) { done = tx.scan("SELECT 1 FROM absorbed WHERE file = ?", []any{path}, new(int)) }) != nil || done {
		return nil // the ledger's own trouble is reported by whatever uses it
	}
	rows, err := readOriginal(path)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", path, err)
	}
	return l.Update(Patiently, now, func(tx *Tx) {
		if !tx.absorb(path) {
			return
		}
		for _, r := range rows {
			tx.insert(r)
		}
		tx.rollUp()
	})
}

func readOriginal(path string) (rows []Row, err error) {
	db, err := sql.Open("sqlite", address(path, "mode=ro&_pragma=busy_timeout(1000)"))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	original, r, at := &Tx{conn: conn}, Row{Host: "hermes", Method: Imported, Charged: true}, int64(0)
	for range original.each(`SELECT CAST(ts AS INTEGER), day, coalesce(session_id, ''), category, source, coalesce(detail, ''),
		max(CAST(coalesce(rx, 0) AS INTEGER), 0), max(CAST(coalesce(tx, 0) AS INTEGER), 0) FROM usage`, nil,
		&at, &r.Day, &r.Session, &r.Category, &r.Source, &r.Detail, &r.Received, &r.Sent) {
		r.At, r.Detail = time.Unix(at, 0), Excerpt(r.Detail)
		rows = append(rows, r)
	}
	return rows, original.err
}
