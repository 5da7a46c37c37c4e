package npm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/lookup"
)

// A plan is a request, set against the files of the machine.
type plan struct {
	*settings
	graph.Problem
	// project is where the packages go: for a global install or a program that is
	// run, a folder of the client's.
	project  *project
	lockName string
	// doubts make the size an estimate; gaps, a lower bound.
	doubts []string
	gaps   []error
}

func newPlan(r request, session *lookup.Session) (*plan, error) {
	here, err := r.findProject(session)
	if err != nil {
		return nil, err
	}
	if r.client == yarn && !r.global() && here.usesBerry(session) {
		r.client = berry
	}
	p := &plan{project: here}
	if p.settings, err = loadSettings(&r, session, here.dir); err != nil {
		return nil, err
	}
	switch {
	case r.runs():
		err = p.planRun()
	case r.global():
		err = p.planGlobal()
	default:
		err = p.planProject()
	}
	if err != nil {
		return nil, err
	}
	p.Projects = p.project.members
	p.followClient()
	return p, nil
}

func (r *request) findProject(session *lookup.Session) (*project, error) {
	dir := r.Dir
	prefix, moved := r.options.Value("--prefix")
	if moved {
		dir, _ = r.Resolve(prefix.Text)
	}
	if session.Remote() || prefix.Unknown || r.global() && r.client == npm {
		dir = ""
	}
	return findProject(session, r.client, dir, !moved || r.client != npm)
}

// followClient sets what differs among the clients.
func (p *plan) followClient() {
	p.Omit, p.Platform = p.omitted(), p.platform()
	switch p.client {
	case npm:
		if p.global() {
			p.Layout = graph.Shallow
		}
	case pnpm:
		p.Layout = graph.Preferring
	case yarn:
		// Yarn 1 fetches all that it resolves before it decides what to install.
		p.Layout, p.Omit, p.Platform = graph.Independent, 0, graph.Platform{}
	case berry:
		p.Layout = graph.Independent
	case bun:
		p.Platform.Libc = "" // Bun fetches the builds for every C library
	}
	if p.Layout == graph.Independent || p.text("legacy-peer-deps") == "true" || p.text("auto-install-peers") == "false" {
		p.Ignore = graph.Peer | graph.OptionalPeer
	}
}

// omitted returns the kinds of dependency that are not installed; see "omit" in npm's config(7).
func (p *plan) omitted() graph.Kind {
	omit := p.kinds("omit")
	production := p.text("production") == "true" || strings.HasPrefix(p.text("only"), "prod")
	if production || omit == 0 && p.client == npm && p.text("node-env") == "production" {
		omit |= graph.Dev
	}
	if omit &^= p.kinds("include"); omit&(graph.Optional|graph.Peer) != 0 {
		omit |= graph.OptionalPeer
	}
	return omit
}

func (p *plan) kinds(key string) graph.Kind {
	names := strings.Fields(p.text(key))
	for _, value := range p.options.Values("--" + key) {
		names = append(names, value.Text)
	}
	var kinds graph.Kind
	for name, kind := range map[string]graph.Kind{"dev": graph.Dev, "optional": graph.Optional, "peer": graph.Peer} {
		if slices.Contains(names, name) {
			kinds |= kind
		}
	}
	return kinds
}

func (p *plan) planProject() error {
	if !p.project.found {
		switch adds := len(p.packages) > 0 && p.action == install; {
		case !adds && p.session.Remote():
			return errors.New("the project's files are on another machine or in a container")
		case !adds:
			return errors.New("there is no package.json to read yet")
		case p.project.dir == "":
			p.doubts = append(p.doubts, "the project's own packages could not be read and are left out")
		}
	}
	targets, err := p.selectMembers()
	if err != nil {
		return err
	}
	p.Overrides = p.project.overrides(p.client)
	if p.action == update && len(p.packages) == 0 {
		p.updateAll()
		return nil
	}
	p.readLock()
	for _, folder := range targets {
		p.request(p.project.members[folder])
	}
	return nil
}

// selectMembers sets the members to install and returns those that the named packages are for.
func (p *plan) selectMembers() ([]string, error) {
	var chosen []string
	for _, selector := range p.options.Values("--workspace") {
		folders := p.project.named(selector.Text)
		if selector.Unknown || len(folders) == 0 && p.project.found {
			return nil, fmt.Errorf("the workspace %s was not found", selector)
		}
		chosen = append(chosen, folders...)
	}
	all := p.project.folders()
	if p.flag("--workspaces") {
		chosen = slices.DeleteFunc(p.project.folders(), func(folder string) bool { return folder == "." })
	}
	onlyCurrent := p.client == npm && p.project.current != "." || p.client == pnpm && len(p.packages) > 0
	switch {
	case len(chosen) == 0 && !onlyCurrent:
		p.Selected = all
	case len(chosen) == 0:
		p.Selected = []string{p.project.current}
	case p.client == yarn || p.client == berry && len(p.packages) > 0:
		p.Selected = all
	case p.flag("--include-workspace-root") || p.client == pnpm && len(p.packages) == 0:
		p.Selected = append([]string{"."}, chosen...)
	default:
		p.Selected = chosen
	}
	if len(chosen) == 0 {
		return []string{p.project.current}, nil
	}
	return chosen, nil
}

func (p *plan) readLock() {
	if p.text("package-lock") != "false" {
		var err error
		if p.Lock, p.lockName, err = p.project.lock(p.session, p.client); err != nil {
			p.doubts = append(p.doubts, err.Error())
		}
	}
	if p.lockName == "" && p.client == npm {
		p.Lock = scanInstalled(p.session, p.project.dir, p.project.folders()...)
	}
}

// updateAll leaves the lock unread, so that every range is resolved anew.
func (p *plan) updateAll() {
	if !p.flag("--latest") {
		return
	}
	for _, member := range p.project.members {
		for i, dep := range member.Dependencies {
			if spec := graph.ParseSpec(dep.Name, dep.Spec); spec.Origin == graph.Registry && spec.Name == dep.Name {
				member.Dependencies[i].Spec = "latest"
			}
		}
	}
}

// request makes the named packages dependencies of a member.
func (p *plan) request(member *graph.Package) {
	for _, arg := range p.packages {
		if hidden(arg) {
			p.gaps = append(p.gaps, &packageError{show(arg.String()), errHidden})
			continue
		}
		name, spec := graph.ParseArgument(arg.Text)
		dep, declared := member.Dependency(name)
		toLatest := p.flag("--latest") || p.client == berry || p.client == yarn && p.action == install
		switch {
		case p.action == update && !declared && spec == "":
			p.Update = append(p.Update, name)
			continue
		case spec == "" && (toLatest || p.client != npm && !declared):
			spec = "latest"
		case spec == "":
			spec = dep.Spec
		}
		member.Declare(graph.Dependency{
			Name: cmp.Or(name, show(spec)), Spec: spec, Kind: cmp.Or(dep.Kind&^graph.OptionalPeer, graph.Prod), Requested: true,
		})
	}
}

var errHidden = errors.New("it comes from a variable or a substitution, so it was not looked up")
