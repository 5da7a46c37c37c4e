package semver

import (
	"slices"
	"strings"
)

// A Range is a choice among sets of bounds: "^1.2 || >=3.0.0 <3.4".
type Range struct{ alternatives [][]bound }

// A bound admits the versions on some sides of one.
type bound struct {
	Version
	below, equal, above bool
}

func atLeast(v Version) bound { return bound{Version: v, equal: true, above: true} }
func under(v Version) bound   { return bound{Version: v, below: true} }

func (b bound) admits(v Version) bool {
	c := v.Compare(b.Version)
	return c < 0 && b.below || c == 0 && b.equal || c > 0 && b.above
}

// ParseRange reads a range. As in npm, words that are not comparators are
// skipped, and a text that has only those is no range, and so a tag.
func ParseRange(text string) (Range, bool) {
	var r Range
	for alternative := range strings.SplitSeq(text, "||") {
		bounds, ok := parseAlternative(strings.Fields(alternative))
		if ok && len(bounds) == 0 {
			return Range{[][]bound{nil}}, true // "*" stands alone
		} else if ok {
			r.alternatives = append(r.alternatives, bounds)
		}
	}
	return r, len(r.alternatives) > 0
}

func parseAlternative(words []string) (bounds []bound, ok bool) {
	if len(words) == 3 && words[1] == "-" {
		words = []string{">=" + words[0], "<=" + words[2]}
	}
	ok = len(words) == 0
	var operator string
	for _, word := range words {
		version := strings.TrimLeft(word, "<>=~^")
		if operator += word[:len(word)-len(version)]; version == "" {
			continue // the version is the next word
		}
		if p, isVersion := parsePartial(version); isVersion {
			more, known := p.bounds(operator)
			bounds, ok = append(bounds, more...), ok || known
		}
		operator = ""
	}
	return slices.DeleteFunc(bounds, func(b bound) bool { return b == atLeast(Version{}) }), ok
}

// bounds expands a comparator; see "Advanced Range Syntax" in the semver package's documentation.
func (p partial) bounds(operator string) (_ []bound, known bool) {
	whole := p.given == len(p.numbers)
	shared := p.given // the numbers that versions in the range have in common
	switch operator {
	case "", "=", "==":
		if whole {
			return []bound{{Version: p.Version, equal: true}}, true
		}
	case "~", "~>", "~=":
		shared = min(shared, 2)
	case "^":
		if i := slices.IndexFunc(p.numbers[:], func(n uint64) bool { return n > 0 }); i >= 0 {
			shared = i + 1
		}
	case "<", "<=", ">", ">=":
		return p.inequality(operator[0] == '<', len(operator) == 2), true
	default:
		return nil, false
	}
	if shared == 0 {
		return nil, true
	}
	return []bound{atLeast(p.Version), under(p.next(shared).first())}, true
}

func (p partial) inequality(less, orEqual bool) []bound {
	switch {
	case p.given == len(p.numbers):
		return []bound{{p.Version, less, orEqual, !less}}
	case p.given == 0 && orEqual:
		return nil
	case p.given == 0 || less && !orEqual:
		return []bound{under(p.first())}
	case less:
		return []bound{under(p.next(p.given).first())}
	case orEqual:
		return []bound{atLeast(p.Version)}
	default:
		return []bound{atLeast(p.next(p.given))}
	}
}

// Contains reports whether a version satisfies the range. A prerelease does only
// beside a bound that is a prerelease of the same version.
func (r Range) Contains(v Version) bool {
	return slices.ContainsFunc(r.alternatives, func(bounds []bound) bool {
		invited := v.prerelease == ""
		for _, b := range bounds {
			if !b.admits(v) {
				return false
			}
			invited = invited || b.prerelease != "" && b.numbers == v.numbers
		}
		return invited
	})
}

// Overlaps reports whether some version satisfies both ranges. If one does, so
// does the lowest of one range or the other, which lies at or just after a bound.
func (r Range) Overlaps(other Range) bool {
	shared := func(v Version) bool { return r.Contains(v) && other.Contains(v) }
	for _, bounds := range slices.Concat(r.alternatives, other.alternatives) {
		for _, b := range bounds {
			if shared(b.Version) || shared(Version{numbers: b.numbers}) || shared(b.next(len(b.numbers))) {
				return true
			}
		}
	}
	return shared(Version{})
}
