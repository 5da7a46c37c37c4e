package poetry

import (
	"fmt"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/python/pep"
)

// A constraint is Poetry's way to bound a version: any of several sets of specifiers.
type constraint []pep.Specifiers

// parseConstraint reads "^1.2", "~1.2", "1.2.*", "*", "1.2.3", ">=1 <2" and "^1 || ^2".
func parseConstraint(text string) (constraint, error) {
	var c constraint
	for alternative := range strings.SplitSeq(strings.ReplaceAll(text, "||", "|"), "|") {
		var clauses []string
		operator := ""
		for field := range strings.FieldsSeq(strings.ReplaceAll(alternative, ",", " ")) {
			version := strings.TrimLeft(field, "^~<>=!")
			if operator += field[:len(field)-len(version)]; version != "" {
				clauses, operator = append(clauses, clause(operator, version)), ""
			}
		}
		specifiers, err := pep.ParseSpecifiers(strings.Join(clauses, ",") + "," + operator)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a version constraint such as ^1.2", text)
		}
		c = append(c, specifiers)
	}
	return c, nil
}

// clause returns one of Poetry's clauses as PEP 440 writes it.
func clause(operator, text string) string {
	version, _ := pep.ParseVersion(text) // the result is parsed again
	release := text[:len(text)-len(strings.TrimLeft(text, "v0123456789."))]
	given := strings.Count(strings.TrimSuffix(release, "."), ".") + 1
	switch operator {
	case "^": // the first number that is not zero stays
		fixed := 1
		for fixed < min(given, 3) && version.Segment(fixed-1) == 0 {
			fixed++
		}
		return keeping(text, version, fixed)
	case "~":
		return keeping(text, version, min(given, 2))
	case "", "=":
		if text == "*" {
			return ""
		}
		return "==" + text
	}
	return operator + text
}

// keeping allows a version and the later ones that share its first numbers.
func keeping(text string, version pep.Version, numbers int) string {
	clauses := []byte(">=" + text + ",==")
	for i := range numbers {
		clauses = fmt.Append(clauses, version.Segment(i), ".")
	}
	return string(clauses) + "*"
}

func (c constraint) allows(version pep.Version) bool {
	return slices.ContainsFunc(c, func(s pep.Specifiers) bool { return s.Contains(version) })
}

// around returns the alternative that allows a version, or else the last, which is usually the newest.
func (c constraint) around(version pep.Version) pep.Specifiers {
	for _, specifiers := range c {
		if !version.IsZero() && specifiers.Contains(version) {
			return specifiers
		}
	}
	return c[len(c)-1]
}
