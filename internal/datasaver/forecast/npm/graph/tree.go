package graph

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// A tree links packages as npm does: each goes into the highest node_modules
// folder where it breaks nothing. Peers are placed one by one, not as sets.
type tree struct {
	*resolver
	dependents map[string][]*node // by the name that they depend on
	holders    map[string][]*node // by the name that their node_modules has held
}

func newTree(r *resolver) *tree {
	t := &tree{r, map[string][]*node{}, map[string][]*node{}}
	root := r.projects["."]
	byFolder := maps.Clone(r.projects)
	for folder, p := range r.Lock.Tree {
		if byFolder[folder] == nil {
			n := newNode(p)
			n.folder, n.locked = folder, true
			byFolder[folder] = n
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		n := byFolder[folder]
		t.index(n)
		if holder, name := splitFolder(folder); name != "" && byFolder[holder] != nil {
			n.parent = byFolder[holder]
			t.hold(n.parent, name, n)
		} else if n != root {
			n.parent = root
		}
	}
	for folder, target := range r.Lock.Links {
		if holder, name := splitFolder(folder); byFolder[holder] != nil && byFolder[target] != nil {
			t.hold(byFolder[holder], name, byFolder[target])
		}
	}
	for _, n := range r.projects {
		if n != root {
			t.hold(root, n.Name, n)
		}
	}
	return t
}

// splitFolder returns the folder whose node_modules holds a package, and its
// name there. Both are empty for a folder outside node_modules.
func splitFolder(folder string) (holder, name string) {
	const separator = "/node_modules/"
	folder = "./" + folder
	i := strings.LastIndex(folder, separator)
	if i < 0 {
		return "", ""
	}
	return strings.TrimPrefix(folder[:i], "./"), folder[i+len(separator):]
}

func (t *tree) index(n *node) {
	for _, dep := range n.Dependencies {
		if dep.Kind&t.Ignore == 0 {
			t.dependents[dep.Name] = append(t.dependents[dep.Name], n)
		}
	}
}

func (t *tree) hold(holder *node, name string, n *node) {
	holder.children[name] = n
	t.holders[name] = append(t.holders[name], holder)
}

// sees returns what require(name) would load from a node.
func (n *node) sees(name string) *node {
	for ; n != nil; n = n.parent {
		if child := n.children[name]; child != nil {
			return child
		}
	}
	return nil
}

func (n *node) within(ancestor *node) bool {
	for n != nil && n != ancestor {
		n = n.parent
	}
	return n != nil
}

// attached reports whether a node is still in the tree.
func (n *node) attached() bool {
	for ; n.parent != nil; n = n.parent {
		if _, name := splitFolder(n.folder); name != "" && n.parent.children[name] != n {
			return false
		}
	}
	return true
}

func (t *tree) order(a, b *node) int {
	depth := func(n *node) int { return strings.Count(n.folder, "node_modules/") }
	return cmp.Or(cmp.Compare(depth(a), depth(b)), strings.Compare(a.folder, b.folder))
}

func (t *tree) find(from *node, dep Dependency) *node { return from.sees(dep.Name) }

func (t *tree) reuse(from *node, dep Dependency) bool {
	to := from.sees(dep.Name)
	switch {
	case !from.attached():
		return true
	case to == nil:
		return from.locked && dep.Kind == Optional && !t.Lock.Partial
	case to.locked && t.stale(dep):
		return false
	default:
		// A lock may record a conflict of peers that the user has accepted.
		return t.wanted(from, dep).Accepts(to.Package) || dep.Kind == Peer && from.locked && to.locked
	}
}

func (t *tree) place(from *node, dep Dependency, p *Package) {
	holder := from
	for at := from; at != nil; at = at.parent {
		if own, ok := at.Dependency(dep.Name); ok && own.Kind.isPeer() && !at.project {
			continue // a package's peers live beside it
		}
		if at.project && !from.project && t.Layout == Shallow || at != from && !t.mayHold(at, dep, p) {
			break
		}
		holder = at
	}
	if old := holder.children[dep.Name]; old != nil && old.Origin == Registry && old.String() == p.String() {
		return
	}
	t.put(holder, dep.Name, p)
}

// mayHold reports whether p can go into a node's node_modules, in place of or
// in front of what is visible there.
func (t *tree) mayHold(at *node, dep Dependency, p *Package) bool {
	if own, ok := at.Dependency(dep.Name); ok && own.Kind&t.Ignore == 0 && !t.wanted(at, own).Accepts(p) {
		return false
	}
	if old := at.children[dep.Name]; old != nil && (old.project || compareVersions(p, old.Package) < 0 && dep.Kind != Peer) {
		return false
	}
	return t.serves(p, at, dep.Name)
}

// serves reports whether p would satisfy all the dependents, at or below a node,
// of what that node sees under a name.
func (t *tree) serves(p *Package, at *node, name string) bool {
	old := at.sees(name)
	return old == nil || !slices.ContainsFunc(t.dependents[name], func(n *node) bool {
		if n.sees(name) != old || !n.within(at) || n.within(old) || !n.attached() {
			return false
		}
		dep, _ := n.Dependency(name)
		spec := t.wanted(n, dep)
		return spec.Accepts(old.Package) && !spec.Accepts(p)
	})
}

func (t *tree) put(holder *node, name string, p *Package) {
	for at := holder; at != nil; at = at.parent {
		if at.Package == p { // a cycle, which would nest for ever
			t.hold(holder, name, at)
			return
		}
	}
	n := newNode(p)
	n.parent, n.folder = holder, path.Join(holder.folder, "node_modules", name)
	old := holder.children[name]
	if old != nil && old.parent == holder && !old.project {
		n.children, old.children = old.children, n.children
		for childName, child := range n.children {
			t.hold(n, childName, child)
			if child.parent == old {
				child.parent = n
			}
		}
	}
	t.hold(holder, name, n)
	t.index(n)
	t.dedupe(n, name)
	if old != nil {
		t.revisit(n, name)
	}
}

// dedupe removes the copies below a new node that it makes needless.
func (t *tree) dedupe(n *node, name string) {
	for _, holder := range t.holders[name] {
		nested := holder.children[name]
		if nested != nil && nested != n && holder.parent.sees(name) == n &&
			compareVersions(n.Package, nested.Package) >= 0 && t.serves(n.Package, holder, name) {
			delete(holder.children, name)
		}
	}
}

// revisit queues the dependents that a new node has taken over but does not satisfy.
func (t *tree) revisit(n *node, name string) {
	for _, from := range t.dependents[name] {
		dep, _ := from.Dependency(name)
		if from.reached && from.sees(name) == n && !t.wanted(from, dep).Accepts(n.Package) {
			t.enqueue(from)
		}
	}
}
