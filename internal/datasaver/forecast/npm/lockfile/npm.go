// Package lockfile reads the locks of npm, pnpm, Yarn and Bun.
//
// It is written by hand because the libraries that list a lock's packages drop
// the edges and the platforms, which decide what is installed.
package lockfile

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"satchel/internal/datasaver/forecast/npm/graph"
)

var errFormat = errors.New("it is not in a known format")

// NPM reads package-lock.json or npm-shrinkwrap.json, of versions 1 to 3; see
// npm's package-lock.json(5).
func NPM(data []byte) (graph.Lock, error) {
	var file struct {
		Packages     map[string]npmEntry
		Dependencies map[string]legacyEntry
	}
	if err := graph.Decode(data, &file); err != nil {
		return graph.Lock{}, err
	}
	lock := graph.Lock{Tree: map[string]*graph.Package{}, Links: map[string]string{}}
	if file.Packages == nil {
		lock.Partial, lock.OmitsScripts = true, true
		addLegacy(lock.Tree, "", file.Dependencies)
	}
	for folder, entry := range file.Packages {
		if entry.Link {
			lock.Links[folder] = entry.Resolved
		} else if folder != "" {
			lock.Tree[folder] = entry.pkg(folder)
		}
	}
	return lock, nil
}

type npmEntry struct {
	graph.Manifest
	Resolved, Integrity string
	Link                bool
}

func (e *npmEntry) pkg(folder string) *graph.Package {
	const marker = "node_modules/"
	i := strings.LastIndex(folder, marker)
	if i < 0 {
		return e.Project()
	}
	p := e.Package()
	p.Name, p.Integrity = cmp.Or(p.Name, folder[i+len(marker):]), e.Integrity
	locate(p, e.Resolved)
	return p
}

// A legacyEntry is a package in a lock of version 1.
type legacyEntry struct {
	Version, Resolved, Integrity string
	Bundled, Optional            bool
	Requires                     map[string]string
	Dependencies                 map[string]legacyEntry
}

func addLegacy(tree map[string]*graph.Package, holder string, entries map[string]legacyEntry) {
	for name, entry := range entries {
		if entry.Optional {
			continue // only the registry knows its platforms
		}
		spec := graph.ParseSpec(name, entry.Version)
		p := (&graph.Manifest{Name: spec.Name, Dependencies: entry.Requires}).Package()
		p.Integrity = entry.Integrity
		if spec.Origin == graph.Registry {
			p.Version = spec.Selector
			locate(p, entry.Resolved)
		} else {
			locate(p, entry.Version)
		}
		if entry.Bundled {
			p.Origin = graph.Local
		}
		folder := path.Join(holder, "node_modules", name)
		tree[folder] = p
		addLegacy(tree, folder, entry.Dependencies)
	}
}

// locate records where a lock says that a package is.
func locate(p *graph.Package, resolved string) {
	switch origin := graph.ParseSpec(p.Name, resolved).Origin; origin {
	case graph.Registry:
	case graph.Tarball:
		p.URL, _, _ = strings.Cut(resolved, "#")
	case graph.File:
		p.Origin = graph.Local // the lock lists its dependencies
	default:
		p.Origin = origin
	}
}
