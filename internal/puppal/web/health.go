package web

import (
	"fmt"
	"slices"
	"strconv"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/store"
	"satchel/internal/puppal/web/chart"
)

// periods are the numbers of days that charts and reports can cover.
var periods = []int{7, 30, 90, 365}

// A graph is one measure over some days.
type graph struct {
	chart.Plot
	Name, Title string
	Latest      string // empty without any value
	Trend       rules.Direction
	From, To    rules.Date
	Measured    int
	Days        int
	// The first week, in which PupPal was still learning, as a part of the width.
	LearningFrom, LearningWidth float64
}

// overview returns the days of the period that was asked for, with their graphs.
func (v *visit) overview() (data, []rules.Day, error) {
	n, _ := strconv.Atoi(v.query("days"))
	if !slices.Contains(periods, n) {
		n = rules.MonthDays
	}
	days, err := v.home.Recent(v.ctx, v.pet, n)
	if err != nil {
		return nil, nil, err
	}
	trends := rules.TrendsOf(days)
	graphs := []graph{
		v.scoreGraph("health", v.l.Pick("Health", "健康"), days, trends.Health, func(d rules.Day) *float64 { return d.Health }),
		v.scoreGraph("mood", v.l.Pick("Mood", "心情"), days, trends.Happiness, func(d rules.Day) *float64 { return d.Happiness }),
		v.scoreGraph("energy", v.l.Pick("Energy", "精力"), days, trends.Energy, func(d rules.Day) *float64 { return d.Energy }),
		v.weightGraph(days),
	}
	logged := slices.DeleteFunc(slices.Clone(days), func(d rules.Day) bool { return d.CheckIns == 0 })
	slices.Reverse(logged)
	return data{"Graphs": graphs, "Days": logged, "Period": n, "Periods": periods, "From": days[0].Date, "To": days[n-1].Date}, days, nil
}

func newGraph(name, title string, days []rules.Day, value func(rules.Day) *float64) (g graph, values []*float64, latest *float64) {
	g = graph{Name: name, Title: title, From: days[0].Date, To: days[len(days)-1].Date, Days: len(days)}
	for _, day := range days {
		if values = append(values, value(day)); value(day) != nil {
			latest = value(day)
			g.Measured++
		}
	}
	return g, values, latest
}

func (v *visit) scoreGraph(name, title string, days []rules.Day, trend rules.Trend, value func(rules.Day) *float64) graph {
	g, values, latest := newGraph(name, title, days, value)
	g.Plot, g.Trend = chart.Draw(values, 0, 1), trend.Direction
	g.Middle, g.High = 50, 100
	if latest == nil {
		return g
	}
	g.Latest = fmt.Sprint(say.Points(*latest))
	first := v.pet.Since.Since(g.From)
	if from, to := max(0, first), min(len(days), first+rules.BaselineDays); from < to {
		g.LearningFrom, g.LearningWidth = 100*float64(from)/float64(len(days)), 100*float64(to-from)/float64(len(days))
	}
	return g
}

func (v *visit) weightGraph(days []rules.Day) graph {
	g, values, latest := newGraph("weight", v.l.Pick("Weight", "体重"), days, func(d rules.Day) *float64 { return d.WeightKg })
	low, high := chart.Fit(values)
	if g.Plot = chart.Draw(values, low, high); latest != nil {
		g.Latest = v.l.Format("%g kg", "%g 公斤", *latest)
	}
	return g
}

func (v *visit) health() error {
	d, _, err := v.overview()
	if err != nil {
		return err
	}
	if d["State"], err = v.home.State(v.ctx, v.pet); err != nil {
		return err
	}
	d["Unlocked"], d["Skills"] = len(v.pet.Unlocked), len(skillsByMilestone)
	return v.show("health", d)
}

// A tally counts how a meal or a medicine went.
type tally struct {
	Name     string
	Outcomes map[puppal.Outcome]int
}

// maxReported keeps a report printable. The spreadsheet has everything.
const maxReported = 200

func (v *visit) report() error {
	d, days, err := v.overview()
	if err != nil {
		return err
	}
	var noted []entry
	var tallies []tally
	for c, err := range v.home.EachCheckIn(v.ctx, store.CheckInQuery{PetID: v.pet.ID, From: days[0].Date.At(rules.Midnight, v.pet.Zone())}) {
		if err != nil {
			return err
		}
		if len(c.Result.Findings) > 0 {
			noted = append(noted, v.entry(c))
		}
		for _, a := range c.Activities {
			tallies = v.count(tallies, a)
		}
	}
	d["Noted"], d["LeftOut"], d["Tallies"] = noted[:min(len(noted), maxReported)], max(0, len(noted)-maxReported), tallies
	return v.show("report", d)
}

func (v *visit) count(tallies []tally, a puppal.Activity) []tally {
	if a.Outcome == "" || a.Source == rules.FromPhoto {
		return tallies
	}
	name := a.Medication
	if name == "" {
		name = capital(say.ActivityKind(v.l, a.Kind))
	}
	i := slices.IndexFunc(tallies, func(t tally) bool { return t.Name == name })
	if i < 0 {
		i, tallies = len(tallies), append(tallies, tally{name, map[puppal.Outcome]int{}})
	}
	tallies[i].Outcomes[a.Outcome]++
	return tallies
}
