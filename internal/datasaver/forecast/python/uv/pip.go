package uv

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// pipInstall sizes uv pip install and uv pip sync.
func (c *client) pipInstall(ctx context.Context) error {
	target, err := c.pipTarget(ctx)
	if err != nil {
		return err
	}
	r := c.request(target)
	sources := c.flags["requirements"]
	if c.name == "pip sync" {
		sources, r.NoDeps = c.operands, true
	} else {
		r.Requirements = append(c.parse(c.operands, pep.ParseArgument), c.parse(c.flags["editable"], pep.ParseEditable)...)
	}

	file := pep.RequirementsFile{Formats: r.Formats}
	locked := false
	for _, word := range sources {
		switch name := filepath.Base(word.Text); {
		case strings.HasPrefix(name, "pylock.") && strings.HasSuffix(name, ".toml"):
			locked, err = true, c.installLock(ctx, r, word)
		case name == "pyproject.toml":
			err = c.requireProject(&r, word, true, "")
		default:
			c.readInto(ctx, &file, word)
		}
		if err != nil {
			return err
		}
	}
	if locked {
		return nil
	}
	if err := c.requireGroups(&r); err != nil {
		return err
	}
	c.adopt(file)
	r.Requirements, r.Formats = append(r.Requirements, file.Requirements...), file.Formats
	r.Constraints = append(r.Constraints, file.Constraints...)
	c.constrain(ctx, &r)
	for _, requirement := range r.Requirements {
		// A folder without a readable pyproject.toml has no sources to follow.
		if w, err := c.workspaceAt(requirement.Path); err == nil {
			c.applySources(&r, w, w.current, choice{extras: requirement.Extras})
		}
	}
	c.install(ctx, r)
	if !slices.ContainsFunc(r.Requirements, func(r pep.Requirement) bool { return r.Path == "" }) {
		c.total.DropIfEmpty()
	}
	return nil
}

// installLock sizes a pylock.toml.
func (c *client) installLock(ctx context.Context, r resolve.Request, word command.Word) error {
	_, data, err := c.readNamed(ctx, word)
	if err != nil {
		return err
	}
	lock, err := pep.ParseLock(data)
	if err != nil {
		return err
	}
	groups := slices.Concat(lock.DefaultGroups, c.settings.names("group"))
	c.total.Add(r.SizeLocked(ctx, c.Session, lock.Select(r.Target.Environment(), c.settings.names("extra"), groups)))
	return nil
}

// requireGroups adds the groups of --group, each written as NAME or PATH:NAME.
func (c *client) requireGroups(r *resolve.Request) error {
	for _, word := range c.settings.all("group") {
		group := word.Text
		if word.Text = filepath.Join(c.projectDir(), "pyproject.toml"); strings.Contains(group, ":") {
			colon := strings.LastIndex(group, ":")
			word.Text, group = group[:colon], group[colon+1:]
		}
		if err := c.requireProject(r, word, false, pep.Normalize(group)); err != nil {
			return err
		}
	}
	return nil
}

// requireProject adds a pyproject.toml's dependencies, or else one of its groups.
func (c *client) requireProject(r *resolve.Request, file command.Word, dependencies bool, group string) error {
	path, err := c.Abs(file)
	if err != nil {
		return err
	}
	w, err := c.workspaceAt(filepath.Dir(path))
	if err != nil {
		return err
	}
	chosen := choice{groups: []string{group}, groupsOnly: true}
	if dependencies {
		chosen = choice{extras: c.chooseExtras(w.current)}
	}
	_, err = c.require(r, w, w.current, chosen)
	return err
}
