package ledger

import (
	"crypto/rand"
	"strings"
	"time"

	"satchel/internal/units"
)

// requestLife is how long a request can be allowed, and then how long it can be used.
const requestLife = 24 * time.Hour

// Hold sets bytes aside for a call. It is a lease, because a denial or a crash
// may never release it.
func (tx *Tx) Hold(call string, bytes units.Data, lease time.Duration) {
	if bytes > 0 {
		tx.exec("REPLACE INTO holds VALUES (?, ?, ?)", call, bytes, tx.now.Add(lease).Unix())
	}
}

// Release ends a call's hold, if it has one.
func (tx *Tx) Release(call string) { tx.exec("DELETE FROM holds WHERE call = ?", call) }

// A Request is something that was stopped, and that the user can allow by its ID.
type Request struct {
	// Subject is the same whenever the same thing is tried.
	Subject, ID string
	Summary     string
	Bytes       units.Data
	Allowed     bool
}

func (tx *Tx) requests(condition string, args ...any) (found []Request) {
	var r Request
	for range tx.each("SELECT subject, id, summary, bytes, allowed FROM requests WHERE expires > ? AND "+condition+" ORDER BY expires",
		append([]any{tx.now.Unix()}, args...), &r.Subject, &r.ID, &r.Summary, &r.Bytes, &r.Allowed) {
		found = append(found, r)
	}
	return found
}

// Waiting returns the requests that have not been allowed, oldest first.
func (tx *Tx) Waiting() []Request { return tx.requests("NOT allowed") }

// Request returns the request about a subject, or the zero Request.
func (tx *Tx) Request(subject string) Request { return first(tx.requests("subject = ?", subject)) }

func first(found []Request) Request { return append(found, Request{})[0] }

// File stores a request and returns its ID. An ID stays only with the same
// size, so that it never allows more than the user was shown.
func (tx *Tx) File(r Request) (id string) {
	earlier := tx.Request(r.Subject)
	if id = earlier.ID; id == "" || earlier.Bytes != r.Bytes {
		id = strings.ToLower(rand.Text()[:6])
	}
	tx.exec("REPLACE INTO requests VALUES (?, ?, ?, ?, 0, ?)", r.Subject, id, r.Summary, r.Bytes, tx.now.Add(requestLife).Unix())
	return id
}

// Allow grants the request with that ID and returns it, or the zero Request.
func (tx *Tx) Allow(id string) Request {
	tx.exec("UPDATE requests SET allowed = 1, expires = ? WHERE id = ? AND expires > ?", tx.now.Add(requestLife).Unix(), id, tx.now.Unix())
	return first(tx.requests("id = ?", id))
}

// Withdraw removes the request about a subject.
func (tx *Tx) Withdraw(subject string) { tx.exec("DELETE FROM requests WHERE subject = ?", subject) }
