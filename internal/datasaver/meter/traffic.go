package meter

// Traffic is a number of bytes in each direction.
type Traffic struct {
	Received int64 `json:"received"`
	Sent     int64 `json:"sent"`
}

// Total returns the bytes of both directions.
func (t Traffic) Total() int64 { return t.Received + t.Sent }

func (t Traffic) plus(u Traffic) Traffic { return Traffic{t.Received + u.Received, t.Sent + u.Sent} }

func (t Traffic) minus(u Traffic) Traffic { return Traffic{t.Received - u.Received, t.Sent - u.Sent} }

// over returns one of n equal parts, rounded down.
func (t Traffic) over(n int) Traffic { return Traffic{t.Received / int64(n), t.Sent / int64(n)} }

// atMost returns as much of t as there is of limit, and never less than nothing.
func (t Traffic) atMost(limit Traffic) Traffic {
	return Traffic{max(0, min(t.Received, limit.Received)), max(0, min(t.Sent, limit.Sent))}
}

// take removes up to want from t and returns what it removed.
func (t *Traffic) take(want Traffic) Traffic {
	got := want.atMost(*t)
	*t = t.minus(got)
	return got
}
