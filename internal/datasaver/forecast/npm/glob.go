package npm

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxListings bounds the folders listed in search of one project's workspaces.
const maxListings = 20_000

// matchFolders returns the paths below dir that workspace patterns select. They
// may hold * and **, and a pattern that starts with ! takes paths away.
func matchFolders(dir string, patterns []string) []string {
	g := globber{dir: dir, left: maxListings}
	var included, excluded []string
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		found := g.expand(".", strings.Split(path.Clean(pattern), "/"))
		if negated {
			excluded = append(excluded, found...)
		} else {
			included = append(included, found...)
		}
	}
	slices.Sort(included)
	slices.Sort(excluded)
	return slices.DeleteFunc(slices.Compact(included), func(folder string) bool {
		_, found := slices.BinarySearch(excluded, folder)
		return found || folder == "." || !filepath.IsLocal(folder)
	})
}

type globber struct {
	dir  string
	left int
}

func (g *globber) expand(folder string, segments []string) []string {
	if len(segments) == 0 {
		return []string{folder}
	}
	segment, rest := segments[0], segments[1:]
	if !strings.ContainsAny(segment, "*?[") {
		return g.expand(path.Join(folder, segment), rest)
	}
	if g.left--; g.left < 0 {
		return nil
	}
	var found []string
	if segment == "**" {
		found, rest = g.expand(folder, rest), segments
	}
	list, _ := os.ReadDir(within(g.dir, folder)) // a pattern need not match anything
	for _, entry := range list {
		if name := entry.Name(); !entry.Type().IsRegular() && name != "node_modules" && name[0] != '.' && matches(segment, name) {
			found = append(found, g.expand(path.Join(folder, name), rest)...)
		}
	}
	return found
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
	return matched
}
