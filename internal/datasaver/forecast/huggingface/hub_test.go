package huggingface

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/forecasttest"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
)

const (
	pageSize = 4
	// largeFile is the size from which the test hub keeps a file in LFS.
	largeFile = 10_000
)

// A tree maps paths to sizes. Files of one size have the same content.
type tree map[string]int

var model = tree{
	".gitattributes":                   150,
	"README.md":                        900,
	"config.json":                      600,
	"tokenizer.json":                   7000,
	"notes [old].txt":                  70,
	"model-00001-of-00002.safetensors": 300_000,
	"model-00002-of-00002.safetensors": 200_000,
	"pytorch_model.bin":                510_000,
	"onnx/config.json":                 610,
	"onnx/model.onnx":                  490_000,
	"onnx/int8/model.onnx":             120_000,
}

// revisions are the hub's repositories, as KIND/OWNER/NAME@REVISION.
var revisions = map[string]tree{
	"models/acme/model@main":      model,
	"models/acme/model@refs/pr/7": {"config.json": 600, "README.md": 950, "model.safetensors": 420_000},
	"models/acme/gated@main":      {"config.json": 600, "model.safetensors": 50_000},
	"models/acme/twins@main":      {"a.bin": 40_000, "b.bin": 40_000},
	"datasets/acme/rows@main":     {"README.md": 300, "data/train.parquet": 80_000, "data/test.parquet": 20_000, "raw/all.csv": 250_000},
}

// A hub serves revisions as the Hub's API documentation describes.
type hub struct {
	*httptest.Server
	lookuptest.Counter
	// failPage is the cursor of a page that is answered with a rate limit.
	failPage string
}

func newHub(t *testing.T) *hub {
	mux := http.NewServeMux()
	h := &hub{}
	mux.HandleFunc("/api/{kind}/{owner}/{name}/tree/{revision}", h.serveTree)
	mux.HandleFunc("/api/{kind}/{owner}/{name}/tree/{revision}/{folder...}", h.serveTree)
	mux.HandleFunc("/api/{kind}/{owner}/{name}/revision/{revision}", serveInfo)
	mux.HandleFunc("/api/{kind}/{owner}/{name}", serveInfo)
	h.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			mux.ServeHTTP(w, r)
		} else {
			serveFile(w, r)
		}
	})
	h.Server = httptest.NewServer(&h.Counter)
	t.Cleanup(h.Close)
	return h
}

func commitOf(key string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(key))) }
func content(size int) []byte    { return bytes.Repeat([]byte{'x'}, size) }

func gitHash(size int) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", size, content(size))))
}

func etag(size int) string {
	if size < largeFile {
		return gitHash(size)
	}
	return fmt.Sprintf("%x", sha256.Sum256(content(size)))
}

// lookUp finds the revision that a request names, or else refuses as the Hub does.
func lookUp(w http.ResponseWriter, r *http.Request) (files tree, commit string) {
	id := path.Join(r.PathValue("kind"), r.PathValue("owner"), r.PathValue("name"))
	revision := r.PathValue("revision")
	for key, files := range revisions {
		if key == id+"@"+revision || commitOf(key) == revision || revision == "" && key == id+"@main" {
			return files, commitOf(key)
		}
	}
	if revisions[id+"@main"] == nil {
		w.WriteHeader(http.StatusUnauthorized)
	} else {
		w.Header().Set("X-Error-Code", "RevisionNotFound")
		w.WriteHeader(http.StatusNotFound)
	}
	return nil, ""
}

func serveInfo(w http.ResponseWriter, r *http.Request) {
	if files, commit := lookUp(w, r); files != nil {
		var siblings []map[string]string
		for name := range files {
			siblings = append(siblings, map[string]string{"rfilename": name})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"id": r.PathValue("owner") + "/" + r.PathValue("name"), "sha": commit, "siblings": siblings})
	}
}

func (h *hub) serveTree(w http.ResponseWriter, r *http.Request) {
	files, _ := lookUp(w, r)
	if files == nil {
		return
	}
	query := r.URL.Query()
	if h.failPage != "" && query.Get("cursor") == h.failPage {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	entries := []map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		below, ok := strings.CutPrefix("/"+name, path.Join("/", r.PathValue("folder")))
		if !ok {
			continue
		}
		if strings.Contains(below[1:], "/") {
			entries = append(entries, map[string]any{"type": "directory", "path": path.Dir(name), "size": 0, "oid": commitOf(name)})
			if !strings.EqualFold(query.Get("recursive"), "true") {
				continue
			}
		}
		size := files[name]
		entry := map[string]any{"type": "file", "path": name, "size": size, "oid": gitHash(size)}
		if size >= largeFile {
			oid := etag(size)
			if r.PathValue("name") == "gated" {
				oid = strings.Repeat("*", 64)
			}
			entry["lfs"] = map[string]any{"oid": oid, "size": size, "pointerSize": 130}
		}
		entries = append(entries, entry)
	}
	start, _ := strconv.Atoi(query.Get("cursor"))
	end := min(start+pageSize, len(entries))
	if end < len(entries) {
		query.Set("cursor", strconv.Itoa(end))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, h.URL, r.URL.EscapedPath(), query.Encode()))
	}
	_ = json.NewEncoder(w).Encode(entries[start:end])
}

// serveFile answers [/KIND]/OWNER/NAME/resolve/REVISION/PATH.
func serveFile(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.Path, "/datasets/") {
		r.URL.Path, r.URL.RawPath = "/models"+r.URL.Path, "/models"+r.URL.EscapedPath()
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/{kind}/{owner}/{name}/resolve/{revision}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		files, commit := lookUp(w, r)
		size, ok := files[r.PathValue("file")]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("Etag", strconv.Quote(etag(size)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content(size)))
	})
	mux.ServeHTTP(w, r)
}

// session returns a session whose user has made the hub their endpoint.
func (h *hub) session(t *testing.T, home string) *lookup.Session {
	return lookuptest.Session(t, map[string]string{"HF_ENDPOINT": h.URL, "HOME": home})
}

// downloads recognises a command that runs in dir, where $SECRET is inherited.
func downloads(t *testing.T, dir, text string) []forecast.Download {
	t.Helper()
	return forecasttest.Downloads(t, Ecosystem, command.Terminal{
		Dir:    dir,
		Getenv: func(name string) (string, bool) { return "hunter2", name == "SECRET" },
	}, text)
}

func sizeOf(t *testing.T, s *lookup.Session, text string) (forecast.Size, error) {
	t.Helper()
	all := downloads(t, s.Home(), text)
	if len(all) != 1 {
		t.Fatalf("%s: %d downloads, want 1", text, len(all))
	}
	return all[0].Size(t.Context(), s)
}

func summary(size forecast.Size) (names []string, total int64) {
	for _, file := range size.Files {
		names, total = append(names, file.Name), total+file.Bytes
	}
	slices.Sort(names)
	return names, total
}
