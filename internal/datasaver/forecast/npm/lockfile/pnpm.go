package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"satchel/internal/datasaver/forecast/npm/graph"
)

type pnpmFile struct {
	Version   string                  `yaml:"lockfileVersion"`
	Root      pnpmImporter            `yaml:",inline"` // in version 6, without workspaces
	Importers map[string]pnpmImporter `yaml:"importers"`
	Packages  map[string]pnpmEntry    `yaml:"packages"`
	Snapshots map[string]pnpmEntry    `yaml:"snapshots"`
}

type pnpmImporter struct {
	Prod     pnpmSection `yaml:"dependencies"`
	Dev      pnpmSection `yaml:"devDependencies"`
	Optional pnpmSection `yaml:"optionalDependencies"`
}

type pnpmSection map[string]struct{ Specifier, Version string }

type pnpmEntry struct {
	Name, Version string
	Resolution    struct{ Integrity, Tarball, Type string }
	OS, CPU, Libc yamlList
	RequiresBuild bool                               `yaml:"requiresBuild"`
	Dependencies  map[string]string                  `yaml:"dependencies"`
	Optional      map[string]string                  `yaml:"optionalDependencies"`
	Peers         map[string]struct{ Optional bool } `yaml:"peerDependenciesMeta"`
}

// A yamlList is a sequence of strings, or one string.
type yamlList []string

func (l *yamlList) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*l = yamlList{n.Value}
		return nil
	}
	return n.Decode((*[]string)(l))
}

// PNPM reads pnpm-lock.yaml, of version 6 (pnpm 8) or 9.
func PNPM(data []byte) (graph.Lock, error) {
	file, err := decodePNPM(data)
	if err != nil {
		return graph.Lock{}, err
	}
	lock := graph.Lock{Pins: map[graph.Pin]*graph.Package{}, OmitsScripts: file.Snapshots != nil}
	byKey := file.packages()
	pin := func(pin graph.Pin, reference string) {
		// A reference is a version, or for an alias a whole key.
		p := cmp.Or(byKey[pin.Name+"@"+reference], byKey[strings.TrimPrefix(reference, "/")])
		if p != nil {
			lock.Pins[pin] = p
		}
	}
	for _, p := range byKey {
		for _, dep := range p.Dependencies {
			pin(graph.Pin{Name: dep.Name, Spec: dep.Spec}, dep.Spec)
		}
	}
	if file.Importers == nil {
		file.Importers = map[string]pnpmImporter{".": file.Root}
	}
	for folder, importer := range file.Importers {
		for _, section := range []pnpmSection{importer.Prod, importer.Dev, importer.Optional} {
			for name, dep := range section {
				pin(graph.Pin{Project: folder, Name: name, Spec: dep.Specifier}, dep.Version)
			}
		}
	}
	return lock, nil
}

// decodePNPM returns the last document. One before it locks pnpm itself.
func decodePNPM(data []byte) (pnpmFile, error) {
	var last pnpmFile
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var file pnpmFile
		err := decoder.Decode(&file)
		if errors.Is(err, io.EOF) && last.Version != "" {
			return last, nil
		} else if err != nil {
			return last, errFormat
		}
		last = file
	}
}

// packages returns a package for each combination of a version and its peers.
func (f *pnpmFile) packages() map[string]*graph.Package {
	snapshots := f.Snapshots
	if snapshots == nil {
		snapshots = f.Packages
	}
	byKey := map[string]*graph.Package{}
	for key, snapshot := range snapshots {
		id, _, _ := strings.Cut(key, "(")
		entry, ok := f.Packages[id]
		if !ok {
			entry = snapshot
		}
		// An optional peer is installed only if something else wants it.
		maps.DeleteFunc(snapshot.Optional, func(name, _ string) bool { return entry.Peers[name].Optional })
		name, version := graph.SplitName(strings.TrimPrefix(id, "/"))
		p := (&graph.Manifest{Dependencies: snapshot.Dependencies, OptionalDependencies: snapshot.Optional}).Package()
		p.Name, p.Version = cmp.Or(entry.Name, name), cmp.Or(entry.Version, version)
		p.OS, p.CPU, p.Libc = entry.OS, entry.CPU, entry.Libc
		p.Integrity, p.InstallScript = entry.Resolution.Integrity, entry.RequiresBuild
		switch entry.Resolution.Type {
		case "":
			locate(p, entry.Resolution.Tarball)
		case "directory":
			p.Origin = graph.Local
		case "git":
			p.Origin = graph.Git
		default:
			p.Origin = graph.Foreign
		}
		byKey[strings.TrimPrefix(key, "/")] = p
	}
	return byKey
}
