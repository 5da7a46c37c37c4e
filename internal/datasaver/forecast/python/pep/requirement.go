package pep

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Requirement asks for a distribution.
type Requirement struct {
	Name       string   // normalised; empty for a path or URL that does not show one
	Extras     []string // normalised
	Specifiers Specifiers
	Marker     Marker
	URL        string // a direct reference: https://..., git+https://...
	Path       string // a local project or archive; absolute if the folder was known
	Editable   bool
	Hashes     []string // "sha256:..."
}

// ParseRequirement reads a PEP 508 requirement. Its errors never quote a URL.
func ParseRequirement(text string) (Requirement, error) {
	name, rest := cutName(strings.TrimSpace(text))
	if name == "" {
		return Requirement{}, errors.New("a requirement must start with a project's name")
	}
	r := Requirement{Name: Normalize(name)}
	if err := r.parseAfterName(strings.TrimSpace(rest)); err != nil {
		if strings.ContainsAny(rest, "@/") {
			err = errors.New("it is not of the form name @ URL")
		}
		return Requirement{}, fmt.Errorf("cannot read the requirement for %s: %w", name, err)
	}
	return r, nil
}

func (r *Requirement) parseAfterName(rest string) (err error) {
	if list, ok := strings.CutPrefix(rest, "["); ok {
		if list, rest, ok = strings.Cut(list, "]"); !ok {
			return errors.New("its extras lack a closing bracket")
		}
		if r.Extras, err = parseExtras(list); err != nil {
			return err
		}
	}
	var marker string
	if reference, ok := strings.CutPrefix(strings.TrimSpace(rest), "@"); ok {
		if reference, marker = cutURLMarker(reference); reference == "" {
			return errors.New("it lacks a URL")
		}
		r.locate(reference)
	} else {
		rest, marker, _ = strings.Cut(rest, ";")
		if rest = strings.TrimSpace(rest); strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, ")") {
			rest = rest[1 : len(rest)-1]
		}
		if r.Specifiers, err = ParseSpecifiers(rest); err != nil {
			return err
		}
	}
	r.Marker, err = ParseMarker(marker)
	return err
}

func parseExtras(list string) ([]string, error) {
	var extras []string
	for extra := range strings.SplitSeq(list, ",") {
		if extra = strings.TrimSpace(extra); isName(extra) {
			extras = append(extras, Normalize(extra))
		} else if extra != "" {
			return nil, fmt.Errorf("%q is not the name of an extra", extra)
		}
	}
	return extras, nil
}

// cutURLMarker needs a space beside the semicolon, since a URL may contain one.
func cutURLMarker(text string) (reference, marker string) {
	reference, marker, found := strings.Cut(text, " ;")
	if !found {
		reference, marker, _ = strings.Cut(text, "; ")
	}
	return strings.TrimSpace(reference), marker
}

// locate sets URL or Path.
func (r *Requirement) locate(reference string) {
	if local, ok := LocalPath(reference); ok {
		r.Path = local
	} else {
		r.URL = reference
	}
}

// LocalPath returns the path that a location names, unless it is a URL other than file:.
func LocalPath(location string) (string, bool) {
	if !strings.HasPrefix(location, "file:") {
		return location, !isURL(location)
	}
	u, err := url.Parse(location)
	if err != nil {
		return "", false
	}
	local := cmp.Or(u.Path, u.Opaque)
	if drive := strings.TrimPrefix(local, "/"); filepath.VolumeName(drive) != "" {
		local = drive
	}
	return filepath.FromSlash(local), local != ""
}

func isURL(text string) bool {
	scheme, rest := cutWhile(text, func(c rune) bool { return isAlphanumeric(c) || c == '+' })
	return scheme == "file" && strings.HasPrefix(rest, ":") ||
		len(scheme) > 1 && strings.HasPrefix(rest, "://") ||
		scheme == "git+git" && strings.HasPrefix(rest, "@")
}

// ParseArgument reads a requirement as installers take it: also a path such as
// ".[dev]", relative to dir, or a bare URL. It goes by the text alone.
func ParseArgument(text, dir string) (Requirement, error) {
	text = strings.TrimSpace(text)
	parse := ParseRequirement
	if head, _, _ := strings.Cut(text, ";"); isURL(text) || looksLikePath(strings.TrimSpace(head)) {
		parse = parseLocation
	}
	r, err := parse(text)
	r.anchor(dir)
	return r, err
}

// ParseEditable reads the value of -e, where even a bare name is a folder.
func ParseEditable(text, dir string) (Requirement, error) {
	r, err := ParseArgument(text, dir)
	if err == nil && r.URL == "" && r.Path == "" {
		r, err = ParseArgument("./"+text, dir)
	}
	r.Editable = true
	return r, err
}

func (r *Requirement) anchor(dir string) {
	if r.Path != "" && dir != "" && !filepath.IsAbs(r.Path) {
		r.Path = filepath.Join(dir, r.Path)
	}
}

func looksLikePath(text string) bool {
	if before, _, ok := strings.Cut(text, "@"); ok && !strings.ContainsAny(before, `/\`) {
		return false
	}
	text, _, _ = strings.Cut(text, "[")
	return strings.HasPrefix(text, ".") || strings.ContainsAny(text, `/\`) || IsArchive(text)
}

func parseLocation(text string) (r Requirement, err error) {
	location, marker := cutURLMarker(text)
	if !isURL(text) {
		location, marker, _ = strings.Cut(text, ";")
		location = strings.TrimSpace(location)
	}
	if i := strings.LastIndex(location, "["); i > 0 && strings.HasSuffix(location, "]") {
		if extras, err := parseExtras(location[i+1 : len(location)-1]); err == nil {
			location, r.Extras = location[:i], extras
		}
	}
	if r.Marker, err = ParseMarker(marker); err != nil {
		return Requirement{}, errors.New("cannot read the marker after a path or URL")
	}
	r.locate(location)
	if wheel, err := ParseWheelName(r.Filename()); err == nil {
		r.Name = wheel.Name
	} else if _, egg, ok := strings.Cut(location, "#egg="); ok {
		name, _ := cutName(egg)
		r.Name = Normalize(name)
	}
	return r, nil
}

// Filename returns the last element of the requirement's path or URL.
func (r Requirement) Filename() string {
	if r.URL == "" {
		return filepath.Base(r.Path)
	}
	return URLFilename(r.URL)
}

// URLFilename returns the last element of a URL's path, unescaped.
func URLFilename(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return path.Base(u.Path)
}

// IsVCS reports whether the URL is a repository's rather than a file's.
func (r Requirement) IsVCS() bool {
	scheme, _, _ := strings.Cut(r.URL, ":")
	system, _, _ := strings.Cut(scheme, "+")
	return slices.Contains([]string{"git", "hg", "svn", "bzr"}, system)
}

// String returns the requirement for people, without its marker. Of a URL it
// shows only the last element, since the rest may hold a secret.
func (r Requirement) String() string {
	text := r.Name
	if text == "" {
		text = cmp.Or(r.Filename(), "a URL")
	}
	if len(r.Extras) > 0 {
		text += "[" + strings.Join(r.Extras, ",") + "]"
	}
	return text + r.Specifiers.String()
}
