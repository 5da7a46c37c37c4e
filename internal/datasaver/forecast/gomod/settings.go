package gomod

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/version"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/lookup"
)

// settings are the go command's variables as they will be for the request.
type settings map[string]string

const (
	// userVariables are those that a user or a command may set.
	userVariables = "GOPROXY GOPRIVATE GONOPROXY GOMODCACHE GOPATH GOFLAGS GOOS GOARCH CGO_ENABLED GO111MODULE"
	factVariables = "GOVERSION GOHOSTOS GOHOSTARCH GOROOT GOENV"
)

// platformVariables choose which files are compiled.
var platformVariables = [...]string{"GOOS", "GOARCH", "CGO_ENABLED"}

// loadSettings asks the go command for the user's settings, and lays the command's over them.
func loadSettings(ctx context.Context, s *lookup.Session, r *request) (settings, error) {
	// Anything but "local" lets even `go env` download a toolchain.
	env := []string{"GOTOOLCHAIN=local", "GOWORK=off"}
	for name := range strings.FieldsSeq(userVariables + " GOENV") {
		if value := s.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	out, err := s.Ask(ctx, "go", env, strings.Fields("env -json "+userVariables+" "+factVariables)...)
	if err != nil {
		return nil, fmt.Errorf("cannot ask go for its settings: %w", err)
	}
	set := settings{}
	if err := json.Unmarshal(out, &set); err != nil {
		return nil, fmt.Errorf("cannot read go's settings: %w", err)
	}
	set["GOWORK"] = s.Getenv("GOWORK")
	set["GOTOOLCHAIN"] = cmp.Or(s.Getenv("GOTOOLCHAIN"),
		savedSetting(s, set["GOENV"], "GOTOOLCHAIN"), savedSetting(s, filepath.Join(set["GOROOT"], "go.env"), "GOTOOLCHAIN"))
	for _, p := range parseProxies(set["GOPROXY"]) {
		if p.isHTTP() {
			s.Trust(p.url)
		}
	}
	if err := set.override(r.env); err != nil {
		return nil, err
	}
	if s.Remote() {
		set["GOMODCACHE"] = ""
	}
	return set, nil
}

func (set settings) override(env map[string]command.Word) error {
	for name := range strings.FieldsSeq(userVariables + " GOWORK GOTOOLCHAIN") {
		word, ok := env[name]
		switch {
		case !ok || word.Text == "" || word.Unknown && slices.Contains(platformVariables[:], name):
		case word.Unknown || word.Inherited && name == "GOPROXY":
			return fmt.Errorf("the command sets %s to a value that is known only when it runs", name)
		case name == "GOPRIVATE" || name == "GONOPROXY":
			// What either the user or the command calls private stays private.
			set["GONOPROXY"] += "," + word.Text
		case name == "GOPATH":
			if _, ok := env["GOMODCACHE"]; !ok && set["GOMODCACHE"] == defaultCache(set["GOPATH"]) {
				set["GOMODCACHE"] = defaultCache(word.Text)
			}
		default:
			set[name] = word.Text
		}
	}
	return nil
}

func defaultCache(gopath string) string {
	first, _, _ := strings.Cut(gopath, string(filepath.ListSeparator))
	return filepath.Join(first, "pkg", "mod")
}

// savedSetting reads a variable from a file such as `go env -w` writes.
func savedSetting(s *lookup.Session, path, name string) string {
	data, _ := s.ReadFile(path) // a missing file sets nothing
	for line := range strings.Lines(string(data)) {
		if value, ok := strings.CutPrefix(line, name+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// withDefaults returns the command's flags, and those of GOFLAGS that it leaves alone.
func (set settings) withDefaults(own flags) flags {
	all := flags{}
	for text := range strings.FieldsSeq(set["GOFLAGS"]) {
		all.take([]command.Word{{Text: text}})
	}
	maps.Copy(all, own)
	return all
}

// toolchain returns the toolchain that go would switch to, given those that the
// modules ask for ("Go Toolchains", "Go toolchain selection").
func (set settings) toolchain(wanted []string) (module.Version, bool) {
	local, _, _ := strings.Cut(set["GOVERSION"], " ")
	name, mode, _ := strings.Cut(set["GOTOOLCHAIN"], "+")
	if name == "auto" {
		mode = name
	}
	if !version.IsValid(name) {
		name = local
	}
	if mode == "auto" && version.IsValid(name) {
		for _, other := range wanted {
			if version.Compare(other, name) > 0 {
				name = other
			}
		}
	}
	if name == local || mode == "path" {
		return module.Version{}, false
	}
	if name == version.Lang(name) && version.Compare(name, "go1.21") >= 0 {
		name += ".0"
	}
	return module.Version{Path: "golang.org/toolchain", Version: "v0.0.1-" + name + "." + set["GOHOSTOS"] + "-" + set["GOHOSTARCH"]}, true
}
