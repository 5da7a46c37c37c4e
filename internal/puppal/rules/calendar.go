package rules

import "time"

// A Date is a day of the pet's calendar, as 2006-01-02. Dates sort as text.
type Date string

// DateOf returns the date of an instant in a zone.
func DateOf(t time.Time, zone *time.Location) Date { return Date(t.In(zone).Format(time.DateOnly)) }

// Valid reports whether d is a real date in the right form.
func (d Date) Valid() bool {
	_, err := time.Parse(time.DateOnly, string(d))
	return err == nil
}

// Time returns the date's midnight in UTC, for formatting and counting.
func (d Date) Time() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d))
	return t
}

// Add returns the date some days later.
func (d Date) Add(days int) Date { return DateOf(d.Time().AddDate(0, 0, days), time.UTC) }

// Since returns how many days d is after another date.
func (d Date) Since(other Date) int { return int((d.Time().Unix() - other.Time().Unix()) / (24 * 60 * 60)) }

// At returns the instant of a time of day on d. One that daylight saving skips
// falls after the gap, so it stays on its date and is never early.
func (d Date) At(clock Clock, zone *time.Location) time.Time {
	day := d.Time()
	wall, _ := time.Parse(clockLayout, string(clock))
	t := time.Date(day.Year(), day.Month(), day.Day(), wall.Hour(), wall.Minute(), 0, 0, zone)
	if DateOf(t, zone) < d || ClockOf(t, zone) < clock {
		_, before := t.Zone()
		_, end := t.ZoneBounds()
		_, after := end.Zone()
		t = t.Add(time.Duration(after-before) * time.Second)
	}
	return t
}

// A Clock is a time of day, as 15:04. Clocks sort as text.
type Clock string

// Midnight is when a date begins.
const Midnight Clock = "00:00"

const clockLayout = "15:04"

// ClockOf returns the time of day of an instant in a zone.
func ClockOf(t time.Time, zone *time.Location) Clock { return Clock(t.In(zone).Format(clockLayout)) }

// Latest returns the date on which the clock last struck c, at or before t.
func (c Clock) Latest(t time.Time, zone *time.Location) Date {
	date := DateOf(t, zone)
	if date.At(c, zone).After(t) {
		return date.Add(-1)
	}
	return date
}

// Next returns the first instant after t at which the clock strikes c.
func (c Clock) Next(t time.Time, zone *time.Location) time.Time {
	return c.Latest(t, zone).Add(1).At(c, zone)
}
