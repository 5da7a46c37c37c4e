package console

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/tool"
	"satchel/internal/units"
)

const (
	clockLayout = "Mon 2 Jan 15:04"
	chartDays   = 30
)

func (c *Console) printf(format string, args ...any) { fmt.Fprintf(c.Out, format+"\n", args...) }

func (c *Console) printNotes(notes []string) {
	for _, note := range notes {
		c.printf("Note: %s.", note)
	}
}

func (c *Console) status(ctx context.Context, _ string) error {
	u, err := c.Saver.Usage(ctx)
	if err != nil {
		return err
	}
	state := fmt.Sprintf("mode %s, asking above %v", u.Mode, units.Data(u.AskAboveMB*float64(units.MB)))
	switch {
	case u.PausedMinutesLeft > 0:
		state = fmt.Sprintf("mode %s, paused for %s", u.Mode, units.Count(u.PausedMinutesLeft, "more minute"))
	case !u.Gating:
		state = fmt.Sprintf("mode %s, not gating", u.Mode)
	case u.Lean:
		state += ", lean"
	}
	c.printf("Data Saver: %s", state)
	c.printBalances(u.Budgets)
	c.printf("Today %v: tools %v, model requests %v, size lookups %v. This month %v.",
		u.Today, u.ByCategory[ledger.Tool], u.ByCategory[ledger.Model], u.ByCategory[ledger.Lookups], u.Month)
	if u.FreeToday > 0 {
		c.printf("Another %v today was not charged.", u.FreeToday)
	}
	if u.Held > 0 {
		c.printf("%v is set aside for downloads that may be under way.", u.Held)
	}
	if len(u.Top) > 0 {
		c.printf("\nBiggest users today")
	}
	for _, total := range u.Top {
		c.printf("  %10v  %s, %s", total.Bytes, ledger.OneLine(total.Source), units.Count(total.Calls, "call"))
	}
	if len(u.Biggest) > 0 {
		c.printf("\nBiggest calls today")
	}
	for _, call := range u.Biggest {
		how := string(call.Method)
		if !call.Charged {
			how += ", not charged"
		}
		c.printf("  %10v  %.70s (%s)", call.Bytes, strings.TrimSpace(ledger.OneLine(call.Source)+" "+call.Detail), how)
	}
	c.printf("\nMetering: %s.", u.Metering)
	c.printNotes(u.Notes.Notes)
	return nil
}

func (c *Console) printBalances(balances []budget.Balance) {
	if len(balances) == 0 {
		c.printf("There is no budget. Set one with `%s budget 300`.", c.Prefix)
	}
	for _, b := range balances {
		const width = 20
		share, until := float64(b.Used)/float64(b.Limit), ""
		switch ends := b.Ends.In(c.Saver.Now().Location()).Format(clockLayout); {
		case b.Expired:
			until = fmt.Sprintf("; it ended %s, so start another or run `%s bundle off`", ends, c.Prefix)
		case !b.Ends.IsZero():
			until = " until " + ends
		}
		percent := math.Round(100 * share)
		if b.Used < b.Limit {
			percent = min(percent, 99)
		}
		filled := int(min(share, 1) * width)
		c.printf("%-10s  %s%s  %v of %v (%.0f%%), %v left%s", b.Label,
			strings.Repeat("█", filled), strings.Repeat("░", width-filled), b.Used, b.Limit, percent, max(b.Left, 0), until)
	}
}

func (c *Console) chart(context.Context, string) error {
	s, _ := c.Saver.Current() // status reports what is wrong with them
	first, days := budget.DayOf(c.Saver.Now()).Add(1-chartDays), map[budget.Day]budget.Spending{}
	var most, sum units.Data
	err := c.Saver.Ledger.View(c.Saver.Now(), func(tx *ledger.Tx) {
		for _, d := range tx.Days(first) {
			days[d.Day], most, sum = d, max(most, d.All+d.Free), sum+d.All
		}
	})
	if err != nil {
		return err
	}
	const width = 40
	cells := func(size units.Data) int { return int(math.Ceil(width * float64(size) / float64(max(most, 1)))) }
	for i := range chartDays {
		d, remark := days[first.Add(i)], ""
		if s.Daily > 0 && d.All > s.Daily {
			remark = " !"
		}
		bar := strings.Repeat("█", cells(d.All)) + strings.Repeat("░", cells(d.All+d.Free)-cells(d.All))
		c.printf("%s", strings.TrimSpace(fmt.Sprintf("%s  %10v  %s%s", first.Add(i).Date().Format("Mon _2 Jan"), d.All, bar, remark)))
	}
	c.printf("%v in %d days.  █ charged  ░ not charged  ! over the daily budget", sum, chartDays)
	return nil
}

func (c *Console) check(ctx context.Context, text string) error {
	if text == "" {
		return tool.Problemf("check needs a command").Fixf("try `%s check pip install torch`", c.Prefix)
	}
	PrintForecast(c.Out, c.Saver.Check(ctx, datasaver.Read(text, c.Dir, c.Terminal), false))
	return nil
}

// PrintForecast writes a forecast for a person.
func PrintForecast(w io.Writer, f *datasaver.Forecast) {
	c := Console{Out: w}
	if len(f.Items) == 0 {
		c.printf("No download found in this command.")
		return
	}
	for _, item := range f.Items {
		c.printf("%s", item.Headline())
		if item.Files > 1 {
			for _, file := range item.Heaviest {
				c.printf("  %9v  %s", units.Data(file.Bytes), ledger.OneLine(file.Name))
			}
		}
		if more := item.Files - len(item.Heaviest); more > 0 {
			c.printf("  %9s  and %d more", "", more)
		}
		if item.Note != "" {
			c.printf("  - %s", ledger.OneLine(item.Note))
		}
		if item.Cheaper != "" {
			c.printf("  cheaper: %s", ledger.OneLine(item.Cheaper))
		}
	}
	c.printf("Total: %s. Finding out cost %s.", f.Total, datasaver.Amount(f.OverheadBytes, forecast.Exact))
	switch left := f.BudgetLeftBytes; {
	case left == nil:
	case f.FitsBudget == nil:
		c.printf("That may not fit: %v of the budget is left.", units.Data(*left))
	case *f.FitsBudget:
		c.printf("That fits: %v of the budget is left.", units.Data(*left))
	default:
		c.printf("That does not fit: %v of the budget is left.", units.Data(*left))
	}
	c.printNotes(f.Notes.Notes)
}
