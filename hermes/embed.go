// Package hermes embeds the files that are installed into Hermes Agent.
package hermes

import "embed"

// Files holds the plugin, in the folder "plugin".
//
//go:embed plugin/*.py plugin/*.json plugin/*.yaml plugin/skills
var Files embed.FS
