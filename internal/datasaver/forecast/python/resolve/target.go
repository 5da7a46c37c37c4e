package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

// commonPython is assumed when nothing says which version will run.
const commonPython = "3.12"

// A Target is the environment that packages are chosen for. It is a plain
// value: copy it and change Interpreter or Installed as the command says.
type Target struct {
	pep.Interpreter
	Installed map[string]Installed // by normalised name
	Guessed   bool                 // the interpreter was assumed, so sizes are estimates
	Prefix    string               // sys.prefix, if known
	// Markers, if set, is used instead of the interpreter's Environment.
	Markers pep.Environment
}

// An Installed distribution is known by its .dist-info folder.
type Installed struct {
	Version pep.Version
	Dir     string
}

func (t Target) markers() pep.Environment {
	if t.Markers != nil {
		return t.Markers
	}
	return t.Environment()
}

// Guess returns an empty environment for when none can be read: this machine's
// system, or Linux if the session is remote. version may be "", "3.12" or "3.12.1".
func Guess(s *lookup.Session, version string) Target {
	t := Target{Interpreter: commonLinux(), Guessed: true}
	if !s.Remote() {
		t.Interpreter = thisSystem()
	}
	if t.Version = pythonVersion(version); t.Version.IsZero() {
		t.Version = pythonVersion(commonPython)
	}
	if strings.Count(version, ".") < 2 {
		// A series is seldom at its first release, which some projects rule out.
		t.Version = pythonVersion(fmt.Sprintf("%d.%d.9", t.Version.Segment(0), t.Version.Segment(1)))
	}
	return t
}

// pythonVersion reads the numbers of "3.12", "3.14.0rc1" or "3.12.1.final.0".
func pythonVersion(text string) pep.Version {
	var major, minor, micro uint8
	if n, _ := fmt.Sscanf(text, "%d.%d.%d", &major, &minor, &micro); n < 2 {
		return pep.Version{}
	}
	version, _ := pep.ParseVersion(fmt.Sprintf("%d.%d.%d", major, minor, micro)) // three numbers are a version
	return version
}

// VirtualEnv reads the virtual environment (PEP 405) or conda environment at
// dir, as files only. If there is none, the error is [fs.ErrNotExist].
func VirtualEnv(_ context.Context, s *lookup.Session, dir string) (Target, error) {
	config, err := environmentConfig(s, dir)
	if err != nil {
		return Target{}, err
	}
	t := Target{Interpreter: thisSystem(), Prefix: dir}
	if t.Version = pythonVersion(cmp.Or(config["version_info"], config["version"])); t.Version.IsZero() {
		return Target{}, fmt.Errorf("the environment %s does not say which Python it has", dir)
	}
	series := fmt.Sprintf("%d.%d", t.Version.Segment(0), t.Version.Segment(1))
	lib := filepath.Join("lib", "python"+series)
	switch {
	case exists(filepath.Join(dir, lib+"t")):
		lib, t.FreeThreaded = lib+"t", true
	case exists(filepath.Join(dir, "lib", "pypy"+series)):
		lib, t.Implementation = filepath.Join("lib", "pypy"+series), "pypy"
	}
	dirs := []string{filepath.Join(dir, lib, "site-packages"), filepath.Join(dir, "Lib", "site-packages")}
	if home := config["home"]; filepath.IsAbs(home) && strings.EqualFold(config["include-system-site-packages"], "true") {
		base := filepath.Dir(home)
		dirs = append(dirs, filepath.Join(base, lib, "site-packages"), filepath.Join(home, "Lib", "site-packages"),
			filepath.Join(base, "local", lib, "dist-packages"), filepath.Join(base, "lib", "python3", "dist-packages"))
	}
	t.Installed = InstalledIn(s, dirs...)
	return t, nil
}

// environmentConfig returns pyvenv.cfg, or for conda the version of its package "python".
func environmentConfig(s *lookup.Session, dir string) (map[string]string, error) {
	data, err := s.ReadFile(filepath.Join(dir, "pyvenv.cfg"))
	if errors.Is(err, fs.ErrNotExist) {
		if records, _ := fs.Glob(os.DirFS(dir), "conda-meta/python-[0-9]*.json"); len(records) > 0 {
			return map[string]string{"version": strings.TrimPrefix(records[0], "conda-meta/python-")}, nil
		}
	}
	config := map[string]string{}
	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(line, "=")
		config[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
	}
	return config, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// InstalledIn lists the distributions in folders such as site-packages. The first wins.
func InstalledIn(s *lookup.Session, dirs ...string) map[string]Installed {
	if s.Remote() {
		return nil
	}
	all := map[string]Installed{}
	for _, dir := range slices.Backward(dirs) {
		maps.Copy(all, distributionsIn(s, dir))
	}
	return all
}

func distributionsIn(s *lookup.Session, dir string) map[string]Installed {
	found := map[string]Installed{}
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed holds nothing of use
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		if extension != ".dist-info" && extension != ".egg-info" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		name, number, _ := strings.Cut(strings.TrimSuffix(entry.Name(), extension), "-")
		if version, err := pep.ParseVersion(number); err == nil {
			found[pep.Normalize(name)] = Installed{version, path}
		} else if metadata, err := installedMetadata(s, path); err == nil && !metadata.Version.IsZero() {
			found[metadata.Name] = Installed{metadata.Version, path}
		}
	}
	return found
}
