package rules

import (
	"cmp"
	"slices"
	"time"
)

// A Day is the statistics of one date.
type Day struct {
	Date              Date `json:"date"`
	CheckIns          int  `json:"check_ins"`
	Photos            int  `json:"photos"`
	TrustedPhotos     int  `json:"trusted_photos"`
	HappinessReadings int  `json:"happiness_readings"`
	// LowMoods counts the usable photos of an unhappy face, doubtful ones included.
	LowMoods int `json:"low_mood_photos"`

	Terms
	// Health is nil without a trusted photo.
	Health *float64 `json:"health_score"`

	AnomalyMax  *float64  `json:"anomaly_max"`
	Severity    Severity  `json:"severity"`
	Codes       []Code    `json:"codes,omitempty"`
	Meals       []float64 `json:"meals,omitempty"` // the share eaten of each, in order
	ActiveShare *float64  `json:"active_share"`
	WeightKg    *float64  `json:"weight_kg,omitempty"`
}

// Summarize returns the statistics of a date's readings.
func Summarize(date Date, readings []Reading, baseline *Baseline) Day {
	readings = chronological(readings)
	day := Day{Date: date, CheckIns: len(readings), Meals: mealShares(readings)}
	for _, r := range readings {
		if r.HasPhoto {
			day.Photos++
		}
		if r.Trusted {
			day.TrustedPhotos++
		}
		if r.Score != nil && (day.AnomalyMax == nil || *r.Score > *day.AnomalyMax) {
			day.AnomalyMax = r.Score
		}
		if r.Score != nil && !r.Told && slices.ContainsFunc(r.Codes, Code.lowMood) {
			day.LowMoods++
		}
		if r.WeightKg != nil {
			day.WeightKg = r.WeightKg
		}
		day.Severity = max(day.Severity, r.Severity)
		day.Codes = append(day.Codes, r.Codes...)
	}
	slices.Sort(day.Codes)
	day.Codes = slices.Compact(day.Codes)

	moods, activity := measured(readings, readingHappiness), measured(readings, Reading.activity)
	t := Terms{Happiness: mean(moods), Anomaly: anomalyAverage(readings), Energy: mean(measured(readings, readingEnergy)), Feeding: mean(day.Meals)}
	if len(activity) >= ActivityPhotos {
		t.Activity = baseline.Activity(mean(activity))
	}
	if day.TrustedPhotos > 0 {
		day.Health = t.Health()
	}
	day.HappinessReadings, day.ActiveShare = len(moods), rounded(mean(activity))
	day.Terms = Terms{rounded(t.Happiness), rounded(t.Anomaly), rounded(t.Energy), rounded(t.Feeding), rounded(t.Activity)}
	return day
}

// anomalyAverage returns the mean score of the trusted photos, and of those other
// reports that raise it: a worrying note must never make a day look better.
func anomalyAverage(readings []Reading) *float64 {
	var scores, reports []float64
	for _, r := range readings {
		switch {
		case r.Score == nil:
		case r.Trusted:
			scores = append(scores, *r.Score)
		case r.Told:
			reports = append(reports, *r.Score)
		}
	}
	slices.Sort(reports)
	for _, report := range slices.Backward(reports) {
		if average := mean(scores); average != nil && report <= *average {
			break
		}
		scores = append(scores, report)
	}
	return mean(scores)
}

// mealShares returns how much of each meal was eaten, in the order that they were served.
// Of several records of a scheduled meal the last counts, but a photo never overrules a person.
func mealShares(readings []Reading) (shares []float64) {
	type served struct {
		Meal
		at time.Time
	}
	var meals []served
	for _, reading := range readings {
		for _, meal := range reading.Meals {
			if meal.Due.IsZero() {
				meals = append(meals, served{meal, reading.At})
			} else if i := slices.IndexFunc(meals, func(m served) bool { return m.Due.Equal(meal.Due) }); i < 0 {
				meals = append(meals, served{meal, meal.Due})
			} else if !meal.Seen {
				meals[i].Meal = meal
			}
		}
	}
	slices.SortStableFunc(meals, func(a, b served) int { return a.at.Compare(b.at) })
	for _, meal := range meals {
		shares = append(shares, meal.Share)
	}
	return shares
}

// Span returns the n consecutive days that end on a date, with an empty day for each gap.
func Span(days []Day, end Date, n int) []Day {
	span, midnight := make([]Day, n), end.Time()
	for i := range span {
		span[i].Date = DateOf(midnight.AddDate(0, 0, i+1-n), time.UTC)
	}
	for i := range days {
		if at, found := slices.BinarySearchFunc(span, days[i].Date, Day.compare); found {
			span[at] = days[i]
		}
	}
	return span
}

func (d Day) compare(date Date) int { return cmp.Compare(d.Date, date) }

func dayHappiness(d Day) *float64 { return d.Happiness }
func dayEnergy(d Day) *float64    { return d.Energy }
func dayHealth(d Day) *float64    { return d.Health }

func (r Reading) activity() *float64 {
	switch {
	case !r.Trusted || r.NoPosture:
		return nil
	case r.Active:
		return new(1.0)
	}
	return new(0.0)
}
