package rules

import (
	"slices"
	"time"
)

// A Reason says why a check-in should reach the owner's phone.
type Reason string

// The reasons.
const (
	BecauseCritical     Reason = "critical"
	BecauseHigh         Reason = "high"
	BecauseScore        Reason = "score"
	BecauseSitterSaid   Reason = "caregiver_note"
	BecauseFirstAnomaly Reason = "first_anomaly"
	BecauseHealthDrop   Reason = "health_drop"
)

// news returns the findings that the owner does not know already. What they
// reported themselves is scored, but is no news.
func (a Assessment) news() []Finding {
	return slices.DeleteFunc(slices.Clone(a.Findings), func(f Finding) bool {
		return a.Inputs.Mode != Care && f.Told() && (f.Source != FromButton || f.Code != Urgent)
	})
}

func (a Assessment) reasonsToPush() (reasons []Reason) {
	news, inCare := a.news(), a.Inputs.Mode == Care
	because := func(reason Reason, holds bool) {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	some := func(test func(Finding) bool) bool { return slices.ContainsFunc(news, test) }
	because(BecauseCritical, some(func(f Finding) bool { return f.Severity == Critical }))
	because(BecauseHigh, some(func(f Finding) bool { return f.Severity == High && !f.Unconfirmed && !a.mayBePlayBow(f) }))
	because(BecauseScore, score(news) > a.Inputs.Limits.Push)
	because(BecauseSitterSaid, inCare && some(Finding.Told))
	because(BecauseFirstAnomaly, inCare && a.Severity >= Medium && a.Inputs.Past.WorstInCare < Medium)
	because(BecauseHealthDrop, inCare && a.Severity >= Medium && a.HealthDrop != nil)
	return reasons
}

// mayBePlayBow reports whether a finding is a first prayer position in a pet that
// looks content, as it did last time, and shows nothing else. A play bow and a
// stretch look the same, so that one warns but waits for a second sighting.
func (a Assessment) mayBePlayBow(f Finding) bool {
	past, face := a.Inputs.Past, a.Inputs.measure().Happiness
	if f.Code != Code(Prayer) || f.Source != FromPhoto || len(a.Findings) > 1 || slices.Contains(past.Repeats, f.Code) {
		return false
	}
	return face != nil && len(past.Happiness) > 0 && min(*face, last(past.Happiness, 1)[0]) >= LowMoodBelow
}

// A Pushed is a finding that has already gone to the owner's phone.
type Pushed struct {
	Finding
	At time.Time
	// SameCheckIn marks one from an earlier assessment of the check-in at hand.
	SameCheckIn bool
}

// Due reports whether the assessment should be pushed now, given what already was.
// A code is repeated after a while, or as soon as it is worse or confirmed.
// A sitter's own words are never held back.
func (a Assessment) Due(earlier []Pushed, now time.Time) bool {
	return a.Push && slices.ContainsFunc(a.news(), func(f Finding) bool {
		quiet := PushAgainAfter
		if f.Severity == Critical {
			quiet = PushCriticalAgainAfter
		}
		covers := func(p Pushed) bool {
			if p.Code != f.Code || p.Severity < f.Severity || p.Unconfirmed && !f.Unconfirmed {
				return false
			}
			return p.SameCheckIn || !f.Told() && now.Sub(p.At) < quiet
		}
		return (f.Severity > Low || f.Told()) && !slices.ContainsFunc(earlier, covers)
	})
}
