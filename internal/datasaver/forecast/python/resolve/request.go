// Package resolve works out which files a Python installer would download.
//
// Describe the environment with a [Target] and the command with a [Request],
// and call [Request.Size]. Nothing is built or run, so what a source archive
// or a repository needs stays unknown and makes the size at-least.
package resolve

import (
	"context"
	"fmt"
	"slices"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

// maxRequirements leaves room for a pin of every project on several platforms.
const maxRequirements = 5 * maxProjects

// A Request is an installation to be sized.
type Request struct {
	Target       Target
	Indexes      Indexes
	Requirements []pep.Requirement
	Constraints  []pep.Requirement
	Overrides    []pep.Requirement          // replace every requirement of the same name
	Preferred    map[string]pep.Version     // tried first, like a lock file's pins
	Sources      map[string]pep.Requirement // a Path or URL that stands in for a name, as in a workspace

	Upgrade              Selection // installed or preferred versions of these have no priority
	Reinstall            Selection // these are fetched even if installed
	NoDeps               bool
	Pre                  bool // pre-releases are as good as releases
	Lowest               bool // the oldest version that fits is preferred
	Formats              pep.Formats
	PreferBinary         bool
	IgnoreRequiresPython bool
	NoBuildIsolation     bool      // else a local project's build requirements are counted
	ExcludeNewer         time.Time // files uploaded later are left out, if set

	// Client begins every File.ID, since each client has its own cache: "pip", "uv".
	Client string
	// Cached, if set, reports whether the client's cache holds a file. It is called concurrently.
	Cached func(Distribution) bool
	// DownloadsToInspect says that the client fetches the whole of a file that it
	// only considers, unless the index serves the metadata apart.
	DownloadsToInspect bool
}

// A Selection is some projects or all of them.
type Selection struct {
	All   bool
	Names []string // normalised
}

func (s Selection) has(name string) bool { return s.All || slices.Contains(s.Names, name) }

// A Distribution is a file that was chosen.
type Distribution struct {
	Name    string
	Version pep.Version
	pep.File
	Index string // the index that listed it; empty for a direct URL or a lock's file
}

// Size resolves the request and sizes the files that it would download. A failure
// part of the way gives at-least with the reason; an error means that nothing is known.
// If every address is on disk or on untrusted loopback, the result is None.
func (r Request) Size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	if !r.reachesOut(s) {
		return forecast.Size{None: true}, nil
	}
	if len(r.Requirements) > maxRequirements {
		return forecast.Size{}, fmt.Errorf("%d requirements are over the limit of %d", len(r.Requirements), maxRequirements)
	}
	chosen := r.choose(ctx, s)
	if !r.NoBuildIsolation {
		for _, build := range r.builds(chosen) {
			chosen = append(chosen, build.choose(ctx, s)...)
		}
	}
	return r.tally(ctx, s, chosen)
}

func (r Request) reachesOut(s *lookup.Session) bool {
	named := false
	for _, requirement := range r.Requirements {
		if isRemote(s, requirement.URL) {
			return true
		}
		named = named || requirement.URL == ""
	}
	return named && r.Indexes.Remote(s)
}

func isRemote(s *lookup.Session, location string) bool {
	_, onDisk := pep.LocalPath(location)
	return !onDisk && !s.IsLocal(location)
}

// builds returns a request for the isolated environment of each local project (PEP 517).
func (r Request) builds(chosen []*candidate) []Request {
	var builds []Request
	for _, c := range chosen {
		if c.origin == fromProject {
			builds = append(builds, Request{
				Target: Target{Interpreter: r.Target.Interpreter}, Indexes: r.Indexes, Requirements: c.project.BuildRequires,
				Pre: r.Pre, Formats: r.Formats, PreferBinary: r.PreferBinary, ExcludeNewer: r.ExcludeNewer,
			})
		}
	}
	return builds
}

// SizeLocked sizes packages that a lock file has already chosen, picking each one's
// best file for the target. It uses Target, Reinstall, Formats, Client and Cached.
// Markers are not looked at. Sizes that the lock omits are probed.
func (r Request) SizeLocked(ctx context.Context, s *lookup.Session, packages []pep.LockedPackage) (forecast.Size, error) {
	f := newFinder(ctx, s, r)
	var chosen []*candidate
	for _, p := range packages {
		if len(p.Files) > 0 || p.VCS {
			chosen = append(chosen, f.locked(p))
		}
	}
	return r.tally(ctx, s, chosen)
}
