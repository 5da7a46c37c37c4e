package npm

import (
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/npm/graph"
)

// parse returns what an invocation asks of a package manager, or nil.
func parse(inv command.Invocation) *request {
	r := &request{Invocation: inv}
	var rest []command.Word
	switch strings.TrimSuffix(inv.Program, ".cmd") {
	case "npm":
		r.client = npm
	case "pnpm":
		r.client = pnpm
	case "yarn", "yarnpkg":
		r.client = yarn
	case "bun":
		r.client = bun
	case "npx":
		r.client, r.action = npm, run
	case "pnpx":
		r.client, r.action = pnpm, run
	case "bunx":
		r.client, r.action = bun, run
	default:
		return nil
	}
	if r.action == run {
		rest = r.split(inv.Args, false)
	} else if rest = r.subcommand(inv.Args); r.action != nothing {
		// The options after a program's name are the program's, except under npm.
		rest = r.split(rest, !r.runs() || r.client == npm)
	}
	if r.action == nothing {
		return nil
	}
	r.choosePackages(rest)
	return r
}

// subcommand sets the action and returns the arguments that follow it.
func (r *request) subcommand(args []command.Word) []command.Word {
	rest := r.split(args, false)
	if len(rest) == 0 {
		if r.client == yarn {
			r.action = install
		}
		return nil
	}
	name, rest := rest[0].Text, rest[1:]
	if r.client == yarn && len(rest) > 0 {
		switch next := rest[0]; {
		case name == "global":
			r.set("--global", command.Word{})
			return r.subcommand(rest)
		case name == "workspace" && len(rest) > 1:
			r.set("--workspace", next)
			return r.subcommand(rest[1:])
		case name == "workspaces" && next.Text == "focus":
			r.action = install
			for _, workspace := range r.split(rest[1:], true) {
				r.set("--workspace", workspace)
			}
			return nil
		}
	}
	if r.client == npm && name == "audit" && len(rest) > 0 && rest[0].Text == "fix" {
		r.action = repair
		return rest[1:]
	}
	if r.client == yarn && name == "dlx" {
		r.client = berry
	}
	r.action = dialectOf(r.client).action(name)
	return rest
}

func (r *request) set(name string, value command.Word) {
	r.options.Options = append(r.options.Options, command.Option{Name: name, Value: value})
}

// split records the options among args and returns the operands.
func (r *request) split(args []command.Word, interspersed bool) []command.Word {
	d := dialectOf(r.client)
	syntax := command.Options{Valued: d.valued, Optional: d.switches, Interspersed: interspersed}
	shortPackage := r.runs() && (r.client != npm || !interspersed) // to npm itself, -p is --parseable
	if shortPackage {
		syntax.Valued += " -p"
	}
	parsed := syntax.Split(args)
	for _, option := range parsed.Options {
		if option.Name == "-p" && shortPackage {
			option.Name = "--package"
		}
		option = d.translate(option)
		r.set(option.Name, option.Value)
	}
	return parsed.Operands
}

func (r *request) choosePackages(operands []command.Word) {
	// npm lets a switch take "true" or "false" as the next word.
	operands = slices.DeleteFunc(slices.Clone(operands), func(w command.Word) bool {
		return w.Text == "true" || w.Text == "false" || w.Text == "" && !w.Unknown
	})
	switch {
	case r.action == run && r.options.Has("--package"):
		r.packages = r.options.Values("--package")
	case r.action == run:
		r.packages = operands[:min(1, len(operands))]
	case r.action == create && len(operands) > 0:
		r.packages = []command.Word{initializer(operands[0])}
	case r.action != reinstall:
		// "npm install ." installs the project.
		r.packages = slices.DeleteFunc(operands, func(w command.Word) bool { return w.Text == "." })
	}
}

// initializer returns the package that "npm create NAME" runs; see npm-init(1).
func initializer(arg command.Word) command.Word {
	name, spec := graph.SplitName(arg.Text)
	scope, base, hasSlash := strings.Cut(name, "/")
	switch {
	case arg.Unknown || !isRemote(arg):
		return arg
	case hasSlash && !strings.Contains(name, ":"):
		name = scope + "/create-" + base
	case strings.HasPrefix(name, "@"):
		name += "/create"
	case graph.ValidName(name):
		name = "create-" + name
	}
	arg.Text = strings.TrimSuffix(name+"@"+spec, "@")
	return arg
}
