package gomod

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup/lookuptest"
)

// app needs three modules to build, one more to test, and one only on another system.
func app(w *world) {
	w.project(".", "go 1.21\nrequire m.test/text v1.1.0", "lib.go m.test/web", "lib_test.go m.test/check", "lib_plan9.go m.test/plan9")
}

func empty(w *world) { w.project(".", "go 1.21") }

func after(setUp func(*world), command string) func(*world) {
	return func(w *world) { setUp(w); w.run(command) }
}

// The builds use -n, which fetches the same and compiles nothing.
func TestAccuracy(t *testing.T) {
	for _, c := range []struct {
		state   string
		setUp   func(*world)
		command string
		want    forecast.Certainty
	}{
		{"download-cold", app, "go mod download", forecast.Exact},
		{"download-half", after(app, "go mod download m.test/text m.test/check"), "go mod download", forecast.Exact},
		{"download-query", empty, "go mod download m.test/text@<v1.2.0 m.test/Log@v1.0 m.test/bare@latest", forecast.Exact},
		{"download-unpruned", func(w *world) { w.project(".", "go 1.16", "lib.go m.test/old") }, "go mod download", forecast.Exact},
		{"vendor", app, "go mod vendor", forecast.Exact},
		{"build-cold", app, "go build -n ./...", forecast.AtMost},
		{"build-half", after(app, "go mod download m.test/web"), "go build -n", forecast.Exact},
		{"test-half", after(app, "go build -n"), "go list -test -deps own.test/app/...", forecast.Exact},
		{"install-cold", empty, "go install -n m.test/web/cmd/serve@latest", forecast.AtMost},
		{"install-half", after(empty, "go mod download m.test/web@v1.0.0"), "go install -n m.test/web/cmd/serve@v1.0.0", forecast.Exact},
		{"get-retracted", empty, "go get m.test/text", forecast.Exact},
		{"get-major", after(app, "go mod download"), "go get m.test/web/v2", forecast.AtMost},
		{"get-selects", func(w *world) { w.project(".", "go 1.21", "lib.go m.test/text") }, "go get m.test/web", forecast.AtMost},
		{"get-unpruned", empty, "go get m.test/old", forecast.AtMost},
		{"get-upgrade", after(app, "go mod download"), "go get -u ./...", forecast.Exact},
		{"tidy-cold", func(w *world) { w.project(".", "go 1.21", "lib.go m.test/tested") }, "go mod tidy", forecast.Estimate},
		{"tidy-new-imports", func(w *world) {
			empty(w)
			w.sources(".", "lib.go m.test/web own.test/app/sub", "sub/lib_plan9.go m.test/plan9", "testdata/lib.go m.test/check")
			writeFile(w.T, filepath.Join(w.dir, "gen.go"), "//go:build ignore\n\n"+goFiles("main.go m.test/fork")["main.go"])
		}, "go mod tidy", forecast.Estimate},
		{"run-file", func(w *world) { app(w); w.sources(".", "main.go m.test/check") }, "go run -n main.go", forecast.Exact},
		{"tool", func(w *world) {
			w.project(".", "go 1.24\ntool m.test/web/cmd/serve", "lib.go m.test/check")
		}, "go build -n tool", forecast.AtMost},
		{"replaced", func(w *world) {
			w.project("local", "go 1.21", "lib.go m.test/check")
			w.project(".", "go 1.21\nreplace m.test/text => m.test/fork v1.0.0\nreplace own.test/app/local => ./local", "lib.go m.test/text own.test/app/local")
		}, "go build -n", forecast.Exact},
		{"workspace", func(w *world) {
			w.project("a", "go 1.21\nrequire m.test/text v1.0.0", "lib.go m.test/text")
			w.project("b", "go 1.21", "lib.go m.test/text m.test/check")
			w.run("go work init a b")
		}, "go -C a build -n", forecast.Exact},
	} {
		t.Run(c.state, func(t *testing.T) {
			w := newWorld(t)
			c.setUp(w)
			size := w.forecast(strings.ReplaceAll(c.command, "<", `\<`))
			w.counter.Reset()
			w.run(c.command)
			fetched := w.counter.Bytes()
			maps.DeleteFunc(fetched, func(path string, _ int64) bool { return !strings.HasSuffix(path, ".zip") })
			foreseen, total := map[string]int64{}, int64(0)
			for _, file := range size.Files {
				path, version, _ := strings.Cut(file.Name, " ")
				path, _ = module.EscapePath(path)
				foreseen["/"+path+"/@v/"+version+".zip"], total = file.Bytes, total+file.Bytes
			}
			if len(fetched) == 0 || !maps.Equal(foreseen, fetched) || total*100 < w.counter.Total()*98 || size.Certainty != c.want {
				t.Errorf("forecast %+v, want %s\ngo fetched %v", size, c.want, fetched)
			}
			t.Logf("accuracy: go %s files=%d forecast=%d real=%d", c.state, len(fetched), total, w.counter.Total())
		})
	}
}

func (w *world) want(text string, certainty forecast.Certainty, files int, note string) {
	w.Helper()
	size := w.forecast(text)
	if size.Certainty != certainty || len(size.Files) != files || !strings.Contains(strings.Join(size.Notes, "; "), note) {
		w.Errorf("%s: %+v, want %d files, %s, noting %q", text, size, files, certainty, note)
	}
}

func (w *world) wantNothing(text string) {
	w.Helper()
	w.counter.Reset()
	if size := w.forecast(text); !size.None || len(w.counter.Requests()) > 0 {
		w.Errorf("%s: %+v after asking for %q, want no download", text, size, w.counter.Requests())
	}
}

func TestBuildsThatNeedNothing(t *testing.T) {
	w := newWorld(t)
	w.wantNothing("go run main.go")
	app(w)
	w.wantNothing("GOFLAGS=-mod=vendor go build")
	w.wantNothing("GOPROXY=http://localhost:1 go build")
	w.want("go build ./$(pick)", forecast.AtMost, 5, "may never be imported")

	w.run("go build -n")
	w.wantNothing("go build ./...")
	w.want("go vet", forecast.Exact, 1, "")
	w.want("GOOS=plan9 go build", forecast.Exact, 1, "")
	w.want("GOOS=$(pick) go build", forecast.AtMost, 2, "")
	w.want("go build -tags $(pick)", forecast.AtMost, 2, "")
	w.want("go get m.test/web@v1.0.0", forecast.Exact, 0, "module cache")

	w.run("go mod vendor")
	full := w.env["GOMODCACHE"]
	w.emptyCache()
	w.wantNothing("go test ./...")
	w.want("go build -mod=mod", forecast.AtMost, 3, "")
	w.wantNothing("GOPROXY=file://" + filepath.ToSlash(full) + "/cache/download," + w.url + " go mod download")
}

func TestADeclaredToolNeedsOnlyItsOwnModules(t *testing.T) {
	w := newWorld(t)
	w.project(".", "go 1.24\ntool m.test/web/cmd/serve", "lib.go m.test/check")
	w.want("go tool serve --port 80", forecast.AtMost, 3, "")
	w.wantNothing("go tool other")
}

func TestWhatAMissingModuleImportsIsAnUpperBound(t *testing.T) {
	w := newWorld(t)
	empty(w)
	w.want("go get m.test/tested", forecast.AtMost, 2, "may never be imported")
}

func TestPrivateNamesAreSentNowhere(t *testing.T) {
	w := newWorld(t)
	app(w)
	w.counter.Reset()
	w.want("GOPRIVATE=m.test/web go install m.test/web/cmd/serve@latest", forecast.Unknown, 0, "private")
	w.want("GOPRIVATE=$(cat private) go get m.test/web", forecast.Unknown, 0, "GOPRIVATE")
	w.want("go get m.test/$(cat name)", forecast.Unknown, 0, "only when the command runs")
	if requests := w.counter.Requests(); len(requests) > 0 {
		t.Errorf("asked for %q", requests)
	}
	w.run("go env -w GONOPROXY=*.test/web")
	w.want("GOPRIVATE=other.test go mod download", forecast.AtLeast, 4, "m.test/web: it is private")
	if requests := w.counter.Requests(); slices.ContainsFunc(requests, func(r string) bool { return strings.Contains(r, "web") }) {
		t.Errorf("asked for %q", requests)
	}
}

func TestProxyLists(t *testing.T) {
	w := newWorld(t)
	const install = "go install m.test/check@latest"
	for _, c := range []struct {
		list      string
		certainty forecast.Certainty
		files     int
		note      string
	}{
		{w.url + "/empty," + w.url + ",direct", forecast.Exact, 1, ""},
		{"http://127.0.0.1:1|" + w.url, forecast.Exact, 1, ""},
		{"http://127.0.0.1:1," + w.url, forecast.Unknown, 0, "m.test/check"},
		{w.url + "/empty,direct", forecast.Unknown, 0, "from its repository"},
		{"direct," + w.url, forecast.Unknown, 0, "from its repository"},
		{w.url + "/empty,off," + w.url, forecast.Unknown, 0, "no proxy has it"},
	} {
		w.env["GOPROXY"] = c.list
		w.want(install, c.certainty, c.files, c.note)
	}
	w.env["GOPROXY"] = strings.Replace(w.url, "://", "://me:hunter2@", 1)
	if size := w.forecast(install); size.Certainty != forecast.Unknown || strings.Contains(size.Notes[0], "hunter2") {
		t.Errorf("with a password in GOPROXY: %+v", size)
	}
	w.env["GOPROXY"] = "off"
	w.wantNothing(install)
}

func TestToolchainsAreSizedButNotFetched(t *testing.T) {
	w := newWorld(t)
	toolchain := "/golang.org/toolchain/@v/v0.0.1-go1.999.0." + runtime.GOOS + "-" + runtime.GOARCH + ".zip"
	w.served[toolchain] = make([]byte, 70_000)
	w.env["GOTOOLCHAIN"] = "auto"
	w.want("go install m.test/future@latest", forecast.Exact, 2, "toolchain")
	writeFile(t, filepath.Join(w.dir, "go.mod"), "module own.test/app\ngo 1.999\n")
	w.want("go build", forecast.Exact, 1, "toolchain")
	if sent := w.counter.Bytes()[toolchain]; sent > 0 {
		t.Errorf("the forecast fetched %d bytes of the toolchain", sent)
	}
	w.wantNothing("GOTOOLCHAIN=local go build")
}

func TestProjectsThatCannotBeRead(t *testing.T) {
	w := newWorld(t)
	w.want("go mod init own.test/app && go mod tidy", forecast.Unknown, 0, "no go.mod yet")
	app(w)
	w.want("cd cloned && go build", forecast.Unknown, 0, "does not exist yet")
	w.run("go mod download")
	away := lookuptest.Session(t, w.env).Away()
	if size, err := downloads(t, w.dir, "go build")[0].Size(t.Context(), away); err == nil {
		t.Errorf("another machine's build was sized from this one's files: %+v", size)
	}
	if size, err := downloads(t, w.dir, "go install m.test/web/cmd/serve@latest")[0].Size(t.Context(), away); len(size.Files) != 3 {
		t.Errorf("this machine's cache was subtracted from another's install: %+v, %v", size, err)
	}
}
