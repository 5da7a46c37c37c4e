package graph

import "satchel/internal/datasaver/forecast/npm/semver"

// An Override replaces the spec of a dependency, as npm's and pnpm's overrides,
// Yarn's resolutions and pnpm's catalogs do.
type Override struct {
	Name string
	// When, if set, limits it to specs that equal or overlap this one.
	When string
	// Under, if set, limits it to what the named package brings in.
	Under string
	Spec  string
}

// spec returns what is wanted for a dependency of from. An override that names
// a dependent overrules one that does not.
func (r *resolver) spec(from *node, dep Dependency) string {
	spec := dep.Spec
	for _, o := range r.overrides[dep.Name] {
		switch {
		case !o.covers(dep.Spec):
		case o.Under == "":
			spec = o.Spec
		case from.broughtBy(o.Under):
			return o.Spec
		}
	}
	return spec
}

func (o Override) covers(spec string) bool {
	if o.When == "" || o.When == spec {
		return true
	}
	a, okA := semver.ParseRange(o.When)
	b, okB := semver.ParseRange(spec)
	return okA && okB && a.Overlaps(b)
}

func (n *node) broughtBy(name string) bool {
	for ; n != nil; n = n.via {
		if n.Name == name {
			return true
		}
	}
	return false
}
