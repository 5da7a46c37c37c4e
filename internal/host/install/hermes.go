// Package install puts satchel into Hermes Agent and takes it out again.
// Its subpackage agent does the same for other agent programs.
package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/host/hermes"
	"satchel/internal/host/hermeshome"
	"satchel/internal/tool"
)

// Install writes the plugin into the profile, enables it and has Hermes load it.
// It returns what the user should know, also with an error.
func (p Profile) Install(ctx context.Context, record Record, dryRun bool) (lines []string, err error) {
	if err := p.checkOwnership(); err != nil {
		return nil, err
	}
	config, err := p.pluginConfig()
	if err != nil {
		return nil, err
	}
	if dryRun {
		return []string{fmt.Sprintf("Would write the plugin to %s and run `%s`.", p.PluginDir(), p.command("plugins enable "+hermes.PluginName))}, nil
	}
	if err := p.writePlugin(record); err != nil {
		return nil, tool.Problemf("cannot write the plugin to %s: %v", p.PluginDir(), err).Fixf("check that folder's permissions and free space")
	}
	lines = []string{fmt.Sprintf("Installed the plugin in %s.", p.PluginDir())}
	if !config.enables(hermes.PluginName) {
		if lines, err = p.backUpConfig(lines); err != nil {
			return lines, err
		}
		// With no input, a release that offers to let it override built-in tools hears no.
		if _, err := p.hermes(ctx, "plugins", "enable", hermes.PluginName); err != nil {
			return lines, err
		}
	}
	warnings, err := p.Check(ctx, record.Abilities)
	if err != nil {
		return lines, err
	}
	lines = append(lines, fmt.Sprintf("Hermes (profile %s) loads it and offers %s.", p.Name, strings.Join(toolsetsOf(record.Abilities), ", ")))
	for _, warning := range warnings {
		lines = append(lines, fmt.Sprintf("Warning: %s; %s.", warning.Problem, warning.Fix))
	}
	if record.Abilities.Has(ability.Data) {
		if err := hermeshome.Link(p.Home); err != nil {
			return lines, err
		}
	}
	return append(lines, p.restartAdvice()), nil
}

func (p Profile) restartAdvice() string {
	return fmt.Sprintf("Restart open chats and the desktop app, and a running gateway with `%s`.", p.command("gateway restart"))
}

// Check has Hermes load its plugins, and fails unless ours is among them.
// The warnings are about what may still keep its tools from the model.
func (p Profile) Check(ctx context.Context, abilities ability.Set) (warnings []*tool.Refusal, err error) {
	config, err := p.pluginConfig()
	if err != nil {
		return nil, err
	}
	if !config.enables(hermes.PluginName) {
		return nil, tool.Problemf("the plugin is not enabled").Fixf("run `%s`", p.command("plugins enable "+hermes.PluginName))
	}
	listing, err := p.hermes(ctx, "tools", "list")
	if err != nil {
		return nil, err
	}
	for _, toolset := range toolsetsOf(abilities) {
		switch words := lineNaming(listing, toolset); {
		case words == nil:
			return nil, tool.Problemf("Hermes did not load the plugin: `%s` does not show %s", p.command("tools list"), toolset).
				Fixf("look for \"satchel\" in %s", filepath.Join(p.Home, "logs", "errors.log"))
		case slices.Contains(words, "disabled"):
			warnings = append(warnings, tool.Problemf("the toolset %s is switched off", toolset).Fixf("run `%s`", p.command("tools enable "+toolset)))
		}
	}
	for _, name := range config.Enabled {
		if claimed := p.claims(name, abilities); name != hermes.PluginName && config.enables(name) && claimed != "" {
			warnings = append(warnings, tool.Problemf("the plugin %s also provides %s, and only one can", name, claimed).
				Fixf("run `%s`", p.command("plugins disable "+name)))
		}
	}
	return warnings, nil
}

func toolsetsOf(abilities ability.Set) (toolsets []string) {
	for _, t := range host.Describe(abilities...) {
		toolsets = append(toolsets, t.Toolset)
	}
	return slices.Compact(toolsets)
}

// lineNaming returns the words of the first line that has the given word.
func lineNaming(text []byte, word string) []string {
	for line := range bytes.Lines(text) {
		if words := strings.Fields(string(line)); slices.Contains(words, word) {
			return words
		}
	}
	return nil
}

// Uninstall removes the plugin and its entries in the profile's settings.
func (p Profile) Uninstall(ctx context.Context, dryRun bool) ([]string, error) {
	if err := p.checkOwnership(); err != nil {
		return nil, err
	}
	config, err := p.pluginConfig()
	if err != nil {
		return nil, err
	}
	keys := config.keysOf(hermes.PluginName)
	switch _, _, installed := p.Plugin(); {
	case !installed && len(keys) == 0:
		return []string{fmt.Sprintf("The plugin is not installed in profile %s.", p.Name)}, nil
	case dryRun:
		return []string{fmt.Sprintf("Would remove %s and its entries in %s.", p.PluginDir(), p.configPath())}, nil
	}
	if err := os.RemoveAll(p.PluginDir()); err != nil {
		return nil, tool.Problemf("cannot remove %s: %v", p.PluginDir(), err).Fixf("check that folder's permissions")
	}
	lines := []string{fmt.Sprintf("Removed the plugin from profile %s.", p.Name)}
	if len(keys) > 0 {
		if lines, err = p.backUpConfig(lines); err != nil {
			return lines, err
		}
	}
	for _, key := range keys {
		if _, err := p.hermes(ctx, "config", "unset", key); err != nil {
			return append(lines, fmt.Sprintf("Its entries stay in %s, where they do nothing: %v", p.configPath(), err)), nil
		}
	}
	return append(lines, p.restartAdvice()), nil
}
