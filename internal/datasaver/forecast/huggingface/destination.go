package huggingface

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// A destination is where the client looks for a file before it downloads it.
type destination struct {
	session *lookup.Session
	cache   string // the repository's folder in the shared cache
	// snapshot is the folder in cache that holds the revision as last fetched.
	snapshot string
	localDir string // the value of --local-dir, if any
	// forced means that nothing is reused, and hidden that we cannot see what is.
	forced, hidden bool
}

func (d *download) destination(s *lookup.Session, r repo) destination {
	dest := destination{session: s, forced: d.options.Has("--force-download")}
	root, ok := d.cacheRoot(s)
	dest.cache = filepath.Join(root, r.kind+"--"+strings.ReplaceAll(r.id, "/", "--"))
	dest.hidden = !ok || s.Remote()
	if dir, given := d.options.Value("--local-dir"); given {
		if dest.localDir, ok = d.path(s, dir); !ok {
			dest.localDir, dest.hidden = dir.String(), true
		}
	}
	commit := r.revision
	if !dest.hidden && filepath.IsLocal(r.revision) {
		if ref, err := s.ReadFile(filepath.Join(dest.cache, "refs", r.revision)); err == nil {
			commit = strings.TrimSpace(string(ref))
		}
	}
	if objectHash().MatchString(commit) {
		dest.snapshot = filepath.Join(dest.cache, "snapshots", commit)
	}
	return dest
}

// cacheRoot returns the folder of the shared cache, if it can be known.
func (d *download) cacheRoot(s *lookup.Session) (string, bool) {
	if dir, ok := d.options.Value("--cache-dir"); ok {
		return d.path(s, dir)
	}
	for _, setting := range []struct{ variable, below string }{
		{"HF_HUB_CACHE", ""},
		{"HUGGINGFACE_HUB_CACHE", ""},
		{"HF_HOME", "hub"},
		{"XDG_CACHE_HOME", "huggingface/hub"},
		{"HOME", ".cache/huggingface/hub"},
	} {
		if w := d.variable(s, setting.variable); w.Text != "" {
			dir, ok := d.path(s, w)
			return filepath.Join(dir, setting.below), ok
		}
	}
	return filepath.Join(s.Home(), ".cache", "huggingface", "hub"), s.Home() != ""
}

// path makes a folder's name absolute. The client expands ~ itself.
func (d *download) path(s *lookup.Session, w command.Word) (string, bool) {
	if w.Unknown {
		return "", false
	}
	if rest, ok := strings.CutPrefix(w.Text, "~/"); ok {
		return filepath.Join(s.Home(), rest), s.Home() != ""
	}
	return d.invocation.Resolve(w.Text)
}

// subtract returns the size of the files that are not there yet.
func (dest destination) subtract(files []entry) forecast.Size {
	size := forecast.Size{Certainty: forecast.Exact}
	present, seen := 0, make(map[string]bool)
	for _, e := range files {
		switch id := dest.id(e); dest.find(e) {
		case alike:
			size.Certainty = forecast.Estimate
			present++
		case identical:
			present++
		case absent:
			if id == "" || !seen[id] {
				seen[id] = true
				size.Files = append(size.Files, forecast.File{Name: e.Path, Bytes: e.Size, ID: id})
			}
		}
	}
	if present > 0 {
		size.Notes = append(size.Notes, fmt.Sprintf("%d of %d files already here", present, len(files)))
	}
	if dest.hidden && !dest.forced {
		size.Certainty = forecast.AtMost
		size.Notes = append(size.Notes, "files that are already there cannot be seen")
	}
	return size
}

// id returns the [forecast.File] ID. The cache holds equal files of a repository
// once, whereas a local folder gets a download for each.
func (dest destination) id(e entry) string {
	switch {
	case dest.forced || e.hash() == "":
		return ""
	case dest.localDir != "":
		return "hf:" + filepath.Join(dest.localDir, e.Path) + "@" + e.hash()
	default:
		return "hf:" + dest.cache + "@" + e.hash()
	}
}

// A presence says how well something on disk stands in for a file.
type presence int

const (
	absent    presence = iota
	alike              // same name and size, but no hash to compare
	identical          // same hash
)

func (dest destination) find(e entry) presence {
	if dest.forced || dest.hidden || !filepath.IsLocal(e.Path) {
		return absent
	}
	inSnapshot := dest.snapshot != "" && hasSize(filepath.Join(dest.snapshot, e.Path), e.Size)
	inBlobs := e.hash() != "" && hasSize(filepath.Join(dest.cache, "blobs", e.hash()), e.Size)
	if dest.localDir != "" {
		if found := dest.findInLocalDir(e); found != absent {
			return found
		}
		// The client copies from the cache only what it finds there by name.
		inBlobs = inBlobs && inSnapshot
	}
	switch {
	case inBlobs:
		return identical
	case inSnapshot && (e.hash() == "" || !isSymlink(filepath.Join(dest.snapshot, e.Path))):
		// Where links cannot be made, as on Windows, the snapshot holds the file itself.
		return alike
	}
	return absent
}

// findInLocalDir reads the client's record of a file: its commit, its hash and
// a time, one to a line. Without a record the client hashes a large file, which
// would take too long here, and fetches a small one again.
func (dest destination) findInLocalDir(e entry) presence {
	if !hasSize(filepath.Join(dest.localDir, e.Path), e.Size) {
		return absent
	}
	record, _ := dest.session.ReadFile(filepath.Join(dest.localDir, ".cache", "huggingface", "download", e.Path+".metadata"))
	fields := strings.Fields(string(record))
	switch recorded := len(fields) > 1; {
	case recorded && fields[1] == e.hash():
		return identical
	case e.hash() == "" || !recorded && e.LFS != nil:
		return alike
	}
	return absent
}

func hasSize(path string, size int64) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == size
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}
