package web

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/secret"
)

// The form's names are the profile's JSON keys, which are what a refusal names.

func (v *visit) newPet() error {
	// With its ID in the form, a pet that is sent twice is added once.
	return v.showProfile(filled("id", secret.ID(), "species", string(rules.Dog), "timezone", v.pet.Timezone))
}

func (v *visit) profile() error { return v.showProfile(profileForm(v.pet.Profile)) }

func (v *visit) showProfile(f form) error {
	species := rules.Dog
	if f.Get("species") == string(rules.Cat) {
		species = rules.Cat
	}
	isNew := v.r.PathValue("pet") == ""
	return v.show("profile", data{
		"Form": f, "New": isNew, "SetUp": isNew && len(v.pets) == 0,
		"Meals": f.rows("feeding", "time"), "Medications": f.rows("medications", "name"),
		"Mutable": choices(v.l, rules.Mutable(species), say.Sign, codes(f.Values["muted"])...),
	})
}

func (v *visit) savePet() error {
	profile, err := readProfile(v.typed())
	if err != nil {
		return v.again(err, v.showProfile)
	}
	id := v.value("id")
	if added := v.petByID(id); added.ID != "" && added.Name != strings.TrimSpace(profile.Name) {
		id = "" // the Back button brought up a used form, which is now about another pet
	}
	pet, _, err := v.home.SavePet(v.ctx, cmp.Or(v.r.PathValue("pet"), id), profile)
	switch {
	case err != nil:
		return v.again(err, v.showProfile)
	case len(v.pets) == 0 && v.who.User.Admin:
		return v.goTo("/settings/model?setup=1", nil)
	}
	return v.goTo("/pets/"+pet.ID+"?done=saved", nil)
}

func (v *visit) leavePage() error { return v.showLeave(filled()) }

func (v *visit) showLeave(f form) error {
	return v.show("leave", data{"Form": f, "Path": "/pets/" + v.pet.ID + "/leave"})
}

func (v *visit) deletePet() error {
	if !strings.EqualFold(strings.Join(strings.Fields(v.value("name")), " "), v.pet.Name) {
		return v.again(puppal.Invalid.Refuse("name", "To be sure, type the name exactly: %s", "为确认删除，请准确输入名字：%s", v.pet.Name), v.showLeave)
	}
	return v.goTo("/settings?done=deleted", v.home.DeletePet(v.ctx, v.pet.ID))
}

// A row is one item of a list in a form. Prefix begins the names of its fields.
type row struct {
	Form   form
	Prefix string
}

// rows returns a list's rows, each of which has a certain field, or else one empty row.
func (f form) rows(list, always string) (rows []row) {
	for i := 0; ; i++ {
		prefix := fmt.Sprintf("%s[%d].", list, i)
		if i > 0 && !f.Has(prefix+always) {
			return rows
		}
		rows = append(rows, row{f, prefix})
	}
}

func (r row) get(name string) string { return r.Form.Get(r.Prefix + name) }

// textFields returns the profile's plain fields by name.
func textFields(p *puppal.Profile) map[string]*string {
	return map[string]*string{
		"name": &p.Name, "species": (*string)(&p.Species), "breed": &p.Breed, "age": &p.Age, "timezone": &p.Timezone, "behavior": &p.Behavior,
		"vet.name": &p.Vet.Name, "vet.phone": &p.Vet.Phone, "vet.address": &p.Vet.Address,
		"emergency_contact.name": &p.EmergencyContact.Name, "emergency_contact.phone": &p.EmergencyContact.Phone,
		"emergency_contact.address": &p.EmergencyContact.Address,
		"personality.tone":          &p.Personality.Tone, "personality.age_voice": &p.Personality.AgeVoice,
	}
}

func profileForm(p puppal.Profile) form {
	f := filled("allergies", strings.Join(p.Allergies, "\n"), "personality.traits", strings.Join(p.Personality.Traits, ", "))
	for name, text := range textFields(&p) {
		f.Set(name, *text)
	}
	if p.WeightKg != 0 {
		f.Set("weight", fmt.Sprintf("%g kg", p.WeightKg))
	}
	setRow := func(list string, i int, values map[string]string) {
		for name, value := range values {
			f.Set(fmt.Sprintf("%s[%d].%s", list, i, name), value)
		}
	}
	for i, m := range p.Feeding {
		setRow("feeding", i, map[string]string{"time": string(m.Time), "food": m.Food, "amount": m.Amount, "notes": m.Notes})
	}
	for i, m := range p.Medications {
		var times []string
		for _, clock := range m.Times {
			times = append(times, string(clock))
		}
		setRow("medications", i, map[string]string{"name": m.Name, "dosage": m.Dosage, "times": strings.Join(times, ", "), "notes": m.Notes})
	}
	for _, code := range p.Muted {
		f.Add("muted", string(code))
	}
	return f
}

func readProfile(f form) (p puppal.Profile, err error) {
	for name, text := range textFields(&p) {
		*text = f.Get(name)
	}
	p.Allergies, p.Muted = strings.Split(f.Get("allergies"), "\n"), codes(f.Values["muted"])
	p.Personality.Traits = strings.FieldsFunc(f.Get("personality.traits"), func(r rune) bool { return strings.ContainsRune(",，、;；", r) })
	if species, err := puppal.ParseSpecies(string(p.Species)); err == nil { // the boxes may be those of the other species
		p.Muted = slices.DeleteFunc(p.Muted, func(c rules.Code) bool { return !slices.Contains(rules.Mutable(species), c) })
	}
	for _, r := range f.rows("feeding", "time") {
		p.Feeding = append(p.Feeding, puppal.Meal{Time: rules.Clock(r.get("time")), Food: r.get("food"), Amount: r.get("amount"), Notes: r.get("notes")})
	}
	for _, r := range f.rows("medications", "name") {
		p.Medications = append(p.Medications, puppal.Medication{Name: r.get("name"), Dosage: r.get("dosage"), Times: splitTimes(r.get("times")), Notes: r.get("notes")})
	}
	if weight := strings.TrimSpace(f.Get("weight")); weight != "" {
		p.WeightKg, err = puppal.ParseWeight("weight", weight)
	}
	return p, err
}

func codes(typed []string) (codes []rules.Code) {
	for _, code := range typed {
		codes = append(codes, rules.Code(code))
	}
	return codes
}

var (
	betweenTimes = regexp.MustCompile(`(?i)[,，、;；/&+和]|\band\b`)
	// A space also separates two times, when one ends before it and another begins after it.
	spaceBetween = regexp.MustCompile(`(?i)([\dhm点半分]\.?)[\s\x{3000}]+([\d凌早上中下傍晚])`)
)

// splitTimes separates times of day as people list them: "8:00, 20:00", "8 am and 8 pm", "8 20".
func splitTimes(typed string) (times []rules.Clock) {
	for range 2 { // matches cannot overlap, and a lone digit both ends one time and begins it
		typed = spaceBetween.ReplaceAllString(typed, "$1,$2")
	}
	for _, part := range betweenTimes.Split(typed, -1) {
		if part = strings.TrimSpace(part); part != "" {
			times = append(times, rules.Clock(part))
		}
	}
	return times
}
