package resolve

import (
	"cmp"
	"iter"
	"slices"

	"satchel/internal/datasaver/forecast/python/pep"
)

// A demand is a requirement, and the projects whose choice brought it about.
type demand struct {
	*pep.Requirement
	causes []string
}

// A need is everything that is asked of one project.
type need struct {
	name        string
	demands     []demand
	constraints []*pep.Requirement
	extras      []string // "" stands for the project itself
}

func (n *need) requirements() iter.Seq[*pep.Requirement] {
	return func(yield func(*pep.Requirement) bool) {
		for _, d := range n.demands {
			if !yield(d.Requirement) {
				return
			}
		}
		for _, r := range n.constraints {
			if !yield(r) {
				return
			}
		}
	}
}

func (n *need) specifiers() pep.Specifiers {
	var all pep.Specifiers
	for r := range n.requirements() {
		all = append(all, r.Specifiers...)
	}
	return all
}

// reference returns the first requirement that names a URL or path, or nil.
func (n *need) reference() *pep.Requirement {
	for r := range n.requirements() {
		if r.URL != "" || r.Path != "" {
			return r
		}
	}
	return nil
}

// accepts gives a candidate of unknown version the benefit of the doubt.
func (n *need) accepts(c *candidate) bool {
	if n.reference() != nil && c.direct == "" {
		return false
	}
	for r := range n.requirements() {
		if !c.Version.IsZero() && !r.Specifiers.Contains(c.Version) {
			return false
		}
	}
	return true
}

func (n *need) acceptsHash(c *candidate) bool {
	for r := range n.requirements() {
		if len(r.Hashes) > 0 && c.SHA256 != "" && !slices.Contains(r.Hashes, "sha256:"+c.SHA256) {
			return false
		}
	}
	return true
}

// urgency is pip's order of decisions: the less freedom, the sooner.
func (n *need) urgency() int {
	switch specifiers := n.specifiers(); {
	case n.reference() != nil:
		return 3
	case specifiers.Pinned():
		return 2
	case specifiers.Capped():
		return 1
	default:
		return 0
	}
}

// options yields one candidate for each version that meets the need, in the
// order that an installer tries them. It asks no index until it has to.
func (f *finder) options(n *need) iter.Seq[*candidate] {
	return func(yield func(*candidate) bool) {
		if r := n.reference(); r != nil {
			if c := f.direct(r); n.accepts(c) {
				yield(c)
			}
			return
		}
		tried := map[string]bool{}
		offer := func(candidates ...*candidate) bool {
			for _, c := range candidates {
				if version := c.Version.String(); !tried[version] {
					if tried[version] = true; !yield(c) {
						return false
					}
				}
			}
			return true
		}
		if f.Upgrade.has(n.name) || offer(f.favourites(n)...) {
			offer(f.available(n, n.specifiers())...)
		}
	}
}

// favourites returns the preferred version or else the installed one, if it will do.
func (f *finder) favourites(n *need) []*candidate {
	present, installed := f.installed(n.name)
	preferred, ok := f.Preferred[n.name]
	if ok && n.specifiers().Contains(preferred) && (!installed || present.Version.Compare(preferred) != 0) {
		pin, _ := pep.ParseSpecifiers("==" + preferred.String())
		return f.available(n, pin)
	}
	if installed && n.accepts(present) {
		return []*candidate{present}
	}
	return nil
}

// available returns the files within specifiers, with the installed version in
// its place among them. A lookup that failed shows as a gap in each.
func (f *finder) available(n *need, specifiers pep.Specifiers) []*candidate {
	q := query{name: n.name}
	pin, pinned := specifiers.Pin()
	if pinned {
		q.version = pin.String()
	}
	listing, err := f.listing(q)
	files := where(listing, func(c *candidate) bool { return specifiers.Contains(c.Version) && n.acceptsHash(c) })
	if current := where(files, func(c *candidate) bool { return !c.yanked }); len(current) > 0 || !pinned {
		files = current // PEP 592
	}
	final := where(files, func(c *candidate) bool { return !c.Version.IsPrerelease() })
	if len(final) > 0 && !f.Pre && !specifiers.NamePrerelease() {
		files = final
	}
	if present, ok := f.installed(n.name); ok && specifiers.Contains(present.Version) {
		files = slices.Insert(files, len(where(files, func(c *candidate) bool { return f.compareVersions(c, present) < 0 })), present)
	}
	if err == nil {
		return files
	}
	if len(files) == 0 {
		return []*candidate{missing(n.name, err)}
	}
	for i, c := range files {
		files[i] = c.withGap(err)
	}
	return files
}

func where(candidates []*candidate, keep func(*candidate) bool) []*candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !keep(c) })
}

// best returns the first of the options, or nil.
func (f *finder) best(n *need) *candidate {
	for c := range f.options(n) {
		return c
	}
	return nil
}

// culprits returns the causes of as few demands as still leave no option,
// so that the search does not try other versions of bystanders.
func (f *finder) culprits(n *need) []string {
	core := *n
	for i := len(core.demands) - 1; i >= 0 && len(core.demands) > 1; i-- {
		fewer := core
		if fewer.demands = slices.Delete(slices.Clone(core.demands), i, i+1); f.best(&fewer) == nil {
			core = fewer
		}
	}
	return core.causes()
}

func (n *need) causes() []string {
	var names []string
	for _, d := range n.demands {
		names = append(names, d.causes...)
	}
	return names
}

func byUrgency(a, b *need) int { return cmp.Compare(a.urgency(), b.urgency()) }
