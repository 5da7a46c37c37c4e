package npm

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha1"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
)

// A fakeRegistry serves packages on loopback, as npm's registry API describes.
type fakeRegistry struct {
	lookuptest.Counter
	url      string
	versions map[string]map[string]map[string]any // by name and version
	tags     map[string]map[string]string
	tarballs map[string][]byte // by path
	names    map[string]string // by a tarball's path, as a forecast names it
	// intercept, if set, may answer a request in the registry's place.
	intercept func(http.ResponseWriter, *http.Request) bool
}

// newRegistry publishes a package for each line: "name@version", then the rest
// of its package.json. A name's last release gets the tag "latest", unless that
// says "tag".
func newRegistry(tb testing.TB, packages string) *fakeRegistry {
	tb.Helper()
	r := &fakeRegistry{
		versions: map[string]map[string]map[string]any{}, tags: map[string]map[string]string{},
		tarballs: map[string][]byte{}, names: map[string]string{},
	}
	r.Handler = http.HandlerFunc(r.serve)
	server := httptest.NewServer(&r.Counter)
	tb.Cleanup(server.Close)
	r.url = server.URL
	for line := range strings.Lines(strings.TrimSpace(packages)) {
		id, fields, _ := strings.Cut(strings.TrimSpace(line), " ")
		var manifest map[string]any
		if err := json.Unmarshal([]byte("{"+fields+"}"), &manifest); err != nil {
			tb.Fatalf("%s: %v", id, err)
		}
		name, version := graph.SplitName(id)
		r.publish(name, version, manifest)
	}
	return r
}

func (r *fakeRegistry) publish(name, version string, manifest map[string]any) {
	manifest["name"], manifest["version"] = name, version
	padding := make([]byte, 1000+137*len(r.tarballs))
	_, _ = rand.NewChaCha8([32]byte{}).Read(padding)
	files := map[string][]byte{"package.json": marshal(manifest), "padding": padding, "cli.js": []byte("#!/usr/bin/env node\n")}
	bundled, _ := manifest["bundleDependencies"].([]any)
	for _, name := range bundled {
		files[fmt.Sprint("node_modules/", name, "/package.json")] = marshal(map[string]any{"name": name, "version": "1.0.0"})
	}
	tarball, at := pack(files), fmt.Sprintf("/%s/-/%s-%s.tgz", name, path.Base(name), version)
	r.tarballs[at], r.names[at] = tarball, name+" "+version
	sum := sha512.Sum512(tarball)
	manifest["dist"] = map[string]string{
		"tarball": r.url + at, "shasum": fmt.Sprintf("%x", sha1.Sum(tarball)),
		"integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
	}
	if r.versions[name] == nil {
		r.versions[name], r.tags[name] = map[string]map[string]any{}, map[string]string{}
	}
	tag, _ := manifest["tag"].(string)
	r.versions[name][version], r.tags[name][cmp.Or(tag, "latest")] = manifest, version
}

func marshal(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

func pack(files map[string][]byte) []byte {
	var buffer bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&buffer, gzip.HuffmanOnly)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o755, Size: int64(len(files[name]))})
		_, _ = archive.Write(files[name])
	}
	archive.Close()
	zipped.Close()
	return buffer.Bytes()
}

func (r *fakeRegistry) serve(w http.ResponseWriter, req *http.Request) {
	if r.intercept != nil && r.intercept(w, req) {
		return
	}
	if tarball, ok := r.tarballs[req.URL.Path]; ok {
		w.Header().Set("Cache-Control", "public, immutable, max-age=31557600")
		http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(tarball))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	name := req.URL.Path[1:]
	parent, selector := path.Dir(name), path.Base(name)
	if r.versions[name] != nil {
		_, _ = w.Write(marshal(map[string]any{"name": name, "dist-tags": r.tags[name], "versions": r.versions[name]}))
	} else if release := r.versions[parent][cmp.Or(r.tags[parent][selector], selector)]; release != nil {
		_, _ = w.Write(marshal(release))
	} else {
		http.NotFound(w, req)
	}
}

// downloads returns the bytes sent of each package's tarball.
func (r *fakeRegistry) downloads() map[string]int64 {
	sent := map[string]int64{}
	for at, n := range r.Bytes() {
		if name, ok := r.names[at]; ok {
			sent[name] = n
		}
	}
	return sent
}

// A machine is a user's home folder, a project and a registry that the user has configured.
type machine struct {
	*testing.T
	registry  *fakeRegistry
	home, dir string
	env       map[string]string
}

func newMachine(t *testing.T, packages string, files map[string]string) *machine {
	t.Helper()
	m := &machine{T: t, registry: newRegistry(t, packages), home: t.TempDir(), dir: t.TempDir()}
	m.env = map[string]string{
		"HOME": m.home, "PATH": os.Getenv("PATH"), "npm_config_prefix": filepath.Join(m.home, "global"),
		"XDG_CACHE_HOME": filepath.Join(m.home, ".cache"), "YARN_NPM_REGISTRY_SERVER": m.registry.url,
	}
	m.write("~/.npmrc", "registry="+m.registry.url+"/\n")
	for name, text := range files {
		m.write(name, text)
	}
	return m
}

// path returns the place of a project's file, or with "~/" of a user's.
func (m *machine) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(m.home, rest)
	}
	return filepath.Join(m.dir, name)
}

// write saves a file, with the registry's address in place of REGISTRY.
func (m *machine) write(name, text string) {
	m.Helper()
	err := os.MkdirAll(filepath.Dir(m.path(name)), 0o755)
	if err == nil {
		err = os.WriteFile(m.path(name), []byte(strings.ReplaceAll(text, "REGISTRY", m.registry.url)), 0o644)
	}
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) remove(names ...string) {
	m.Helper()
	for _, name := range names {
		if err := os.RemoveAll(m.path(name)); err != nil {
			m.Fatal(err)
		}
	}
}

func (m *machine) forecast(text string) (forecast.Size, error) {
	m.Helper()
	return m.forecastIn(lookuptest.Session(m, m.env), text)
}

func (m *machine) forecastIn(session *lookup.Session, text string) (forecast.Size, error) {
	m.Helper()
	found := downloads(m, m.dir, strings.ReplaceAll(text, "REGISTRY", m.registry.url))
	if len(found) != 1 {
		m.Fatalf("%s: %d downloads, want 1", text, len(found))
	}
	return found[0].Size(m.Context(), session)
}

func downloads(tb testing.TB, dir, text string) []forecast.Download {
	tb.Helper()
	getenv := func(name string) (string, bool) { return "hunter2", name == "SECRET" }
	invocations, err := command.Parse(text, command.Terminal{Dir: dir, Getenv: getenv})
	if err != nil {
		tb.Fatal(err)
	}
	var found []forecast.Download
	for _, inv := range invocations {
		found = append(found, Ecosystem.Recognize(inv)...)
	}
	return found
}

func fileNames(size forecast.Size) string {
	var names []string
	for _, file := range size.Files {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
