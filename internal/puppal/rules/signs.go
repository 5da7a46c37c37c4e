package rules

import (
	"fmt"
	"slices"
)

// A Severity says how much a finding matters. The zero value is none at all.
type Severity int

// The severities.
const (
	None Severity = iota
	Low
	Medium
	High
	Critical
)

var severityNames = []string{"none", "low", "medium", "high", "critical"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a severity's name.
func (s *Severity) UnmarshalText(text []byte) error {
	name, err := ParseLabel("severity", string(text), severityNames)
	if err != nil {
		return fmt.Errorf("reading a severity: %w", err)
	}
	*s = Severity(slices.Index(severityNames, name))
	return nil
}

// Weight returns what a finding of this severity adds to the score.
func (s Severity) Weight() float64 {
	return [...]float64{0, LowWeight, MediumWeight, HighWeight, CriticalWeight}[s]
}

// A Code names a sign, such as "vomit".
type Code string

// The codes that the rules or their callers single out.
const (
	DogPanting       Code = "dog_panting_at_rest"
	CatOpenMouth     Code = "cat_open_mouth"
	Straining        Code = "straining"
	NotEating        Code = "not_eating"
	MissedMedication Code = "missed_medication"
	HazardInReach    Code = "hazard_in_reach"
	Urgent           Code = "urgent"
	EnergyDrop       Code = "energy_drop"
	HappinessDrop    Code = "happiness_drop"
	LowMoodStreak    Code = "low_mood_streak"
)

// An Origin says how a sign can come to light.
type Origin string

// The origins. A note can report any sign that is not derived.
const (
	Visible Origin = "photo"   // listed among a photo's signs
	Label   Origin = "label"   // a posture or an expression
	Told    Origin = "note"    // only a person can know it
	Derived Origin = "history" // from earlier readings
)

// A Sign is a row of the C7 table. The signs of one group count once.
type Sign struct {
	Code     Code
	Group    string
	Severity Severity
	Origin   Origin
}

// Signs is the C7 table.
var Signs = []Sign{
	{"hunched", "pain", Medium, Label},
	{"pained", "pain", Medium, Label},
	{"prayer", "pain", High, Label},

	{"limb_lifted", "mobility", Medium, Visible},
	{"limping", "mobility", High, Told},
	{"collapsed", "mobility", Critical, Label},
	{"collapse", "mobility", Critical, Told},

	{DogPanting, "breath", Medium, Visible},
	{CatOpenMouth, "breath", Critical, Visible},
	{"breathing", "breath", Critical, Visible},
	{"pale_blue_gums", "breath", Critical, Visible},

	{"heavy_drool", "gut", Medium, Visible},
	{"vomit", "gut", High, Visible},
	{"diarrhea", "gut", High, Visible},
	{NotEating, "gut", High, Told},
	{"swollen_abdomen", "gut", Critical, Visible},

	{Straining, "urinary", High, Visible}, // critical in a cat
	{"no_urine", "urinary", Critical, Told},

	{"skin_patch", "body", Low, Visible},
	{"eye_discharge", "body", Medium, Visible},
	{"wound", "body", High, Visible},
	{"bleeding", "body", High, Visible},
	{"facial_swelling", "body", High, Visible},
	{"heavy_bleeding", "body", Critical, Visible},

	{"head_pressing", "neuro", Critical, Visible},
	{"seizure", "neuro", Critical, Told},

	{"dull", "mood", Low, Label},
	{"anxious", "mood", Low, Label},
	{"hiding", "mood", Low, Visible},
	{EnergyDrop, "mood", Low, Derived},
	{"fearful", "mood", Medium, Label},
	{HappinessDrop, "mood", Medium, Derived},
	{LowMoodStreak, "mood", High, Derived},
	{"lethargy", "mood", High, Told},

	{HazardInReach, "safety", Medium, Visible},
	{MissedMedication, "safety", High, Told},
	{"poison", "safety", Critical, Told},
	{"swallowed_object", "safety", Critical, Told},
	{"trauma", "safety", Critical, Told},
	{"lost", "safety", Critical, Told},
	{Urgent, "safety", Critical, Told},
}

// Sign returns the code's row of the table, or the zero row.
func (c Code) Sign() Sign {
	if i := slices.IndexFunc(Signs, func(s Sign) bool { return s.Code == c }); i >= 0 {
		return Signs[i]
	}
	return Sign{}
}

// In returns the row that the code means in a species. An open mouth at rest is
// panting in a dog and an emergency in a cat, whichever of the two it was called.
func (c Code) In(species Species) Sign {
	switch {
	case species == Cat && c == DogPanting:
		c = CatOpenMouth
	case species == Dog && c == CatOpenMouth:
		c = DogPanting
	}
	sign := c.Sign()
	if species == Cat && c == Straining {
		sign.Severity = Critical
	}
	return sign
}

// CodesFrom returns the codes that have one of some origins.
func CodesFrom(origins ...Origin) (codes []Code) {
	for _, sign := range Signs {
		if slices.Contains(origins, sign.Origin) {
			codes = append(codes, sign.Code)
		}
	}
	return codes
}

// Mutable returns the codes that an owner may mute for a chronic condition.
func Mutable(species Species) (codes []Code) {
	for _, sign := range Signs {
		if own := sign.Code.In(species); own.Code == sign.Code && own.Severity < Critical {
			codes = append(codes, sign.Code)
		}
	}
	return codes
}

// lowMood reports whether the code is an unhappy expression.
func (c Code) lowMood() bool { return below(Expression(c).Happiness(), LowMoodBelow) }

// escalates reports whether seeing a sign again makes it worse. These others
// persist for harmless reasons, or already rest on several readings.
func (c Code) escalates() bool {
	return !slices.Contains([]Code{EnergyDrop, HappinessDrop, DogPanting, HazardInReach}, c)
}
