package gomod

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"go/build"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// A walk follows imports as far as the files on this machine lead.
type walk struct {
	graph   *graph
	context build.Context

	seen map[string]bool
	// used holds the modules that packages come from: true if their files could be read.
	used map[module.Version]bool
	// unprovided are the imports that no selected module holds.
	unprovided []string
	// incomplete means that a pattern named something that is not there to read.
	incomplete bool
}

func newWalk(g *graph, context build.Context) *walk {
	return &walk{graph: g, context: context, seen: map[string]bool{}, used: map[module.Version]bool{}}
}

// buildContext says which files count. With everyFile, all do but those tagged "ignore".
func buildContext(set settings, tags string, everyFile bool) build.Context {
	return build.Context{
		GOOS: set["GOOS"], GOARCH: set["GOARCH"], Compiler: "gc", CgoEnabled: set["CGO_ENABLED"] == "1" || everyFile,
		BuildTags:   strings.FieldsFunc(tags, func(r rune) bool { return r == ',' || r == ' ' }),
		ReleaseTags: build.Default.ReleaseTags,
		UseAllFiles: everyFile,
		OpenFile:    func(path string) (io.ReadCloser, error) { return openSource(path, everyFile) },
	}
}

var errSkipped = errors.New("the file does not count")

// headerSize is room for a licence and the build constraint below it.
const headerSize = 8 << 10

func openSource(path string, skipIgnored bool) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errSkipped // opening a pipe would block
	}
	file, err := os.Open(path)
	if err != nil || !skipIgnored {
		return file, err
	}
	header := make([]byte, headerSize)
	n, _ := file.ReadAt(header, 0) // most files are shorter
	header, _, _ = bytes.Cut(header[:n], []byte("\npackage "))
	if bytes.Contains(header, []byte("//go:build ignore")) || bytes.Contains(header, []byte("// +build ignore")) {
		file.Close()
		return nil, errSkipped
	}
	return file, nil
}

// pattern follows the packages that a command names.
func (w *walk) pattern(ctx context.Context, dir, pattern string, tests bool) {
	base, _, recursive := strings.Cut(pattern, "...")
	if recursive {
		base = base[:max(strings.LastIndex(base, "/"), 0)]
	}
	switch {
	case pattern == "all" || pattern == "work" || base == "":
		for _, dir := range w.graph.dirs {
			w.tree(ctx, dir, tests || pattern == "all")
		}
		if pattern == "all" {
			w.follow(ctx, w.graph.tools)
		}
	case pattern == "tool":
		w.follow(ctx, w.graph.tools)
	case !isLocal(pattern):
		if found := w.locate(base); found != "" && recursive {
			w.tree(ctx, found, tests)
		} else if found != "" {
			w.folder(ctx, found, tests)
		}
	case !exists(resolve(dir, base)):
		w.incomplete = true
	case recursive:
		w.tree(ctx, resolve(dir, base), tests)
	case strings.HasSuffix(base, ".go"):
		w.file(ctx, resolve(dir, base))
	default:
		w.folder(ctx, resolve(dir, base), tests)
	}
}

// tree follows what "..." matches below a folder.
func (w *walk) tree(ctx context.Context, root string, tests bool) {
	err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return ctx.Err()
		}
		if name := entry.Name(); filepath.Clean(path) != filepath.Clean(root) &&
			(name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor" || exists(filepath.Join(path, "go.mod"))) {
			return filepath.SkipDir
		}
		w.folder(ctx, path, tests)
		return nil
	})
	w.incomplete = w.incomplete || err != nil
}

// file follows a file that is named outright, whatever its build constraints.
func (w *walk) file(ctx context.Context, path string) {
	alone := w.context
	alone.UseAllFiles = true
	alone.ReadDir = func(string) ([]fs.FileInfo, error) {
		info, err := os.Stat(path)
		return []fs.FileInfo{info}, err
	}
	pkg, _ := alone.ImportDir(filepath.Dir(path), 0)
	w.follow(ctx, slices.Concat(pkg.Imports, pkg.TestImports, pkg.XTestImports))
}

func (w *walk) folder(ctx context.Context, dir string, tests bool) {
	// A package with mistakes in it still gives the imports that could be read.
	pkg, _ := w.context.ImportDir(dir, 0)
	w.follow(ctx, pkg.Imports)
	if tests {
		w.follow(ctx, slices.Concat(pkg.TestImports, pkg.XTestImports))
	}
}

func (w *walk) follow(ctx context.Context, imports []string) {
	for _, path := range imports {
		if w.seen[path] || ctx.Err() != nil {
			continue
		}
		w.seen[path] = true
		if dir := w.locate(path); dir != "" {
			w.folder(ctx, dir, false)
		}
	}
}

// locate returns a package's folder, or "" if it is not on this machine. Like the
// go command, it uses every module that could hold it ("Resolving a package to a module").
func (w *walk) locate(importPath string) (found string) {
	if module.CheckImportPath(importPath) != nil {
		return ""
	}
	unread := false
	for _, prefix := range prefixes(importPath) {
		root := w.graph.dirs[prefix]
		if m := w.graph.current(prefix); m.Version != "" {
			if actual := w.graph.actual(m); actual.Version == "" {
				root = actual.Path
			} else {
				root = w.graph.source.unpacked(actual)
			}
			w.used[m] = root != ""
			unread = unread || root == ""
		}
		if dir := filepath.Join(root, importPath[len(prefix):]); root != "" && exists(dir) {
			found = cmp.Or(found, dir)
		}
	}
	host, _, _ := strings.Cut(importPath, "/")
	if found == "" && !unread && strings.Contains(host, ".") && !w.graph.owns(importPath) {
		w.unprovided = append(w.unprovided, importPath)
	}
	return found
}
