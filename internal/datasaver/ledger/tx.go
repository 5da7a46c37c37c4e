package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"iter"
	"time"

	"satchel/internal/datasaver/budget"
)

// A Tx is one transaction. After its first failure its methods do nothing and
// return zero values, and [Ledger.View] or [Ledger.Update] reports that failure.
type Tx struct {
	conn *sql.Conn
	now  time.Time
	err  error
	// spent are files to remove once the transaction is committed.
	spent []string
}

func (tx *Tx) today() budget.Day { return budget.DayOf(tx.now) }

func (tx *Tx) exec(statement string, args ...any) (changed int64) {
	if tx.err != nil {
		return 0
	}
	var result sql.Result
	if result, tx.err = tx.conn.ExecContext(context.Background(), statement, args...); tx.err == nil {
		changed, tx.err = result.RowsAffected()
	}
	return changed
}

// each scans one row after another into fields.
func (tx *Tx) each(query string, args []any, fields ...any) iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		if tx.err != nil {
			return
		}
		rows, err := tx.conn.QueryContext(context.Background(), query, args...)
		if tx.err = err; err != nil {
			return
		}
		defer rows.Close()
		for rows.Next() {
			if tx.err = rows.Scan(fields...); tx.err != nil || !yield(struct{}{}) {
				return
			}
		}
		tx.err = rows.Err()
	}
}

// scan reads the first row, if there is one.
func (tx *Tx) scan(query string, args []any, fields ...any) (found bool) {
	for range tx.each(query, args, fields...) {
		return true
	}
	return false
}

// load leaves into as it is if nothing was stored under that name.
func (tx *Tx) load(name string, into any) {
	var text []byte
	if tx.scan("SELECT value FROM state WHERE name = ?", []any{name}, &text) {
		tx.err = json.Unmarshal(text, into)
	}
}

func (tx *Tx) store(name string, value any) {
	text, _ := json.Marshal(value) // ours are plain values
	tx.exec("REPLACE INTO state VALUES (?, ?)", name, string(text))
}

// FirstToday reports whether this is the day's first call with that name.
func (tx *Tx) FirstToday(name string) bool {
	var last budget.Day
	if tx.load("last "+name, &last); last == tx.today() {
		return false
	}
	tx.store("last "+name, tx.today())
	return true
}
