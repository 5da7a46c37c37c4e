package pep

import (
	"fmt"
	"slices"
	"strings"
)

// Specifiers are clauses such as ">=1.2, !=1.5.*", all of which must hold.
type Specifiers []Specifier

// A Specifier is one clause (PEP 440, "Version specifiers").
type Specifier struct {
	operator string
	text     string // what follows the operator
	version  Version
	wildcard bool
}

// operators has the longer of two that start alike first.
var operators = []string{"===", "==", "~=", "!=", "<=", ">=", "<", ">"}

func cutOperator(text string) (operator, rest string) {
	for _, operator := range operators {
		if rest, ok := strings.CutPrefix(text, operator); ok {
			return operator, rest
		}
	}
	return "", text
}

// ParseSpecifiers reads a list with commas. It forgives ">=3.6.*", which
// published packages contain, by leaving out the wildcard.
func ParseSpecifiers(text string) (Specifiers, error) {
	var all Specifiers
	for clause := range strings.SplitSeq(text, ",") {
		if clause = strings.TrimSpace(clause); clause == "" {
			continue
		}
		s, ok := newSpecifier(cutOperator(clause))
		if !ok {
			return nil, fmt.Errorf("%q is not a version specifier such as >=1.2", clause)
		}
		all = append(all, s)
	}
	return all, nil
}

func newSpecifier(operator, text string) (Specifier, bool) {
	s := Specifier{operator: operator, text: strings.TrimSpace(text)}
	number, wildcard := strings.CutSuffix(s.text, ".*")
	s.version, _ = ParseVersion(number)
	switch operator {
	case "":
		return s, false
	case "===":
		return s, s.text != "" && !strings.ContainsAny(s.text, " \t;)")
	case "==", "!=":
		s.wildcard = wildcard
		return s, !s.version.IsZero()
	case "~=":
		return s, len(s.version.release) > 1 && s.version.local == ""
	default:
		return s, !s.version.IsZero() && s.version.local == ""
	}
}

// Contains reports whether v meets every clause. It lets pre-releases in:
// see [Specifiers.NamePrerelease] for when to keep them out.
func (s Specifiers) Contains(v Version) bool {
	return !slices.ContainsFunc(s, func(clause Specifier) bool { return !clause.contains(v) })
}

func (s Specifier) contains(v Version) bool {
	order := v.public().Compare(s.version)
	switch s.operator {
	case "===":
		return strings.EqualFold(v.String(), s.text)
	case "==":
		return s.matches(v)
	case "!=":
		return !s.matches(v)
	case "~=":
		return order >= 0 && s.startsAlike(v, len(s.version.release)-1)
	case "<=":
		return order <= 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0 && !s.isPrereleaseOfBound(v)
	default:
		return order > 0 && !s.isPostReleaseOfBound(v)
	}
}

// matches ignores v's local label unless the clause has one: ==2.6.0 takes 2.6.0+cpu.
func (s Specifier) matches(v Version) bool {
	if s.wildcard {
		return s.startsAlike(v, len(s.version.release))
	}
	if s.version.local == "" {
		v = v.public()
	}
	return v.Compare(s.version) == 0
}

func (s Specifier) startsAlike(v Version, segments int) bool {
	for i := range segments {
		if v.Segment(i) != s.version.Segment(i) {
			return false
		}
	}
	return v.epoch == s.version.epoch
}

func (s Specifier) isPrereleaseOfBound(v Version) bool {
	earliest := s.version
	earliest.dev = suffix{".dev", 0}
	return !s.version.IsPrerelease() && v.Compare(earliest) >= 0
}

func (s Specifier) isPostReleaseOfBound(v Version) bool {
	base := Version{epoch: v.epoch, release: v.release, pre: v.pre}
	return v.post.present() && base.Compare(s.version) == 0
}

// Pin returns the one version that == without a wildcard, or ===, allows.
func (s Specifiers) Pin() (Version, bool) {
	for _, clause := range s {
		if strings.HasPrefix(clause.operator, "==") && !clause.wildcard {
			return clause.version, true
		}
	}
	return Version{}, false
}

// Pinned reports whether there is a [Specifiers.Pin].
func (s Specifiers) Pinned() bool {
	_, ok := s.Pin()
	return ok
}

// Capped reports whether a clause sets an upper bound.
func (s Specifiers) Capped() bool {
	return slices.ContainsFunc(s, func(clause Specifier) bool {
		return !strings.HasPrefix(clause.operator, ">") && clause.operator != "!="
	})
}

// NamePrerelease reports whether a clause asks for pre-releases by naming one.
func (s Specifiers) NamePrerelease() bool {
	return slices.ContainsFunc(s, func(clause Specifier) bool {
		return clause.operator != "!=" && clause.version.IsPrerelease()
	})
}

func (s Specifiers) String() string {
	clauses := make([]string, len(s))
	for i, clause := range s {
		clauses[i] = clause.operator + clause.text
	}
	return strings.Join(clauses, ",")
}
