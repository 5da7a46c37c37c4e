package pipx

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pip"
	"satchel/internal/datasaver/forecast/python/uv"
)

// installInto sizes the installer's command that puts packages into an environment.
func (c *client) installInto(ctx context.Context, env environment, packages []command.Word) {
	options, err := c.installerOptions()
	if err != nil {
		c.total.Omit(err)
		return
	}
	args := slices.Concat(frontend.Words("pip", "install"), options, packages)
	python, chosen := c.args.Value("--python")
	if env.dir != "" {
		python, chosen = command.Word{Text: env.dir}, true
	}
	if c.usesUV(ctx, env) {
		if chosen {
			args = append(args, command.Word{Text: "--python"}, python)
		}
		if env.dir == "" {
			args = append(args, frontend.Words("--system", "--target", filepath.Join(c.home(), "venvs"))...) // no package is directly in it
		}
		c.delegate(ctx, uv.Ecosystem, "uv", args)
		return
	}

	program := "python3"
	if series := strings.TrimPrefix(filepath.Base(python.Text), "python"); strings.HasPrefix(series, "3.") && env.dir == "" {
		program = "python" + series
	} else if strings.ContainsAny(python.Text, `/\`) {
		args = append(args, command.Word{Text: "--python"}, python)
	}
	if env.dir == "" {
		args = append(args, frontend.Words("--ignore-installed")...)
		if c.upgradesSharedPip() {
			args = append(args, frontend.Words("pip")...)
		}
	}
	c.delegate(ctx, pip.Ecosystem, program, append(frontend.Words("-m"), args...))
}

// installerOptions returns what pipx passes on: its --index-url and --pip-args.
func (c *client) installerOptions() ([]command.Word, error) {
	var options []command.Word
	if index, ok := c.args.Value("-i", "--index-url"); ok {
		options = append(frontend.Words("--index-url"), index)
	}
	extra, _ := c.args.Value("--pip-args")
	if extra.Unknown || extra.Inherited {
		return nil, frontend.NotKnown(extra)
	}
	for field := range strings.FieldsSeq(extra.Text) {
		options = append(options, command.Word{Text: strings.Trim(field, `'"`)})
	}
	return options, nil
}

// usesUV reports whether pipx installs with uv, as its newer versions do when they find one.
func (c *client) usesUV(ctx context.Context, env environment) bool {
	option, _ := c.args.Value("--backend")
	if backend := cmp.Or(option.Text, env.Backend); backend != "" || env.dir != "" {
		return backend == "uv"
	}
	if backend := c.Getenv("PIPX_DEFAULT_BACKEND"); backend != "" {
		return backend == "uv"
	}
	program := "uv"
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	if !slices.ContainsFunc(filepath.SplitList(c.Getenv("PATH")), func(dir string) bool { return c.Exists(filepath.Join(dir, program)) }) {
		return false
	}
	help, _ := c.Session.Ask(ctx, "pipx", nil, "install", "--help") // without an answer, pip is assumed
	return bytes.Contains(help, []byte("--backend"))
}

func (c *client) delegate(ctx context.Context, installer forecast.Ecosystem, program string, args []command.Word) {
	inv := c.Invocation
	inv.Program, inv.Path, inv.Args, inv.Env = program, command.Word{Text: program}, args, maps.Clone(c.Env)
	delete(inv.Env, "VIRTUAL_ENV") // pipx has environments of its own
	for _, download := range installer.Recognize(inv) {
		if download.Size != nil {
			c.total.Add(download.Size(ctx, c.Session))
		}
	}
}
