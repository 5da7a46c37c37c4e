package pep

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// A Project is the standard part of a pyproject.toml (PEP 518, 621 and 735).
type Project struct {
	Metadata                    // Requires holds dependencies and optional dependencies
	Declared      bool          // it has a [project] table
	Dynamic       bool          // its dependencies are known only after a build
	BuildRequires []Requirement // empty without [build-system]

	groups map[string][]any
}

type projectTable struct {
	Name, Version  string
	RequiresPython string `toml:"requires-python"`
	Dependencies   []string
	Optional       map[string][]string `toml:"optional-dependencies"`
	Dynamic        []string
}

// ParseProject reads a pyproject.toml.
func ParseProject(data []byte) (Project, error) {
	var file struct {
		Project     *projectTable
		BuildSystem struct{ Requires []string } `toml:"build-system"`
		Groups      map[string][]any            `toml:"dependency-groups"`
	}
	p := Project{Dynamic: true, groups: map[string][]any{}}
	err := toml.Unmarshal(data, &file)
	if err == nil {
		p.BuildRequires, err = parseRequirements(file.BuildSystem.Requires)
	}
	if err == nil && file.Project != nil {
		err = p.declare(file.Project)
	}
	if err != nil {
		return Project{}, fmt.Errorf("pyproject.toml: %w", err)
	}
	for name, entries := range file.Groups {
		p.groups[Normalize(name)] = entries
	}
	return p, nil
}

func (p *Project) declare(table *projectTable) (err error) {
	p.Declared, p.Name = true, Normalize(table.Name)
	p.Dynamic = slices.Contains(table.Dynamic, "dependencies") || slices.Contains(table.Dynamic, "optional-dependencies")
	p.Version, _ = ParseVersion(table.Version) // often dynamic
	if p.RequiresPython, err = ParseSpecifiers(table.RequiresPython); err != nil {
		return err
	}
	if p.Requires, err = parseRequirements(table.Dependencies); err != nil {
		return err
	}
	for _, extra := range slices.Sorted(maps.Keys(table.Optional)) {
		optional, err := parseRequirements(table.Optional[extra])
		if err != nil {
			return err
		}
		p.Extras = append(p.Extras, Normalize(extra))
		for _, r := range optional {
			r.Marker = r.Marker.forExtra(Normalize(extra))
			p.Requires = append(p.Requires, r)
		}
	}
	return nil
}

func parseRequirements(texts []string) ([]Requirement, error) {
	var all []Requirement
	for _, text := range texts {
		r, err := ParseRequirement(text)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// Groups returns the names of the dependency groups, sorted.
func (p Project) Groups() []string { return slices.Sorted(maps.Keys(p.groups)) }

// Group returns a dependency group's requirements, with those of the groups that it includes.
func (p Project) Group(name string) ([]Requirement, error) {
	var texts []string
	names := []string{Normalize(name)}
	for i := 0; i < len(names); i++ {
		entries, ok := p.groups[names[i]]
		if !ok {
			return nil, fmt.Errorf("pyproject.toml has no dependency group %q", names[i])
		}
		for _, entry := range entries {
			switch entry := entry.(type) {
			case string:
				texts = append(texts, entry)
			case map[string]any:
				included, _ := entry["include-group"].(string)
				if included = Normalize(included); !slices.Contains(names, included) {
					names = append(names, included)
				}
			}
		}
	}
	return parseRequirements(texts)
}
