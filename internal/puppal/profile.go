package puppal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"satchel/internal/puppal/rules"
)

// Limits on what people type. Lengths are in characters.
const (
	MaxName     = 100
	MaxLine     = 500
	MaxText     = 5000
	MaxItems    = 50 // in any list
	MaxWeightKg = 160
	MaxID       = 64
)

// A Checker tidies fields in place, and keeps the first refusal.
type Checker struct{ Err error }

// Fail records an error, unless it is nil or there already is one.
func (c *Checker) Fail(err error) { c.Err = cmp.Or(c.Err, err) }

// Text tidies text that may have several lines.
func (c *Checker) Text(field string, text *string, limit int) {
	tidy := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(*text, "\uFFFD"))
	*text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\uFEFF' || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, tidy))
	if n := utf8.RuneCountInString(*text); n > limit {
		c.Fail(Invalid.Refuse(field, "This has %d characters. Shorten it to %d.", "这里有 %d 个字符，请缩短到 %d 个以内。", n, limit))
	}
}

// Line tidies text of one line.
func (c *Checker) Line(field string, text *string, limit int) {
	*text = strings.Join(strings.Fields(*text), " ")
	c.Text(field, text, limit)
}

// Required is [Checker.Line] for a name that must be given.
func (c *Checker) Required(field string, text *string) {
	if c.Line(field, text, MaxName); *text == "" {
		c.Fail(Invalid.Refuse(field, "Please fill this in.", "请填写此项。"))
	}
}

// ID checks an identifier that a client chose.
func (c *Checker) ID(field string, id *string) {
	*id = strings.TrimSpace(*id)
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if *id == "" || len(*id) > MaxID || strings.Trim(*id, allowed) != "" {
		c.Fail(Invalid.Refuse(field, "%.70q is not an ID. Use 1 to %d letters, digits, - and _.", "%.70q 不是有效的 ID。请使用 1 到 %d 个字母、数字、- 或 _。", *id, MaxID))
	}
}

// Count checks the length of a list.
func (c *Checker) Count(field string, n int) {
	if n > MaxItems {
		c.Fail(Invalid.Refuse(field, "There are %d of these. Keep at most %d.", "共有 %d 项，最多只能保留 %d 项。", n, MaxItems))
	}
}

// Weight checks a weight in kilograms.
func (c *Checker) Weight(field string, kg float64) {
	if !(kg > 0 && kg <= MaxWeightKg) {
		c.Fail(Invalid.Refuse(field, "%g kg is not a pet's weight. Give one above 0 and up to %d kg.", "%g 公斤不是合理的体重，请填写大于 0 且不超过 %d 公斤的数值。", kg, MaxWeightKg))
	}
}

func (c *Checker) list(field string, items []string) []string {
	tidy := []string{}
	for _, item := range items {
		if c.Line(field, &item, MaxLine); item != "" {
			tidy = append(tidy, item)
		}
	}
	c.Count(field, len(tidy))
	return tidy
}

func (c *Checker) clock(field string, typed rules.Clock) rules.Clock {
	clock, err := ParseClock(field, string(typed))
	c.Fail(err)
	return clock
}

func (c *Checker) contact(field string, contact *Contact) {
	c.Line(field+".name", &contact.Name, MaxLine)
	c.Line(field+".phone", &contact.Phone, MaxName)
	c.Line(field+".address", &contact.Address, MaxLine)
}

// Clean returns the profile tidied, without its empty rows, or a refusal that
// names the first field at fault. The species is a dog unless it is given.
func (p Profile) Clean() (Profile, error) {
	var c Checker
	var err error
	c.Required("name", &p.Name)
	p.Species, err = ParseSpecies(cmp.Or(string(p.Species), string(rules.Dog)))
	c.Fail(err)
	c.Line("breed", &p.Breed, MaxName)
	c.Line("age", &p.Age, MaxName)
	if p.WeightKg != 0 {
		c.Weight("weight", p.WeightKg)
	}
	p.Timezone, err = ParseZone(p.Timezone)
	c.Fail(err)
	p.Feeding, p.Medications = c.meals(p.Feeding), c.medications(p.Medications)
	p.Allergies = c.list("allergies", p.Allergies)
	c.Text("behavior", &p.Behavior, MaxText)
	c.contact("vet", &p.Vet)
	c.contact("emergency_contact", &p.EmergencyContact)
	c.Line("personality.tone", &p.Personality.Tone, MaxName)
	c.Line("personality.age_voice", &p.Personality.AgeVoice, MaxName)
	p.Personality.Traits = c.list("personality.traits", p.Personality.Traits)
	p.Muted = slices.Clone(p.Muted)
	for i := range p.Muted {
		p.Muted[i], err = rules.ParseLabel("muted", p.Muted[i], rules.Mutable(p.Species))
		c.Fail(BadLabel(err))
	}
	slices.Sort(p.Muted)
	p.Muted = slices.Compact(p.Muted)
	return p, c.Err
}

func (c *Checker) meals(typed []Meal) []Meal {
	meals := []Meal{}
	for i, meal := range typed {
		field := fmt.Sprintf("feeding[%d].", i)
		if strings.TrimSpace(string(meal.Time)) == "" {
			meal.Time = ""
		} else {
			meal.Time = c.clock(field+"time", meal.Time)
		}
		c.Line(field+"food", &meal.Food, MaxLine)
		c.Line(field+"amount", &meal.Amount, MaxLine)
		c.Text(field+"notes", &meal.Notes, MaxText)
		if meal != (Meal{}) {
			meals = append(meals, meal)
		}
	}
	c.Count("feeding", len(meals))
	return meals
}

func (c *Checker) medications(typed []Medication) []Medication {
	medications := []Medication{}
	for i, m := range typed {
		field := fmt.Sprintf("medications[%d].", i)
		c.Line(field+"dosage", &m.Dosage, MaxLine)
		c.Text(field+"notes", &m.Notes, MaxText)
		var times []rules.Clock
		for _, clock := range m.Times {
			if strings.TrimSpace(string(clock)) != "" {
				times = append(times, c.clock(field+"times", clock))
			}
		}
		slices.Sort(times)
		m.Times = slices.Compact(times)
		if strings.TrimSpace(m.Name)+m.Dosage+m.Notes == "" && len(m.Times) == 0 {
			continue
		}
		if c.Line(field+"name", &m.Name, MaxLine); m.Name == "" {
			c.Fail(Invalid.Refuse(field+"name", "Give the medicine's name.", "请填写药名。"))
		}
		c.Count(field+"times", len(m.Times))
		medications = append(medications, m)
	}
	c.Count("medications", len(medications))
	return medications
}
