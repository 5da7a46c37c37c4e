// Package console is the data saver's commands for a person: the words that
// follow `satchel data` at a shell and /datasaver in a chat.
package console

import (
	"context"
	"io"
	"slices"
	"strings"

	"satchel/internal/datasaver"
	"satchel/internal/tool"
)

// A Verb is one command.
type Verb struct {
	Name, Args, Short string
	// setting is the name of the one that the verb shows or changes, if any.
	setting string
	run     func(c *Console, ctx context.Context, rest string) error
}

// Verbs returns the commands, the usual one first.
func Verbs() []Verb {
	return []Verb{
		{Name: "status", Short: "Show the budgets and what used the most today", run: (*Console).status},
		{Name: "check", Args: "COMMAND", Short: "Say how much a command would download, without running it", run: (*Console).check},
		{Name: "chart", Short: "Chart the last 30 days", run: (*Console).chart},
		{Name: "budget", Args: "[SIZE|off]", Short: "Set the daily budget: 300, 1.5GB", setting: "daily_budget_mb"},
		{Name: "monthly", Args: "[SIZE|off]", Short: "Set the monthly budget", setting: "monthly_budget_mb"},
		{Name: "cycle", Args: "[DAY]", Short: "Set the day on which the monthly budget starts again", setting: "billing_day"},
		{Name: "bundle", Args: "SIZE DAYS|off", Short: "Start a prepaid bundle now: 5GB 30", run: (*Console).bundle},
		{Name: "left", Args: "SIZE", Short: "Correct the bundle or the month to what the carrier says is left", run: (*Console).left},
		{Name: "ask", Args: "[SIZE]", Short: "Ask before any download above this size", setting: "ask_above_mb"},
		{Name: "mode", Args: "[ask|enforce|observe]", Short: "Ask about what is over budget, block it, or only meter", setting: "mode"},
		{Name: "lean", Args: "[PERCENT|off]", Short: "Trim web results when less than this is left", setting: "lean_below_pct"},
		{Name: "metered", Args: "[on|off]", Short: "Gate only while the system says that the connection is metered", setting: "metered_only"},
		{Name: "pause", Args: "[MINUTES]", Short: "Gate and charge nothing for 60 minutes, or for 90, 2h or 3d", run: (*Console).pause},
		{Name: "resume", Short: "End a pause", run: (*Console).resume},
		{Name: "allow", Args: "[ID]", Short: "Allow a download that was stopped, once; or list them", run: (*Console).allow},
	}
}

func find(name string) (Verb, bool) {
	verbs := Verbs()
	if i := slices.IndexFunc(verbs, func(v Verb) bool { return strings.EqualFold(v.Name, name) }); i >= 0 {
		return verbs[i], true
	}
	return Verb{}, false
}

// A Console runs commands for one user.
type Console struct {
	Saver *datasaver.Saver
	Out   io.Writer
	// Prefix is what the user types before a verb.
	Prefix string
	// Dir and Terminal say where a checked command would run; see [tool.Call].
	Dir, Terminal string
}

// Run carries out one line, which is a verb and its arguments. An empty line means status.
func (c *Console) Run(ctx context.Context, line string) error {
	name, rest := "status", strings.TrimSpace(line)
	if words := strings.Fields(rest); len(words) > 0 {
		name, rest = words[0], strings.TrimSpace(rest[len(words[0]):])
	}
	switch verb, known := find(name); {
	case strings.EqualFold(name, "help"):
		for _, v := range Verbs() {
			c.printf("%s: %s", strings.TrimSpace(c.Prefix+" "+v.Name+" "+v.Args), v.Short)
		}
		c.printf("At a shell there are also `satchel data export` and `satchel data run`.")
		return nil
	case !known:
		return tool.Problemf("%s has no command %q", c.Prefix, name).Fixf("see `%s help`", c.Prefix)
	case verb.Args == "" && rest != "":
		return tool.Problemf("%s takes nothing after it", verb.Name).Fixf("leave out %q", rest)
	case verb.setting != "":
		return c.set(verb.setting, rest)
	default:
		return verb.run(c, ctx, rest)
	}
}

// Loosens reports whether a verb with these arguments may let more through.
func Loosens(name, rest string, now datasaver.Settings) bool {
	switch verb, _ := find(name); {
	case verb.setting != "":
		return rest != "" && SettingLoosens(verb.setting, rest, now)
	case verb.Name == "pause":
		return true
	default:
		return rest != "" && slices.Contains([]string{"allow", "bundle", "left"}, verb.Name)
	}
}

// SettingLoosens reports whether a new value may let more through. One that
// cannot be read may, since it can be a variable.
func SettingLoosens(name, text string, now datasaver.Settings) bool {
	p, known := tool.ParamsOf[datasaver.Settings]().Find(name)
	if !known {
		return false
	}
	next, args := now, tool.Args{}
	tool.Set(args, p.Name, spelled(p.Name, text))
	_, err := tool.Params{p}.Bind(args, "", &next)
	return err != nil || next.Loosens(now.Settings)
}

// spelled returns a typed value as the settings take it.
func spelled(name, text string) string {
	switch {
	case strings.EqualFold(text, "default"):
		return ""
	case strings.EqualFold(text, "off") && name == "lean_below_pct":
		return "0"
	default:
		return text
	}
}
