package cargo

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"satchel/internal/datasaver/lookup"
)

// A manifest is as much of a Cargo.toml as chooses dependencies ("The Manifest Format").
type manifest struct {
	dependencyTables
	Package *struct {
		Name      string
		Version   any
		Workspace string
	}
	Workspace *struct {
		Members        []string
		Exclude        []string
		DefaultMembers []string `toml:"default-members"`
		Dependencies   map[string]any
		Package        struct{ Version string }
	}
	Target   map[string]dependencyTables
	Features map[string][]string
	Patch    map[string]map[string]any

	dir string
}

type dependencyTables struct {
	Dependencies map[string]any
	Dev          map[string]any `toml:"dev-dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
}

// manifests reads each folder's Cargo.toml once.
type manifests struct {
	session *lookup.Session
	read    map[string]*manifest
}

func (ms manifests) in(dir string) (*manifest, error) {
	if m, ok := ms.read[dir]; ok {
		return m, nil
	}
	path := filepath.Join(dir, "Cargo.toml")
	data, err := ms.session.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m := &manifest{dir: dir}
	if toml.Unmarshal(data, m) != nil || m.Package == nil && m.Workspace == nil {
		return nil, fmt.Errorf("%s is not valid", path)
	}
	ms.read[dir] = m
	return m, nil
}

// rootOf returns the manifest of the workspace that m belongs to, which may be m ("Workspaces").
func (ms manifests) rootOf(m *manifest) *manifest {
	if m.Workspace != nil {
		return m
	}
	start := filepath.Dir(m.dir)
	if m.Package.Workspace != "" {
		start = resolve(m.dir, m.Package.Workspace)
	}
	for dir, previous := start, ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		if above, err := ms.in(dir); err == nil && above.Workspace != nil && !above.excludes(m.dir) {
			return above
		}
	}
	return m
}

func (m *manifest) excludes(dir string) bool {
	return slices.ContainsFunc(m.Workspace.Exclude, func(path string) bool { return within(resolve(m.dir, path), dir) })
}

// members returns the packages of the workspace at root, with the path dependencies inside it.
func (ms manifests) members(root *manifest) []*manifest {
	if root.Workspace == nil {
		return []*manifest{root}
	}
	var members []*manifest
	for dirs := append([]string{root.dir}, root.expand(root.Workspace.Members)...); len(dirs) > 0; dirs = dirs[1:] {
		m, err := ms.in(dirs[0])
		if err != nil || m.Package == nil || root.excludes(m.dir) || slices.Contains(members, m) {
			continue
		}
		members = append(members, m)
		for _, dep := range ms.release(m).Deps {
			if dep.path != "" && within(root.dir, dep.path) {
				dirs = append(dirs, dep.path)
			}
		}
	}
	return members
}

func (m *manifest) expand(patterns []string) (dirs []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(resolve(m.dir, pattern)) // a bad pattern matches nothing
		dirs = append(dirs, matches...)
	}
	return dirs
}

// release describes a package as the index would.
func (ms manifests) release(m *manifest) *release {
	root := ms.rootOf(m)
	rel := &release{Name: m.Package.Name, Features: m.Features}
	if rel.Version, _ = m.Package.Version.(string); rel.Version == "" && root.Workspace != nil {
		rel.Version = root.Workspace.Package.Version
	}
	targets := map[string]dependencyTables{"": m.dependencyTables}
	maps.Copy(targets, m.Target)
	for _, target := range slices.Sorted(maps.Keys(targets)) {
		add := func(kind string, table map[string]any) {
			for _, name := range slices.Sorted(maps.Keys(table)) {
				dep := m.dependency(name, table[name], root)
				dep.Kind, dep.Target = kind, target
				rel.Deps = append(rel.Deps, dep)
			}
		}
		add("normal", targets[target].Dependencies)
		add("build", targets[target].Build)
		add("dev", targets[target].Dev)
	}
	return rel
}

// dependency reads one entry of a dependency table ("Specifying Dependencies").
func (m *manifest) dependency(name string, value any, root *manifest) dependency {
	dep := dependency{Name: name, DefaultFeatures: true}
	table, ok := value.(map[string]any)
	if !ok {
		dep.Req, _ = value.(string)
		return dep
	}
	text := func(key string) string {
		text, _ := table[key].(string)
		return text
	}
	bare := table["default-features"] == false || table["default_features"] == false
	if table["workspace"] == true && root != nil && root.Workspace != nil {
		dep = root.dependency(name, root.Workspace.Dependencies[name], nil)
		dep.DefaultFeatures = dep.DefaultFeatures || table["default-features"] == true
	} else {
		dep.Req, dep.Package, dep.DefaultFeatures = text("version"), text("package"), !bare
		dep.registryName, dep.git = text("registry"), text("git")
		if path := text("path"); path != "" {
			dep.path = resolve(m.dir, path)
		}
	}
	dep.Features = append(dep.Features, stringsOf(table["features"])...)
	dep.Optional = table["optional"] == true
	return dep
}

// A lockfile is Cargo.lock's packages, by name.
type lockfile map[string][]locked

type locked struct {
	Name, Version, Source, Checksum string
	// Dependencies are each "NAME", "NAME VERSION" or "NAME VERSION (SOURCE)".
	Dependencies []string
}

func parseLock(data []byte) (lockfile, error) {
	var file struct{ Package []locked }
	if toml.Unmarshal(data, &file) != nil {
		return nil, errors.New("the lock file is not valid")
	}
	lock := lockfile{}
	for _, p := range file.Package {
		lock[p.Name] = append(lock[p.Name], p)
	}
	return lock, nil
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// findAbove returns the nearest folder at or above dir that holds name, or "".
func findAbove(dir, name string) string {
	for previous := ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		if exists(filepath.Join(dir, name)) {
			return dir
		}
	}
	return ""
}
