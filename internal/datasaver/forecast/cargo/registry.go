package cargo

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/purl"

	"satchel/internal/datasaver/lookup"
)

var (
	errGitIndex = errors.New("its registry's index is a git repository, which was not read")
	errNoIndex  = errors.New("the default index's address is read from cargo's cache, and there is none to read")
)

// A registry is a source of crates, after replacement.
type registry struct {
	session *lookup.Session
	// local means that its crates are on the terminal's machine.
	local bool
	// index is the sparse index's address, with a final slash, or else indexErr says why not.
	index    string
	indexErr error
	// indexCopies and archives are cargo's folders for it. Their names end in a
	// hash that differs between versions of cargo, so they are matched by host.
	indexCopies, archives []string
	// template returns where archives are.
	template func() (string, error)

	listings sync.Map // name -> func() ([]listing, error)
	releases sync.Map // *locked -> *release
}

// indexConfig is an index's config.json.
type indexConfig struct{ DL, API string }

func openRegistry(ctx context.Context, s *lookup.Session, home string, source sourceTable) *registry {
	reg := &registry{session: s, local: source.isOnDisk()}
	if reg.local {
		return reg
	}
	if source.Registry == "" {
		reg.useDefault(home)
		return reg
	}
	address, sparse := strings.CutPrefix(source.Registry, "sparse+")
	if reg.local = s.IsLocal(address); sparse {
		reg.index = strings.TrimSuffix(address, "/") + "/"
	} else {
		reg.indexErr = errGitIndex
	}
	if u, err := url.Parse(address); err == nil {
		reg.useFolders(home, u.Hostname())
	}
	reg.template = sync.OnceValues(func() (string, error) {
		body, err := reg.read(ctx, "config.json")
		if err != nil {
			return "", err
		}
		var config indexConfig
		if json.Unmarshal(body, &config) != nil || config.DL == "" {
			return "", errors.New("its registry does not say where archives are")
		}
		return config.DL, nil
	})
	return reg
}

// defaultAPI returns the default registry's web address, which is not that of its index.
func defaultAPI() string { return purl.DefaultRegistry("cargo") }

// useDefault finds the default index among those that cargo has used. Failing
// that, the web API can still size an archive whose version is locked.
func (reg *registry) useDefault(home string) {
	template := defaultAPI() + "/api/v1/crates"
	reg.template = func() (string, error) { return template, nil }
	reg.indexErr = errNoIndex
	if home == "" {
		return
	}
	reg.useFolders(home, "github.com") // where cargo before 1.70 has its git index from
	paths, _ := filepath.Glob(filepath.Join(home, "registry", "index", "*-*", "config.json"))
	for _, path := range paths {
		var config indexConfig
		data, _ := reg.session.ReadFile(path)
		if json.Unmarshal(data, &config) != nil || config.API != defaultAPI() {
			continue
		}
		// A mirror's config.json may name the same API; the real index is below the API's domain.
		folder := filepath.Base(filepath.Dir(path))
		if host := folder[:strings.LastIndex(folder, "-")]; strings.HasSuffix(host, "."+defaultHost()) {
			template, reg.index, reg.indexErr = config.DL, "https://"+host+"/", nil
			reg.useFolders(home, host)
		}
	}
}

func defaultHost() string { return strings.TrimPrefix(defaultAPI(), "https://") }

// isDefaultIndex reports whether an address is the one by which lock files and
// other indexes name the default registry: that of its git index.
func isDefaultIndex(address string) bool {
	return strings.HasSuffix(address, "/"+defaultHost()+"-index")
}

func (reg *registry) useFolders(home, host string) {
	if home != "" {
		reg.indexCopies = foldersOf(filepath.Join(home, "registry", "index"), host)
		reg.archives = foldersOf(filepath.Join(home, "registry", "cache"), host)
	}
}

func (reg *registry) read(ctx context.Context, path string) ([]byte, error) {
	if reg.indexErr != nil {
		return nil, reg.indexErr
	}
	response, err := reg.session.Get(ctx, lookup.Request{URL: reg.index + path, Keep: lookup.Briefly})
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// list returns a crate's versions, newest first, asking only once.
func (reg *registry) list(ctx context.Context, name string) ([]listing, error) {
	load, _ := reg.listings.LoadOrStore(name, sync.OnceValues(func() ([]listing, error) {
		body, err := reg.read(ctx, indexPath(name))
		return parseIndex(body), err
	}))
	return load.(func() ([]listing, error))()
}

// remembered returns a locked release from cargo's copy of the index, or nil.
func (reg *registry) remembered(p *locked) *release {
	if rel, ok := reg.releases.Load(p); ok {
		return rel.(*release)
	}
	for _, folder := range reg.indexCopies {
		data, _ := reg.session.ReadFile(filepath.Join(folder, ".cache", indexPath(p.Name)))
		if rel, ok := findCached(data, p.Version); ok && (rel.Checksum == p.Checksum || p.Checksum == "") {
			reg.releases.Store(p, rel)
			return rel
		}
	}
	return nil
}

func (reg *registry) has(rel *release) bool {
	return slices.ContainsFunc(reg.archives, func(folder string) bool {
		return exists(filepath.Join(folder, rel.Name+"-"+rel.Version+".crate"))
	})
}

func (reg *registry) archiveSize(ctx context.Context, rel *release) (int64, error) {
	template, err := reg.template()
	if err != nil {
		return 0, err
	}
	return reg.session.Length(ctx, lookup.Request{URL: archiveAddress(template, rel), Keep: lookup.Forever})
}
