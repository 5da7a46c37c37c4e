// Package hermeshome finds Hermes Agent's profiles, and keeps the budget's
// settings in their config.yaml, where Hermes Desktop shows them, in step with
// satchel's own.
package hermeshome

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// PluginName is the plugin's name in Hermes, and that of its folder.
const PluginName = "satchel"

// Root returns the default profile's home, and the profile that HERMES_HOME names, if any.
func Root() (root, profile string) {
	if home := strings.TrimSpace(os.Getenv("HERMES_HOME")); home != "" {
		home, _ = filepath.Abs(home)
		if parent := filepath.Dir(home); filepath.Base(parent) == "profiles" {
			return filepath.Dir(parent), filepath.Base(home)
		}
		return home, ""
	}
	home, _ := os.UserHomeDir()
	if runtime.GOOS == "windows" {
		return filepath.Join(cmp.Or(os.Getenv("LOCALAPPDATA"), filepath.Join(home, "AppData", "Local")), "hermes"), ""
	}
	return filepath.Join(home, ".hermes"), ""
}

// All returns every profile's home, the default one first, even if that does not exist.
func All() []string {
	root, _ := Root()
	homes := []string{root}
	entries, _ := os.ReadDir(filepath.Join(root, "profiles"))
	for _, entry := range entries {
		home := filepath.Join(root, "profiles", entry.Name())
		if info, err := os.Stat(home); err == nil && info.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			homes = append(homes, home)
		}
	}
	return homes
}

// Originals returns the ledgers of the data-saver plugin, each by its one real path.
func Originals() (paths []string) {
	for _, home := range All() {
		if path, err := filepath.EvalSymlinks(filepath.Join(home, "plugin-data", "data-saver", "data.db")); err == nil && filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
