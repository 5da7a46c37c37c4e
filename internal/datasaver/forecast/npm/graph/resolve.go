// Package graph works out which packages a JavaScript package manager installs.
// It has no disk or network of its own.
//
// It is written by hand because the clients' resolvers are JavaScript, and
// cannot be run without acting for the command.
package graph

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// maxSteps bounds the packages visited. The largest real projects have a tenth as many.
const maxSteps = 50_000

// A Layout is a client's way of sharing packages among dependents.
type Layout uint8

// The layouts.
const (
	// Hoisted is npm's tree of node_modules folders, where a package takes any
	// version that it can see and that satisfies it.
	Hoisted Layout = iota
	// Shallow is Hoisted, but keeps the top folder for what was asked for.
	Shallow
	// Preferring is pnpm's graph, which prefers versions chosen nearer the root.
	Preferring
	// Independent is Yarn's graph, which resolves each distinct range by itself.
	Independent
)

// A Lock holds earlier choices. It has a Tree or Pins, depending on the layout.
type Lock struct {
	// Tree holds packages by folder: "node_modules/a/node_modules/b".
	Tree map[string]*Package
	// Links holds the folder in Tree that each symbolic link leads to.
	Links map[string]string
	// Pins holds the package that each dependency was resolved to.
	Pins map[Pin]*Package
	// Partial means that an optional package missing from Tree is still wanted.
	// Otherwise it was left out because it could not be had.
	Partial bool
	// OmitsScripts means that the format does not record install scripts.
	OmitsScripts bool
}

// A Pin is a dependency as a lock records it.
type Pin struct {
	Project    string // its folder, if the lock pins each project's apart
	Name, Spec string
}

// A Problem is an installation to work out.
type Problem struct {
	// Projects holds the root, under ".", and its workspaces, by folder.
	Projects map[string]*Package
	// Selected lists the folders of the projects to install.
	Selected  []string
	Lock      Lock
	Layout    Layout
	Overrides []Override
	// Update lists the names whose locked versions are chosen anew.
	Update []string
	// Ignore holds the kinds that are not resolved; Omit, those not installed.
	Ignore, Omit Kind
	Platform     Platform
	// Pick chooses the package for a spec that is not Local. It is called
	// concurrently, once for each spec, and also for some that prove needless.
	Pick func(Spec) (*Package, error)
}

// A Solution is what an installation needs.
type Solution struct {
	Needed []Placement
	// Gaps say why some dependencies, and all below them, are missing from Needed.
	Gaps []error
	// Locked reports that the lock settled everything.
	Locked bool
}

// A Placement is a package and, in a hoisted layout, its folder.
type Placement struct {
	*Package
	Folder string
	// DevOnly means that only development dependencies lead to it.
	DevOnly bool
}

type node struct {
	*Package
	folder   string
	parent   *node            // whose node_modules holds it, in a hoisted layout
	children map[string]*node // its node_modules; in a graph, its dependencies
	via      *node            // the first dependent, which led to it
	failures map[string]error // by dependency
	project  bool
	locked   bool
	reached  bool
}

func newNode(p *Package) *node {
	return &node{Package: p, children: map[string]*node{}, failures: map[string]error{}}
}

// A linker connects dependents with packages in the manner of one layout.
type linker interface {
	// find returns the node that a dependency leads to now, if any.
	find(from *node, dep Dependency) *node
	// reuse connects a dependency with a package already chosen, if one will do.
	reuse(from *node, dep Dependency) bool
	// place connects a dependency with a package newly picked.
	place(from *node, dep Dependency, p *Package)
	// order says which of two waiting nodes the client resolves first.
	order(a, b *node) int
}

type resolver struct {
	Problem
	linker
	projects  map[string]*node
	overrides map[string][]Override
	known     map[string][]*Package // the lock's packages and the projects, by name
	queue     []*node
	picked    bool

	picks     sync.Map // Spec to func() (*Package, error)
	ahead     sync.WaitGroup
	aheadLeft atomic.Int64
}

// Solve completes the lock as the client would and returns what is installed.
func Solve(p Problem) Solution {
	r := newResolver(p)
	defer r.ahead.Wait()
	for _, folder := range slices.Sorted(maps.Keys(r.projects)) {
		r.reach(r.projects[folder], nil)
	}
	for steps := 0; len(r.queue) > 0 && steps < maxSteps; steps++ {
		next := r.queue[0]
		r.queue = r.queue[1:]
		r.visit(next)
	}
	solution := r.solution()
	if len(r.queue) > 0 {
		solution.Gaps = append(solution.Gaps, fmt.Errorf("the tree has more than %d packages", maxSteps))
	}
	return solution
}

func newResolver(p Problem) *resolver {
	r := &resolver{Problem: p, projects: map[string]*node{}, overrides: map[string][]Override{}, known: map[string][]*Package{}}
	r.aheadLeft.Store(maxSteps)
	for _, o := range p.Overrides {
		r.overrides[o.Name] = append(r.overrides[o.Name], o)
	}
	for folder, project := range p.Projects {
		n := newNode(project)
		n.folder, n.project = folder, true
		r.projects[folder] = n
	}
	for _, all := range []iter.Seq[*Package]{maps.Values(p.Projects), maps.Values(p.Lock.Tree), maps.Values(p.Lock.Pins)} {
		for pkg := range all {
			r.known[pkg.Name] = append(r.known[pkg.Name], pkg)
		}
	}
	if p.Layout == Hoisted || p.Layout == Shallow {
		r.linker = newTree(r)
	} else {
		r.linker = newWeb(r)
	}
	return r
}

// reach queues a node the first time that a dependency leads to it.
func (r *resolver) reach(n, via *node) {
	if !n.reached {
		n.reached, n.via = true, via
		r.enqueue(n)
		r.pickAhead(n)
	}
}

// enqueue puts a node after all those that it does not precede.
func (r *resolver) enqueue(n *node) {
	i := sort.Search(len(r.queue), func(i int) bool { return r.order(n, r.queue[i]) < 0 })
	r.queue = slices.Insert(r.queue, i, n)
}

func (r *resolver) visit(from *node) {
	for _, dep := range from.Dependencies {
		if dep.Kind&(r.Ignore|OptionalPeer) != 0 {
			continue
		}
		if spec := r.wanted(from, dep); !r.reuse(from, dep) && spec.Origin != Local {
			r.picked = true
			if p, err := r.pick(spec); err != nil {
				from.failures[dep.Name] = err
			} else {
				r.place(from, dep, p)
			}
		}
		if to := r.find(from, dep); to != nil {
			r.reach(to, from)
		}
	}
}

func (r *resolver) wanted(from *node, dep Dependency) Spec {
	return ParseSpec(dep.Name, r.spec(from, dep))
}

// stale reports whether the command asks for a dependency to be chosen anew.
func (r *resolver) stale(dep Dependency) bool {
	return dep.Requested || slices.Contains(r.Update, dep.Name)
}

// pick asks for each spec once, and starts on the dependencies of the answer.
func (r *resolver) pick(spec Spec) (*Package, error) {
	once, _ := r.picks.LoadOrStore(spec, sync.OnceValues(func() (*Package, error) {
		p, err := r.Pick(spec)
		if err == nil {
			r.pickAhead(&node{Package: p})
		}
		return p, err
	}))
	return once.(func() (*Package, error))()
}

// pickAhead starts the picks that a node is likely to need. Nodes must be
// visited one by one, in the client's order, but their lookups can overlap.
// Peers are left out because a dependent usually provides them.
func (r *resolver) pickAhead(from *node) {
	for _, dep := range from.Dependencies {
		if dep.Kind.isPeer() || dep.Kind&r.Ignore != 0 {
			continue
		}
		spec := r.wanted(from, dep)
		_, started := r.picks.Load(spec)
		settled := r.pinned(from, dep) != nil || slices.ContainsFunc(r.known[spec.Name], spec.Accepts)
		if !started && spec.Origin == Registry && (!settled || r.stale(dep)) && r.aheadLeft.Add(-1) >= 0 {
			r.ahead.Go(func() { _, _ = r.pick(spec) }) // the visit reports a failure
		}
	}
}

func (r *resolver) solution() Solution {
	production, _ := r.collect(r.Omit | Dev)
	inProduction := map[*node]bool{}
	for _, n := range production {
		inProduction[n] = true
	}
	nodes, gaps := r.collect(r.Omit)
	solution := Solution{Gaps: gaps, Locked: !r.picked}
	for _, n := range nodes {
		if n.Origin != Local && n.Fits(r.Platform) {
			solution.Needed = append(solution.Needed, Placement{n.Package, n.folder, !inProduction[n]})
		}
	}
	return solution
}

// collect returns the selected projects and all that they install.
func (r *resolver) collect(omit Kind) (nodes []*node, gaps []error) {
	seen := map[*node]bool{}
	add := func(n *node) {
		if !seen[n] {
			seen[n], nodes = true, append(nodes, n)
		}
	}
	for _, folder := range r.Selected {
		add(r.projects[folder])
	}
	for i := 0; i < len(nodes); i++ {
		from := nodes[i]
		for _, dep := range from.Dependencies {
			if dep.Kind&(r.Ignore|omit) != 0 {
				continue
			}
			if err := from.failures[dep.Name]; err != nil {
				gaps = append(gaps, err)
			} else if to := r.find(from, dep); to != nil && to.reached && r.descends(to) {
				add(to)
			}
		}
	}
	return nodes, gaps
}

// descends reports whether a node's dependencies are fetched. Below a package for
// another platform, Yarn still fetches them, and so does pnpm if it resolves anything.
func (r *resolver) descends(n *node) bool {
	return n.Fits(r.Platform) || r.Layout == Independent || r.Layout == Preferring && r.picked
}
