// Package query puts JSON questions to the rules, for "puppal rules".
//
// It takes every spelling that has one meaning. Anything else is a [*tool.Refusal]
// that names the field, except a key that it does not know, which gets a note.
package query

import (
	"fmt"
	"io"
	"slices"
	"time"

	"satchel/internal/puppal/rules"
)

// The limits on an input.
const (
	MaxBytes     = 8_000_000
	MaxItems     = 10_000 // in one list
	MaxPerDay    = 100    // check-ins on one date
	MaxWords     = 100    // signs or meals in one list
	MaxNoteChars = 10_000
)

// An Assessment is the answer to [Anomaly].
type Assessment struct {
	rules.Assessment
	NeedsAttention bool     `json:"needs_owner_attention"`
	Notes          []string `json:"notes"`
}

// Anomaly assesses the check-in that input describes. With no mode, the input may
// name one. now is the check-in's time unless it states its own.
func Anomaly(input io.Reader, mode rules.Mode, now time.Time) (Assessment, error) {
	root := parse(input, `{"species": "dog", "observation": {"posture": "hunched"}}`).object()
	pet := root.pet(mode)
	species := label(pet.species, rules.AllSpecies, "")
	at, stated := root.when()
	if !stated {
		at = now
	}
	var history rules.History
	root.background(&history)
	list := root.get(checkInKeys...)
	if wrapper := list.wrapper(); wrapper != nil {
		wrapper.background(&history)
		list = wrapper.get(checkInKeys...)
	}
	checkIns := pet.checkIns(list, at)
	evidence := pet.evidence(root, at.In(root.location()))
	evidence.Species, history.Zone = species, root.location()
	checkIns = root.keepEarlier(checkIns, evidence.At)
	notes, err := root.finish()
	if err != nil {
		return Assessment{}, err
	}
	replay(&history, checkIns)
	assessment := rules.Assess(evidence, history)
	return Assessment{assessment, assessment.NeedsAttention(), notes}, nil
}

// wrapper returns the object around a history's check-ins, or nil if it is just the list, or one check-in.
func (v value) wrapper() *object {
	if !v.isObject() {
		return nil
	}
	probe := value{&document{}, v.path, v.raw}.object()
	if len(probe.members) > 0 && !probe.has(append([]string{"baseline", "since"}, checkInKeys...)...) {
		return nil
	}
	return v.object()
}

// keepEarlier leaves out the check-ins after a time, and notes a history that can have no bearing.
func (d *document) keepEarlier(checkIns []checkIn, at time.Time) []checkIn {
	earlier := slices.DeleteFunc(checkIns, func(c checkIn) bool { return c.At.After(at) })
	when := at.Format(time.RFC3339)
	if later := len(checkIns) - len(earlier); later > 0 {
		d.notes = append(d.notes, fmt.Sprintf(`ignored %d of the history for being after %s; "at" sets this check-in's time`, later, when))
	}
	if n := len(earlier); n > 0 && rules.DateOf(at, d.location()).Since(rules.DateOf(earlier[n-1].At, d.location())) > rules.BaselineDays {
		d.notes = append(d.notes, fmt.Sprintf(`the history ends over %d days before %s, so it has no bearing; "at" sets this check-in's time`, rules.BaselineDays, when))
	}
	return earlier
}
