package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

// A candidate is one way to meet the need for a project. It never changes.
type candidate struct {
	Distribution
	origin origin
	path   string // of a local file, a project or a .dist-info folder
	// direct is the URL or path that a requirement named, if one did.
	direct string

	rank        int // of a wheel's tags; sourceRank for a source archive
	build       string
	yanked      bool
	hasMetadata bool
	// twin is a wheel of the same version, for any platform, that stands in
	// for a source archive's unknown metadata.
	twin    *candidate
	project pep.Project
	// gap says why not everything that it brings is known.
	gap error
}

type origin int

const (
	fromNowhere origin = iota // it could not be looked up, and gap says why
	fromFile
	fromEnvironment
	fromProject
)

const sourceRank = math.MaxInt

func (c *candidate) isSource() bool { return c.origin == fromFile && !pep.IsWheel(c.Filename) }

func (c *candidate) String() string {
	if c.Version.IsZero() {
		return c.Name
	}
	return c.Name + " " + c.Version.String()
}

// withGap returns a copy that records why it is not the whole story.
func (c *candidate) withGap(reason error) *candidate {
	flawed := *c
	flawed.gap = cmp.Or(c.gap, reason)
	return &flawed
}

func missing(name string, reason error) *candidate {
	return &candidate{Distribution: Distribution{Name: name}, gap: reason}
}

// A finder looks up candidates and their metadata, each once. It is safe for concurrent use.
type finder struct {
	Request
	ctx     context.Context
	session *lookup.Session
	tags    pep.Tags

	flat      memo[string, []link]
	listings  memo[query, []*candidate]
	metadatas memo[string, pep.Metadata]
	directs   memo[string, *candidate]
}

func newFinder(ctx context.Context, s *lookup.Session, r Request) *finder {
	return &finder{Request: r, ctx: ctx, session: s, tags: r.Target.Tags()}
}

// listing returns the files that the target can install, best first.
func (f *finder) listing(q query) ([]*candidate, error) {
	return f.listings.get(q, func() ([]*candidate, error) {
		links, err := f.links(q)
		return f.rank(q.name, links), err
	})
}

func (f *finder) rank(name string, links []link) []*candidate {
	wheels, sources := f.Formats.Allow(name)
	var usable []*candidate
	twins := map[string]*link{}
	for i, l := range links {
		if wheel, err := pep.ParseWheelName(l.Filename); err == nil && wheel.Name == name {
			if l.hasMetadata {
				twins[wheel.Version.String()] = &links[i]
			}
			if rank, ok := f.tags.Rank(wheel); ok && wheels && f.admits(l) {
				c := fileCandidate(name, wheel.Version, l)
				c.rank, c.build = rank, wheel.Build
				usable = append(usable, c)
			}
		} else if version, ok := pep.SourceVersion(l.Filename, name); ok && sources && f.admits(l) {
			usable = append(usable, fileCandidate(name, version, l))
		}
	}
	for _, c := range usable {
		if c.isSource() && !c.hasMetadata && twins[c.Version.String()] != nil {
			c.twin = fileCandidate(name, c.Version, *twins[c.Version.String()])
		}
	}
	slices.SortStableFunc(usable, f.compare)
	return usable
}

func fileCandidate(name string, version pep.Version, l link) *candidate {
	l.URL = l.absoluteURL()
	return &candidate{
		Distribution: Distribution{name, version, l.File, l.index},
		origin:       fromFile, path: l.path, rank: sourceRank, yanked: l.yanked, hasMetadata: l.hasMetadata,
	}
}

func (f *finder) admits(l link) bool {
	requiresPython, _ := pep.ParseSpecifiers(l.requiresPython) // installers ignore one that they cannot read
	return f.runs(requiresPython) && (f.ExcludeNewer.IsZero() || !l.uploadedAfter(f.ExcludeNewer))
}

func (f *finder) runs(requiresPython pep.Specifiers) bool {
	return f.IgnoreRequiresPython || requiresPython.Contains(f.Target.Version)
}

// compare puts the file that an installer prefers first.
func (f *finder) compare(a, b *candidate) int {
	if f.PreferBinary && a.isSource() != b.isSource() {
		return cmp.Compare(a.rank, b.rank)
	}
	return cmp.Or(f.compareVersions(a, b), cmp.Compare(a.rank, b.rank), pep.CompareBuilds(b.build, a.build))
}

func (f *finder) compareVersions(a, b *candidate) int {
	if f.Lowest {
		return a.Version.Compare(b.Version)
	}
	return b.Version.Compare(a.Version)
}

// installed returns what the environment has of a project, unless it is to be replaced.
func (f *finder) installed(name string) (*candidate, bool) {
	present, ok := f.Target.Installed[name]
	if !ok || f.Reinstall.has(name) {
		return nil, false
	}
	return &candidate{Distribution: Distribution{Name: name, Version: present.Version}, origin: fromEnvironment, path: present.Dir}, true
}

var errRepository = errors.New("it comes from a repository, whose size and dependencies are not known")

func (f *finder) locked(p pep.LockedPackage) *candidate {
	if c, ok := f.installed(p.Name); ok && c.Version.Compare(p.Version) == 0 {
		return c
	}
	if p.VCS {
		return missing(p.Name, errRepository)
	}
	links := make([]link, len(p.Files))
	for i, file := range p.Files {
		links[i].File = file
	}
	if usable := f.rank(p.Name, links); len(usable) > 0 {
		return usable[0]
	}
	if len(links) == 1 && !pep.IsWheel(links[0].Filename) { // an archive may have any name
		return fileCandidate(p.Name, p.Version, links[0])
	}
	return missing(p.Name, errors.New("the lock has no file of it for this platform"))
}

// direct returns what a requirement's URL or path holds.
func (f *finder) direct(r *pep.Requirement) *candidate {
	location := r.URL + r.Path
	c, _ := f.directs.get(location, func() (*candidate, error) {
		c := f.locate(r)
		c.Name, c.direct = cmp.Or(r.Name, c.Name, r.String()), location
		return c, nil
	})
	return c
}

func (f *finder) locate(r *pep.Requirement) *candidate {
	switch filename := r.Filename(); {
	case r.IsVCS():
		return missing("", errRepository)
	case r.URL != "" || pep.IsArchive(filename):
		address, fragment, _ := strings.Cut(r.URL, "#")
		l := link{File: pep.File{Filename: filename, URL: address}, path: r.Path}
		if digest, ok := strings.CutPrefix(fragment, "sha256="); ok {
			l.SHA256, _, _ = strings.Cut(digest, "&")
		}
		wheel, _ := pep.ParseWheelName(filename) // a source archive's name proves nothing
		return fileCandidate(wheel.Name, wheel.Version, l)
	default:
		project, err := f.readProject(r.Path)
		if err != nil {
			return missing("", err)
		}
		c := &candidate{origin: fromProject, path: r.Path, project: project}
		if c.Name, c.Version = project.Name, project.Version; project.Dynamic && !f.NoDeps {
			c.gap = errors.New("its dependencies are known only once it is built")
		}
		return c
	}
}

func (f *finder) readProject(dir string) (pep.Project, error) {
	if f.session.Remote() {
		return pep.Project{}, lookup.ErrRemote
	}
	if !filepath.IsAbs(dir) {
		return pep.Project{}, errors.New("the working folder is not known")
	}
	data, err := f.session.ReadFile(filepath.Join(dir, "pyproject.toml"))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Stat(filepath.Join(dir, "setup.py")); err != nil {
			return pep.Project{}, fmt.Errorf("%s has no pyproject.toml or setup.py yet", dir)
		}
	}
	if err != nil {
		return pep.Project{}, err
	}
	project, err := pep.ParseProject(data)
	if len(project.BuildRequires) == 0 {
		project.BuildRequires = []pep.Requirement{{Name: "setuptools"}}
	}
	return project, err
}
