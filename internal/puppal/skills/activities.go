package skills

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/rules/notes"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/store"
)

// outcomes are those that a kind of activity can have. The first is the usual one.
var outcomes = map[puppal.ActivityKind][]puppal.Outcome{
	puppal.Feeding: {puppal.Eaten, puppal.Partial, puppal.Refused},
	puppal.Dosing:  {puppal.Given, puppal.Missed},
}

// cleanActivities checks the activities that a person logged.
func cleanActivities(check *puppal.Checker, pet puppal.Pet, typed []puppal.Activity) (clean []puppal.Activity) {
	check.Count("activities", len(typed))
	for i, given := range typed {
		field := fmt.Sprintf("activities[%d].", i)
		kind, err := rules.ParseLabel(field+"kind", given.Kind, puppal.ActivityKinds)
		check.Fail(puppal.BadLabel(err))
		a := puppal.Activity{Kind: kind, Source: rules.FromButton}
		if allowed := outcomes[kind]; allowed != nil {
			a.Outcome, err = rules.ParseLabel(field+"outcome", cmp.Or(given.Outcome, allowed[0]), allowed)
			check.Fail(puppal.BadLabel(err))
			a.Due = given.Due.UTC()
		}
		switch kind {
		case puppal.Dosing:
			check.Line(field+"medication", &given.Medication, puppal.MaxLine)
			a.Medication = medicineNamed(pet, given.Medication)
		case puppal.Weighing:
			check.Weight(field+"weight", given.WeightKg)
			a.WeightKg = given.WeightKg
		}
		clean = append(clean, a)
	}
	return clean
}

// medicineNamed returns the profile's spelling of a name. No name means the only medicine.
func medicineNamed(pet puppal.Pet, name string) string {
	for _, m := range pet.Medications {
		if strings.EqualFold(m.Name, name) || name == "" && len(pet.Medications) == 1 {
			return m.Name
		}
	}
	return name
}

// noteActivities returns what a check-in's note says was done, and no button did.
func noteActivities(pet puppal.Pet, c puppal.CheckIn) (found []puppal.Activity) {
	for _, read := range notes.Activities(c.Note) {
		a := puppal.Activity{Kind: puppal.ActivityKind(read.Kind), Outcome: puppal.Outcome(read.Outcome), Source: rules.FromNote}
		if slices.ContainsFunc(c.Activities, func(b puppal.Activity) bool { return b.Kind == a.Kind }) {
			continue
		}
		if a.Kind == puppal.Dosing {
			a.Medication = medicineIn(pet, c.Note)
		}
		found = append(found, a)
	}
	return found
}

// medicineIn returns the medicine that a note is about, or "" unless only one can be meant.
func medicineIn(pet puppal.Pet, note string) string {
	named := slices.DeleteFunc(slices.Clone(pet.Medications), func(m puppal.Medication) bool {
		return !strings.Contains(strings.ToLower(note), strings.ToLower(m.Name))
	})
	if len(named) == 1 {
		return named[0].Name
	}
	return medicineNamed(pet, "")
}

// Checklist returns a date's meals and doses, and who has seen to them.
func (h Home) Checklist(ctx context.Context, pet puppal.Pet, date rules.Date) ([]puppal.Slot, error) {
	slots, _, err := checklist(ctx, h.Records, pet, date, date)
	return slots, err
}

// checklist returns the slots of a range of dates, and the deeds around them, newest first.
func checklist(ctx context.Context, records store.Records, pet puppal.Pet, from, to rules.Date) ([]puppal.Slot, []puppal.Deed, error) {
	checkIns, err := records.CheckIns(ctx, store.CheckInQuery{
		PetID: pet.ID, WithActivities: true,
		From: from.Add(-1).At(rules.Midnight, pet.Zone()), Until: to.Add(2).At(rules.Midnight, pet.Zone()),
	})
	deeds := puppal.Deeds(checkIns)
	return pet.Slots(from, to, deeds), deeds, err
}

// schedule adds the note's activities to a new check-in, and ties each meal and
// dose to its slot. It returns a dose that seems to have been given already.
func (ch change) schedule(ctx context.Context, pet puppal.Pet, c *puppal.CheckIn) (repeated *repeatedDose, err error) {
	c.Activities = append(c.Activities, noteActivities(pet, *c)...)
	if !slices.ContainsFunc(c.Activities, func(a puppal.Activity) bool { return a.Outcome != "" }) {
		return nil, nil
	}
	slots, deeds, err := checklist(ctx, ch.Records, pet, c.Date.Add(-1), c.Date.Add(1))
	if err != nil {
		return nil, err
	}
	for i := range c.Activities {
		a := &c.Activities[i]
		if !slices.ContainsFunc(slots, func(s puppal.Slot) bool { return s.Takes(*a) && s.Due.Equal(a.Due) }) {
			a.Due = nearest(slots, *a, c.TakenAt)
		}
		if earlier := slices.IndexFunc(deeds, func(d puppal.Deed) bool { return sameDose(*a, c.TakenAt, d) }); earlier >= 0 {
			repeated = &repeatedDose{deeds[earlier], a.Source == rules.FromButton}
		}
	}
	return repeated, nil
}

// nearest returns when the slot closest to an activity is due, or zero if none is close enough.
func nearest(slots []puppal.Slot, a puppal.Activity, at time.Time) (due time.Time) {
	reach := rules.MealWithin
	if a.Kind == puppal.Dosing {
		reach = rules.DoseWithin
	} else if a.Source == rules.FromPhoto {
		reach = rules.PhotoMealWithin
	}
	for _, slot := range slots {
		if gap := slot.Due.Sub(at).Abs(); slot.Takes(a) && gap <= reach && (a.Source != rules.FromPhoto || slot.Done == nil) {
			due, reach = slot.Due, gap-1
		}
	}
	return due
}

// confirmMeal makes a photo of eating answer the nearest meal that nobody has recorded.
func (ch change) confirmMeal(ctx context.Context, pet puppal.Pet, c *puppal.CheckIn) error {
	seen := func(a puppal.Activity) bool { return a.Source == rules.FromPhoto }
	if o := c.Observation(); o.Factor() < 1 || !o.Eating {
		c.Activities = slices.DeleteFunc(c.Activities, seen)
		return nil
	}
	if slices.ContainsFunc(c.Activities, func(a puppal.Activity) bool { return a.Kind == puppal.Feeding }) {
		return nil
	}
	slots, _, err := checklist(ctx, ch.Records, pet, c.Date.Add(-1), c.Date.Add(1))
	meal := puppal.Activity{Kind: puppal.Feeding, Outcome: puppal.Eaten, Source: rules.FromPhoto}
	if meal.Due = nearest(slots, meal, c.TakenAt); !meal.Due.IsZero() {
		c.Activities = append(c.Activities, meal)
	}
	return err
}

// sameDose reports whether an activity may be a dose that an earlier deed already gave.
func sameDose(a puppal.Activity, at time.Time, earlier puppal.Deed) bool {
	if a.Outcome != puppal.Given || earlier.Outcome != puppal.Given {
		return false
	}
	same := strings.EqualFold(a.Medication, earlier.Medication)
	if same && !a.Due.IsZero() && a.Due.Equal(earlier.Due) {
		return true
	}
	return (same || a.Medication == "" || earlier.Medication == "") && at.Sub(earlier.At).Abs() < rules.DoseAgainWithin
}

// A repeatedDose is the earlier deed that a new dose seems to repeat.
type repeatedDose struct {
	puppal.Deed
	tapped bool // the new one was logged with a button, so it can still be asked about
}

func (r *repeatedDose) describe(l lang.Language, pet puppal.Pet) string {
	return l.Format("%s already gave %s %s on %s.", "%s已经在 %[4]s 给%[2]s喂过%[3]s了。",
		cmp.Or(r.By.Name, l.Pick("Someone", "有人")), pet.Name, cmp.Or(r.Medication, l.Pick("medicine", "药")), say.When(l, r.At, pet.Zone()))
}

func (r *repeatedDose) refusal(pet puppal.Pet) error {
	return puppal.Unconfirmed.Refuse("confirmed",
		"%s Do not give it twice. Confirm only if a second dose really was given.", "%s请不要重复喂药。只有确实又喂了一次才请确认。",
		lang.T(r.describe(lang.English, pet), r.describe(lang.Chinese, pet)))
}

// alert tells of a dose that was logged twice. A note may only be mentioning the
// first one again, so one from the same person is listed and not pushed.
func (r *repeatedDose) alert(l lang.Language, pet puppal.Pet, c puppal.CheckIn) puppal.Alert {
	return puppal.Alert{
		Key: occasion(puppal.DoubleDoseAlert, c.ID), Kind: puppal.DoubleDoseAlert, Severity: rules.High,
		PetID: pet.ID, CheckInID: c.ID, CareID: c.CareID, Push: r.tapped || r.By != c.By,
		Title: l.Format("%s may have had a dose twice", "%s可能被重复喂药了", pet.Name),
		Body: l.Sentences(r.describe(l, pet), l.Format("Another was logged on %s. If it was given twice, call the vet.",
			"%s 又记录了一次。如果确实喂了两次，请联系兽医。", say.When(l, c.TakenAt, pet.Zone()))),
	}
}
