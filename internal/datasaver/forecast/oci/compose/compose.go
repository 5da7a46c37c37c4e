// Package compose reads which images a Compose project uses.
//
// It follows the Compose Specification for the few attributes that decide that.
// The reference loader reads files and the environment by itself, and cannot say
// which values came from the terminal and so must not be sent anywhere.
package compose

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"satchel/internal/datasaver/command"
)

// A Project is a set of services.
type Project struct {
	Name string
	// Gaps say which parts of the project could not be read.
	Gaps []string

	services map[string]Service
	profiles []string // those that are active
}

// A Service is what a project says about one service's image.
type Service struct {
	Name       string
	Image      command.Word // empty if it is only built
	Platform   command.Word
	PullPolicy string
	Built      bool

	profiles []string
	// needs maps the services that it depends on to whether they are required.
	needs map[string]bool
}

// Select returns the named services, or without names those of the active
// profiles, in order of name.
func (p *Project) Select(names []command.Word, withDependencies bool) ([]Service, error) {
	var pending []string
	active := slices.Clone(p.profiles)
	for _, name := range names {
		if name.Unknown {
			return nil, errors.New("the services depend on a variable or on another command's output")
		}
		service, ok := p.services[name.Text]
		if !ok {
			return nil, fmt.Errorf("the compose file has no service %q", name)
		}
		pending, active = append(pending, name.Text), append(active, service.profiles...)
	}
	if len(names) == 0 {
		for name, service := range p.services {
			if service.isEnabled(active) {
				pending = append(pending, name)
			}
		}
	}
	chosen := make(map[string]Service)
	for ; len(pending) > 0; pending = pending[1:] {
		service := p.services[pending[0]]
		if _, seen := chosen[service.Name]; seen {
			continue
		}
		chosen[service.Name] = service
		for name, required := range service.needs {
			if needed, ok := p.services[name]; ok && withDependencies && (required || needed.isEnabled(active)) {
				pending = append(pending, name)
			}
		}
	}
	return slices.SortedFunc(maps.Values(chosen), func(a, b Service) int { return cmp.Compare(a.Name, b.Name) }), nil
}

func (s Service) isEnabled(active []string) bool {
	return len(s.profiles) == 0 || slices.ContainsFunc(active, func(profile string) bool {
		return profile == "*" || slices.Contains(s.profiles, profile)
	})
}
