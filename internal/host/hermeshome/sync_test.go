package hermeshome

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"satchel/internal/datasaver/budget"
	"satchel/internal/settings"
	"satchel/internal/testenv"
	"satchel/internal/tool"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func set(name, text string) error {
	p, _ := tool.ParamsOf[budget.Settings]().Find(name)
	return settings.Set[budget.Settings](p, text)
}

// A profile is a home with the plugin.
type profile string

func newProfile(t *testing.T, daily string) profile {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(home, "plugins", PluginName), 0o700))
	profile(home).show(t, daily)
	return profile(home)
}

func (p profile) show(t *testing.T, daily string) {
	text := "plugins: {entries: {satchel: {settings: {daily_budget_mb: " + daily + "}}}}\n"
	must(t, os.WriteFile(filepath.Join(string(p), "config.yaml"), []byte(text), 0o600))
}

func wantDaily(t *testing.T, want string, profiles ...profile) {
	t.Helper()
	s, err := settings.Load[budget.Settings]()
	if must(t, err); s.Spelled()["daily_budget_mb"] != want {
		t.Errorf("satchel has %v, want %s", s.Daily, want)
	}
	for i, p := range profiles {
		c, err := readConfig(string(p))
		if must(t, err); spell(Shared()[0], c.get("daily_budget_mb")) != want {
			t.Errorf("profile %d has %s, want %s", i, c.text, want)
		}
	}
}

func TestTheLatestChangeReachesEveryLinkedProfile(t *testing.T) {
	t.Setenv("SATCHEL_HOME", t.TempDir())
	a, b, unlinked := newProfile(t, "null"), newProfile(t, "null"), newProfile(t, "7")
	must(t, Link(string(a)))
	must(t, Link(string(b)))
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, "500"},
		{func() { b.show(t, "100") }, "100"},
		{func() { must(t, set("daily_budget_mb", "1,5 gb")) }, "1536"},
		{func() { a.show(t, "2 GB") }, "2048"},
		{func() { a.show(t, "null") }, "2048"}, // as after a reinstall
		{func() { must(t, set("daily_budget_mb", "")) }, "500"},
	} {
		step.change()
		must(t, Sync(set))
		wantDaily(t, step.want, a, b)
	}

	t.Setenv("SATCHEL_DAILY_BUDGET_MB", "1")
	must(t, Sync(set))
	t.Setenv("SATCHEL_DAILY_BUDGET_MB", "")
	a.show(t, "lots")
	if err := Sync(set); err == nil || !strings.Contains(err.Error(), `config.yaml, the new value: daily_budget_mb cannot be "lots"`) {
		t.Errorf("got %v", err)
	}
	wantDaily(t, "500", b)
	if c, _ := readConfig(string(unlinked)); c.get("daily_budget_mb") != "7" {
		t.Errorf("an unlinked profile became %s", c.text)
	}
}

func TestVersion1OpensAndALaterOneIsLeftAlone(t *testing.T) {
	p := newProfile(t, "300")
	text := strings.Replace(string(testenv.Read(t, "testdata/v1/hermes.json")), "HOME", strings.ReplaceAll(string(p), `\`, `\\`), 1)
	path := testenv.Write(t, "hermes.json", []byte(text))
	t.Setenv("SATCHEL_HOME", filepath.Dir(path))
	must(t, Sync(set))
	wantDaily(t, "500", p) // 300 had been seen, so it is no change

	must(t, os.WriteFile(path, []byte(`{"version": 2, "seen": []}`), 0o600))
	if err := Link(string(p)); err == nil || !strings.Contains(err.Error(), "format version 2") || len(testenv.Read(t, path)) > 30 {
		t.Errorf("got %v", err)
	}
}

var layouts = map[string]string{
	"# mine\nplugins:\n  enabled:\n  - satchel # on\n":                    "# mine\nplugins:\n  entries:\n    satchel:\n      settings:\n        mode: enforce\n  enabled:\n  - satchel # on\n",
	"\uFEFFplugins:\r\n    entries: {}\r\n":                               "\uFEFFplugins:\r\n    entries: {satchel: {settings: {mode: enforce}}, }\r\n",
	"plugins:\n  entries:\nb: 1\n":                                        "plugins:\n  entries: {satchel: {settings: {mode: enforce}}}\nb: 1\n",
	"plugins: {é: ü, entries: {satchel: {settings: {mode: 'ask'}}}} # c":  "plugins: {é: ü, entries: {satchel: {settings: {mode: enforce}}}} # c",
	"plugins:\n  entries:\n    satchel:\n      settings:\n        a: 1\n": "plugins:\n  entries:\n    satchel:\n      settings:\n        mode: enforce\n        a: 1\n",
	"a: &a {entries: {}}\nplugins: *a\n":                                  "",
	"plugins: [satchel]\n":                                                "",
}

func TestASettingIsSplicedInOrNotAtAll(t *testing.T) {
	for before, want := range layouts {
		var c config
		must(t, c.parse([]byte(before)))
		if got, err := c.with("mode", "enforce"); string(got) != want {
			t.Errorf("%q became %q, %v; want %q", before, got, err, want)
		}
	}
}

func FuzzSplice(f *testing.F) {
	for text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var c config
		if c.parse([]byte(text)) != nil {
			return
		}
		if after, err := c.with("mode", "enforce"); err == nil && (c.parse(after) != nil || c.get("mode") != "enforce") {
			t.Errorf("%q became %q", text, after)
		}
	})
}
