package skills

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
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
	if c.Note == "" {
		return nil
	}
	// The reader cannot tell whether "gave the meds to Max" means the pet.
	toPet := regexp.MustCompile(`(?i)\bto ` + regexp.QuoteMeta(pet.Name) + `\b([^'’]|$)`)
	for _, read := range notes.Activities(toPet.ReplaceAllString(c.Note, "to him$1")) {
		a := puppal.Activity{Kind: puppal.ActivityKind(read.Kind), Outcome: puppal.Outcome(read.Outcome), Source: rules.FromNote}
		if slices.ContainsFunc(c.Activities, func(b puppal.Activity) bool { return b.Kind == a.Kind }) {
			continue
		}
		if a.Kind != puppal.Dosing {
			found = append(found, a)
			continue
		}
		for _, a.Medication = range medicinesIn(pet, strings.ToLower(c.Note), a.Outcome) {
			found = append(found, a)
		}
	}
	return found
}

var (
	// usualDose matches "his meds" but not "his flea tablet".
	usualDose = regexp.MustCompile(`(?:^|[.,;!+&\n]|\b(?:his|her|their|the|and|gave|had|took|morning|evening|night|daily|am|pm)\b)\s*` +
		`(?:meds?|medicines?|medications?|pills?|tablets?|doses?)\b|[喂吃][了过完]?药|(?:^|[，。、\s的把])药`)
	conjunction = regexp.MustCompile(`^\s*,?\s*(?:,|and|&|\+|、|和|跟)\s*$`)
)

// medicinesIn returns the medicines that a note's dose is about. In doubt that is
// one without a name, which ticks nothing off.
func medicinesIn(pet puppal.Pet, note string, outcome puppal.Outcome) []string {
	place := func(name string) int { return strings.Index(note, strings.ToLower(name)) }
	var named []string
	for _, m := range pet.Medications {
		if place(m.Name) >= 0 && !slices.Contains(named, m.Name) {
			named = append(named, m.Name)
		}
	}
	slices.SortFunc(named, func(a, b string) int { return place(a) - place(b) })
	for i := 1; i < len(named); i++ { // several count only as one list
		from, to := place(named[i-1])+len(strings.ToLower(named[i-1])), place(named[i])
		if outcome != puppal.Given || from > to || !conjunction.MatchString(note[from:to]) || i == len(named)-1 && strings.TrimSpace(note[from:to]) == "," {
			return []string{""}
		}
	}
	switch {
	case len(named) > 0:
		return named
	case usualDose.MatchString(note):
		return []string{medicineNamed(pet, "")}
	}
	return []string{""}
}

// Checklist returns a date's meals and doses, and who has seen to them.
func (h Home) Checklist(ctx context.Context, pet puppal.Pet, date rules.Date) ([]puppal.Slot, error) {
	log, err := logOf(ctx, h.Records, pet, date, date)
	return log.Slots, err
}

// Log returns the log around a date, from which to warn of a dose before it is given.
func (h Home) Log(ctx context.Context, pet puppal.Pet, date rules.Date) (puppal.Log, error) {
	return logOf(ctx, h.Records, pet, date.Add(-1), date.Add(1))
}

func logOf(ctx context.Context, records store.Records, pet puppal.Pet, from, to rules.Date) (puppal.Log, error) {
	checkIns, err := records.CheckIns(ctx, store.CheckInQuery{
		PetID: pet.ID, WithActivities: true,
		From: from.Add(-1).At(rules.Midnight, pet.Zone()), Until: to.Add(2).At(rules.Midnight, pet.Zone()),
	})
	deeds := puppal.Deeds(checkIns)
	return puppal.Log{Slots: pet.Slots(from, to, deeds), Deeds: deeds}, err
}

// schedule adds the note's activities to a new check-in, and ties each meal and
// dose to its slot. It returns a dose that seems to have been given already.
func (ch change) schedule(ctx context.Context, pet puppal.Pet, c *puppal.CheckIn) (repeated *repeatedDose, err error) {
	c.Activities = append(c.Activities, noteActivities(pet, *c)...)
	if !slices.ContainsFunc(c.Activities, func(a puppal.Activity) bool { return a.Outcome != "" }) {
		return nil, nil
	}
	log, err := logOf(ctx, ch.Records, pet, c.Date.Add(-1), c.Date.Add(1))
	for i := range c.Activities {
		a := &c.Activities[i]
		if pet.Date(a.Due) != c.Date && a.Due.Sub(c.TakenAt).Abs() > rules.MealWithin { // tapped on an old, offline checklist
			a.Due = time.Time{}
		}
		if a.Due = log.Due(*a, c.TakenAt); a.Outcome != puppal.Given {
			continue
		}
		if earlier := log.Given(*a, c.TakenAt); earlier != nil {
			repeated = &repeatedDose{*earlier, a.Source == rules.FromButton, (a.Medication == "") == (earlier.Medication == "")}
		}
	}
	return repeated, err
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
	log, err := logOf(ctx, ch.Records, pet, c.Date.Add(-1), c.Date.Add(1))
	meal := puppal.Activity{Kind: puppal.Feeding, Outcome: puppal.Eaten, Source: rules.FromPhoto}
	if meal.Due = log.Due(meal, c.TakenAt); !meal.Due.IsZero() {
		c.Activities = append(c.Activities, meal)
	}
	return err
}

// A repeatedDose is the earlier deed that a new dose seems to repeat.
type repeatedDose struct {
	puppal.Deed
	tapped bool // the new one was logged with a button, so it can still be asked about
	sure   bool // false if only one of the two names its medicine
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
		PetID: pet.ID, CheckInID: c.ID, CareID: c.CareID, Push: r.sure && (r.tapped || r.By != c.By),
		Title: l.Format("%s may have had a dose twice", "%s可能被重复喂药了", pet.Name),
		Body: l.Sentences(r.describe(l, pet), l.Format("Another was logged on %s. If it was given twice, call the vet.",
			"%s 又记录了一次。如果确实喂了两次，请联系兽医。", say.When(l, c.TakenAt, pet.Zone()))),
	}
}
