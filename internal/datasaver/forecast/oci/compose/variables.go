package compose

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"satchel/internal/datasaver/command"
)

const (
	// maxValue is ample for names and paths, the only values that matter here. A
	// few lines could otherwise double one without end.
	maxValue = 2 << 10
	// maxNesting bounds defaults within defaults, includes and extensions.
	maxNesting = 16
)

var (
	variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*`) })
	secretName   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|(^|_)(API)?KEY|(^|_)PASS)(_|$)`)
	})
	// assignment matches one entry of an environment file. Quoted values may span lines.
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:'([^']*)'|"((?s:[^"\\]|\\.)*)"|(.*))`)
	})
)

// variables looks up a variable and reports whether it is set.
type variables func(name string) (command.Word, bool)

// withFile returns v, falling back on the entries of an environment file. Entries
// replace those of earlier files in defined.
func (v variables) withFile(text string, defined map[string]command.Word) variables {
	all := variables(func(name string) (command.Word, bool) {
		if w, ok := v(name); ok {
			return w, true
		}
		w, ok := defined[name]
		return w, ok
	})
	for _, match := range assignment().FindAllStringSubmatch(strings.TrimPrefix(text, "\ufeff"), -1) {
		name, literal, quoted, bare := match[1], match[2], match[3], match[4]
		bare, _, _ = strings.Cut(bare, " #")
		value := command.Word{Text: literal}
		if literal == "" {
			value = all.expand(strings.ReplaceAll(quoted, `\$`, "$$") + strings.TrimSpace(bare))
		}
		// A compose file could otherwise have a password sent as part of an image's name.
		if secretName().MatchString(name) {
			value.Inherited = true
		}
		if value.Inherited || value.Unknown {
			value.Written = "${" + name + "}"
		}
		defined[name] = value
	}
	return all
}

// expand interpolates text as "Interpolation" in the Compose Specification says.
// Where compose would stop with an error, the word is unknown.
func (v variables) expand(text string) command.Word {
	w, err := v.interpolate(text, 0)
	if err != nil {
		w = command.Word{Text: text, Unknown: true}
	}
	if w.Unknown || w.Inherited {
		w.Written = text
	}
	return w
}

func (v variables) interpolate(text string, depth int) (command.Word, error) {
	var w command.Word
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if out.Len() > maxValue || depth > maxNesting {
			return command.Word{}, errors.New("too long or too deeply nested")
		}
		if !found {
			w.Text = out.String()
			return w, nil
		}
		part, rest, err := v.substitute(after, depth)
		if err != nil {
			return command.Word{}, err
		}
		out.WriteString(part.Text)
		w.Unknown, w.Inherited, text = w.Unknown || part.Unknown, w.Inherited || part.Inherited, rest
	}
}

// substitute evaluates the expression that follows a dollar sign at the start of text.
func (v variables) substitute(text string, depth int) (value command.Word, rest string, err error) {
	if name := variableName().FindString(text); name != "" {
		value, _ = v(name)
		return value, text[len(name):], nil
	}
	if !strings.HasPrefix(text, "{") {
		return command.Word{Text: "$"}, strings.TrimPrefix(text, "$"), nil
	}
	open := 0
	for i, r := range text {
		switch r {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				value, err = v.braced(text[1:i], depth)
				return value, text[i+1:], err
			}
		}
	}
	return command.Word{}, "", errors.New("a brace is not closed")
}

// braced evaluates NAME, or NAME followed by -, + or ? with or without a colon.
func (v variables) braced(expression string, depth int) (command.Word, error) {
	name := variableName().FindString(expression)
	if name == "" {
		return command.Word{}, errors.New("a variable has no name")
	}
	value, isSet := v(name)
	if name == expression || value.Unknown {
		return value, nil
	}
	operation, colon := strings.CutPrefix(expression[len(name):], ":")
	isSet = isSet && (!colon || value.Text != "")
	switch operator := operation[:min(1, len(operation))]; {
	case operator == "-" && !isSet, operator == "+" && isSet:
		return v.interpolate(operation[1:], depth+1)
	case operator == "-", operator == "+", operator == "?" && isSet:
		return value, nil
	}
	return command.Word{}, fmt.Errorf("%s is required or misused", name)
}
