// Package notes reads what an owner or a sitter typed, in English and Chinese, without a model.
//
// [Signs] errs towards an alert and [Activities] towards silence, because a missed emergency and a
// dose wrongly logged as given are the two costly mistakes.
//
// Every word that the reader knows, its grammar of negation included, is in the text files under
// vocabulary, whose README gives their syntax. Time and memory grow linearly with the note.
package notes

import (
	"slices"
	"strings"
)

// A Sign is something worrying that a note reports.
type Sign struct {
	Code  string // one of [Codes]
	Words string // the part of the note that says so, as typed
}

// An Activity is something that a note says was done.
type Activity struct {
	// Kind is meal, medication, walk, toilet, play, water, sleep, grooming, training or vet.
	Kind string
	// Outcome is eaten, partial or refused for a meal, given or missed for medication, and otherwise empty.
	Outcome string
}

var (
	doseGiven  = Activity{"medication", "given"}
	doseMissed = Activity{"medication", "missed"}

	activities = []Activity{
		{"meal", "eaten"},
		{"meal", "partial"},
		{"meal", "refused"},
		doseGiven, doseMissed,
		{Kind: "walk"},
		{Kind: "toilet"},
		{Kind: "play"},
		{Kind: "water"},
		{Kind: "sleep"},
		{Kind: "grooming"},
		{Kind: "training"},
		{Kind: "vet"},
	}
)

// Codes returns every code that [Signs] can give.
func Codes() []string {
	return strings.Fields(`hunched pained prayer limb_lifted limping collapse
		dog_panting_at_rest cat_open_mouth breathing pale_blue_gums
		heavy_drool vomit diarrhea not_eating swollen_abdomen straining no_urine
		skin_patch eye_discharge wound bleeding facial_swelling heavy_bleeding head_pressing seizure
		dull anxious hiding fearful lethargy
		hazard_in_reach missed_medication poison swallowed_object trauma lost urgent`)
}

// Signs returns what is worrying in a note about a "dog" or a "cat": each code once, in order of
// appearance. Any other species gets the rules of both.
func Signs(note, species string) []Sign {
	species = strings.ToLower(strings.TrimSpace(species))
	r := builtIn().read(note)
	var signs []Sign
	for _, m := range r.signs(species) {
		if code := m.section.code; !slices.ContainsFunc(signs, func(s Sign) bool { return s.Code == code }) {
			signs = append(signs, Sign{code, r.words(m)})
		}
	}
	return signs
}

// Activities returns what a note says was done: each once, in order of appearance. Plans, questions,
// guesses and other days' doings are left out, and so is a given dose beside any hint of a missed one.
func Activities(note string) []Activity {
	r := builtIn().read(note)
	var done []Activity
	doseInDoubt := false
	for m := range r.mentions() {
		activity := m.section.activity
		doseInDoubt = doseInDoubt || activity == doseMissed && r.reports(m)
		if activity.Kind != "" && !slices.Contains(done, activity) && r.confirms(m) {
			done = append(done, activity)
		}
	}
	return slices.DeleteFunc(done, func(a Activity) bool { return doseInDoubt && a == doseGiven })
}
