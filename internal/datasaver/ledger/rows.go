package ledger

import (
	"iter"
	"time"

	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/meter"
	"satchel/internal/units"
)

// KeptDays is how long single calls are kept. Daily totals stay for ever.
const KeptDays = 90

// A Category is a kind of traffic.
type Category string

// The categories.
const (
	Tool    Category = "tool"
	Model   Category = "model"
	Lookups Category = "preflight"
)

// The ways of measuring that the meter does not know.
const (
	Counted   meter.Method = "counted"  // by satchel's own client or proxy
	Estimated meter.Method = "estimate" // the counters, less a wait for approval
	Imported  meter.Method = "imported" // by the data-saver plugin
	RolledUp  meter.Method = "total"    // a day's calls of one source
)

// A Row is one metered call.
type Row struct {
	At       time.Time  `json:"time,omitzero"`
	Day      budget.Day `json:"day"`
	Host     string     `json:"host"`
	Session  string     `json:"session"`
	Category Category   `json:"category"`
	// Source is the tool or the model, and Detail its command or address.
	Source string `json:"source"`
	Detail string `json:"detail"`
	meter.Traffic
	Method meter.Method `json:"method"`
	// Charged is false for traffic that counts toward no budget, as in a pause.
	Charged bool `json:"charged"`
	// Calls is more than one only in a row that was rolled up.
	Calls int `json:"calls"`
}

// Add records a call that has just ended, with its detail scrubbed and shortened.
func (tx *Tx) Add(r Row) { tx.insert(r.endedAt(tx.now)) }

func (r Row) endedAt(now time.Time) Row {
	r.At, r.Day, r.Detail = now, budget.DayOf(now), Excerpt(r.Detail)
	return r
}

func (tx *Tx) insert(r Row) {
	tx.exec("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		r.At.Unix(), r.Day, r.Host, r.Session, r.Category, r.Source, r.Detail, r.Received, r.Sent, r.Method, r.Charged)
}

// rollUp leaves only the totals of old calls, and drops what has expired.
func (tx *Tx) rollUp() {
	horizon := max(tx.horizon(), tx.today().Add(-KeptDays))
	tx.store("horizon", horizon)
	tx.exec("DELETE FROM calls WHERE day < ?", horizon)
	tx.exec("DELETE FROM holds WHERE expires <= ?", tx.now.Unix())
	tx.exec("DELETE FROM requests WHERE expires <= ?", tx.now.Unix())
}

// horizon returns the first day whose calls are kept.
func (tx *Tx) horizon() (day budget.Day) {
	tx.load("horizon", &day)
	return day
}

// Rows yields everything, oldest first.
func (tx *Tx) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		r, horizon := Row{Method: RolledUp}, []any{tx.horizon()}
		for range tx.each("SELECT day, category, source, charged, received, sent, calls FROM totals WHERE day < ? ORDER BY day", horizon,
			&r.Day, &r.Category, &r.Source, &r.Charged, &r.Received, &r.Sent, &r.Calls) {
			if !yield(r) {
				return
			}
		}
		tx.calls("WHERE day >= ? ORDER BY at, id", horizon)(yield)
	}
}

// Biggest yields today's n largest calls.
func (tx *Tx) Biggest(n int) iter.Seq[Row] {
	return tx.calls("WHERE day = ? AND received + sent > 0 ORDER BY received + sent DESC LIMIT ?", []any{tx.today(), n})
}

func (tx *Tx) calls(clauses string, args []any) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		r, at := Row{Calls: 1}, int64(0)
		for range tx.each("SELECT at, day, host, session, category, source, detail, received, sent, method, charged FROM calls "+clauses, args,
			&at, &r.Day, &r.Host, &r.Session, &r.Category, &r.Source, &r.Detail, &r.Received, &r.Sent, &r.Method, &r.Charged) {
			if r.At = time.Unix(at, 0).In(tx.now.Location()); !yield(r) {
				return
			}
		}
	}
}

// A Total is what one source used on one day.
type Total struct {
	Category Category   `json:"category"`
	Source   string     `json:"source"`
	Bytes    units.Data `json:"bytes"`
	Calls    int        `json:"calls"`
}

// Sources returns what was charged today, the largest first.
func (tx *Tx) Sources() (totals []Total) {
	var t Total
	for range tx.each("SELECT category, source, received + sent, calls FROM totals WHERE day = ? AND charged ORDER BY 3 DESC, source",
		[]any{tx.today()}, &t.Category, &t.Source, &t.Bytes, &t.Calls) {
		totals = append(totals, t)
	}
	return totals
}

// Days returns the days with traffic from first on, in order.
func (tx *Tx) Days(first budget.Day) (days []budget.Spending) {
	var d budget.Spending
	for range tx.each(`SELECT day, sum((received + sent) * charged), sum((received + sent) * (charged AND category = ?)), sum((received + sent) * (NOT charged))
		FROM totals WHERE day >= ? GROUP BY day ORDER BY day`, []any{Model, first}, &d.Day, &d.All, &d.Model, &d.Free) {
		days = append(days, d)
	}
	return days
}

// Account returns all that the budgets depend on, less any hold of the named call.
func (tx *Tx) Account(s budget.Settings, call string) (a budget.Account) {
	tx.load("plan", &a.Plan)
	a.Days = tx.Days(s.Earliest(a.Plan, tx.now))
	tx.scan("SELECT coalesce(sum(bytes), 0) FROM holds WHERE expires > ? AND call != ?", []any{tx.now.Unix(), call}, &a.Held)
	return a
}

// SetPlan stores the bundle and the corrections.
func (tx *Tx) SetPlan(plan budget.Plan) { tx.store("plan", plan) }
