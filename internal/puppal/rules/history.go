package rules

import (
	"cmp"
	"slices"
	"time"
)

// A Reading is what one check-in adds to the statistics.
type Reading struct {
	At       time.Time `json:"at"`
	HasPhoto bool      `json:"has_photo,omitempty"`
	// Trusted marks a photo that counts in full. Only such a one has the next four.
	Trusted   bool     `json:"trusted,omitempty"`
	Happiness *float64 `json:"happiness,omitempty"`
	Energy    *float64 `json:"energy,omitempty"`
	Active    bool     `json:"active,omitempty"`
	// NoPosture marks a photo that cannot say whether the pet was active.
	NoPosture bool `json:"no_posture,omitempty"`

	Score    *float64 `json:"anomaly_score,omitempty"`
	Told     bool     `json:"told,omitempty"` // a person reported one of the findings
	Codes    []Code   `json:"codes,omitempty"`
	Severity Severity `json:"severity,omitempty"`

	Meals    []Meal   `json:"meals,omitempty"`
	WeightKg *float64 `json:"weight_kg,omitempty"`
}

// A Meal is a record of feeding.
type Meal struct {
	Due   time.Time `json:"due,omitzero"`   // the scheduled meal that it is, if any
	Share float64   `json:"share"`          // 1 eaten, [PartialMeal], 0 refused
	Seen  bool      `json:"seen,omitempty"` // in a photo, rather than logged
}

// A History is what is known of a pet apart from the check-in at hand.
// The zero value is a pet that was never seen.
type History struct {
	Zone  *time.Location
	Since Date // of the first check-in
	// Days need reach back only [BaselineDays], and Readings as far. Both are oldest first.
	Days     []Day
	Readings []Reading
	// WorstInCare is the worst earlier finding of the sitter's session.
	WorstInCare Severity
	// Usual, if set, stands in for the baseline that Days would give.
	Usual *Baseline
}

// Record adds a reading that is no older than the others, and brings its day up to date.
// It forgets the readings that no later assessment can need.
func (h *History) Record(reading Reading) {
	date := h.date(reading.At)
	if h.Since == "" || date < h.Since {
		h.Since = date
	}
	day := Summarize(date, append(h.readingsOn(date), reading), h.Baseline(date))
	if i, found := slices.BinarySearchFunc(h.Days, date, Day.compare); found {
		h.Days[i] = day
	} else {
		h.Days = slices.Insert(h.Days, i, day)
	}
	h.Readings = append(h.Readings, reading)
	for reading.At.Sub(h.Readings[0].At) > recentWithin {
		h.Readings = h.Readings[1:]
	}
}

// Baseline returns the baseline for a date, or nil while PupPal is still learning.
func (h History) Baseline(date Date) *Baseline {
	if h.Usual != nil {
		return h.Usual
	}
	return BaselineOf(h.Days, date, h.Since)
}

// recentWithin is how far back a run of readings may reach.
const recentWithin = BaselineDays * 24 * time.Hour

// A Past is the little that an assessment takes from a [History].
type Past struct {
	Baseline *Baseline `json:"baseline"`
	// Happiness and Energy are the latest earlier readings, oldest first.
	Happiness   []float64 `json:"happiness,omitempty"`
	Energy      []float64 `json:"energy,omitempty"`
	Repeats     []Code    `json:"repeats,omitempty"` // codes that would be a repeat now
	WorstInCare Severity  `json:"worst_in_care,omitempty"`
}

func (h History) date(at time.Time) Date { return DateOf(at, cmp.Or(h.Zone, time.UTC)) }

func (h History) readingsOn(date Date) (readings []Reading) {
	zone := cmp.Or(h.Zone, time.UTC)
	start, end := date.At(Midnight, zone), date.Add(1).At(Midnight, zone)
	for _, reading := range h.Readings {
		if !reading.At.Before(start) && reading.At.Before(end) {
			readings = append(readings, reading)
		}
	}
	return readings
}

// chronological returns readings in order of capture, and leaves its argument alone.
func chronological(readings []Reading) []Reading {
	byTime := func(a, b Reading) int { return a.At.Compare(b.At) }
	if slices.IsSortedFunc(readings, byTime) {
		return readings
	}
	return slices.SortedStableFunc(slices.Values(readings), byTime)
}

func (h History) before(at time.Time) Past {
	past := Past{Baseline: h.Baseline(h.date(at)), WorstInCare: h.WorstInCare}
	week := make([]Reading, 0, len(h.Readings))
	for _, reading := range chronological(h.Readings) {
		age := at.Sub(reading.At)
		if age >= 0 && age <= recentWithin {
			week = append(week, reading)
		}
		if age >= RepeatAfter && age <= RepeatWithin {
			past.Repeats = append(past.Repeats, reading.Codes...)
		}
	}
	slices.Sort(past.Repeats)
	past.Repeats = slices.Compact(past.Repeats)
	past.Happiness = last(measured(week, readingHappiness), LowMoodRun-1)
	past.Energy = last(measured(week, readingEnergy), EnergyDropRun-1)
	return past
}

// healths returns yesterday's health and today's with one more reading, like for
// like, once the day has enough photos to say.
func (h History) healths(reading Reading, baseline *Baseline) []float64 {
	if !reading.Trusted {
		return nil
	}
	date := h.date(reading.At)
	today := Summarize(date, append(h.readingsOn(date), reading), baseline)
	if today.TrustedPhotos < HealthDropPhotos {
		return nil
	}
	return likeForLike(Span(h.Days, date.Add(-1), 1)[0], today)
}

func readingHappiness(r Reading) *float64 { return r.Happiness }
func readingEnergy(r Reading) *float64    { return r.Energy }
