package cargo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"satchel/internal/datasaver/lookup"
)

// maxIndexed is the largest lock, in crates, whose index files are fetched to
// learn which a build leaves out. More would not fit in the lookups' allowance.
const maxIndexed = 100

// A choice is the release that satisfies a dependency.
type choice struct {
	*release
	origin
	key nodeKey
	// fresh means that it was chosen from the index, to meet demands.
	fresh   bool
	demands requirement
}

// A chooser picks releases: the locked one if it will do, else the newest.
type chooser struct {
	session *lookup.Session
	request *request
	config  *config
	lock    lockfile
	patches map[string]dependency // by crate

	// These change only between waves.
	demands  map[nodeKey]requirement
	failures map[link]error
	fresh    bool // some version was chosen from the index

	mu         sync.Mutex // guards the rest
	manifests  manifests
	registries map[string]*registry
}

func (c *chooser) choose(ctx context.Context, from *node, dep dependency) (choice, error) {
	name := dep.crate()
	if !isCrateName(name) {
		return choice{}, errors.New("it is no crate name")
	}
	if dep.locked != nil {
		return c.fromLock(ctx, dep.locked, false)
	}
	if dep.path != "" {
		return c.fromFolder(dep.path)
	}
	req, err := parseRequirement(dep.Req)
	if err != nil {
		return choice{}, err
	}
	if patch, ok := c.patches[name]; ok && dep.git == "" {
		if patched, err := c.fromFolder(patch.path); err == nil && req.allows(patched.Version) {
			return patched, nil
		}
		dep.git = patch.git
	}
	if dep.git != "" {
		if p := c.lock.find(from, name, func(p locked) bool { return strings.HasPrefix(p.Source, "git+") }); p != nil {
			return c.fromLock(ctx, p, true)
		}
		return choice{release: &release{Name: name}, origin: origin{git: dep.git}, key: nodeKey{dep.git, name, ""}}, nil
	}

	index := cmp.Or(dep.Registry, from.index)
	if dep.registryName != "" {
		if index, err = c.config.indexOf(c.session, c.request, dep.registryName); err != nil {
			return choice{}, err
		}
	}
	if isDefaultIndex(index) {
		index = ""
	}
	if p := c.lock.find(from, name, func(p locked) bool { return p.isFrom(index) && req.allows(p.Version) }); p != nil {
		return c.fromLock(ctx, p, true)
	}
	return c.fromIndex(ctx, index, name, req)
}

// find returns the locked package that a node depends on, or else the newest that fits.
func (lock lockfile) find(from *node, name string, fits func(locked) bool) (found *locked) {
	var recorded []string
	for _, p := range lock[from.Name] {
		if p.Version == from.Version {
			recorded = p.Dependencies
		}
	}
	isRecorded := func(p *locked) bool { return slices.Contains(recorded, name+" "+p.Version) }
	for i := range lock[name] {
		if p := &lock[name][i]; fits(*p) && (found == nil || isRecorded(p) ||
			!isRecorded(found) && compareVersions(p.Version, found.Version) > 0) {
			found = p
		}
	}
	return found
}

// index returns the address of a locked package's registry, which is empty for the default one.
func (p locked) index() string {
	if isDefaultIndex(p.Source) {
		return ""
	}
	return strings.TrimPrefix(p.Source, "registry+")
}

func (p locked) isFrom(index string) bool { return p.Source != "" && sameIndex(p.index(), index) }

// fromLock describes a locked package by its manifest or index line if it can.
// Otherwise the lock's own list of dependencies stands in, which is that of
// every platform and feature.
func (c *chooser) fromLock(ctx context.Context, p *locked, featuresKnown bool) (choice, error) {
	if series(p.Version) == "" {
		return choice{}, errors.New("its locked version is not valid")
	}
	result := choice{release: c.lock.release(p), key: nodeKey{p.index(), p.Name, series(p.Version)}}
	if repository, isGit := strings.CutPrefix(p.Source, "git+"); isGit {
		if cloned, ok := c.fromCheckout(repository, p.Name); ok {
			return cloned, nil
		}
		result.git = repository
		return result, nil
	}
	if p.Source == "" {
		return result, nil
	}
	reg, err := c.registry(ctx, p.index())
	if err != nil {
		return choice{}, err
	}
	result.origin = origin{registry: reg, index: p.index()}
	if !featuresKnown {
		// It must not share a node with the same release as a known dependent uses it.
		result.key.series += " as locked"
	}
	if !featuresKnown || reg.local {
		return result, nil
	}
	if rel := reg.remembered(p); rel != nil {
		result.release = rel
	} else if len(c.lock) <= maxIndexed {
		listings, _ := reg.list(ctx, p.Name) // the lock stands in
		if i := slices.IndexFunc(listings, func(l listing) bool { return l.Version == p.Version }); i >= 0 {
			if rel, ok := decodeRelease(listings[i].line); ok {
				result.release = rel
			}
		}
	}
	return result, nil
}

func (lock lockfile) release(p *locked) *release {
	rel := &release{Name: p.Name, Version: p.Version, Checksum: p.Checksum}
	for _, text := range p.Dependencies {
		name, rest, _ := strings.Cut(text, " ")
		version, _, _ := strings.Cut(rest, " ")
		for i, other := range lock[name] {
			if version == "" || other.Version == version {
				rel.Deps = append(rel.Deps, dependency{Name: name, locked: &lock[name][i]})
			}
		}
	}
	return rel
}

func (c *chooser) fromIndex(ctx context.Context, index, name string, req requirement) (choice, error) {
	reg, err := c.registry(ctx, index)
	if err != nil {
		return choice{}, err
	}
	result := choice{release: &release{Name: name}, origin: origin{registry: reg, index: index}, key: nodeKey{index, name, ""}}
	if reg.local {
		return result, nil
	}
	listings, err := reg.list(ctx, name)
	if err != nil {
		return choice{}, err
	}
	for _, l := range listings {
		result.key.series = series(l.Version)
		if l.Yanked || !req.allows(l.Version) || !c.demands[result.key].admits(l.Version) {
			continue
		}
		if rel, ok := decodeRelease(l.line); ok {
			result.release, result.demands, result.fresh = rel, req, true
			return result, nil
		}
	}
	return choice{}, errors.New("no version in the index fits")
}

// admits is allows for a requirement that may be absent.
func (req requirement) admits(version string) bool { return req == nil || req.allows(version) }

// demand records what a choice asks of its series, and reports whether that is news.
// A locked release that a new requirement rules out is unlocked, as cargo would.
func (c *chooser) demand(ch choice) (news bool) {
	for _, comparator := range ch.demands {
		if !slices.Contains(c.demands[ch.key], comparator) {
			c.demands[ch.key], news = append(c.demands[ch.key], comparator), true
		}
	}
	c.fresh = c.fresh || ch.fresh
	if news && c.lock[ch.Name] != nil {
		c.lock[ch.Name] = slices.DeleteFunc(slices.Clone(c.lock[ch.Name]), func(p locked) bool {
			return p.isFrom(ch.index) && series(p.Version) == ch.key.series
		})
	}
	return news
}

func (c *chooser) fromFolder(dir string) (choice, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if dir == "" {
		return choice{}, errors.New("it has no folder")
	}
	m, err := c.manifests.in(dir)
	if err != nil {
		return choice{}, err
	}
	if m.Package == nil {
		return choice{}, fmt.Errorf("%s holds no package", dir)
	}
	return c.fromManifest(m), nil
}

func (c *chooser) fromManifest(m *manifest) choice {
	return choice{release: c.manifests.release(m), key: nodeKey{source: m.dir}}
}

// fromCheckout finds a package in cargo's checkout of a source: ADDRESS[?REFERENCE]#COMMIT.
func (c *chooser) fromCheckout(source, name string) (choice, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	address, commit, _ := strings.Cut(source, "#")
	address, _, _ = strings.Cut(address, "?")
	if c.config.home == "" || len(commit) < 7 || !isCrateName(commit) {
		return choice{}, false
	}
	repository := strings.TrimSuffix(path.Base(address), ".git")
	checkouts := filepath.Join(c.config.home, "git", "checkouts")
	// Cargo folds the case of some hosts' addresses.
	for _, folder := range slices.Concat(foldersOf(checkouts, repository), foldersOf(checkouts, strings.ToLower(repository))) {
		root, err := c.manifests.in(filepath.Join(folder, commit[:7]))
		if err != nil {
			continue
		}
		for _, m := range c.manifests.members(root) {
			if m.Package.Name == name {
				return c.fromManifest(m), true
			}
		}
	}
	return choice{}, false
}

func (c *chooser) registry(ctx context.Context, index string) (*registry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.registries[index] == nil {
		source, err := c.config.replacement(c.session, c.request, index)
		if err != nil {
			return nil, err
		}
		c.registries[index] = openRegistry(ctx, c.session, c.config.home, source)
	}
	return c.registries[index], nil
}
