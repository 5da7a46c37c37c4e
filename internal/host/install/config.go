package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/publish"
	"satchel/internal/tool"
)

// pluginConfig is the "plugins" section of a profile's config.yaml.
type pluginConfig struct {
	Enabled  []string       `yaml:"enabled"`
	Disabled []string       `yaml:"disabled"`
	Entries  map[string]any `yaml:"entries"`
}

func (p Profile) configPath() string { return filepath.Join(p.Home, "config.yaml") }

// pluginConfig refuses a file that is not YAML, because Hermes would take it
// for an empty one and write over it.
func (p Profile) pluginConfig() (pluginConfig, error) {
	var config struct {
		Plugins pluginConfig `yaml:"plugins"`
	}
	text, err := os.ReadFile(p.configPath())
	if err == nil {
		err = yaml.Unmarshal(text, &config)
	}
	// Hermes forgives repeated keys and values of the wrong type.
	if _, forgiven := errors.AsType[*yaml.TypeError](err); err != nil && !forgiven && !errors.Is(err, fs.ErrNotExist) {
		return pluginConfig{}, tool.Problemf("cannot read %s: %v", p.configPath(), err).Fixf("correct it and run this again; nothing was changed")
	}
	return config.Plugins, nil
}

// backUpConfig copies config.yaml before Hermes rewrites it, which loses its
// comments, and adds a line that says where to. It replaces no earlier backup.
func (p Profile) backUpConfig(lines []string) ([]string, error) {
	text, err := os.ReadFile(p.configPath())
	if errors.Is(err, fs.ErrNotExist) {
		return lines, nil
	}
	backup := p.configPath() + ".satchel-backup"
	for n := 2; ; n++ {
		if _, missing := os.Lstat(backup); missing != nil {
			break
		}
		backup = fmt.Sprintf("%s.satchel-backup-%d", p.configPath(), n)
	}
	if err == nil {
		err = publish.WriteFile(backup, text, 0o600)
	}
	if err != nil {
		return lines, tool.Problemf("cannot back up %s: %v", p.configPath(), err).Fixf("check that folder's permissions and free space")
	}
	return append(lines, fmt.Sprintf("Hermes rewrites config.yaml without its comments; the old file is %s.", backup)), nil
}

func (c pluginConfig) enables(plugin string) bool {
	return slices.Contains(c.Enabled, plugin) && !slices.Contains(c.Disabled, plugin)
}

// keysOf returns the keys, as `hermes config` spells them, that mention a plugin.
func (c pluginConfig) keysOf(plugin string) (keys []string) {
	if i := slices.Index(c.Enabled, plugin); i >= 0 {
		keys = append(keys, fmt.Sprintf("plugins.enabled.%d", i))
	}
	if i := slices.Index(c.Disabled, plugin); i >= 0 {
		keys = append(keys, fmt.Sprintf("plugins.disabled.%d", i))
	}
	if _, ok := c.Entries[plugin]; ok {
		keys = append(keys, "plugins.entries."+plugin)
	}
	return keys
}

// originals are the plugins that satchel replaces, and what they register.
var originals = []struct {
	name, claim string
	ability     ability.Ability
}{
	{"image-utils", "the image tools", ability.Images},
	{"data-saver", "data_forecast, data_usage and /datasaver", ability.Data},
	{"b64-ref", "@b64:", ability.Refs},
	{"chmod-ref", "@chmod:", ability.Refs},
	{"jwt-ref", "@jwt:", ability.Refs},
}

// claims returns something of ours that another installed plugin also
// registers, or "".
func (p Profile) claims(plugin string, abilities ability.Set) string {
	manifest := p.manifestOf(plugin)
	if manifest == nil {
		return ""
	}
	for _, original := range originals {
		if original.name == plugin && abilities.Has(original.ability) {
			return original.claim
		}
	}
	for _, t := range host.Describe(abilities...) {
		if slices.Contains(manifest.Tools, t.Name) {
			return t.Name
		}
	}
	return ""
}

// pluginManifest is what we read of another plugin's plugin.yaml.
type pluginManifest struct {
	Name  string   `yaml:"name"`
	Tools []string `yaml:"provides_tools"`
}

// manifestOf finds a plugin by its folder's name or its own.
func (p Profile) manifestOf(plugin string) *pluginManifest {
	entries, _ := os.ReadDir(filepath.Dir(p.PluginDir()))
	for _, entry := range entries {
		var manifest pluginManifest
		text, err := os.ReadFile(filepath.Join(filepath.Dir(p.PluginDir()), entry.Name(), "plugin.yaml"))
		if err == nil && yaml.Unmarshal(text, &manifest) == nil && (entry.Name() == plugin || manifest.Name == plugin) {
			return &manifest
		}
	}
	return nil
}
