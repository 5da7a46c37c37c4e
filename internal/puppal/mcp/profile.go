package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/tool"
)

type profileArgs struct {
	Pet      string `arg:"pet" help:"The name or ID of the pet to change. To add a pet, leave it out and give name."`
	DogID    string `arg:"dog_id" help:"The same as pet."`
	Name     string `arg:"name" help:"What the pet is called."`
	Species  string `arg:"species" enum:"dog,cat" help:"A new pet is a dog unless this says otherwise."`
	Breed    string `arg:"breed" help:"The breed."`
	Age      string `arg:"age" help:"Such as 3 years."`
	Weight   string `arg:"weight" help:"With its unit, such as 12.5 kg or 27 lb."`
	Timezone string `arg:"timezone" help:"Such as Europe/Berlin; a new pet gets the service's."`

	Feeding     []row    `arg:"feeding" help:"Meals to add, each as time | food | amount | notes, such as 08:00 | kibble | 80 g. Leave an unknown part empty. One at a known time updates that meal."`
	Medications []row    `arg:"medications" help:"Medicines to add, each as name | dosage | daily times | notes, such as Apoquel | 5.4 mg | 08:00, 20:00. Give times only for one taken every day. One with a known name updates that medicine."`
	Allergies   []string `arg:"allergies" help:"Allergies to add."`
	Replace     []string `arg:"replace" enum:"feeding,medications,allergies" help:"Lists to replace with what is given here, instead of adding to them. With nothing given they are emptied."`

	Behavior   string   `arg:"behavior" help:"Habits and fears that a sitter should know. It replaces the earlier text."`
	VetName    string   `arg:"vet_name" help:"The vet or the clinic."`
	VetPhone   string   `arg:"vet_phone" help:"The vet's telephone number."`
	VetAddress string   `arg:"vet_address" help:"The vet's address."`
	Tone       string   `arg:"tone" help:"How the pet speaks in its morning voice, such as cheeky."`
	AgeVoice   string   `arg:"age_voice" help:"How old it sounds, such as puppy."`
	Traits     []string `arg:"traits" help:"Its character, such as greedy. They replace the earlier ones."`
}

// A row is a meal or a medicine: its parts between bars or, as models also send it, an object.
type row string

// UnmarshalText takes any text, and so lets an object through.
func (r *row) UnmarshalText(text []byte) error {
	*r = row(text)
	return nil
}

// object returns the parts that are not empty. Words without bars are all the part named whole.
func (r row) object(columns []string, whole string) map[string]any {
	object := map[string]any{}
	if json.Unmarshal([]byte(r), &object) == nil && object != nil {
		return object
	}
	if !strings.Contains(string(r), "|") {
		return map[string]any{whole: string(r)}
	}
	object = map[string]any{}
	for i, part := range strings.SplitN(string(r), "|", len(columns)) {
		if part = strings.TrimSpace(part); part != "" {
			object[columns[i]] = part
		}
	}
	return object
}

// merge returns a stored list with rows added. A row updates the item that same picks.
func merge[T any](check *puppal.Checker, stored []T, rows []row, columns []string, whole string, same func(T, map[string]any) bool) []map[string]any {
	list := make([]map[string]any, len(stored))
	for i, item := range stored {
		text, _ := json.Marshal(item) // it was read from JSON
		list[i] = row(text).object(columns, whole)
	}
	for _, r := range rows {
		object := r.object(columns, whole)
		i := slices.IndexFunc(stored, func(item T) bool { return same(item, object) })
		if i < 0 {
			list = append(list, object)
			continue
		}
		for key, value := range object {
			if list[i][key] = value; !slices.Contains(columns, key) { // a "dose" would stand beside the old "dosage"
				check.Fail(tool.Problemf("%.40q is not a part that can be updated", key).Fixf("write it as %s", strings.Join(columns, " | ")))
			}
		}
	}
	return list
}

func sameMeal(m puppal.Meal, given map[string]any) bool {
	if m.Time == "" {
		return len(given) == 1 && given["notes"] == m.Notes
	}
	clock, _ := puppal.ParseClock("", fmt.Sprint(given["time"])) // what is no time matches none
	return clock == m.Time
}

func sameMedicine(m puppal.Medication, given map[string]any) bool {
	return strings.EqualFold(m.Name, fmt.Sprint(given["name"]))
}

// changes returns the body that makes a stored profile what the arguments ask for.
func (a profileArgs) changes(stored puppal.Profile) (map[string]any, error) {
	var check puppal.Checker
	body := given(map[string]any{
		"name": a.Name, "species": a.Species, "breed": a.Breed, "age": a.Age, "weight": a.Weight, "timezone": a.Timezone,
		"behavior": a.Behavior, "tone": a.Tone, "age_voice": a.AgeVoice,
		"vet": given(map[string]any{"name": a.VetName, "phone": a.VetPhone, "address": a.VetAddress}),
	})
	if a.Traits != nil {
		body["traits"] = a.Traits
	}
	for _, list := range a.Replace {
		switch body[list] = nil; list {
		case "feeding":
			stored.Feeding = nil
		case "medications":
			stored.Medications = nil
		case "allergies":
			stored.Allergies = nil
		}
	}
	if a.Feeding != nil {
		body["feeding"] = merge(&check, stored.Feeding, a.Feeding, []string{"time", "food", "amount", "notes"}, "notes", sameMeal)
	}
	if a.Medications != nil {
		body["medications"] = merge(&check, stored.Medications, a.Medications, []string{"name", "dosage", "times", "notes"}, "name", sameMedicine)
	}
	for _, allergy := range a.Allergies {
		if !slices.ContainsFunc(stored.Allergies, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(allergy)) }) {
			stored.Allergies = append(stored.Allergies, allergy)
			body["allergies"] = stored.Allergies
		}
	}
	return body, check.Err
}

// given returns an object without its empty members, which the API would take as "clear this".
func given(object map[string]any) map[string]any {
	maps.DeleteFunc(object, func(_ string, value any) bool { return isEmpty(value) })
	return object
}

func (c Client) savePet(ctx context.Context, _ tool.Call, a profileArgs) (result, error) {
	pets, err := c.pets(ctx)
	if err != nil {
		return nil, err
	}
	which, name := whichPet{a.Pet, a.DogID}.name(), strings.TrimSpace(a.Name)
	known, err := pick(pets, cmp.Or(which, name))
	isNew := err != nil && name != "" && (a.Pet == "" || strings.EqualFold(which, name))
	if err != nil && !isNew {
		refusal := tool.AsRefusal(err)
		return nil, tool.Problem(refusal.Problem).Fixf("%s; to add a pet, give name and leave pet out", refusal.Fix)
	}
	if !isNew && which == "" {
		a.Name = "" // it only said which pet, in whatever case
	}
	body, err := a.changes(known.Profile)
	if err != nil {
		return nil, err
	}
	if isNew {
		body["dog_id"] = a.DogID
		return c.ask(ctx, http.MethodPost, "/pets", body)
	}
	return c.ask(ctx, http.MethodPatch, known.path(""), body)
}
