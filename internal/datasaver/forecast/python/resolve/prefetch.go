package resolve

import "satchel/internal/datasaver/forecast/python/pep"

// prefetch looks up the likeliest candidate for each requirement, and so on
// down, in the background. It heeds the roots and constraints, so a list of
// pins costs no lookup that the search would not make.
func (s *search) prefetch(requirements []pep.Requirement) {
	for _, r := range requirements {
		_, _ = s.prefetched.get(r.String()+r.URL+r.Path, func() (struct{}, error) {
			if s.prefetches.Add(1) <= maxTries {
				s.background.run(func() { s.explore(&r) })
			}
			return struct{}{}, nil
		})
	}
}

func (s *search) explore(r *pep.Requirement) {
	n := &need{name: r.Name, demands: []demand{{Requirement: r}}, constraints: s.constraints[r.Name]}
	for i := range s.roots {
		if s.roots[i].Name == r.Name {
			n.demands = append(n.demands, demand{Requirement: &s.roots[i]})
		}
	}
	if c := s.best(n); c != nil {
		for _, extra := range append([]string{""}, r.Extras...) {
			s.dependencies(c, extra)
		}
	}
}

// prefetchAfter fetches the metadata of the versions that follow a failed one,
// where that is cheap.
func (s *search) prefetchAfter(n *need, failed *candidate) {
	ahead := -1
	for c := range s.options(n) {
		switch {
		case ahead == lookahead:
			return
		case ahead >= 0 && c.hasMetadata:
			s.background.run(func() { _, _ = s.metadata(c) })
			ahead++
		case c.Version.Compare(failed.Version) == 0:
			ahead = 0
		}
	}
}
