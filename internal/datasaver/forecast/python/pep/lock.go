package pep

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A Lock is a pylock.toml (PEP 751).
type Lock struct {
	DefaultGroups []string
	Packages      []LockedPackage
}

// A LockedPackage is one entry of a lock file. Without Files or VCS it is a local folder.
type LockedPackage struct {
	Name    string
	Version Version
	Marker  Marker
	Files   []File // wheels and source archive
	VCS     bool
}

type lockedFile struct {
	Name, URL, Path string
	Size            int64
	Hashes          struct{ SHA256 string }
}

// ParseLock reads a pylock.toml.
func ParseLock(data []byte) (Lock, error) {
	var file struct {
		LockVersion   string   `toml:"lock-version"`
		DefaultGroups []string `toml:"default-groups"`
		Packages      []struct {
			Name, Version, Marker string
			VCS                   *struct{}
			Wheels                []*lockedFile
			Sdist, Archive        *lockedFile
		}
	}
	if err := toml.Unmarshal(data, &file); err != nil {
		return Lock{}, fmt.Errorf("pylock.toml: %w", err)
	}
	if !strings.HasPrefix(file.LockVersion, "1.") {
		return Lock{}, fmt.Errorf("pylock.toml has lock-version %q, and only 1.x is understood", file.LockVersion)
	}
	lock := Lock{DefaultGroups: file.DefaultGroups}
	for _, entry := range file.Packages {
		marker, err := ParseMarker(entry.Marker)
		if err != nil {
			return Lock{}, fmt.Errorf("pylock.toml: %s: %w", entry.Name, err)
		}
		p := LockedPackage{Name: Normalize(entry.Name), Marker: marker, VCS: entry.VCS != nil}
		p.Version, _ = ParseVersion(entry.Version) // absent for a source tree
		for _, f := range append(entry.Wheels, entry.Sdist, entry.Archive) {
			if f != nil {
				name := cmp.Or(f.Name, URLFilename(cmp.Or(f.URL, path.Base(f.Path))))
				p.Files = append(p.Files, File{name, f.URL, max(f.Size, 0), f.Hashes.SHA256})
			}
		}
		lock.Packages = append(lock.Packages, p)
	}
	return lock, nil
}

// Select returns the packages that an environment gets with these extras and dependency groups.
func (l Lock) Select(env Environment, extras, groups []string) []LockedPackage {
	s := scope{env, normalizeAll(extras), normalizeAll(groups)}
	return slices.DeleteFunc(slices.Clone(l.Packages), func(p LockedPackage) bool { return !p.Marker.holds(s) })
}

func normalizeAll(names []string) []string {
	normal := make([]string, len(names))
	for i, name := range names {
		normal[i] = Normalize(name)
	}
	return normal
}
