// Package distribution embeds PupPal's Hermes profile. It is apart from package
// hermes so that satchel does not carry it.
package distribution

import "embed"

// Files is what `hermes profile install` takes. It has no cron folder, which would
// erase the owner's jobs at each update, and no mcp.json, which Hermes never loads.
//
//go:embed distribution.yaml SOUL.md config.yaml skills scripts/*.py
var Files embed.FS
