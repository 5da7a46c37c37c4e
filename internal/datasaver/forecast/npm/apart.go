package npm

import (
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/forecast/npm/semver"
)

// errPresent means that the program to run needs no installing.
var errPresent = errors.New("the program is already installed")

func (p *plan) planGlobal() error {
	if len(p.packages) == 0 {
		return errors.New("the global packages to update are not listed")
	}
	p.action = install
	dir := ""
	if p.client == npm && !p.session.Remote() {
		dir, _ = p.globalFolders()
	}
	p.installApart(dir)
	return nil
}

// installApart plans for the named packages alone, in a folder of the client's.
func (p *plan) installApart(dir string) {
	p.project, p.Selected = emptyProject(dir), []string{"."}
	p.Lock = scanInstalled(p.session, dir, ".")
	p.request(p.project.members["."])
}

// planRun follows npm-exec(1), which looks in the project, among the global
// programs and then in its own cache. pnpm and Yarn always install afresh.
func (p *plan) planRun() error {
	if (p.client == npm || p.client == bun) && !p.session.Remote() {
		if p.hasProgram() || !slices.ContainsFunc(p.packages, p.isMissing) {
			return errPresent
		}
	}
	dir := ""
	if p.client == npm && !p.session.Remote() {
		dir = within(p.npmCache(), "_npx", npxKey(p.packages))
	}
	p.installApart(dir)
	return nil
}

// hasProgram reports whether the command names a program that is already there.
func (p *plan) hasProgram() bool {
	name := p.packages[0]
	if name.Unknown || p.options.Has("--package") || !graph.ValidName(name.Text) {
		return false
	}
	if _, bin := p.globalFolders(); exists(within(bin, name.Text)) {
		return true
	}
	start := within(p.project.dir, p.project.current)
	return slices.ContainsFunc(ancestors(start), func(dir string) bool {
		return exists(within(dir, "node_modules", ".bin", name.Text))
	})
}

// isMissing reports whether the project lacks a package. A tag is always looked up.
func (p *plan) isMissing(arg command.Word) bool {
	name, text := graph.ParseArgument(arg.Text)
	if arg.Unknown || name == "" {
		return true
	}
	spec := graph.ParseSpec(name, text)
	_, isRange := semver.ParseRange(spec.Selector)
	found := readInstalled(p.session, within(p.project.dir, "node_modules", name))
	return !isRange || found == nil || !spec.Accepts(found)
}

// npxKey returns the name of the folder where npx keeps a set of packages.
func npxKey(packages []command.Word) string {
	var specs []string
	for _, arg := range packages {
		specs = append(specs, arg.Text)
	}
	slices.Sort(specs)
	sum := sha512.Sum512([]byte(strings.Join(specs, "\n")))
	return hex.EncodeToString(sum[:8])
}
