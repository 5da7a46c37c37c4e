package graph

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// A Package is one version of a package, or a project of the user's.
type Package struct {
	Name, Version string
	// Alias is the name that Yarn 1 has locked and cached it under.
	Alias  string
	Origin Origin
	// URL is the tarball's address. A lock may leave it to the registry setting.
	URL string
	// Integrity is the tarball's digest, as in Subresource Integrity.
	Integrity    string
	Dependencies []Dependency // by name
	// OS, CPU and Libc list where it may be installed; "!" excludes.
	OS, CPU, Libc []string
	InstallScript bool
}

func (p *Package) String() string { return strings.TrimSpace(p.Name + " " + p.Version) }

// Dependency returns what the package declares under a name.
func (p *Package) Dependency(name string) (Dependency, bool) {
	if i, found := p.search(name); found {
		return p.Dependencies[i], true
	}
	return Dependency{}, false
}

// Declare adds a dependency, in place of any other of its name.
func (p *Package) Declare(dep Dependency) {
	if i, found := p.search(dep.Name); found {
		p.Dependencies[i] = dep
	} else {
		p.Dependencies = slices.Insert(p.Dependencies, i, dep)
	}
}

func (p *Package) search(name string) (int, bool) {
	return slices.BinarySearchFunc(p.Dependencies, name, func(d Dependency, name string) int {
		return strings.Compare(d.Name, name)
	})
}

// A Dependency is one entry of a manifest.
type Dependency struct {
	Name, Spec string
	Kind       Kind
	// Requested means that the command names it, so a lock does not settle it.
	Requested bool
}

// A Kind is the section of a manifest that a dependency is in. Kinds are bits,
// so one value also holds a set of them.
type Kind uint8

// The kinds.
const (
	Prod Kind = 1 << iota
	Dev
	Optional
	Peer
	OptionalPeer
)

func (k Kind) isPeer() bool { return k&(Peer|OptionalPeer) != 0 }

// A Manifest holds the fields that package.json, a registry's metadata and the
// entries of several locks have in common.
type Manifest struct {
	Name, Version        string
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	PeerDependencies     map[string]string
	PeerDependenciesMeta map[string]struct{ Optional bool }
	// Either spelling holds a list of names, or true for all.
	BundleDependencies, BundledDependencies any

	OS, CPU, Libc    List
	Scripts          struct{ Preinstall, Install, Postinstall string }
	HasInstallScript bool
	Dist             struct{ Tarball, Integrity string }
}

// Package returns the manifest as that of a published package: without
// development dependencies, or those that its tarball bundles.
func (m *Manifest) Package() *Package {
	p := m.common()
	p.Dependencies = slices.DeleteFunc(m.dependencies(nil), m.bundles)
	return p
}

// Project returns the manifest as that of a project being installed.
func (m *Manifest) Project() *Package {
	p := m.common()
	p.Origin, p.Dependencies = Local, m.dependencies(m.DevDependencies)
	return p
}

func (m *Manifest) common() *Package {
	return &Package{
		Name: m.Name, Version: m.Version, URL: m.Dist.Tarball, Integrity: m.Dist.Integrity,
		OS: m.OS, CPU: m.CPU, Libc: m.Libc,
		InstallScript: m.HasInstallScript || m.Scripts.Preinstall+m.Scripts.Install+m.Scripts.Postinstall != "",
	}
}

func (m *Manifest) dependencies(dev map[string]string) []Dependency {
	byName := map[string]Dependency{}
	add := func(section map[string]string, kind Kind) {
		for name, spec := range section {
			dep := Dependency{Name: name, Spec: spec, Kind: kind}
			if kind == Peer && m.PeerDependenciesMeta[name].Optional {
				dep.Kind = OptionalPeer
			}
			byName[name] = dep
		}
	}
	// A later section overrules an earlier one.
	add(m.PeerDependencies, Peer)
	add(dev, Dev)
	add(m.Dependencies, Prod)
	add(m.OptionalDependencies, Optional)
	return slices.SortedFunc(maps.Values(byName), func(a, b Dependency) int { return strings.Compare(a.Name, b.Name) })
}

func (m *Manifest) bundles(dep Dependency) bool {
	for _, field := range []any{m.BundleDependencies, m.BundledDependencies} {
		names, _ := field.([]any)
		if field == true && dep.Kind == Prod || slices.Contains(names, any(dep.Name)) {
			return true
		}
	}
	return false
}

// A List is an array of strings, which manifests also write as one string.
type List []string

// UnmarshalJSON implements [json.Unmarshaler].
func (l *List) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil && one != "" {
		*l = List{one}
		return nil
	}
	return Decode(data, (*[]string)(l))
}

// Decode is [json.Unmarshal], except that it allows a byte order mark and skips
// a value of the wrong type, as the clients do: old manifests are full of them.
func Decode(data []byte, v any) error {
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), v)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
		return nil
	}
	return err
}

// A Platform is a machine, in Node's words: "linux", "x64", "glibc". An empty
// field matches every package.
type Platform struct{ OS, CPU, Libc string }

// Fits reports whether the package may be installed on the platform.
func (p *Package) Fits(on Platform) bool {
	return allows(p.OS, on.OS) && allows(p.CPU, on.CPU) && allows(p.Libc, on.Libc)
}

func allows(list []string, value string) bool {
	if value == "" || slices.Contains(list, "any") {
		return true
	}
	namesSome := slices.ContainsFunc(list, func(s string) bool { return !strings.HasPrefix(s, "!") })
	return !slices.Contains(list, "!"+value) && (!namesSome || slices.Contains(list, value))
}
