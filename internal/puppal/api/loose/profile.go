package loose

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// A Profile is changes to a pet's profile. What is left out stays, and null clears.
type Profile struct {
	Name     As[string]  `key:"name,dog_name,pet_name" doc:"Required of a new pet."`
	Species  As[string]  `key:"species" doc:"dog or cat. A new pet is a dog unless this says otherwise."`
	Breed    As[string]  `key:"breed"`
	Age      As[string]  `key:"age" doc:"Text or a number, kept as it is written."`
	Weight   As[float64] `key:"weight,weight_kg" doc:"Kilograms, or text with a unit: 12,5 kg, 27 lb, 25斤."`
	Timezone As[string]  `key:"timezone,tz" doc:"An IANA name. A new pet gets the server's."`

	Feeding     As[[]puppal.Meal]       `key:"feeding,meals,feeding_schedule" doc:"Text, an object or a list. Only a meal with a time of day in a field of its own is ever due."`
	Medications As[[]puppal.Medication] `key:"medications,medication,medicines" doc:"Text, an object or a list. Only a daily medicine with times in a field of their own is ever due."`
	Allergies   As[[]string]            `key:"allergies,allergy"`
	Behavior    As[string]              `key:"behavior,behaviour,behavior_notes"`
	Vet         As[puppal.Contact]      `key:"vet,veterinarian,vet_contact" doc:"Text, an object or a list."`
	Emergency   As[puppal.Contact]      `key:"emergency_contact,emergency_contacts" doc:"Never shown to a sitter or a model."`

	Personality As[puppal.Personality] `key:"personality" doc:"How the pet speaks in its morning voice. Its three keys may also stand beside it."`
	Tone        As[string]             `key:"tone"`
	AgeVoice    As[string]             `key:"age_voice"`
	Traits      As[[]string]           `key:"traits"`
	Muted       As[[]rules.Code]       `key:"muted" doc:"The signs of a chronic condition, which then raise nothing."`
}

// Apply makes the changes. The profile is not yet clean.
func (c Profile) Apply(p *puppal.Profile) error {
	var check puppal.Checker
	for text, v := range map[*string]Value{&p.Name: c.Name.Value, &p.Breed: c.Breed.Value, &p.Age: c.Age.Value, &p.Behavior: c.Behavior.Value} {
		if v.Given() {
			*text = v.Words()
		}
	}
	if !c.Species.Blank() {
		p.Species = rules.Species(c.Species.Words())
	}
	if !c.Timezone.Blank() {
		p.Timezone = c.Timezone.Words()
	}
	if c.Weight.Given() {
		p.WeightKg = c.Weight.kilograms(&check)
	}
	if c.Feeding.Given() {
		p.Feeding = meals(&check, c.Feeding.Value)
	}
	if c.Medications.Given() {
		p.Medications = medications(&check, c.Medications.Value)
	}
	if c.Allergies.Given() {
		p.Allergies = c.Allergies.lines()
	}
	c.Vet.contact(&p.Vet)
	c.Emergency.contact(&p.EmergencyContact)
	c.personality(&p.Personality)
	if c.Muted.Given() {
		p.Muted = nil
		for _, code := range c.Muted.split() {
			p.Muted = append(p.Muted, rules.Code(code.Words()))
		}
	}
	return check.Err
}

// kilograms reads a weight, which may be an object of a number and its unit. None, or 0, is 0.
func (v Value) kilograms(check *puppal.Checker) float64 {
	text := v.Words()
	if v.Kind == Object {
		o := v.open()
		if text = o.take("value", "amount") + o.take("unit", "units"); len(o.rest) > 0 {
			text = v.Words()
		}
	}
	if n, err := strconv.ParseFloat(text, 64); text == "" || err == nil && n == 0 {
		return 0
	}
	kg, err := puppal.ParseWeight(v.Path, text)
	check.Fail(err)
	return kg
}

// lines returns a list's items, an object's members or a text's lines. A comma ends
// nothing, since "chicken, but not duck" is one thought.
func (v Value) lines() (lines []string) {
	if v.Kind == Scalar {
		return strings.FieldsFunc(v.Text, func(r rune) bool { return r == '\n' || r == '\r' })
	}
	for _, item := range v.Items {
		if item.Kind == Object && item.Key == "" {
			o := item.open()
			lines = append(lines, aside(o.take("name", "allergen"), o.words()))
		} else if !item.Blank() {
			lines = append(lines, item.phrase())
		}
	}
	return lines
}

// contact changes a contact. An object changes only the keys that it has, unless it names someone else.
func (v Value) contact(c *puppal.Contact) {
	people := v.list()
	switch {
	case !v.Given():
	case len(people) == 1 && people[0].Kind == Object:
		o := people[0].open()
		name := o.take("name", "clinic", "clinic_name", "hospital", "doctor")
		phone, address := o.take("phone", "phone_number", "tel", "telephone", "mobile"), o.take("address")
		if name != "" && name != c.Name && c.Name != "" {
			*c = puppal.Contact{}
		}
		for text, given := range map[*string]string{&c.Name: name, &c.Phone: phone, &c.Address: address} {
			if given != "" {
				*text = given
			}
		}
		c.Name = aside(c.Name, o.words())
	case len(people) == 1 && !strings.ContainsFunc(people[0].Words(), unicode.IsLetter):
		*c = puppal.Contact{Phone: people[0].Words()}
	default:
		*c = puppal.Contact{Name: v.Words()}
	}
}

func (c Profile) personality(p *puppal.Personality) {
	tone, ageVoice, traits := c.Tone.Value, c.AgeVoice.Value, c.Traits.Value
	var others []string
	switch whole := c.Personality.Value; {
	case !whole.Given():
	case whole.Kind != Object:
		*p = puppal.Personality{Traits: whole.lines()}
	default:
		for _, v := range whole.Items {
			switch {
			case v.is("tone"):
				tone = v
			case v.is("age_voice"):
				ageVoice = v
			case v.is("traits"):
				traits = v
			case !v.Blank():
				others = append(others, v.phrase())
			}
		}
	}
	if tone.Given() {
		p.Tone = tone.Words()
	}
	if ageVoice.Given() {
		p.AgeVoice = ageVoice.Words()
	}
	if traits.Given() {
		p.Traits = traits.lines()
	}
	for _, trait := range others {
		if !slices.Contains(p.Traits, trait) {
			p.Traits = append(p.Traits, trait)
		}
	}
}

// An opened object gives out its members by name, and keeps the rest, so that no word is lost.
type opened struct{ rest []Value }

func (v Value) open() *opened { return &opened{slices.DeleteFunc(slices.Clone(v.Items), Value.Blank)} }

// takeIf removes the members that wanted accepts.
func (o *opened) takeIf(wanted func(Value) bool) { o.rest = slices.DeleteFunc(o.rest, wanted) }

// take removes the members that have any of some names, and returns their words.
func (o *opened) take(names ...string) string {
	var words []string
	o.takeIf(func(v Value) bool {
		if v.is(names...) {
			words = append(words, v.Words())
		}
		return v.is(names...)
	})
	return strings.Join(words, ", ")
}

// words returns what the rest say, with their keys.
func (o *opened) words() string { return Value{Items: o.rest}.Words() }

func aside(text, remark string) string {
	if text == "" || remark == "" {
		return text + remark
	}
	return text + " (" + remark + ")"
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}
