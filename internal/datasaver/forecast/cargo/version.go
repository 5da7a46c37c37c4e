package cargo

import (
	"fmt"
	"strings"

	"golang.org/x/mod/semver"
)

// A requirement is the comparators that a version must all satisfy ("Version requirement syntax").
type requirement []comparator

type comparator struct {
	operator string
	version  string // with a leading v, and perhaps without its patch or minor number
	parts    int    // how many of the three numbers are given
}

func parseRequirement(text string) (requirement, error) {
	var req requirement
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		version := strings.TrimLeft(part, "=<>~^")
		operator := part[:len(part)-len(version)]
		version, _, _ = strings.Cut(strings.TrimSpace(version), "+")
		if wild := strings.IndexAny(version, "*xX"); wild >= 0 && !strings.Contains(version, "-") {
			version = strings.TrimSuffix(version[:wild], ".")
			if operator == "" {
				operator = "="
			}
		}
		if version == "" {
			continue
		}
		numbers, _, _ := strings.Cut(version, "-")
		c := comparator{operator, "v" + version, strings.Count(numbers, ".") + 1}
		if !semver.IsValid(c.version) || len(operator) > 1 && operator != ">=" && operator != "<=" {
			return nil, fmt.Errorf("%.40q is no version requirement", text)
		}
		req = append(req, c)
	}
	return req, nil
}

// allows takes a pre-release only if a comparator names one of the same release.
func (req requirement) allows(version string) bool {
	v := semver.Canonical("v" + version)
	eligible := semver.Prerelease(v) == ""
	for _, c := range req {
		if !c.allows(v) {
			return false
		}
		eligible = eligible || semver.Prerelease(c.version) != "" && leading(c.version, 3) == leading(v, 3)
	}
	return eligible && v != ""
}

func (c comparator) allows(v string) bool {
	order := semver.Compare(v, c.version)
	if c.parts < 3 {
		order = semver.Compare(leading(v, c.parts), c.version)
	}
	fixed := min(c.parts, significant(c.version))
	switch c.operator {
	case "=":
		return order == 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case "~":
		fixed = min(c.parts, 2)
	}
	return order >= 0 && leading(v, fixed) == leading(c.version, fixed)
}

// leading returns a version's first one, two or three numbers.
func leading(v string, parts int) string {
	switch parts {
	case 1:
		return semver.Major(v)
	case 2:
		return semver.MajorMinor(v)
	}
	return strings.TrimSuffix(semver.Canonical(v), semver.Prerelease(v))
}

// significant returns how many numbers compatible versions share: up to the first that is not zero.
func significant(v string) int {
	switch {
	case semver.Major(v) != "v0":
		return 1
	case semver.MajorMinor(v) != "v0.0":
		return 2
	}
	return 3
}

// series names the versions that are compatible with one. A build has one version of each series.
func series(version string) string { return leading("v"+version, significant("v"+version)) }

func compareVersions(a, b string) int { return semver.Compare("v"+a, "v"+b) }
