package uv

import (
	"cmp"
	"fmt"
	"slices"

	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
)

// A lockFile is a uv.lock: a graph of packages for every platform, whose edges
// carry the markers that say which platform follows them.
type lockFile struct {
	Version  int
	Packages []*lockedPackage `toml:"package"`
	// Manifest holds the requirements of a script, or of a root that is no project.
	Manifest struct {
		Requirements []edge
		Groups       map[string][]edge `toml:"dependency-groups"`
	}

	byName map[string][]*lockedPackage
}

type lockedPackage struct {
	Name, Version     string
	Source            lockedSource
	ResolutionMarkers []string `toml:"resolution-markers"`
	Dependencies      []edge
	Optional          map[string][]edge `toml:"optional-dependencies"`
	Groups            map[string][]edge `toml:"dev-dependencies"`
	Sdist             *lockedFile
	Wheels            []lockedFile
	// Metadata records what a local project declared when it was locked.
	Metadata struct {
		Requires []edge            `toml:"requires-dist"`
		Groups   map[string][]edge `toml:"requires-dev"`
	}
}

// A lockedSource has one field set.
type lockedSource struct {
	Registry, URL, Git, Path, Directory, Editable, Virtual string
}

type lockedFile struct {
	URL  string
	Size int64
}

// An edge names a package, with its version and source if the name is not enough.
type edge struct {
	Name, Version, Marker string
	Source                lockedSource
	Extra, Extras         []string // spelt the second way in a declaration
}

func parseLock(data []byte) (*lockFile, error) {
	l := &lockFile{byName: map[string][]*lockedPackage{}}
	if err := frontend.DecodeTOML("uv.lock", data, l); err != nil {
		return nil, err
	}
	if l.Version != 1 {
		return nil, fmt.Errorf("uv.lock has version %d, and only 1 is understood", l.Version)
	}
	unnamed := &lockedPackage{Dependencies: l.Manifest.Requirements, Groups: l.Manifest.Groups}
	unnamed.Metadata.Requires, unnamed.Metadata.Groups = unnamed.Dependencies, unnamed.Groups
	for _, p := range append(l.Packages, unnamed) {
		l.byName[p.Name] = append(l.byName[p.Name], p)
	}
	return l, nil
}

// find returns the package that an edge leads to, or nil.
func (l *lockFile) find(e edge, env pep.Environment) *lockedPackage {
	for _, p := range l.byName[e.Name] {
		if cmp.Or(e.Version, p.Version) == p.Version && cmp.Or(e.Source, p.Source) == p.Source && (e.Version != "" || p.suits(env)) {
			return p
		}
	}
	return nil
}

// suits reports whether the package belongs to this environment's part of a forked resolution.
func (p *lockedPackage) suits(env pep.Environment) bool {
	return len(p.ResolutionMarkers) == 0 || slices.ContainsFunc(p.ResolutionMarkers, func(marker string) bool { return holds(marker, env) })
}

// holds evaluates a marker. One that cannot be read holds, so that its package is counted.
func holds(marker string, env pep.Environment, extras ...string) bool {
	parsed, _ := pep.ParseMarker(marker)
	return parsed.Holds(env, extras...)
}

// A root is a project that is installed for its own sake.
type root struct {
	*project
	choice
}

// walk returns the packages that the roots need in an environment.
func (l *lockFile) walk(env pep.Environment, roots []root) ([]*lockedPackage, error) {
	w := walker{lock: l, env: env, seen: map[part]bool{}}
	for _, r := range roots {
		w.activate("project", r.Name, "")
		for _, extra := range r.extras {
			w.activate("extra", r.Name, extra)
		}
		for _, group := range r.choice.groups {
			w.activate("group", r.Name, group)
		}
	}
	for _, r := range roots {
		p := l.find(edge{Name: r.Name}, env)
		if p == nil {
			return nil, fmt.Errorf("uv.lock does not have %s", r.Name)
		}
		if !r.groupsOnly {
			w.queue = append(w.queue, edge{Name: r.Name, Extra: r.extras})
		}
		for _, group := range r.choice.groups {
			w.queue = append(w.queue, p.Groups[group]...)
		}
	}
	for ; len(w.queue) > 0; w.queue = w.queue[1:] {
		if err := w.follow(w.queue[0]); err != nil {
			return nil, err
		}
	}
	return w.found, nil
}

// A part is a package's own dependencies, or those of one of its extras.
type part struct {
	*lockedPackage
	extra string
}

type walker struct {
	lock   *lockFile
	env    pep.Environment
	active []string // extras and groups, as markers name them
	queue  []edge
	seen   map[part]bool
	found  []*lockedPackage
}

// activate switches on an extra or group for the markers by which uv keeps
// conflicting ones apart, as in extra == 'extra-3-app-cpu'.
func (w *walker) activate(kind, project, name string) {
	w.active = append(w.active, pep.Normalize(fmt.Sprintf("%s-%d-%s-%s", kind, len(project), project, name)))
}

func (w *walker) follow(e edge) error {
	if !holds(e.Marker, w.env, w.active...) {
		return nil
	}
	p := w.lock.find(e, w.env)
	if p == nil {
		return fmt.Errorf("uv.lock does not have %s", e.Name)
	}
	for _, extra := range slices.Concat([]string{""}, e.Extra, e.Extras) {
		if w.seen[part{p, extra}] {
			continue
		}
		w.seen[part{p, extra}] = true
		if extra == "" {
			w.found, w.queue = append(w.found, p), append(w.queue, p.Dependencies...)
		} else {
			w.activate("extra", p.Name, extra)
			w.queue = append(w.queue, p.Optional[extra]...)
		}
	}
	return nil
}

// downloadable returns the package with the files that come from the network.
func (p *lockedPackage) downloadable() pep.LockedPackage {
	locked := pep.LockedPackage{Name: p.Name, VCS: p.Source.Git != ""}
	locked.Version, _ = pep.ParseVersion(p.Version) // a local project's may be absent
	files := slices.Clone(p.Wheels)
	if p.Sdist != nil {
		files = append(files, *p.Sdist)
	}
	for _, f := range files {
		if url := cmp.Or(f.URL, p.Source.URL); isURL(url) {
			locked.Files = append(locked.Files, pep.File{Filename: pep.URLFilename(url), URL: url, Size: max(f.Size, 0)})
		}
	}
	return locked
}

// pins returns the versions that a new resolution for an environment starts from.
func (l *lockFile) pins(env pep.Environment) map[string]pep.Version {
	pins := map[string]pep.Version{}
	for _, p := range l.Packages {
		if version, err := pep.ParseVersion(p.Version); err == nil && p.suits(env) {
			pins[p.Name] = version
		}
	}
	return pins
}

// satisfies reports whether a root declares what it did when it was locked,
// as far as that matters in this environment.
func (l *lockFile) satisfies(env pep.Environment, r root) bool {
	p := l.find(edge{Name: r.Name}, env)
	declared, err := r.declared(env, r.choice)
	if p == nil || err != nil || r.Dynamic {
		return p != nil && r.Dynamic
	}
	var recorded []edge
	if !r.groupsOnly {
		recorded = slices.Clone(p.Metadata.Requires)
	}
	for _, group := range r.choice.groups {
		recorded = append(recorded, p.Metadata.Groups[group]...)
	}
	var then, now []string
	for _, e := range recorded {
		if holds(e.Marker, env, r.extras...) {
			then = append(then, withExtras(e.Name, e.Extras)...)
		}
	}
	for _, requirement := range declared {
		now = append(now, withExtras(requirement.Name, requirement.Extras)...)
		if !slices.ContainsFunc(l.byName[requirement.Name], func(p *lockedPackage) bool { return p.meets(requirement) }) {
			return false
		}
	}
	slices.Sort(then)
	slices.Sort(now)
	return slices.Equal(slices.Compact(then), slices.Compact(now))
}

func (p *lockedPackage) meets(r pep.Requirement) bool {
	version, err := pep.ParseVersion(p.Version)
	return err != nil || r.Specifiers.Contains(version)
}

func withExtras(name string, extras []string) []string {
	parts := []string{name}
	for _, extra := range extras {
		parts = append(parts, name+"["+extra+"]")
	}
	return parts
}
