// Package pep implements Python's packaging standards, as far as choosing
// files needs them. It reads no files and uses no network of its own.
//
// It is written by hand because the Go libraries for PEP 440 either compile
// regular expressions as the program starts or disagree with pip about local
// versions. The tests compare it with Python's own packaging library.
package pep

import "strings"

// Normalize returns a project's, extra's or group's name as it is compared (PEP 503).
func Normalize(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}

// cutName splits text after the name that it starts with, which may be empty.
func cutName(text string) (name, rest string) {
	name, _ = cutWhile(text, func(c rune) bool { return isAlphanumeric(c) || isSeparator(c) })
	if name == "" || isSeparator(rune(name[0])) {
		return "", text
	}
	name = strings.TrimRightFunc(name, isSeparator)
	return name, text[len(name):]
}

func isName(text string) bool {
	name, rest := cutName(text)
	return name != "" && rest == ""
}

func cutWhile(text string, keep func(rune) bool) (kept, rest string) {
	rest = strings.TrimLeftFunc(text, keep)
	return text[:len(text)-len(rest)], rest
}

func isSeparator(c rune) bool { return c == '-' || c == '_' || c == '.' }
func isDigit(c rune) bool     { return '0' <= c && c <= '9' }

func isAlphanumeric(c rune) bool {
	return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
