package npm

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/lookup"
)

// An empty path stands for a place that is unknown or on another machine.
// Nothing is found in it.

// within joins names to a folder.
func within(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}

// ancestors returns a folder and those above it.
func ancestors(dir string) []string {
	var dirs []string
	for previous := ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readFile(session *lookup.Session, path string) ([]byte, error) {
	if path == "" {
		return nil, fs.ErrNotExist
	}
	return session.ReadFile(path)
}

// entries returns the sorted names in a folder.
func entries(dir string) []string {
	list, _ := os.ReadDir(dir) // what cannot be read is not subtracted
	names := make([]string, len(list))
	for i, entry := range list {
		names[i] = entry.Name()
	}
	return names
}

// packageNames returns the names in a folder that has a subfolder for each scope.
func packageNames(dir string) []string {
	var names []string
	for _, name := range entries(dir) {
		if name[0] != '@' {
			names = append(names, name)
			continue
		}
		for _, rest := range entries(within(dir, name)) {
			names = append(names, name+"/"+rest)
		}
	}
	return names
}

// platform returns the machine that the packages are for. Another machine is
// taken to be the commonest kind of Linux with this one's processor.
func (s *settings) platform() graph.Platform {
	p := graph.Platform{OS: runtime.GOOS, CPU: runtime.GOARCH}
	if s.session.Remote() {
		p.OS = "linux"
	}
	switch p.OS {
	case "windows":
		p.OS = "win32"
	case "linux":
		p.Libc = "glibc"
		if !s.session.Remote() && exists("/etc/alpine-release") {
			p.Libc = "musl"
		}
	}
	switch p.CPU {
	case "amd64":
		p.CPU = "x64"
	case "386":
		p.CPU = "ia32"
	}
	return graph.Platform{OS: cmp.Or(s.text("os"), p.OS), CPU: cmp.Or(s.text("cpu"), p.CPU), Libc: cmp.Or(s.text("libc"), p.Libc)}
}

// installation returns the folder above the bin folder that really holds one
// of the user's programs.
func (s *settings) installation(program string) string {
	for _, dir := range filepath.SplitList(s.session.Getenv("PATH")) {
		if path, err := filepath.EvalSymlinks(within(dir, program)); err == nil && filepath.IsAbs(dir) {
			return filepath.Dir(filepath.Dir(path))
		}
	}
	return ""
}

// globalPrefix returns the folder of npm's global installs; see npm's folders(5).
func (s *settings) globalPrefix() string {
	if runtime.GOOS == "windows" {
		return s.path("prefix", within(s.session.Getenv("APPDATA"), "npm"))
	}
	return s.path("prefix", s.installation("node"))
}

// globalFolders returns the folders that hold the global node_modules and programs.
func (s *settings) globalFolders() (lib, bin string) {
	prefix := s.globalPrefix()
	if runtime.GOOS == "windows" {
		return prefix, prefix
	}
	return within(prefix, "lib"), within(prefix, "bin")
}

// userFolder returns a client's folder, given where it is under the home folder
// on Linux and macOS, and under the local application data on Windows.
func (s *settings) userFolder(linux, darwin, windows string) string {
	switch runtime.GOOS {
	case "windows":
		return within(s.session.Getenv("LOCALAPPDATA"), windows)
	case "darwin":
		return within(s.session.Home(), darwin)
	default:
		return within(s.session.Home(), linux)
	}
}

// xdgFolder returns the named subfolder of an XDG variable's folder, if it is set.
func (s *settings) xdgFolder(variable, name string) string {
	return within(s.session.Getenv(variable), name)
}

func (s *settings) npmCache() string {
	return s.path("cache", s.userFolder(".npm", ".npm", "npm-cache"))
}

func (s *settings) pnpmConfig(name string) string {
	usual := s.userFolder(".config/pnpm", "Library/Preferences/pnpm", "pnpm/config")
	return within(cmp.Or(s.xdgFolder("XDG_CONFIG_HOME", "pnpm"), usual), name)
}

func (s *settings) pnpmStore() string {
	usual := s.userFolder(".local/share/pnpm", "Library/pnpm", "pnpm")
	home := cmp.Or(s.session.Getenv("PNPM_HOME"), s.xdgFolder("XDG_DATA_HOME", "pnpm"), usual)
	return s.path("store-dir", within(home, "store"))
}

func (s *settings) yarnCache() string {
	usual := s.userFolder(".cache/yarn", "Library/Caches/Yarn", "Yarn/Cache")
	if runtime.GOOS == "linux" && os.Getuid() == 0 {
		usual = "/usr/local/share/.cache/yarn" // whatever root's home is
	}
	return within(s.path("cache-folder", cmp.Or(s.xdgFolder("XDG_CACHE_HOME", "yarn"), usual)), "v6")
}

func (s *settings) berryCache() string {
	usual := s.userFolder(".yarn/berry", ".yarn/berry", "Yarn/Berry")
	return within(s.path("global-folder", cmp.Or(s.xdgFolder("XDG_DATA_HOME", "yarn/berry"), usual)), "cache")
}

func (s *settings) bunCache() string {
	home := cmp.Or(s.session.Getenv("BUN_INSTALL"), s.xdgFolder("XDG_CACHE_HOME", ".bun"), within(s.session.Home(), ".bun"))
	return s.path("cache-dir", within(home, "install", "cache"))
}
