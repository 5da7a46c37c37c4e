// Package npm sizes what npm, pnpm, Yarn and Bun download from a registry of
// JavaScript packages.
//
// It completes the project's lock as the client would, subtracts the packages
// that the client already holds, and asks for the length of each other tarball.
// It runs no client, and never reads a credential into a request.
package npm

import (
	"cmp"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem knows npm, npx, pnpm, Yarn and Bun.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

// A client is a package manager.
type client string

const (
	npm   client = "npm"
	pnpm  client = "pnpm"
	yarn  client = "yarn"
	berry client = "berry" // Yarn 2 and later, told from Yarn 1 by the project's files
	bun   client = "bun"
)

// An action is what a subcommand does.
type action uint8

const (
	nothing   action = iota
	install          // the project's packages, and any that are named
	reinstall        // the project's packages, into an emptied node_modules
	update           // newer versions of the named packages, or of all
	repair           // newer versions of the packages that an audit names
	run              // a package's program, from a folder outside the project
	create           // run, for a package that sets up a project
)

// A request is a command that may download, with its options under npm's names.
type request struct {
	command.Invocation
	client   client
	action   action
	options  command.Parsed
	packages []command.Word
}

func recognize(inv command.Invocation) []forecast.Download {
	r := parse(inv)
	if r == nil || r.fetchesNothing() {
		return nil
	}
	download := forecast.Download{Ecosystem: forecast.NPM, Kind: inv.Program, Target: r.target()}
	if r.action == repair {
		download.Note = "the updates depend on the registry's audit"
	} else {
		download.Size = r.size
	}
	return []forecast.Download{download}
}

func (r *request) fetchesNothing() bool {
	if slices.ContainsFunc([]string{"--help", "--version", "--offline", "--package-lock-only", "--no-install"}, r.flag) {
		return true
	}
	if r.runs() {
		declined := r.options.Has("--yes") && !r.flag("--yes")
		return declined || !slices.ContainsFunc(r.packages, isRemote)
	}
	return r.flag("--dry-run") || r.action == install &&
		(r.global() || len(r.packages) > 0) && !slices.ContainsFunc(r.packages, isRemote)
}

func isRemote(arg command.Word) bool {
	origin := graph.ParseSpec(graph.ParseArgument(arg.Text)).Origin
	return arg.Unknown || origin != graph.File && origin != graph.Local
}

func (r *request) runs() bool { return r.action == run || r.action == create }

func (r *request) global() bool {
	location, _ := r.options.Value("--location")
	return (r.flag("--global") || location.Text == "global") && !r.runs()
}

// flag reports whether a switch is on.
func (r *request) flag(name string) bool {
	value, ok := r.options.Value(name)
	return ok && value.Text != "false"
}

func (r *request) target() string {
	shown := make([]string, len(r.packages))
	for i, arg := range r.packages {
		shown[i] = show(arg.String())
	}
	return cmp.Or(strings.Join(shown, " "), "the project's packages")
}

// show returns a package argument without the secrets that its address may hold.
func show(arg string) string {
	name, spec := graph.ParseArgument(arg)
	switch {
	case graph.ParseSpec(name, spec).Origin == graph.Registry:
		return arg
	case name == "":
		return lookup.Redact(spec)
	default:
		return name + "@" + lookup.Redact(spec)
	}
}
