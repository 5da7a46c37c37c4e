package rules

import (
	"math"
	"slices"
)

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

// stated reports whether the day's health was given outright, so that its terms do not explain it.
func (d Day) stated() bool {
	const rounding = 0.001
	health := d.Terms.Health()
	return d.Health != nil && (health == nil || math.Abs(*health-*d.Health) > rounding)
}

// likeForLike returns the health of some days on the terms that they all have, so
// that a meal left unlogged is not taken for a change. It is nil if one has no health.
func likeForLike(days ...Day) []float64 {
	healths := measured(days, dayHealth)
	if len(healths) < len(days) {
		return nil
	}
	if slices.ContainsFunc(days, Day.stated) {
		return healths
	}
	for d, day := range days {
		shared := day.values()
		for i := range shared {
			if slices.ContainsFunc(days, func(other Day) bool { return other.values()[i] == nil }) {
				shared[i] = nil
			}
		}
		health := weigh(shared)
		if health == nil {
			return nil
		}
		if *health != *day.Terms.Health() { // else keep the one from unrounded terms
			healths[d] = *health
		}
	}
	return healths
}

// dropAbove returns how far the second of two healths is under the first, if that is above a limit.
func dropAbove(healths []float64, limit float64) *float64 {
	if healths == nil || Round(healths[0]-healths[1]) <= limit {
		return nil
	}
	return new(Round(healths[0] - healths[1]))
}
