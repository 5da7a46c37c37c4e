package notes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A sample is a model-labelled note from testdata.
type sample struct {
	species, note string
	codes         []string // none for a harmless note
}

func samples(t testing.TB, glob string) []sample {
	t.Helper()
	names, err := filepath.Glob(filepath.Join("testdata", glob))
	if err != nil || len(names) == 0 {
		t.Fatalf("no corpus matches %s: %v", glob, err)
	}
	var all []sample
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			fields := strings.SplitN(line, " | ", 3)
			if len(fields) != 3 {
				t.Fatalf("%s: %q is not species | codes | note", name, line)
			}
			all = append(all, sample{fields[0], fields[2], strings.Fields(strings.Trim(fields[1], "-"))})
		}
	}
	return all
}

func codesOf(note, species string) []string {
	var codes []string
	for _, sign := range Signs(note, species) {
		codes = append(codes, sign.Code)
	}
	return codes
}

func TestCorpora(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob("testdata/*.txt")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			var worrying, harmless, missed, miscoded, falseAlarms int
			for _, s := range samples(t, filepath.Base(name)) {
				got := codesOf(s.note, s.species)
				if len(s.codes) == 0 {
					if harmless++; len(got) > 0 {
						falseAlarms++
						t.Errorf("false alarm: %s: %v", s.note, Signs(s.note, s.species))
					}
					continue
				}
				switch worrying++; {
				case len(got) == 0:
					missed++
					t.Errorf("missed: %s: want %v", s.note, s.codes)
				case slices.ContainsFunc(s.codes, func(code string) bool { return !slices.Contains(got, code) }):
					miscoded++
					t.Errorf("lacks a code: %s: got %v, want %v", s.note, got, s.codes)
				}
			}
			t.Logf("of %d worrying notes %d were missed and %d lacked a code; of %d harmless ones %d alarmed",
				worrying, missed, miscoded, harmless, falseAlarms)
		})
	}
}

func TestTheStatedLimitHolds(t *testing.T) {
	t.Parallel()
	implied := samples(t, "unsolved/implied.txt")
	total := len(implied)
	missed := slices.DeleteFunc(implied, func(s sample) bool { return Signs(s.note, s.species) != nil })
	readme, err := os.ReadFile("vocabulary/README.md")
	if figure := fmt.Sprintf("| %d of %d |", len(missed), total); err != nil || !strings.Contains(string(readme), figure) {
		t.Errorf("the README does not say %q: %v", figure, err)
	}
}
