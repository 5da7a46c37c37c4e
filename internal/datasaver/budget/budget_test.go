package budget

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"satchel/internal/units"
)

const mb = units.MB

var (
	usual = Settings{Daily: 500 * mb, AskAbove: Threshold(50 * mb), Mode: Asking, LeanBelow: 25, BillingDay: 1}
	noon  = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
)

func zone(t *testing.T, name string) *time.Location {
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func tightest(s Settings, a Account, now time.Time) Balance {
	b, _ := Assess(s, a, now).Tightest()
	return b
}

func TestCyclesStartOnTheBillingDayOrTheMonthsLast(t *testing.T) {
	for _, c := range []struct {
		today, want Day
		billingDay  int
	}{
		{"2026-03-01", "2026-03-01", 1},
		{"2026-01-14", "2025-12-15", 15},
		{"2026-01-15", "2026-01-15", 15},
		{"2026-02-27", "2026-01-31", 31},
		{"2026-02-28", "2026-02-28", 31},
		{"2026-03-30", "2026-02-28", 31},
		{"2026-03-31", "2026-03-31", 31},
		{"2028-02-28", "2028-01-30", 30},
		{"2028-02-29", "2028-02-29", 30},
		{"2028-03-01", "2028-02-28", 28},
	} {
		if got := c.today.CycleStart(c.billingDay); got != c.want {
			t.Errorf("on %s the cycle of day %d began on %s, want %s", c.today, c.billingDay, got, c.want)
		}
	}
}

// Santiago skips its midnight, and Lord Howe moves by half an hour.
func TestEveryHourOfAYearFallsInItsDayAndCycle(t *testing.T) {
	for _, name := range []string{"America/New_York", "America/Santiago", "Australia/Lord_Howe"} {
		start := time.Date(2028, 1, 1, 0, 0, 0, 0, zone(t, name))
		days, cycles := []Day{DayOf(start)}, map[Day]bool{}
		for now := start; now.Year() == 2028; now = now.Add(time.Hour) {
			today, last := DayOf(now), days[len(days)-1]
			if cycles[today.CycleStart(31)] = true; today == last {
				continue
			}
			if days = append(days, today); today != last.Add(1) {
				t.Fatalf("in %s, %s follows %s", name, today, last)
			}
		}
		if len(days) != 366 || len(cycles) != 13 {
			t.Errorf("%s has %d days and %d cycles", name, len(days), len(cycles))
		}
	}
}

func TestTheDayStartsAgainAtLocalMidnight(t *testing.T) {
	s, a := usual, Account{Days: []Spending{{Day: "2026-02-28", All: 900 * mb}, {Day: "2026-03-08", All: 400 * mb}}}
	s.Monthly = 850 * mb
	midnight := time.Date(2026, 3, 9, 0, 0, 0, 0, zone(t, "America/New_York")) // after a day of 23 hours
	if got := tightest(s, a, midnight.Add(-time.Second)); got.Label != Today || got.Left != 100*mb {
		t.Errorf("before midnight: %+v", got)
	}
	if got := tightest(s, a, midnight); got.Label != ThisMonth || got.Left != 450*mb {
		t.Errorf("at midnight: %+v", got)
	}
}

func TestABundleCountsFromItsPurchaseToItsEnd(t *testing.T) {
	s := Settings{BillingDay: 1}
	bought := time.Date(2026, 2, 20, 15, 0, 0, 0, zone(t, "America/New_York"))
	a := Account{Days: []Spending{{Day: "2026-02-20", All: 300 * mb}}}
	a.Plan = a.WithBundle(1000*mb, 30, bought)
	a.Days = []Spending{{Day: "2026-02-20", All: 350 * mb}, {Day: "2026-03-02", All: 50 * mb}}
	if got := tightest(s, a, noon); got.Left != 900*mb || s.Earliest(a.Plan, noon) != "2026-02-20" {
		t.Errorf("got %+v", got)
	}
	for _, left := range []units.Data{200 * mb, 3000 * mb, 0, 700 * mb} {
		if a.Plan = a.WithLeft(left, s, noon); tightest(s, a, noon).Left != left {
			t.Errorf("corrected to %v: %+v", left, tightest(s, a, noon))
		}
	}
	ends := time.Date(2026, 3, 22, 15, 0, 0, 0, bought.Location())
	if Assess(s, a, ends.Add(-time.Second)).Spent() || !Assess(s, a, ends).Spent() {
		t.Errorf("it ends at %v, want %v", a.Bundle.Ends, ends)
	}
}

func TestACorrectionLastsForItsCycle(t *testing.T) {
	s, a := Settings{Monthly: 1000 * mb, BillingDay: 15}, Account{Days: []Spending{{Day: "2026-02-15", All: 100 * mb}}}
	a.Plan = a.WithLeft(300*mb, s, noon)
	if now, next := tightest(s, a, noon), tightest(s, a, noon.AddDate(0, 0, 5)); now.Left != 300*mb || next.Left != 1000*mb {
		t.Errorf("got %+v, then %+v", now, next)
	}
}

func TestJudge(t *testing.T) {
	unknown, model := Demand{Unbounded: true}, Demand{Unbounded: true, OftenLarge: true}
	for _, c := range []struct {
		used, held units.Data
		demand     Demand
		want       Reason
	}{
		{0, 0, Demand{Bytes: 50 * mb}, Fine},
		{0, 0, Demand{Bytes: 50*mb + 1}, Large},
		{0, 0, Demand{Bytes: 500 * mb}, Large},
		{0, 0, Demand{Bytes: 500*mb + 1}, OverBudget},
		{400 * mb, 90 * mb, Demand{Bytes: 11 * mb}, OverBudget},
		{0, 0, unknown, Fine},
		{0, 0, model, Unsure},
		{375 * mb, 0, unknown, Fine},
		{375*mb + 1, 0, unknown, Unsure},
		{500 * mb, 0, unknown, OverBudget},
		{600 * mb, 0, Demand{Bytes: 1}, OverBudget},
		{600 * mb, 0, Demand{}, Fine},
	} {
		if got := Assess(usual, Account{Held: c.held, Days: []Spending{{Day: DayOf(noon), All: c.used}}}, noon).Judge(c.demand); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if got := Assess(Settings{BillingDay: 1, LeanBelow: 25}, Account{}, noon); got.Judge(Demand{Bytes: 1}) != Large || got.Judge(unknown) != Fine {
		t.Error("without a budget, ask_above_mb 0 must ask about every size and nothing else")
	}
}

func TestSettingsThatDoNotLoosenLetNothingMoreThrough(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	size := func() units.Data { return units.Data(random.IntN(4)) * 100 * mb }
	settings := func() Settings {
		return Settings{Daily: size(), Monthly: size(), AskAbove: Threshold(size()), Mode: []Mode{Asking, Enforcing, Observing}[random.IntN(3)], BillingDay: 1}
	}
	strictness, compared := map[Action]int{Pass: 0, Ask: 1, Block: 2}, 0
	for range 20_000 {
		old, next := settings(), settings()
		if next.Loosens(old) {
			continue
		}
		compared++
		a, d := Account{Days: []Spending{{Day: DayOf(noon), All: size()}}}, Demand{Bytes: size(), Unbounded: random.IntN(2) == 0}
		if strictness[next.Mode.Act(Assess(next, a, noon).Judge(d))] < strictness[old.Mode.Act(Assess(old, a, noon).Judge(d))] {
			t.Fatalf("%+v lets %+v through more easily than %+v", next, d, old)
		}
	}
	if compared < 1000 {
		t.Errorf("only %d pairs were compared", compared)
	}
}
