package rules_test

import (
	"strings"
	"testing"

	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/rules/manual"
)

func TestDocsShowTheTables(t *testing.T) {
	rules.WantInDocs(t, "signs", manual.Signs())
	var tables []string
	for _, skill := range manual.Skills {
		tables = append(tables, "### "+skill.Name+"\n\n"+manual.Thresholds(skill.Name))
	}
	rules.WantInDocs(t, "thresholds", strings.Join(tables, "\n"))
}
