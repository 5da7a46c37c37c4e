// Package indextest serves Python packages from loopback, so that tests can
// compare a forecast with what a real installer fetches.
package indextest

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup/lookuptest"
)

// Uploaded is when every file was uploaded, unless its Package says otherwise.
const Uploaded = "2024-01-01T00:00:00Z"

// An Index is a simple index on loopback that counts what it serves.
type Index struct {
	URL  string // "http://127.0.0.1:PORT/simple/"
	Host string // "127.0.0.1:PORT", to be trusted
	// Traffic records every request, pages and metadata included.
	Traffic *lookuptest.Counter

	tb      testing.TB
	options Options

	mu        sync.Mutex
	projects  map[string][]*file
	files     map[string]*file
	downloads map[string]int64
}

// Options choose which standards an Index follows. The zero value follows all.
type Options struct {
	HTMLOnly   bool // PEP 503 alone: no JSON and so no sizes
	NoMetadata bool // no PEP 658 files
	NoRanges   bool
	Latency    time.Duration
}

type file struct {
	Package
	name, sha256   string
	data, metadata []byte
}

// New starts an empty index, which ends with the test.
func New(tb testing.TB, options Options) *Index {
	x := &Index{tb: tb, options: options, projects: map[string][]*file{}, files: map[string]*file{}, downloads: map[string]int64{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /simple/{project}/", x.serveProject)
	mux.HandleFunc("GET /pypi/{project}/{version}/json", x.serveRelease)
	mux.HandleFunc("GET /files/{name}", x.serveFile)
	x.Traffic = &lookuptest.Counter{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(options.Latency)
		mux.ServeHTTP(w, r)
	})}
	server := httptest.NewServer(x.Traffic)
	tb.Cleanup(server.Close)
	x.URL, x.Host = server.URL+"/simple/", server.Listener.Addr().String()
	return x
}

func (x *Index) publish(f *file) {
	f.sha256 = digest(f.data)
	if x.options.NoMetadata {
		f.metadata = nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	project := pep.Normalize(f.Name)
	x.projects[project], x.files[f.name] = append(x.projects[project], f), f
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// FileURL returns the address of a file that was added.
func (x *Index) FileURL(filename string) string { return "http://" + x.Host + filePath(filename) }

func filePath(filename string) string { return "/files/" + url.QueryEscape(filename) }

// Downloads returns the whole files served since the last call, by file name.
func (x *Index) Downloads() map[string]int64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	downloads := x.downloads
	x.downloads = map[string]int64{}
	return downloads
}

func (x *Index) project(r *http.Request) []*file {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.projects[r.PathValue("project")]
}

func (x *Index) serveProject(w http.ResponseWriter, r *http.Request) {
	switch files := x.project(r); {
	case files == nil:
		http.NotFound(w, r)
	case x.options.HTMLOnly || !strings.Contains(r.Header.Get("Accept"), "json"):
		send(w, r, "text/html", htmlPage(files))
	default:
		send(w, r, "application/vnd.pypi.simple.v1+json", jsonPage(r.PathValue("project"), files))
	}
}

type object = map[string]any

func jsonPage(project string, files []*file) []byte {
	var entries []object
	var versions []string
	for _, f := range files {
		entry := object{
			"filename": f.name, "url": "../.." + filePath(f.name), "size": len(f.data), "hashes": object{"sha256": f.sha256},
			"yanked": f.Yanked, "upload-time": f.Uploaded,
		}
		if f.RequiresPython != "" {
			entry["requires-python"] = f.RequiresPython
		}
		if f.metadata != nil {
			entry["core-metadata"] = object{"sha256": digest(f.metadata)}
		}
		entries, versions = append(entries, entry), append(versions, f.Version)
	}
	page, _ := json.Marshal(object{"meta": object{"api-version": "1.1"}, "name": project, "versions": versions, "files": entries})
	return page
}

func htmlPage(files []*file) []byte {
	page := []byte("<!DOCTYPE html>\n<html><body>\n")
	for _, f := range files {
		page = fmt.Appendf(page, `<a href="../..%s#sha256=%s"`, filePath(f.name), f.sha256)
		if f.RequiresPython != "" {
			page = fmt.Appendf(page, ` data-requires-python="%s"`, html.EscapeString(f.RequiresPython))
		}
		if f.metadata != nil {
			page = fmt.Appendf(page, ` data-core-metadata="sha256=%s"`, digest(f.metadata))
		}
		if f.Yanked {
			page = append(page, ` data-yanked=""`...)
		}
		page = fmt.Appendf(page, ">%s</a><br>\n", f.name)
	}
	return append(page, "</body></html>\n"...)
}

// serveRelease answers as the default index's JSON API does for one version.
func (x *Index) serveRelease(w http.ResponseWriter, r *http.Request) {
	var entries []object
	for _, f := range x.project(r) {
		if f.Version == r.PathValue("version") && !x.options.HTMLOnly {
			entries = append(entries, object{
				"filename": f.name, "url": x.FileURL(f.name), "size": len(f.data), "digests": object{"sha256": f.sha256},
				"requires_python": f.RequiresPython, "yanked": f.Yanked, "upload_time_iso_8601": f.Uploaded,
			})
		}
	}
	if entries == nil {
		http.NotFound(w, r)
		return
	}
	release, _ := json.Marshal(object{"urls": entries})
	send(w, r, "application/json", release)
}

func send(w http.ResponseWriter, r *http.Request, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	var to io.Writer = w
	if len(body) > 4096 && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		to = zipped
	}
	_, _ = to.Write(body) // the client may have left
}

func (x *Index) serveFile(w http.ResponseWriter, r *http.Request) {
	name, wantsMetadata := strings.CutSuffix(r.PathValue("name"), ".metadata")
	if x.options.NoRanges {
		r.Header.Del("Range")
	}
	x.mu.Lock()
	f := x.files[name]
	if f != nil && !wantsMetadata && r.Method == http.MethodGet && r.Header.Get("Range") == "" {
		x.downloads[name] += int64(len(f.data))
	}
	x.mu.Unlock()
	if f == nil || wantsMetadata && f.metadata == nil {
		http.NotFound(w, r)
		return
	}
	data := f.data
	if wantsMetadata {
		data = f.metadata
	}
	w.Header().Set("Cache-Control", "max-age=31536000, immutable, public")
	w.Header().Set("Content-Type", "application/octet-stream")
	if x.options.NoRanges {
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		_, _ = w.Write(data) // the client may have left
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}
