package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"satchel/internal/puppal/rules/notes"
	"satchel/internal/testenv"
)

const today Date = "2026-03-10"

var noon = today.At("12:00", time.UTC)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// photo returns a trusted photo of a dog, taken by its owner at noon.
func photo(posture Posture, face Expression, signs ...Code) Evidence {
	o := Witnessed()
	o.Posture, o.Expression, o.Signs = posture, face, signs
	return Evidence{Species: Dog, At: noon, Observation: &o}
}

func showing(signs ...Code) Evidence { return photo(Standing, Neutral, signs...) }

func tapped(signs ...Code) Evidence { return Evidence{Species: Dog, At: noon, Tapped: signs} }

type change func(*Evidence)

func with(e Evidence, changes ...change) Evidence {
	if e.Observation != nil {
		e.Observation = new(*e.Observation)
	}
	for _, change := range changes {
		change(&e)
	}
	return e
}

func inCare(e *Evidence) { e.Mode = Care }
func ofCat(e *Evidence)  { e.Species = Cat }
func blurry(e *Evidence) { e.Observation.Quality = Blurry }

func confidence(c float64) change     { return func(e *Evidence) { e.Observation.Confidence = c } }
func ago(d time.Duration) change      { return func(e *Evidence) { e.At = e.At.Add(-d) } }
func muting(codes ...Code) change     { return func(e *Evidence) { e.Muted = codes } }
func dismissing(codes ...Code) change { return func(e *Evidence) { e.Dismissed = codes } }
func noting(note string) change       { return func(e *Evidence) { e.Note = note } }

func inferring(code Code) change {
	return func(e *Evidence) { e.Inferred = append(slices.Clip(e.Inferred), Quote{Code: code}) }
}

// after returns the history that some check-ins leave.
func after(checkIns ...Evidence) (h History) {
	for _, e := range checkIns {
		a := Assess(e, h)
		h.Record(a.Reading())
		h.WorstInCare = max(h.WorstInCare, a.Severity)
	}
	return h
}

func usually(happiness float64) History {
	return History{Usual: &Baseline{Happiness: &happiness}}
}

// show writes a value for comparison, and a number that was not measured as "nil".
func show(v any) string {
	if number, ok := v.(*float64); ok {
		if number == nil {
			return "nil"
		}
		v = *number
	}
	return fmt.Sprint(v)
}

func check(t *testing.T, what string, got, want any) {
	t.Helper()
	if show(got) != show(want) {
		t.Errorf("%s: got %s, want %s", what, show(got), show(want))
	}
}

// gist writes an assessment as its score, its findings (with ? if unconfirmed) and its verdicts.
func gist(a Assessment) string {
	words := []string{show(a.Score)}
	for _, f := range a.Findings {
		words = append(words, string(f.Code)+map[bool]string{true: "?"}[f.Unconfirmed])
	}
	for i, holds := range []bool{a.Retake, a.Warn, a.Push} {
		if holds {
			words = append(words, []string{"RETAKE", "WARN", "PUSH"}[i])
		}
	}
	return strings.Join(words, " ")
}

func TestRound(t *testing.T) {
	for x, want := range map[float64]float64{0.00005: 0.0001, 0.000049: 0, 0.42245: 0.4225, 1.00005: 1.0001, -0.00001: 0, -0.12346: -0.1235} {
		check(t, fmt.Sprint(x), Round(x), want)
	}
}

func TestTheTableHasEveryCodeThatANoteCanGive(t *testing.T) {
	for _, code := range notes.Codes() {
		if sign := Code(code).Sign(); sign.Severity == None || sign.Origin == Derived {
			t.Errorf("a note can give %s, whose row is %+v", code, sign)
		}
	}
}

var docs sync.Mutex

// WantInDocs checks one of the generated parts of the manual.
func WantInDocs(t *testing.T, part, text string) {
	t.Helper()
	const name = "docs/puppal/rules.md"
	docs.Lock()
	defer docs.Unlock()
	start, end := "<!-- generated: "+part+" -->\n", "<!-- end -->\n"
	head, rest, _ := strings.Cut(string(testenv.Read(t, testenv.Repo(name))), start)
	_, tail, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s has no part %q", name, part)
	}
	testenv.Golden(t, name, []byte(head+start+"\n"+text+"\n"+end+tail))
}
