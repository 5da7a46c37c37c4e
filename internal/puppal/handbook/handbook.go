// Package handbook writes a sitter's instructions for one pet.
//
// Code places the owner's facts, word for word. A model may write the prose around
// them, but is shown no food, medicine, allergy or contact, and what it writes may
// touch on none.
package handbook

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

// Compose returns the handbook, less any mention of the emergency contact.
//
// Prose that does not suit the profile as it now stands, such as a tip that names a new
// allergen, gives way to [Plain]. Prose is then cut to fit [rules.HandbookChars];
// facts never are. An error means a fault in this package.
func Compose(p puppal.Pet, plan puppal.CarePlan, prose puppal.Prose, now time.Time) (puppal.Handbook, error) {
	b := brief(p, plan)
	if b.check(prose) != nil {
		prose = b.plain()
	}
	h := puppal.Handbook{
		PetID: p.ID, Language: b.plan.Language, GeneratedAt: now,
		Name: b.Name, Feeding: b.Feeding, Medications: b.Medications, Allergies: b.Allergies,
		Vet: b.Vet, Behavior: b.Behavior, Notes: b.plan.Notes, Prose: prose,
	}
	for h.Text = b.render(h); utf8.RuneCountInString(h.Text) > rules.HandbookChars && shorten(&h.Prose); {
		h.Text = b.render(h)
	}
	if err := verify(h, p.Profile, plan); err != nil {
		return puppal.Handbook{}, fmt.Errorf("composing a handbook: %w", err)
	}
	return h, nil
}

// shorten drops the piece of prose that matters least, if there is one.
func shorten(p *puppal.Prose) bool {
	switch {
	case len(p.Tips) > 0:
		p.Tips = slices.Clip(p.Tips[:len(p.Tips)-1])
	case p.Closing != "":
		p.Closing = ""
	case p.Instructions != "":
		p.Instructions = ""
	default:
		return false
	}
	return true
}

// A briefing is a copy of what a sitter may know.
type briefing struct {
	puppal.Profile
	plan   puppal.CarePlan
	secret secret
}

func brief(p puppal.Pet, plan puppal.CarePlan) briefing {
	b := briefing{p.Profile, plan, secretOf(p.Profile, plan)}
	b.plan.Language = lang.Language(plan.Language.Pick(string(lang.English), string(lang.Chinese)))
	b.EmergencyContact = puppal.Contact{}
	b.Feeding = append([]puppal.Meal{}, p.Feeding...)
	b.Medications = append([]puppal.Medication{}, p.Medications...)
	b.Allergies = append([]string{}, p.Allergies...)

	values := []*string{&b.Name, &b.Breed, &b.Age, &b.Vet.Name, &b.Vet.Phone, &b.Vet.Address}
	remarks := []*string{&b.Behavior, &b.plan.Notes}
	for i := range b.Feeding {
		meal := &b.Feeding[i]
		values, remarks = append(values, &meal.Food, &meal.Amount), append(remarks, &meal.Notes)
	}
	for i := range b.Medications {
		medication := &b.Medications[i]
		medication.Times = slices.Clone(medication.Times)
		values, remarks = append(values, &medication.Name, &medication.Dosage), append(remarks, &medication.Notes)
	}
	for i := range b.Allergies {
		values = append(values, &b.Allergies[i])
	}
	for _, value := range values {
		*value = b.secret.hide(*value)
	}
	for _, remark := range remarks {
		*remark = b.secret.hideInRemark(*remark)
	}
	return b
}
