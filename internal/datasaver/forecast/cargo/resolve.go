package cargo

import (
	"context"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast"
)

// A node is a release that is part of the build.
type node struct {
	*release
	origin
	// member means that its dev-dependencies count.
	member   bool
	features map[string]bool
	edges    []edge // one for each of release.Deps
}

// An origin is where a release comes from. A path dependency has none.
type origin struct {
	registry *registry
	index    string // the registry before replacement; empty for the default
	git      string // a repository that cargo has yet to clone
}

type edge struct {
	active bool
	to     *node    // nil until it is resolved, or if it cannot be
	wants  []string // features that are asked of it
}

// A nodeKey is the same for releases that cannot both be in a build.
type nodeKey struct{ source, name, series string }

// A graph activates dependencies and features as cargo's resolver does, for all
// platforms at once ("Dependency Resolution", "Features").
type graph struct {
	nodes   map[nodeKey]*node
	pending []link
}

// A link is one dependency of a node.
type link struct {
	from *node
	i    int
}

func (l link) dependency() dependency { return l.from.Deps[l.i] }

// add returns the node of a choice, activating its required dependencies if it is new.
func (g *graph) add(c choice, member bool) *node {
	if n, ok := g.nodes[c.key]; ok {
		return n
	}
	n := &node{release: c.release, origin: c.origin, member: member, features: map[string]bool{}, edges: make([]edge, len(c.Deps))}
	g.nodes[c.key] = n
	for i, dep := range n.Deps {
		if !dep.Optional {
			g.activate(n, i)
		}
	}
	return n
}

func (g *graph) activate(n *node, i int, features ...string) {
	dep, e := n.Deps[i], &n.edges[i]
	if dep.Kind == "dev" && !n.member {
		return
	}
	if !e.active {
		e.active, e.wants = true, slices.Clone(dep.Features)
		if dep.DefaultFeatures {
			e.wants = append(e.wants, "default")
		}
		g.pending = append(g.pending, link{n, i})
	}
	if e.wants = append(e.wants, features...); e.to != nil {
		g.enable(e.to, features...)
	}
}

func (g *graph) enable(n *node, features ...string) {
	for _, feature := range features {
		if n.features[feature] {
			continue
		}
		n.features[feature] = true
		if implied, declared := n.feature(feature); declared {
			g.enable(n, implied...)
			continue
		}
		// A weak NAME?/FEATURE builds nothing by itself, but cargo still downloads NAME.
		name, inner, forwards := strings.Cut(strings.TrimPrefix(feature, "dep:"), "/")
		name, weak := strings.CutSuffix(name, "?")
		for i, dep := range n.Deps {
			switch {
			case dep.Name != name:
			case !forwards:
				g.activate(n, i)
			default:
				g.activate(n, i, inner)
				if dep.Optional && !weak {
					g.enable(n, name)
				}
			}
		}
	}
}

func (g *graph) enableAll(n *node) {
	for feature := range n.Features {
		g.enable(n, feature)
	}
	for feature := range n.Features2 {
		g.enable(n, feature)
	}
	for i := range n.Deps {
		g.activate(n, i)
	}
}

// complete resolves pending dependencies, a wave at a time so that lookups run
// in parallel. It returns false if a choice must be made again, with what it has
// learnt. Cargo backtracks further than this, but seldom needs to.
func (g *graph) complete(ctx context.Context, c *chooser) bool {
	for len(g.pending) > 0 {
		wave := g.pending
		g.pending = nil
		choices, errs := forecast.InParallel(wave, func(l link) (choice, error) { return c.choose(ctx, l.from, l.dependency()) })
		settled := true
		for i, l := range wave {
			if errs[i] != nil {
				c.failures[l] = errs[i]
				continue
			}
			to := g.add(choices[i], false)
			if c.demand(choices[i]) && !choices[i].demands.allows(to.Version) {
				settled = false
			}
			e := &l.from.edges[l.i]
			e.to = to
			g.enable(to, e.wants...)
		}
		if !settled {
			return false
		}
	}
	return true
}

// reach returns the links that lead anywhere from roots on some platforms, or
// on any if there are none, and how surely each is followed.
func reach(roots []*node, platforms []platform) map[link]verdict {
	links, nodes := map[link]verdict{}, map[*node]verdict{}
	var visit func(*node, verdict)
	visit = func(n *node, surely verdict) {
		if n == nil || surely <= nodes[n] {
			return
		}
		nodes[n] = surely
		for i, e := range n.edges {
			if v := min(surely, n.Deps[i].appliesTo(platforms)); e.active && v > no {
				links[link{n, i}] = v
				visit(e.to, v)
			}
		}
	}
	for _, root := range roots {
		visit(root, yes)
	}
	return links
}

func (d dependency) appliesTo(platforms []platform) verdict {
	if d.locked != nil {
		return maybe
	}
	result := verdictOf(d.Target == "" || len(platforms) == 0)
	for _, p := range platforms {
		result = max(result, p.matches(d.Target))
	}
	return result
}
