package budget

import "time"

// A Day is a date on the user's own calendar, as YYYY-MM-DD, so days sort as text.
type Day string

// DayOf returns the day of t in t's location.
func DayOf(t time.Time) Day { return Day(t.Format(time.DateOnly)) }

// Add returns the day n days later. It counts dates, not hours, so daylight
// saving cannot move it.
func (d Day) Add(n int) Day { return DayOf(d.Date().AddDate(0, 0, n)) }

// Date returns the day as its midnight in UTC, for formatting and arithmetic.
func (d Day) Date() time.Time {
	date, _ := time.Parse(time.DateOnly, string(d))
	return date
}

// CycleStart returns the latest billing day that is not after d.
func (d Day) CycleStart(billingDay int) Day {
	year, month, _ := d.Date().Date()
	for ; ; month-- {
		last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC)
		if start := DayOf(last.AddDate(0, 0, min(billingDay-last.Day(), 0))); start <= d {
			return start
		}
	}
}
