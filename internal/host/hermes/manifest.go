package hermes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/host/hermeshome"
	"satchel/internal/ref"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// PluginName is the plugin's name in Hermes, and that of its folder.
const PluginName = hermeshome.PluginName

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
	Gate       *gateEntry       `json:"gate,omitempty"`
}

// A gateEntry lets the plugin leave the program out of calls that do not concern it.
type gateEntry struct {
	LocalTools []string `json:"local_tools"`
	LeanTools  []string `json:"lean_tools"`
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
	images, data, refs := offerOf(ability.Images), offerOf(ability.Data), offerOf(ability.Refs)
	data.Gate = &gateEntry{LocalTools: strings.Fields(localTools), LeanTools: []string{webExtract, webSearch}}
	for _, t := range host.Describe(ability.All()...) {
		data.Gate.LocalTools = append(data.Gate.LocalTools, t.Name) // a forecast counts its own lookups
	}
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
		Abilities: map[ability.Ability]offer{ability.Images: images, ability.Data: data, ability.Refs: refs},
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
description: Image tools, a mobile-data budget and exact @-references. Starts the local satchel program, whose forecasts ask package registries for sizes.
license: MIT
kind: standalone
provides_hooks:
  - pre_llm_call
  - pre_tool_call
  - post_tool_call
  - pre_approval_request
  - post_approval_response
  - transform_llm_output
provides_middleware:
  - tool_request
  - tool_execution
  - llm_execution
provides_tools:
`, generated, PluginName, version.Number)
	for _, t := range host.Describe(ability.All()...) {
		fmt.Fprintf(&text, "  - %s\n", t.Name)
	}
	fmt.Fprintln(&text, "config_schema:")
	types := map[tool.Type]string{tool.Number: "float", tool.Integer: "int", tool.Boolean: "bool", tool.String: "str"}
	for _, p := range hermeshome.Shared() {
		fmt.Fprintf(&text, "  %s:\n    type: %s\n    default: %s\n    description: %q\n", p.Name, types[p.Type], p.Default, p.Help)
		if len(p.Enum) > 0 {
			fmt.Fprintf(&text, "    choices: [%s]\n", strings.Join(p.Enum, ", "))
		}
	}
	return text.Bytes()
}
