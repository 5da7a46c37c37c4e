package uv

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// sync sizes uv sync, and uv add and uv remove, which end with one.
func (c *client) sync(ctx context.Context) error {
	if c.name != "sync" && (c.flags.has("script") || c.settings.on("no-sync")) {
		if c.name == "add" {
			return errors.New(frontend.MetadataOnly)
		}
		return nil
	}
	w, err := c.workspace(ctx)
	if errors.Is(err, errNoProject) && c.name == "remove" {
		return nil
	}
	if err != nil && c.name == "add" {
		// The project may come from a uv init just before, or be on another machine.
		if w = newWorkspace(&project{dir: c.Dir}); !errors.Is(err, errNoProject) {
			c.total.Omit(err)
		}
	} else if err != nil {
		return err
	}
	target, err := c.projectTarget(ctx, w)
	if err != nil {
		return err
	}
	return c.syncWorkspace(ctx, w, target)
}

// workspace returns the workspace, or the script's, that a project subcommand works on.
func (c *client) workspace(ctx context.Context) (*workspace, error) {
	word, ok := c.options().word("script")
	if !ok {
		return c.findWorkspace(c.projectDir())
	}
	w, err := c.readScript(ctx, word)
	if w == nil && err == nil {
		err = fmt.Errorf("%s has no inline metadata", frontend.Show(word))
	}
	return w, err
}

// readScript returns a script's workspace, or nil if it has no inline metadata.
func (c *client) readScript(ctx context.Context, word command.Word) (*workspace, error) {
	location, script, err := c.readNamed(ctx, word)
	if err != nil {
		return nil, err
	}
	if metadata, ok := frontend.InlineMetadata(script); ok {
		return c.scriptWorkspace(location, metadata)
	}
	return nil, nil
}

// syncWorkspace sizes what the lock file chose, or resolves anew where uv would.
func (c *client) syncWorkspace(ctx context.Context, w *workspace, target resolve.Target) error {
	roots, err := c.roots(w)
	if err != nil {
		return err
	}
	lock, err := c.readLock(w)
	if err != nil {
		return err
	}
	r := c.request(target)
	changed := c.name == "add" || c.name == "remove"
	var local []*project
	if lock != nil && !changed && (c.settings.on("frozen", "locked") || c.fresh(lock, w, target.Environment(), c.choose)) {
		local, err = c.syncLocked(ctx, r, w, lock, roots)
	} else {
		local, err = c.syncResolved(ctx, r, w, lock, roots)
	}
	for _, p := range local {
		if _, installed := target.Installed[p.Name]; !installed && !c.skips(w, p) {
			c.buildProject(ctx, target, p)
		}
	}
	return err
}

// readLock returns nil if the workspace has no lock file.
func (c *client) readLock(w *workspace) (*lockFile, error) {
	if !filepath.IsAbs(w.lockPath) || !c.Exists(w.lockPath) {
		return nil, nil
	}
	data, err := c.ReadFile(w.lockPath)
	if err != nil {
		return nil, err
	}
	return parseLock(data)
}

func (c *client) roots(w *workspace) ([]root, error) {
	projects := []*project{w.current}
	if names := c.options().names("package"); len(names) > 0 {
		projects = nil
		for _, name := range names {
			if w.member(name) == nil {
				return nil, errors.New("the workspace has no member of the name that --package gives")
			}
			projects = append(projects, w.member(name))
		}
	} else if c.flags.has("all-packages") || !w.current.Declared {
		projects = w.members
	}
	roots := make([]root, len(projects))
	for i, p := range projects {
		roots[i] = root{p, c.choose(p)}
	}
	return roots, nil
}

// fresh reports whether uv would keep the lock file, judging by the chosen parts of each member.
func (c *client) fresh(lock *lockFile, w *workspace, env pep.Environment, choose func(*project) choice) bool {
	if c.settings.on("upgrade") || len(c.settings.all("upgrade-package")) > 0 {
		return false
	}
	// uv compares a lock's indexes with the settings only if these name any.
	if named := c.settings.namedIndexes(); len(named) > 0 {
		urls := []string{strings.TrimSuffix(resolve.DefaultIndex(), "/")}
		if slices.ContainsFunc(named, func(x index) bool { return x.fallback }) {
			urls = nil
		}
		for _, member := range w.members {
			named = append(named, tableIndexes(member.uv, false)...)
		}
		for _, x := range named {
			urls = append(urls, withoutUser(x.url.Text))
		}
		if slices.ContainsFunc(lock.Packages, func(p *lockedPackage) bool {
			return isURL(p.Source.Registry) && !slices.Contains(urls, withoutUser(p.Source.Registry))
		}) {
			return false
		}
	}
	return !slices.ContainsFunc(w.members, func(p *project) bool { return !lock.satisfies(env, root{p, choose(p)}) })
}

// withoutUser returns an index's URL in a form for comparing. A lock file omits credentials.
func withoutUser(url string) string {
	if scheme, rest, ok := strings.Cut(url, "://"); ok {
		url = scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
	}
	return strings.TrimSuffix(url, "/")
}

// syncLocked sizes the lock's packages, and returns the local projects among them.
func (c *client) syncLocked(ctx context.Context, r resolve.Request, w *workspace, lock *lockFile, roots []root) ([]*project, error) {
	found, err := lock.walk(r.Target.Environment(), roots)
	if err != nil {
		return nil, err
	}
	var local []*project
	var packages []pep.LockedPackage
	skipped := c.settings.names("no-install-package")
	for _, p := range found {
		if dir := p.Source.Editable + p.Source.Directory; dir != "" {
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(w.root.dir, dir)
			}
			if built, err := c.readProject(dir); err == nil {
				local = append(local, built)
			}
		} else if locked := p.downloadable(); (locked.VCS || len(locked.Files) > 0) && !slices.Contains(skipped, p.Name) {
			packages = append(packages, locked)
		}
	}
	c.total.Add(r.SizeLocked(ctx, c.Session, packages))
	return local, nil
}

// syncResolved resolves the roots' requirements, and returns the members that are built.
func (c *client) syncResolved(ctx context.Context, r resolve.Request, w *workspace, lock *lockFile, roots []root) ([]*project, error) {
	env := r.Target.Environment()
	var local []*project
	for _, root := range roots {
		members, err := c.require(&r, w, root.project, root.choice)
		if err != nil {
			return nil, err
		}
		local = append(local, slices.DeleteFunc(members, func(p *project) bool { return !p.packaged() })...)
	}
	// One resolution serves every extra and group, so those left out still bound the versions.
	if w.root.uv["conflicts"] == nil {
		for _, member := range w.members {
			unchosen, _ := member.declared(env, everything(member)) // only what is installed must be readable
			r.Constraints = append(r.Constraints, unchosen...)
		}
	}
	c.edit(ctx, &r)
	c.constrain(ctx, &r)
	if lock != nil {
		r.Preferred = lock.pins(env)
	}
	// Only the lock holds a version back: one that is merely installed has no priority.
	for name := range r.Target.Installed {
		if _, locked := r.Preferred[name]; !locked {
			r.Upgrade.Names = append(r.Upgrade.Names, name)
		}
	}
	c.install(ctx, r)
	return local, nil
}

func everything(p *project) choice { return choice{extras: p.Extras, groups: p.groups()} }

// edit changes a request as uv add and uv remove change the project.
func (c *client) edit(ctx context.Context, r *resolve.Request) {
	if c.name != "add" && c.name != "remove" {
		return
	}
	named := append(c.parse(c.operands, pep.ParseArgument), c.readRequirements(ctx, "requirements").Requirements...)
	for i, requirement := range named {
		named[i].Extras = slices.Concat(requirement.Extras, c.settings.names("extra"))
		if c.name == "remove" || len(requirement.Specifiers) > 0 {
			replaced := func(old pep.Requirement) bool { return old.Name == requirement.Name }
			r.Requirements, r.Constraints = slices.DeleteFunc(r.Requirements, replaced), slices.DeleteFunc(r.Constraints, replaced)
		}
	}
	if c.name == "add" {
		r.Requirements = append(r.Requirements, named...)
	}
}

// skips reports whether the options keep a local project from being installed.
func (c *client) skips(w *workspace, p *project) bool {
	return c.flags.has("no-install-local") || slices.Contains(c.settings.names("no-install-package"), p.Name) ||
		c.flags.has("no-install-workspace") && w.member(p.Name) != nil ||
		c.flags.has("no-install-project") && p.Name == w.current.Name
}

// buildProject sizes the isolated environment in which a project is built.
func (c *client) buildProject(ctx context.Context, target resolve.Target, p *project) {
	target.Installed = nil
	if r := c.request(target); !r.NoBuildIsolation {
		r.Requirements = p.buildRequirements()
		c.install(ctx, r)
	}
}

// lock sizes uv lock, which has nothing to fetch while the lock file is fresh.
func (c *client) lock(ctx context.Context) error {
	if w, err := c.workspace(ctx); err == nil {
		env := resolve.Guess(c.Session, "").Environment()
		if lock, _ := c.readLock(w); lock != nil && c.fresh(lock, w, env, everything) {
			return nil
		}
	}
	return errors.New(frontend.MetadataOnly)
}

// build sizes uv build: the project's build requirements.
func (c *client) build(ctx context.Context) error {
	dir := c.projectDir()
	if len(c.operands) > 0 {
		dir, _ = c.Abs(c.operands[0]) // empty if it cannot be known
	}
	w, err := c.findWorkspace(dir)
	if err != nil {
		return err
	}
	roots, err := c.roots(w)
	if err != nil {
		return err
	}
	target, err := c.projectTarget(ctx, w)
	if err != nil {
		return err
	}
	for _, r := range roots {
		c.buildProject(ctx, target, r.project)
	}
	return nil
}
