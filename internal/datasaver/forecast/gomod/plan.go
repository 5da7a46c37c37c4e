package gomod

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

// A plan gathers the modules that one request needs.
type plan struct {
	*graph
	request  *request
	settings settings
	flags    flags

	// needed holds true for a module that is certainly used, false for one that may be.
	needed    map[module.Version]bool
	certainty forecast.Certainty
	notes     []string
	failures  []string
}

func (p *plan) doubt(certainty forecast.Certainty, note string) {
	p.certainty = p.certainty.And(certainty)
	if !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (p *plan) fail(m module.Version, err error) {
	if !errors.Is(err, errNoTransfer) {
		p.failures = append(p.failures, fmt.Sprintf("%s: %v", m.Path, err))
	}
}

func (p *plan) need(versions ...module.Version) {
	for _, m := range versions {
		p.needed[m] = true
	}
}

// patterns returns the operands that may be looked up, or else the defaults.
func (p *plan) patterns(defaults ...string) []string {
	if len(p.request.operands) == 0 {
		return defaults
	}
	var patterns []string
	for _, word := range p.request.operands {
		if isOpaque(word) {
			p.failures = append(p.failures, "a package's name is known only when the command runs, or is not valid")
		} else {
			patterns = append(patterns, word.Text)
		}
	}
	return patterns
}

func isOpaque(word command.Word) bool { return word.Unknown || word.Inherited || isAddress(word.Text) }

func (p *plan) make(ctx context.Context) {
	p.raise(p.require...)
	switch p.request.action {
	case compile, tool:
		p.compile(ctx)
	case outside, get:
		p.get(ctx)
	case download:
		p.download(ctx)
	case tidy:
		p.tidy(ctx)
	}
}

func (p *plan) compile(ctx context.Context) {
	mode := p.flags["mod"].Text
	if mode == "vendor" || mode == "" && exists(filepath.Join(p.root, "vendor", "modules.txt")) {
		return
	}
	if p.unpruned {
		p.expand(ctx, p.require, true, p.fail)
	}
	if mode != "mod" && !slices.ContainsFunc(p.buildList(), p.isMissing) {
		return
	}
	if slices.ContainsFunc(p.request.operands, isOpaque) || p.flags["tags"].Unknown ||
		slices.ContainsFunc(platformVariables[:], func(name string) bool { return p.request.env[name].Unknown }) {
		p.allowAll() // whichever files are meant, they need no more
		return
	}
	patterns := p.patterns(".")
	if p.request.action == tool {
		patterns = slices.DeleteFunc(slices.Clone(p.tools), func(tool string) bool {
			prefix, _, _ := module.SplitPathVersion(tool)
			return tool != patterns[0] && path.Base(prefix) != patterns[0]
		})
	}
	w := p.walk(ctx, patterns)
	if mode == "mod" && p.add(ctx, w.unprovided, "latest") {
		w = p.walk(ctx, patterns)
	}
	p.needUsed(ctx, w)
}

func (p *plan) get(ctx context.Context) {
	var patterns []string
	for _, operand := range p.patterns(".") {
		pattern, query, versioned := strings.Cut(operand, "@")
		switch {
		case pattern == "go" || pattern == "toolchain":
			p.getToolchain(query)
			continue
		case isLocal(pattern) || !strings.Contains(pattern, ".") || p.owns(pattern):
		case versioned:
			p.add(ctx, []string{pattern}, query)
		default:
			p.add(ctx, []string{pattern}, "upgrade")
		}
		patterns = append(patterns, pattern)
	}
	if p.unpruned {
		p.expand(ctx, p.require, true, p.fail)
	}
	w := p.walk(ctx, patterns)
	if len(p.failures) == 0 && p.add(ctx, w.unprovided, "latest") {
		w = p.walk(ctx, patterns)
	}
	p.needUsed(ctx, w)
	if p.flags.has("u") && p.request.action == get {
		p.upgrade(ctx)
		p.needUsed(ctx, p.walk(ctx, patterns))
	}
}

func (p *plan) getToolchain(query string) {
	if query = strings.TrimPrefix(query, "go"); modfile.GoVersionRE.MatchString(query) {
		p.toolchains = append(p.toolchains, "go"+query)
	} else {
		p.failures = append(p.failures, "the newest toolchain was not looked up")
	}
}

// add selects the modules that hold some packages, and reports whether there were any.
func (p *plan) add(ctx context.Context, packages []string, query string) bool {
	found, errs := forecast.InParallel(packages, func(pkg string) ([]module.Version, error) { return p.providers(ctx, pkg, query) })
	var roots []module.Version
	for i, pkg := range packages {
		if errs[i] != nil {
			p.fail(module.Version{Path: pkg}, errs[i])
			continue
		}
		p.need(found[i]...)
		roots = append(roots, found[i][0])
		p.selected[found[i][0].Path] = found[i][0].Version // which may be a downgrade
	}
	p.addRoots(ctx, roots)
	return len(roots) > 0
}

func (p *plan) addRoots(ctx context.Context, roots []module.Version) {
	p.expand(ctx, roots, p.unpruned, p.fail)
	for _, m := range roots {
		if file, err := p.goMod(ctx, m); err == nil {
			p.toolchains = append(p.toolchains, toolchainsOf(file.Go, nil)...)
		}
	}
}

// upgrade moves every needed module to its newest version, as `go get -u` does.
func (p *plan) upgrade(ctx context.Context) {
	query := "upgrade"
	if p.flags["u"].Text == "patch" {
		query = "patch"
	}
	old := slices.DeleteFunc(p.buildList(), func(m module.Version) bool {
		_, needed := p.needed[m]
		return !needed || p.actual(m) != m
	})
	versions, errs := forecast.InParallel(old, func(m module.Version) (string, error) { return p.query(ctx, m.Path, query) })
	var roots []module.Version
	for i, m := range old {
		if errs[i] != nil {
			p.fail(m, errs[i])
		} else {
			roots = append(roots, module.Version{Path: m.Path, Version: versions[i]})
		}
	}
	p.addRoots(ctx, roots)
}

func (p *plan) download(ctx context.Context) {
	patterns := p.patterns()
	whole := p.unpruned || p.workspace && p.request.verb == "mod download" || slices.Contains(patterns, "all")
	if whole {
		p.expand(ctx, p.require, p.unpruned, p.fail)
	}
	if len(p.request.operands) == 0 || slices.Contains(patterns, "all") {
		if p.unpruned && p.request.verb != "mod download" {
			p.allowAll() // vendoring takes only what is imported
		} else {
			p.need(p.buildList()...)
		}
		return
	}
	for _, pattern := range patterns {
		path, query, versioned := strings.Cut(pattern, "@")
		m, err := p.current(path), error(nil)
		if versioned {
			m.Version, err = p.query(ctx, path, query)
		} else if m.Version == "" {
			err = errors.New("go.mod does not list it")
		}
		if err != nil {
			p.fail(m, err)
		} else {
			p.need(m)
		}
	}
}

// tidy also fetches what the tests of dependencies import. Only go.sum tells what that is.
func (p *plan) tidy(ctx context.Context) {
	listed := maps.Clone(p.selected)
	p.raise(slices.DeleteFunc(p.summed(p.source.session), func(m module.Version) bool { return listed[m.Path] != "" })...)
	p.need(p.buildList()...)
	if p.add(ctx, p.walk(ctx, []string{"all"}).unprovided, "latest") {
		p.needUsed(ctx, p.walk(ctx, []string{"all"}))
	}
	if slices.ContainsFunc(p.buildList(), p.isMissing) {
		p.doubt(forecast.Estimate, "what the tests of dependencies need was taken from go.sum")
	}
}

func (p *plan) walk(ctx context.Context, patterns []string) *walk {
	r := p.request
	w := newWalk(p.graph, buildContext(p.settings, p.flags["tags"].Text, r.action == tidy || r.action == get))
	tests := r.verb == "test" || r.verb == "vet" || r.verb == "fix" || p.flags.has("t") || p.flags.has("test")
	for _, pattern := range patterns {
		w.pattern(ctx, r.dir, pattern, tests)
	}
	return w
}

// needUsed adds the modules that a walk met, and what those that it could not read require.
func (p *plan) needUsed(ctx context.Context, w *walk) {
	if w.incomplete || ctx.Err() != nil {
		p.allowAll()
	}
	var wave []module.Version
	seen := map[module.Version]bool{}
	for m, read := range w.used {
		p.need(m)
		if !read {
			seen[m], wave = true, append(wave, m)
		}
	}
	for len(wave) > 0 {
		files, errs := forecast.InParallel(wave, func(m module.Version) (*modfile.File, error) { return p.goMod(ctx, m) })
		wave = nil
		for i, file := range files {
			if errs[i] != nil || file.Go == nil {
				// A module from before go.mod does not say what it needs.
				p.allow(p.require...)
				continue
			}
			for _, r := range requirements(file) {
				if m := p.current(r.Path); m.Version != "" && !seen[m] {
					seen[m], wave = true, append(wave, m)
				}
			}
		}
		p.allow(wave...)
	}
}

// allow adds modules that may be needed, at their selected versions.
func (p *plan) allow(versions ...module.Version) {
	for _, m := range versions {
		if m = p.current(m.Path); m.Version != "" && !p.needed[m] {
			p.needed[m] = false
		}
	}
}

func (p *plan) allowAll() { p.allow(p.buildList()...) }
