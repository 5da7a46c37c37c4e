package compose

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/lookup/lookuptest"
)

const files = `
-- .env --
# Versions
TAG=1.2 # the latest
export DB="db:${MAJOR:-16}"
LITERAL='a$b'
DB_PASSWORD=hunter2
-- other.env --
TAG=9
COMPOSE_PROFILES=debug
-- compose.yaml --
x-base: &base
  image: web:$TAG
services:
  web:
    <<: *base
    depends_on:
      db: {condition: service_started}
      debug: {condition: service_started, required: false}
  db: {image: "${DB}"}
  cache: {image: cache:1}
  debug: {image: debug, profiles: [debug], network_mode: "service:cache"}
  job: {extends: {file: lib/common.yaml, service: runner}, profiles: [jobs], links: ["db:database"]}
-- compose.override.yaml --
services:
  cache: {image: cache:2}
-- prod.yaml --
include: [lib/included.yaml]
services:
  web: {depends_on: !override [cache]}
  debug: {profiles: !reset []}
-- lib/common.yaml --
services:
  base: {image: runner:$TAG}
  runner: {extends: base}
-- lib/.env --
TAG=lib
QUEUE=4
-- lib/included.yaml --
services:
  queue: {image: "queue:$QUEUE-$TAG"}
-- listed/.env --
COMPOSE_FILE=a.yaml,b.yaml
COMPOSE_PATH_SEPARATOR=,
-- listed/a.yaml --
services: {a: {image: a}}
-- listed/b.yaml --
services: {b: {image: b}}
-- below/empty --
`

// A projectTest is a run of compose, in dir, and the images that it uses.
type projectTest struct {
	dir, variable, args, services, want string
}

var projectTests = []projectTest{
	{want: "cache:2 db:16 web:1.2"},
	{dir: "below", want: "cache:2 db:16 web:1.2"},
	{dir: "below", args: "-f ../compose.yaml", want: "cache:1 db:16 web:1.2"},
	{dir: "listed", args: "--project-directory .. -f ../compose.yaml", want: "cache:1 db:16 web:1.2"},
	{dir: "listed", want: "a b"},
	{args: "-f lib/included.yaml", want: "queue:4-lib"},
	{variable: "TAG=3", want: "cache:2 db:16 web:3"},
	{variable: "MAJOR=17", want: "cache:2 db:17 web:1.2"},
	{variable: "COMPOSE_PROFILES=debug,jobs", want: "cache:2 db:16 debug runner:1.2 web:1.2"},
	{args: "--profile *", want: "cache:2 db:16 debug runner:1.2 web:1.2"},
	{args: "--env-file .env --env-file other.env", want: "cache:2 db:16 debug web:9"},
	{services: "web", want: "db:16 web:1.2"},
	{args: "--profile debug", services: "web", want: "cache:2 db:16 debug web:1.2"},
	{services: "job", want: "db:16 runner:1.2"},
	{args: "-f compose.yaml -f prod.yaml", want: "cache:1 db:16 debug queue:4-1.2 web:1.2"},
	{args: "-f compose.yaml -f prod.yaml", services: "web", want: "cache:1 web:1.2"},
}

func unpack(t *testing.T, archive string) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func words(text string) []command.Word {
	var all []command.Word
	for field := range strings.FieldsSeq(text) {
		all = append(all, command.Word{Text: field})
	}
	return all
}

// load reads the project in a terminal where $TERMINAL is inherited.
func (test projectTest) load(t *testing.T, root string) (*Project, error) {
	inv := command.Invocation{Dir: filepath.Join(root, test.dir)}
	if name, value, ok := strings.Cut(test.variable, "="); ok {
		inv.Env = map[string]command.Word{name: {Text: value}}
	}
	parsed := command.Options{Valued: "-f --env-file --profile --project-directory"}.Split(words(test.args))
	directory, _ := parsed.Value("--project-directory")
	return Load(lookuptest.Session(t, map[string]string{"TERMINAL": "hunter2"}), inv, Options{
		Files: parsed.Values("-f"), EnvFiles: parsed.Values("--env-file"), Profiles: parsed.Values("--profile"), Directory: directory,
	})
}

func TestImages(t *testing.T) {
	root := unpack(t, files)
	for _, test := range projectTests {
		project, err := test.load(t, root)
		if err != nil {
			t.Errorf("%+v: %v", test, err)
			continue
		}
		services, err := project.Select(words(test.services), true)
		var images []string
		for _, service := range services {
			images = append(images, service.Image.String())
		}
		if got := strings.Join(images, " "); err != nil || got != test.want || project.Gaps != nil {
			t.Errorf("%+v: %q, %v, gaps %q", test, got, err, project.Gaps)
		}
	}
}

func TestSecretsAreMarked(t *testing.T) {
	root := unpack(t, `
-- .env --
DB_PASSWORD=hunter2
COPIED=x$TERMINAL
-- compose.yaml --
services:
  a: {image: "images.example/${TERMINAL}"}
  b: {image: "images.example/${DB_PASSWORD}"}
  c: {image: "images.example/${UNSET:-$COPIED}"}
`)
	project, err := projectTest{}.load(t, root)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a", "b", "c"} {
		if image := project.services[name].Image; !image.Inherited || strings.Contains(image.String(), "hunter2") {
			t.Errorf("%s: %#v may be sent or shown", name, image)
		}
	}
}

func TestBadProjects(t *testing.T) {
	for text, want := range map[string]string{
		``:                               "no services",
		strings.Repeat("#", maxFile):     "over the limit",
		`hunter2: [`:                     "not valid",
		`services: hunter2`:              "not valid",
		`services: {a: {extends: a}}`:    "nests",
		`services: {a: {extends: none}}`: "a extends a service that does not exist",
		`services: {a: {extends: {file: $TERMINAL, service: a}}}`: "missing",
		`include: [compose.yaml, compose.yaml]`:                   "nests",
	} {
		_, err := projectTest{}.load(t, unpack(t, "-- compose.yaml --\n"+text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60s: error %v, want %q", text, err, want)
		}
	}
	project, err := projectTest{}.load(t, unpack(t, "-- compose.yaml --\ninclude: ['oci://images.example/app']"))
	if err != nil || len(project.Gaps) != 1 {
		t.Fatalf("a remote include: %+v, %v; want a gap", project, err)
	}
	if _, err := project.Select(words("web"), true); err == nil {
		t.Error("selected a service that is not there")
	}
}

func noVariables(string) (command.Word, bool) { return command.Word{}, false }

func TestExpand(t *testing.T) {
	vars := variables(noVariables).withFile("\ufeffA=a\r\nEMPTY=\r\nB: \"two\nlines \\$A\"\nC='$A' # note", map[string]command.Word{})
	const unknown = "unknown"
	for text, want := range map[string]string{
		"$A-${A}b $UNSET.":        "a-ab .",
		"$B|$C":                   "two\nlines $A|$A",
		"$$A $ $1":                "$A $ $1",
		"${EMPTY:-x}|${EMPTY-x}":  "x|",
		"${EMPTY:+x}|${EMPTY+x}":  "|x",
		"${UNSET:-${EMPTY:-$A}}!": "a!",
		"${A:?why}${EMPTY?why}":   "a",
		"${EMPTY:?why}":           unknown,
		"${A":                     unknown,
		"${}":                     unknown,
		"${A:}":                   unknown,
		"${A/a/b}":                unknown,
	} {
		got := vars.expand(text)
		if got.Unknown {
			got.Text = unknown
		}
		if got.Text != want {
			t.Errorf("%s: %q, want %q", text, got.Text, want)
		}
	}
}

func TestDoublingIsBounded(t *testing.T) {
	vars := variables(noVariables).withFile("A=a\n"+strings.Repeat("A=$A$A\n", 100), map[string]command.Word{})
	if w := vars.expand("$A"); !w.Unknown {
		t.Errorf("2^100 letters came to %d", len(w.Text))
	}
}

func FuzzVariables(f *testing.F) {
	f.Add("A=1\nB=\"${A:+x}\"", "${B:-${C-d}}$$")
	f.Fuzz(func(t *testing.T, file, text string) {
		vars := variables(noVariables).withFile(file, map[string]command.Word{})
		if w := vars.expand(text); !w.Unknown && len(w.Text) > maxValue {
			t.Errorf("%q grew to %d bytes", text, len(w.Text))
		}
		if w := vars.expand(strings.ReplaceAll(text, "$", "$$")); w.Text != text && len(text) <= maxValue {
			t.Errorf("%q, escaped, gives %q", text, w.Text)
		}
	})
}

func FuzzLoad(f *testing.F) {
	for _, file := range txtar.Parse([]byte(files)).Files {
		f.Add(string(file.Data))
	}
	// A remote session reads no file, whatever the text includes.
	s, dir := lookuptest.Session(f, nil).Away(), f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		project, err := Load(s, command.Invocation{Dir: dir, Input: &command.Word{Text: text}}, Options{Files: words("-"), Profiles: words("*")})
		if err != nil {
			return
		}
		if services, err := project.Select(nil, true); err != nil || len(services) != len(project.services) {
			t.Errorf("every profile selects %d of %d services: %v", len(services), len(project.services), err)
		}
	})
}
