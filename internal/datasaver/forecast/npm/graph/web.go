package graph

import (
	"cmp"
	"slices"
)

// A web links each dependent straight to its packages, as pnpm and Yarn do.
type web struct {
	*resolver
	nodes      map[*Package]*node
	workspaces map[string]*node // by name
}

func newWeb(r *resolver) *web {
	w := &web{r, map[*Package]*node{}, map[string]*node{}}
	for _, n := range r.projects {
		w.workspaces[n.Name] = n
	}
	return w
}

// order is breadth first.
func (*web) order(_, _ *node) int { return 0 }

func (*web) find(from *node, dep Dependency) *node { return from.children[dep.Name] }

func (w *web) place(from *node, dep Dependency, p *Package) {
	if w.nodes[p] == nil {
		w.nodes[p] = newNode(p)
	}
	from.children[dep.Name] = w.nodes[p]
}

func (w *web) reuse(from *node, dep Dependency) bool {
	spec := w.wanted(from, dep)
	// Yarn links a workspace that satisfies a plain range; pnpm must be told to.
	if n := w.workspaces[dep.Name]; n != nil && n != from &&
		(spec.Origin == Local || w.Layout == Independent && spec.Accepts(n.Package)) {
		from.children[dep.Name] = n
		return true
	}
	// Below a project, pnpm's lock holds no ranges to choose from.
	if w.stale(dep) && (from.project || w.Layout != Preferring) {
		return false
	}
	p := w.pinned(from, dep)
	if p == nil && w.Layout == Preferring && spec.Origin == Registry {
		p = w.preferred(from, dep, spec)
	}
	if p != nil {
		w.place(from, dep, p)
	}
	return p != nil
}

// pinned returns the package that the lock holds for a dependency, if any.
func (r *resolver) pinned(from *node, dep Dependency) *Package {
	for _, spec := range []string{r.spec(from, dep), dep.Spec} {
		if p := cmp.Or(r.Lock.Pins[Pin{from.folder, dep.Name, spec}], r.Lock.Pins[Pin{"", dep.Name, spec}]); p != nil {
			return p
		}
	}
	return nil
}

// preferred returns the highest version that will do among those in the lock
// and those chosen for the dependents above. Their peer does whatever its version.
func (w *web) preferred(from *node, dep Dependency, spec Spec) *Package {
	candidates := slices.Clone(w.known[spec.Name])
	for above := from.via; above != nil; above = above.via {
		if n := above.children[dep.Name]; n != nil && dep.Kind == Peer {
			return n.Package
		} else if n != nil {
			candidates = append(candidates, n.Package)
		}
	}
	candidates = slices.DeleteFunc(candidates, func(p *Package) bool {
		return p.Origin != Registry || p.Name != spec.Name || !spec.Accepts(p)
	})
	if len(candidates) == 0 {
		return nil
	}
	return slices.MaxFunc(candidates, compareVersions)
}
