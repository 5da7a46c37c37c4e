package rules

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

var (
	visible    = CodesFrom(Visible)
	reportable = CodesFrom(Visible, Label, Told)
	everyCode  = CodesFrom(Visible, Label, Told, Derived)
)

func some(random *rand.Rand, codes []Code) (picked []Code) {
	for random.IntN(3) == 0 {
		picked = append(picked, pick(random, codes))
	}
	return picked
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func anyEvidence(random *rand.Rand) Evidence {
	e := photo(pick(random, Postures), pick(random, Expressions), some(random, visible)...)
	e.Species, e.Mode, e.Tapped = pick(random, AllSpecies), pick(random, modes), some(random, reportable)
	e.Observation.Confidence = pick(random, []float64{0.1, 0.5, 0.9, 0.9, 1})
	e.Meals = []Meal{{Share: pick(random, []float64{0, PartialMeal, 1})}}[:random.IntN(2)]
	if random.IntN(6) == 0 {
		e.Observation = nil
	}
	return e
}

// forAll tries a property on seeded check-ins, each after a history of up to ten days.
func forAll(t *testing.T, name string, holds func(*rand.Rand, Evidence, History) bool) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		for seed := range uint64(50) {
			random := rand.New(rand.NewPCG(seed, 7))
			var h History
			for hours := random.IntN(240); hours > 0; hours -= 1 + random.IntN(12) {
				h.Record(Assess(with(anyEvidence(random), ago(time.Duration(hours)*time.Hour)), h).Reading())
			}
			for range 30 {
				h.WorstInCare = Severity(random.IntN(4))
				if e := anyEvidence(random); !holds(random, e, h) {
					t.Fatalf("seed %d fails for %+v with %+v", seed, e, e.Observation)
				}
			}
		}
	})
}

func orZero(x *float64) float64 { return *cmp.Or(x, new(0.0)) }

// covers reports whether one assessment is at least as alarming as another in every way.
func covers(more, less Assessment) bool {
	for _, f := range less.Findings {
		if !slices.ContainsFunc(more.Findings, func(g Finding) bool { return g.Code == f.Code && g.Severity >= f.Severity && g.Factor >= f.Factor }) {
			return false
		}
	}
	return orZero(more.Score) >= orZero(less.Score) && (more.Warn || !less.Warn) && (more.Push || !less.Push)
}

func TestPropertiesOfAssessments(t *testing.T) {
	forAll(t, "order does not matter", func(random *rand.Rand, e Evidence, h History) bool {
		a := Assess(e, h)
		h.Readings, h.Days = shuffled(random, h.Readings), shuffled(random, h.Days)
		b := Assess(with(e, func(e *Evidence) {
			if e.Tapped = shuffled(random, e.Tapped); e.Observation != nil {
				e.Observation.Signs = shuffled(random, e.Observation.Signs)
			}
		}), h)
		return covers(a, b) && covers(b, a) && reflect.DeepEqual(a.Inputs.Past, b.Inputs.Past) && show(a.HealthDrop) == show(b.HealthDrop)
	})
	forAll(t, "another sign never calms", func(random *rand.Rand, e Evidence, h History) bool {
		return covers(Assess(with(e, func(e *Evidence) {
			if e.Observation != nil && random.IntN(2) == 0 {
				e.Observation.Signs = append(e.Observation.Signs, pick(random, visible))
			} else {
				e.Tapped = append(e.Tapped, pick(random, reportable))
			}
		}), h), Assess(e, h))
	})
	forAll(t, "a model's addition removes nothing", func(random *rand.Rand, e Evidence, h History) bool {
		return covers(Assess(with(e, inferring(pick(random, everyCode)), inferring(pick(random, append(e.Tapped, "nonsense")))), h), Assess(e, h))
	})
	forAll(t, "care is never laxer", func(_ *rand.Rand, e Evidence, h History) bool {
		e.Mode = Owner
		return covers(Assess(with(e, inCare), h), Assess(e, h))
	})
	forAll(t, "blur never alarms", func(_ *rand.Rand, e Evidence, h History) bool {
		return e.Observation == nil || covers(Assess(e, h), Assess(with(e, blurry), h))
	})
	forAll(t, "muting never hides a critical sign", func(_ *rand.Rand, e Evidence, h History) bool {
		a := Assess(e, h)
		critical := slices.DeleteFunc(a.Findings, func(f Finding) bool { return f.Severity < Critical })
		muted := Assess(with(e, muting(everyCode...)), h)
		return slices.Equal(muted.Findings, critical) && muted.Push == slices.Contains(a.PushReasons, BecauseCritical)
	})
	forAll(t, "dismissing everything leaves nothing", func(_ *rand.Rand, e Evidence, h History) bool {
		a := Assess(with(e, dismissing(everyCode...)), h)
		return orZero(a.Score) == 0 && !a.Push && a.Reading().Codes == nil
	})
	forAll(t, "a push is due at first and never twice", func(_ *rand.Rand, e Evidence, h History) bool {
		a := Assess(e, h)
		var pushed []Pushed
		for _, f := range a.Findings {
			pushed = append(pushed, Pushed{Finding: f, At: noon, SameCheckIn: true})
		}
		return a.Due(nil, noon) == a.Push && !a.Due(pushed, noon.Add(24*time.Hour))
	})
}

func TestPropertiesOfDays(t *testing.T) {
	forAll(t, "scores stay in range", func(_ *rand.Rand, e Evidence, h History) bool {
		a := Assess(e, h)
		readings := append(slices.Clip(h.Readings), a.Reading())
		d := Summarize(today, readings, a.Inputs.Past.Baseline)
		happiness, energy := Mood(readings)
		return !slices.ContainsFunc([]*float64{a.Score, d.Health, d.Happiness, d.Anomaly, d.Energy, d.Feeding, d.Activity, happiness, energy},
			func(x *float64) bool { return x != nil && !(*x >= 0 && *x <= 1 && Round(*x) == *x) })
	})
	forAll(t, "order does not matter", func(random *rand.Rand, e Evidence, h History) bool {
		mixed := shuffled(random, h.Readings)
		happiness, _ := Mood(h.Readings)
		again, _ := Mood(mixed)
		return show(happiness) == show(again) && reflect.DeepEqual(Summarize(today, h.Readings, nil), Summarize(today, mixed, nil)) &&
			reflect.DeepEqual(ReviewDay(h.Days, today, h.Since, e.Mode), ReviewDay(shuffled(random, h.Days), today, h.Since, e.Mode))
	})
	forAll(t, "a worrying report never raises health", func(random *rand.Rand, _ Evidence, h History) bool {
		report := Assess(tapped(pick(random, reportable)), h).Reading()
		return orZero(Summarize(today, append(slices.Clip(h.Readings), report), nil).Health) <= orZero(Summarize(today, h.Readings, nil).Health)
	})
}
