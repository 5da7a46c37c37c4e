package query

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/rules/notes"
)

var labelKeys = []string{"posture", "expression", "environment", "signs", "quality", "confidence", "pet_visible", "eating"}

// observation returns a check-in's labels, which may also stand directly in it.
func (o *object) observation() *rules.Observation {
	nested := o.get("observation")
	switch flat := o.has(labelKeys...); {
	case nested.given() && flat:
		nested.refuse("has other labels beside it", "move them all into "+nested.path)
	case nested.given():
		o = nested.object()
	case !flat:
		return nil
	}
	seen := rules.Witnessed()
	seen.Posture = label(o.get("posture"), rules.Postures, seen.Posture)
	seen.Expression = label(o.get("expression"), rules.Expressions, seen.Expression)
	seen.Environment = label(o.get("environment"), rules.Environments, seen.Environment)
	seen.Quality = label(o.get("quality"), rules.Qualities, seen.Quality)
	seen.Confidence = *cmp.Or(o.get("confidence").share(), &seen.Confidence)
	seen.PetVisible = o.get("pet_visible").truth(seen.PetVisible)
	seen.Eating = o.get("eating").truth(seen.Eating)
	seen.Signs = o.get("signs").codes(rules.Visible)
	return &seen
}

var homes = map[rules.Origin]string{
	rules.Label:   `give it as the "posture" or the "expression"`,
	rules.Told:    `only a person can know it: list it under "reported", or write it in the "note"`,
	rules.Derived: `leave it out: the rules work it out from the history`,
}

// codes returns a list of signs that have one of some origins, each once.
func (v value) codes(origins ...rules.Origin) []rules.Code {
	codes := []rules.Code{}
	for _, word := range v.words() {
		if code, err := rules.ParseLabel("", rules.Code(word.text()), allCodes); err == nil && !slices.Contains(origins, code.Sign().Origin) {
			word.refuse(fmt.Sprintf("cannot be %q", code), homes[code.Sign().Origin])
		}
		code := label(word, append(rules.CodesFrom(origins...), rules.Unknown), rules.Unknown)
		if code != rules.Unknown && !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes
}

var (
	everyOrigin = []rules.Origin{rules.Visible, rules.Label, rules.Told, rules.Derived}
	allCodes    = rules.CodesFrom(everyOrigin...)
	mealShares  = map[string]float64{"eaten": 1, "partial": rules.PartialMeal, "refused": 0}
)

// meals returns how much was eaten of each meal in a list of outcomes or shares.
func (v value) meals() (shares []float64) {
	for _, word := range v.words() {
		share, named := mealShares[fold(word.text())]
		if !word.given() {
			continue
		}
		if !named {
			probe := value{&document{}, word.path, word.raw}
			share = *cmp.Or(probe.share(), &share)
			if probe.err != nil {
				word.want("eaten, partial, refused or a number from 0 to 1")
			}
		}
		shares = append(shares, share)
	}
	return shares
}

// A pet is what holds for every check-in of an input.
type pet struct {
	species value
	muted   []rules.Code
	mode    rules.Mode
}

func (o *object) pet(mode rules.Mode) pet {
	o.setZone()
	stated := o.get("mode", "source")
	p := pet{o.get("species"), o.get("muted").codes(everyOrigin...), stated.mode(cmp.Or(mode, rules.Owner))}
	if mode != "" && p.mode != mode {
		stated.refuse("contradicts --mode "+string(mode), "keep one of the two")
	}
	label(p.species, rules.AllSpecies, rules.Dog)
	return p
}

func (v value) mode(otherwise rules.Mode) rules.Mode {
	if label(v, []rules.Mode{rules.Owner, rules.Care, "caregiver", "sitter"}, otherwise) == rules.Owner {
		return rules.Owner
	}
	return rules.Care
}

// evidence reads a check-in. The species is needed only if there is something to judge.
func (p pet) evidence(o *object, at time.Time) rules.Evidence {
	note := o.get("note", "caregiver_note")
	e := rules.Evidence{
		Mode: p.mode, At: at, Observation: o.observation(), Note: note.text(), Muted: p.muted,
		Tapped:    o.get("reported", "tapped").codes(rules.Visible, rules.Label, rules.Told),
		Dismissed: o.get("dismissed").codes(everyOrigin...),
	}
	if utf8.RuneCountInString(e.Note) > MaxNoteChars {
		note.refuse(fmt.Sprintf("is over the limit of %d characters", MaxNoteChars), "split it between check-ins")
		e.Note = ""
	}
	if o.get("urgent").truth(false) {
		e.Tapped = append(e.Tapped, rules.Urgent)
	}
	if e.Observation != nil || e.Note != "" || len(e.Tapped) > 0 {
		e.Species = label(p.species, rules.AllSpecies, "")
	}
	shares := o.get("meals", "meal").meals()
	if shares == nil && e.Note != "" {
		shares = mealsIn(e.Note)
	}
	for _, share := range shares {
		e.Meals = append(e.Meals, rules.Meal{Share: share})
	}
	return e
}

func mealsIn(note string) (shares []float64) {
	for _, activity := range notes.Activities(note) {
		if share, ok := mealShares[activity.Outcome]; ok && activity.Kind == "meal" {
			shares = append(shares, share)
		}
	}
	return shares
}
