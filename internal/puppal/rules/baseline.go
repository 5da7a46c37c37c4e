package rules

// A Baseline is what is usual for a pet: the mean of its daily means.
type Baseline struct {
	Happiness   *float64 `json:"happiness"`
	Energy      *float64 `json:"energy"`
	ActiveShare *float64 `json:"active_share"`
}

// Activity returns the term (S4) for a day's share of active photos. It is nil
// unless the pet is usually active at all.
func (b *Baseline) Activity(share *float64) *float64 {
	if b == nil || share == nil || !above(b.ActiveShare, 0) {
		return nil
	}
	return new(min(1, *share / *b.ActiveShare))
}

// dropped returns the test of whether a reading is well under the usual one.
func dropped(usual *float64) func(float64) bool {
	return func(v float64) bool { return usual != nil && Round(*usual-v) >= BaselineDrop }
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

// Mood returns the moving averages of readings, replayed in order of capture.
func Mood(readings []Reading) (happiness, energy *float64) {
	readings = chronological(readings)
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
