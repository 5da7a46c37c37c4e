package rules

import (
	"cmp"
	"slices"
)

// A Concern names a rung of the nightly alert ladder.
type Concern string

// The concerns.
const (
	HealthDecline Concern = "health_decline"
	LowEnergy     Concern = "low_energy"
	MealsRefused  Concern = "meals_refused"
	UnhappyDay    Concern = "unhappy_day"
	AnomalousDay  Concern = "anomaly"
)

// A Rung is a concern that a day has, with the number that shows it.
type Rung struct {
	Code     Concern  `json:"code"`
	Severity Severity `json:"severity"`
	Value    float64  `json:"value"`
}

// A Verdict sums up a day.
type Verdict string

// The verdicts. A day is normal only if a trusted photo says so.
const (
	NoData         Verdict = "no_data"
	Normal         Verdict = "normal"
	NeedsAttention Verdict = "attention"
	UrgentDay      Verdict = "urgent"
)

// A Review is what the rules make of a day.
type Review struct {
	Version int     `json:"rule_version"`
	Mode    Mode    `json:"mode"`
	Verdict Verdict `json:"verdict"`
	Day
	// Baseline is nil while PupPal is still learning. Change is the day less it (S1).
	Baseline *Baseline `json:"baseline"`
	Change   Baseline  `json:"change_from_baseline"`
	// HealthDrop is set if health is too far under yesterday's.
	HealthDrop *float64 `json:"health_drop"`
	Alerts     []Rung   `json:"alerts"` // worst first
	Push       bool     `json:"push"`
	Week       Trends   `json:"week"`
	Month      Trends   `json:"month"`
	// Earlier are the days that the ladder compared with, oldest first.
	Earlier []Day `json:"inputs"`
}

// ReviewDay reviews a date. days need reach back only [MonthDays]; since is the
// date of the pet's first check-in.
func ReviewDay(days []Day, date, since Date, mode Mode) Review {
	return History{Days: days, Since: since}.Review(date, mode)
}

// Review is [ReviewDay] over a history's days.
func (h History) Review(date Date, mode Mode) Review {
	month := Span(h.Days, date, MonthDays)
	recent := last(month, max(DeclineDays+1, LowEnergyDays))
	today, yesterday := month[MonthDays-1], month[MonthDays-2]
	baseline := h.Baseline(date)
	r := Review{
		Version: Version, Mode: cmp.Or(mode, Owner), Day: today, Baseline: baseline,
		Alerts: ladder(recent, baseline, mode.Limits()), Week: TrendsOf(last(month, TrendDays)), Month: TrendsOf(month),
		Earlier: recent[:len(recent)-1],
	}
	if usual := r.Baseline; usual != nil {
		r.Change = Baseline{minus(today.Happiness, usual.Happiness), minus(today.Energy, usual.Energy), minus(today.ActiveShare, usual.ActiveShare)}
	}
	r.HealthDrop = dropAbove(likeForLike(yesterday, today), mode.Limits().HealthDrop)
	// The owner saw each anomaly when it was found, so one alone is only listed.
	r.Push = slices.ContainsFunc(r.Alerts, func(a Rung) bool { return a.Code != AnomalousDay })
	switch {
	case today.Severity == Critical:
		r.Verdict = UrgentDay
	case len(r.Alerts) > 0 || today.Severity == High:
		r.Verdict = NeedsAttention
	case today.Health == nil:
		r.Verdict = NoData
	default:
		r.Verdict = Normal
	}
	return r
}

// Worst returns the severity of the day's worst finding or alert.
func (r Review) Worst() Severity {
	if len(r.Alerts) == 0 {
		return r.Severity
	}
	return max(r.Severity, r.Alerts[0].Severity)
}

// ladder returns the concerns of the last of some consecutive days.
func ladder(days []Day, baseline *Baseline, limits Limits) []Rung {
	today, yesterday := days[len(days)-1], days[len(days)-2]
	rungs := []Rung{}
	if fall := steadyFall(likeForLike(last(days, DeclineDays+1)...)); fall > DeclineAbove {
		rungs = append(rungs, Rung{HealthDecline, High, fall})
	}
	if endsInRun(days, LowEnergyDays, func(d Day) bool { return below(d.Energy, LowEnergyBelow) }) {
		rungs = append(rungs, Rung{LowEnergy, High, *today.Energy})
	}
	if run := refusals(slices.Concat(last(yesterday.Meals, RefusalRun-1), today.Meals)); run >= RefusalRun {
		rungs = append(rungs, Rung{MealsRefused, High, float64(run)})
	}
	if unhappy(today, baseline) {
		rungs = append(rungs, Rung{UnhappyDay, Medium, *today.Happiness})
	}
	if above(today.AnomalyMax, limits.Warn) {
		rungs = append(rungs, Rung{AnomalousDay, Medium, *today.AnomalyMax})
	}
	return rungs
}

// unhappy reports whether a day's mood is low on enough evidence. Sleep and blur leave
// many days short of readings, so fewer will do for a pet that is known to be happier.
func unhappy(day Day, baseline *Baseline) bool {
	if !below(day.Happiness, UnhappyBelow) {
		return false
	}
	return day.HappinessReadings >= UnhappyReadings ||
		day.LowMoods >= UnhappyPhotos && baseline != nil && dropped(baseline.Happiness)(*day.Happiness)
}

// steadyFall returns the first value less the last if each is under the one before, or 0.
func steadyFall(values []float64) float64 {
	for i := 1; i < len(values); i++ {
		if Round(values[i]) >= Round(values[i-1]) {
			return 0
		}
	}
	if len(values) == 0 {
		return 0
	}
	return Round(values[0] - values[len(values)-1])
}

// refusals returns the longest run of refused meals.
func refusals(shares []float64) (longest int) {
	run := 0
	for _, share := range shares {
		if run++; share > 0 {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

func minus(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(Round(*a - *b))
}
