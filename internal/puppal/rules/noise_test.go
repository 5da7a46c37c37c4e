package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var (
	lookAlikeNoise = noise{prayer: 0.03, collapsed: 0.01, mild: 0.01, lookAlike: 0.001}
	modes          = []Mode{Owner, Care}
	monthlyTarget  = map[Mode]float64{Owner: 1, Care: 4}
)

// falsePushes returns how many pushes a healthy pet gets in thirty days, and how many of them are critical.
func falsePushes(t *testing.T, pets int, species Species, mode Mode, n noise) (all, critical float64) {
	zone := zone(t, "America/New_York")
	for seed := range pets {
		l := newLife(seed, species, mode, n, zone)
		for range 30 {
			for _, severity := range l.day(healthy[species]) {
				if all++; severity == Critical {
					critical++
				}
			}
		}
	}
	return all / float64(pets), critical / float64(pets)
}

func TestHealthyPetsAreRarelyPushed(t *testing.T) {
	t.Parallel()
	var table strings.Builder
	table.WriteString("| Noise | Pets | Dog | Cat | Dog in care | Cat in care |\n|---|---|---|---|---|---|\n")
	for _, row := range []struct {
		name string
		pets int
		noise
	}{
		{"Look-alikes", 300, lookAlikeNoise},
		{"Every sign, quiet", 100, noise{anyPosture: 0.01, mild: 0.001, lookAlike: 0.001, other: 0.001}},
		{"Look-alikes, noisy", 30, noise{prayer: 0.03, collapsed: 0.03, mild: 0.02, lookAlike: 0.02}},
		{"Every sign, noisy", 30, noise{anyPosture: 0.03, mild: 0.02, lookAlike: 0.02, other: 0.02}},
	} {
		fmt.Fprintf(&table, "| %s | %d |", row.name, row.pets)
		for _, mode := range modes {
			for _, species := range AllSpecies {
				all, critical := falsePushes(t, row.pets, species, mode, row.noise)
				fmt.Fprintf(&table, " %.2f (%.2f) |", all, critical)
				if row.noise == lookAlikeNoise && all > monthlyTarget[mode] {
					t.Errorf("a healthy %s in %s mode gets %.2f pushes a month, want at most %v", species, mode, all, monthlyTarget[mode])
				}
			}
		}
		table.WriteString("\n")
	}
	WantInDocs(t, "false pushes", table.String())
}

// illnesses returns how each one looks, from the first photo of its first day.
func illnesses(species Species) []illness {
	well := healthy[species]
	return []illness{
		{"Stomach upset", 90, habit{postures: []Posture{Lying, Lying, Hunched, Standing}, expressions: []Expression{Dull, Dull, Pained}, sign: "vomit", shows: 0.5}},
		{"Belly pain", 90, habit{postures: []Posture{Hunched, Hunched, Prayer, Lying}, expressions: []Expression{Pained, Pained, Anxious}}},
		{"Laboured breathing", 90, habit{postures: []Posture{Sitting, Lying}, expressions: []Expression{Anxious, Alert}, sign: "breathing", shows: 0.7}},
		{"Blocked bladder", 90, habit{postures: []Posture{Hunched, Standing}, expressions: []Expression{Anxious, Pained}, sign: Straining, shows: 0.5}},
		{"Wound, in good spirits", 90, habit{postures: well.postures, expressions: well.expressions, sign: "wound", shows: 0.7}},
		{"Painful leg", 90, habit{postures: []Posture{Standing, Lying}, expressions: []Expression{Pained, Dull}, sign: "limb_lifted", shows: 0.5}},
		{"Off its food", 90, habit{postures: well.postures, expressions: well.expressions, refuses: true}},
		// Its only sign is a dull face, and sleep and blur can leave a day with just one of those.
		{"Listless", 70, habit{postures: []Posture{Lying, Lying, Sitting, Sleeping}, expressions: []Expression{Dull}}},
	}
}

type illness struct {
	name     string
	firstDay int // the least percentage to be caught on it
	habit
}

// caught returns the percentage of pets that have had a push by the end of the
// first day of each illness, and by the end of the second.
func caught(t *testing.T, species Species, mode Mode) [][2]int {
	const pets, healthyDays = 100, 8
	zone, counts := zone(t, "America/New_York"), make([][2]int, len(illnesses(species)))
	for seed := range pets {
		well := newLife(seed, species, mode, lookAlikeNoise, zone)
		for range healthyDays {
			well.day(healthy[species])
		}
		for i, illness := range illnesses(species) {
			l := *well
			l.history.Days, l.history.Readings, l.pushed = slices.Clone(l.history.Days), slices.Clone(l.history.Readings), slices.Clone(l.pushed)
			for day, pushes := 0, 0; day < 2; day++ {
				if pushes += len(l.day(illness.habit)); pushes > 0 {
					counts[i][day]++
				}
			}
		}
	}
	return counts
}

func TestSickPetsAreCaughtWithinADay(t *testing.T) {
	t.Parallel()
	var rows []string
	for _, illness := range illnesses(Dog) {
		rows = append(rows, "| "+illness.name+" |")
	}
	for _, mode := range modes {
		for _, species := range AllSpecies {
			for i, percent := range caught(t, species, mode) {
				rows[i] += fmt.Sprintf(" %d (%d) |", percent[0], percent[1])
				if illness := illnesses(species)[i]; percent[0] < illness.firstDay || percent[1] < 90 {
					t.Errorf("%s in a %s in %s mode: caught in %d%% on the first day and %d%% by the second, want %d%% and 90%%",
						illness.name, species, mode, percent[0], percent[1], illness.firstDay)
				}
			}
		}
	}
	WantInDocs(t, "illnesses",
		"| Illness | Dog | Cat | Dog in care | Cat in care |\n|---|---|---|---|---|\n"+strings.Join(rows, "\n")+"\n")
}
