package npm

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/forecast/npm/lockfile"
	"satchel/internal/datasaver/lookup"
)

// A project is a folder with a package.json, and its workspaces.
type project struct {
	dir      string
	manifest projectManifest
	pnpm     pnpmWorkspace
	// members holds the root, under ".", and the workspaces, by folder.
	members map[string]*graph.Package
	current string // the member that the command runs in
	found   bool   // or else there is no package.json to read
}

type projectManifest struct {
	graph.Manifest
	PackageManager string
	Workspaces     any // a list of patterns, or an object with one under "packages"
	Overrides      map[string]any
	Resolutions    map[string]string
	PNPM           struct{ Overrides map[string]string }
}

type pnpmWorkspace struct {
	Packages  []string
	Overrides map[string]string
	Catalog   map[string]string
	Catalogs  map[string]map[string]string
}

func emptyProject(dir string) *project {
	return &project{dir: dir, current: ".", members: map[string]*graph.Package{".": {Origin: graph.Local}}}
}

// findProject returns the project that a client finds from a folder: the nearest,
// or one above that has it as a workspace. A folder that does not exist yet is
// about to be made or cloned, so nothing above it counts.
func findProject(session *lookup.Session, c client, start string, searchUp bool) (*project, error) {
	if !exists(start) {
		return emptyProject(start), nil
	}
	var nearest *project
	for _, dir := range ancestors(start) {
		p, err := readProject(session, c, dir)
		switch {
		case nearest != nil:
			if folder, _ := filepath.Rel(dir, nearest.dir); err == nil && p.members[filepath.ToSlash(folder)] != nil {
				p.current = filepath.ToSlash(folder)
				return p, nil
			}
		case err != nil || !searchUp:
			return p, err
		case p.found:
			nearest = p
		}
	}
	if nearest == nil {
		return emptyProject(start), nil
	}
	return nearest, nil
}

func readProject(session *lookup.Session, c client, dir string) (*project, error) {
	p := emptyProject(dir)
	data, err := readFile(session, within(dir, "package.json"))
	if err == nil {
		p.found, err = true, graph.Decode(data, &p.manifest)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("package.json cannot be read: %w", err)
	}
	p.members["."] = p.manifest.Project()

	patterns := p.manifest.workspaces()
	if c == pnpm {
		data, err := readFile(session, within(dir, "pnpm-workspace.yaml"))
		if err == nil && yaml.Unmarshal(data, &p.pnpm) != nil {
			return nil, errors.New("pnpm-workspace.yaml cannot be read")
		}
		p.found, patterns = p.found || err == nil, p.pnpm.Packages
	}
	for _, folder := range matchFolders(dir, patterns) {
		var m graph.Manifest
		if data, err := readFile(session, within(dir, folder, "package.json")); err == nil {
			if err := graph.Decode(data, &m); err != nil {
				return nil, fmt.Errorf("%s/package.json cannot be read: %w", folder, err)
			}
			p.members[folder] = m.Project()
		}
	}
	return p, nil
}

func (m *projectManifest) workspaces() []string {
	field := m.Workspaces
	if object, ok := field.(map[string]any); ok {
		field = object["packages"]
	}
	list, _ := field.([]any)
	var patterns []string
	for _, item := range list {
		if pattern, ok := item.(string); ok {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// folders returns the members' folders in order.
func (p *project) folders() []string { return slices.Sorted(maps.Keys(p.members)) }

// named returns the folders of the members that a name, path or pattern selects.
func (p *project) named(selector string) []string {
	// pnpm's dots add dependencies, which are followed anyway, or dependents.
	selector = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(selector, "..."), "..."), "^")
	pattern := path.Clean(strings.Trim(selector, "{}"))
	return slices.DeleteFunc(p.folders(), func(folder string) bool {
		name := p.members[folder].Name
		return !matches(selector, name) && !matches(selector, path.Base(name)) &&
			!matches(pattern, folder) && (pattern == "." || !matches(pattern, path.Dir(folder)))
	})
}

// usesBerry reports whether the project is one of Yarn 2 or later.
func (p *project) usesBerry(session *lookup.Session) bool {
	if version, ok := strings.CutPrefix(p.manifest.PackageManager, "yarn@"); ok {
		return !strings.HasPrefix(version, "1.")
	}
	lock, _ := readFile(session, within(p.dir, "yarn.lock"))
	return lockfile.IsBerry(lock) || len(lock) == 0 && exists(within(p.dir, ".yarnrc.yml"))
}

// lock returns the client's lock, and its name if there is one.
func (p *project) lock(session *lookup.Session, c client) (graph.Lock, string, error) {
	names, parse := []string{"yarn.lock"}, lockfile.Yarn
	switch c {
	case npm:
		names, parse = []string{"npm-shrinkwrap.json", "package-lock.json"}, lockfile.NPM
	case pnpm:
		names, parse = []string{"pnpm-lock.yaml"}, lockfile.PNPM
	case bun:
		names, parse = []string{"bun.lock"}, lockfile.Bun
	}
	for _, name := range names {
		data, err := readFile(session, within(p.dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var lock graph.Lock
		if err == nil {
			lock, err = parse(data)
		}
		if err != nil {
			return graph.Lock{}, "", fmt.Errorf("%s was left aside: %w", name, err)
		}
		return lock, name, nil
	}
	return graph.Lock{}, "", nil
}
