package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	embedded "satchel/hermes"
	"satchel/internal/host/ability"
	"satchel/internal/host/hermes"
	"satchel/internal/publish"
	"satchel/internal/tool"
)

// A Record is the plugin's install.json: what `satchel install` chose.
type Record struct {
	Version   int         `json:"version"` // of this file's format
	Program   string      `json:"program"`
	Abilities ability.Set `json:"abilities"`
}

const (
	recordName    = "install.json"
	recordVersion = 1
)

// PluginDir returns where the plugin is, or would be, installed.
func (p Profile) PluginDir() string { return filepath.Join(p.Home, "plugins", hermes.PluginName) }

// Plugin describes the installed plugin, if there is one. One that Hermes's own
// installer fetched has no record, and so every ability and no set program.
func (p Profile) Plugin() (record Record, current, installed bool) {
	if _, err := os.Stat(filepath.Join(p.PluginDir(), "manifest.json")); err != nil {
		return Record{}, false, false
	}
	record.Abilities = ability.All()
	if text, err := os.ReadFile(filepath.Join(p.PluginDir(), recordName)); err == nil {
		_ = json.Unmarshal(text, &record) // the plugin, too, does without a damaged one
	}
	stale := fs.WalkDir(pluginFiles(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		ours, _ := fs.ReadFile(pluginFiles(), name)
		if theirs, _ := os.ReadFile(filepath.Join(p.PluginDir(), name)); !bytes.Equal(ours, theirs) {
			return fs.ErrInvalid
		}
		return nil
	})
	return record, stale == nil, true
}

func pluginFiles() fs.FS {
	files, _ := fs.Sub(embedded.Files, "plugin") // the name is valid
	return files
}

// Starts returns the program that the plugin will start, looking where it does.
func (r Record) Starts() string {
	home, _ := os.UserHomeDir()
	for _, place := range []string{r.Program, "satchel", filepath.Join(home, ".local", "bin", "satchel"), filepath.Join(home, "go", "bin", "satchel")} {
		if found, err := exec.LookPath(place); err == nil {
			return found
		}
	}
	return cmp.Or(r.Program, "satchel")
}

// checkOwnership refuses to touch a folder of our name that is not our plugin.
func (p Profile) checkOwnership() error {
	entries, _ := os.ReadDir(p.PluginDir())
	if _, _, installed := p.Plugin(); len(entries) > 0 && !installed {
		return tool.Problemf("%s holds something other than satchel's plugin", p.PluginDir()).Fixf("move it away and run this again")
	}
	return nil
}

// writePlugin builds the plugin's folder out of Hermes's sight, then swaps it in.
func (p Profile) writePlugin(record Record) error {
	if err := os.MkdirAll(filepath.Dir(p.PluginDir()), 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(p.Home, ".satchel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	fresh, old := filepath.Join(staging, "new"), filepath.Join(staging, "old")
	record.Version = recordVersion
	text, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	if err := os.CopyFS(fresh, pluginFiles()); err != nil {
		return err
	}
	if err := publish.WriteFile(filepath.Join(fresh, recordName), append(text, '\n'), 0o644); err != nil {
		return err
	}
	if err := os.Rename(p.PluginDir(), old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, p.PluginDir()); err != nil {
		_ = os.Rename(old, p.PluginDir())
		return err
	}
	return nil
}
