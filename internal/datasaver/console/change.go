package console

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/tool"
	"satchel/internal/units"
)

const (
	day           = 24 * time.Hour
	usualPause    = time.Hour
	maxPause      = 31 * day
	maxBundleDays = 731
)

// set changes a setting if there is a value, and then says how it stands.
func (c *Console) set(name, text string) error {
	if text != "" {
		if err := c.Saver.Store.Set(name, spelled(name, text)); err != nil {
			return err
		}
	}
	s, trouble := c.Saver.Current()
	c.printf("%s", describe(name, s.Settings))
	c.printNotes(datasaver.Troubles(trouble))
	return nil
}

// Summary says in a few sentences what the gate does.
func Summary(s budget.Settings) []string {
	return []string{
		describe("daily_budget_mb", s) + " " + describe("monthly_budget_mb", s),
		describe("mode", s) + " " + describe("ask_above_mb", s),
	}
}

func describe(name string, s budget.Settings) string {
	limit := func(period string, size units.Data) string {
		if size == 0 {
			return "There is no " + period + " budget."
		}
		return fmt.Sprintf("The %s budget is %v.", period, size)
	}
	switch name {
	case "daily_budget_mb":
		return limit("daily", s.Daily)
	case "monthly_budget_mb":
		return limit("monthly", s.Monthly)
	case "billing_day":
		return fmt.Sprintf("The month starts on day %d.", s.BillingDay)
	case "ask_above_mb":
		return fmt.Sprintf("A download counts as large above %v.", units.Data(s.AskAbove))
	case "lean_below_pct":
		if s.LeanBelow == 0 {
			return "Lean mode is off."
		}
		return fmt.Sprintf("Lean mode starts when less than %g%% is left.", s.LeanBelow)
	case "metered_only":
		if s.MeteredOnly {
			return "Nothing is gated or charged while the system says that the connection is not metered."
		}
		return "Every connection counts as metered."
	default:
		return fmt.Sprintf("The mode is %s: %s.", s.Mode, modes[s.Mode])
	}
}

var modes = map[budget.Mode]string{
	budget.Asking:    "a download that is large or over budget needs a yes",
	budget.Enforcing: "a download that is over budget is blocked, and a large one needs a yes",
	budget.Observing: "traffic is metered, and nothing is gated",
}

func (c *Console) pause(_ context.Context, text string) error {
	length, ok := usualPause, true
	if text != "" {
		length, ok = parseLength(text, time.Minute)
	}
	if !ok || length < time.Minute || length > maxPause {
		return tool.Problemf("cannot pause for %q", text).Fixf("give between 1 minute and %d days, such as 90, 2h or 3d; `%s resume` ends a pause", maxPause/day, c.Prefix)
	}
	until := c.Saver.Now().Add(length)
	if err := c.Saver.Store.Set("paused_until", until.Format(time.RFC3339)); err != nil {
		return err
	}
	c.printf("Paused until %s. Traffic is still shown, but not gated or charged.", until.Format(clockLayout))
	return nil
}

// parseLength reads "90", "1.5 hours", "1h30m" or "3d". A bare number counts in unit.
func parseLength(text string, unit time.Duration) (time.Duration, bool) {
	text = strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(text, ",", ".")), ""))
	if length, err := time.ParseDuration(text); err == nil {
		return length, true
	}
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	switch text[len(digits):] {
	case "":
	case "min", "mins", "minute", "minutes":
		unit = time.Minute
	case "hr", "hrs", "hour", "hours":
		unit = time.Hour
	case "d", "day", "days":
		unit = day
	case "w", "week", "weeks":
		unit = 7 * day
	default:
		return 0, false
	}
	number, err := strconv.ParseFloat(digits, 64)
	length := number * float64(unit)
	return time.Duration(length), err == nil && length >= 0 && length < 1<<62
}

func (c *Console) resume(context.Context, string) error {
	if err := c.Saver.Store.Set("paused_until", ""); err != nil {
		return err
	}
	c.printf("Not paused.")
	return c.set("mode", "")
}

func (c *Console) bundle(_ context.Context, text string) error {
	if strings.EqualFold(text, "off") {
		return c.replan(func(a budget.Account, _ budget.Settings) (budget.Plan, error) {
			return budget.Plan{Cycle: a.Cycle}, nil
		})
	}
	size, days, err := parseBundle(text)
	if err != nil {
		return err
	}
	return c.replan(func(a budget.Account, _ budget.Settings) (budget.Plan, error) {
		return a.WithBundle(size, days, c.Saver.Now()), nil
	})
}

// parseBundle reads "5GB 30" or "1,5 gb for 7 days".
func parseBundle(text string) (size units.Data, days int, err error) {
	const fix = "give a size and a number of days, as in `bundle 5GB 30`, or `bundle off`"
	parts := regexp.MustCompile(`(?i)^(.+?)\s+(?:for\s+)?(\d+\s*[a-z]*)$`).FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, tool.Problemf("%q is not a bundle", text).Fixf(fix)
	}
	if size, err = parseSize(parts[1], fix); err != nil {
		return 0, 0, err
	}
	length, ok := parseLength(parts[2], day)
	if days = int(length / day); !ok || length%day != 0 || days < 1 || days > maxBundleDays || size == 0 {
		return 0, 0, tool.Problemf("the bundle %q must hold some data and last from 1 to %d days", text, maxBundleDays).Fixf(fix)
	}
	return size, days, nil
}

func parseSize(text, fix string) (size units.Data, err error) {
	if err := size.UnmarshalText([]byte(text)); err != nil {
		return 0, tool.Problemf("cannot use the size %q: %v", text, err).Fixf("%s", fix)
	}
	return size, nil
}

func (c *Console) left(_ context.Context, text string) error {
	const fix = "give what the carrier says is left, as in `left 3.2GB`"
	if strings.EqualFold(text, "off") { // which as a size is 0
		return tool.Problemf("a correction cannot be switched off").Fixf(fix)
	}
	left, err := parseSize(text, fix)
	if err != nil {
		return err
	}
	return c.replan(func(a budget.Account, s budget.Settings) (budget.Plan, error) {
		switch now, bundled := c.Saver.Now(), a.Bundle.Size > 0; {
		case bundled && !now.Before(a.Bundle.Ends):
			return a.Plan, tool.Problemf("the bundle has ended").Fixf("start another with `%s bundle SIZE DAYS`", c.Prefix)
		case !bundled && s.Monthly == 0:
			return a.Plan, tool.Problemf("there is no bundle or monthly budget to correct").Fixf("set one first, as in `%s bundle 5GB 30`", c.Prefix)
		case !bundled && left > s.Monthly:
			return a.Plan, tool.Problemf("%v is more than the monthly budget of %v", left, s.Monthly).Fixf("raise that first with `%s monthly`", c.Prefix)
		default:
			return a.WithLeft(left, s, now), nil
		}
	})
}

// replan changes the plan and shows the budgets that result.
func (c *Console) replan(change func(budget.Account, budget.Settings) (budget.Plan, error)) (refused error) {
	s, _ := c.Saver.Current() // status reports what is wrong with them
	err := c.Saver.Ledger.Update(ledger.Patiently, c.Saver.Now(), func(tx *ledger.Tx) {
		var plan budget.Plan
		plan, refused = change(tx.Account(s.Settings, ""), s.Settings)
		tx.SetPlan(plan)
	})
	if err != nil {
		return err
	}
	if refused != nil {
		return refused
	}
	standing, err := c.Saver.Standing(s)
	c.printBalances(standing.Balances)
	return err
}

func (c *Console) allow(_ context.Context, id string) error {
	var allowed ledger.Request
	var waiting []ledger.Request
	err := c.Saver.Ledger.Update(ledger.Patiently, c.Saver.Now(), func(tx *ledger.Tx) {
		allowed, waiting = tx.Allow(strings.ToLower(strings.Trim(id, "`.'\""))), tx.Waiting()
	})
	switch {
	case err != nil:
		return err
	case allowed.Allowed:
		c.printf("Allowed: %s\nHave the agent try again, within a day.", allowed.Summary)
	case id != "":
		return tool.Problemf("nothing is waiting under the ID %q", id).Fixf("`%s allow` lists what is; an ID lasts a day", c.Prefix)
	case waiting == nil:
		c.printf("Nothing is waiting to be allowed.")
	default:
		for _, r := range waiting {
			c.printf("%s  %s", r.ID, r.Summary)
		}
	}
	return nil
}
