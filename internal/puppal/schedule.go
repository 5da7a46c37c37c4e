package puppal

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal/rules"
)

// A Slot is a meal or a dose that the profile schedules.
type Slot struct {
	Kind       ActivityKind `json:"kind"`
	Due        time.Time    `json:"due"`
	Meal       Meal         `json:"meal,omitzero"`
	Medication Medication   `json:"medication,omitzero"`
	Done       *Deed        `json:"done"` // nil until someone records it
}

// A Deed is an activity, with who did it and when.
type Deed struct {
	Activity
	At        time.Time `json:"at"`
	By        Person    `json:"by,omitzero"`
	CheckInID string    `json:"check_in_id"`
}

// Deeds returns the activities of some check-ins, in their order.
func Deeds(checkIns []CheckIn) (deeds []Deed) {
	for _, c := range checkIns {
		for _, activity := range c.Activities {
			deeds = append(deeds, Deed{activity, c.TakenAt, c.By, c.ID})
		}
	}
	return deeds
}

// Slots returns the meals and doses of a range of dates, in order, each with the
// deed that answers it. deeds are newest first, and the newest by a person counts.
func (p Profile) Slots(from, to rules.Date, deeds []Deed) []Slot {
	slots, zone := []Slot{}, p.Zone()
	for date := from; date <= to; date = date.Add(1) {
		for _, meal := range p.Feeding {
			if meal.Time != "" {
				slots = append(slots, Slot{Kind: Feeding, Due: date.At(meal.Time, zone).UTC(), Meal: meal})
			}
		}
		for _, medication := range p.Medications {
			for _, clock := range medication.Times {
				slots = append(slots, Slot{Kind: Dosing, Due: date.At(clock, zone).UTC(), Medication: medication})
			}
		}
	}
	slices.SortStableFunc(slots, func(a, b Slot) int { return a.Due.Compare(b.Due) })
	var moved []Deed
	for _, deed := range deeds {
		answered := false
		for i, slot := range slots {
			if slot.Takes(deed.Activity) && slot.Due.Equal(deed.Due) {
				if answered = true; slot.Done == nil || slot.Done.Source == rules.FromPhoto {
					slots[i].Done = &deed
				}
			}
		}
		if !answered && !deed.Due.IsZero() && !slices.ContainsFunc(moved, func(d Deed) bool { return d.Activity == deed.Activity }) {
			moved = append(moved, deed)
		}
	}
	for _, deed := range moved {
		p.rehome(slots, deed)
	}
	return slots
}

// rehome lets a deed whose slot has since been moved, or its medicine's name
// lengthened or shortened, answer the nearest open slot of its date.
func (p Profile) rehome(slots []Slot, deed Deed) {
	var home *Slot
	was := strings.ToLower(deed.Medication)
	for i, slot := range slots {
		is := strings.ToLower(slot.Medication.Name)
		fits := slot.Kind == deed.Kind && (strings.Contains(is, was) || strings.Contains(was, is))
		if fits && slot.Done == nil && p.Date(slot.Due) == p.Date(deed.Due) &&
			(home == nil || slot.Due.Sub(deed.Due).Abs() < home.Due.Sub(deed.Due).Abs()) {
			home = &slots[i]
		}
	}
	if home != nil {
		home.Done = &deed
	}
}

// Takes reports whether an activity is of the slot's kind and medicine.
func (s Slot) Takes(a Activity) bool {
	return a.Kind == s.Kind && strings.EqualFold(a.Medication, s.Medication.Name)
}

// Name tells the slot from the others of its day.
func (s Slot) Name(zone *time.Location) string {
	return strings.ToLower(strings.TrimSpace(string(rules.ClockOf(s.Due, zone)) + " " + string(s.Kind) + " " + s.Medication.Name))
}

// Expects reports whether a slot was in the profile when it fell due. If not, it is never overdue.
func (p Pet) Expects(slot Slot) bool { return !slot.Due.Before(p.Scheduled[slot.Name(p.Zone())]) }

// Reschedule gives the pet a new profile, and notes which of its times are new.
func (p *Pet) Reschedule(profile Profile, now time.Time) {
	today, scheduled := profile.Date(now), map[string]time.Time{}
	for _, slot := range profile.Slots(today, today, nil) {
		name := slot.Name(profile.Zone())
		scheduled[name] = cmp.Or(p.Scheduled[name], now)
	}
	p.Profile, p.Scheduled = profile, scheduled
}

// A Log is the slots of the days around a moment, and the deeds of those days, newest first.
type Log struct {
	Slots []Slot
	Deeds []Deed
}

// Due returns when the slot that an activity answers is due, or zero if it answers none.
// In doubt it is the earlier one: a tick put too early would hide a dose that is still to give.
func (l Log) Due(a Activity, at time.Time) (due time.Time) {
	early, late := rules.MealWithin, rules.MealWithin
	switch {
	case a.Source == rules.FromPhoto:
		early, late = rules.PhotoMealWithin, rules.PhotoMealWithin
	case a.Kind == Dosing:
		early, late = rules.DoseEarly, 24*time.Hour
	}
	if a.Source == rules.FromNote {
		early = rules.NoteEarly
	}
	for _, slot := range l.Slots {
		if !slot.Takes(a) || a.Source == rules.FromPhoto && slot.Done != nil {
			continue
		}
		if slot.Due.Equal(a.Due) {
			return a.Due
		}
		if ahead := slot.Due.Sub(at); ahead <= early && -ahead <= late && (due.IsZero() || ahead.Abs() < due.Sub(at).Abs()) {
			due = slot.Due
		}
	}
	return due
}

// Given returns the deed that a dose, given at some time, seems to repeat, or nil.
func (l Log) Given(dose Activity, at time.Time) *Deed {
	due := l.Due(dose, at)
	for _, slot := range l.Slots {
		if slot.Takes(dose) && slot.Due.Equal(due) && slot.Done != nil && slot.Done.Outcome == Given {
			return slot.Done
		}
	}
	for _, deed := range l.Deeds {
		within, same := rules.DoseAgainWithin, strings.EqualFold(dose.Medication, deed.Medication)
		if same && !due.IsZero() && !deed.Due.IsZero() && !due.Equal(deed.Due) { // they may be meant to be close
			within = min(within, due.Sub(deed.Due).Abs()/2)
		}
		if deed.Outcome == Given && (same || dose.Medication == "" || deed.Medication == "") && at.Sub(deed.At).Abs() < within {
			return &deed
		}
	}
	return nil
}
