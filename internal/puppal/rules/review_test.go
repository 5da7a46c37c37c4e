package rules

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func reading(hour int, happiness, score, energy float64, meals ...Meal) Reading {
	return Reading{
		At: today.Time().Add(time.Duration(hour) * time.Hour), Trusted: true,
		Happiness: &happiness, Score: &score, Energy: &energy, Active: energy >= 0.7, Meals: meals,
	}
}

func TestHealthExample(t *testing.T) {
	readings := []Reading{reading(8, 0.9, 0, 1), reading(13, 0.7, 0, 0.5), reading(19, 0.3, 0.35, 0.4)}
	check(t, "without feeding and activity", Summarize(today, readings, nil).Health, 0.7405)
	readings[0].Meals, readings[2].Meals = []Meal{{Share: 1}}, []Meal{{Share: PartialMeal}}
	check(t, "with them", Summarize(today, readings, &Baseline{ActiveShare: new(0.5)}).Health, 0.7308)
	for i, want := range []any{"nil", 0.9, 0.84, 0.678} {
		happiness, _ := Mood(readings[:i])
		check(t, "moving happiness", happiness, want)
	}
}

func TestSummarize(t *testing.T) {
	half := &Baseline{ActiveShare: new(0.5)}
	day := func(baseline *Baseline, checkIns ...Evidence) Day {
		return Summarize(today, hourly(checkIns...).Readings, baseline)
	}
	walk, sit, face := photo(Walking, Happy), photo(Sitting, Happy), photo(Unknown, Happy)
	check(t, "activity of three photos", day(half, walk, sit, photo(Sleeping, Unknown)).Activity, 0.6667)
	check(t, "capped", day(half, walk, walk, walk).Activity, 1)
	check(t, "of two", day(half, walk, sit).Activity, "nil")
	check(t, "of faces alone", day(half, face, face, face).Activity, "nil")
	check(t, "of a pet that is never active", day(&Baseline{ActiveShare: new(0.0)}, walk, sit, sit).Activity, "nil")
	check(t, "after a dismissed play bow", day(half, walk, with(photo(Prayer, Happy), dismissing("prayer"))).ActiveShare, 1)
	check(t, "health without a trusted photo", day(half, with(walk, blurry), tapped("vomit")).Health, "nil")
	check(t, "a doubtful photo in the average", day(nil, sit, with(showing("vomit"), blurry)).Anomaly, 0)
	check(t, "and in the maximum", day(nil, sit, with(showing("vomit"), blurry)).AnomalyMax, 0.3)
	check(t, "a report in the average", day(nil, sit, tapped("vomit")).Anomaly, 0.3)
	check(t, "a milder report", day(nil, showing("vomit"), tapped("hiding")).Anomaly, 0.6)
}

func TestMeals(t *testing.T) {
	breakfast, dinner := today.At("08:00", time.UTC), today.At("18:00", time.UTC)
	shares := func(meals ...Meal) []float64 {
		var readings []Reading
		for i, meal := range meals {
			readings = append(readings, reading(19+i, 0.7, 0, 0.5, meal))
		}
		return Summarize(today, readings, nil).Meals
	}
	seen := Meal{Due: dinner, Share: 1, Seen: true}
	check(t, "corrected", shares(Meal{Due: dinner}, Meal{Due: dinner, Share: 0.5}), "[0.5]")
	check(t, "a photo after a person", shares(Meal{Due: dinner}, seen), "[0]")
	check(t, "a person after a photo", shares(seen, Meal{Due: dinner}), "[0]")
	check(t, "logged out of order", shares(Meal{Due: dinner}, Meal{Due: breakfast, Share: 1}), "[1 0]")
	check(t, "unscheduled", shares(Meal{Share: 1}, Meal{}), "[1 0]")
}

// upToToday dates some days consecutively.
func upToToday(days ...Day) []Day {
	for i := range days {
		days[i].Date = today.Add(i + 1 - len(days))
	}
	return days
}

const gap = -1

func series(set func(*Day, *float64), values ...float64) []Day {
	days := make([]Day, len(values))
	for i, v := range values {
		if v != gap {
			set(&days[i], &v)
		}
	}
	return upToToday(days...)
}

func healths(values ...float64) []Day {
	return series(func(d *Day, v *float64) { d.Health = v }, values...)
}

func energies(values ...float64) []Day {
	return series(func(d *Day, v *float64) { d.Energy, d.Health = v, new(0.7) }, values...)
}

func moods(values ...float64) []Day {
	return series(func(d *Day, v *float64) { d.Happiness, d.Health = v, new(0.5) }, values...)
}

func ofTerms(happiness float64, feeding *float64) Day {
	terms := Terms{Happiness: &happiness, Feeding: feeding}
	return Day{Terms: terms, Health: terms.Health()}
}

func TestBaseline(t *testing.T) {
	usual := func(since int, days []Day) *float64 {
		if baseline := BaselineOf(days, today, today.Add(-since)); baseline != nil {
			return baseline.Happiness
		}
		return nil
	}
	check(t, "the week before today", usual(8, moods(0, 0.9, gap, gap, gap, gap, 0.6, 0.6, 0)), 0.7)
	check(t, "two dates", usual(8, moods(0, gap, gap, gap, gap, gap, 0.6, 0.6, 0)), "nil")
	check(t, "known for seven days", usual(7, moods(0.6, 0.6, 0.6, 0)), 0.6)
	check(t, "for six", usual(6, moods(0.6, 0.6, 0.6, 0)), "nil")
	check(t, "never seen", BaselineOf(nil, today, "") == nil, true)
}

func TestLadder(t *testing.T) {
	unhappy := func(happiness float64, readings, faces int, before ...float64) []Day {
		days := moods(append(before, happiness)...)
		days[len(before)].HappinessReadings, days[len(before)].LowMoods = readings, faces
		return days
	}
	fed := func(meals ...[]float64) (days []Day) {
		for _, shares := range meals {
			days = append(days, Day{Meals: shares})
		}
		return upToToday(days...)
	}
	worst := func(score float64, severity Severity) []Day {
		return upToToday(Day{Health: new(0.9), AnomalyMax: &score, Severity: severity})
	}
	for _, c := range []struct {
		name string
		days []Day
		mode Mode
		want string
	}{
		{"example 6", healths(0.85, 0.78, 0.70, 0.62), Owner, "attention [{health_decline high 0.23}] true"},
		{"exactly 0.2", healths(0.85, 0.78, 0.70, 0.65), Owner, "normal [] false"},
		{"the same in care", healths(0.85, 0.78, 0.70, 0.65), Care, "normal [] false"},
		{"just over", healths(0.85, 0.78, 0.70, 0.6499), Owner, "attention [{health_decline high 0.2001}] true"},
		{"a rise on the way", healths(0.85, 0.60, 0.61, 0.55), Owner, "normal [] false"},
		{"a level day", healths(0.85, 0.70, 0.70, 0.55), Owner, "normal [] false"},
		{"a missing day", healths(0.85, 0.78, gap, 0.70, 0.62), Owner, "normal [] false"},
		{"three dates", healths(0.85, 0.70, 0.55), Owner, "normal [] false"},
		{"meals no longer logged", upToToday(ofTerms(0.6, new(1.0)), ofTerms(0.58, new(1.0)), ofTerms(0.52, nil), ofTerms(0.5, nil)), Owner, "normal [] false"},
		{"a decline that logging hides", upToToday(ofTerms(0.9, nil), ofTerms(0.8, nil), ofTerms(0.7, new(1.0)), ofTerms(0.6, new(1.0))), Owner, "attention [{health_decline high 0.3}] true"},

		{"low energy", energies(0.2999, 0.2, 0.1), Owner, "attention [{low_energy high 0.1}] true"},
		{"one at the limit", energies(0.3, 0.2, 0.1), Owner, "normal [] false"},
		{"with a gap", energies(0.2, 0.2, gap, 0.2), Owner, "normal [] false"},

		{"unhappy", unhappy(0.3999, 3, 0), Owner, "attention [{unhappy_day medium 0.3999}] true"},
		{"at the limit", unhappy(0.4, 3, 3), Owner, "normal [] false"},
		{"two readings of an unknown pet", unhappy(0.3, 2, 2), Owner, "normal [] false"},
		{"two faces of a happier one", unhappy(0.3, 1, 2, 0.6, 0.6, 0.6), Owner, "attention [{unhappy_day medium 0.3}] true"},
		{"one face", unhappy(0.3, 2, 1, 0.6, 0.6, 0.6), Owner, "normal [] false"},
		{"two of a glum one", unhappy(0.3, 2, 2, 0.5999, 0.5999, 0.5999), Owner, "normal [] false"},

		{"two refusals", fed([]float64{0, 0, 1}), Owner, "attention [{meals_refused high 2}] true"},
		{"across midnight", fed([]float64{1, 0}, []float64{0, 1}), Owner, "attention [{meals_refused high 2}] true"},
		{"a bite between", fed([]float64{0, 0.5, 0}), Owner, "no_data [] false"},
		{"yesterday's", fed([]float64{0, 0}, nil), Owner, "no_data [] false"},

		{"a lone anomaly", worst(0.5001, Medium), Owner, "attention [{anomaly medium 0.5001}] false"},
		{"at the limit", worst(0.5, Medium), Owner, "normal [] false"},
		{"in care", worst(0.3001, Medium), Care, "attention [{anomaly medium 0.3001}] false"},
		{"at care's limit", worst(0.3, Medium), Care, "normal [] false"},
		{"an unconfirmed high finding", worst(0.3, High), Owner, "attention [] false"},
		{"a critical one", worst(0.5, Critical), Owner, "urgent [] false"},
		{"no check-in", nil, Owner, "no_data [] false"},
	} {
		r := ReviewDay(c.days, today, today.Add(-30), c.mode)
		check(t, c.name, fmt.Sprintf("%v %v %v", r.Verdict, r.Alerts, r.Push), c.want)
	}
}

func TestLowMoodsAreThoseSeenInUsablePhotos(t *testing.T) {
	dull := photo(Lying, Dull)
	h := hourly(dull, with(dull, blurry), with(dull, confidence(0.1)), photo(Sleeping, Dull), with(dull, dismissing("dull")), tapped("dull"))
	check(t, "low moods", h.Days[0].LowMoods, 2)
}

func TestReviewHighlightsADrop(t *testing.T) {
	drop := func(mode Mode, values ...float64) *float64 {
		return ReviewDay(healths(values...), today, today, mode).HealthDrop
	}
	check(t, "over the limit", drop(Owner, 0.8, 0.6499), 0.1501)
	check(t, "at it", drop(Owner, 0.8, 0.65), "nil")
	check(t, "over care's", drop(Care, 0.8, 0.7099), 0.0901)
	check(t, "at care's", drop(Care, 0.8, 0.71), "nil")
	check(t, "over a gap", drop(Owner, 0.8, gap, 0.2), "nil")
	check(t, "change from the baseline", ReviewDay(moods(0.7, 0.7, 0.7, 0.45), today, today.Add(-7), Owner).Change.Happiness, -0.25)
}

func TestTrends(t *testing.T) {
	for name, c := range map[string]struct {
		days []Day
		want string
	}{
		"rising":      {healths(0.5, 0.55, 0.6001), "rising 0.1001"},
		"barely up":   {healths(0.5, 0.55, 0.6), "steady 0.1"},
		"barely down": {healths(0.6, 0.55, 0.5), "steady -0.1"},
		"declining":   {healths(0.6001, 0.55, 0.5), "declining -0.1001"},
		"gaps":        {healths(0.9, gap, gap, 0.6, 0.5), "declining -0.4"},
		"two days":    {healths(0.9, gap, 0.1), "unknown nil"},
		"of terms":    {upToToday(ofTerms(0.9, new(1.0)), ofTerms(0.7, new(1.0)), ofTerms(0.5, new(1.0))), "declining -0.25"},
		"meals no longer logged": {
			upToToday(slices.Concat(slices.Repeat([]Day{ofTerms(0.6, new(1.0))}, 3), slices.Repeat([]Day{ofTerms(0.6, nil)}, 4))...), "steady 0",
		},
	} {
		trend := TrendsOf(c.days).Health
		check(t, name, fmt.Sprint(trend.Direction, " ", show(trend.Change)), c.want)
	}
}
