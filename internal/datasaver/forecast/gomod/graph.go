package gomod

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"satchel/internal/datasaver/forecast"
)

// A graph is the requirements that have been read, and the versions that they select.
type graph struct {
	*project
	source   *source
	selected map[string]string

	files sync.Map // module.Version -> func() (*modfile.File, error)
}

// goMod returns a module's go.mod after replacement, reading it only once.
func (g *graph) goMod(ctx context.Context, m module.Version) (*modfile.File, error) {
	m = g.actual(m)
	load, _ := g.files.LoadOrStore(m, sync.OnceValues(func() (*modfile.File, error) {
		var data []byte
		var err error
		if m.Version == "" {
			data, err = g.source.session.ReadFile(filepath.Join(m.Path, "go.mod"))
		} else {
			data, err = g.source.goMod(ctx, m)
		}
		if err != nil {
			return nil, err
		}
		return modfile.ParseLax("go.mod", data, nil)
	}))
	return load.(func() (*modfile.File, error))()
}

// raise selects each version unless a later one of its module is selected.
func (g *graph) raise(versions ...module.Version) {
	for _, m := range versions {
		if g.dirs[m.Path] == "" && !g.exclude[m] && semver.Compare(m.Version, g.selected[m.Path]) > 0 {
			g.selected[m.Path] = m.Version
		}
	}
}

// expand applies minimal version selection to what roots require. It stops at a
// pruned go.mod unless an unpruned one led there ("Module graph pruning").
func (g *graph) expand(ctx context.Context, roots []module.Version, unpruned bool, failed func(module.Version, error)) {
	type visit struct {
		module.Version
		unpruned bool
	}
	seen := map[visit]bool{}
	var wave []visit
	enqueue := func(versions []module.Version, unpruned bool) {
		for _, m := range versions {
			if v := (visit{m, unpruned}); !seen[v] && !g.exclude[m] {
				seen[v], wave = true, append(wave, v)
			}
		}
	}
	g.raise(roots...)
	enqueue(roots, unpruned)
	for len(wave) > 0 {
		visits := wave
		wave = nil
		files, errs := forecast.InParallel(visits, func(v visit) (*modfile.File, error) { return g.goMod(ctx, v.Version) })
		for i, v := range visits {
			if errs[i] != nil {
				failed(v.Version, errs[i])
				continue
			}
			required := requirements(files[i])
			g.raise(required...)
			if v.unpruned || !isPruned(files[i]) {
				enqueue(required, true)
			}
		}
	}
}

// current returns a module at its selected version, which is empty if there is none.
func (g *graph) current(path string) module.Version {
	return module.Version{Path: path, Version: g.selected[path]}
}

func (g *graph) buildList() []module.Version {
	var list []module.Version
	for _, path := range slices.Sorted(maps.Keys(g.selected)) {
		list = append(list, g.current(path))
	}
	return list
}

// isMissing reports whether using a module would take a download.
func (g *graph) isMissing(m module.Version) bool {
	m = g.actual(m)
	return m.Version != "" && !g.source.has(m)
}
