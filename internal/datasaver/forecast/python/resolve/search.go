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

// pins holds the choice for each project.
type pins map[string]*candidate

// A branch is the state of a search after some choices.
type branch struct {
	choices  pins
	latest   string       // the project that was chosen last
	unseated []*candidate // choices that were given up on the way here
}

func (b branch) with(name string, c *candidate) branch {
	choices := maps.Clone(b.choices)
	choices[name] = c
	return branch{choices, name, slices.Clip(b.unseated)}
}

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
	chosen, _, ok := s.solve(branch{choices: pins{}})
	if !ok {
		return s.settle()
	}
	return append(chosen, s.inspected...)
}

// solve completes the choices. If it cannot, it names those that are to blame.
func (s *search) solve(b branch) (chosen []*candidate, conflict []string, ok bool) {
	needs, conflict := s.reconcile(&b)
	if conflict != nil {
		return nil, conflict, false
	}
	next := b.choices.next(needs)
	if next == nil {
		return b.choices.of(needs), nil, true
	}
	s.glance(b, needs)
	if s.best(next) == nil {
		return nil, s.culprits(next), false
	}
	conflict = next.causes()
	for c := range s.options(next) {
		if s.tries++; s.tries > maxTries || len(needs) > maxProjects || s.ctx.Err() != nil {
			return nil, nil, false
		}
		c, runs := s.inspect(c)
		if !runs {
			continue
		}
		chosen, blamed, ok := s.solve(b.with(next.name, c))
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
	case s.ctx.Err() != nil:
		reason = lookup.ErrTimeout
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
	s.consider(c)
	if s.NoDeps {
		return c, true
	}
	metadata, err := s.metadata(c)
	if err != nil {
		return c.withGap(fmt.Errorf("its dependencies are not known: %w", err)), true
	}
	return c, c.origin == fromEnvironment || s.runs(metadata.RequiresPython)
}

// glance considers the best option of each need that has just arisen, as pip
// does to see that there is one.
func (s *search) glance(b branch, needs []*need) {
	for _, n := range needs {
		if s.DownloadsToInspect && b.choices[n.name] == nil && (b.latest == "" || slices.Contains(n.causes(), b.latest)) {
			s.consider(s.best(n))
		}
	}
}

// consider records a file that the client fetches whether it is chosen or not.
func (s *search) consider(c *candidate) {
	if s.DownloadsToInspect && c != nil && c.origin == fromFile && !c.hasMetadata {
		s.inspected = append(s.inspected, c)
	}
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

// reconcile drops the choices that later ones rule out, and returns what the rest
// need. To drop one for the second time could go round in circles, so that is a conflict.
func (s *search) reconcile(b *branch) (needs []*need, conflict []string) {
	for {
		needs = s.needs(b.choices)
		i := slices.IndexFunc(needs, func(n *need) bool { return b.choices[n.name] != nil && !n.accepts(b.choices[n.name]) })
		if i < 0 {
			return needs, nil
		}
		n := needs[i]
		c := b.choices[n.name]
		if slices.ContainsFunc(b.unseated, func(old *candidate) bool { return old.String() == c.String() }) {
			return nil, append(n.causes(), n.name)
		}
		b.unseated = append(b.unseated, c)
		delete(b.choices, n.name)
	}
}
