package poetry

import (
	"slices"

	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// A lockFile is a poetry.lock. The zero value has no packages.
type lockFile struct {
	Packages []lockedPackage `toml:"package"`
}

type lockedPackage struct {
	Name, Version string
	Groups        []string // since lock version 2.1
	Markers       any      // a string, or a table of one for each group
	Files         []struct{ Hash string }
	Source        struct{ Type, URL string }
}

func parseLock(data []byte) (lockFile, error) {
	var l lockFile
	err := frontend.DecodeTOML("poetry.lock", data, &l)
	for i, p := range l.Packages {
		l.Packages[i].Name = pep.Normalize(p.Name)
	}
	return l, err
}

// selected returns the packages that the groups and extras install in an environment.
func (l lockFile) selected(env pep.Environment, groups, extras []string) []lockedPackage {
	return slices.DeleteFunc(slices.Clone(l.Packages), func(p lockedPackage) bool {
		return !slices.ContainsFunc(p.Groups, func(group string) bool {
			return slices.Contains(groups, pep.Normalize(group)) && p.marker(group).Holds(env, extras...)
		})
	})
}

// marker returns the package's marker in a group. One that cannot be read holds, so that it is counted.
func (p lockedPackage) marker(group string) pep.Marker {
	text, _ := p.Markers.(string)
	if byGroup, ok := p.Markers.(map[string]any); ok {
		text = frontend.Table(byGroup).Text(group)
	}
	marker, _ := pep.ParseMarker(text)
	return marker
}

func (p lockedPackage) version() pep.Version {
	version, _ := pep.ParseVersion(p.Version) // zero matches nothing
	return version
}

func pins(packages []lockedPackage) map[string]pep.Version {
	versions := map[string]pep.Version{}
	for _, p := range packages {
		if version := p.version(); !version.IsZero() {
			versions[p.Name] = version
		}
	}
	return versions
}

// covers reports whether the packages meet the project's own requirements.
// They do not if the lock is out of date, or too old to record groups.
func covers(packages []lockedPackage, requirements []pep.Requirement) bool {
	versions := pins(packages)
	return len(packages) > 0 && !slices.ContainsFunc(requirements, func(r pep.Requirement) bool {
		version, ok := versions[r.Name]
		return r.Path == "" && (!ok || !r.Specifiers.Contains(version))
	})
}

// requireLocked makes a request ask for exactly these packages, each from where it was locked.
func requireLocked(r *resolve.Request, packages []lockedPackage) {
	r.NoDeps = true
	for _, p := range packages {
		requirement := pep.Requirement{Name: p.Name}
		requirement.Specifiers, _ = pep.ParseSpecifiers("==" + p.Version) // Poetry wrote it
		for _, file := range p.Files {
			requirement.Hashes = append(requirement.Hashes, file.Hash)
		}
		installed, ok := r.Target.Installed[p.Name]
		switch {
		case ok && installed.Version.Compare(p.version()) == 0:
		case p.Source.Type == "":
			r.Indexes.Pinned[p.Name] = resolve.DefaultIndex()
		case p.Source.Type == "legacy":
			r.Indexes.Pinned[p.Name] = p.Source.URL
		case p.Source.Type == "git":
			requirement.URL = "git+" + p.Source.URL
		case p.Source.Type == "url":
			requirement.URL = p.Source.URL
		default: // a local file or folder
			continue
		}
		r.Requirements = append(r.Requirements, requirement)
	}
}
