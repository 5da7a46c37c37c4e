package handbook

import (
	"errors"
	"fmt"
	"strings"

	"satchel/internal/puppal"
)

// A field is one fact, as the owner gave it and as the handbook has it.
type field struct{ name, given, placed string }

// verify compares a finished handbook with the owner's own records. Each fact must be
// theirs but for what is hidden, and stand in the text in its turn, so that no dose
// can follow another medicine's name. Errors name fields, never values.
func verify(h puppal.Handbook, p puppal.Profile, plan puppal.CarePlan) error {
	fields, err := pair(h, p, plan)
	if err != nil {
		return err
	}
	secret, rest := secretOf(p, plan), h.Text
	for _, f := range fields {
		if secret.showsIn(f.placed) {
			return fmt.Errorf("%s shows the emergency contact", f.name)
		}
		if f.placed != secret.hide(f.given) && f.placed != secret.hideInRemark(f.given) {
			return fmt.Errorf("%s differs from the profile", f.name)
		}
		var found bool
		if _, rest, found = strings.Cut(rest, f.placed); !found {
			return fmt.Errorf("%s is not in its place in the text", f.name)
		}
	}
	return nil
}

// pair returns the facts in the order of the text.
func pair(h puppal.Handbook, p puppal.Profile, plan puppal.CarePlan) ([]field, error) {
	if len(h.Allergies) != len(p.Allergies) || len(h.Feeding) != len(p.Feeding) || len(h.Medications) != len(p.Medications) {
		return nil, errors.New("a list is not as long as the profile's")
	}
	fields := []field{{"name", p.Name, h.Name}}
	for i, given := range p.Allergies {
		fields = append(fields, field{"an allergy", given, h.Allergies[i]})
	}
	for i, given := range p.Feeding {
		placed := h.Feeding[i]
		fields = append(fields,
			field{"a meal's time", string(given.Time), string(placed.Time)}, field{"a meal's food", given.Food, placed.Food},
			field{"a meal's amount", given.Amount, placed.Amount}, field{"a meal's note", given.Notes, placed.Notes})
	}
	for i, given := range p.Medications {
		placed := h.Medications[i]
		if len(placed.Times) != len(given.Times) {
			return nil, errors.New("a medicine's times are not as many as the profile's")
		}
		fields = append(fields, field{"a medicine's name", given.Name, placed.Name}, field{"a dosage", given.Dosage, placed.Dosage})
		for j, clock := range given.Times {
			fields = append(fields, field{"a dose's time", string(clock), string(placed.Times[j])})
		}
		fields = append(fields, field{"a medicine's note", given.Notes, placed.Notes})
	}
	return append(fields,
		field{"the vet's name", p.Vet.Name, h.Vet.Name}, field{"the vet's phone", p.Vet.Phone, h.Vet.Phone},
		field{"the vet's address", p.Vet.Address, h.Vet.Address},
		field{"behavior", p.Behavior, h.Behavior}, field{"notes", plan.Notes, h.Notes}), nil
}
