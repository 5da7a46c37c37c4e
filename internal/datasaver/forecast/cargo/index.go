package cargo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A release is one version of a crate: a line of the index ("Registry Index").
type release struct {
	Name      string
	Version   string `json:"vers"`
	Checksum  string `json:"cksum"`
	Yanked    bool
	Deps      []dependency
	Features  map[string][]string
	Features2 map[string][]string
}

type dependency struct {
	Name            string // as the features know it
	Package         string // the crate's name, if that differs
	Req             string
	Features        []string
	Optional        bool
	DefaultFeatures bool `json:"default_features"`
	Target          string
	Kind            string
	// Registry is an index's address. Empty means that of the crate that depends.
	Registry string

	// Only a manifest has these.
	registryName, git, path string
	// Only Cargo.lock has this, and it does not say when the dependency applies.
	locked *locked
}

func (d dependency) crate() string { return cmp.Or(d.Package, d.Name) }

// feature returns what a feature turns on, and whether the release declares it.
func (r *release) feature(name string) ([]string, bool) {
	first, inFirst := r.Features[name]
	second, inSecond := r.Features2[name]
	return slices.Concat(first, second), inFirst || inSecond
}

// A listing is a release that has not been decoded, since a crate may have thousands.
type listing struct {
	Version string `json:"vers"`
	Yanked  bool
	line    []byte
}

// parseIndex returns a crate's versions, newest first. Like cargo, it skips lines that it cannot read.
func parseIndex(data []byte) []listing {
	var listings []listing
	for line := range bytes.Lines(data) {
		if l := (listing{line: line}); json.Unmarshal(line, &l) == nil && series(l.Version) != "" {
			listings = append(listings, l)
		}
	}
	slices.SortFunc(listings, func(a, b listing) int { return compareVersions(b.Version, a.Version) })
	return listings
}

func decodeRelease(line []byte) (*release, bool) {
	rel := new(release)
	return rel, json.Unmarshal(line, rel) == nil && isCrateName(rel.Name) && series(rel.Version) != ""
}

// findCached looks for a version in cargo's own copy of an index file, which
// after a header is VERSION, NUL, LINE, NUL for each.
func findCached(data []byte, version string) (*release, bool) {
	_, rest, _ := bytes.Cut(data, []byte("\x00"+version+"\x00"))
	line, _, _ := bytes.Cut(rest, []byte{0})
	return decodeRelease(line)
}

// isCrateName keeps a name from leading out of a folder or an address.
func isCrateName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return name != "" && strings.Trim(name, allowed) == ""
}

// prefix returns the folders that hold a crate's index file ("Index files").
func prefix(name string) string {
	switch len(name) {
	case 1:
		return "1"
	case 2:
		return "2"
	case 3:
		return "3/" + name[:1]
	}
	return name[:2] + "/" + name[2:4]
}

func indexPath(name string) string { return strings.ToLower(prefix(name) + "/" + name) }

// archiveAddress fills in the dl template of an index's config.json ("Index Configuration").
func archiveAddress(template string, rel *release) string {
	if !strings.Contains(template, "{") {
		template += "/{crate}/{version}/download"
	}
	return strings.NewReplacer(
		"{crate}", rel.Name, "{version}", rel.Version, "{sha256-checksum}", rel.Checksum,
		"{prefix}", prefix(rel.Name), "{lowerprefix}", strings.ToLower(prefix(rel.Name)),
	).Replace(template)
}
