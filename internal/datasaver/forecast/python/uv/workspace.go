package uv

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

// A project is a folder with a pyproject.toml, or a script with inline metadata.
// A script, and a workspace's root without a [project] table, have no name.
type project struct {
	pep.Project
	dir    string
	uv     frontend.Table // [tool.uv]
	builds bool           // it has a [build-system]
}

// A workspace is the projects that share a lock file and an environment.
type workspace struct {
	root, current *project
	members       []*project // the root first
	lockPath      string
	script        bool
}

var errNoProject = errors.New("no pyproject.toml is there yet")

// projectDir returns where uv starts to look for a project, or "" if that cannot be known.
func (c *client) projectDir() string {
	if word, ok := c.settings.word("project"); ok {
		dir, _ := c.Abs(word)
		return dir
	}
	return c.Dir
}

// findWorkspace returns the workspace of the nearest project from dir upwards.
func (c *client) findWorkspace(dir string) (*workspace, error) {
	if nearest, ok := c.Nearest(dir, "pyproject.toml"); ok && (nearest == dir || c.Exists(dir)) {
		return c.workspaceAt(nearest)
	}
	switch {
	case dir == "":
		return nil, errors.New("the project's folder is known only once the command runs")
	case c.Session.Remote():
		return nil, fmt.Errorf("cannot read pyproject.toml: %w", lookup.ErrRemote)
	}
	return nil, errNoProject
}

// workspaceAt returns the workspace of the project in dir.
func (c *client) workspaceAt(dir string) (*workspace, error) {
	if !filepath.IsAbs(dir) {
		return nil, errNoProject
	}
	current, err := c.readProject(dir)
	if err != nil {
		return nil, err
	}
	root := current
	if above, ok := c.Nearest(filepath.Dir(dir), "pyproject.toml"); ok && current.uv.Table("workspace") == nil {
		if parent, err := c.readProject(above); err == nil && slices.Contains(c.memberDirs(parent), dir) {
			root = parent
		}
	}
	w := newWorkspace(root)
	w.current = current
	for _, memberDir := range c.memberDirs(root) {
		member := current
		if memberDir != dir {
			if member, err = c.readProject(memberDir); err != nil {
				return nil, err
			}
		}
		w.members = append(w.members, member)
	}
	return w, nil
}

func newWorkspace(root *project) *workspace {
	return &workspace{root: root, current: root, members: []*project{root}, lockPath: filepath.Join(root.dir, "uv.lock")}
}

// memberDirs returns the folders of a workspace's members, other than its root.
func (c *client) memberDirs(root *project) []string {
	match := func(key string) (dirs []string) {
		for _, pattern := range root.uv.Table("workspace").Texts(key) {
			dirs = append(dirs, c.Glob(root.dir, path.Clean(pattern))...)
		}
		return dirs
	}
	excluded := append(match("exclude"), root.dir)
	return slices.DeleteFunc(match("members"), func(dir string) bool {
		return slices.Contains(excluded, dir) || !c.Exists(filepath.Join(dir, "pyproject.toml"))
	})
}

func (c *client) readProject(dir string) (*project, error) {
	data, err := c.ReadFile(filepath.Join(dir, "pyproject.toml"))
	if err != nil {
		return nil, err
	}
	var file frontend.Table
	if err := frontend.DecodeTOML("pyproject.toml", data, &file); err != nil {
		return nil, err
	}
	p := &project{dir: dir, uv: file.Table("tool", "uv"), builds: file.Table("build-system") != nil}
	p.Project, err = pep.ParseProject(data)
	p.Dynamic = p.Dynamic && p.Declared
	return p, err
}

// scriptWorkspace returns a script's inline metadata as a workspace of its own.
func (c *client) scriptWorkspace(location string, metadata []byte) (*workspace, error) {
	var file frontend.Table
	if err := frontend.DecodeTOML("the script's inline metadata", metadata, &file); err != nil {
		return nil, err
	}
	p := &project{dir: c.Dir, uv: file.Table("tool", "uv")}
	if filepath.IsAbs(location) {
		p.dir = filepath.Dir(location)
	}
	p.Requires = c.parse(frontend.Words(file.Texts("dependencies")...), pep.ParseArgument)
	p.RequiresPython, _ = pep.ParseSpecifiers(file.Text("requires-python")) // uv refuses a bad one

	c.overrule(p.uv, p.dir)

	w := newWorkspace(p)
	w.lockPath, w.script = location+".lock", true
	return w, nil
}

func (w *workspace) member(name string) *project {
	for _, member := range w.members {
		if member.Name == name {
			return member
		}
	}
	return nil
}

// groups returns the names of the project's dependency groups.
func (p *project) groups() []string {
	names := p.Groups()
	if p.uv["dev-dependencies"] != nil && !slices.Contains(names, "dev") {
		names = append(names, "dev")
	}
	return names
}

// A choice is the parts of a project that are installed.
type choice struct {
	extras, groups []string
	groupsOnly     bool // the project and its own dependencies are left out
}

// choose returns the parts of a project that the settings ask for.
func (c *client) choose(p *project) choice {
	s := c.settings
	only := s.names("only-group")
	if s.on("only-dev") {
		only = append(only, "dev")
	}
	wanted := slices.Concat(only, s.names("group"))
	if s.on("dev") {
		wanted = append(wanted, "dev")
	}
	useDefaults := len(only) == 0 && !s.on("no-default-groups")
	if useDefaults && p.uv["default-groups"] == nil {
		wanted = append(wanted, "dev")
	} else if useDefaults {
		for _, name := range p.uv.Texts("default-groups") {
			wanted = append(wanted, pep.Normalize(name))
		}
	}
	all := s.on("all-groups") || useDefaults && p.uv.Text("default-groups") == "all"
	unwanted := s.names("no-group")
	if s.on("no-dev") && !c.flags.has("dev") {
		unwanted = append(unwanted, "dev")
	}
	groups := slices.DeleteFunc(p.groups(), func(name string) bool {
		return !all && !slices.Contains(wanted, name) || slices.Contains(unwanted, name)
	})
	return choice{extras: c.chooseExtras(p), groups: groups, groupsOnly: len(only) > 0}
}

func (c *client) chooseExtras(p *project) []string {
	if !c.settings.on("all-extras") {
		return c.settings.names("extra")
	}
	unwanted := c.settings.names("no-extra")
	return slices.DeleteFunc(slices.Clone(p.Extras), func(name string) bool { return slices.Contains(unwanted, name) })
}

// declared returns what the chosen parts of a project require in an environment, without markers.
func (p *project) declared(env pep.Environment, chosen choice) ([]pep.Requirement, error) {
	var all []pep.Requirement
	if !chosen.groupsOnly {
		all = slices.Clone(p.Requires)
	}
	for _, name := range chosen.groups {
		group, err := p.Group(name)
		if err != nil && (name != "dev" || slices.Contains(p.Groups(), name)) {
			return nil, err
		}
		all = append(all, group...)
	}
	if slices.Contains(chosen.groups, "dev") {
		for _, text := range p.uv.Texts("dev-dependencies") {
			r, err := pep.ParseRequirement(text)
			if err != nil {
				return nil, fmt.Errorf("pyproject.toml: dev-dependencies: %w", err)
			}
			all = append(all, r)
		}
	}
	all = slices.DeleteFunc(all, func(r pep.Requirement) bool { return !r.Marker.Holds(env, chosen.extras...) })
	for i := range all {
		all[i].Marker = pep.Marker{}
	}
	return all, nil
}

// source returns the entry of [tool.uv.sources] that applies to a package, or nil.
func (p *project) source(name string, env pep.Environment, chosen choice) frontend.Table {
	sources := p.uv.Table("sources")
	for key := range sources {
		if pep.Normalize(key) != name {
			continue
		}
		for _, source := range sources.Tables(key) {
			marker, _ := pep.ParseMarker(source.Text("marker")) // uv refuses a bad one
			part := pep.Normalize(cmp.Or(source.Text("extra"), source.Text("group")))
			if marker.Holds(env) && (part == "" || slices.Contains(chosen.extras, part) || slices.Contains(chosen.groups, part)) {
				return source
			}
		}
	}
	return nil
}

// buildRequirements returns what uv fetches in order to build the project.
func (p *project) buildRequirements() []pep.Requirement {
	if !p.builds {
		return []pep.Requirement{{Name: "setuptools"}}
	}
	return slices.DeleteFunc(slices.Clone(p.BuildRequires), func(r pep.Requirement) bool {
		return r.Name == "uv-build" // uv has this backend built in
	})
}

// packaged reports whether uv installs the project itself, and not only its dependencies.
func (p *project) packaged() bool {
	if setting := p.uv.Text("package"); setting != "" {
		return isTrue(setting)
	}
	return p.builds && p.Declared
}
