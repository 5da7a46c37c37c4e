package voice

import (
	"cmp"
	"slices"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// A fact is something known about yesterday. Besides those below, each kind of
// activity is one, and each group of [rules.Signs] is one about a worry.
type fact string

const (
	noCheckIn fact = "no check-in"
	noPhoto   fact = "no photo"
	checkedIn fact = "checked in"
	sitter    fact = "sitter"

	ate        fact = "ate"
	leftSome   fact = "left some"
	refused    fact = "refused"
	dosed      fact = "dosed"
	missedDose fact = "missed dose"

	lookedHappy fact = "looked happy"
	lookedLow   fact = "looked low"
	livelier    fact = "livelier"
	quieter     fact = "quieter"
	flagging    fact = "flagging" // for days
	weekUp      fact = "week up"
	weekDown    fact = "week down"

	outdoors fact = "outdoors"
	ride     fact = "ride"
	kennel   fact = "kennel"
)

// A day is a brief, and what code makes of it.
type day struct {
	Brief
	mood puppal.Mood
	// facts are in order of importance. The first few are pressing, and the rest take turns.
	facts    []fact
	pressing int
}

func (d day) has(facts ...fact) bool {
	return slices.ContainsFunc(facts, func(f fact) bool { return slices.Contains(d.facts, f) })
}

func (d *day) note(f fact, holds bool) {
	if holds && sayings[f] != nil && !d.has(f) {
		d.facts = append(d.facts, f)
	}
}

func recall(b Brief) day {
	d, review := day{Brief: b}, b.Yesterday
	d.noteTroubles()
	d.mood = d.chooseMood()
	d.note(noCheckIn, review.CheckIns == 0)
	d.note("vet", d.logged("vet", ""))
	d.note(sitter, b.InCare)
	d.pressing = len(d.facts)
	if review.CheckIns == 0 {
		return d
	}
	d.noteDoings()
	if !d.sombre() {
		d.note(lookedHappy, d.mood == puppal.Cheerful && review.Photos > 0)
		d.note(livelier, exceeds(review.Change.Energy, rules.TrendAbove))
		d.note(weekUp, review.Week.Happiness.Direction == rules.Rising)
	}
	d.note(quieter, under(review.Change.Energy, -rules.TrendAbove))
	d.note(weekDown, review.Week.Happiness.Direction == rules.Declining && d.mood != puppal.Cheerful)
	d.note(noPhoto, review.Photos == 0)
	d.note(checkedIn, len(d.facts) == 0)
	return d
}

func (d *day) noteTroubles() {
	review := d.Yesterday
	severity := func(code rules.Code) rules.Severity { return code.In(d.Species).Severity }
	for _, code := range slices.SortedStableFunc(slices.Values(review.Codes), func(a, b rules.Code) int { return cmp.Compare(severity(b), severity(a)) }) {
		switch code {
		case rules.MissedMedication:
			d.note(missedDose, true)
		case rules.NotEating:
			d.note(refused, true)
		default:
			d.note(fact(code.Sign().Group), true)
		}
	}
	for _, rung := range review.Alerts {
		d.note(flagging, rung.Code == rules.HealthDecline || rung.Code == rules.LowEnergy)
	}
	d.note(refused, d.logged(puppal.Feeding, puppal.Refused) || slices.Contains(review.Meals, 0))
	d.note(missedDose, d.logged(puppal.Dosing, puppal.Missed))
	d.note(lookedLow, under(review.Happiness, rules.UnhappyBelow) && !d.has("mood"))
}

// chooseMood follows the troubles, which are the only facts so far.
func (d day) chooseMood() puppal.Mood {
	switch review := d.Yesterday; {
	case review.Worst() >= rules.High:
		return puppal.Unwell
	case review.CheckIns == 0:
		return puppal.Wistful
	case review.Worst() == rules.Medium || review.HealthDrop != nil || d.has(refused, missedDose) || under(review.Happiness, rules.UnhappyBelow):
		return puppal.Subdued
	case len(d.facts) == 0 && exceeds(review.Happiness, *rules.Relaxed.Happiness()):
		return puppal.Cheerful
	}
	return puppal.Calm
}

func (d day) sombre() bool { return d.mood != puppal.Cheerful && d.mood != puppal.Calm }

// noteDoings leaves out good news that a trouble contradicts.
func (d *day) noteDoings() {
	meals := d.Yesterday.Meals
	d.note(leftSome, !d.has(refused) && (d.logged(puppal.Feeding, puppal.Partial) || slices.Contains(meals, rules.PartialMeal)))
	d.note(ate, !d.has(refused, leftSome) && (d.logged(puppal.Feeding, puppal.Eaten) || slices.Contains(meals, 1)))
	d.note(dosed, !d.has(missedDose) && d.logged(puppal.Dosing, puppal.Given))
	for _, activity := range d.Activities {
		d.note(fact(activity.Kind), true)
	}
	for _, o := range d.Observations {
		if o.Factor() == 1 {
			d.note("play", o.Posture == rules.Playing)
			d.note("sleep", o.Posture == rules.Sleeping)
			d.note(outdoors, o.Environment == rules.Outdoor)
			d.note(ride, o.Environment == rules.Vehicle)
			d.note(kennel, o.Environment == rules.Kennel && d.InCare) // at home it is a crate
		}
	}
}

func (d day) logged(kind puppal.ActivityKind, outcome puppal.Outcome) bool {
	return slices.ContainsFunc(d.Activities, func(a puppal.Activity) bool { return a.Kind == kind && a.Outcome == outcome })
}

func exceeds(x *float64, limit float64) bool { return x != nil && *x > limit }
func under(x *float64, limit float64) bool   { return x != nil && *x < limit }
