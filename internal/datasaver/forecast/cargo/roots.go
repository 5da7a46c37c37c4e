package cargo

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
)

// errNoProject means that cargo will fail for want of a manifest.
var errNoProject = errors.New("there is no Cargo.toml yet")

// A root is a package that the command builds, and the features that it asks for.
type root struct {
	choice
	features []string
}

// installsFromRegistry reports whether the command starts from names instead of a project.
func (r *request) installsFromRegistry() bool { return r.verb == "install" && !r.args.Has("--path") }

// projectDir returns the folder of the manifest that the command starts from.
func (r *request) projectDir(remote bool) (string, error) {
	dir := r.in.Dir
	if word, ok := r.args.Value("--manifest-path"); ok {
		if dir = r.path(word); dir != "" {
			dir = filepath.Dir(dir)
		}
	} else if word, ok := r.args.Value("--path"); ok {
		dir = r.path(word)
	}
	switch {
	case remote:
		return "", errors.New("the manifest is on the machine that runs the command")
	case dir == "":
		return "", errors.New("the folder is known only when the command runs")
	case !exists(dir):
		return "", errors.New("the folder does not exist yet, so its Cargo.toml cannot be read")
	}
	if dir = findAbove(dir, "Cargo.toml"); dir == "" {
		return "", errNoProject
	}
	return dir, nil
}

// openProject reads the workspace around dir, and returns the members that the command selects.
func (c *chooser) openProject(dir string) ([]root, error) {
	r := c.request
	current, err := c.manifests.in(dir)
	if err != nil {
		return nil, err
	}
	top := c.manifests.rootOf(current)
	for _, table := range top.Patch {
		for name, value := range table {
			patch := top.dependency(name, value, nil)
			c.patches[patch.crate()] = patch
		}
	}
	if data, err := c.session.ReadFile(filepath.Join(top.dir, "Cargo.lock")); err == nil {
		if c.lock, err = parseLock(data); err != nil {
			return nil, err
		}
	}
	r.unlock(c.lock)

	var roots []root
	for _, m := range c.manifests.members(top) {
		if r.selects(m, current, top) {
			roots = append(roots, root{c.fromManifest(m), r.featuresOf(m.Package.Name)})
		}
	}
	if len(roots) == 0 && r.args.Has("-p", "--package") {
		return nil, errors.New("the package that is asked for is no member of the workspace")
	} else if len(roots) == 0 && current.Package != nil {
		roots = []root{{c.fromManifest(current), r.featuresOf(current.Package.Name)}}
	}
	return roots, nil
}

// unlock forgets the versions that the command chooses afresh.
func (r *request) unlock(lock lockfile) {
	named := slices.Concat(r.args.Operands, r.args.Values("-p", "--package"))
	switch {
	case r.verb == "update" && r.args.Has("-w", "--workspace"):
	case r.verb == "update" && len(named) > 0:
		for _, word := range named {
			name, _, _ := strings.Cut(word.Text, "@")
			delete(lock, name)
		}
	case r.verb == "update", r.verb == "generate-lockfile", r.verb == "install" && !r.args.Has("--locked"):
		clear(lock)
	}
}

// selects reports whether the command works on a member ("Package selection").
func (r *request) selects(member, current, top *manifest) bool {
	isNamed := func(names ...string) bool {
		return slices.ContainsFunc(r.args.Values(names...), func(spec command.Word) bool {
			pattern, _, _ := strings.Cut(spec.Text, "@")
			matches, _ := path.Match(pattern, member.Package.Name)
			return matches || spec.Unknown
		})
	}
	switch {
	case r.takesAll() || r.verb == "metadata" || r.verb == "update" || r.verb == "generate-lockfile":
		return true
	case r.args.Has("--workspace", "--all"):
		return !isNamed("--exclude")
	case r.args.Has("-p", "--package"):
		return isNamed("-p", "--package")
	case current == top && top.Workspace != nil && top.Workspace.DefaultMembers != nil:
		return slices.Contains(top.expand(top.Workspace.DefaultMembers), member.dir)
	}
	return member == current || current.Package == nil
}

// featuresOf returns the features that the command asks of a package.
func (r *request) featuresOf(name string) []string {
	if r.verb == "add" {
		return []string{"default"} // its options are about the new dependency
	}
	var features []string
	if !r.args.Has("--no-default-features") {
		features = append(features, "default")
	}
	for _, feature := range r.features() {
		features = append(features, strings.TrimPrefix(feature, name+"/"))
	}
	return features
}

// named returns a package that depends on the crates that install or add names.
func (c *chooser) named(operands []command.Word) (root, error) {
	r := c.request
	registry, _ := r.args.Value("--registry")
	index, _ := r.args.Value("--index")
	version, _ := r.args.Value("--version", "--vers")
	rel := &release{}
	for _, word := range append(slices.Clip(operands), registry, index, version) {
		if word.Unknown || word.Inherited {
			return root{}, fmt.Errorf("%s is known only when the command runs", word)
		}
	}
	for _, word := range operands {
		name, req, _ := strings.Cut(word.Text, "@")
		dep := dependency{Name: name, Req: cmp.Or(req, version.Text), Registry: index.Text, DefaultFeatures: !r.args.Has("--no-default-features")}
		if index.Text == "" {
			dep.registryName = cmp.Or(registry.Text, c.config.registry)
		}
		if dep.Req == "latest" {
			dep.Req = ""
		} else if r.verb == "install" && series(dep.Req) != "" {
			dep.Req = "=" + dep.Req // unlike in a manifest, a bare version is exact
		}
		for _, feature := range r.features() {
			dep.Features = append(dep.Features, strings.TrimPrefix(feature, name+"/"))
		}
		rel.Deps = append(rel.Deps, dep)
	}
	return root{choice: choice{release: rel}}, nil
}
