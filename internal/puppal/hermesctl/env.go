package hermesctl

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

func envPath() string { return filepath.Join(Home(), ".env") }

// assignment matches a variable as python-dotenv reads it: its name, then a value in
// single quotes, in double quotes or bare. Quoted values may span lines.
func assignment() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\x{feff}?[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^\r\n]*))[^\r\n]*`)
}

// ReadEnv returns the variables in the profile's .env, which are secrets.
func ReadEnv() map[string]string {
	text, _ := os.ReadFile(envPath())
	return parseEnv(string(text))
}

func parseEnv(text string) map[string]string {
	env, comment := map[string]string{}, regexp.MustCompile(`\s+#.*`)
	unescape := strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)
	for _, m := range assignment().FindAllStringSubmatch(text, -1) {
		env[m[1]] = unescape.Replace(m[2]+m[3]) + strings.TrimSpace(comment.ReplaceAllString(m[4], ""))
	}
	return env
}

// SetEnv sets variables in the profile's .env, or removes those with an empty value.
// It keeps the rest of the file, and leaves it readable by its owner alone.
// `hermes config set` would show the values in the list of processes.
func SetEnv(values map[string]string) error {
	text, err := os.ReadFile(envPath())
	edited := editEnv(string(text), values)
	for name, value := range values {
		if parseEnv(edited)[name] != value {
			return tool.Problemf("%s would not be read from %s", name, envPath()).Fixf("close the quote that is left open in that file")
		}
	}
	if err == nil {
		err = os.Chmod(envPath(), 0o600)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = publish.WriteFile(envPath(), []byte(edited), 0o600)
	}
	if err != nil {
		return tool.Problemf("cannot write %s: %v", envPath(), err).Fixf("check that file's permissions and the free space")
	}
	return nil
}

func editEnv(text string, values map[string]string) string {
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
