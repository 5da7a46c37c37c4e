//go:build linux

package command

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

// stub stands for any program. It logs how it was run, and succeeds.
const stub = `#!/bin/sh
line="$(pwd -P) E=$E"
for arg; do line="$line <$arg>"; done
printf '%s\0' "$line" >&9
`

// A sandbox is a folder in which bash and Parse are given the same scripts.
type sandbox struct {
	dir string
	env map[string]string
}

func newSandbox(t *testing.T) sandbox {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"bin", "one", "two"} {
		if err := os.Mkdir(filepath.Join(dir, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "bin", "stub"), []byte(stub), 0o700); err != nil {
		t.Fatal(err)
	}
	return sandbox{dir, map[string]string{"HOME": dir, "PATH": dir + "/bin:" + os.Getenv("PATH"), "GIVEN": "from outside"}}
}

// real returns the stub's runs under bash.
func (s sandbox) real(t *testing.T, script string) []string {
	cmd := exec.Command(testenv.Program(t, "bash"), "-c", "exec 9>&1 >/dev/null\n"+script+"\nexit 0")
	cmd.Dir = s.dir
	for name, value := range s.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	log, err := cmd.Output()
	if err != nil {
		t.Fatalf("bash: %v\n%s", err, script)
	}
	return strings.FieldsFunc(string(log), func(r rune) bool { return r == 0 })
}

// parsed returns the stub's runs according to Parse, and whether any is partly unknown.
func (s sandbox) parsed(t *testing.T, script string) (runs []string, vague bool) {
	found, err := Parse(script, Terminal{Dir: s.dir, Getenv: func(name string) (string, bool) {
		value, ok := s.env[name]
		return value, ok
	}})
	if err != nil {
		t.Fatalf("%v\n%s", err, script)
	}
	for _, inv := range found {
		if inv.Program != "stub" {
			continue
		}
		run := inv.Dir + " E=" + inv.Env["E"].Text
		vague = vague || inv.Dir == "" || inv.Env["E"].Unknown
		for _, arg := range inv.Args {
			run, vague = run+" <"+arg.Text+">", vague || arg.Unknown
		}
		runs = append(runs, run)
	}
	return runs, vague
}

// A generator writes scripts from templates, in which %W is a word, %V a value,
// %C a condition, %S a statement, %Q a quoted statement, %N a new number and %D the depth.
type generator struct {
	*rand.Rand
	conditions []string
	serial     int
}

var (
	valueTemplates = []string{
		`plain%N`, `'two words'`, `"$a"`, `""`, `x\ y`, `"<$b>"`, `'$a'`, `"q\"\\\n\$"`, `$'t\tb'`, `lib.tar.gz`, `a:b::c`, `$((n * 2 + %N))`,
		`"$(echo %V)"`, "`echo x%N`", `${a%.*}`, `"${b#*.}"`, `"${a/a/ }"`, `${b//[aeiou]/_}`, `${a^^}`, `${a:1:3}`, `"${b: -2}"`, `${#a}`,
		`${none:-%V}`, `"${a:+set}"`, `"$GIVEN"`, `~/x`, `"$PWD"`, `"$1"`, `$#`, `"${list[1]}"`, `${#list[@]}`, `"${list[*]}"`, `"$*"`,
		`"$(printf '%s-' %V %V)"`, `"$(basename /x/y.sh .sh)"`, `"${a%%"."*}"`,
	}
	wordTemplates = []string{
		`%V`, `%V`, `%V%V`, `$a`, `x$b`, `$a$b`, `$GIVEN`, `{p,q}%V`, `v{1..3}`, `{a,b{c,d}}`, `"${list[@]}"`, `${list[@]}`, `"x${list[@]}y"`,
		`"${list[@]:1}"`, `"$@"`, `$*`, `"${@:2}"`, `$(echo %V %V)`, `${none:-c d}`, `--opt=%V`, `{}`,
	}
	decidedConditions = []string{
		`true`, `false`, `[ "$a" = %V ]`, `[ -z "$b" ]`, `test $n -lt 2`, `[[ $a == *.gz ]]`, `[[ -n $a && $b != "$a" ]]`, `! [ $# -gt 1 ]`, `((n % 2))`,
	}
	statementTemplates = []string{
		`stub %W %W`, `stub %W %W %W`, `E=%V stub %W`, `a=%V`, `b=%V`, `a+=%V`, `n=$((n + 1))`, `export E=%V`, `unset E`,
		`list=(%W %W)`, `list+=(%W)`, `set -- %W %W`, `shift`, `cd ~/one`, `cd "$HOME/two/.."`, `{ pushd ~/two; stub; popd; }`,
		`env E=%V nice -n 1 timeout -s INT 20 stub %W`, `command stdbuf -oL nohup stub %W`, `{ IFS=:; stub $a $b; IFS=$' \t\n'; }`,
		`printf '%s\n' p%N 'q r' | xargs -n 2 stub`, `printf '%s\n' p 'q r' | xargs -I{} stub x{}`, `read -r a b <<< %V`,
	}
	compoundTemplates = []string{
		"{ %S; %S; }", "{ %S\n%S\n}", "( %S; %S )", "{ %C && %S; }", "{ %C || %S; }", "if %C; then %S; elif %C; then %S; else %S; fi",
		"for a in %W %W; do %S; done", "for b in 1 2 3; do %S; %C && continue; stub $b %N; done", "for b in 1 2; do %S; %C && break; a=$b; done",
		"for ((i%D = 0; i%D < 2; i%D++)); do %S; done", "case %V in *.gz | plain*) %S;; '') %S;; *) %S;; esac",
		"{ f%D() { local a=%V; %S; %C && return; %S; }; f%D %W %W; }", "eval %Q", "( %S; %C && exit; %S )",
		`a=$a b=$b n=$n bash -c 'list=(); '%Q name %W`, "while read -r a; do %S; done <<EOF\n$n one\n\\$two\nEOF\n:",
		"{ printf '%s\\n' %Q > ~/s%D.sh; . ~/s%D.sh; }",
	}
)

func (g *generator) pick(templates []string, depth int) string {
	template := templates[g.IntN(len(templates))]
	var b strings.Builder
	for i := 0; i < len(template); i++ {
		if template[i] != '%' || strings.IndexByte("WVCSQND", template[i+1]) < 0 {
			b.WriteByte(template[i])
			continue
		}
		i++
		b.WriteString(g.fill(template[i], depth))
	}
	return b.String()
}

func (g *generator) fill(letter byte, depth int) string {
	switch letter {
	case 'W':
		return g.pick(wordTemplates, depth)
	case 'V':
		return g.pick(valueTemplates, depth)
	case 'C':
		return g.pick(g.conditions, depth)
	case 'Q':
		return "'" + strings.ReplaceAll(g.fill('S', depth), "'", `'\''`) + "'"
	case 'D':
		return fmt.Sprint(depth)
	case 'N':
		g.serial++
		return fmt.Sprint(g.serial)
	}
	if depth > 0 && g.IntN(2) == 0 {
		return "{ " + g.pick(compoundTemplates, depth-1) + "; }"
	}
	return g.pick(statementTemplates, depth)
}

func script(seed uint64, conditions []string) string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), conditions: conditions}
	lines := []string{`a=pkg.tar.gz b=' x  y ' n=1 list=(l1 'l 2'); set -- first 'second one'`}
	for range 6 {
		lines = append(lines, g.fill('S', 3))
	}
	return strings.Join(append(lines, `stub "$a" "$b" $n`), "\n")
}

const seeds = 80

// Where every condition can be decided, Parse gives exactly what bash runs.
func TestAgreesWithBash(t *testing.T) {
	s, total := newSandbox(t), 0
	for seed := range uint64(seeds) {
		text := script(seed, decidedConditions)
		got, _ := s.parsed(t, text)
		want := s.real(t, text)
		if total += len(want); !slices.Equal(got, want) {
			i := 0
			for i < min(len(got), len(want)) && got[i] == want[i] {
				i++
			}
			t.Errorf("seed %d, run %d:\n got %q\nwant %q\n%s", seed, i, first(got[i:], ""), first(want[i:], ""), text)
		}
	}
	t.Logf("%d scripts, %d runs", seeds, total)
}

// Where conditions depend on the disk, each run that bash makes is among those
// that Parse gives, or else some of those say that they are not wholly known.
func TestCoversBash(t *testing.T) {
	s, judged := newSandbox(t), 0
	for seed := range uint64(seeds) {
		text := script(seed, []string{"[ -d ~/one ]", "[ -d ~/none ]"})
		got, vague := s.parsed(t, text)
		if vague {
			continue
		}
		judged++
		for _, run := range s.real(t, text) {
			if !slices.Contains(got, run) {
				t.Errorf("seed %d: missed %q\n%s", seed, run, text)
			}
		}
	}
	if t.Logf("%d scripts were wholly known", judged); judged < seeds/5 {
		t.Errorf("only %d scripts could be judged", judged)
	}
}
