package resolve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

const (
	// maxTries bounds the versions that a search tries. One without conflicts tries each project once.
	maxTries = 5000
	// maxProjects bounds the projects in one installation. Large applications have about 500.
	maxProjects = 2000
	// lookahead is how many older versions are fetched ahead once a project's best has failed.
	lookahead = 4
)

// A search chooses one candidate for each project that is needed.
//
// Like pip, it lets a later choice unseat an earlier one that it disagrees
// with, and goes back only when a need has no option left. It then jumps to the
// latest choice that had a part in that. Meanwhile prefetching follows the
// likeliest choices in parallel, so that the search seldom waits.
type search struct {
	*finder
	env         pep.Environment
	roots       []pep.Requirement
	constraints map[string][]*pep.Requirement

	edges      memo[edge, []pep.Requirement]
	prefetched memo[string, struct{}]
	prefetches atomic.Int32
	background group

	tries     int
	inspected []*candidate
}

// An edge names the dependencies that one extra of a candidate adds.
type edge struct{ location, extra string }

// pins holds the choice for each project.
type pins map[string]*candidate

// choose returns the candidates that an installer would fetch or keep.
func (r Request) choose(ctx context.Context, session *lookup.Session) []*candidate {
	ctx, cancel := context.WithCancel(ctx)
	s := &search{finder: newFinder(ctx, session, r), env: r.Target.markers(), constraints: map[string][]*pep.Requirement{}}
	defer s.background.wait()
	defer cancel()

	for _, c := range r.Constraints {
		if c.Marker.Holds(s.env) {
			s.constraints[c.Name] = append(s.constraints[c.Name], &c)
		}
	}
	for _, root := range r.Requirements {
		if root.Marker.Holds(s.env) {
			if root.Name == "" {
				root.Name = s.direct(&root).Name
			}
			s.roots = append(s.roots, s.substitute(root)...)
		}
	}
	s.prefetch(s.roots)
	chosen, _, ok := s.solve(pins{})
	if !ok {
		return s.settle()
	}
	if r.DownloadsToInspect {
		chosen = append(chosen, s.inspected...)
	}
	return chosen
}

// solve completes the choices. If it cannot, it names those that are to blame.
func (s *search) solve(choices pins) (chosen []*candidate, conflict []string, ok bool) {
	needs := s.reconcile(choices)
	next := choices.next(needs)
	if next == nil {
		return choices.of(needs), nil, true
	}
	if s.best(next) == nil {
		return nil, s.culprits(next), false
	}
	conflict = next.causes()
	for c := range s.options(next) {
		if s.tries++; s.tries > maxTries || len(needs) > maxProjects {
			return nil, nil, false
		}
		c, runs := s.inspect(c)
		if !runs {
			continue
		}
		attempt := maps.Clone(choices)
		attempt[next.name] = c
		chosen, blamed, ok := s.solve(attempt)
		if ok || !slices.Contains(blamed, next.name) {
			return chosen, blamed, ok
		}
		conflict = append(conflict, blamed...)
		s.prefetchAfter(next, c)
	}
	slices.Sort(conflict)
	return nil, slices.DeleteFunc(slices.Compact(conflict), func(name string) bool { return name == next.name }), false
}

// settle is the fallback when there is no solution: each project's first option,
// with no second thoughts. The installer will fail, or try harder than we did.
func (s *search) settle() []*candidate {
	choices := pins{}
	for {
		needs := s.needs(choices)
		next := choices.next(needs)
		if next == nil || len(needs) > maxProjects {
			return append(choices.of(needs), s.failure(needs, choices)...)
		}
		if c := s.best(next); c != nil {
			choices[next.name], _ = s.inspect(c)
		} else {
			choices[next.name] = missing(next.name, s.whyNone(next))
		}
	}
}

func (s *search) whyNone(n *need) error {
	version := "no version"
	if specifiers := n.specifiers(); len(specifiers) > 0 {
		version += " " + specifiers.String()
	}
	return fmt.Errorf("%s was found for Python %s on %s", version, s.env["python_version"], s.Target.System)
}

// failure explains why the search failed, unless a missing project already does.
func (s *search) failure(needs []*need, choices pins) []*candidate {
	var reason error
	switch {
	case len(needs) > maxProjects:
		reason = fmt.Errorf("there are over %d projects", maxProjects)
	case s.tries > maxTries:
		reason = fmt.Errorf("no versions that agree were found in %d tries", maxTries)
	case slices.ContainsFunc(choices.of(needs), func(c *candidate) bool { return c.origin == fromNowhere }):
		return nil
	default:
		reason = errors.New("no versions agree, so the installer may fail")
	}
	return []*candidate{missing("the requirements", reason)}
}

// inspect reads a candidate's metadata, and reports whether it runs on the target's Python.
func (s *search) inspect(c *candidate) (_ *candidate, runs bool) {
	if c.origin == fromFile && !c.hasMetadata {
		s.inspected = append(s.inspected, c)
	}
	if s.NoDeps {
		return c, true
	}
	metadata, err := s.metadata(c)
	if err != nil {
		return c.withGap(fmt.Errorf("its dependencies are not known: %w", err)), true
	}
	return c, c.origin == fromEnvironment || s.runs(metadata.RequiresPython)
}

// next returns the need to decide next, or nil if all are met.
func (p pins) next(needs []*need) *need {
	open := slices.DeleteFunc(slices.Clone(needs), func(n *need) bool { return p[n.name] != nil })
	if len(open) == 0 {
		return nil
	}
	return slices.MaxFunc(open, byUrgency)
}

func (p pins) of(needs []*need) []*candidate {
	var chosen []*candidate
	for _, n := range needs {
		if c := p[n.name]; c != nil {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// reconcile drops the choices that later ones rule out, and returns what the rest need.
func (s *search) reconcile(choices pins) []*need {
	for {
		needs := s.needs(choices)
		i := slices.IndexFunc(needs, func(n *need) bool { return choices[n.name] != nil && !n.accepts(choices[n.name]) })
		if i < 0 {
			return needs
		}
		delete(choices, needs[i].name)
	}
}

// needs walks from the roots through the choices, breadth first.
func (s *search) needs(choices pins) []*need {
	var needs []*need
	byName := map[string]*need{}
	var queue []demand
	for i := range s.roots {
		queue = append(queue, demand{Requirement: &s.roots[i]})
	}
	for i := 0; i < len(queue); i++ {
		d := queue[i]
		n := byName[d.Name]
		if n == nil {
			n = &need{name: d.Name, constraints: s.constraints[d.Name]}
			byName[d.Name], needs = n, append(needs, n)
		}
		n.demands = append(n.demands, d)
		if c := choices[d.Name]; c != nil {
			queue = s.follow(queue, n, c, d)
		}
	}
	return needs
}

// follow queues the dependencies that d is the first to call for.
func (s *search) follow(queue []demand, n *need, c *candidate, d demand) []demand {
	for _, extra := range append([]string{""}, d.Extras...) {
		if slices.Contains(n.extras, extra) {
			continue
		}
		n.extras = append(n.extras, extra)
		causes := []string{n.name}
		if extra != "" {
			causes = append(causes, d.causes...)
		}
		dependencies := s.dependencies(c, extra)
		for i := range dependencies {
			queue = append(queue, demand{&dependencies[i], causes})
		}
	}
	return queue
}

// dependencies returns what a candidate needs on the target, or what an extra adds to that.
func (s *search) dependencies(c *candidate, extra string) []pep.Requirement {
	if s.NoDeps {
		return nil
	}
	dependencies, _ := s.edges.get(edge{c.URL + c.path, extra}, func() ([]pep.Requirement, error) {
		metadata, _ := s.metadata(c) // inspect reports the error
		var found []pep.Requirement
		for _, r := range metadata.Requires {
			if always := r.Marker.Holds(s.env); extra == "" && always || extra != "" && !always && r.Marker.Holds(s.env, extra) {
				found = append(found, s.substitute(r)...)
			}
		}
		s.prefetch(found)
		return found, nil
	})
	return dependencies
}

// substitute applies Overrides and Sources.
func (s *search) substitute(r pep.Requirement) []pep.Requirement {
	if source, ok := s.Sources[r.Name]; ok {
		r.URL, r.Path = source.URL, source.Path
		return []pep.Requirement{r}
	}
	overrides := slices.DeleteFunc(slices.Clone(s.Overrides), func(o pep.Requirement) bool { return o.Name != r.Name })
	if len(overrides) == 0 {
		return []pep.Requirement{r}
	}
	return slices.DeleteFunc(overrides, func(o pep.Requirement) bool { return !o.Marker.Holds(s.env) })
}
