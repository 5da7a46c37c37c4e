package uv

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// tool sizes uvx, uv tool run and uv tool install.
func (c *client) tool(ctx context.Context) error {
	word, ok := c.options().word("from")
	if !ok {
		word = c.operands[0]
	}
	var requirements []pep.Requirement
	var latest bool
	if version, isPython := pythonTool(word.Text); isPython && version != "" {
		c.flags["python"] = frontend.Words(version)
	} else if !isPython {
		word.Text, latest = frontend.ToolRequirement(word.Text)
		requirements = c.parse([]command.Word{word}, pep.ParseArgument)
	}
	var existing string
	if len(requirements) > 0 && requirements[0].Name != "" && !c.settings.on("isolated") {
		existing = filepath.Join(c.toolsDir(), requirements[0].Name)
	}
	requirements = append(requirements, c.withRequirements(ctx)...)

	target, err := c.environment(ctx, existing, c.globalPython())
	if err != nil {
		return err
	}
	// uvx uses an installed tool only as it is; uv tool install brings it up to date.
	if c.name == "tool run" && (latest || slices.ContainsFunc(requirements, lacks(target))) {
		target.Installed = nil
	}
	r := c.request(target)
	r.Requirements = requirements
	r.Upgrade.All = r.Upgrade.All || latest
	c.constrain(ctx, &r)
	c.install(ctx, r)
	if c.name == "tool run" {
		c.total.DropIfEmpty()
	}
	return nil
}

// pythonTool reports whether a tool is Python itself, as in uvx python@3.12.
func pythonTool(text string) (version string, ok bool) {
	version, ok = strings.CutPrefix(text, "python")
	version = strings.TrimPrefix(version, "@")
	return version, ok && strings.Trim(version, "0123456789.") == ""
}

func (c *client) toolsDir() string { return c.dataDir("UV_TOOL_DIR", "tools") }

// upgradeTools sizes uv tool upgrade, which keeps to what each tool was installed with.
func (c *client) upgradeTools(ctx context.Context) error {
	tools := c.parse(c.operands, pep.ParseArgument)
	if c.flags.has("all") {
		if c.Session.Remote() {
			return errElsewhere
		}
		for _, receipt := range c.Glob(c.toolsDir(), "*/uv-receipt.toml") {
			tools = append(tools, pep.Requirement{Name: filepath.Base(filepath.Dir(receipt))})
		}
	}
	for _, tool := range tools {
		if err := c.upgradeTool(ctx, tool); err != nil {
			c.total.Omit(err)
		}
	}
	return nil
}

func (c *client) upgradeTool(ctx context.Context, tool pep.Requirement) error {
	dir := filepath.Join(c.toolsDir(), tool.Name)
	var receipt frontend.Table
	if err := c.ReadTOML(filepath.Join(dir, "uv-receipt.toml"), &receipt); err != nil {
		return err
	}
	defer func(before settings) { c.settings = before }(c.settings)
	c.overrule(receipt.Table("tool", "options"), dir)

	target, err := c.environment(ctx, dir, c.globalPython())
	if err != nil {
		return err
	}
	r := c.request(target)
	r.Upgrade, r.Constraints = resolve.Selection{All: true}, append(r.Constraints, tool)
	for _, t := range receipt.Table("tool").Tables("requirements") {
		requirement := pep.Requirement{
			Name: t.Text("name"), Extras: t.Texts("extras"),
			URL: t.Text("url"), Path: t.Text("path") + t.Text("directory") + t.Text("editable"),
		}
		if repository := t.Text("git"); repository != "" {
			requirement.URL = "git+" + repository
		}
		requirement.Specifiers, _ = pep.ParseSpecifiers(t.Text("specifier")) // uv wrote it
		r.Requirements = append(r.Requirements, requirement)
	}
	c.install(ctx, r)
	return nil
}
