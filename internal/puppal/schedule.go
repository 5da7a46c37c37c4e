package puppal

import (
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
	for i := range slots {
		slot := &slots[i]
		for _, deed := range deeds {
			if slot.Takes(deed.Activity) && deed.Due.Equal(slot.Due) && (slot.Done == nil || slot.Done.Source == rules.FromPhoto) {
				slot.Done = &deed
			}
		}
	}
	slices.SortStableFunc(slots, func(a, b Slot) int { return a.Due.Compare(b.Due) })
	return slots
}

// Takes reports whether an activity is of the slot's kind and medicine.
func (s Slot) Takes(a Activity) bool {
	return a.Kind == s.Kind && strings.EqualFold(a.Medication, s.Medication.Name)
}
