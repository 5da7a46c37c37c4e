package cargo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"satchel/internal/datasaver/lookup"
)

// defaultName is what cargo's configuration calls its default registry.
const defaultName = "crates-io"

// A config is cargo's configuration files, variables and options, merged ("Configuration").
type config struct {
	home       string // empty if it is another machine's
	offline    bool
	targets    []string
	registries map[string]string // the index of each, by name
	sources    map[string]sourceTable
	registry   string // that install and add use unless told
}

// A sourceTable is a [source.NAME] ("Source Replacement").
type sourceTable struct {
	ReplaceWith   string `toml:"replace-with"`
	Registry      string
	Directory     string
	LocalRegistry string `toml:"local-registry"`
}

type configFile struct {
	Source     map[string]sourceTable
	Registries map[string]struct{ Index string }
	Registry   struct{ Default string }
	Net        struct{ Offline *bool }
	Build      struct{ Target any }
}

// loadConfig reads the files that apply in dir. Only the user's own file and
// environment make a host trusted.
func loadConfig(s *lookup.Session, r *request, dir string) (*config, error) {
	c := &config{registries: map[string]string{}, sources: map[string]sourceTable{}}
	userHome := cmp.Or(s.Getenv("CARGO_HOME"), filepath.Join(s.Home(), ".cargo"))
	if !s.Remote() {
		c.home = userHome
		if word, ok := r.in.Env["CARGO_HOME"]; ok {
			c.home = r.path(word)
		}
	}
	for _, folder := range configFolders(c.home, dir) {
		data, err := s.ReadFile(filepath.Join(folder, "config"))
		if err != nil {
			data, _ = s.ReadFile(filepath.Join(folder, "config.toml")) // a missing file sets nothing
		}
		if err := c.merge(data); err != nil {
			return nil, fmt.Errorf("cargo's configuration in %s is not valid", folder)
		}
		if folder == userHome {
			c.trustAll(s)
		}
	}
	if value := r.getenv(s, "CARGO_NET_OFFLINE"); value != "" {
		c.offline = value == "true"
	}
	if value := r.getenv(s, "CARGO_BUILD_TARGET"); value != "" {
		c.targets = []string{value}
	}
	for _, word := range r.args.Values("--config") {
		data, err := s.ReadFile(r.path(word))
		if strings.Contains(word.Text, "=") {
			data, err = []byte(word.Text), nil
		}
		if err != nil || word.Unknown || word.Inherited || c.merge(data) != nil {
			return nil, errors.New("the command's --config cannot be read beforehand")
		}
	}
	if r.verb == "vendor" && !r.args.Has("--respect-source-config") {
		clear(c.sources)
	}
	return c, nil
}

// configFolders lists the folders to read, weakest first.
func configFolders(home, dir string) []string {
	var folders []string
	for previous := ""; dir != "" && dir != previous; previous, dir = dir, filepath.Dir(dir) {
		if folder := filepath.Join(dir, ".cargo"); folder != home {
			folders = append(folders, folder)
		}
	}
	if home != "" {
		folders = append(folders, home)
	}
	slices.Reverse(folders)
	return folders
}

func (c *config) merge(data []byte) error {
	var file configFile
	if err := toml.Unmarshal(data, &file); err != nil {
		return err
	}
	maps.Copy(c.sources, file.Source)
	for name, table := range file.Registries {
		c.registries[name] = cmp.Or(table.Index, c.registries[name])
	}
	c.registry = cmp.Or(file.Registry.Default, c.registry)
	if file.Net.Offline != nil {
		c.offline = *file.Net.Offline
	}
	if targets := stringsOf(file.Build.Target); targets != nil {
		c.targets = targets
	}
	return nil
}

func (c *config) trustAll(s *lookup.Session) {
	for _, index := range c.registries {
		trust(s, index)
	}
	for _, table := range c.sources {
		trust(s, table.Registry)
	}
}

func trust(s *lookup.Session, index string) {
	if address, sparse := strings.CutPrefix(index, "sparse+"); sparse {
		s.Trust(address)
	}
}

// getenv returns a variable as cargo will see it.
func (r *request) getenv(s *lookup.Session, name string) string {
	if word, ok := r.in.Env[name]; ok {
		return word.Text
	}
	if s.Remote() {
		return ""
	}
	return s.Getenv(name)
}

// indexOf returns the address of a named registry, or "" for the default one.
func (c *config) indexOf(s *lookup.Session, r *request, name string) (string, error) {
	if name == "" || name == defaultName {
		return "", nil
	}
	variable := "CARGO_REGISTRIES_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_INDEX"
	index := r.getenv(s, variable)
	if word, ok := r.in.Env[variable]; !ok {
		trust(s, index)
	} else if word.Unknown || word.Inherited {
		return "", fmt.Errorf("%s is known only when the command runs", variable)
	}
	if index = cmp.Or(index, c.registries[name]); index == "" {
		return "", fmt.Errorf("no registry called %.40q is configured", name)
	}
	return index, nil
}

// replacement follows replace-with from an index to the source that stands in for it.
func (c *config) replacement(s *lookup.Session, r *request, index string) (sourceTable, error) {
	name := defaultName
	if index != "" {
		name = ""
		for other, table := range c.sources {
			if sameIndex(table.Registry, index) && table.ReplaceWith != "" {
				name = other
			}
		}
	}
	if c.sources[name].ReplaceWith == "" {
		return sourceTable{Registry: index}, nil
	}
	for range len(c.sources) {
		name = c.sources[name].ReplaceWith
		table, ok := c.sources[name]
		if !ok {
			index, err := c.indexOf(s, r, name)
			return sourceTable{Registry: index}, err
		}
		if table.ReplaceWith == "" {
			return table, nil
		}
	}
	return sourceTable{}, errors.New("cargo's sources replace each other in a circle")
}

func (t sourceTable) isOnDisk() bool {
	return t.Directory != "" || t.LocalRegistry != "" || strings.HasPrefix(t.Registry, "file:")
}

func sameIndex(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// stringsOf returns the strings in a TOML value that is one or a list of them.
func stringsOf(value any) (list []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			list = append(list, stringsOf(item)...)
		}
	}
	return list
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// foldersOf returns the folders in dir that cargo named NAME-HASH.
func foldersOf(dir, name string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a missing folder holds nothing
	for _, entry := range entries {
		if hash, ok := strings.CutPrefix(entry.Name(), name+"-"); ok && !strings.ContainsAny(hash, "-.") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
