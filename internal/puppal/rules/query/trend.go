package query

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"satchel/internal/puppal/rules"
)

// A Review is the answer to [Trend].
type Review struct {
	rules.Review
	MovingAverages MovingAverages `json:"moving_averages"`
	Notes          []string       `json:"notes"`
}

// MovingAverages are the pet's state at the end of the reviewed date.
type MovingAverages struct {
	Happiness *float64 `json:"happiness"`
	Energy    *float64 `json:"energy"`
}

// Trend reviews the last of the days and check-ins that input lists, or the date
// that it names. Days without dates end on that date, or else on the date of now.
func Trend(input io.Reader, mode rules.Mode, now time.Time) (Review, error) {
	const example = `{"days": [{"date": "2026-03-01", "health_score": 0.8}]}`
	whole := parse(input, example)
	root, dayList := &object{value: whole}, whole
	if !whole.isList() {
		root = whole.object()
		dayList = root.get("days")
	}
	pet := root.pet(mode)
	date := root.get("date").date()
	if date != "" {
		now = date.At(rules.ReviewAt, root.location())
	}
	var history rules.History
	root.background(&history)
	checkIns := pet.checkIns(root.get(checkInKeys...), now)
	history.Zone = root.location()
	days := dayList.days(rules.DateOf(now, history.Zone))

	var dates []rules.Date
	for _, c := range checkIns {
		dates = append(dates, rules.DateOf(c.At, history.Zone))
	}
	for _, day := range days {
		if _, both := slices.BinarySearch(dates[:len(checkIns)], day.Date); both {
			day.source.refuse(fmt.Sprintf("states %s, which also has check-ins", day.Date), "give a date as a day or as check-ins, not both")
		}
		dates, history.Days = append(dates, day.Date), append(history.Days, day.Day)
	}
	if len(dates) == 0 {
		whole.refuse(`has no "days" and no "check_ins"`, "list some, as in "+example)
	}
	notes, err := root.finish()
	if err != nil {
		return Review{}, err
	}

	history.Since, date = cmp.Or(history.Since, slices.Min(dates)), cmp.Or(date, slices.Max(dates))
	if !slices.Contains(dates, date) {
		notes = append(notes, fmt.Sprintf("nothing is listed for %s, the date to review", date))
	}
	readings := replay(&history, checkIns)
	for _, day := range days {
		day.complete(&history)
		readings = append(readings, rules.Reading{At: day.Date.At(rules.Midnight, history.Zone), Happiness: day.Happiness, Energy: day.Energy})
	}
	happiness, energy := rules.Mood(slices.DeleteFunc(readings, func(r rules.Reading) bool { return rules.DateOf(r.At, history.Zone) > date }))
	return Review{history.Review(date, pet.mode), MovingAverages{happiness, energy}, notes}, nil
}

// A day is one that the input states outright.
type day struct {
	rules.Day
	source value
}

// days reads a list of them, and returns it oldest first. Without dates they are consecutive up to end.
func (v value) days(end rules.Date) (days []day) {
	items := v.list()
	dated := false
	for _, item := range items {
		days = append(days, day{item.day(), item})
		dated = dated || days[len(days)-1].Date != ""
	}
	if dated {
		days = slices.DeleteFunc(days, func(d day) bool { return d.source.raw == nil })
	}
	for i := range days {
		if !dated {
			days[i].Date = end.Add(i + 1 - len(days))
		} else if days[i].Date == "" {
			days[i].source.refuse("has no date", "give every day a date, or none")
		}
	}
	slices.SortStableFunc(days, func(a, b day) int { return cmp.Compare(a.Date, b.Date) })
	for i := 1; i < len(days); i++ {
		if days[i].Date == days[i-1].Date {
			days[i].source.refuse("has the same date as "+days[i-1].source.path, `list each date once, or list its "check_ins" instead`)
		}
	}
	return days
}

// day reads a day's terms, or a bare health score.
func (v value) day() rules.Day {
	if !v.isObject() {
		return rules.Day{Health: v.share()}
	}
	o := v.object()
	d := rules.Day{
		Date: o.get("date").date(), Health: o.get("health_score", "health").share(),
		Meals: o.get("meals").meals(), ActiveShare: o.get("active_share").share(),
		Terms: rules.Terms{
			Happiness: o.get("happiness").share(), Energy: o.get("energy").share(),
			Anomaly: o.get("anomaly_average", "anomaly_score", "anomaly").share(),
			Feeding: o.get("feeding").share(), Activity: o.get("activity").share(),
		},
	}
	d.AnomalyMax = cmp.Or(o.get("anomaly_max").share(), d.Anomaly)
	if readings, counted := o.get("happiness_readings", "readings").whole(MaxItems); counted {
		d.HappinessReadings = readings
	} else if d.Happiness != nil {
		d.HappinessReadings = rules.UnhappyReadings
	}
	return d
}

// complete works out the terms that the day implies, and its health, in a history that holds it.
func (d day) complete(history *rules.History) {
	if d.Feeding == nil && len(d.Meals) > 0 {
		var eaten float64
		for _, share := range d.Meals {
			eaten += share
		}
		d.Feeding = new(rules.Round(eaten / float64(len(d.Meals))))
	}
	if d.Activity == nil && d.ActiveShare != nil {
		if activity := history.Baseline(d.Date).Activity(d.ActiveShare); activity != nil {
			d.Activity = new(rules.Round(*activity))
		}
	}
	if d.Health == nil && cmp.Or(d.Happiness, d.Energy, d.Anomaly) != nil {
		d.Health = d.Terms.Health()
	}
	i, _ := slices.BinarySearchFunc(history.Days, d.Date, func(d rules.Day, date rules.Date) int { return cmp.Compare(d.Date, date) })
	history.Days[i] = d.Day
}
