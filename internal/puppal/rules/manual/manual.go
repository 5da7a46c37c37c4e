// Package manual renders the rules' numbers as Markdown tables, so that the docs
// and the skill files cannot drift from the code.
package manual

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal/rules"
)

// Thresholds returns the table of one of [Skills], by name. It panics at any
// other name, as that is a mistake in the program.
func Thresholds(skill string) string {
	i := slices.IndexFunc(Skills, func(s Skill) bool { return s.Name == skill })
	if i < 0 {
		panic("manual: there is no skill " + skill)
	}
	t := newTable("Threshold", "Value", "Meaning")
	for _, threshold := range Skills[i].Thresholds {
		t.row("`"+threshold.Name+"`", spell(threshold.Value), threshold.Meaning)
	}
	return t.String()
}

func spell(value any) string {
	switch v := value.(type) {
	case float64:
		return fmt.Sprint(rules.Round(v))
	case time.Duration:
		if v%time.Hour == 0 {
			return fmt.Sprint(v.Hours(), " h")
		}
		return fmt.Sprint(v.Minutes(), " min")
	}
	return fmt.Sprint(value)
}

// Signs returns the C7 table with its key, then the values of the labels. It has no headings.
func Signs() string {
	return strings.Join([]string{
		signTable(),
		signKey,
		labelTable("Posture", "Energy", rules.Postures, rules.Posture.Energy),
		labelTable("Expression", "Happiness", rules.Expressions, rules.Expression.Happiness),
	}, "\n")
}

const signKey = "† a posture or an expression; ‡ only a person can report it; § derived from earlier readings.\n" +
	"The others are a photo's `signs`. A note can report any sign that is not derived.\n"

var marks = map[rules.Origin]string{rules.Label: "†", rules.Told: "‡", rules.Derived: "§"}

func signTable() string {
	severities := []rules.Severity{rules.Low, rules.Medium, rules.High, rules.Critical}
	heads := []string{"Group"}
	for _, severity := range severities {
		heads = append(heads, fmt.Sprintf("%s (%s)", severity, spell(severity.Weight())))
	}
	var groups []string
	for _, sign := range rules.Signs {
		groups = append(groups, sign.Group)
	}
	t := newTable(heads...)
	for _, group := range slices.Compact(groups) {
		cells := []string{group}
		for _, severity := range severities {
			cells = append(cells, signCell(group, severity))
		}
		t.row(cells...)
	}
	return t.String()
}

func signCell(group string, severity rules.Severity) string {
	var entries []string
	for _, sign := range rules.Signs {
		species := slices.DeleteFunc(slices.Clone(rules.AllSpecies), func(s rules.Species) bool {
			own := sign.Code.In(s)
			return own.Code != sign.Code || own.Group != group || own.Severity != severity
		})
		entry := "`" + string(sign.Code) + "`" + marks[sign.Origin]
		switch len(species) {
		case 0:
			continue
		case 1:
			entry += " (" + string(species[0]) + ")"
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, ", ")
}

// labelTable has one row for each value, and the labels without one last.
func labelTable[L ~string](kind, measure string, labels []L, value func(L) *float64) string {
	const none = "none"
	var values []string
	names := map[string][]string{}
	for _, label := range labels {
		text := none
		if v := value(label); v != nil {
			text = spell(*v)
		}
		if text != none && names[text] == nil {
			values = append(values, text)
		}
		names[text] = append(names[text], "`"+string(label)+"`")
	}
	t := newTable(kind, measure)
	for _, text := range append(values, none) {
		t.row(strings.Join(names[text], ", "), text)
	}
	return t.String()
}

type table struct{ strings.Builder }

func newTable(heads ...string) *table {
	t := &table{}
	t.row(heads...)
	t.WriteString(strings.Repeat("|---", len(heads)) + "|\n")
	return t
}

func (t *table) row(cells ...string) { t.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
