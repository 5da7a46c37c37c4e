package npm

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/lookup"
)

// A stock tells which packages a client already has.
type stock struct {
	// installed packages are left alone.
	installed func(graph.Placement) bool
	// cached packages are installed without a download.
	cached func(*graph.Package) bool
}

// stock returns what the client holds for an installation in dir.
func (s *settings) stock(dir string) stock {
	held := stock{
		installed: func(graph.Placement) bool { return false },
		cached:    func(*graph.Package) bool { return false },
	}
	if s.session.Remote() {
		return held
	}
	inNodeModules := func(p graph.Placement) bool {
		found := readInstalled(s.session, within(dir, p.Folder))
		return s.action != reinstall && found != nil && (p.Origin != graph.Registry || found.Version == p.Version)
	}
	switch s.client {
	case npm:
		held.installed, held.cached = inNodeModules, inCacache(s.npmCache())
	case pnpm:
		held.installed, held.cached = inVirtualStore(within(dir, "node_modules", ".pnpm")), inPNPMStore(s.pnpmStore())
	case yarn:
		// Yarn fills its cache first, whatever node_modules holds.
		held.cached = inYarnCache(s.yarnCache())
	case berry:
		held.cached = inBerryCaches(s.berryCache(), s.path("cache-folder", within(dir, ".yarn", "cache")))
	case bun:
		held.installed, held.cached = inNodeModules, inBunCache(s.bunCache())
	}
	return held
}

// readInstalled returns the package in a folder, or nil.
func readInstalled(session *lookup.Session, dir string) *graph.Package {
	var m graph.Manifest
	data, err := readFile(session, within(dir, "package.json"))
	if err != nil || graph.Decode(data, &m) != nil {
		return nil
	}
	return m.Package()
}

// scanInstalled returns what is in node_modules, which npm keeps to when it has no lock.
func scanInstalled(session *lookup.Session, dir string, folders ...string) graph.Lock {
	const maxPackages = 20_000 // links can make the folders endless
	tree := map[string]*graph.Package{}
	for ; len(folders) > 0 && len(tree) < maxPackages; folders = folders[1:] {
		modules := path.Join(folders[0], "node_modules")
		for _, name := range packageNames(within(dir, modules)) {
			folder := path.Join(modules, name)
			if p := readInstalled(session, within(dir, folder)); p != nil {
				tree[folder], folders = p, append(folders, folder)
			}
		}
	}
	return graph.Lock{Tree: tree, Partial: true}
}

// digest returns the algorithm and hexadecimal digest of the last hash in an
// integrity string, which is the strongest.
func digest(integrity string) (algorithm, sum string, ok bool) {
	algorithm, encoded, _ := strings.Cut(integrity[strings.LastIndex(integrity, " ")+1:], "-")
	raw, err := base64.StdEncoding.DecodeString(encoded)
	return algorithm, hex.EncodeToString(raw), err == nil && len(raw) >= 20 && graph.ValidName(algorithm)
}

func inCacache(cache string) func(*graph.Package) bool {
	return func(p *graph.Package) bool {
		algorithm, sum, ok := digest(p.Integrity)
		return ok && exists(within(cache, "_cacache", "content-v2", algorithm, sum[:2], sum[2:4], sum[4:]))
	}
}

// pnpmID is a package's name in pnpm's folders.
func pnpmID(p *graph.Package) string { return strings.ReplaceAll(p.Name+"@"+p.Version, "/", "+") }

func inVirtualStore(dir string) func(graph.Placement) bool {
	names := entries(dir)
	return func(p graph.Placement) bool {
		// The names of its peers follow an underscore.
		_, found := slices.BinarySearch(names, pnpmID(p.Package))
		return found || anyStartsWith(names, pnpmID(p.Package)+"_")
	}
}

// inPNPMStore looks for the index file of pnpm 10, or of earlier versions.
func inPNPMStore(store string) func(*graph.Package) bool {
	return func(p *graph.Package) bool {
		_, sum, ok := digest(p.Integrity)
		return ok && (exists(within(store, "v10", "index", sum[:2], sum[2:min(64, len(sum))]+"-"+pnpmID(p)+".json")) ||
			exists(within(store, "v3", "files", sum[:2], sum[2:]+"-index.json")))
	}
}

// inYarnCache looks for a folder like npm-@scope-name-1.0.0-SHA1-integrity.
func inYarnCache(cache string) func(*graph.Package) bool {
	held := map[string]bool{}
	for _, name := range entries(cache) {
		held[trimHash(strings.TrimSuffix(name, "-integrity"), 40)] = true
	}
	return func(p *graph.Package) bool {
		return held["npm-"+strings.ReplaceAll(cmp.Or(p.Alias, p.Name), "/", "-")+"-"+p.Version]
	}
}

// inBerryCaches looks for a file like @scope-name-npm-1.0.0-LOCATOR-CHECKSUM.zip.
func inBerryCaches(caches ...string) func(*graph.Package) bool {
	held := map[string]bool{}
	for _, cache := range caches {
		for _, name := range entries(cache) {
			held[trimHash(name[:max(0, strings.LastIndex(name, "-"))], 10)] = true
		}
	}
	return func(p *graph.Package) bool { return held[strings.ReplaceAll(p.Name, "/", "-")+"-npm-"+p.Version] }
}

// trimHash removes a final dash and a hash of so many digits, if there is one.
func trimHash(name string, digits int) string {
	if i := strings.LastIndex(name, "-"); i >= 0 && len(name)-i-1 == digits {
		return name[:i]
	}
	return name
}

// inBunCache looks for a folder like name@1.0.0@@@1. Bun hashes the version of a
// prerelease, which is therefore never found.
func inBunCache(cache string) func(*graph.Package) bool {
	names := packageNames(cache)
	slices.Sort(names)
	return func(p *graph.Package) bool { return anyStartsWith(names, p.Name+"@"+p.Version+"@@") }
}

func anyStartsWith(sorted []string, prefix string) bool {
	i, _ := slices.BinarySearch(sorted, prefix)
	return i < len(sorted) && strings.HasPrefix(sorted[i], prefix)
}
