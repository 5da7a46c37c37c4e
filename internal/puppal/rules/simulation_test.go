package rules

import (
	"math/rand/v2"
	"slices"
	"time"
)

// A habit is how a pet truly looks. A label is listed once for each share of the photos that it has.
type habit struct {
	postures    []Posture
	expressions []Expression
	sign        Code    // of an illness
	shows       float64 // the share of photos in which the model sees that sign
	refuses     bool    // every meal
}

func shares[L any](labels []L, counts ...int) (all []L) {
	for i, n := range counts {
		all = append(all, slices.Repeat(labels[i:i+1], n)...)
	}
	return all
}

var (
	wellPostures = []Posture{Running, Playing, Walking, Standing, Sitting, Lying, Sleeping}
	wellFaces    = []Expression{Happy, Relaxed, Alert, Neutral}
	healthy      = map[Species]habit{
		Dog: {postures: shares(wellPostures, 1, 3, 3, 3, 4, 3, 3), expressions: shares(wellFaces, 4, 3, 2, 1)},
		Cat: {postures: shares(wellPostures, 0, 2, 2, 2, 4, 4, 6), expressions: shares(wellFaces, 1, 5, 2, 2)},
	}
)

// A noise is how a vision model errs. Each error is independent of every other.
type noise struct {
	// prayer is the share of playing photos taken for it, and collapsed that of sleeping ones.
	prayer, collapsed float64
	// anyPosture is the share of all photos taken for one of the two.
	anyPosture float64
	// The share of photos that show each false sign: the low and medium ones, the
	// worse ones that something harmless resembles, and the other worse ones.
	mild, lookAlike, other float64
}

const (
	wrongExpressions = 0.08
	blurryPhotos     = 0.2
)

var lookAlikes = []Code{CatOpenMouth, "vomit", "wound"} // a yawn, a stain, a marking

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// photograph returns what the model makes of a pet.
func (n noise) photograph(random *rand.Rand, species Species, pet habit) *Observation {
	happens := func(share float64) bool { return random.Float64() < share }
	o := Witnessed()
	o.Posture, o.Expression, o.Confidence = pick(random, pet.postures), pick(random, pet.expressions), 0.9
	if happens(wrongExpressions) {
		for truth := o.Expression; o.Expression == truth || o.Expression == Unknown; {
			o.Expression = pick(random, Expressions)
		}
	}
	switch {
	case o.Posture == Playing && happens(n.prayer):
		o.Posture = Prayer
	case o.Posture == Sleeping && happens(n.collapsed):
		o.Posture = Collapsed
	case happens(n.anyPosture):
		o.Posture = pick(random, []Posture{Prayer, Collapsed})
	}
	for _, sign := range visibleIn[species] {
		share := n.other
		switch {
		case sign.Code == pet.sign:
			share = pet.shows
		case sign.Severity < High:
			share = n.mild
		case slices.Contains(lookAlikes, sign.Code):
			share = n.lookAlike
		}
		if happens(share) {
			o.Signs = append(o.Signs, sign.Code)
		}
	}
	if happens(blurryPhotos) {
		o.Quality = Blurry
	}
	return &o
}

var visibleIn = func() map[Species][]Sign {
	signs := map[Species][]Sign{}
	for _, species := range AllSpecies {
		for _, code := range CodesFrom(Visible) {
			if sign := code.In(species); sign.Code == code {
				signs[species] = append(signs[species], sign)
			}
		}
	}
	return signs
}()

// A life is one pet's days under the rules. Its owner never mutes or dismisses anything.
type life struct {
	species Species
	mode    Mode
	noise   noise
	random  *rand.Rand
	date    Date
	history History
	pushed  []Pushed
}

// newLife starts on 1 March, so that a month takes in the change to daylight saving.
func newLife(seed int, species Species, mode Mode, n noise, zone *time.Location) *life {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(species[0])))
	return &life{species: species, mode: mode, noise: n, random: random, date: "2026-03-01", history: History{Zone: zone}}
}

// day lives one day of three or four photos, two logged meals and the review,
// and returns the severity of each push.
func (l *life) day(pet habit) (pushes []Severity) {
	clocks := pick(l.random, [][]Clock{{"08:00", "13:00", "19:00"}, {"08:00", "12:00", "16:00", "19:00"}})
	for i, clock := range clocks {
		e := Evidence{Species: l.species, Mode: l.mode, At: l.date.At(clock, l.history.Zone)}
		e.Observation = l.noise.photograph(l.random, l.species, pet)
		if i == 0 || i == len(clocks)-1 {
			e.Meals = []Meal{{Due: e.At, Share: pick(l.random, shares([]float64{1, PartialMeal}, 9, 1))}}
			if pet.refuses {
				e.Meals[0].Share = 0
			}
		}
		a := Assess(e, l.history)
		if a.Due(l.pushed, e.At) {
			pushes = append(pushes, a.Severity)
			for _, finding := range a.Findings {
				l.pushed = append(l.pushed, Pushed{Finding: finding, At: e.At})
			}
		}
		l.history.Record(a.Reading())
		l.history.WorstInCare = max(l.history.WorstInCare, a.Severity)
	}
	if review := ReviewDay(l.history.Days, l.date, l.history.Since, l.mode); review.Push {
		pushes = append(pushes, review.Alerts[0].Severity)
	}
	l.date = l.date.Add(1)
	return pushes
}
