package budget

import (
	"cmp"
	"slices"
	"time"

	"satchel/internal/units"
)

// A Bundle is prepaid data that is good until a time.
type Bundle struct {
	Size  units.Data `json:"size"`
	Since Day        `json:"since"`
	Ends  time.Time  `json:"ends"`
	// Correction is added to what the ledger has charged from Since on.
	Correction units.Data `json:"correction"`
}

// A Correction brings one billing cycle into line with the carrier's count.
type Correction struct {
	Since Day        `json:"since"`
	Bytes units.Data `json:"bytes"`
}

// A Plan is what the user has told of their carrier's account.
type Plan struct {
	Bundle Bundle     `json:"bundle,omitzero"`
	Cycle  Correction `json:"cycle,omitzero"`
}

// Spending is one day's traffic: All that was charged, the Model's part of that,
// and what was Free.
type Spending struct {
	Day              Day
	All, Model, Free units.Data
}

// An Account is what the ledger knows. Days must reach back to [Settings.Earliest].
type Account struct {
	Plan
	Days []Spending
	// Held is set aside for downloads that have not been metered yet.
	Held units.Data
}

// Earliest returns the first day that counts toward any budget.
func (s Settings) Earliest(plan Plan, now time.Time) Day {
	start := DayOf(now).CycleStart(s.BillingDay)
	return min(start, cmp.Or(plan.Bundle.Since, start))
}

// Since adds up the days from first to last.
func (a Account) Since(first, last Day) (all, model units.Data) {
	for _, spent := range a.Days {
		if first <= spent.Day && spent.Day <= last {
			all, model = all+spent.All, model+spent.Model
		}
	}
	return all, model
}

// The labels of the budgets.
const (
	Today     = "today"
	ThisMonth = "this month"
	Prepaid   = "the bundle"
)

// A Balance is one budget as it stands.
type Balance struct {
	Label string     `json:"label"`
	Limit units.Data `json:"limit"`
	Used  units.Data `json:"used"`
	// Left is less what is held, and can be negative.
	Left  units.Data `json:"left"`
	Since Day        `json:"since"`
	// Ends is set for a bundle, of which nothing is left once it has Expired.
	Ends    time.Time `json:"ends,omitzero"`
	Expired bool      `json:"expired,omitempty"`
	// Model is the part of Used that model requests took.
	Model units.Data `json:"-"`
}

// A Standing is every budget that is switched on.
type Standing struct {
	Settings
	Balances []Balance
	Held     units.Data
}

// Assess works out the balances at now.
func Assess(s Settings, a Account, now time.Time) Standing {
	today := DayOf(now)
	standing := Standing{Settings: s, Held: a.Held, Balances: []Balance{}}
	add := func(b Balance, correction units.Data) {
		b.Used, b.Model = a.Since(b.Since, today)
		b.Used = max(b.Used+correction, 0)
		if b.Left = b.Limit - b.Used - a.Held; b.Expired {
			b.Left = min(b.Left, 0)
		}
		if b.Limit > 0 {
			standing.Balances = append(standing.Balances, b)
		}
	}
	add(Balance{Label: Today, Limit: s.Daily, Since: today}, 0)
	cycle := today.CycleStart(s.BillingDay)
	if a.Cycle.Since != cycle {
		a.Cycle.Bytes = 0
	}
	add(Balance{Label: ThisMonth, Limit: s.Monthly, Since: cycle}, a.Cycle.Bytes)
	b := a.Bundle
	add(Balance{Label: Prepaid, Limit: b.Size, Since: b.Since, Ends: b.Ends, Expired: !now.Before(b.Ends)}, b.Correction)
	return standing
}

// Tightest returns the budget with the fewest bytes left, which governs.
func (s Standing) Tightest() (Balance, bool) {
	if len(s.Balances) == 0 {
		return Balance{}, false
	}
	return slices.MinFunc(s.Balances, func(a, b Balance) int { return cmp.Compare(a.Left, b.Left) }), true
}

// Spent reports whether nothing is left.
func (s Standing) Spent() bool {
	b, ok := s.Tightest()
	return ok && b.Left <= 0
}

// Low reports whether less than lean_below_pct of the governing budget is left.
func (s Standing) Low() bool {
	b, ok := s.Tightest()
	return ok && 100*float64(max(b.Left, 0)) < s.LeanBelow*float64(b.Limit)
}

// EatenByModel returns a budget of which model requests alone have taken half.
func (s Standing) EatenByModel() (Balance, bool) {
	i := slices.IndexFunc(s.Balances, func(b Balance) bool { return !b.Expired && 2*b.Model >= b.Limit })
	if i < 0 {
		return Balance{}, false
	}
	return s.Balances[i], true
}

// WithBundle returns the plan with a full bundle that starts at now.
func (a Account) WithBundle(size units.Data, days int, now time.Time) Plan {
	today := DayOf(now)
	before, _ := a.Since(today, today)
	a.Bundle = Bundle{Size: size, Since: today, Ends: now.AddDate(0, 0, days).Truncate(time.Second), Correction: -before}
	return a.Plan
}

// WithLeft returns the plan corrected so that just left remains of the bundle,
// or without one of the monthly budget. A bundle grows if it has to.
func (a Account) WithLeft(left units.Data, s Settings, now time.Time) Plan {
	today := DayOf(now)
	if b := &a.Bundle; b.Size > 0 {
		charged, _ := a.Since(b.Since, today)
		b.Size = max(b.Size, left)
		b.Correction = b.Size - left - charged
		return a.Plan
	}
	cycle := today.CycleStart(s.BillingDay)
	charged, _ := a.Since(cycle, today)
	a.Cycle = Correction{cycle, s.Monthly - left - charged}
	return a.Plan
}
