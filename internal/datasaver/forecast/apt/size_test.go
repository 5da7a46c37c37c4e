package apt

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

// packages are the repository's, with their relations. Each is 10 KB larger than the one before.
var packages = [][2]string{
	{"editor", "Depends: libtext (>= 2), spell | grammar, mailer\nRecommends: manual\nSuggests: themes\n"},
	{"libtext", "Depends: libbase\n"},
	{"libbase", ""},
	{"spell", "Depends: libbase, libnew\n"},
	{"libnew", ""},
	{"grammar", ""},
	{"postman", "Provides: mailer\n"},
	{"manual", ""},
	{"themes", ""},
	{"g++", ""},
}

// A machine is an apt root of its own, whose one source is a loopback repository.
// It shares no list, setting or state with the machine that runs the test.
type machine struct {
	*testing.T
	root    string
	env     map[string]string
	counter *lookuptest.Counter
}

func newMachine(t *testing.T) *machine {
	t.Parallel()
	testenv.Program(t, "apt-get")
	m := &machine{T: t, root: t.TempDir()}
	m.counter = &lookuptest.Counter{Handler: http.FileServer(http.Dir(filepath.Join(m.root, "repository")))}
	server := httptest.NewServer(m.counter)
	t.Cleanup(server.Close)

	var index string
	for i, p := range packages {
		file := p[0] + "_2.0_all.deb"
		size, sum := m.publish(file, 10_000*(i+1))
		index += fmt.Sprintf("Package: %s\nVersion: 2.0\nArchitecture: all\n%sFilename: ./%s\nSize: %d\nSHA256: %s\n\n", p[0], p[1], file, size, sum)
	}
	m.write("repository/Packages", index)
	size, sum := m.publish("editor_2.0.tar.xz", 77_000)
	m.write("repository/Sources", fmt.Sprintf("Package: editor\nBinary: editor\nVersion: 2.0\nArchitecture: all\n"+
		"Build-Depends: libtext, g++\nDirectory: .\nChecksums-Sha256:\n %s %d editor_2.0.tar.xz\n\n", sum, size))

	m.write("etc/apt/sources.list", fmt.Sprintf("deb [trusted=yes] %[1]s ./\ndeb-src [trusted=yes] %[1]s ./\n", server.URL))
	for _, dir := range []string{"etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial", "var/cache/apt/archives/partial", "work"} {
		if err := os.MkdirAll(filepath.Join(m.root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	m.write("apt.conf", fmt.Sprintf(`Dir "%[1]s/"; Dir::State::status "%[1]s/status";
		APT { Architecture "amd64"; Architectures "amd64"; Sandbox::User "root"; Build-Essential "g++"; };
	`, m.root))
	m.install()
	m.env = map[string]string{"APT_CONFIG": filepath.Join(m.root, "apt.conf")}
	m.run("apt-get update")
	return m
}

func (m *machine) write(name, text string) {
	path := filepath.Join(m.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) publish(file string, size int) (int, string) {
	text := strings.Repeat("x", size)
	m.write("repository/"+file, text)
	return size, fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// install records packages, each "NAME VERSION", as installed.
func (m *machine) install(installed ...string) {
	var status string
	for _, p := range installed {
		name, version, _ := strings.Cut(p, " ")
		status += fmt.Sprintf("Package: %s\nStatus: install ok installed\nVersion: %s\nArchitecture: all\n\n", name, version)
	}
	m.write("status", status)
}

// run runs the real client, which only downloads.
func (m *machine) run(text string) {
	words := strings.Fields(text)
	if words[1] != "update" && words[1] != "download" {
		words = append(words, "--download-only", "--yes")
	}
	cmd := exec.CommandContext(m.Context(), words[0], words[1:]...)
	cmd.Dir = filepath.Join(m.root, "work")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.root, "APT_CONFIG=" + m.env["APT_CONFIG"]}
	if out, err := cmd.CombinedOutput(); err != nil {
		m.Fatalf("%s: %v\n%s", text, err, out)
	}
}

func (m *machine) forecastIn(s *lookup.Session, text string) (forecast.Size, error) {
	return downloads(m.T, filepath.Join(m.root, "work"), text)[0].Size(m.Context(), s)
}

func (m *machine) forecast(text string) (forecast.Size, error) {
	return m.forecastIn(lookuptest.Session(m, m.env), text)
}

func TestAccuracy(t *testing.T) {
	old := []string{"libbase 1.0", "spell 1.0", "manual 2.0"}
	for _, c := range []struct {
		state, command, before string
		installed              []string
		files                  int
	}{
		{state: "cold", command: "apt-get install editor", files: 7},
		{state: "half-installed", command: "apt-get install editor", installed: []string{"libbase 2.0", "libtext 2.0", "grammar 2.0"}, files: 3},
		{state: "half-cached", command: "apt-get install editor", before: "apt-get install spell", files: 4},
		{state: "lean", command: "apt-get install -o APT::Install-Recommends=false editor g++=2.0", files: 7},
		{state: "suggests", command: "apt install --install-suggests editor", files: 8},
		{state: "reinstall", command: "apt-get reinstall manual", installed: old, files: 1},
		{state: "upgrade", command: "apt-get upgrade", installed: old, files: 1},
		{state: "upgrade-with-new", command: "apt upgrade", installed: old, files: 3},
		{state: "full-upgrade", command: "apt full-upgrade", installed: old, files: 3},
		{state: "build-dep", command: "apt-get build-dep editor", files: 3},
		{state: "download", command: "apt-get download editor manual", before: "apt-get download manual", files: 1},
		{state: "source", command: "apt-get source editor", files: 1},
	} {
		t.Run(c.state, func(t *testing.T) {
			m := newMachine(t)
			if m.install(c.installed...); c.before != "" {
				m.run(c.before)
			}
			m.counter.Reset()
			size, err := m.forecast(c.command)
			if err != nil || size.Certainty != forecast.Exact || len(m.counter.Requests()) > 0 {
				t.Fatalf("forecast %+v, %v, after asking for %q", size, err, m.counter.Requests())
			}
			m.run(c.command)
			fetched := m.counter.Bytes()
			for _, file := range size.Files {
				if name := strings.Fields(file.ID)[1]; fetched["/./"+name] != file.Bytes {
					t.Errorf("forecast %+v, but apt fetched %v", file, fetched)
				}
			}
			if len(size.Files) != c.files || len(fetched) != c.files {
				t.Errorf("forecast %v and apt fetched %v, want %d files", size.Files, fetched, c.files)
			}
			t.Logf("accuracy: apt-get %s files=%d forecast=%d real=%d", c.state, len(fetched), total(size.Files), m.counter.Total())
		})
	}
}

func TestCheaperWaySaysWhatItSaves(t *testing.T) {
	m := newMachine(t)
	for text, want := range map[string]string{
		"apt install editor":                         "--no-install-recommends saves 80 KB",
		"apt install editor --no-install-recommends": "",
		"apt install spell":                          "",
	} {
		if size, err := m.forecast(text); err != nil || size.Cheaper != want {
			t.Errorf("%s: %q, %v; want %q", text, size.Cheaper, err, want)
		}
	}
}

func TestDoubtsAreStated(t *testing.T) {
	m := newMachine(t)
	want := func(text string, certainty forecast.Certainty, reason string) {
		t.Helper()
		size, err := m.forecast(text)
		if err != nil {
			size = forecast.Size{Certainty: forecast.Unknown, Notes: []string{err.Error()}}
		}
		if size.Certainty != certainty || !strings.Contains(strings.Join(size.Notes, "; "), reason) {
			t.Errorf("%s: %+v, want %s because %q", text, size, certainty, reason)
		}
	}
	want("apt install ./tool.deb", forecast.Unknown, "what it depends on")
	want("apt install ./tool.deb spell", forecast.AtLeast, "what it depends on")
	want("apt install spell $(cat more)", forecast.AtLeast, "only when the command runs")
	want("apt install spell '?section(editors)'", forecast.AtLeast, "no package name")
	want("apt install absent", forecast.Unknown, "Unable to locate package absent")
	want("aptitude -R install editor", forecast.Estimate, "aptitude")
	want("apt-get -o Dpkg::Use-Pty=0 install spell", forecast.Exact, "apt's own lists")

	if _, err := m.forecastIn(lookuptest.Session(t, m.env).Away(), "apt install spell"); err == nil {
		t.Error("another machine's install was sized from this one's lists")
	}

	lists, then := filepath.Join(m.root, "var/lib/apt/lists"), time.Now().Add(-30*day)
	for _, dir := range []string{lists, filepath.Join(lists, "partial")} {
		if err := os.Chtimes(dir, then, then); err != nil {
			t.Fatal(err)
		}
	}
	want("apt install spell", forecast.Estimate, "30 days old")
	want("apt upgrade", forecast.AtLeast, "more upgrades")

	if err := os.RemoveAll(lists); err != nil {
		t.Fatal(err)
	}
	want("apt upgrade", forecast.Unknown, "no package lists")
}

func TestTheCommandsConfigurationIsNeverApplied(t *testing.T) {
	m := newMachine(t)
	setting := "APT::Install-Suggests=true"
	m.write("work/own.conf", `APT::Install-Suggests "true";`)
	own := filepath.Join(m.root, "work/own.conf")
	for _, text := range []string{
		"apt-get -c " + own + " install editor",
		"APT_CONFIG=" + own + " apt-get install editor",
		"apt-get install editor -- -o " + setting,
		"apt-get install editor -t 'x -o " + setting + "'",
		"apt-get install editor -o Dir::Etc::main=" + own,
	} {
		size, err := m.forecast(text)
		suggested := slices.ContainsFunc(size.Files, func(f forecast.File) bool { return f.Name == "themes 2.0" })
		if err != nil || suggested || len(size.Files) == 0 || size.Certainty == forecast.Exact {
			t.Errorf("%s: %+v, %v", text, size, err)
		}
	}
}
