package graph

import (
	"cmp"
	"strings"

	"satchel/internal/datasaver/forecast/npm/semver"
)

// An Origin is where a package comes from.
type Origin uint8

// The origins.
const (
	Registry Origin = iota
	Tarball         // at an address of its own
	Git
	File    // a folder or archive on disk, whose dependencies are installed too
	Local   // a workspace, a link or a bundled package: nothing to fetch
	Foreign // a protocol that only its client understands
)

// A Spec says which package is wanted; see npm's package-spec(7).
type Spec struct {
	Origin Origin
	// Name is the name in the registry, which an alias hides.
	Name string
	// Selector is a range or a tag in a registry, and otherwise the spec's text.
	Selector string
}

// ParseSpec reads the value that a manifest gives for a name.
func ParseSpec(name, text string) Spec {
	text = strings.TrimSpace(text)
	if target, ok := strings.CutPrefix(text, "npm:"); ok {
		text = target
		if _, isRange := semver.ParseRange(target); !isRange || strings.Contains(target, "@") {
			name, text = SplitName(target)
		}
	}
	origin := originOf(text)
	if origin == Registry {
		text = cmp.Or(text, "*")
	}
	return Spec{origin, name, text}
}

func originOf(text string) Origin {
	protocol, _, hasProtocol := strings.Cut(text, ":")
	address, _, _ := strings.Cut(text, "#")
	switch protocol = strings.ToLower(protocol); {
	case !hasProtocol || len(protocol) == 1: // or a drive letter
		if isPath(text) {
			return File
		} else if strings.Contains(text, "/") {
			return Git // user/repository
		}
		return Registry
	case protocol == "file":
		return File
	case protocol == "link" || protocol == "workspace" || protocol == "portal":
		return Local
	case strings.HasPrefix(protocol, "git") || protocol == "gist" || protocol == "bitbucket" || protocol == "ssh":
		return Git
	case protocol == "http" || protocol == "https":
		if strings.HasSuffix(address, ".git") || isRepositoryPage(address) {
			return Git
		}
		return Tarball
	}
	return Foreign
}

func isPath(text string) bool {
	return strings.HasPrefix(text, ".") || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "~/") ||
		strings.ContainsAny(text, `\:`) || !strings.Contains(text, "#") && strings.Count(text, "/") > 1 ||
		strings.HasSuffix(text, ".tgz") || strings.HasSuffix(text, ".tar.gz") || strings.HasSuffix(text, ".tar")
}

// isRepositoryPage reports whether an address is one that npm clones although it does not say git.
func isRepositoryPage(address string) bool {
	parts := strings.Split(strings.TrimSuffix(address, "/"), "/")
	return len(parts) == 5 && (parts[2] == "github.com" || parts[2] == "gitlab.com" || parts[2] == "bitbucket.org")
}

// SplitName cuts "name@spec" at the first @ that does not open a scope.
func SplitName(text string) (name, spec string) {
	if i := strings.Index(text[min(1, len(text)):], "@"); i >= 0 {
		return text[:i+1], text[i+2:]
	}
	return text, ""
}

// ParseArgument reads a package as a command line gives it. A path or an address
// has no name.
func ParseArgument(text string) (name, spec string) {
	name, spec = SplitName(text)
	isSCP := name == "git" && strings.Contains(spec, ":")
	if !ValidName(name) || isSCP || name == text && isPath(text) {
		return "", text
	}
	return name, spec
}

// ValidName reports whether a registry could hold the name. A valid name is safe
// to join to an address or a folder.
func ValidName(name string) bool {
	const maxLength = 214
	if scoped, ok := strings.CutPrefix(name, "@"); ok {
		scope, rest, _ := strings.Cut(scoped, "/")
		return len(name) <= maxLength && validSegment(scope) && validSegment(rest)
	}
	return len(name) <= maxLength && validSegment(name)
}

func validSegment(s string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.!~*'()"
	return s != "" && s[0] != '.' && strings.Trim(s, allowed) == ""
}

// Accepts reports whether a package that is already chosen will do.
func (s Spec) Accepts(p *Package) bool {
	switch s.Origin {
	case Registry:
		wanted, isRange := semver.ParseRange(s.Selector)
		if !isRange || s.Selector == "*" {
			return true
		}
		version, ok := semver.Parse(p.Version)
		return ok && wanted.Contains(version)
	case Tarball:
		return p.URL == s.Selector
	case File, Local:
		return p.Origin == File || p.Origin == Local
	default:
		return p.Origin == s.Origin
	}
}

// compareVersions orders packages by version, those without one first.
func compareVersions(a, b *Package) int {
	x, _ := semver.Parse(a.Version)
	y, _ := semver.Parse(b.Version)
	return x.Compare(y)
}
