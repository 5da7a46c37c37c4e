// Package uv forecasts what uv and uvx download: into an environment (uv pip),
// for a project or script (sync, add, run), and for a tool.
//
// It never runs uv. It reads uv's settings, lock files, environments and cache
// as files, and leaves the choice of versions to package resolve.
package uv

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/resolve"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises uv, uvx and python -m uv.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

func recognize(inv command.Invocation) []forecast.Download {
	call, ok := parseCall(inv)
	if !ok || call.flags.has("help", "version", "dry-run", "check") || call.offline(inv) {
		return nil
	}
	download := forecast.Download{Ecosystem: forecast.Python, Kind: "uv", Target: call.target()}
	if steps := call.steps(); steps != nil {
		download.Size = func(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
			c := &client{Process: frontend.Process{Invocation: inv, Session: s}, call: call}
			c.flags = maps.Clone(call.flags)
			return c.size(ctx, steps)
		}
	} else if download.Note = call.unsized(); download.Note == "" {
		return nil
	}
	return []forecast.Download{download}
}

// steps returns what adds up the subcommand's downloads, or nil if nothing can.
func (c call) steps() func(*client, context.Context) error {
	switch c.name {
	case "pip install", "pip sync":
		if c.asksForPackages() && !c.staysLocal() {
			return (*client).pipInstall
		}
	case "sync", "add", "remove":
		if c.name == "sync" || c.asksForPackages() && !c.flags.has("frozen") {
			return (*client).sync
		}
	case "lock":
		if !c.flags.has("frozen", "check-exists") {
			return (*client).lock
		}
	case "run":
		if len(c.operands) > 0 {
			return (*client).run
		}
	case "tool run", "tool install":
		if len(c.operands) > 0 {
			return (*client).tool
		}
	case "tool upgrade":
		return (*client).upgradeTools
	case "build":
		return (*client).build
	case "venv":
		if c.flags.has("python", "seed") {
			return (*client).venv
		}
	case "python install":
		return (*client).installPythons
	}
	return nil
}

// unsized says what a subcommand without steps downloads, if anything.
func (c call) unsized() string {
	switch {
	case c.name == "pip compile" && !c.staysLocal():
		return frontend.MetadataOnly
	case c.name == "python upgrade":
		return errPythonBuild.Error()
	case c.name == "self update":
		return "fetches uv's latest release, whose size is not looked up"
	}
	return ""
}

func (c call) asksForPackages() bool {
	return len(c.operands) > 0 || c.flags.has("requirements", "editable", "group")
}

// staysLocal reports that the words rule out every index and name no URL.
func (c call) staysLocal() bool {
	words := slices.Concat(c.operands, c.flags["find-links"], c.flags["editable"], c.flags["requirements"])
	return c.flags.has("no-index") && !slices.ContainsFunc(words, func(word command.Word) bool {
		return word.Unknown || isURL(word.Text)
	})
}

func (c call) offline(inv command.Invocation) bool {
	return c.flags.has("offline") || isTrue(inv.Env["UV_OFFLINE"].Text)
}

func (c call) target() string {
	switch c.name {
	case "run":
		return strings.TrimSpace("run " + frontend.Describe(c.flags["with"]))
	case "tool run":
		tool := c.flags["from"]
		if len(tool) == 0 {
			tool = c.operands[:min(1, len(c.operands))]
		}
		return frontend.Describe(slices.Concat(tool, c.flags["with"]))
	case "pip install", "pip sync", "add", "tool install":
		words := slices.Concat(c.operands, c.flags["requirements"], c.flags["with"])
		if c.name == "pip install" {
			words = append(words, c.flags["editable"]...)
		}
		return cmp.Or(frontend.Describe(words), c.name)
	}
	return strings.TrimSpace(c.name + " " + frontend.Describe(c.operands))
}

// A client is one run of uv that is being sized.
type client struct {
	frontend.Process
	call
	settings settings
	total    frontend.Total
}

func (c *client) size(ctx context.Context, steps func(*client, context.Context) error) (forecast.Size, error) {
	if err := c.configure(); err != nil {
		return forecast.Size{}, err
	}
	if c.settings.on("offline") {
		return forecast.Size{None: true}, nil
	}
	c.trustIndexes()
	for _, word := range slices.Concat(c.flags["extra"], c.flags["group"], c.flags["only-group"]) {
		if word.Unknown {
			c.total.Omit(frontend.NotKnown(word))
		}
	}
	if err := steps(c, ctx); err != nil {
		return forecast.Size{}, err
	}
	return c.total.Size(), nil
}

// install adds what a request downloads to the total.
func (c *client) install(ctx context.Context, r resolve.Request) {
	c.total.Add(c.resolve(ctx, r))
}

func isURL(text string) bool {
	return strings.Contains(text, "://") && !strings.HasPrefix(text, "file:")
}
