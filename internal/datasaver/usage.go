package datasaver

import (
	"context"
	"fmt"
	"math"
	"runtime"

	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/link"
	"satchel/internal/datasaver/meter"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// How many sources and calls a report names.
const topSources, biggestCalls = 5, 3

// Usage is the result of data_usage. Its sizes are of charged traffic, unless they say otherwise.
type Usage struct {
	Mode              budget.Mode `json:"mode"`
	PausedMinutesLeft int         `json:"paused_minutes_left"`
	// Gating is false in a pause, in observe mode, and on a connection that need not be gated.
	Gating     bool                           `json:"gating"`
	Metering   string                         `json:"metering"`
	Today      units.Data                     `json:"today_bytes"`
	Month      units.Data                     `json:"month_bytes"` // since the billing day
	FreeToday  units.Data                     `json:"uncharged_today_bytes"`
	ByCategory map[ledger.Category]units.Data `json:"today_by_category"`
	Budgets    []budget.Balance               `json:"budgets"`
	Held       units.Data                     `json:"held_bytes"`
	AskAboveMB float64                        `json:"ask_above_mb"`
	Lean       bool                           `json:"lean_mode"`
	Top        []ledger.Total                 `json:"top_today"`
	Biggest    []BigCall                      `json:"biggest_calls_today"`
	tool.Notes
}

// A BigCall is one of the day's largest, charged or not.
type BigCall struct {
	Source  string       `json:"source"`
	Bytes   units.Data   `json:"bytes"`
	Detail  string       `json:"detail"`
	Method  meter.Method `json:"method"`
	Charged bool         `json:"charged"`
}

// Usage reports on today and on the budgets.
func (s *Saver) Usage(ctx context.Context) (*Usage, error) {
	settings, trouble := s.Current()
	now := s.Now()
	u := &Usage{
		Mode: settings.Mode, Gating: settings.Mode != budget.Observing && !s.Free(ctx, settings),
		Metering: s.metering(), AskAboveMB: units.Data(settings.AskAbove).Megabytes(),
		ByCategory: map[ledger.Category]units.Data{ledger.Tool: 0, ledger.Model: 0, ledger.Lookups: 0},
		Top:        []ledger.Total{}, Biggest: []BigCall{},
	}
	if settings.Paused(now) {
		u.PausedMinutesLeft = int(math.Ceil(settings.PausedUntil.Sub(now).Minutes()))
	}
	var account budget.Account
	err := s.Ledger.View(now, func(tx *ledger.Tx) {
		account = tx.Account(settings.Settings, "")
		for _, total := range tx.Sources() {
			if u.ByCategory[total.Category] += total.Bytes; len(u.Top) < topSources {
				u.Top = append(u.Top, total)
			}
		}
		for r := range tx.Biggest(biggestCalls) {
			u.Biggest = append(u.Biggest, BigCall{r.Source, units.Data(r.Total()), r.Detail, r.Method, r.Charged})
		}
	})
	if err != nil {
		return nil, err
	}
	today, standing := budget.DayOf(now), budget.Assess(settings.Settings, account, now)
	u.Month, _ = account.Since(today.CycleStart(settings.BillingDay), today)
	for _, spent := range account.Days {
		if spent.Day == today {
			u.Today, u.FreeToday = spent.All, spent.Free
		}
	}
	u.Budgets, u.Held, u.Lean = standing.Balances, standing.Held, u.Gating && standing.Low()
	if warning := ModelWarning(standing); warning != "" {
		u.Add(warning)
	}
	if behind := len(s.Ledger.Behind()); behind > 0 {
		u.Notef("not counted yet, because the ledger cannot be written: %s", units.Count(behind, "call"))
	}
	if settings.MeteredOnly {
		u.Add(linkNotes[s.Link(ctx)])
	}
	u.Add(Troubles(trouble)...)
	return u, nil
}

var linkNotes = map[link.Answer]string{
	link.Yes:     "the system says that this connection is metered",
	link.No:      "the system says that this connection is not metered, so nothing is gated or charged",
	link.Unknown: "the system does not say whether this connection is metered, so it counts as metered",
}

// metering says how calls are measured, and what is not.
func (s *Saver) metering() string {
	const hooks = "Claude Code, Codex and Gemini CLI: tool calls by the network counters, but never model requests; " +
		"other MCP clients: nothing"
	if _, err := s.Counters(); err != nil {
		return fmt.Sprintf("unavailable on this machine (%v)", err)
	}
	if runtime.GOOS == "linux" {
		return "Hermes: tool calls and model requests, by process; " + hooks
	}
	return "Hermes: tool calls and model requests, by the network counters; " + hooks
}

// ModelWarning is empty unless model requests alone are eating a budget.
func ModelWarning(standing budget.Standing) string {
	b, eaten := standing.EatenByModel()
	if !eaten {
		return ""
	}
	return fmt.Sprintf("model requests alone have used %v of the %v budget for %s; each one sends the whole conversation again, "+
		"so start a new one or compress this one", b.Model, b.Limit, b.Label)
}
