package gomod

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/semver"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/forecasttest"
)

func downloads(t *testing.T, dir, text string) []forecast.Download {
	t.Helper()
	return forecasttest.Downloads(t, Ecosystem, command.Terminal{Dir: dir}, text)
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]string{
		"go get a.test/x":                            "a.test/x",
		"go get -u -t ./...":                         "./...",
		"go get -tool a.test/x@v1.2.3 b.test/y@none": "a.test/x@v1.2.3",
		"go get":                                           "get",
		"go install a.test/x/cmd/x@latest":                 "a.test/x/cmd/x@latest",
		"go install -ldflags '-s -w' ./cmd/x":              "install ./cmd/x",
		"go run a.test/x@v1 --to me@b.test":                "a.test/x@v1",
		"go run . -h me@b.test":                            "run .",
		"go run main.go util.go input.txt":                 "run main.go util.go",
		"go build -o bin/x -tags netgo ./cmd/x 2>&1":       "build ./cmd/x",
		"go -C service build":                              "build",
		"CGO_ENABLED=0 /usr/local/go/bin/go build --p 2 .": "build .",
		"go test -run TestX -count 1 ./... -v -args extra": "test ./...",
		"go test ./a ./b -timeout 5m":                      "test ./a ./b",
		"go vet ./...":                                     "vet ./...",
		"go list -f '{{.Name}}' all":                       "list all",
		"go tool stringer -type Kind":                      "tool stringer",
		"go mod download -x":                               "mod download",
		"go mod download -json a.test/x@v1.0.0":            "mod download a.test/x@v1.0.0",
		"go mod tidy -go 1.22":                             "mod tidy",
		"go mod vendor":                                    "mod vendor",
		"go work sync":                                     "work sync",
		"go get https://me:secret@a.test/x":                "(an address)",
		"go install me:secret@a.test/x":                    "(an address)",
		"go get a.test/x@none":                             "",
		"go build -mod=vendor ./...":                       "",
		"go test ./... -mod vendor":                        "",
		"GOPROXY=off go build":                             "",
		"go build -h":                                      "",
		"go help get":                                      "",
		"go version; go env GOPATH; go fmt ./...":          "",
		"go mod init a.test/x && go mod edit -go=1.22":     "",
		"go list -m all":                                   "",
		"go tool pprof cpu.out":                            "",
		"go clean -modcache":                               "",
		"go":                                               "",
		"echo go get a.test/x; gofmt -l .":                 "",
	} {
		var targets []string
		for _, d := range downloads(t, t.TempDir(), text) {
			targets = append(targets, d.Target)
		}
		if got := strings.Join(targets, ", "); got != want {
			t.Errorf("%s: found %q, want %q", text, got, want)
		}
	}
}

func TestToolchainSelection(t *testing.T) {
	for _, c := range []struct{ setting, wanted, want string }{
		{"auto", "go1.24.1", ""},
		{"auto", "go1.25", "go1.25.0"},
		{"auto", "go1.25.0 go1.26rc1", "go1.26rc1"},
		{"auto", "default", ""},
		{"local+auto", "go1.25.3", "go1.25.3"},
		{"local", "go1.25.3", ""},
		{"", "go1.25.3", ""},
		{"path", "go1.25.3", ""},
		{"go1.22.0", "go1.25.3", "go1.22.0"},
		{"go1.22.0+path", "", ""},
		{"go1.25.0+auto", "go1.23", "go1.25.0"},
	} {
		set := settings{"GOVERSION": "go1.24.2", "GOTOOLCHAIN": c.setting, "GOHOSTOS": "linux", "GOHOSTARCH": "arm64"}
		m, switches := set.toolchain(strings.Fields(c.wanted))
		if switches != (c.want != "") || switches && m.Version != "v0.0.1-"+c.want+".linux-arm64" {
			t.Errorf("%+v: got %v", c, m)
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("a.test|http://b.test/,,direct,off")
	f.Add("v1.0.0\nv0.0.0-20200101000000-abcdefabcdef\nv1.1.0-rc.1 2020\n")
	f.Add("-C x test -run= -- . -args")
	f.Fuzz(func(t *testing.T, text string) {
		proxies := parseProxies(text)
		for i, p := range proxies {
			if last := i == len(proxies)-1; !last && !strings.Contains(p.url, ":") {
				t.Errorf("%q is followed by more in %v", p.url, proxies)
			}
		}
		if versions := parseList([]byte(text)); !slices.IsSortedFunc(versions, semver.Compare) {
			t.Errorf("%q are out of order", versions)
		}
		in := command.Invocation{Program: "go"}
		for word := range strings.FieldsSeq(text) {
			in.Args = append(in.Args, command.Word{Text: word})
		}
		for _, d := range recognize(in) {
			if d.Target == "" {
				t.Error("a download has no target")
			}
		}
	})
}
