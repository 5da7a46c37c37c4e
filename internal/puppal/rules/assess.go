package rules

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"satchel/internal/puppal/rules/notes"
)

// Evidence is everything that one check-in says about a pet.
type Evidence struct {
	Species     Species      `json:"species"`
	Mode        Mode         `json:"mode"`
	At          time.Time    `json:"at"`
	Observation *Observation `json:"observation,omitempty"`
	Note        string       `json:"note,omitempty"`
	// Tapped are signs that a person reported with a button.
	Tapped []Code `json:"tapped,omitempty"`
	// Inferred are signs that a model read in the note.
	Inferred []Quote `json:"inferred,omitempty"`
	Meals    []Meal  `json:"meals,omitempty"`
	// Muted signs are a chronic condition; Dismissed ones were mistaken this time.
	Muted     []Code `json:"muted,omitempty"`
	Dismissed []Code `json:"dismissed,omitempty"`
}

// A Quote is a sign, and the words of a note that report it.
type Quote struct {
	Code  Code   `json:"code"`
	Words string `json:"words"`
}

// A Source says where a finding came from.
type Source string

// The sources.
const (
	FromPhoto   Source = "photo"
	FromNote    Source = "note"
	FromButton  Source = "button"
	FromHistory Source = "history"
)

// A Finding is a sign that one check-in shows.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Group    string   `json:"group"`
	Source   Source   `json:"source"`
	Factor   float64  `json:"factor"`
	Words    string   `json:"words,omitempty"`
	// Unconfirmed marks one from a doubtful photo, or that only a model read in a note.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Repeat marks one that was seen earlier in care, and so is one step worse.
	Repeat bool `json:"repeat,omitempty"`
}

// Told reports whether a person said so.
func (f Finding) Told() bool { return f.Source == FromNote || f.Source == FromButton }

// An Assessment is what the rules make of a check-in.
type Assessment struct {
	Version int `json:"rule_version"`
	// Score is nil if nothing could be judged: there is no usable photo and no finding.
	Score    *float64  `json:"anomaly_score"`
	Severity Severity  `json:"severity"`
	Findings []Finding `json:"c7_anomalies"` // worst first
	// SetAside are the findings that were muted or dismissed. They count for nothing.
	SetAside []Finding `json:"set_aside,omitempty"`

	Warn        bool     `json:"warn"`
	Push        bool     `json:"push"`
	PushReasons []Reason `json:"push_reasons,omitempty"`
	Retake      bool     `json:"retake"` // the photo is unusable
	// FirstAnomaly marks the first finding of a sitter's session.
	FirstAnomaly bool `json:"first_anomaly,omitempty"`
	// HealthDrop is set if the day's health is now too far under yesterday's.
	HealthDrop *float64 `json:"health_drop,omitempty"`

	Inputs Inputs `json:"inputs"`
}

// Inputs are what an assessment was computed from.
type Inputs struct {
	Evidence
	Past   Past   `json:"past"`
	Limits Limits `json:"limits"`
	// Healths are yesterday's and today's, if they could be compared.
	Healths []float64 `json:"healths,omitempty"`
}

// Assess applies the C7 rules to a check-in whose observation is clean.
func Assess(evidence Evidence, history History) Assessment {
	evidence.Mode = cmp.Or(evidence.Mode, Owner)
	in := Inputs{Evidence: evidence, Past: history.before(evidence.At), Limits: evidence.Mode.Limits()}
	a := Assessment{Version: Version, Findings: []Finding{}, Inputs: in}
	for _, finding := range in.findings() {
		if in.setsAside(finding) {
			a.SetAside = append(a.SetAside, finding)
			continue
		}
		a.Findings = append(a.Findings, finding)
		a.Severity = max(a.Severity, finding.Severity)
	}
	usable := in.Observation.Factor() > 0
	if usable || slices.ContainsFunc(a.Findings, Finding.Told) {
		a.Score = new(score(a.Findings))
	}
	a.Retake = in.Observation != nil && !usable
	a.Warn = above(a.Score, in.Limits.Warn)
	a.FirstAnomaly = in.Mode == Care && a.Severity > None && in.Past.WorstInCare == None
	a.Inputs.Healths = history.healths(a.Reading(), in.Past.Baseline)
	a.HealthDrop = dropAbove(a.Inputs.Healths, in.Limits.HealthDrop)
	a.PushReasons = a.reasonsToPush()
	a.Push = len(a.PushReasons) > 0
	return a
}

// NeedsAttention reports whether the owner should look at the check-in.
func (a Assessment) NeedsAttention() bool { return a.Warn || a.Push || a.Severity >= High }

// Reading returns what the check-in adds to the statistics.
func (a Assessment) Reading() Reading {
	reading := a.Inputs.measure()
	reading.Score, reading.Severity, reading.Meals = a.Score, a.Severity, a.Inputs.Meals
	for _, finding := range a.Findings {
		reading.Told = reading.Told || finding.Told()
		if !slices.Contains(reading.Codes, finding.Code) {
			reading.Codes = append(reading.Codes, finding.Code)
		}
	}
	return reading
}

// measure returns the numbers of a trusted photo. A label that was dismissed as
// mistaken, or muted as chronic, gives none.
func (e Evidence) measure() Reading {
	reading := Reading{At: e.At, Trusted: e.Observation.Factor() == 1}
	if !reading.Trusted {
		return reading
	}
	counts := func(label Code) bool { return !e.setsAside(Finding{Code: label}) }
	posture := e.Observation.Posture
	reading.NoPosture = posture == Unknown || !counts(Code(posture))
	if !reading.NoPosture {
		reading.Energy = posture.Energy()
		reading.Active = posture == Walking || posture == Running || posture == Playing
	}
	if face := e.Observation.face(); counts(Code(face)) {
		reading.Happiness = face.Happiness()
	}
	return reading
}

func (e Evidence) setsAside(f Finding) bool {
	return slices.Contains(e.Dismissed, f.Code) ||
		slices.Contains(e.Muted, f.Code) && f.Code.In(e.Species).Severity < Critical
}

// findings returns every sign in the evidence, once for each source, worst first.
func (in Inputs) findings() (found []Finding) {
	add := func(code Code, source Source, factor float64, words string) {
		sign := code.In(in.Species)
		f := Finding{sign.Code, sign.Severity, sign.Group, source, factor, words, factor < 1, false}
		known := slices.ContainsFunc(found, func(g Finding) bool { return g.Code == f.Code && g.Told() == f.Told() })
		if known || f.Severity == None || factor == 0 && f.Severity < Critical {
			return
		}
		if sign.Origin == Derived && source != FromHistory {
			return
		}
		if in.Mode == Care && f.Severity >= Medium && f.Code.escalates() && slices.Contains(in.Past.Repeats, f.Code) {
			f.Repeat, f.Severity = true, max(f.Severity, High)
		}
		found = append(found, f)
	}
	for _, code := range in.Tapped {
		add(code, FromButton, 1, "")
	}
	if in.Note != "" {
		for _, sign := range notes.Signs(in.Note, string(in.Species)) {
			add(Code(sign.Code), FromNote, 1, sign.Words)
		}
	}
	for _, quote := range in.Inferred {
		add(quote.Code, FromNote, DoubtfulFactor, quote.Words)
	}
	if o := in.Observation; o != nil && o.PetVisible {
		for _, code := range o.codes() {
			add(code, FromPhoto, o.Factor(), "")
		}
	}
	for _, code := range in.derived() {
		add(code, FromHistory, 1, "")
	}
	slices.SortStableFunc(found, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.Factor, a.Factor))
	})
	return found
}

// derived returns the signs that show only beside earlier readings.
func (in Inputs) derived() (codes []Code) {
	now, usual := in.measure(), cmp.Or(in.Past.Baseline, &Baseline{})
	if now.Happiness != nil {
		if dropped(usual.Happiness)(*now.Happiness) {
			codes = append(codes, HappinessDrop)
		}
		moods := append(slices.Clip(in.Past.Happiness), *now.Happiness)
		if endsInRun(moods, in.Limits.LowMoodRun, func(v float64) bool { return below(&v, LowMoodBelow) }) {
			codes = append(codes, LowMoodStreak)
		}
	}
	if now.Energy != nil && endsInRun(append(slices.Clip(in.Past.Energy), *now.Energy), EnergyDropRun, dropped(usual.Energy)) {
		codes = append(codes, EnergyDrop)
	}
	return codes
}

// score is 1 − Π(1 − g), where g is each group's largest weight times its factor.
func score(findings []Finding) float64 {
	largest := map[string]float64{}
	for _, f := range findings {
		largest[f.Group] = max(largest[f.Group], f.Severity.Weight()*f.Factor)
	}
	calm := 1.0
	for _, g := range slices.Sorted(maps.Values(largest)) {
		calm *= 1 - g
	}
	return Round(1 - calm)
}
