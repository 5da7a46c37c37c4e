package cargo

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

type table = map[string]any

// A crate is published with dependencies that are each "NAME REQUIREMENT [WORD...]".
// The words are optional, bare, dev, build, cfg(...), +FEATURE and as:NAME.
type crate struct {
	name     string
	deps     []string
	features map[string][]string
	yanked   bool
}

var crates = []crate{
	{name: "web 1.0.0", deps: []string{
		"log 0.4", "tls 1 optional", "zip 1 optional as:packer", "json 1 optional", "cc 1 build", "mock 1 dev",
		"io 1 cfg(unix)", "winapi 1 cfg(windows)", "text 1 bare",
	}, features: map[string][]string{"default": {"secure"}, "secure": {"dep:tls", "text/wide"}, "pretty": {"json?/color"}}},
	{name: "log 0.3.0"},
	{name: "log 0.4.1"},
	{name: "log 0.4.2"},
	{name: "log 0.4.3", yanked: true},
	{name: "log 0.5.0-rc.1"},
	{name: "text 1.0.0", deps: []string{"tables 1 optional", "color 1 optional"}, features: map[string][]string{"default": {"color"}, "wide": {"tables"}}},
	{name: "json 1.0.0", deps: []string{"color 1 optional"}},
	{name: "pinned 1.0.0", deps: []string{"log =0.4.1"}},
	{name: "winapi 1.0.0", deps: []string{"color 1"}},
	{name: "tool 1.0.0", deps: []string{"web 1", "log 0.3 as:oldlog", "mock 1 dev", "json 1 optional"}},
	{name: "tool 1.1.0", deps: []string{"web 1 bare +packer"}},
	{name: "tls 1.0.0"},
	{name: "zip 1.0.0"},
	{name: "cc 1.0.0"},
	{name: "mock 1.0.0"},
	{name: "io 1.0.0"},
	{name: "tables 1.0.0"},
	{name: "color 1.0.0"},
}

// describe returns a crate's manifest, and its dependencies as the index has them.
func (c crate) describe() (manifest []byte, indexed []table) {
	name, version, _ := strings.Cut(c.name, " ")
	top := table{"package": table{"name": name, "version": version, "edition": "2021"}, "features": c.features}
	within := func(t table, key string) table {
		if t[key] == nil {
			t[key] = table{}
		}
		return t[key].(table)
	}
	indexed = []table{}
	for _, text := range c.deps {
		words := strings.Fields(text)
		dep := table{"name": words[0], "package": words[0], "req": words[1], "kind": "normal", "optional": false, "default_features": true, "features": []string{}}
		parent, section := top, "dependencies"
		for _, word := range words[2:] {
			switch {
			case word == "optional":
				dep["optional"] = true
			case word == "bare":
				dep["default_features"] = false
			case word == "dev" || word == "build":
				dep["kind"], section = word, word+"-dependencies"
			case word[0] == '+':
				dep["features"] = []string{word[1:]}
			case strings.HasPrefix(word, "as:"):
				dep["name"] = word[3:]
			default:
				dep["target"], parent = word, within(within(top, "target"), word)
			}
		}
		within(parent, section)[dep["name"].(string)] = table{
			"package": words[0], "version": words[1], "optional": dep["optional"],
			"default-features": dep["default_features"], "features": dep["features"],
		}
		indexed = append(indexed, dep)
	}
	manifest, _ = toml.Marshal(top)
	return manifest, indexed
}

// published is the registry's files, by path.
var published = sync.OnceValue(func() map[string][]byte {
	files := map[string][]byte{}
	for i, c := range crates {
		name, version, _ := strings.Cut(c.name, " ")
		manifest, deps := c.describe()
		contents := map[string]string{"Cargo.toml": string(manifest), "src/lib.rs": "", "data": strings.Repeat("x", 60_000+3000*i)}
		if name == "tool" {
			contents["src/main.rs"] = "fn main() {}"
		}
		var archive bytes.Buffer
		zw, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression)
		tw := tar.NewWriter(zw)
		for file, text := range contents {
			_ = tw.WriteHeader(&tar.Header{Name: name + "-" + version + "/" + file, Mode: 0o644, Size: int64(len(text))})
			_, _ = tw.Write([]byte(text))
		}
		_, _ = tw.Close(), zw.Close()
		files["/crates/"+name+"/"+version+"/download"] = archive.Bytes()
		line, _ := json.Marshal(table{
			"name": name, "vers": version, "deps": deps, "features": table{}, "features2": c.features, "v": 2,
			"yanked": c.yanked, "cksum": fmt.Sprintf("%x", sha256.Sum256(archive.Bytes())),
		})
		path := "/index/" + indexPath(name)
		files[path] = append(append(files[path], line...), '\n')
	}
	return files
})

// A world is a loopback registry, a user whose default registry it replaces, and a project folder.
type world struct {
	*testing.T
	dir, index string
	env        map[string]string
	counter    *lookuptest.Counter
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{T: t, dir: t.TempDir()}
	w.counter = &lookuptest.Counter{Handler: http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, ok := published()[r.URL.Path]
		if r.URL.Path == "/index/config.json" {
			body = fmt.Appendf(nil, `{"dl":"http://%s/crates"}`, r.Host)
		} else if !ok {
			rw.WriteHeader(http.StatusNotFound)
			return
		}
		// As with real registries, an index file that cargo has is not sent again.
		rw.Header().Set("ETag", `"1"`)
		http.ServeContent(rw, r, "", time.Time{}, bytes.NewReader(body))
	})}
	server := httptest.NewServer(w.counter)
	t.Cleanup(server.Close)
	w.index = "sparse+" + server.URL + "/index/"
	w.newUser()
	return w
}

func (w *world) mirrorConfig() string {
	return fmt.Sprintf("source.%s.replace-with = 'mirror'\nsource.mirror.registry = '%s'\n", defaultName, w.index)
}

// newUser starts again with an empty cache.
func (w *world) newUser() {
	w.env = map[string]string{"HOME": w.TempDir()}
	w.configure(w.mirrorConfig())
}

func (w *world) configure(text string) {
	w.write(filepath.Join(w.env["HOME"], ".cargo/config.toml"), text)
}

func (w *world) write(name, text string) {
	path := resolve(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		w.Fatal(err)
	}
}

func (w *world) member(folder, name, manifest string) {
	w.write(filepath.Join(folder, "Cargo.toml"), fmt.Sprintf("package = {name = '%s', version = '0.4.9', edition = '2021'}\n%s\n", name, manifest))
	w.write(filepath.Join(folder, "src/lib.rs"), "")
}

// toolchain returns the folder of cargo itself. rustup's stand-in would need the real HOME.
func toolchain(t *testing.T) string {
	cargo := testenv.Program(t, "cargo")
	return filepath.Dir(cmp.Or(rustupCargo(), cargo))
}

var rustupCargo = sync.OnceValue(func() string {
	cmd := exec.Command("rustup", "which", "cargo")
	cmd.Env = append(os.Environ(), "RUSTUP_AUTO_INSTALL=0")
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
})

// run runs the real cargo. A wrapper around the compiler ends a build as soon
// as everything is downloaded, which is all that matters here.
func (w *world) run(text string) {
	w.Helper()
	bin := toolchain(w.T)
	wrapper := filepath.Join(w.env["HOME"], "no-compiler")
	w.write(wrapper, "#!/bin/sh\ncase \"$*\" in *--emit*) echo compiling-begins >&2; exit 1; esac\nexec \"$@\"\n")
	cmd := exec.CommandContext(w.Context(), filepath.Join(bin, "cargo"), strings.Fields(text)[1:]...)
	cmd.Dir = w.dir
	cmd.Env = []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + w.env["HOME"], "RUSTC_WRAPPER=" + wrapper,
		"https_proxy=http://127.0.0.1:1", "CARGO_NET_RETRY=0",
	}
	if err := os.Chmod(wrapper, 0o755); err != nil {
		w.Fatal(err)
	}
	if out, err := cmd.CombinedOutput(); err != nil && !bytes.Contains(out, []byte("compiling-begins")) {
		w.Fatalf("%s: %v\n%s", text, err, out)
	}
}

// forecast gives an error as an unknown size with that note.
func (w *world) forecast(text string) forecast.Size {
	size, err := downloads(w.T, w.dir, text)[0].Size(w.Context(), lookuptest.Session(w, w.env))
	if err != nil {
		return forecast.Size{Certainty: forecast.Unknown, Notes: []string{err.Error()}}
	}
	return size
}
