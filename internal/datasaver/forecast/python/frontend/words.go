package frontend

import (
	"fmt"
	"strconv"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

// Arguments returns a client's arguments, if the invocation runs it by name or with python -m.
func Arguments(inv command.Invocation, client string) ([]command.Word, bool) {
	args := inv.Args
	isPython := strings.HasPrefix(inv.Program, "python") || inv.Program == "py"
	if isPython && len(args) > 1 && args[0].Text == "-m" && args[1].Text == client {
		return args[2:], true
	}
	return args, inv.Program == client
}

// Words returns texts as words that are known in full.
func Words(texts ...string) []command.Word {
	words := make([]command.Word, len(texts))
	for i, text := range texts {
		words[i].Text = text
	}
	return words
}

// Describe lists the first few words as a download's Target.
func Describe(words []command.Word) string {
	const most = 5
	var shown []string
	for _, word := range words[:min(len(words), most)] {
		shown = append(shown, Show(word))
	}
	if len(words) > most {
		shown = append(shown, "and "+strconv.Itoa(len(words)-most)+" more")
	}
	return strings.Join(shown, " ")
}

// Show returns a word without the secrets of a URL in it.
func Show(word command.Word) string {
	text := word.String()
	head, _, isURL := strings.Cut(text, "://")
	if !isURL {
		return text
	}
	start := strings.LastIndexAny(head, "@ =") + 1 // after "name @ "
	return text[:start] + lookup.Redact(text[start:])
}

// NotKnown is the reason for leaving out a word that may not be looked up.
func NotKnown(word command.Word) error {
	if word.Unknown {
		return fmt.Errorf("%s is known only once the command runs", Show(word))
	}
	return fmt.Errorf("%s comes from the terminal's environment, so it is not looked up", Show(word))
}

// ToolRequirement rewrites "ruff@0.5.0" and "ruff@latest" as requirements, and
// reports whether the newest version is asked for. Other text stays as it is.
func ToolRequirement(text string) (requirement string, latest bool) {
	name, version, _ := strings.Cut(text, "@")
	if version == "latest" {
		return name, true
	}
	if _, err := pep.ParseVersion(version); err == nil {
		return name + "==" + version, false
	}
	return text, false
}
