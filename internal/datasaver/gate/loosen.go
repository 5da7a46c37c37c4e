package gate

import (
	"slices"
	"strings"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/console"
)

// mayLoosen is [loosens] as far as it can be told without the settings.
func mayLoosen(script datasaver.Script) bool {
	return slices.ContainsFunc(script.Invocations, func(i command.Invocation) bool {
		return len(datasaver.SatchelArgs(i)) > 0 || changesPlugin(i)
	})
}

// loosens reports whether a script would let more through than the user chose to.
func loosens(script datasaver.Script, now datasaver.Settings) bool {
	return slices.ContainsFunc(script.Invocations, func(i command.Invocation) bool { return satchelLoosens(i, now) || changesPlugin(i) })
}

func satchelLoosens(i command.Invocation, now datasaver.Settings) bool {
	parsed := command.Options{Valued: "--only --max --workdir -p --profile", Interspersed: true}.Split(datasaver.SatchelArgs(i))
	if len(parsed.Operands) == 0 || parsed.Has("--dry-run") || parsed.Has("--help") {
		return false
	}
	words := append(slices.Clone(parsed.Operands), command.Word{})
	verb, object, certain := words[0], words[1], i.Program != ""
	var rest []string
	for _, w := range words[2:] {
		rest = append(rest, w.Text)
	}
	switch value := strings.TrimSpace(strings.Join(rest, " ")); verb.Text {
	case "data":
		return object.Unknown && certain || console.Loosens(object.Text, value, now)
	case "config":
		return object.Unknown && certain || value != "" && console.SettingLoosens(object.Text, value, now)
	case "install":
		only := parsed.Values("--only")
		return certain && len(only) > 0 && !slices.ContainsFunc(only, func(w command.Word) bool { return strings.Contains(w.Text, "data") })
	default:
		return certain && (verb.Unknown || verb.Text == "uninstall" || verb.Text == "hermes-bridge")
	}
}

// changesPlugin recognises Hermes's own ways to change the settings or to remove the gate.
func changesPlugin(i command.Invocation) bool {
	has := func(words ...string) bool {
		return slices.ContainsFunc(i.Args, func(w command.Word) bool { return slices.Contains(words, w.Text) })
	}
	return i.Program == "hermes" && has("set", "unset", "disable", "remove", "rm", "uninstall") &&
		slices.ContainsFunc(i.Args, func(w command.Word) bool { return w.Text == "satchel" || strings.HasPrefix(w.Text, "plugins.") })
}
