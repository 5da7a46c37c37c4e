package agent

import (
	"strings"
	"unicode"
)

// isBareWord reports whether a path means itself to every shell.
func isBareWord(path string) bool {
	return path != "" && !strings.ContainsFunc(path, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+:", r)
	})
}

func quotePOSIX(path string) string {
	if isBareWord(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// powerShellQuotes all end a single-quoted string, unless doubled.
const powerShellQuotes = "'‘’‚‛"

// quotePowerShell needs the call operator, without which a string is only printed.
func quotePowerShell(path string) string {
	if isBareWord(path) {
		return path
	}
	for quote := range strings.SplitSeq(powerShellQuotes, "") {
		path = strings.ReplaceAll(path, quote, quote+quote)
	}
	return "& '" + path + "'"
}

// unquote undoes either quoting, and reports whether word was quoted just so.
func unquote(word string) (string, bool) {
	if inner, ok := strings.CutPrefix(word, "& '"); ok {
		path := strings.TrimSuffix(inner, "'")
		for quote := range strings.SplitSeq(powerShellQuotes, "") {
			path = strings.ReplaceAll(path, quote+quote, quote)
		}
		return path, quotePowerShell(path) == word
	}
	path := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(word, "'"), "'"), `'\''`, "'")
	return path, quotePOSIX(path) == word
}
