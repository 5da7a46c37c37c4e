package pep

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func same(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := filepath.ToSlash(fmt.Sprint(got)); text != want {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

func TestParseArgument(t *testing.T) {
	for text, want := range map[string]string{
		"A_b[x]>=1":                   "a-b[x]>=1 ",
		".":                           "work /work",
		".[dev,Docs]":                 "work[dev,docs] /work",
		"../lib; os_name == 'nt'":     "lib /lib",
		"a_b-1-py3-none-any.whl[x]":   "a-b[x] /work/a_b-1-py3-none-any.whl",
		"a @ file:///srv/a%20b":       "a /srv/a b",
		"a@git+ssh://git@h.test/a@v1": "a git+ssh://git@h.test/a@v1",
		"git+https://me:pw@h.test/r.git#egg=A&x=y": "a git+https://me:pw@h.test/r.git#egg=A&x=y",
		"https://me:pw@h.test/a.zip?token=1":       "a.zip https://me:pw@h.test/a.zip?token=1",
	} {
		r := mustParse(t, func(text string) (Requirement, error) { return ParseArgument(text, "/work") }, text)
		same(t, text, r.String()+" "+r.URL+r.Path, want)
	}
}

func TestFilenames(t *testing.T) {
	same(t, "wheel", mustParse(t, ParseWheelName, "A.b-1.0+cpu-2x-py2.py3-none-any.whl"), "{a-b 1.0+cpu 2x [py2-none-any py3-none-any]}")
	same(t, "builds", []int{CompareBuilds("10", "9z"), CompareBuilds("", "0"), CompareBuilds("1a", "1b")}, "[1 -1 -1]")
	for filename, want := range map[string]string{"a-b-1.0-1.tar.gz": "1.0.post1", "A_B-2.zip": "2", "a-b-c-1.tar.gz": "", "a-b-1.exe": ""} {
		version, _ := SourceVersion(filename, "a-b")
		same(t, filename, version, want)
	}
	many := strings.Repeat("a.", 99) + "a"
	_, err := ParseWheelName("a-1-" + many + "-" + many + "-any.whl")
	same(t, "too many tags", err, "a wheel of a has over 256 tags")
}

func TestDeepMarkerIsRefused(t *testing.T) {
	if _, err := ParseMarker(strings.Repeat("(", 1_000_000)); err == nil || !strings.Contains(err.Error(), "at most 50") {
		t.Errorf("got %v", err)
	}
}

const metadata = "Name: A_b\r\nVersion: 1.0\r\nLicense: one\r\n  Requires-Dist: folded\r\nrequires-python: >=3.6.*\r\n" +
	"Requires-Dist: c\r\n (>=1)\r\nProvides-Extra: X\r\n\r\nRequires-Dist: described\r\n"

func TestParseMetadata(t *testing.T) {
	m, err := ParseMetadata([]byte(metadata))
	same(t, "metadata", fmt.Sprint(m, err), "{a-b 1.0 >=3.6.* [c>=1] [x]} <nil>")
	_, err = ParseMetadata([]byte("<html>Log in</html>"))
	same(t, "a login page", err, "the metadata names no project")
}

const requirements = "\ufeff# comment\r\n--extra-index-url https://gone.test\n-i https://i.test/simple --pre\n--extra-index-url=https://x.test\n" +
	"a==1 \\\r\n    --hash=sha256:aa \\\n    --hash sha256:bb  # why\n-rsub/more.txt\n-e lib\n--only-binary :all:\n--no-binary A\n" +
	"b @ https://${TOKEN}@h.test/b.zip\nnot a requirement\n-r absent.txt\nlast \\"

func TestRequirementsFile(t *testing.T) {
	files := map[string]string{
		"/p/r.txt":           requirements,
		"/p/sub/more.txt":    "-r ../r.txt\n-c 'my pins.txt'\n-f wheels\n",
		"/p/sub/my pins.txt": "\xff\xfec\x00<\x002\x00\r\x00\n\x00",
	}
	var f RequirementsFile
	err := f.Read("/p/r.txt", "/work", func(path string) ([]byte, error) {
		if text, ok := files[filepath.ToSlash(path)]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
	same(t, "requirements", fmt.Sprint(f.Requirements, f.Constraints, err), "[a==1 lib last] [c<2] <nil>")
	same(t, "details", []any{f.Requirements[0].Hashes, f.Requirements[1].Path}, "[[sha256:aa sha256:bb] /work/lib]")
	same(t, "options", []any{f.IndexURL, f.ExtraIndexURLs, f.FindLinks, f.Pre}, "[https://i.test/simple [https://x.test] [/p/sub/wheels] true]")
	same(t, "formats", fmt.Sprint(f.Formats.Allow("a"))+", "+fmt.Sprint(f.Formats.Allow("b")), "false true, true false")
	same(t, "skipped", strings.Join(f.Skipped, "\n"), "r.txt, line 12: it uses an environment variable\n"+
		"r.txt, line 13: it is not a requirement\nr.txt, line 14: cannot read absent.txt: file does not exist")
}

func TestEndlessIncludesStop(t *testing.T) {
	var f RequirementsFile
	err := f.Read("https://h.test/r.txt", "", func(string) ([]byte, error) { return []byte("-r deeper/r.txt"), nil })
	same(t, "skipped", fmt.Sprint(f.Skipped, err), "[r.txt, line 1: over 100 requirements files include one another] <nil>")
}

func TestParseProject(t *testing.T) {
	p, err := ParseProject([]byte(`
build-system.requires = ["hatchling"]
[project]
name = "My.App"
dynamic = ["version"]
dependencies = ["a>=1"]
optional-dependencies.Dev_Tools = ["b; os_name == 'nt' or os_name == 'posix'"]
[dependency-groups]
All = ["c", {include-group = "test"}]
test = ["d", {include-group = "all"}]
`))
	same(t, "project", []any{p.Name, p.Dynamic, p.Requires, p.BuildRequires, p.Groups(), err}, "[my-app false [a>=1 b] [hatchling] [all test] <nil>]")
	optional, env := p.Requires[1].Marker, linux(t).Environment()
	same(t, "extra", []bool{optional.Holds(env), optional.Holds(env, "dev-tools")}, "[false true]")
	same(t, "group", fmt.Sprint(p.Group("all")), "[c d] <nil>")
	same(t, "no group", fmt.Sprint(p.Group("docs")), `[] pyproject.toml has no dependency group "docs"`)
}

func TestParseLock(t *testing.T) {
	lock, err := ParseLock([]byte(`
lock-version = "1.0"
[[packages]]
name = "a"
version = "1"
marker = "'dev' in dependency_groups and 'gui' not in extras"
wheels = [{url = "https://h.test/a-1%2Bx-py3-none-any.whl", size = 7, hashes = {sha256 = "aa"}, upload-time = 2025-01-01T00:00:00Z}]
sdist = {path = "dist/a-1.tar.gz"}
[[packages]]
name = "b"
vcs = {type = "git", url = "https://h.test/b"}
`))
	env := linux(t).Environment()
	same(t, "files", fmt.Sprint(lock.Select(env, nil, []string{"Dev"})[0].Files, err),
		"[{a-1+x-py3-none-any.whl https://h.test/a-1%2Bx-py3-none-any.whl 7 aa} {a-1.tar.gz  0 }] <nil>")
	same(t, "with the extra", lock.Select(env, []string{"gui"}, []string{"dev"}), "[{b   [] true}]")
	_, err = ParseLock([]byte(`lock-version = "2.0"`))
	same(t, "a later format", err, `pylock.toml has lock-version "2.0", and only 1.x is understood`)
}

func FuzzVersion(f *testing.F) {
	f.Add("v1!2.0RC1-3.dev+Ab_01")
	f.Fuzz(func(t *testing.T, text string) {
		v, err := ParseVersion(text)
		if err != nil {
			return
		}
		again := mustParse(t, ParseVersion, v.String())
		if again.Compare(v) != 0 || again.String() != v.String() || !mustParse(t, ParseSpecifiers, "=="+v.String()).Contains(v) {
			t.Errorf("%q is %s, which is %s", text, v, again)
		}
	})
}

func FuzzArgument(f *testing.F) {
	f.Add(`a[b] (>=1, !=2.*) ; os_name == "nt" and ('x' in extras or python_version < "3")`)
	f.Add("git+https://h.test/a#egg=a[b] ; extra == 'c'")
	f.Add("./a-1-2-py3-none-any.whl[x]")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ParseArgument(text, "/work")
		if err != nil {
			return
		}
		if r.Name != Normalize(r.Name) || r.Name+r.URL+r.Path == "" {
			t.Errorf("%q is %#v", text, r)
		}
		mustParse(t, ParseSpecifiers, r.Specifiers.String())
		mustParse(t, ParseMarker, r.Marker.String()).Holds(linux(t).Environment())
	})
}

func FuzzRequirementsFile(f *testing.F) {
	f.Add(requirements)
	f.Fuzz(func(t *testing.T, text string) {
		var file RequirementsFile
		reads := 0
		err := file.Read("/r.txt", "/", func(string) ([]byte, error) { reads++; return []byte(text), nil })
		if err != nil || reads > maxIncludes {
			t.Errorf("%d reads: %v", reads, err)
		}
	})
}

func FuzzMetadata(f *testing.F) {
	f.Add([]byte(metadata))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := ParseMetadata(data); err == nil && m.Name == "" {
			t.Error("no name and no error")
		}
	})
}
