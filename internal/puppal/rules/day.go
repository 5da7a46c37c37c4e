package rules

import "slices"

// A Day is the statistics of one date.
type Day struct {
	Date              Date `json:"date"`
	CheckIns          int  `json:"check_ins"`
	Photos            int  `json:"photos"`
	TrustedPhotos     int  `json:"trusted_photos"`
	HappinessReadings int  `json:"happiness_readings"`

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

// Terms are the parts of the health score, each from 0 to 1.
type Terms struct {
	Happiness *float64 `json:"happiness"`
	Anomaly   *float64 `json:"anomaly_average"`
	Energy    *float64 `json:"energy"`
	Feeding   *float64 `json:"feeding"`  // S3
	Activity  *float64 `json:"activity"` // S4
}

var termWeights = [...]float64{HappinessWeight, CalmWeight, EnergyWeight, FeedingWeight, ActivityWeight}

// values returns the terms in the order of termWeights, with higher always better.
func (t Terms) values() [len(termWeights)]*float64 {
	var calm *float64
	if t.Anomaly != nil {
		calm = new(1 - *t.Anomaly)
	}
	return [...]*float64{t.Happiness, calm, t.Energy, t.Feeding, t.Activity}
}

// Health returns the weighted mean of the terms that exist.
func (t Terms) Health() *float64 { return weigh(t.values()) }

func weigh(values [len(termWeights)]*float64) *float64 {
	var sum, weights float64
	for i, value := range values {
		if value != nil {
			sum += termWeights[i] * *value
			weights += termWeights[i]
		}
	}
	if weights == 0 {
		return nil
	}
	return new(Round(sum / weights))
}

// Summarize returns the statistics of a date's readings.
func Summarize(date Date, readings []Reading, baseline *Baseline) Day {
	readings = slices.SortedStableFunc(slices.Values(readings), func(a, b Reading) int { return a.At.Compare(b.At) })
	day := Day{Date: date, CheckIns: len(readings), Meals: mealShares(readings)}
	var activity, anomalies []float64
	for _, r := range readings {
		if r.HasPhoto {
			day.Photos++
		}
		if r.Trusted {
			day.TrustedPhotos++
			activity = append(activity, r.activity())
		}
		if r.Score != nil && (r.Trusted || r.Told) {
			anomalies = append(anomalies, *r.Score)
		}
		if r.Score != nil && (day.AnomalyMax == nil || *r.Score > *day.AnomalyMax) {
			day.AnomalyMax = r.Score
		}
		if r.WeightKg != nil {
			day.WeightKg = r.WeightKg
		}
		day.Severity = max(day.Severity, r.Severity)
		day.Codes = append(day.Codes, r.Codes...)
	}
	slices.Sort(day.Codes)
	day.Codes = slices.Compact(day.Codes)

	moods, share := measured(readings, readingHappiness), mean(activity)
	t := Terms{Happiness: mean(moods), Anomaly: mean(anomalies), Energy: mean(measured(readings, readingEnergy)), Feeding: mean(day.Meals)}
	if day.TrustedPhotos >= ActivityPhotos && baseline != nil && above(baseline.ActiveShare, 0) {
		t.Activity = new(min(1, *share / *baseline.ActiveShare))
	}
	if day.TrustedPhotos > 0 {
		day.Health = t.Health()
	}
	day.HappinessReadings, day.ActiveShare = len(moods), rounded(share)
	day.Terms = Terms{rounded(t.Happiness), rounded(t.Anomaly), rounded(t.Energy), rounded(t.Feeding), rounded(t.Activity)}
	return day
}

// mealShares returns how much of each meal was eaten. Of several records of a
// scheduled meal the last counts, but a photo never overrules a person.
func mealShares(readings []Reading) (shares []float64) {
	var meals []Meal
	for _, reading := range readings {
		for _, meal := range reading.Meals {
			i := slices.IndexFunc(meals, func(m Meal) bool { return !m.Due.IsZero() && m.Due.Equal(meal.Due) })
			if i < 0 {
				meals = append(meals, meal)
			} else if !meal.Seen {
				meals[i] = meal
			}
		}
	}
	for _, meal := range meals {
		shares = append(shares, meal.Share)
	}
	return shares
}

// Span returns the n consecutive days that end on a date, with an empty day for each gap.
func Span(days []Day, end Date, n int) []Day {
	span := make([]Day, n)
	for i := range span {
		span[i] = dayOf(days, end.Add(i+1-n))
	}
	return span
}

func dayOf(days []Day, date Date) Day {
	if i := slices.IndexFunc(days, func(d Day) bool { return d.Date == date }); i >= 0 {
		return days[i]
	}
	return Day{Date: date}
}

// likeForLike returns the health of some days on the terms that they all have, so
// that a meal left unlogged is not taken for a change. It is nil if one has no health.
func likeForLike(days ...Day) []float64 {
	var lacking [len(termWeights)]int
	for _, day := range days {
		if day.Health == nil {
			return nil
		}
		for i, value := range day.values() {
			if value == nil {
				lacking[i]++
			}
		}
	}
	healths := make([]float64, len(days))
	for d, day := range days {
		health, values := day.Health, day.values()
		for i := range values {
			if lacking[i] > 0 && values[i] != nil {
				values[i] = nil
				health = weigh(values)
			}
		}
		if health == nil {
			return nil
		}
		healths[d] = *health
	}
	return healths
}

// drop returns how far one day's health is under an earlier one's.
func drop(earlier, later Day) *float64 {
	if healths := likeForLike(earlier, later); healths != nil {
		return new(Round(healths[0] - healths[1]))
	}
	return nil
}

func dayHappiness(d Day) *float64 { return d.Happiness }
func dayEnergy(d Day) *float64    { return d.Energy }
func dayHealth(d Day) *float64    { return d.Health }

func (r Reading) activity() float64 {
	if r.Active {
		return 1
	}
	return 0
}
