// Package gate stands before and after a host's calls: it judges each one
// against the budget, and meters those that run.
//
// It never approves anything. A verdict either leaves a call to the host's own
// rules, has the host ask its user, or blocks. Trouble with the settings or the
// ledger is a warning, and the call is judged on what can still be read.
package gate

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/units"
)

// How long bytes stay set aside: for a call that may never have started, and
// for one that is known to be running.
const (
	lease        = 10 * time.Minute
	runningLease = 30 * time.Minute
)

// A Gate serves one host. It is safe for concurrent use.
type Gate struct{ *datasaver.Saver }

// A Kind is a kind of call. The zero Kind is a tool that is only metered.
type Kind int

// The kinds that are more than that.
const (
	Shell Kind = iota + 1 // runs a command
	Web                   // a web, browser or media tool
	Model                 // a model request
)

// A Call is a tool call or a model request.
type Call struct {
	// ID is the same at each of the call's events.
	ID, Session string
	Kind        Kind
	// Source is the tool or the model, and Detail the command or the address.
	Source, Detail string
	// Dir and Terminal say where a command would run; see [tool.Call].
	Dir, Terminal string
}

// A Verdict is what the host must do with a call.
type Verdict struct {
	Action budget.Action `json:"action"`
	// Prompt is for the user, when the action is to ask. Refusal is for the
	// model, when it is to block or when nobody can be asked.
	Prompt  string `json:"prompt,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	// Rule names all that a yes covers, for a host that can remember one.
	Rule     string   `json:"rule,omitempty"`
	Ticket   Ticket   `json:"ticket"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Ticket is what judging a call found out, for metering it.
type Ticket struct {
	Download bool `json:"download,omitempty"`
	Daemon   bool `json:"daemon,omitempty"`
	// Bytes is the forecast, which is Bounded if it cannot be much more.
	Bytes   units.Data `json:"bytes,omitempty"`
	Bounded bool       `json:"bounded,omitempty"`
	// Asked is the subject of the request that the user answered, if the call runs.
	Asked string `json:"asked,omitempty"`
}

// Judge decides about a call, and in the same transaction sets its download aside.
// If the call then does not run, [Gate.Release] frees that before its lease ends.
func (g Gate) Judge(ctx context.Context, call Call) Verdict {
	var script datasaver.Script
	var changes []change
	if call.Kind == Shell {
		script = datasaver.Read(call.Detail, call.Dir, call.Terminal)
		changes = changesIn(script, g.Ledger.Dir())
	}
	v := Verdict{Action: budget.Pass, Ticket: Ticket{Download: script.Downloads(), Daemon: script.UsesDaemon()}}
	if call.Kind != Web && !script.Downloads() && len(changes) == 0 {
		return v
	}
	settings, err := g.Current()
	v.Warnings = datasaver.Troubles(err)
	if settings.Mode == budget.Observing {
		return v
	}
	if slices.ContainsFunc(changes, func(loosens change) bool { return loosens(settings) }) {
		v.Action, v.Rule = budget.Ask, uniqueRule()
		v.Prompt, v.Refusal = loosening(fmt.Sprintf("Data Saver: `%s` would", ledger.Excerpt(call.Detail)))
	}
	switch {
	case g.Free(ctx, settings):
	case call.Kind == Web:
		g.decide(&v, call, settings, webMatter(call, g.Now()))
	case script.Downloads():
		f := g.Size(ctx, script, settings, false)
		v.Ticket.Download, v.Ticket.Bytes, v.Ticket.Bounded = len(f.Items) > 0, units.Data(f.TotalBytes), !f.LowerBound
		g.decide(&v, call, settings, downloadMatter(call, f))
	}
	return v
}

// uniqueRule makes a yes, even one that the host remembers for ever, cover just one call.
func uniqueRule() string { return "data-saver:once:" + rand.Text() }

// A matter is what sets deciding about a download apart from deciding about a web tool.
type matter struct {
	request ledger.Request
	rule    string
	once    bool // a grant is used up by one call
	reason  func(budget.Standing) budget.Reason
	facts   func(budget.Standing, budget.Reason) string
	advice  string
}

func downloadMatter(call Call, f *datasaver.Forecast) matter {
	return matter{
		request: ledger.Request{
			Subject: subjectOf(call, f),
			Summary: fmt.Sprintf("%s (%s), once", ledger.Excerpt(call.Detail), f.Total),
			Bytes:   units.Data(f.TotalBytes),
		},
		rule: uniqueRule(), once: true, advice: downloadAdvice,
		reason: func(s budget.Standing) budget.Reason { return s.Judge(f.Demand()) },
		facts:  func(s budget.Standing, r budget.Reason) string { return aboutDownload(call, f, s, r) },
	}
}

// subjectOf leaves secrets out, since a short one could be guessed from its hash.
// The items tell apart commands that differ only in what was masked.
func subjectOf(call Call, f *datasaver.Forecast) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q", call.Terminal, call.Dir, ledger.Scrub(call.Detail))
	for _, item := range f.Items {
		fmt.Fprintf(hash, " %q", item.Target)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func webMatter(call Call, now time.Time) matter {
	rule := "data-saver:over-budget:" + string(budget.DayOf(now))
	return matter{
		request: ledger.Request{Subject: rule, Summary: "the web, browser and media tools, for the rest of " + string(budget.DayOf(now))},
		rule:    rule, advice: webAdvice,
		reason: func(s budget.Standing) budget.Reason {
			if s.Spent() {
				return budget.OverBudget
			}
			return budget.Fine
		},
		facts: func(s budget.Standing, _ budget.Reason) string { return aboutWeb(call, s) },
	}
}

func (g Gate) decide(v *Verdict, call Call, settings datasaver.Settings, m matter) {
	var (
		now      = g.Now()
		standing budget.Standing
		reason   budget.Reason
		id       string
		// No grant covers a command that also loosens the budget.
		loosens = v.Action == budget.Ask
	)
	weigh := func(tx *ledger.Tx, mayGrant bool) {
		standing = budget.Assess(settings.Settings, tx.Account(settings.Settings, call.ID), now)
		reason = m.reason(standing)
		// A second forecast of the same command may differ a little.
		if grant := tx.Request(m.request.Subject); mayGrant && grant.Allowed && m.request.Bytes <= grant.Bytes+grant.Bytes/10 {
			reason = budget.Fine
		}
	}
	err := g.Ledger.Update(ledger.Patiently, now, func(tx *ledger.Tx) {
		switch weigh(tx, !loosens); {
		case loosens:
		case reason != budget.Fine:
			id = tx.File(m.request)
		case m.once:
			tx.Withdraw(m.request.Subject)
		}
		// What is over budget will probably be refused, and must not stop all else meanwhile.
		if reason != budget.OverBudget {
			tx.Hold(call.ID, m.request.Bytes, lease)
		}
	})
	if err != nil {
		id, v.Warnings = "", append(v.Warnings, datasaver.Troubles(err)...)
		// A grant that cannot be used up would cover every later download.
		if g.Ledger.View(now, func(tx *ledger.Tx) { weigh(tx, !m.once) }) != nil {
			standing = budget.Assess(settings.Settings, budget.Account{}, now)
			reason = m.reason(standing)
		}
	}
	if reason == budget.Fine {
		return
	}
	facts := m.facts(standing, reason)
	v.Action, v.Rule, v.Ticket.Asked = settings.Mode.Act(reason), m.rule, m.request.Subject
	if loosens {
		v.Prompt, v.Refusal = loosening(facts + " It would also")
	} else {
		v.Prompt, v.Refusal = prompt(facts, id), refusal(facts, m.advice, id, err)
	}
}

// Release frees what was set aside for a call that did not run.
func (g Gate) Release(id string) {
	_ = g.Ledger.Update(ledger.Briefly, g.Now(), func(tx *ledger.Tx) { tx.Release(id) }) // else its lease ends
}

// Lean reports whether web results should be trimmed.
func (g Gate) Lean(ctx context.Context) bool {
	settings, _ := g.Current() // judging the same call reports any trouble
	standing, _ := g.Standing(settings)
	return settings.Mode != budget.Observing && standing.Low() && !g.Free(ctx, settings)
}
