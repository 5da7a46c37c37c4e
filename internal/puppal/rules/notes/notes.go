// Package notes reads what an owner or a sitter typed, in English and Chinese, without a model.
package notes

// A Sign is something worrying that a note reports.
type Sign struct {
	Code  string // one of [Codes]
	Words string // the part of the note that says so
}

// An Activity is something that a note says was done.
type Activity struct {
	Kind    string
	Outcome string
}

// Signs returns what is worrying in a note about a "dog" or a "cat": each code once, in order of appearance.
func Signs(note, species string) []Sign { return nil }

// Activities returns what a note says was done.
func Activities(note string) []Activity { return nil }

// Codes returns every code that [Signs] can give.
func Codes() []string {
	return []string{"hunched", "pained", "prayer", "limb_lifted", "limping", "collapse", "dog_panting_at_rest", "cat_open_mouth", "breathing", "pale_blue_gums", "heavy_drool", "vomit", "diarrhea", "not_eating", "swollen_abdomen", "straining", "no_urine", "skin_patch", "eye_discharge", "wound", "bleeding", "facial_swelling", "heavy_bleeding", "head_pressing", "seizure", "dull", "anxious", "hiding", "fearful", "lethargy", "hazard_in_reach", "missed_medication", "poison", "swallowed_object", "trauma", "lost", "urgent"}
}
