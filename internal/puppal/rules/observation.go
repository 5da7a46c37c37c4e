package rules

import (
	"fmt"
	"slices"
	"strings"
)

// Unknown is allowed for every label, and has no value.
const Unknown = "unknown"

// A Species is a dog or a cat.
type Species string

// The species.
const (
	Dog Species = "dog"
	Cat Species = "cat"
)

// A Posture is what the pet's body is doing. It gives the energy reading.
type Posture string

// The postures.
const (
	Running   Posture = "running"
	Playing   Posture = "playing"
	Walking   Posture = "walking"
	Standing  Posture = "standing"
	Sitting   Posture = "sitting"
	Lying     Posture = "lying"
	Sleeping  Posture = "sleeping"
	Hunched   Posture = "hunched"
	Prayer    Posture = "prayer"
	Collapsed Posture = "collapsed"
)

// An Expression is what the pet's face shows. It gives the happiness reading.
type Expression string

// The expressions.
const (
	Happy   Expression = "happy"
	Relaxed Expression = "relaxed"
	Alert   Expression = "alert"
	Neutral Expression = "neutral"
	Dull    Expression = "dull"
	Anxious Expression = "anxious"
	Fearful Expression = "fearful"
	Pained  Expression = "pained"
)

// An Environment is where the photo was taken.
type Environment string

// The environments.
const (
	Indoor  Environment = "indoor"
	Outdoor Environment = "outdoor"
	Vehicle Environment = "vehicle"
	Clinic  Environment = "clinic"
	Kennel  Environment = "kennel"
)

// A Quality is how clear the photo is.
type Quality string

// The qualities.
const (
	Good   Quality = "good"
	Blurry Quality = "blurry"
	Dark   Quality = "dark"
)

// The labels of each kind.
var (
	AllSpecies   = []Species{Dog, Cat}
	Postures     = []Posture{Running, Playing, Walking, Standing, Sitting, Lying, Sleeping, Hunched, Prayer, Collapsed, Unknown}
	Expressions  = []Expression{Happy, Relaxed, Alert, Neutral, Dull, Anxious, Fearful, Pained, Unknown}
	Environments = []Environment{Indoor, Outdoor, Vehicle, Clinic, Kennel, Unknown}
	Qualities    = []Quality{Good, Blurry, Dark, Unknown}
)

// An Observation is the labels that a model or a person gave to a photo.
type Observation struct {
	Posture     Posture     `json:"posture"`
	Expression  Expression  `json:"expression"`
	Environment Environment `json:"environment"`
	Signs       []Code      `json:"signs"`
	Quality     Quality     `json:"quality"`
	Confidence  float64     `json:"confidence"`
	PetVisible  bool        `json:"pet_visible"`
	Eating      bool        `json:"eating"`
}

// Witnessed returns the observation of a person who has picked no label yet.
// A person is believed in full.
func Witnessed() Observation {
	return Observation{
		Posture: Unknown, Expression: Unknown, Environment: Unknown, Signs: []Code{},
		Quality: Good, Confidence: 1, PetVisible: true,
	}
}

// A LabelError says that a field's value is not one of those allowed.
type LabelError struct{ Field, Value, Allowed string }

func (e *LabelError) Error() string {
	return fmt.Sprintf("%s is %.40q; use %s", e.Field, e.Value, e.Allowed)
}

// ParseLabel returns the allowed label that text spells, in any case and with
// spaces or hyphens for underscores. No text means [Unknown], where that is allowed.
func ParseLabel[T ~string](field string, text T, allowed []T) (T, error) {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(string(text)), "-", " "))
	label := T(strings.Join(words, "_"))
	if label == "" {
		label = Unknown
	}
	if slices.Contains(allowed, label) {
		return label, nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return "", &LabelError{field, string(text), "one of " + strings.Join(names, ", ")}
}

// Clean returns the observation with its labels spelled as the rules spell them,
// or a [*LabelError].
func (o Observation) Clean() (_ Observation, err error) {
	if o.Posture, err = ParseLabel("posture", o.Posture, Postures); err != nil {
		return o, err
	}
	if o.Expression, err = ParseLabel("expression", o.Expression, Expressions); err != nil {
		return o, err
	}
	if o.Environment, err = ParseLabel("environment", o.Environment, Environments); err != nil {
		return o, err
	}
	if o.Quality, err = ParseLabel("quality", o.Quality, Qualities); err != nil {
		return o, err
	}
	if !(o.Confidence >= 0 && o.Confidence <= 1) {
		return o, &LabelError{"confidence", fmt.Sprint(o.Confidence), "a number from 0 to 1"}
	}
	signs := []Code{}
	for _, sign := range o.Signs {
		if sign, err = ParseLabel("signs", sign, append(CodesFrom(Visible), Unknown)); err != nil {
			return o, err
		}
		if sign != Unknown && !slices.Contains(signs, sign) {
			signs = append(signs, sign)
		}
	}
	o.Signs = signs
	return o, nil
}

// Factor returns how much the photo counts: 1 if it is trusted, 0 if it is
// unusable or absent, and [DoubtfulFactor] between.
func (o *Observation) Factor() float64 {
	switch {
	case o == nil || !o.PetVisible || Round(o.Confidence) < UsableConfidence:
		return 0
	case o.Quality == Good && Round(o.Confidence) >= TrustedConfidence:
		return 1
	}
	return DoubtfulFactor
}

// Energy returns the posture's energy reading, if it has one.
func (p Posture) Energy() *float64 { return lookup(postureEnergy, p) }

// Happiness returns the expression's happiness reading, if it has one.
func (e Expression) Happiness() *float64 { return lookup(expressionHappiness, e) }

func lookup[K comparable](table map[K]float64, label K) *float64 {
	if value, ok := table[label]; ok {
		return &value
	}
	return nil
}

// face returns the expression, which says nothing while the pet sleeps.
func (o *Observation) face() Expression {
	if o.Posture == Sleeping {
		return Unknown
	}
	return o.Expression
}

// codes returns the signs that the labels show.
func (o *Observation) codes() (codes []Code) {
	for _, label := range []Code{Code(o.Posture), Code(o.face())} {
		if label.Sign().Origin == Label {
			codes = append(codes, label)
		}
	}
	return append(codes, o.Signs...)
}
