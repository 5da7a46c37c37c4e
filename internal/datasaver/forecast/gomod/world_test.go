package gomod

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

// modules are the proxy's: for each, the rest of its go.mod and then the imports
// of each file. A module without a go.mod has "-" there.
var modules = map[string][]string{
	"m.test/text@v1.0.0":              {"go 1.21"},
	"m.test/text@v1.1.0":              {"go 1.21"},
	"m.test/text@v1.2.0":              {"go 1.21"},
	"m.test/text@v1.3.0":              {"go 1.21\nretract v1.3.0"},
	"m.test/text@v1.4.0-rc.1":         {"go 1.21"},
	"m.test/Log@v1.0.0":               {"go 1.21\nrequire m.test/text v1.0.0", "lib.go m.test/text"},
	"m.test/Log@v1.1.0":               {"go 1.21\nrequire m.test/text v1.1.0", "lib.go m.test/text"},
	"m.test/web@v1.0.0":               {"go 1.21\nrequire (\nm.test/Log v1.0.0\nm.test/text v1.1.0\n)", "lib.go m.test/Log m.test/text", "cmd/serve/main.go m.test/web"},
	"m.test/web/v2@v2.0.0":            {"go 1.21\nrequire m.test/text v1.2.0", "lib.go m.test/text"},
	"m.test/old@v1.0.0":               {"go 1.12\nrequire m.test/web v1.0.0", "lib.go m.test/web"},
	"m.test/bare@v2.0.0+incompatible": {"-"},
	"m.test/check@v1.0.0":             {"go 1.21"},
	"m.test/plan9@v1.0.0":             {"go 1.21"},
	"m.test/tested@v1.0.0":            {"go 1.21\nrequire m.test/check v1.0.0", "lib_test.go m.test/check"},
	"m.test/fork@v1.0.0":              {"go 1.21"},
	"m.test/future@v1.0.0":            {"go 1.999.0"},
}

// A world is a loopback proxy, a user who is set up for it, and a project folder.
type world struct {
	*testing.T
	dir     string
	url     string
	env     map[string]string
	served  map[string][]byte
	counter *lookuptest.Counter
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{T: t, dir: t.TempDir(), served: map[string][]byte{}}
	for name, contents := range modules {
		w.publish(name, contents[0], contents[1:])
	}
	w.counter = &lookuptest.Counter{Handler: http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, ok := w.served[r.URL.Path]
		if !ok {
			rw.WriteHeader(http.StatusNotFound)
			return
		}
		rw.Header().Set("Content-Length", fmt.Sprint(len(body)))
		_, _ = rw.Write(body)
	})}
	server := httptest.NewServer(w.counter)
	t.Cleanup(server.Close)
	home := t.TempDir()
	w.url, w.env = server.URL, map[string]string{
		"HOME": home, "PATH": os.Getenv("PATH"), "GOPROXY": server.URL, "GOSUMDB": "off", "GOFLAGS": "-modcacherw",
		"CGO_ENABLED": "0", "HTTPS_PROXY": "http://127.0.0.1:1", "HTTP_PROXY": "http://127.0.0.1:1",
		"TEST_TELEMETRY_DIR": home, // so that no process outlives the test
	}
	writeFile(t, filepath.Join(home, "mode"), "off")
	w.emptyCache()
	return w
}

func (w *world) emptyCache() { w.env["GOMODCACHE"] = w.TempDir() }

func (w *world) publish(name, goMod string, sources []string) {
	modulePath, version, _ := strings.Cut(name, "@")
	files := map[string]string{"doc.go": "package lib\n", "data.bin": strings.Repeat(name, 10_000)}
	text := "module " + modulePath + "\n"
	if goMod != "-" {
		text += goMod + "\n"
		files["go.mod"] = text
	}
	maps.Copy(files, goFiles(sources...))
	var archive bytes.Buffer
	zw := zip.NewWriter(&archive)
	for file, contents := range files {
		entry, _ := zw.CreateHeader(&zip.FileHeader{Name: name + "/" + file})
		_, _ = entry.Write([]byte(contents))
	}
	if err := zw.Close(); err != nil {
		w.Fatal(err)
	}
	escaped, _ := module.EscapePath(modulePath)
	base := "/" + escaped + "/@v/"
	w.served[base+"list"] = append(w.served[base+"list"], version+"\n"...)
	w.served[base+version+".info"] = fmt.Appendf(nil, `{"Version":%q}`, version)
	w.served[base+version+".mod"], w.served[base+version+".zip"] = []byte(text), archive.Bytes()
}

// goFiles turns each "FILE IMPORT..." into a source file.
func goFiles(sources ...string) map[string]string {
	files := map[string]string{}
	for _, source := range sources {
		words := strings.Fields(source)
		text, end := "package lib\n", ""
		if path.Base(words[0]) == "main.go" {
			text, end = "package main\n", "func main() {}\n"
		}
		for _, importPath := range words[1:] {
			text += fmt.Sprintf("import _ %q\n", importPath)
		}
		files[words[0]] = text + end
	}
	return files
}

func writeFile(t *testing.T, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// project writes a module in a subfolder, and has go complete its go.mod and go.sum.
func (w *world) project(folder, goMod string, sources ...string) {
	writeFile(w.T, filepath.Join(w.dir, folder, "go.mod"), "module "+path.Join("own.test/app", folder)+"\n"+goMod+"\n")
	w.sources(folder, sources...)
	w.run("go -C " + folder + " mod tidy")
	w.emptyCache()
}

func (w *world) sources(folder string, sources ...string) {
	for name, text := range goFiles(sources...) {
		writeFile(w.T, filepath.Join(w.dir, folder, name), text)
	}
}

func (w *world) run(text string) {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), testenv.Program(w, "go"), strings.Fields(text)[1:]...)
	cmd.Dir = w.dir
	for name, value := range w.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if out, err := cmd.CombinedOutput(); err != nil {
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
