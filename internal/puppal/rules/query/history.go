package query

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"satchel/internal/puppal/rules"
)

var checkInKeys = []string{"check_ins", "history", "photos"}

// A checkIn is an earlier one: evidence, plain numbers that overrule it, or both.
type checkIn struct {
	rules.Evidence
	happiness, energy, score *float64
	active                   *bool
}

// checkIns reads a list of them, and returns it oldest first.
func (p pet) checkIns(list value, now time.Time) (checkIns []checkIn) {
	onDate := map[rules.Date]int{}
	for _, item := range list.list() {
		o := item.object()
		c := checkIn{
			Evidence:  p.evidence(o, o.whenBefore(now)),
			happiness: o.get("happiness").share(),
			energy:    o.get("energy").share(),
			score:     o.get("anomaly_score", "anomaly").share(),
		}
		c.Mode = o.get("source", "mode").mode(p.mode)
		if active := o.get("active"); active.given() {
			c.active = new(active.truth(false))
		}
		date := rules.DateOf(c.At, o.location())
		if onDate[date]++; onDate[date] > MaxPerDay {
			list.refuse(fmt.Sprintf("has more than the limit of %d check-ins on %s", MaxPerDay, date), "give each one its own time, or leave some out")
		}
		checkIns = append(checkIns, c)
	}
	slices.SortStableFunc(checkIns, func(a, b checkIn) int { return a.At.Compare(b.At) })
	return checkIns
}

// replay judges check-ins in turn as the service would have, adds them to a history
// and returns their readings.
func replay(history *rules.History, checkIns []checkIn) (readings []rules.Reading) {
	for _, c := range checkIns {
		reading := c.overrule(rules.Assess(c.Evidence, *history).Reading())
		history.Record(reading)
		if c.Mode == rules.Care {
			history.WorstInCare = max(history.WorstInCare, reading.Severity)
		}
		readings = append(readings, reading)
	}
	return readings
}

// overrule puts the plain numbers in a reading, where they count as a trusted photo.
func (c checkIn) overrule(r rules.Reading) rules.Reading {
	if !r.Trusted && (cmp.Or(c.happiness, c.energy, c.score) != nil || c.active != nil) {
		r.Trusted, r.NoPosture = true, true
	}
	r.HasPhoto = r.Trusted || c.Observation != nil
	r.Happiness, r.Energy, r.Score = cmp.Or(c.happiness, r.Happiness), cmp.Or(c.energy, r.Energy), cmp.Or(c.score, r.Score)
	if c.active != nil {
		r.Active, r.NoPosture = *c.active, false
	}
	return r
}

// background adds what an object says of the pet's past outright.
func (o *object) background(history *rules.History) {
	history.Since = cmp.Or(o.get("since", "first_check_in").date(), history.Since)
	stated := o.get("baseline")
	if !stated.given() {
		return
	}
	if history.Usual != nil {
		stated.refuse("is given twice", "keep one of the two")
	}
	b := stated.object()
	history.Usual = &rules.Baseline{Happiness: b.get("happiness").share(), Energy: b.get("energy").share(), ActiveShare: b.get("active_share").share()}
	if *history.Usual == (rules.Baseline{}) {
		history.Usual = nil
	}
}
