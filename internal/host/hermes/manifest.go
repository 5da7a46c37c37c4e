package hermes

import (
	"bytes"
	"encoding/json"
	"fmt"

	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/ref"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// PluginName is the plugin's name in Hermes, and that of its folder.
const PluginName = "satchel"

const imageSkill = "image-utils"

// manifest is manifest.json: all that the plugin needs in order to register
// without starting the program.
type manifest struct {
	Comment   string                    `json:"comment"`
	Version   string                    `json:"version"`
	Protocol  int                       `json:"protocol"`
	Abilities map[ability.Ability]offer `json:"abilities"`
}

// An offer is what one ability registers.
type offer struct {
	Tools      []toolEntry      `json:"tools"`
	Skills     []string         `json:"skills,omitempty"`
	References []referenceEntry `json:"references,omitempty"`
}

type toolEntry struct {
	Toolset string `json:"toolset"`
	Schema  schema `json:"schema"`
	// WhenUnavailable are keys for the refusal that the plugin gives without a program.
	WhenUnavailable map[string]any `json:"when_unavailable,omitempty"`
}

type schema struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Parameters  tool.Params `json:"parameters"`
}

type referenceEntry struct {
	Prefix      string `json:"prefix"`
	Description string `json:"description"`
}

const generated = "Generated from the tools' declarations by `SATCHEL_UPDATE=1 go test ./internal/host/...`; do not edit."

// Manifest returns the plugin's manifest.json.
func Manifest() ([]byte, error) {
	images, refs := offerOf(ability.Images), offerOf(ability.Refs)
	images.Skills = []string{imageSkill}
	info := &images.Tools[0]
	info.WhenUnavailable = map[string]any{"engine_available": false}
	// Hermes lists no plugin's skill in its prompt, so a tool has to point to it.
	info.Schema.Description += fmt.Sprintf(" The skill %s:%s has recipes for all the image tools.", PluginName, imageSkill)
	for _, kind := range ref.Kinds() {
		refs.References = append(refs.References, referenceEntry{kind.Prefix, kind.Description})
	}
	text, err := json.MarshalIndent(manifest{
		Comment: generated, Version: version.Number, Protocol: protocol,
		Abilities: map[ability.Ability]offer{ability.Images: images, ability.Data: offerOf(ability.Data), ability.Refs: refs},
	}, "", "  ")
	return append(text, '\n'), err
}

func offerOf(a ability.Ability) (o offer) {
	for _, t := range host.Describe(a) {
		o.Tools = append(o.Tools, toolEntry{Toolset: t.Toolset, Schema: schema{t.Name, t.Description, t.Params}})
	}
	return o
}

// PluginYAML returns the plugin's plugin.yaml, which Hermes itself reads.
func PluginYAML() []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, `# %s
name: %s
version: %s
description: Image tools, download forecasts and exact @-references. Starts the local satchel program, whose forecasts ask package registries for sizes.
license: MIT
kind: standalone
provides_hooks:
  - pre_llm_call
provides_tools:
`, generated, PluginName, version.Number)
	for _, t := range host.Describe(ability.All()...) {
		fmt.Fprintf(&text, "  - %s\n", t.Name)
	}
	return text.Bytes()
}
