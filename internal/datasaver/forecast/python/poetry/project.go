package poetry

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

const mainGroup = "main"

// A project is a pyproject.toml: its standard tables, and Poetry's own.
type project struct {
	pep.Project
	dir    string
	poetry frontend.Table // [tool.poetry]
}

func parseProject(dir string, data []byte) (*project, error) {
	var file frontend.Table
	if err := frontend.DecodeTOML("pyproject.toml", data, &file); err != nil {
		return nil, err
	}
	standard, err := pep.ParseProject(data)
	p := &project{standard, dir, file.Table("tool", "poetry")}
	p.Name = cmp.Or(p.Name, pep.Normalize(p.poetry.Text("name")), "non-package-mode")
	return p, err
}

// groups returns the names of the groups, and of those that are installed unasked.
func (p *project) groups() (all, usual []string) {
	all = append(p.Groups(), mainGroup)
	if p.poetry["dev-dependencies"] != nil {
		all = append(all, "dev")
	}
	for name := range p.poetry.Table("group") {
		all = append(all, pep.Normalize(name))
	}
	slices.Sort(all)
	all = slices.Compact(all)
	return all, slices.DeleteFunc(slices.Clone(all), func(name string) bool { return p.group(name).Text("optional") == "true" })
}

// group returns [tool.poetry.group.NAME].
func (p *project) group(name string) frontend.Table {
	for key := range p.poetry.Table("group") {
		if pep.Normalize(key) == name {
			return p.poetry.Table("group", key)
		}
	}
	return nil
}

// extras returns the names of the extras.
func (p *project) extras() []string {
	names := slices.Clone(p.Extras)
	for name := range p.poetry.Table("extras") {
		names = append(names, pep.Normalize(name))
	}
	return names
}

// enables reports whether one of the extras lists an optional dependency in [tool.poetry.extras].
func (p *project) enables(extras []string, name string) bool {
	table := p.poetry.Table("extras")
	for extra := range table {
		if slices.Contains(extras, pep.Normalize(extra)) && slices.ContainsFunc(table.Texts(extra), func(text string) bool {
			listed, _ := pep.ParseRequirement(text) // one that cannot be read has no name
			return listed.Name == name
		}) {
			return true
		}
	}
	return false
}

// A reading gathers what a project requires of one environment.
type reading struct {
	*project
	target resolve.Target
	extras []string
	pins   map[string]pep.Version

	requirements []pep.Requirement
	sources      map[string]string // the source that a package names, if any
}

// read adds the groups, and those that they include.
func (r *reading) read(groups []string) error {
	groups = slices.Clone(groups)
	for i := 0; i < len(groups); i++ {
		if err := r.readGroup(groups[i]); err != nil {
			return fmt.Errorf("pyproject.toml: %w", err)
		}
		for _, included := range r.group(groups[i]).Texts("include-groups") {
			if included = pep.Normalize(included); !slices.Contains(groups, included) {
				groups = append(groups, included)
			}
		}
	}
	return nil
}

func (r *reading) readGroup(name string) (err error) {
	var standard []pep.Requirement
	own := r.group(name).Table("dependencies")
	switch {
	case name == mainGroup:
		standard, own = r.Requires, r.poetry.Table("dependencies")
	case slices.Contains(r.Groups(), name):
		if standard, err = r.Group(name); err != nil {
			return err
		}
	case name == "dev" && own == nil:
		own = r.poetry.Table("dev-dependencies")
	}
	for _, requirement := range standard {
		r.add(requirement)
	}
	// Beside a standard table, Poetry's own only says more about the same packages.
	enriches := len(standard) > 0 && (name != mainGroup || !r.Dynamic)
	for _, key := range slices.Sorted(maps.Keys(own)) {
		entries := own.Tables(key)
		if text := own.Text(key); text != "" {
			entries = []frontend.Table{{"version": text}}
		}
		for _, entry := range entries {
			if err := r.readEntry(pep.Normalize(key), entry, enriches); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

func (r *reading) readEntry(name string, entry frontend.Table, enriches bool) error {
	applies, err := r.applies(entry)
	if name == "python" || !applies || err != nil {
		return err
	}
	if source := entry.Text("source"); source != "" {
		r.sources[name] = source
	}
	if enriches || entry.Text("optional") == "true" && !r.enables(r.extras, name) {
		return nil
	}
	versions, err := parseConstraint(entry.Text("version"))
	if err != nil {
		return err
	}
	requirement := pep.Requirement{Name: name, Specifiers: versions.around(r.pins[name]), URL: entry.Text("url")}
	for _, extra := range entry.Texts("extras") {
		requirement.Extras = append(requirement.Extras, pep.Normalize(extra))
	}
	if repository := entry.Text("git"); repository != "" {
		requirement.URL = "git+" + repository
	}
	if requirement.Path = entry.Text("path"); requirement.Path != "" && !filepath.IsAbs(requirement.Path) {
		requirement.Path = filepath.Join(r.dir, requirement.Path)
	}
	r.add(requirement)
	return nil
}

// applies reports whether an entry's python, platform and markers hold.
func (r *reading) applies(entry frontend.Table) (bool, error) {
	pythons, err := parseConstraint(entry.Text("python"))
	if err != nil {
		return false, err
	}
	marker, err := pep.ParseMarker(entry.Text("markers"))
	platform := entry.Text("platform")
	return pythons.allows(r.target.Version) && marker.Holds(r.target.Environment(), r.extras...) &&
		(platform == "" || strings.Contains(platform, r.target.System)), err
}

func (r *reading) add(requirement pep.Requirement) {
	if !requirement.Marker.Holds(r.target.Environment(), r.extras...) {
		return
	}
	requirement.Marker = pep.Marker{}
	if requirement.Name == r.Name { // an extra that gathers others
		requirement.Path = r.dir
	}
	r.requirements = append(r.requirements, requirement)
}
