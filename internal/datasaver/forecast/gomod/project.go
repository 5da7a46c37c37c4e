package gomod

import (
	"cmp"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"satchel/internal/datasaver/lookup"
)

var errNoModule = errors.New("there is no go.mod yet")

// A project is the main module, or those of a workspace. The zero project is
// what `go install PACKAGE@VERSION` starts from.
type project struct {
	root      string            // the folder of go.work or go.mod
	dirs      map[string]string // of each main module, by path
	workspace bool
	unpruned  bool // go.mod is too old to list all that its packages import

	require    []module.Version
	exclude    map[module.Version]bool
	replace    map[module.Version]module.Version // to a folder, if the version is empty
	tools      []string
	toolchains []string // that the go and toolchain lines ask for
}

func loadProject(s *lookup.Session, dir, gowork, modFile string) (*project, error) {
	switch {
	case s.Remote():
		return nil, errors.New("go.mod is on the machine that runs the command")
	case dir == "":
		return nil, errors.New("the folder is known only when the command runs")
	case !exists(dir):
		return nil, errors.New("the folder does not exist yet, so its go.mod cannot be read")
	}
	p := &project{dirs: map[string]string{}, exclude: map[module.Version]bool{}, replace: map[module.Version]module.Version{}}
	if gowork == "" || gowork == "auto" {
		gowork = findAbove(dir, "go.work")
	}
	if gowork != "" && gowork != "off" {
		return p, p.addWorkspace(s, resolve(dir, gowork))
	}
	path := findAbove(dir, "go.mod")
	if path == "" {
		return nil, errNoModule
	}
	p.root = filepath.Dir(path)
	return p, p.addModule(s, p.root, resolve(dir, cmp.Or(modFile, path)))
}

func findAbove(dir, name string) string {
	for ; !exists(filepath.Join(dir, name)); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return filepath.Join(dir, name)
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (p *project) addWorkspace(s *lookup.Session, path string) error {
	data, err := s.ReadFile(path)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork("go.work", data, nil)
	if err != nil {
		return errors.New("go.work is not valid") // the parser would quote the file, which the command chose
	}
	p.root, p.workspace = filepath.Dir(path), true
	for _, use := range work.Use {
		dir := resolve(p.root, use.Path)
		if err := p.addModule(s, dir, filepath.Join(dir, "go.mod")); err != nil {
			return err
		}
	}
	for _, r := range work.Replace {
		maps.DeleteFunc(p.replace, func(old, _ module.Version) bool { return old.Path == r.Old.Path && r.Old.Version == "" })
	}
	p.addReplacements(p.root, work.Replace)
	p.toolchains = toolchainsOf(work.Go, work.Toolchain)
	return nil
}

func (p *project) addModule(s *lookup.Session, dir, path string) error {
	data, err := s.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil || file.Module == nil {
		return fmt.Errorf("%s is not valid", filepath.Base(path))
	}
	p.dirs[file.Module.Mod.Path] = dir
	p.unpruned = p.unpruned || !isPruned(file)
	p.require = append(p.require, requirements(file)...)
	for _, e := range file.Exclude {
		p.exclude[e.Mod] = true
	}
	for _, t := range file.Tool {
		p.tools = append(p.tools, t.Path)
	}
	p.addReplacements(dir, file.Replace)
	p.toolchains = toolchainsOf(file.Go, file.Toolchain)
	return nil
}

func (p *project) addReplacements(dir string, replacements []*modfile.Replace) {
	for _, r := range replacements {
		if r.New.Version == "" {
			r.New.Path = resolve(dir, r.New.Path)
		}
		p.replace[r.Old] = r.New
	}
}

// actual returns what stands for a module after replacement.
func (p *project) actual(m module.Version) module.Version {
	return cmp.Or(p.replace[m], p.replace[module.Version{Path: m.Path}], m)
}

// owns reports whether an import path lies in a main module or in one replaced by a folder.
func (p *project) owns(importPath string) bool {
	for _, prefix := range prefixes(importPath) {
		if actual, ok := p.replace[module.Version{Path: prefix}]; p.dirs[prefix] != "" || ok && actual.Version == "" {
			return true
		}
	}
	return false
}

// summed returns the versions whose files go.sum vouches for.
func (p *project) summed(s *lookup.Session) []module.Version {
	data, _ := s.ReadFile(filepath.Join(p.root, "go.sum")) // a new module has none
	var versions []module.Version
	for line := range strings.Lines(string(data)) {
		if f := strings.Fields(line); len(f) == 3 && module.Check(f[0], f[1]) == nil && !strings.HasSuffix(f[1], "/go.mod") {
			versions = append(versions, module.Version{Path: f[0], Version: f[1]})
		}
	}
	return versions
}

func toolchainsOf(goLine *modfile.Go, toolchain *modfile.Toolchain) (names []string) {
	if goLine != nil {
		names = append(names, "go"+goLine.Version)
	}
	if toolchain != nil {
		names = append(names, toolchain.Name)
	}
	return names
}

// isPruned reports whether a go.mod lists every module that its packages need ("Module graph pruning").
func isPruned(file *modfile.File) bool {
	return file.Go != nil && version.Compare("go"+file.Go.Version, "go1.17") >= 0
}

func requirements(file *modfile.File) []module.Version {
	versions := make([]module.Version, len(file.Require))
	for i, r := range file.Require {
		versions[i] = r.Mod
	}
	return versions
}

// prefixes returns the paths of the modules that could hold a package, longest first.
func prefixes(importPath string) []string {
	paths := []string{importPath}
	for i := len(importPath) - 1; i > 0; i-- {
		if importPath[i] == '/' {
			paths = append(paths, importPath[:i])
		}
	}
	return paths
}
