package uv

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/python/resolve"
)

// run sizes what uv run installs before it starts a command. With nothing to
// install it is no download.
func (c *client) run(ctx context.Context) error {
	w, err := c.runWorkspace(ctx)
	if err != nil {
		c.total.Omit(err)
	}
	var target resolve.Target
	switch {
	case w != nil:
		target, err = c.projectTarget(ctx, w)
		if err == nil && (w.script || !c.settings.on("no-sync")) {
			err = c.syncWorkspace(ctx, w, target)
		}
	case c.flags.has("with", "with-editable", "with-requirements", "python"):
		target, err = c.looseTarget(ctx)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	c.overlay(ctx, w, target)
	c.total.DropIfEmpty()
	return nil
}

// runWorkspace returns the script or project whose environment the command runs in, or nil.
func (c *client) runWorkspace(ctx context.Context) (*workspace, error) {
	first := c.operands[0]
	extension := strings.ToLower(filepath.Ext(first.Text))
	if !c.flags.has("m", "module") && (c.flags.has("script") || first.Text == stdin || isURL(first.Text) || extension == ".py" || extension == ".pyw") {
		w, err := c.readScript(ctx, first)
		if w != nil {
			return w, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			c.total.Omit(err)
		}
	}
	if c.flags.has("no-project") || c.settings.on("no-sync") && c.Session.Remote() {
		return nil, nil
	}
	w, err := c.findWorkspace(c.projectDir())
	if errors.Is(err, errNoProject) && c.Exists(c.projectDir()) || err == nil && w.current.uv.Text("managed") == "false" {
		return nil, nil
	}
	return w, err
}

// overlay sizes the environment that --with lays over the project's.
func (c *client) overlay(ctx context.Context, w *workspace, base resolve.Target) {
	r := c.request(base)
	r.Requirements = c.withRequirements(ctx)
	if !slices.ContainsFunc(r.Requirements, lacks(base)) {
		c.install(ctx, r)
		return
	}
	r.Target.Installed, r.Preferred = nil, versions(base.Installed)
	if w != nil {
		if lock, _ := c.readLock(w); lock != nil {
			r.Preferred = lock.pins(base.Environment())
		}
	}
	c.install(ctx, r)
}
