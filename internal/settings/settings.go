// Package settings keeps the user's choices, which every host shares.
//
// They are declared like a tool's arguments, as the tagged fields of a struct.
// A value comes from the environment variable SATCHEL_<NAME>, else from
// settings.json in [Home], else from the field's default.
package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

// formatVersion is the version of settings.json that this program writes.
const formatVersion = 1

// Home returns the folder of satchel's state, which may not exist yet.
func Home() (string, error) {
	if home := os.Getenv("SATCHEL_HOME"); home != "" {
		return filepath.Abs(home)
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", tool.Problemf("satchel has no folder for its state: %v", err).Fixf("set SATCHEL_HOME to a folder")
	}
	return filepath.Join(config, "satchel"), nil
}

// CacheDir returns a folder for what can be fetched again, or "" if there is
// no place for one. It may not exist yet.
func CacheDir(name string) string {
	if home := os.Getenv("SATCHEL_HOME"); home != "" {
		return filepath.Join(home, "cache", name)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		return filepath.Join(cache, "satchel", name)
	}
	return ""
}

// A Value is one setting as it stands.
type Value struct {
	tool.Param
	Text   string // as the user spelled it
	Origin string // "default", the file's path or the variable's name
}

// Load returns the settings that the struct S declares. With an error, those
// that could not be read have their defaults.
func Load[S any]() (S, error) {
	var loaded S
	values, first := List[S]()
	for _, value := range values {
		if err := value.bind(&loaded); err != nil {
			first, value.Text = cmp.Or(first, err), value.Default
			_ = value.bind(&loaded) // a default is valid
		}
	}
	return loaded, first
}

// Overridden reports whether the value comes from the environment.
func (v Value) Overridden() bool { return v.Origin == variableOf(v.Param) }

func variableOf(p tool.Param) string { return "SATCHEL_" + strings.ToUpper(p.Name) }

func (v Value) bind(into any) error {
	args := tool.Args{}
	tool.Set(args, v.Name, v.Text)
	if _, err := (tool.Params{v.Param}).Bind(args, "", into); err != nil {
		refusal := tool.AsRefusal(err)
		return tool.Problemf("%s: %s", v.Origin, refusal.Problem).Fixf("%s", refusal.Fix)
	}
	return nil
}

// List returns each setting of S with its origin, unchecked. With an error,
// they are as they would be without the file.
func List[S any]() ([]Value, error) {
	params, stored := tool.ParamsOf[S](), tool.Args{}
	file, err := read()
	if err == nil {
		stored = params.Given(file.Settings)
	}
	var values []Value
	for _, p := range params {
		value := Value{Param: p, Text: p.Default, Origin: "default"}
		if raw, ok := stored[p.Name]; ok {
			value.Text, value.Origin = tool.Text(raw), file.path
		}
		if text := strings.TrimSpace(os.Getenv(variableOf(p))); text != "" {
			value.Text, value.Origin = text, variableOf(p)
		}
		values = append(values, value)
	}
	return values, err
}

// Unknown returns the stored names that S does not declare.
func Unknown[S any]() (names []string) {
	if file, err := read(); err == nil {
		names = slices.Sorted(maps.Keys(file.Settings))
	}
	return slices.DeleteFunc(names, func(name string) bool { _, known := tool.ParamsOf[S]().Find(name); return known })
}

// Set checks and stores one setting of S. Empty text restores its default.
func Set[S any](p tool.Param, text string) error {
	if err := (Value{Param: p, Text: text, Origin: "the new value"}).bind(new(S)); err != nil {
		return err
	}
	home, err := Home()
	if err != nil {
		return err
	}
	// Another process must not write between our reading and writing.
	lock := flock.New(filepath.Join(home, "settings.lock"))
	if err = os.MkdirAll(home, 0o700); err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return tool.Problemf("cannot change the settings: %v", err).Fixf("set SATCHEL_HOME to a folder that you can write")
	}
	defer lock.Close()
	file, err := read()
	if err != nil {
		return err
	}
	file.Settings = tool.ParamsOf[S]().Given(file.Settings)
	delete(file.Settings, p.Name)
	if text != "" {
		tool.Set(file.Settings, p.Name, text)
	}
	return file.write()
}

// file is settings.json. Names that this release does not know are kept.
type file struct {
	Version  int       `json:"version"`
	Settings tool.Args `json:"settings"`
	path     string
}

func read() (*file, error) {
	f := &file{Version: formatVersion}
	home, err := Home()
	if err != nil {
		return f, nil // nowhere to have stored any
	}
	f.path = filepath.Join(home, "settings.json")
	text, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF"))); err == nil && len(text) > 0 {
		err = f.decode(text)
	}
	if f.Version > formatVersion {
		return nil, tool.Problemf("%s has format version %d, and this satchel reads up to %d", f.path, f.Version, formatVersion).
			Fixf("upgrade satchel; the file was left as it is")
	}
	if err != nil {
		return nil, tool.Problemf("cannot read %s: %v", f.path, err).
			Fixf(`correct it (UTF-8 JSON: {"version": 1, "settings": {"name": "value"}}), or move it away to use the defaults`)
	}
	return f, nil
}

// decode refuses unknown keys, which are likely to be settings in the wrong place.
func (f *file) decode(text []byte) error {
	if err := json.Unmarshal(text, f); err != nil {
		return err
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	return strict.Decode(f)
}

func (f *file) write() error {
	text, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return publish.WriteFile(f.path, append(text, '\n'), 0o600)
}
