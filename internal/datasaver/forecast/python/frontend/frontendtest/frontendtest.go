// Package frontendtest sets up a user's machine on which a command is first
// forecast and then really run, with an index on loopback.
package frontendtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/indextest"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

// A Machine has an empty home and working folder. In commands and files,
// {INDEX} stands for the URL of its index. A path starts from the working folder, or with "~/".
type Machine struct {
	*indextest.Index
	Home, Dir string
	Env       map[string]string
	Trusted   []string // at first, the index
	Remote    bool

	tb        testing.TB
	ecosystem forecast.Ecosystem
}

// New returns a machine with nothing on its PATH.
func New(tb testing.TB, ecosystem forecast.Ecosystem, packages ...indextest.Package) *Machine {
	m := &Machine{Index: indextest.New(tb, indextest.Options{}), Home: tb.TempDir(), Dir: tb.TempDir(), tb: tb, ecosystem: ecosystem}
	m.Add(packages...)
	m.Trusted, m.Env = []string{m.Host}, map[string]string{}
	for _, variable := range indextest.Env(m.Home) {
		name, value, _ := strings.Cut(variable, "=")
		m.Env[name] = value
	}
	m.Env["PATH"] = tb.TempDir()
	return m
}

// Install puts the named real clients on PATH, with Python and what their launchers need.
func (m *Machine) Install(clients ...string) *Machine {
	m.tb.Helper()
	python, _ := filepath.EvalSymlinks(testenv.Installed(m.tb, "clients/bin/python")) // out of the clients' environment
	programs := map[string]string{
		"python": python, "python3": python,
		"realpath": testenv.Program(m.tb, "realpath"), "dirname": testenv.Program(m.tb, "dirname"),
	}
	for _, name := range clients {
		programs[name] = testenv.Installed(m.tb, "clients/bin/"+name)
	}
	for name, path := range programs {
		if err := os.Symlink(path, filepath.Join(m.Env["PATH"], name)); err != nil {
			m.tb.Fatal(err)
		}
	}
	return m
}

// Remove deletes files and folders.
func (m *Machine) Remove(paths ...string) {
	m.tb.Helper()
	for _, path := range paths {
		if err := os.RemoveAll(m.abs(path)); err != nil {
			m.tb.Fatal(err)
		}
	}
}

func (m *Machine) abs(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(m.Home, rest)
	}
	return filepath.Join(m.Dir, path)
}

// Write saves a file, making its folder.
func (m *Machine) Write(path, text string) {
	m.tb.Helper()
	path = m.abs(path)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(m.expand(text)), 0o644)
	}
	if err != nil {
		m.tb.Fatal(err)
	}
}

func (m *Machine) expand(text string) string { return strings.ReplaceAll(text, "{INDEX}", m.URL) }

// Forecast sizes the one download in a command. An error becomes an unknown size's note.
func (m *Machine) Forecast(text string) forecast.Size {
	m.tb.Helper()
	config := lookuptest.Config(m.tb, m.Env, m.Trusted...)
	config.Remote = m.Remote
	downloads := recognize(m.tb, m.ecosystem, m.expand(text), command.Terminal{Dir: m.Dir, Getenv: config.Getenv})
	if len(downloads) != 1 || downloads[0].Size == nil {
		m.tb.Fatalf("%s: got %d downloads, want one with a size", text, len(downloads))
	}
	return size(m.tb, downloads[0], lookuptest.Open(m.tb, config))
}

func size(tb testing.TB, download forecast.Download, s *lookup.Session) forecast.Size {
	size, err := download.Size(tb.Context(), s)
	if err != nil {
		return forecast.Size{Certainty: forecast.Unknown, Notes: []string{err.Error()}}
	}
	return size
}

// Run runs a command, which must succeed, and returns the files that it downloaded.
func (m *Machine) Run(text string) map[string]int64 {
	m.tb.Helper()
	cmd := exec.CommandContext(m.tb.Context(), testenv.Program(m.tb, "sh"), "-c", m.expand(text))
	cmd.Dir = m.Dir
	for name, value := range m.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	m.Downloads()
	if out, err := cmd.CombinedOutput(); err != nil {
		m.tb.Fatalf("%s: %v\n%s", text, err, out)
	}
	return m.Downloads()
}

// Check compares a command's forecast with what it then downloads, which must be so many files.
func (m *Machine) Check(client, state, text string, files int) {
	m.tb.Helper()
	size := m.Forecast(text)
	downloads := m.Run(text)
	indextest.Compare(m.tb, client, state, size, downloads)
	if len(downloads) != files {
		m.tb.Errorf("%s downloaded %v, but the test is made for %d files", text, downloads, files)
	}
	if size.Certainty == forecast.Unknown || size.Certainty == forecast.AtLeast {
		m.tb.Errorf("%s is %s: %q", text, size.Certainty, size.Notes)
	}
}

// Want checks a command's forecast against its [Summary], and that a note holds each of the phrases.
func (m *Machine) Want(text, summary string, phrases ...string) {
	m.tb.Helper()
	size := m.Forecast(text)
	notes := strings.Join(size.Notes, "; ")
	if got := Summary(size); got != summary {
		m.tb.Errorf("%s\n got %s\nwant %s\nnotes: %s", text, got, summary, notes)
	}
	for _, phrase := range phrases {
		if !strings.Contains(notes, phrase) {
			m.tb.Errorf("%s: the notes %q lack %q", text, notes, phrase)
		}
	}
}

// Summary returns "none", or a size's certainty and sorted files: "exact: a 1.0, b 2.0".
func Summary(size forecast.Size) string {
	if size.None {
		return "none"
	}
	var names []string
	for _, file := range size.Files {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return strings.TrimSuffix(string(size.Certainty)+": "+strings.Join(names, ", "), ": ")
}

// Targets checks what is recognised in each command: its Target, or "" for no download.
func Targets(tb testing.TB, ecosystem forecast.Ecosystem, targets map[string]string) {
	tb.Helper()
	for text, want := range targets {
		var got []string
		for _, download := range recognize(tb, ecosystem, text, command.Terminal{Dir: tb.TempDir()}) {
			got = append(got, download.Target)
		}
		if strings.Join(got, " | ") != want || want == "" && len(got) > 0 {
			tb.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func recognize(tb testing.TB, ecosystem forecast.Ecosystem, text string, terminal command.Terminal) []forecast.Download {
	tb.Helper()
	invocations, err := command.Parse(text, terminal)
	if err != nil {
		tb.Fatalf("%s: %v", text, err)
	}
	var downloads []forecast.Download
	for _, inv := range invocations {
		downloads = append(downloads, ecosystem.Recognize(inv)...)
	}
	return downloads
}
