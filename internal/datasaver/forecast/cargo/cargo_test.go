package cargo

import (
	"path/filepath"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/forecasttest"
)

func downloads(t *testing.T, dir, text string) []forecast.Download {
	t.Helper()
	return forecasttest.Downloads(t, Ecosystem, command.Terminal{Dir: dir}, text)
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]string{
		"cargo build --release 2>&1 | tail":                "build",
		"cargo b":                                          "build",
		"cargo +nightly -Z unstable-options check":         "check",
		"cargo --color never test -p core parse -- --help": "test",
		"cargo run --bin x -- --offline":                   "run",
		"cargo run input.txt --help":                       "run",
		"cargo clippy --all-targets -- -D warnings":        "clippy",
		"cargo doc --no-deps":                              "doc",
		"cargo fetch --locked":                             "fetch",
		"cargo vendor third_party":                         "vendor",
		"cargo tree -i syn":                                "tree",
		"cargo metadata --format-version 1":                "metadata",
		"cargo nextest run":                                "nextest",
		"cargo update -p serde":                            "update",
		"cargo add tokio -F full serde@1 --rename s":       "add tokio serde@1",
		"cargo install --version 14.1.0 --root x ripgrep":  "install ripgrep",
		"cargo install -j 4 --locked a b":                  "install a b",
		"cargo install --path .":                           "install .",
		"cargo install --git https://me:pw@a.test/x.git":   "install https://a.test/x.git",
		"cargo binstall just":                              "binstall just",
		"cargo build --offline":                            "",
		"cargo --frozen test":                              "",
		"CARGO_NET_OFFLINE=true cargo build":               "",
		"cargo build --help":                               "",
		"cargo --version; cargo clippy --version":          "",
		"cargo install --list":                             "",
		"cargo add --path ../util util":                    "",
		"cargo add --dry-run serde":                        "",
		"cargo metadata --no-deps":                         "",
		"cargo fmt --check; cargo clean; cargo new x":      "",
		"cargo help install":                               "",
		"cargo uninstall ripgrep":                          "",
		"echo cargo build":                                 "",
	} {
		var targets []string
		for _, d := range downloads(t, t.TempDir(), text) {
			targets = append(targets, d.Target)
		}
		if got := strings.Join(targets, ", "); got != want {
			t.Errorf("%s: found %q, want %q", text, got, want)
		}
	}
}

func TestRequirements(t *testing.T) {
	for _, c := range []struct{ text, allowed, refused string }{
		{"1.2.3", "1.2.3 1.9.0+build", "1.2.2 2.0.0 1.3.0-rc.1"},
		{"^0.2.3", "0.2.3 0.2.9", "0.3.0"},
		{"0.0.3", "0.0.3", "0.0.4"},
		{"0.0", "0.0.0 0.0.9", "0.1.0"},
		{"0", "0.9.0", "1.0.0"},
		{"~1.2.3", "1.2.9", "1.3.0 1.2.2"},
		{"~1", "1.9.0", "2.0.0"},
		{"*", "0.0.1 9.0.0", "1.0.0-alpha"},
		{"1.2.*", "1.2.7", "1.3.0"},
		{"= 1.2", "1.2.7", "1.3.0"},
		{">1.2, <=2", "1.3.0 2.9.9", "1.2.9 3.0.0"},
		{">= 1.2.0, < 1.5", "1.2.0 1.4.9", "1.5.0"},
		{"1.0.0-next.2", "1.0.0-next.10 1.0.0 1.2.0", "1.0.0-next.1 1.0.1-next.3"},
	} {
		req, err := parseRequirement(c.text)
		if err != nil {
			t.Fatal(err)
		}
		for version := range strings.FieldsSeq(c.allowed + " " + c.refused) {
			if want := strings.Contains(" "+c.allowed+" ", " "+version+" "); req.allows(version) != want {
				t.Errorf("%q allows %s: want %v", c.text, version, want)
			}
		}
	}
	for _, text := range []string{"one", "=>1", "1.2.3.4"} {
		if req, err := parseRequirement(text); err == nil {
			t.Errorf("%q was read as %v", text, req)
		}
	}
}

func TestPlatformConditions(t *testing.T) {
	linux := newPlatform("aarch64-unknown-linux-musl")
	for target, want := range map[string]verdict{
		"aarch64-unknown-linux-musl": yes,
		"x86_64-pc-windows-gnu":      no,
		"cfg(unix)":                  yes,
		"cfg(loom)":                  no,
		"cfg(any())":                 no,
		`cfg(all(not(windows), any(target_env = "gnu", target_pointer_width="64",),))`: yes,
		`cfg(not(target_has_atomic = "ptr"))`:                                          maybe,
		`cfg(all(windows, target_feature = "sse2"))`:                                   no,
		"cfg(all(unix": maybe,
	} {
		if got := linux.matches(target); got != want {
			t.Errorf("%s: got %d, want %d", target, got, want)
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add(">=1.2.*, <2.0.0-rc.1+x", "1.5.0")
	f.Add(`all(unix, not(target_os = "macos"))`, "")
	f.Add(`{"name":"a","vers":"1.0.0","deps":[{"name":"b"}]}`, "1.0.0")
	f.Add("[[package]]\nname='a'\nversion='1.0.0'\ndependencies=['a 1.0.0 (x)']", "")
	f.Fuzz(func(t *testing.T, text, version string) {
		if req, err := parseRequirement(text); err == nil && req.allows(version) && series(version) == "" {
			t.Errorf("%q allows %q, which is no version", text, version)
		}
		host := newPlatform(hostTriple())
		if v := host.matches("cfg(" + text + ")"); v < no || v > yes {
			t.Errorf("the verdict is %d", v)
		}
		for _, l := range parseIndex([]byte(text)) {
			if rel, ok := decodeRelease(l.line); ok && !filepath.IsLocal(rel.Name+"-"+rel.Version) {
				t.Errorf("%+v leads out of a folder", rel)
			}
		}
		findCached([]byte(text), version)
		lock, _ := parseLock([]byte(text))
		for _, packages := range lock {
			lock.release(&packages[0])
		}
	})
}
