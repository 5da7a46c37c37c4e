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
func (d Date) Since(other Date) int {
	return int((d.Time().Unix() - other.Time().Unix()) / (24 * 60 * 60))
}

// At returns the instant of a time of day on d. One that daylight saving repeats
// is the first of the two, and one that it skips falls after the gap.
func (d Date) At(clock Clock, zone *time.Location) time.Time {
	wall, _ := time.Parse(clockLayout, string(clock))
	wall = d.Time().Add(time.Duration(wall.Hour()*60+wall.Minute()) * time.Minute)
	// time.Date does not promise which side of a change it takes, so try both.
	byOffsetOf := func(days int) (t time.Time, exists bool) {
		_, offset := wall.AddDate(0, 0, days).In(zone).Zone()
		t = wall.Add(-time.Duration(offset) * time.Second).In(zone)
		_, actual := t.Zone()
		return t, actual == offset
	}
	before, exists := byOffsetOf(-1)
	if !exists {
		if after, exists := byOffsetOf(1); exists {
			return after
		}
	}
	return before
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
	for range 2 { // yesterday's too may be still to come, if it fell in a gap that ends today
		if !date.At(c, zone).After(t) {
			break
		}
		date = date.Add(-1)
	}
	return date
}

// Next returns the first instant after t at which the clock strikes c.
func (c Clock) Next(t time.Time, zone *time.Location) time.Time {
	return c.Latest(t, zone).Add(1).At(c, zone)
}
