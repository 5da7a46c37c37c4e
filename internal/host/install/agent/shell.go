package agent

import (
	"os"
	"regexp"
	"strings"
	"sync"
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

// unquote returns the path that a shell makes of word, if that is a single word.
func unquote(word string) (string, bool) {
	if inner, ok := strings.CutPrefix(word, "& '"); ok {
		path := strings.TrimSuffix(inner, "'")
		for quote := range strings.SplitSeq(powerShellQuotes, "") {
			path = strings.ReplaceAll(path, quote+quote, quote)
		}
		return path, quotePowerShell(path) == word
	}
	return expandPOSIX(word)
}

// wordPart matches a piece of a POSIX shell's word: quoted, escaped or bare.
var wordPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\;&|<>()\x60]+`)
})

// expandPOSIX removes quotes, and expands variables and a leading ~.
func expandPOSIX(word string) (string, bool) {
	path := wordPart().ReplaceAllStringFunc(word, func(part string) string {
		switch part[0] {
		case '\'':
			return part[1 : len(part)-1]
		case '"':
			return os.ExpandEnv(part[1 : len(part)-1])
		case '\\':
			return part[1:]
		default:
			return os.ExpandEnv(part)
		}
	})
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(word, "~/") {
		path = home + path[1:]
	}
	return path, wordPart().ReplaceAllString(word, "") == ""
}
