package uv

import (
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/frontend"
)

// valued lists the options that take a value wherever uv accepts them.
// A test holds it, and the additions in [options], to uv's own help.
const valued = "-b -C -i -o -p -P -t -w " +
	"--allow-insecure-host --annotation-style --bounds --branch --build-constraint --build-constraints " +
	"--cache-dir --cert --color --config-file --config-setting --config-setting-package --config-settings " +
	"--config-settings-package --constraint --constraints --custom-compile-command --default-index --directory " +
	"--env-file --exclude --exclude-newer --exclude-newer-package --excludes --extra --extra-index-url " +
	"--find-links --fork-strategy --format --from --graalpy-mirror --group --index --index-strategy --index-url " +
	"--install-dir --keyring-provider --link-mode --marker --mirror --no-binary-package " +
	"--no-build-isolation-package --no-build-package --no-editable-package --no-emit-package --no-extra " +
	"--no-group --no-install-package --no-sources-package --only-binary --only-group --only-install-package " +
	"--optional --out-dir --output-file --output-format --override --overrides --package --prefix --prerelease " +
	"--prerelease-package --preview-features --project --prompt --pyodide-mirror --pypy-mirror --python " +
	"--python-downloads-json-url --python-platform --python-preference --python-version --refresh-package " +
	"--reinstall-package --requirement --requirements --resolution --rev --tag --target --torch-backend " +
	"--trusted-host --upgrade-group --upgrade-package --with --with-editable --with-executables-from " +
	"--with-requirements"

// options returns a subcommand's options.
func options(subcommand string) command.Options {
	const common = valued + " -c -f"
	switch subcommand {
	case "run", "tool run":
		return command.Options{Valued: common}
	case "pip install", "pip sync", "pip compile":
		return command.Options{Valued: common + " -e --editable -r --no-binary", Interspersed: true}
	case "add":
		return command.Options{Valued: common + " -m -r --script", Interspersed: true}
	case "venv":
		return command.Options{Valued: valued + " -f", Interspersed: true}
	case "python install":
		return command.Options{Valued: valued, Interspersed: true}
	default:
		return command.Options{Valued: common + " --script", Interspersed: true}
	}
}

// A call is uv's arguments, sorted out.
type call struct {
	name     string // the subcommand: "sync", "pip install"
	operands []command.Word
	flags    values
}

func parseCall(inv command.Invocation) (call, bool) {
	args, ok := frontend.Arguments(inv, "uv")
	var c call
	if inv.Program == "uvx" {
		c.name = "tool run"
	} else if !ok {
		return call{}, false
	}
	c.flags = values{}
	for c.name == "" || c.name == "pip" || c.name == "tool" || c.name == "python" || c.name == "self" {
		if args = c.flags.take(command.Options{Valued: valued}.Split(args)); len(args) == 0 {
			return call{}, false
		}
		c.name, args = strings.TrimSpace(c.name+" "+args[0].Text), args[1:]
	}
	switch c.name {
	case "tool update":
		c.name = "tool upgrade"
	case "virtualenv", "v":
		c.name = "venv"
	}
	c.operands = c.flags.take(options(c.name).Split(args))
	return c, true
}

// take records the options and returns the operands.
func (v values) take(parsed command.Parsed) []command.Word {
	for _, option := range parsed.Options {
		name := settingName(option.Name)
		if option.Value == (command.Word{}) {
			option.Value.Text = "true"
		}
		v[name] = append(v[name], option.Value)
	}
	return parsed.Operands
}

// settingName returns the name that an option has among the settings.
func settingName(option string) string {
	for _, alias := range aliases {
		if alias.option == option {
			return alias.setting
		}
	}
	return strings.TrimLeft(option, "-")
}

var aliases = [...]struct{ option, setting string }{
	{"-c", "constraints"},
	{"--constraint", "constraints"},
	{"--override", "overrides"},
	{"-r", "requirements"},
	{"--requirement", "requirements"},
	{"-e", "editable"},
	{"-f", "find-links"},
	{"-h", "help"},
	{"-i", "index-url"},
	{"-n", "no-cache"},
	{"--no-cache-dir", "no-cache"},
	{"-p", "python"},
	{"-P", "upgrade-package"},
	{"-s", "script"},
	{"--gui-script", "script"},
	{"-t", "target"},
	{"-U", "upgrade"},
	{"-V", "version"},
	{"-w", "with"},
	{"--with-executables-from", "with"},
	{"--force-reinstall", "reinstall"},
	{"--no-workspace", "no-project"},
}
