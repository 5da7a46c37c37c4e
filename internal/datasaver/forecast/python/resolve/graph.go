package resolve

import (
	"slices"

	"satchel/internal/datasaver/forecast/python/pep"
)

// An edge names the dependencies that one extra of a candidate adds.
type edge struct{ location, extra string }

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
