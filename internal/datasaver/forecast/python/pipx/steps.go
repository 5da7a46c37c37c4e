package pipx

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
)

// A client is one run of pipx that is being sized.
type client struct {
	frontend.Process
	args  command.Parsed
	total frontend.Total
}

func (c *client) install(ctx context.Context) {
	suffix, _ := c.args.Value("--suffix")
	for _, spec := range c.args.Operands {
		r, _ := pep.ParseArgument(spec.Text, c.Dir) // the installer reports a bad one
		existing := c.app(r.Name + suffix.Text)
		packages := slices.Concat(c.args.Values("--preinstall"), c.editable(spec))
		if lock, ok := c.args.Value("--lock"); ok {
			packages = append(frontend.Words("--requirement"), lock)
		}
		switch {
		case existing.dir == "":
			c.installInto(ctx, existing, packages)
		case c.args.Has("-U", "--upgrade"):
			c.installInto(ctx, existing, append(packages, frontend.Words("--upgrade")...))
		case c.args.Has("-f", "--force"):
			c.installInto(ctx, existing, append(packages, frontend.Words("--force-reinstall")...))
		default:
			c.total.Add(forecast.Size{Certainty: forecast.Exact, Notes: []string{r.Name + " is already installed"}}, nil)
		}
	}
}

// editable returns the installer's arguments for a package. pipx ignores --editable for one that is no folder.
func (c *client) editable(spec command.Word) []command.Word {
	if r, _ := pep.ParseArgument(spec.Text, c.Dir); r.Path != "" && c.args.Has("-e", "--editable") {
		return append(frontend.Words("--editable"), spec)
	}
	return []command.Word{spec}
}

func (c *client) inject(ctx context.Context) {
	var packages []command.Word
	for _, spec := range c.args.Operands[1:] {
		packages = append(packages, c.editable(spec)...)
	}
	for _, file := range c.args.Values("-r", "--requirement") {
		packages = append(packages, command.Word{Text: "--requirement"}, file)
	}
	c.installInto(ctx, c.app(c.args.Operands[0].Text), packages)
}

func (c *client) runPip(ctx context.Context) {
	c.installInto(ctx, c.app(c.args.Operands[0].Text), c.args.Operands[2:])
}

func (c *client) upgrade(ctx context.Context) {
	for _, env := range c.namedApps(ctx) {
		packages := frontend.Words("--upgrade")
		for _, p := range env.packages(c.args.Has("--include-injected")) {
			// An upgrade forgets the version that was first asked for.
			if r, err := pep.ParseRequirement(p.Spec); err == nil && r.URL == "" && r.Path == "" {
				r.Specifiers = nil
				p.Spec = r.String()
			}
			if !p.Pinned {
				packages = append(packages, frontend.Words(p.Spec)...)
			}
		}
		c.installInto(ctx, env, append(packages, frontend.Words(env.Main.PipArgs...)...))
	}
}

func (c *client) reinstall(ctx context.Context) {
	for _, env := range c.namedApps(ctx) {
		packages := frontend.Words(env.Main.PipArgs...)
		for _, p := range env.packages(true) {
			packages = append(packages, frontend.Words(p.Spec)...)
		}
		c.installInto(ctx, environment{Backend: env.Backend}, packages)
	}
}

// namedApps returns the installed apps that the operands name, or without any, all.
func (c *client) namedApps(ctx context.Context) []environment {
	if len(c.args.Operands) == 0 {
		if c.Session.Remote() {
			c.total.Omit(errors.New("the apps on the other machine or in the container cannot be listed"))
		}
		return slices.DeleteFunc(c.environments(filepath.Join(c.home(), "venvs")), func(env environment) bool {
			return slices.ContainsFunc(c.args.Values("--skip"), func(name command.Word) bool { return name.Text == filepath.Base(env.dir) })
		})
	}
	var apps []environment
	for _, name := range c.args.Operands {
		switch env := c.app(name.Text); {
		case env.dir != "":
			apps = append(apps, env)
		case c.args.Has("--install") || c.Session.Remote():
			c.installInto(ctx, env, []command.Word{name})
		default:
			c.total.Omit(fmt.Errorf("%s is not installed yet", frontend.Show(name)))
		}
	}
	return apps
}

// run sizes pipx run. With nothing to fetch it is no download.
func (c *client) run(ctx context.Context) {
	defer c.total.DropIfEmpty()
	spec, with := runSpec(c.args), c.args.Values("--with")
	if c.isScript(spec) {
		dependencies, err := c.scriptDependencies(spec)
		if err != nil {
			c.total.Omit(err)
		}
		if packages := slices.Concat(dependencies, with); len(packages) > 0 {
			c.installInto(ctx, environment{}, packages)
		}
		return
	}
	spec.Text, _ = frontend.ToolRequirement(spec.Text)
	c.installInto(ctx, c.cachedRun(spec.Text), append(c.editable(spec), with...))
}

func (c *client) isScript(word command.Word) bool {
	if c.args.Has("--spec") {
		return false
	}
	path, _ := c.Abs(word) // empty if it cannot be known
	info, onDisk := c.Stat(path)
	return c.args.Has("--path") || strings.HasSuffix(word.Text, ".py") || onDisk && !info.IsDir()
}

func (c *client) scriptDependencies(word command.Word) ([]command.Word, error) {
	if strings.Contains(word.Text, "://") {
		return nil, errors.New("what a script at a URL depends on is not looked up")
	}
	path, err := c.Abs(word)
	if err != nil {
		return nil, err
	}
	script, err := c.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s", frontend.Show(word))
	}
	metadata, _ := frontend.InlineMetadata(script)
	var table frontend.Table
	err = frontend.DecodeTOML("the script's inline metadata", metadata, &table)
	return frontend.Words(table.Texts("dependencies")...), err
}
