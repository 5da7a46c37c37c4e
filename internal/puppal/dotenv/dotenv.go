// Package dotenv reads and edits files of NAME=value lines, which hold secrets.
//
// It is written here because the libraries rewrite a whole file, losing its owner's
// comments, and expand the $ in a password.
package dotenv

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

// assignment matches a variable as python-dotenv reads it: its name, then a value in
// single quotes, in double quotes or bare. Quoted values may span lines.
func assignment() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\x{feff}?[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^\r\n]*))[^\r\n]*`)
}

// Read returns a file's variables.
func Read(path string) (map[string]string, error) {
	text, err := os.ReadFile(path)
	if slices.Contains(text, 0) {
		return nil, notUTF8(path)
	}
	return parse(string(text)), err
}

func notUTF8(path string) error {
	return tool.Problemf("%s is not UTF-8 text", path).Fixf("save it as UTF-8")
}

func parse(text string) map[string]string {
	env, comment := map[string]string{}, regexp.MustCompile(`\s+#.*`)
	unescape := strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)
	for _, m := range assignment().FindAllStringSubmatch(text, -1) {
		env[m[1]] = unescape.Replace(m[2]+m[3]) + strings.TrimSpace(comment.ReplaceAllString(m[4], ""))
	}
	return env
}

// Set sets variables in a file, or removes those with an empty value. It keeps the
// rest of the file, and leaves it readable by its owner alone.
func Set(path string, values map[string]string) error {
	text, err := os.ReadFile(path)
	if slices.Contains(text, 0) {
		return notUTF8(path)
	}
	edited := edit(string(text), values)
	read := parse(edited)
	for name, value := range values {
		if read[name] != value {
			return tool.Problemf("%s could not be read from %s", name, path).Fixf("close the quote that is left open in that file")
		}
	}
	if err == nil {
		err = os.Chmod(path, 0o600)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = publish.WriteFile(path, []byte(edited), 0o600)
	}
	if err != nil {
		return tool.Problemf("cannot write %s: %v", path, err).Fixf("check that file's permissions and the free space")
	}
	return nil
}

func edit(text string, values map[string]string) string {
	var edited strings.Builder
	rest := 0
	for _, m := range assignment().FindAllStringSubmatchIndex(text, -1) {
		if _, ours := values[text[m[2]:m[3]]]; ours {
			edited.WriteString(text[rest:m[0]])
			rest = len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[m[1]:], "\r"), "\n"))
		}
	}
	edited.WriteString(text[rest:])
	if kept := edited.String(); kept != "" && !strings.HasSuffix(kept, "\n") {
		edited.WriteByte('\n')
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if value := values[name]; value != "" {
			edited.WriteString(name + "=" + quote(value) + "\n")
		}
	}
	return edited.String()
}

func quote(value string) string {
	if regexp.MustCompile(`^[\w./:@-]+$`).MatchString(value) {
		return value
	}
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
}
