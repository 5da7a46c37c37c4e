package gate

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/console"
	"satchel/internal/datasaver/ledger"
)

// A change is something that a command does to the budget. It reports whether
// that would let more through than the user's settings do.
type change func(now datasaver.Settings) (loosens bool)

func always(datasaver.Settings) bool { return true }

func toSetting(name, value string) change {
	return func(now datasaver.Settings) bool { return console.SettingLoosens(name, value, now) }
}

// changesIn finds the ordinary ways to change the budget. Nearly every command
// has none, and then the settings need not be read.
func changesIn(script datasaver.Script, home string) []change {
	changes := byMention(script.Unread())
	for _, i := range script.Invocations {
		changes = slices.Concat(changes, bySatchel(i), byHermes(i), byVariables(i), byRemoval(i, home))
	}
	return changes
}

func among(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

func texts(words []command.Word) (all []string) {
	for _, w := range words {
		all = append(all, w.Text)
	}
	return all
}

// textPrograms take words about satchel without running them.
const textPrograms = "echo printf git gh grep egrep fgrep rg ag sed awk cat tee man which curl jq"

func bySatchel(i command.Invocation) []change {
	switch args := datasaver.SatchelArgs(i); {
	case args != nil:
		return byArguments(args, i.Program != "" && path.Ext(i.Program) == "")
	case among(textPrograms, i.Program):
		return nil
	default:
		return byMention(strings.Join(texts(i.Args), " "))
	}
}

// byMention finds a satchel command in text that is not followed: the arguments
// of an unknown wrapper, a line of Python, or PowerShell.
func byMention(text string) (changes []change) {
	if !strings.Contains(text, "satchel") {
		return nil
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n;&|)]", r) }) {
		var words []command.Word
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\r'\"`,([/\\", r) }) {
			words = append(words, command.Word{Text: word})
		}
		for at, w := range words {
			if among("satchel satchel.exe", w.Text) {
				changes = append(changes, byArguments(words[at+1:min(at+maxMentioned, len(words))], false)...)
			}
		}
	}
	return changes
}

// maxMentioned is more words than any satchel command that changes the budget has.
const maxMentioned = 12

// byArguments reads a satchel command. Unless the program is certain to be
// satchel, only the words that are its alone count.
func byArguments(args []command.Word, certain bool) []change {
	parsed := command.Options{Valued: "--only --max --workdir -p --profile", Interspersed: true}.Split(args)
	inert, isInert := parsed.Value("--dry-run", "--help", "-h")
	// The console reads `data "pause 60"` as three words.
	words := strings.Fields(strings.Join(texts(parsed.Operands), " "))
	if len(words) == 0 || isInert && inert.Text == "" {
		return nil
	}
	unknown := func(at int) bool { return certain && at < len(parsed.Operands) && parsed.Operands[at].Unknown }
	object, value := "", ""
	if len(words) > 1 {
		object, value = words[1], strings.Join(words[2:], " ")
	}
	only := parsed.Values("--only")
	keepsGate := only == nil || slices.ContainsFunc(only, func(w command.Word) bool { return !w.Unknown && strings.Contains(strings.ToLower(w.Text), "data") })
	switch verb := words[0]; {
	case unknown(0), unknown(1) && among("data config", verb):
		return []change{always}
	case verb == "data":
		return []change{func(now datasaver.Settings) bool { return console.Loosens(object, value, now) }}
	case verb == "config" && len(parsed.Operands) > 2: // an empty value restores the default
		return []change{toSetting(object, value)}
	case (verb == "uninstall" || verb == "install" && !keepsGate) && (certain || among(agentPrograms, object)), verb == "hermes-bridge" && certain:
		return []change{always}
	default:
		return nil
	}
}

// byHermes recognises Hermes's own ways to change the settings or to remove the gate.
func byHermes(i command.Invocation) (changes []change) {
	const entry = "plugins.entries.satchel"
	args := texts(i.Args)
	has := func(words string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return among(words, arg) })
	}
	if i.Program != "hermes" && !has("hermes_cli hermes_cli.main") {
		return nil
	}
	for at, arg := range args {
		switch name, isSetting := strings.CutPrefix(arg, entry+".settings."); {
		case isSetting && has("set") && at+1 < len(args):
			changes = append(changes, toSetting(name, args[at+1]))
		case has("set unset") && (strings.HasPrefix(arg, entry) || among("plugins plugins.enabled plugins.disabled plugins.entries", arg)),
			arg == "satchel" && has("plugins") && has("disable remove rm uninstall"):
			changes = append(changes, always)
		}
	}
	return changes
}

const agentPrograms = "hermes claude codex gemini"

// byVariables recognises another agent that is started under other settings.
func byVariables(i command.Invocation) (changes []change) {
	if !among(agentPrograms, i.Program) {
		return nil
	}
	for variable, value := range i.Env {
		switch name, ours := strings.CutPrefix(variable, "SATCHEL_"); {
		case ours && name == "HOME":
			changes = append(changes, always)
		case ours && value.Text != "":
			changes = append(changes, toSetting(name, value.Text))
		}
	}
	return changes
}

// byRemoval recognises the removal of the ledger, the settings or their folder.
func byRemoval(i command.Invocation, home string) []change {
	if !among("rm mv unlink trash", i.Program) {
		return nil
	}
	for _, arg := range i.Args {
		pattern, _ := i.Resolve(arg.Text)
		for _, name := range []string{"", ledger.FileName, "settings.json"} {
			if matches, _ := filepath.Match(pattern, filepath.Join(home, name)); matches && (pattern == home || filepath.Dir(pattern) == home) {
				return []change{always}
			}
		}
	}
	return nil
}
