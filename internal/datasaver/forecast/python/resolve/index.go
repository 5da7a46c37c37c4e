package resolve

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/purl"

	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

// Indexes says where packages are looked for. The caller calls Session.Trust for the user's own.
type Indexes struct {
	URLs      []string // simple indexes in order of priority; none means --no-index
	FindLinks []string // pages, or absolute local folders
	// FirstMatch takes a project from the first index that has it, as uv does. pip merges them.
	FirstMatch bool
	// Pinned names the only index for some projects, by normalised name.
	Pinned map[string]string

	// defaultIndex lets tests stand a server in for DefaultIndex.
	defaultIndex string
}

// Remote reports whether fetching from any of them is a download.
func (x Indexes) Remote(s *lookup.Session) bool {
	locations := slices.AppendSeq(slices.Concat(x.URLs, x.FindLinks), maps.Values(x.Pinned))
	return slices.ContainsFunc(locations, func(location string) bool { return isRemote(s, location) })
}

// DefaultIndex is the simple index that clients use when nothing names another.
func DefaultIndex() string { return purl.DefaultRegistry("pypi") + "/simple/" }

const acceptPages = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01"

// A query asks for a project's files, or at least those of one version.
type query struct{ name, version string }

// links returns the files on offer, the source that wins a tie first. Some may
// come with an error, if another source failed.
func (f *finder) links(q query) ([]link, error) {
	indexes, flat := f.Indexes.URLs, f.Indexes.FindLinks
	if index, ok := f.Indexes.Pinned[q.name]; ok {
		indexes, flat = []string{index}, nil
	}
	var sources []func() ([]link, error)
	for _, location := range flat {
		sources = append(sources, func() ([]link, error) { return f.flatLinks(location) })
	}
	if f.Indexes.FirstMatch {
		sources = append(sources, func() ([]link, error) { return f.firstMatch(indexes, q) })
	} else {
		for _, index := range indexes {
			sources = append(sources, func() ([]link, error) { return f.projectLinks(index, q) })
		}
		slices.Reverse(sources) // pip takes the last of equals
	}
	lists, errs := make([][]link, len(sources)), make([]error, len(sources))
	var fetches group
	for i, source := range sources {
		fetches.run(func() { lists[i], errs[i] = source() })
	}
	fetches.wait()
	return slices.Concat(lists...), cmp.Or(errs...)
}

// firstMatch stops at a failure, so that a private name goes no further.
func (f *finder) firstMatch(indexes []string, q query) ([]link, error) {
	for _, index := range indexes {
		if links, err := f.projectLinks(index, q); err != nil || len(links) > 0 {
			return links, err
		}
	}
	return nil, nil
}

// projectLinks returns nothing if the index lacks the project.
func (f *finder) projectLinks(index string, q query) ([]link, error) {
	if dir, ok := pep.LocalPath(index); ok {
		return f.folderLinks(filepath.Join(dir, q.name))
	}
	links, err := f.releaseLinks(index, q)
	if err != nil {
		links, err = f.pageLinks(strings.TrimSuffix(index, "/") + "/" + q.name + "/")
	}
	if lacks(index, err) {
		return nil, nil
	}
	for i := range links {
		links[i].index = index
	}
	return links, err
}

// lacks reports whether err says that the index does not have a project.
// PyTorch's indexes, which are all under /whl, say so with 403.
func lacks(index string, err error) bool {
	refusal, ok := errors.AsType[*lookup.StatusError](err)
	return ok && (refusal.Status == http.StatusNotFound ||
		refusal.Status == http.StatusForbidden && strings.Contains(index, "/whl"))
}

// releaseLinks lists one version through the default index's JSON API. The page
// of a project with many builds is megabytes long; a release is a hundredth of that.
func (f *finder) releaseLinks(index string, q query) ([]link, error) {
	root, simple := strings.CutSuffix(strings.TrimSuffix(index, "/"), "/simple")
	if q.version == "" || !simple || root+"/simple/" != cmp.Or(f.Indexes.defaultIndex, DefaultIndex()) {
		return nil, errors.ErrUnsupported
	}
	reply, err := f.session.Get(f.ctx, lookup.Request{URL: root + "/pypi/" + q.name + "/" + q.version + "/json", Keep: lookup.Briefly})
	if err != nil {
		return nil, err
	}
	return parseRelease(reply.Body)
}

func (f *finder) pageLinks(address string) ([]link, error) {
	reply, err := f.session.Get(f.ctx, lookup.Request{URL: address, Header: http.Header{"Accept": {acceptPages}}, Keep: lookup.Briefly})
	if err != nil {
		return nil, err
	}
	var links []link
	var relativeBase string
	switch kind := reply.Header.Get("Content-Type"); {
	case strings.Contains(kind, "json"):
		if links, err = parseJSONPage(reply.Body); err != nil {
			return nil, err
		}
	case strings.Contains(kind, "html"):
		links, relativeBase = parseHTMLPage(string(reply.Body))
	default:
		return nil, errNotAPage
	}
	base, err := url.Parse(reply.URL)
	if err == nil {
		base, err = base.Parse(relativeBase)
	}
	if err != nil {
		return nil, errNotAPage
	}
	for i := range links {
		links[i].base = base
	}
	return links, nil
}

// flatLinks lists a value of --find-links, which serves every project.
func (f *finder) flatLinks(location string) ([]link, error) {
	return f.flat.get(location, func() ([]link, error) {
		path, onDisk := pep.LocalPath(location)
		switch {
		case onDisk && pep.IsArchive(path):
			return []link{{File: pep.File{Filename: filepath.Base(path)}, path: path}}, nil
		case onDisk:
			return f.folderLinks(path)
		case pep.IsArchive(pep.URLFilename(location)):
			return []link{{File: pep.File{Filename: pep.URLFilename(location), URL: location}}}, nil
		default:
			return f.pageLinks(location)
		}
	})
}

func (f *finder) folderLinks(dir string) ([]link, error) {
	if f.session.Remote() {
		return nil, lookup.ErrRemote
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	links := make([]link, len(entries))
	for i, entry := range entries {
		links[i] = link{File: pep.File{Filename: entry.Name()}, path: filepath.Join(dir, entry.Name())}
	}
	return links, err
}
