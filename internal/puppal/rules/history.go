package rules

import (
	"slices"
	"time"
)

// A Reading is what one check-in adds to the statistics.
type Reading struct {
	At       time.Time `json:"at"`
	HasPhoto bool      `json:"has_photo,omitempty"`
	// Trusted marks a photo that counts in full. Only such a one has the next three.
	Trusted   bool     `json:"trusted,omitempty"`
	Happiness *float64 `json:"happiness,omitempty"`
	Energy    *float64 `json:"energy,omitempty"`
	Active    bool     `json:"active,omitempty"`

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
}

// A Past is the little that an assessment takes from a [History].
type Past struct {
	Baseline *Baseline `json:"baseline"`
	// Happiness and Energy are the latest earlier readings, oldest first.
	Happiness   []float64 `json:"happiness,omitempty"`
	Energy      []float64 `json:"energy,omitempty"`
	Repeats     []Code    `json:"repeats,omitempty"` // codes that would be a repeat now
	WorstInCare Severity  `json:"worst_in_care,omitempty"`
}

func (h History) date(at time.Time) Date {
	if h.Zone == nil {
		return DateOf(at, time.UTC)
	}
	return DateOf(at, h.Zone)
}

func (h History) before(at time.Time) Past {
	past := Past{Baseline: BaselineOf(h.Days, h.date(at), h.Since), WorstInCare: h.WorstInCare}
	var week []Reading
	for _, reading := range h.Readings {
		age := at.Sub(reading.At)
		if age >= 0 && age <= BaselineDays*24*time.Hour {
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

// healthDrop returns how far the day's health is under yesterday's with one more
// reading, once the day has enough photos to say.
func (h History) healthDrop(reading Reading, baseline *Baseline) *float64 {
	date := h.date(reading.At)
	readings := []Reading{reading}
	for _, other := range h.Readings {
		if h.date(other.At) == date {
			readings = append(readings, other)
		}
	}
	today := Summarize(date, readings, baseline)
	if !reading.Trusted || today.TrustedPhotos < HealthDropPhotos {
		return nil
	}
	return drop(dayOf(h.Days, date.Add(-1)), today)
}

func readingHappiness(r Reading) *float64 { return r.Happiness }
func readingEnergy(r Reading) *float64    { return r.Energy }

// A Baseline is what is usual for a pet: the mean of its daily means.
type Baseline struct {
	Happiness   *float64 `json:"happiness"`
	Energy      *float64 `json:"energy"`
	ActiveShare *float64 `json:"active_share"`
}

// BaselineOf returns the baseline for a date, from the week before it, or nil
// while PupPal is still learning. since is the date of the first check-in.
func BaselineOf(days []Day, date, since Date) *Baseline {
	if since == "" || date.Since(since) < BaselineDays {
		return nil
	}
	week := Span(days, date.Add(-1), BaselineDays)
	usual := func(value func(Day) *float64) *float64 {
		if values := measured(week, value); len(values) >= BaselineMinDays {
			return rounded(mean(values))
		}
		return nil
	}
	baseline := Baseline{usual(dayHappiness), usual(dayEnergy), usual(func(d Day) *float64 { return d.ActiveShare })}
	if baseline == (Baseline{}) {
		return nil
	}
	return &baseline
}

// MoodMemory is how many trusted readings are enough for [Mood]: the weight
// left to older ones vanishes in rounding.
const MoodMemory = 100

// Mood returns the moving averages of readings that are in order of capture.
func Mood(readings []Reading) (happiness, energy *float64) {
	return movingAverage(measured(readings, readingHappiness)), movingAverage(measured(readings, readingEnergy))
}

func movingAverage(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	average := values[0]
	for _, v := range values[1:] {
		average += NewestWeight * (v - average)
	}
	return new(Round(average))
}
