package uv

import (
	"bytes"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// cache returns a test for whether uv's cache holds a file, or nil if it is not used.
//
// The cache has a folder for each index, named by a digest. In it, the record
// of each download ends in ".http" and holds the URL that was asked for.
func (c *client) cache() func(resolve.Distribution) bool {
	if c.settings.on("no-cache") {
		return nil
	}
	dir := c.cacheDir()
	origins := func(bucket string) []string {
		return slices.Concat(c.Glob(dir, bucket+"/pypi"), c.Glob(dir, bucket+"/index/*"), c.Glob(dir, bucket+"/url/*"))
	}
	wheels, sources := origins("wheels-v*"), origins("sdists-v*")
	return func(d resolve.Distribution) bool {
		folders, pattern := wheels, d.Name+"/*.http"
		if !pep.IsWheel(d.Filename) {
			folders, pattern = sources, d.Name+"/"+d.Version.String()+"/*.http"
		}
		return slices.ContainsFunc(folders, func(folder string) bool {
			return slices.ContainsFunc(c.Glob(folder, pattern), func(path string) bool {
				record, _ := c.Session.ReadFile(path) // one that cannot be read matches nothing
				unpacked := !pep.IsWheel(d.Filename) || c.Exists(strings.TrimSuffix(path, ".http"))
				return unpacked && bytes.Contains(record, []byte(d.URL))
			})
		})
	}
}

func (c *client) cacheDir() string {
	if word, ok := c.settings.word("cache-dir"); ok {
		dir, _ := c.Abs(word) // empty if it cannot be known
		return dir
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(c.Folder("LOCALAPPDATA", "AppData", "Local"), "uv", "cache")
	}
	return filepath.Join(c.Folder("XDG_CACHE_HOME", ".cache"), "uv")
}
