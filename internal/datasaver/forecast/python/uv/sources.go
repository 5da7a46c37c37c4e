package uv

import (
	"fmt"
	"path/filepath"
	"slices"

	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// require adds the chosen parts of a project to a request, with those of the
// workspace's members that they need. It returns the projects that it installs.
func (c *client) require(r *resolve.Request, w *workspace, p *project, chosen choice) ([]*project, error) {
	type part struct {
		project *project
		choice
	}
	var installed []*project
	seen := map[string]bool{}
	for queue := []part{{p, chosen}}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if !next.groupsOnly && !slices.Contains(installed, next.project) {
			installed = append(installed, next.project)
		}
		if next.project.Dynamic && !next.groupsOnly {
			c.total.Omit(fmt.Errorf("%s's dependencies are known only once it is built", next.project.Name))
		}
		declared, err := next.project.declared(r.Target.Environment(), next.choice)
		if err != nil {
			return nil, err
		}
		c.applySources(r, w, next.project, next.choice)
		for _, requirement := range declared {
			member := w.member(requirement.Name)
			if member == nil {
				r.Requirements = append(r.Requirements, requirement)
			} else if key := requirement.String(); !seen[key] {
				seen[key] = true
				queue = append(queue, part{member, choice{extras: requirement.Extras}})
			}
		}
	}
	return installed, nil
}

// applySources points a request to where [tool.uv.sources] takes packages from.
// A member's own sources overrule the root's.
func (c *client) applySources(r *resolve.Request, w *workspace, member *project, chosen choice) {
	if c.settings.on("no-sources") {
		return
	}
	for _, p := range []*project{w.root, member} {
		for key := range p.uv.Table("sources") {
			name := pep.Normalize(key)
			if source := p.source(name, r.Target.Environment(), chosen); source != nil {
				c.applySource(r, w, p, name, source)
			}
		}
	}
}

func (c *client) applySource(r *resolve.Request, w *workspace, p *project, name string, source frontend.Table) {
	switch path := source.Text("path"); {
	case source.Text("index") != "":
		r.Indexes.Pinned[name] = c.indexNamed(source.Text("index"), p, w.root)
	case source.Text("git") != "":
		r.Sources[name] = pep.Requirement{Name: name, URL: "git+" + source.Text("git")}
	case source.Text("url") != "":
		r.Sources[name] = pep.Requirement{Name: name, URL: source.Text("url")}
	case filepath.IsAbs(path):
		r.Sources[name] = pep.Requirement{Name: name, Path: path}
	case path != "":
		r.Sources[name] = pep.Requirement{Name: name, Path: filepath.Join(p.dir, path)}
	case w.member(name) != nil:
		r.Sources[name] = pep.Requirement{Name: name, Path: w.member(name).dir}
	}
}

// indexNamed returns the URL of the index that a source names.
func (c *client) indexNamed(name string, declaredBy ...*project) string {
	indexes := c.settings[:commandLayers].namedIndexes()
	for _, p := range declaredBy {
		indexes = append(indexes, tableIndexes(p.uv, false)...)
	}
	for _, x := range append(indexes, c.settings.namedIndexes()...) {
		if x.name == name {
			if url, err := x.address(); err == nil {
				return url
			}
			break
		}
	}
	return hiddenIndex
}
