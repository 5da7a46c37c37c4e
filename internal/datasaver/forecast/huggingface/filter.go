package huggingface

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A filter chooses files by patterns in the manner of Python's fnmatch, where *
// also matches slashes. Without include patterns it starts from every file.
type filter struct {
	include, exclude []string
}

func (f filter) apply(files []entry) []entry {
	included, excluded := matcher(f.include), matcher(f.exclude)
	return slices.DeleteFunc(files, func(e entry) bool {
		return len(f.include) > 0 && !included(e.Path) || excluded(e.Path)
	})
}

// scope returns the least that must be listed to find every chosen file. A few
// files of a large dataset then cost one small request.
func (f filter) scope() (folder string, recursive bool) {
	if len(f.include) == 0 {
		return "", true
	}
	prefix := f.include[0] // of every path that can match
	for _, pattern := range f.include {
		n := 0
		for n < min(len(prefix), len(pattern)) && prefix[n] == pattern[n] && !hasWildcard(pattern[n:n+1]) {
			n++
		}
		prefix = prefix[:n]
	}
	prefix = prefix[:strings.LastIndex(prefix, "/")+1]
	recursive = slices.ContainsFunc(f.include, func(pattern string) bool {
		name := pattern[len(prefix):]
		return name == "" || strings.Contains(name, "/") || hasWildcard(name)
	})
	return strings.TrimSuffix(prefix, "/"), recursive
}

func hasWildcard(s string) bool { return strings.ContainsAny(s, "*?[") }

// matcher returns a function that reports whether any pattern matches a path.
func matcher(patterns []string) func(path string) bool {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		if strings.HasSuffix(pattern, "/") {
			pattern += "*"
		}
		// Only a pattern of megabytes fails to compile, and it matches no path.
		if re, err := regexp.Compile(translate(pattern)); err == nil {
			compiled = append(compiled, re)
		}
	}
	return func(path string) bool {
		return slices.ContainsFunc(compiled, func(re *regexp.Regexp) bool { return re.MatchString(path) })
	}
}

// translate turns a pattern into a regular expression. Shell patterns will not
// do: here a backslash, and ^ in a class, are ordinary characters.
func translate(pattern string) string {
	var re strings.Builder
	rest := []rune(pattern)
	for len(rest) > 0 {
		expression, n := regexp.QuoteMeta(string(rest[0])), 1
		switch rest[0] {
		case '*':
			expression = ".*"
		case '?':
			expression = "."
		case '[':
			if end := classEnd(rest); end > 0 {
				expression, n = translateClass(rest[1:end]), end+1
			}
		}
		re.WriteString(expression)
		rest = rest[n:]
	}
	return `(?s)^` + re.String() + `$`
}

// classEnd returns the index of the bracket that closes the class at the start
// of pattern, or 0. A bracket that is the first member does not close it.
func classEnd(pattern []rune) int {
	second := 2
	if len(pattern) > 1 && pattern[1] == '!' {
		second++
	}
	if second < len(pattern) {
		if i := slices.Index(pattern[second:], ']'); i >= 0 {
			return second + i
		}
	}
	return 0
}

func translateClass(members []rune) string {
	opening, ifEmpty := "[", `[^\s\S]`
	if members[0] == '!' {
		opening, ifEmpty, members = "[^", ".", members[1:]
	}
	var ranges strings.Builder
	for len(members) > 0 {
		low, high, n := members[0], members[0], 1
		if len(members) > 2 && members[1] == '-' {
			high, n = members[2], 3
		}
		if low <= high {
			fmt.Fprintf(&ranges, `\x{%x}-\x{%x}`, low, high)
		}
		members = members[n:]
	}
	if ranges.Len() == 0 {
		return ifEmpty
	}
	return opening + ranges.String() + "]"
}
