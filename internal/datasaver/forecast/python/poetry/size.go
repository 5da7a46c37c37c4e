package poetry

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
	"satchel/internal/datasaver/forecast/python/resolve"
)

// A client is one run of Poetry that is being sized.
type client struct {
	frontend.Process
	subcommand string
	args       command.Parsed

	project                 *project
	lock                    lockFile
	localConfig, userConfig frontend.Table
	total                   frontend.Total
}

func (c *client) size(ctx context.Context) (forecast.Size, error) {
	if err := c.readProject(); err != nil {
		return forecast.Size{}, err
	}
	c.configure()
	r := resolve.Request{Target: c.target(ctx), Client: "poetry"}
	if !c.args.Has("--no-cache") {
		r.Cached = c.cached
	}
	groups, extras := c.chosen()
	locked := c.lock.selected(r.Target.Environment(), groups, extras)
	r.Preferred = pins(append(slices.Clone(c.lock.Packages), locked...))
	declared := reading{project: c.project, target: r.Target, extras: extras, pins: r.Preferred, sources: map[string]string{}}
	if err := declared.read(groups); err != nil {
		return forecast.Size{}, err
	}
	if c.subcommand == "add" {
		c.add(&declared, r.Preferred)
	}
	var err error
	if r.Indexes, err = c.project.indexes(declared.sources); err != nil {
		return forecast.Size{}, err
	}
	if c.subcommand != "add" && c.subcommand != "update" && covers(locked, declared.requirements) {
		requireLocked(&r, locked)
	} else {
		r.Requirements, r.Upgrade = declared.requirements, c.upgraded(r)
	}
	c.total.Add(r.Size(ctx, c.Session))
	return c.total.Size(), nil
}

func (c *client) readProject() error {
	for _, names := range [][]string{{"-C", "--directory"}, {"-P", "--project"}} {
		if word, ok := c.args.Value(names...); ok {
			c.Dir, _ = c.Abs(word) // empty if it cannot be known
		}
	}
	dir, ok := c.Nearest(c.Dir, "pyproject.toml")
	if !ok || dir != c.Dir && !c.Exists(c.Dir) {
		err := errors.New("the project's pyproject.toml is not there yet, or not on this machine")
		if c.subcommand != "add" {
			return err
		}
		// What is named can still be sized, as after a poetry new or poetry init.
		if c.project = (&project{dir: c.Dir}); c.Session.Remote() {
			c.total.Omit(err)
		}
		return nil
	}
	data, err := c.ReadFile(filepath.Join(dir, "pyproject.toml"))
	if err != nil {
		return err
	}
	if c.project, err = parseProject(dir, data); err != nil {
		return err
	}
	if path := filepath.Join(dir, "poetry.lock"); c.Exists(path) {
		if data, err = c.ReadFile(path); err == nil {
			c.lock, err = parseLock(data)
		}
	}
	return err
}

// chosen returns the groups and extras to install.
func (c *client) chosen() (groups, extras []string) {
	all, groups := c.project.groups()
	groups = append(groups, c.names("--with")...)
	without := c.names("--without")
	if c.args.Has("--no-dev") {
		without = append(without, "dev")
	}
	groups = slices.DeleteFunc(groups, func(name string) bool { return slices.Contains(without, name) })
	switch {
	case c.args.Has("--only"):
		groups = c.names("--only")
	case c.args.Has("--all-groups"):
		groups = all
	}
	if c.args.Has("--all-extras") {
		extras = c.project.extras()
	} else if c.subcommand != "add" {
		extras = c.names("-E", "--extras")
	}
	return groups, extras
}

// names returns the names in an option's lists, normalised.
func (c *client) names(options ...string) []string {
	var names []string
	for _, word := range c.args.Values(options...) {
		if word.Unknown {
			c.total.Omit(frontend.NotKnown(word))
		}
		for name := range strings.FieldsSeq(strings.ReplaceAll(word.Text, ",", " ")) {
			names = append(names, pep.Normalize(name))
		}
	}
	return names
}

// add puts the operands in place of what the project required of the same packages, and frees their pins.
func (c *client) add(declared *reading, preferred map[string]pep.Version) {
	for _, word := range c.args.Operands {
		r, err := parseAddition(word.Text, c.Dir)
		if word.Unknown || word.Inherited && r.Path == "" {
			err = frontend.NotKnown(word)
		}
		if err != nil {
			c.total.Omit(err)
			continue
		}
		r.Extras = append(r.Extras, c.names("-E", "--extras")...)
		if source, ok := c.args.Value("--source"); ok {
			declared.sources[r.Name] = source.String()
		}
		same := func(old pep.Requirement) bool { return old.Name == r.Name }
		if word.Text == r.Name && slices.ContainsFunc(declared.requirements, same) {
			continue // Poetry leaves it as it is
		}
		declared.requirements = append(slices.DeleteFunc(declared.requirements, same), r)
		delete(preferred, r.Name)
	}
}

// parseAddition reads a requirement, a path or URL, or Poetry's "name[extra]@^1.2" and "name=1.2".
func parseAddition(text, dir string) (pep.Requirement, error) {
	if at := strings.IndexAny(text, "@^~=<>! "); at > 0 && !strings.ContainsAny(text, `/\;`) {
		r, err := pep.ParseRequirement(text[:at])
		bounds := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text[at:]), "@"), "latest")
		if versions, bad := parseConstraint(bounds); err == nil && bad == nil {
			r.Specifiers = versions.around(pep.Version{})
			return r, nil
		}
	}
	r, err := pep.ParseArgument(text, dir)
	if err != nil {
		return r, fmt.Errorf("%s is not a requirement", frontend.Show(command.Word{Text: text}))
	}
	return r, nil
}

// upgraded returns the packages that move to their newest version. Only the
// lock holds one back: being installed does not.
func (c *client) upgraded(r resolve.Request) resolve.Selection {
	var moved resolve.Selection
	if c.subcommand == "update" {
		moved.All = len(c.args.Operands) == 0
		for _, word := range c.args.Operands {
			moved.All = moved.All || word.Unknown
			moved.Names = append(moved.Names, pep.Normalize(word.Text))
		}
	}
	for name := range r.Target.Installed {
		if _, locked := r.Preferred[name]; !locked {
			moved.Names = append(moved.Names, name)
		}
	}
	return moved
}

// indexes returns where Poetry looks for packages, given the sources that some of them name.
func (p *project) indexes(sources map[string]string) (resolve.Indexes, error) {
	urls := map[string]string{"pypi": resolve.DefaultIndex()}
	var primary, supplemental []string
	namesDefault := false
	for _, source := range p.poetry.Tables("source") {
		name := strings.ToLower(source.Text("name"))
		if name == "pypi" {
			namesDefault = true
		} else {
			urls[name] = source.Text("url")
		}
		switch priority := source.Text("priority"); {
		case priority == "explicit":
		case priority == "supplemental", priority == "secondary", source.Text("secondary") == "true":
			supplemental = append(supplemental, urls[name])
		default:
			primary = append(primary, urls[name])
		}
	}
	if len(primary) == 0 && !namesDefault {
		primary = []string{urls["pypi"]}
	}
	x := resolve.Indexes{URLs: append(primary, supplemental...), FirstMatch: len(supplemental) > 0, Pinned: map[string]string{}}
	if !x.FirstMatch {
		slices.Reverse(x.URLs) // where indexes are merged, the last wins a tie
	}
	for name, source := range sources {
		if x.Pinned[name] = urls[strings.ToLower(source)]; x.Pinned[name] == "" {
			return x, fmt.Errorf("pyproject.toml has no source %q yet", source)
		}
	}
	return x, nil
}
