// Package semver matches versions with ranges as npm's semver package does in
// its loose mode, which is how the clients read manifests.
//
// It is written by hand because deps.dev/util/semver, the library with an npm
// dialect, disagreed with npm on 347 of the 2,000 ranges in this package's test.
package semver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Version is a semantic version, without its build metadata.
type Version struct {
	numbers    [3]uint64 // major, minor, patch
	prerelease string
}

// Parse reads a whole version, such as "1.2.3-beta.1" or "v1.2.3".
func Parse(text string) (Version, bool) {
	p, ok := parsePartial(strings.TrimSpace(text))
	return p.Version, ok && p.given == len(p.numbers)
}

func (v Version) String() string {
	text := fmt.Sprintf("%d.%d.%d", v.numbers[0], v.numbers[1], v.numbers[2])
	if v.prerelease != "" {
		text += "-" + v.prerelease
	}
	return text
}

// Compare orders versions by precedence (Semantic Versioning 2.0.0, §11).
func (v Version) Compare(w Version) int {
	if c := slices.Compare(v.numbers[:], w.numbers[:]); c != 0 || v.prerelease == w.prerelease {
		return c
	}
	if v.prerelease == "" || w.prerelease == "" {
		return cmp.Compare(w.prerelease, v.prerelease) // a release follows its prereleases
	}
	return slices.CompareFunc(strings.Split(v.prerelease, "."), strings.Split(w.prerelease, "."), compareIdentifiers)
}

func compareIdentifiers(a, b string) int {
	x, errA := strconv.ParseUint(a, 10, 64)
	y, errB := strconv.ParseUint(b, 10, 64)
	switch {
	case errA == nil && errB == nil:
		return cmp.Compare(x, y)
	case errA == nil:
		return -1
	case errB == nil:
		return 1
	default:
		return strings.Compare(a, b)
	}
}

// A partial is a version whose last numbers may be missing or wildcards: "1.2", "1.x".
type partial struct {
	Version
	given int // how many numbers it has
}

func parsePartial(text string) (p partial, ok bool) {
	const (
		digits     = "0123456789"
		identifier = digits + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-."
	)
	rest, build, _ := strings.Cut(strings.TrimLeft(text, "v="), "+")
	if strings.Trim(build, identifier) != "" {
		return p, false
	}
	for i := range p.numbers {
		if i > 0 {
			if rest, ok = strings.CutPrefix(rest, "."); !ok {
				return p, rest == ""
			}
		}
		if rest != "" && strings.ContainsRune("xX*", rune(rest[0])) {
			rest = rest[1:]
			continue
		}
		after := strings.TrimLeft(rest, digits)
		number, err := strconv.ParseUint(rest[:len(rest)-len(after)], 10, 53) // as JavaScript's integers
		if err != nil {
			return p, false
		}
		if rest = after; p.given == i {
			p.numbers[i], p.given = number, i+1
		}
	}
	if p.given == len(p.numbers) {
		p.prerelease = strings.TrimPrefix(rest, "-")
	}
	return p, strings.Trim(rest, identifier) == "" && !strings.HasPrefix(rest, ".") && !strings.HasSuffix(rest, ".")
}

// next returns the first release after all that share so many leading numbers.
func (v Version) next(shared int) Version {
	var next Version
	copy(next.numbers[:shared], v.numbers[:])
	next.numbers[shared-1]++
	return next
}

// first returns the lowest prerelease of a version.
func (v Version) first() Version { return Version{v.numbers, "0"} }
