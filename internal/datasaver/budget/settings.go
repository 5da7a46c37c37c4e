// Package budget is the data saver's policy: which budgets apply, what is left
// of them, and whether a download may go ahead. It takes values and returns
// values, and has no clock, disk or network of its own.
package budget

import (
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"

	"satchel/internal/units"
)

// A Mode says what happens to a download that is over budget.
type Mode string

// The modes.
const (
	Asking    Mode = "ask"
	Enforcing Mode = "enforce"
	Observing Mode = "observe"
)

// Settings are the user's choices about the budget.
type Settings struct {
	Daily       units.Data `arg:"daily_budget_mb" default:"500" type:"number" help:"Megabytes a day, or a size such as 1.5GB. 0 is off."`
	Monthly     units.Data `arg:"monthly_budget_mb" default:"0" type:"number" help:"Megabytes a month, or a size such as 20GB. 0 is off."`
	AskAbove    Threshold  `arg:"ask_above_mb" default:"50" type:"number" help:"A download of more megabytes than this needs a yes, even if it fits."`
	Mode        Mode       `arg:"mode" default:"ask" enum:"ask,enforce,observe" help:"Whether to ask about a download that is over budget, to block it, or only to meter."`
	LeanBelow   float64    `arg:"lean_below_pct" default:"25" min:"0" max:"100" unit:"%" help:"With less than this percentage left, web results are trimmed and every unknown size needs a yes. 0 is off."`
	BillingDay  int        `arg:"billing_day" default:"1" min:"1" max:"31" unit:"st,nd,rd,th" help:"The day on which the monthly budget starts again; in a shorter month, its last."`
	MeteredOnly bool       `arg:"metered_only" default:"false" help:"Gate and charge nothing while the system says that the connection is not metered."`
	PausedUntil Moment     `arg:"paused_until" help:"When the current pause ends. The pause and resume commands set it."`
}

// Spelled returns each lasting setting in its one plain spelling, by name.
func (s Settings) Spelled() map[string]string {
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	return map[string]string{
		"daily_budget_mb": number(s.Daily.Megabytes()), "monthly_budget_mb": number(s.Monthly.Megabytes()),
		"ask_above_mb": number(units.Data(s.AskAbove).Megabytes()), "mode": string(s.Mode), "lean_below_pct": number(s.LeanBelow),
		"billing_day": strconv.Itoa(s.BillingDay), "metered_only": strconv.FormatBool(s.MeteredOnly),
	}
}

// A Threshold is a size that cannot be off: as 0 it would stop everything, not nothing.
type Threshold units.Data

// UnmarshalText reads a size.
func (t *Threshold) UnmarshalText(text []byte) error {
	if !strings.ContainsFunc(string(text), unicode.IsDigit) {
		return errors.New("it must be a size: 0 asks about every download, and 1TB about none for its size alone")
	}
	return (*units.Data)(t).UnmarshalText(text)
}

// A Moment is a time that a user may have typed.
type Moment struct{ time.Time }

// UnmarshalText reads RFC 3339.
func (m *Moment) UnmarshalText(text []byte) error {
	if m.Time.UnmarshalText(text) != nil {
		return errors.New("it must be a time such as 2030-01-31T18:00:00Z")
	}
	return nil
}

// Paused reports whether a pause lasts at now.
func (s Settings) Paused(now time.Time) bool { return now.Before(s.PausedUntil.Time) }

// Loosens reports whether s may let through something that old would not.
func (s Settings) Loosens(old Settings) bool {
	raised := func(limit, was units.Data) bool { return was > 0 && (limit == 0 || limit > was) }
	return raised(s.Daily, old.Daily) || raised(s.Monthly, old.Monthly) ||
		s.AskAbove > old.AskAbove || s.LeanBelow < old.LeanBelow ||
		s.Mode != old.Mode && s.Mode != Enforcing && old.Mode != Observing ||
		s.BillingDay != old.BillingDay || s.MeteredOnly && !old.MeteredOnly ||
		s.PausedUntil.After(old.PausedUntil.Time)
}
