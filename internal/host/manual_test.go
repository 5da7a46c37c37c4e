package host_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/testenv"
	"satchel/internal/tool"
)

func TestTheToolReferenceIsFresh(t *testing.T) {
	var page strings.Builder
	page.WriteString("<!-- Generated from the declarations by `SATCHEL_UPDATE=1 go test ./internal/host/...`; do not edit. -->\n" + `
# Tools and settings

Every host offers the same tools. At the shell, ` + "`satchel call TOOL JSON`" + ` runs any of them, and
` + "`satchel image`" + ` has a flag for each argument. [Images](images.md), [forecasts](data.md), [the budget](budget.md) and
[references](references.md) describe the results.

Arguments are read generously: ` + "`\"800\"`, `800.0` and `\"800px\"`" + ` all mean 800, names and choices match in
any case, and a null or empty value counts as absent. An unknown argument is ignored, with a note.
A refusal is ` + "`{\"error\": ..., \"how_to_fix\": ...}`" + `.
`)
	tools := host.Describe(ability.All()...)
	common := commonTo(slices.DeleteFunc(slices.Clone(tools), func(t *tool.Tool) bool { return !t.Destructive }))
	fmt.Fprintf(&page, "\n## Arguments that the image tools share\n\n`image_info` takes only the first two.\n%s", table("Argument", common))
	for _, t := range tools {
		own := slices.DeleteFunc(slices.Clone(t.Params), func(p tool.Param) bool { _, shared := common.Find(p.Name); return shared })
		fmt.Fprintf(&page, "\n## %s\n\n%s\n%s", t.Name, t.Description, table("Argument", own))
	}
	page.WriteString("\n## Settings\n\n`satchel config` shows them and `satchel config NAME VALUE` changes one, for every host. They are kept in\n" +
		"`settings.json` in `$SATCHEL_HOME`, or else in the folder `satchel` under `~/.config`,\n" +
		"`~/Library/Application Support` or `%AppData%`. The variable `SATCHEL_<NAME>` overrides one.\n" +
		"In the image settings KB, MB and GB are powers of 1000, and KiB, MiB and GiB of 1024.\n" +
		"In the budget's they are all powers of 1024.\n")
	page.WriteString(table("Setting", tool.ParamsOf[host.Settings]()))
	testenv.Golden(t, "docs/tools.md", []byte(page.String()))
}

func commonTo(tools []*tool.Tool) tool.Params {
	return slices.DeleteFunc(slices.Clone(tools[0].Params), func(p tool.Param) bool {
		return slices.ContainsFunc(tools, func(t *tool.Tool) bool { _, has := t.Params.Find(p.Name); return !has })
	})
}

func table(heading string, params tool.Params) string {
	if len(params) == 0 {
		return ""
	}
	rows := fmt.Sprintf("\n| %s | Value | Default | Meaning |\n|---|---|---|---|\n", heading)
	for _, p := range params {
		fallback := p.Default
		if p.Required {
			fallback = "required"
		}
		rows += fmt.Sprintf("| `%s` | %s | %s | %s |\n", p.Name, valuesOf(p), fallback, p.Help)
	}
	return rows
}

func valuesOf(p tool.Param) string {
	switch {
	case len(p.Enum) > 0:
		return strings.Join(p.Enum, ", ")
	case p.Type == tool.Array:
		return fmt.Sprintf("list of %ss", p.Item)
	case p.Clamp:
		return fmt.Sprintf("%s, clamped to %g–%g", p.Type, *p.Min, *p.Max)
	case p.Min != nil && p.Max != nil:
		return fmt.Sprintf("%s, %g–%g", p.Type, *p.Min, *p.Max)
	case p.Min != nil:
		return fmt.Sprintf("%s, from %g", p.Type, *p.Min)
	default:
		return string(p.Type)
	}
}
