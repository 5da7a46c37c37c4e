package command

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

const secret = "s3cr3t"

// testTerminal is in /app, with a few variables and scripts.
func testTerminal() Terminal {
	env := map[string]string{"HOME": "/home/u", "TOKEN": secret, "PIP": "python -m pip", "EMPTY": ""}
	disk := map[string]string{
		"/app/setup.sh":       "#!/usr/bin/env bash\nset -euo pipefail\npip install \"${1:-flask}\"\n",
		"/app/bin/setup":      "#!/bin/sh\ncd \"$(dirname \"$0\")/..\"\nnpm ci\n",
		"/app/tool":           "#!/usr/bin/python3\nprint(\n",
		"/app/a.sh":           "\x7fELF\x00((",
		"/app/.env":           "KEY=" + secret + "\nexport MIRROR=http://" + secret + "@mirror\n",
		"/app/token.sh":       "echo " + secret + "\n",
		"/app/lib.sh":         "get() { wget \"$@\"; }\nreturn\npip install never\n",
		"/app/again.sh":       "pip install x\n./again.sh\n",
		"/app/broken.sh":      "pip install x\nif then\n",
		"/home/u/.nvm/nvm.sh": "nvm() { :; }\n",
	}
	return Terminal{
		Dir:    "/app",
		Getenv: func(name string) (string, bool) { value, ok := env[name]; return value, ok },
		ReadFile: func(path string) ([]byte, error) {
			if text, ok := disk[filepath.ToSlash(path)]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
	}
}

// show writes a word as ?unknown, ^inherited, or <with spaces>.
func show(w Word) string {
	text := w.String()
	if text == "" || strings.ContainsAny(text, " \n") {
		text = "<" + text + ">"
	}
	switch {
	case w.Unknown:
		return "?" + text
	case w.Inherited:
		return "^" + text
	}
	return text
}

// describe writes invocations on one line, with whatever is unusual about each.
func describe(found []Invocation) string {
	var lines []string
	for _, inv := range found {
		var words []string
		for _, name := range slices.Sorted(maps.Keys(inv.Env)) {
			words = append(words, name+"="+show(inv.Env[name]))
		}
		words = append(words, cmp.Or(inv.Program, show(inv.Path)))
		for _, arg := range inv.Args {
			words = append(words, show(arg))
		}
		for _, note := range []struct {
			applies bool
			text    string
		}{
			{filepath.ToSlash(inv.Dir) != "/app", "in:" + cmp.Or(filepath.ToSlash(inv.Dir), "?")},
			{inv.Elsewhere != "", "on:" + inv.Elsewhere},
			{inv.FeedsShell, "feeds"},
			{inv.Repeats, "repeats"},
			{inv.Opaque, "opaque"},
		} {
			if note.applies {
				words = append(words, "#"+note.text)
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func TestParse(t *testing.T) {
	for _, c := range readCases(t) {
		found, err := Parse(c.text, testTerminal())
		if got := describe(found); got != c.want || err != nil {
			t.Errorf("%s\n got: %s (error %v)\nwant: %s", c.text, got, err, c.want)
		}
	}
}

func parseLast(t *testing.T, text string) Invocation {
	t.Helper()
	found, err := Parse(text, testTerminal())
	if err != nil || len(found) == 0 {
		t.Fatalf("%s: found %d invocations, error %v", text, len(found), err)
	}
	return found[len(found)-1]
}

func TestInputAndOutput(t *testing.T) {
	for text, want := range map[string][2]string{
		"wget -i - <<EOF\na\nb\nEOF":        {"<a\nb\n>", ""},
		"wget -i - <<-'EOF'\n\t$a\n\tEOF":   {"<$a\n>", ""},
		"wget -i - <<< $TOKEN":              {"^<$TOKEN\n>", ""},
		"printf '%s\\n' a b | wget -i -":    {"<a\nb\n>", ""},
		"ls | wget -i -":                    {"?<$(ls)\n>", ""},
		"wget -i - < urls":                  {"?$(</app/urls)", ""},
		"curl u > out 2>&1":                 {"", "out"},
		"curl u 2> log":                     {"", ""},
		"{ curl u; } &>/dev/null":           {"", "/dev/null"},
		"(curl u >&2) > out":                {"", ""},
		"sudo sh -c 'curl u' >> ~/out <<<x": {"<x\n>", "/home/u/out"},
	} {
		var got [2]string
		inv := parseLast(t, text)
		for i, word := range []*Word{inv.Input, inv.Output} {
			if word != nil {
				got[i] = filepath.ToSlash(show(*word))
			}
		}
		if got != want {
			t.Errorf("%s: input and output are %q, want %q", text, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	const unknown, untouched = "(unknown)", "(untouched)"
	for text, want := range map[string]string{
		"cat > r.txt <<EOF\ntorch\nEOF\npip install -r r.txt":           "torch\n",
		"echo a > r.txt; (echo b >> ./r.txt); pip install -r r.txt":     "a\nb\n",
		"echo a | sudo tee sub/r.txt; cd sub; pip install -r r.txt":     "a\n",
		"if x; then echo a > r.txt; pip install -r r.txt; fi":           "a\n",
		"echo a > r.txt; if x; then y; fi; pip install -r r.txt":        "a\n",
		"echo a > r.txt; : > r.txt; pip install -r r.txt":               "",
		"pip install -r <(echo a)":                                      "a\n",
		"echo a >> r.txt; pip install -r r.txt":                         unknown,
		"pip freeze > r.txt; pip install -r r.txt":                      unknown,
		"[ -f r.txt ] || echo a > r.txt; pip install -r r.txt":          unknown,
		"while x; do echo a >> r.txt; done; pip install -r r.txt":       unknown,
		"pip install -r r.txt; echo a > r.txt":                          untouched,
		"echo a > r.txt; docker run -w /app image pip install -r r.txt": untouched,
	} {
		inv := parseLast(t, text)
		path, _ := inv.Resolve(inv.Args[2].Text)
		file, written := inv.Files[path]
		got := file.Text
		if !written {
			got = untouched
		} else if file.Unknown {
			got = unknown
		}
		if got != want {
			t.Errorf("%s: the file is %q, want %q", text, got, want)
		}
	}
}

func TestWordKeepsTextBesideWritten(t *testing.T) {
	got := parseLast(t, `curl "a/$TOKEN" b/$(date) ~/c`).Args
	want := []Word{
		{Text: "a/" + secret, Inherited: true, Written: "a/$TOKEN"},
		{Text: "b/$(date)", Unknown: true, Written: "b/$(date)"},
		{Text: "/home/u/c"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestBareTerminal(t *testing.T) {
	found, err := Parse("pip install ${P:-a} ~/b; bash setup.sh; ./setup.sh; ./a.out; cd /x; ls", Terminal{})
	const want = "pip install ?${P:-a} ?$HOME/b #in:?; bash setup.sh #in:? #opaque; setup.sh #in:? #opaque; a.out #in:?; ls #in:/x"
	if got := describe(found); got != want || err != nil {
		t.Errorf("got %s (error %v), want %s", got, err, want)
	}
}

func TestErrorsKeepWhatWasFound(t *testing.T) {
	const before = "pip install x\n"
	for name, c := range map[string]struct{ text, want string }{
		"open quote":    {"echo 'a", "the command cannot be read as shell text: 2:6"},
		"bad encoding":  {"a&b\x96", "invalid UTF-8"},
		"inner text":    {"bash -c 'if'", "a script that the command runs cannot be read"},
		"local script":  {"./broken.sh", "the script broken.sh cannot be read"},
		"recursion":     {"f() { f; }; f", "nests over 1000 deep"},
		"script loop":   {"./again.sh", "too involved"},
		"eval loop":     {`x='eval "$x"'; eval "$x"`, "nests over 1000 deep"},
		"fork bomb":     {"f() { f | f & }; f", "too involved"},
		"many rounds":   {"for a in {1..200}; do for b in {1..200}; do for c in {1..200}; do :; done; done; done", "over 200000 steps"},
		"many programs": {"for a in {1..200}; do for b in {1..200}; do ls; done; done", "over 5000 programs"},
		"doubling":      {"x=ab; for i in {1..99}; do x=$x$x; done", "over 200000 steps"},
		"doubling list": {`x=(""); for i in {1..99}; do x+=("${x[@]}"); done`, "over 200000 steps"},
		"doubling file": {"echo a > f; for i in {1..99}; do cat f f > f; done", "over 200000 steps"},
		"squaring":      {"x=ab; for i in {1..9}; do x=${x//?/$x}; done", "over 200000 steps"},
		"parentheses":   {strings.Repeat("( ", 400_000), "nests too deeply"},
		"substitutions": {strings.Repeat("$(", 400_000), "nests too deeply"},
		"long pipeline": {strings.Repeat("a|", 50_000) + "a", "nests over 1000 deep"},
		"wrappers":      {strings.Repeat("nohup ", 100_000) + "a", "too involved"},
		"redirections":  {"a" + strings.Repeat(" 2>b", 200_000), "too involved"},
	} {
		found, err := Parse(before+c.text, testTerminal())
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error %v, want %q", name, err, c.want)
		}
		if got := describe(found[:min(1, len(found))]); got != "pip install x" {
			t.Errorf("%s: first found %q", name, got)
		}
	}
	if _, err := Parse(strings.Repeat("a", maxText+1), Terminal{}); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("a long command: error %v", err)
	}
}

var everydayCommands = []string{
	"ls -la",
	"cd src && git status --short | head -20",
	`grep -rn "TODO" --include='*.go' . 2>/dev/null | sort | uniq -c > /tmp/todo.txt; echo "done: $?"`,
	"source .venv/bin/activate && .venv/bin/python -m pytest -q tests/ 2>&1 | tail -5",
	`for f in *.py; do echo "$f"; wc -l "$f"; done`,
	"cat > run.sh <<'EOF'\npip install torch\nEOF\nchmod +x run.sh",
}

func TestEverydayCommandsReadNoFile(t *testing.T) {
	terminal := testTerminal()
	terminal.ReadFile = func(path string) ([]byte, error) {
		t.Errorf("read %s", path)
		return nil, fs.ErrNotExist
	}
	for _, text := range append(everydayCommands, "/usr/bin/ls; ./main.py; node_modules/.bin/tsc; . ~/.bashrc; cat a.sh; x=$(<a.sh)") {
		if _, err := Parse(text, terminal); err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	terminal := testTerminal()
	for i, text := range everydayCommands {
		b.Run(fmt.Sprint(i, "-", strings.Fields(text)[0]), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse(text, terminal); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzParse checks that Parse ends, gives the same answer twice, and never shows
// a value from the environment or from a file.
func FuzzParse(f *testing.F) {
	for _, c := range readCases(f) {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, err := Parse(text, testTerminal())
		again, _ := Parse(text, testTerminal())
		if err == nil && !reflect.DeepEqual(found, again) {
			t.Errorf("first %s\nthen %s", describe(found), describe(again))
		}
		if strings.Contains(text, "3") { // it could spell the secret by itself
			return
		}
		for _, inv := range found {
			shown := fmt.Sprint(inv.Path, inv.Args, inv.Env, inv.Input, inv.Output, inv.Files, inv.Elsewhere, err)
			if strings.Contains(shown, secret) {
				t.Errorf("the secret shows in %s", shown)
			}
		}
	})
}

type parseCase struct{ text, want string }

// readCases reads testdata/commands.txt, where each command is followed by a
// line that starts with "=>" and describes its invocations.
func readCases(tb testing.TB) []parseCase {
	var cases []parseCase
	var text string
	for line := range strings.Lines(string(testenv.Read(tb, "testdata/commands.txt"))) {
		if want, ok := strings.CutPrefix(line, "=>"); ok {
			cases, text = append(cases, parseCase{text, strings.TrimSpace(want)}), ""
		} else if text != "" || line != "\n" && !strings.HasPrefix(line, "## ") {
			text += line
		}
	}
	if len(cases) == 0 {
		tb.Fatal("no cases")
	}
	return cases
}
