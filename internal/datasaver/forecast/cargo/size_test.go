package cargo

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

const appDependencies = `
dev-dependencies.mock = "1"
features = {fancy = ["web/pretty"], packed = ["web/packer"]}
[dependencies]
web = "1"
`

func app(w *world) { w.member(".", "app", appDependencies) }

func workspace(w *world) {
	w.write("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['parts/*']\ndefault-members = ['parts/a']\n"+
		"dependencies.text = {version = '1', default-features = false}\n")
	w.member("parts/a", "a", "dependencies = {text = {workspace = true, features = ['wide']}, util.path = '../../util'}")
	w.member("parts/b", "b", "dependencies = {json = '1'}")
	w.member("util", "util", "dependencies = {io = '1'}\ndev-dependencies = {mock = '1'}")
}

// withLock has cargo lock a project, and then forgets what it cached.
func withLock(setUp func(*world)) func(*world) {
	return func(w *world) { setUp(w); w.run("cargo generate-lockfile"); w.newUser() }
}

func after(setUp func(*world), command string) func(*world) {
	return func(w *world) { setUp(w); w.run(command) }
}

func TestAccuracy(t *testing.T) {
	half := func(w *world) { withLock(app)(w); w.run("cargo install tool@1.1.0") }
	for _, c := range []struct {
		state   string
		setUp   func(*world)
		command string // a forecast of the first part must cover the rest
		want    forecast.Certainty
	}{
		{"build-cold", withLock(app), "cargo build", forecast.Exact},
		{"build-half", half, "cargo build", forecast.Exact},
		{"fetch-cold", withLock(app), "cargo fetch", forecast.Exact},
		{"fetch-half", half, "cargo fetch", forecast.Exact},
		{"fetch-target", withLock(app), "cargo fetch --target x86_64-pc-windows-msvc", forecast.Exact},
		{"cross-build", withLock(app), "cargo check --target x86_64-pc-windows-msvc", forecast.Exact},
		{"metadata", withLock(app), "cargo metadata --format-version 1", forecast.Exact},
		{"tree", withLock(app), "cargo tree", forecast.Exact},
		{"vendor", withLock(app), "cargo vendor --respect-source-config", forecast.Exact},
		{"test", withLock(app), "cargo test --features packed", forecast.Exact},
		{"weak-feature", withLock(app), "cargo check -F fancy", forecast.Exact},
		{"unlocked", app, "cargo build", forecast.Estimate},
		{"old-lock", after(withLock(app), "cargo update -p log --precise 0.4.1"), "cargo build", forecast.Exact},
		{"conflict", func(w *world) { w.member(".", "app", "dependencies = {log = '0.4', pinned = '1'}") }, "cargo build", forecast.Estimate},
		{"edited", func(w *world) {
			after(app, "cargo build")(w)
			w.member(".", "app", appDependencies+"json = '1'\nlog = '=0.4.1'")
		}, "cargo build", forecast.Estimate},
		{"patched", withLock(func(w *world) {
			w.member("log", "log", "dependencies = {zip = '1'}")
			w.member(".", "app", "patch."+defaultName+".log.path = 'log'\n"+appDependencies)
		}), "cargo build", forecast.Exact},
		{"workspace-default", withLock(workspace), "cargo build", forecast.Exact},
		{"workspace-all", withLock(workspace), "cargo test --workspace --exclude a", forecast.Exact},
		{"workspace-member", withLock(workspace), "cargo check --manifest-path parts/b/Cargo.toml", forecast.Exact},
		{"alternative", func(w *world) {
			w.configure(fmt.Sprintf("registries.ours.index = '%s'", w.index))
			w.member(".", "app", "dependencies.pinned = {version = '1', registry = 'ours'}")
			w.run("cargo generate-lockfile")
		}, "cargo fetch", forecast.Exact},
		{"install-cold", app, "cargo install tool", forecast.Estimate},
		{"install-half", half, "cargo install tool --version 1.0.0 --features json", forecast.Estimate},
		{"install-all-features", app, "cargo install tool@1.0.0 --all-features", forecast.Estimate},
		{"install-again", func(w *world) {
			home := filepath.Join(w.env["HOME"], ".cargo")
			w.write(filepath.Join(home, "bin/tool"), "")
			w.write(filepath.Join(home, ".crates.toml"), fmt.Sprintf("[v1]\n\"tool 1.1.0 (%s)\" = ['tool']\n", w.index))
		}, "cargo install tool --index INDEX", forecast.Estimate},
		{"add", after(app, "cargo build"), "cargo add json -F color && cargo build", forecast.Estimate},
		{"update", after(after(withLock(app), "cargo update -p log --precise 0.4.1"), "cargo build"), "cargo update && cargo build", forecast.Estimate},
	} {
		t.Run(c.state, func(t *testing.T) {
			w := newWorld(t)
			c.setUp(w)
			c.command = strings.ReplaceAll(c.command, "INDEX", w.index)
			size := w.forecast(c.command)
			w.counter.Reset()
			for command := range strings.SplitSeq(c.command, "&&") {
				w.run(command)
			}
			fetched := w.counter.Bytes()
			maps.DeleteFunc(fetched, func(path string, _ int64) bool { return strings.HasPrefix(path, "/index/") })
			foreseen, total := map[string]int64{}, int64(0)
			for _, file := range size.Files {
				foreseen["/crates/"+strings.ReplaceAll(file.Name, " ", "/")+"/download"], total = file.Bytes, total+file.Bytes
			}
			if len(fetched) == 0 || !maps.Equal(foreseen, fetched) || total*100 < w.counter.Total()*98 || size.Certainty != c.want {
				t.Errorf("forecast %+v, want %s\ncargo fetched %v", size, c.want, fetched)
			}
			t.Logf("accuracy: cargo %s files=%d forecast=%d real=%d", c.state, len(fetched), total, w.counter.Total())
		})
	}
}

func (w *world) want(text string, certainty forecast.Certainty, files int, note string) {
	w.Helper()
	size := w.forecast(text)
	if size.Certainty != certainty || len(size.Files) != files || !strings.Contains(strings.Join(size.Notes, "; "), note) {
		w.Errorf("%s: %+v, want %d files, %s, noting %q", text, size, files, certainty, note)
	}
}

func (w *world) wantNothing(text string) {
	w.Helper()
	w.counter.Reset()
	if size := w.forecast(text); !size.None || len(w.counter.Requests()) > 0 {
		w.Errorf("%s: %+v after asking for %q, want no download", text, size, w.counter.Requests())
	}
}

func TestBuildsThatNeedNothing(t *testing.T) {
	w := newWorld(t)
	w.wantNothing("cargo build")
	app(w)
	w.wantNothing("cargo build --config net.offline=true")
	w.run("cargo build")
	w.wantNothing("cargo build --release")
	w.want("cargo test", forecast.Exact, 1, "cached")
	w.want("cargo add log", forecast.Exact, 0, "cached every crate")

	w.newUser()
	w.write(".cargo/config.toml", "source."+defaultName+".replace-with = 'vendored'\nsource.vendored.directory = 'vendor'\n")
	w.wantNothing("cargo test")
}

func TestOnlyTheUsersOwnRegistriesAreTrusted(t *testing.T) {
	w := newWorld(t)
	w.configure("")
	w.member(".", "app", "dependencies.json = {version = '1', registry = 'our-own'}")
	w.want("cargo build", forecast.Unknown, 0, "no registry called")
	w.wantNothing("CARGO_REGISTRIES_OUR_OWN_INDEX=" + w.index + " cargo build")
	w.wantNothing("cargo install tool --index " + w.index)
	w.write(".cargo/config.toml", fmt.Sprintf("registries.our-own.index = '%s'", w.index))
	w.wantNothing("cargo build")
	w.write("home/config.toml", w.mirrorConfig())
	w.wantNothing("CARGO_HOME=home cargo install tool")

	w.env["CARGO_REGISTRIES_OUR_OWN_INDEX"] = w.index
	w.want("cargo build", forecast.Estimate, 1, "chosen from the index")
}

func TestALargeLockIsAnUpperBound(t *testing.T) {
	w := newWorld(t)
	withLock(app)(w)
	lock := string(testenv.Read(t, filepath.Join(w.dir, "Cargo.lock")))
	for i := range maxIndexed {
		lock += fmt.Sprintf("[[package]]\nname = 'other%d'\nversion = '1.0.0'\n", i)
	}
	w.write("Cargo.lock", lock)
	w.counter.Reset()
	w.want("cargo build", forecast.AtMost, 11, "other platforms")
	w.want("cargo fetch", forecast.Exact, 12, "")
	if asked := w.counter.Bytes(); len(asked) != 1 {
		t.Errorf("fetched %v, want only config.json", asked)
	}
}

func TestWhatCannotBeSizedIsSaid(t *testing.T) {
	w := newWorld(t)
	w.want("cargo install absent", forecast.Unknown, 0, "not found")
	w.want("cargo install tool@7.0.0", forecast.Unknown, 0, "no version")
	w.want("cargo install json $(cat more)", forecast.AtLeast, 1, "only when the command runs")
	w.want("cargo install json -F $(cat more)", forecast.AtLeast, 1, "features that are known only")
	w.want("cd cloned && cargo build", forecast.Unknown, 0, "does not exist yet")

	w.member(".", "app", "dependencies = {json = '1', far.git = 'https://a.test/far.git'}")
	w.want("cargo build", forecast.AtLeast, 1, "far: it comes from a git repository")
	w.write("Cargo.lock", "[[package]]\nname = 'far'\nversion = '0.4.9'\nsource = 'git+https://a.test/far.git#0123456789abcdef'\n")
	w.member(filepath.Join(w.env["HOME"], ".cargo/git/checkouts/far-00ff/0123456"), "far", "dependencies.io = '1'")
	w.want("cargo build", forecast.Estimate, 2, "")

	w.write(filepath.Join(w.env["HOME"], ".rustup/toolchains/stable-"+hostTriple(), "bin"), "")
	w.want("cargo +stable build", forecast.Estimate, 2, "")
	w.write("rust-toolchain.toml", "toolchain.channel = '1.99'")
	w.want("cargo build", forecast.AtLeast, 2, "the 1.99 toolchain")

	if size, err := downloads(t, w.dir, "cargo build")[0].Size(t.Context(), lookuptest.Session(t, w.env).Away()); err == nil {
		t.Errorf("another machine's build was sized from this one's files: %+v", size)
	}
}

func TestTheDefaultIndexIsTheOneThatCargoHasUsed(t *testing.T) {
	w := newWorld(t)
	home, s := w.TempDir(), lookuptest.Session(t, nil)
	if reg := openRegistry(t.Context(), s, home, sourceTable{}); reg.indexErr == nil {
		t.Errorf("an index was made up: %s", reg.index)
	}
	host := "example." + defaultHost()
	for _, name := range []string{host, "mirror.test"} {
		w.write(filepath.Join(home, "registry/index", name+"-00ff/config.json"), fmt.Sprintf(`{"dl":"https://%s/dl","api":%q}`, name, defaultAPI()))
	}
	reg := openRegistry(t.Context(), s, home, sourceTable{})
	if template, _ := reg.template(); reg.index != "https://"+host+"/" || template != "https://"+host+"/dl" {
		t.Errorf("the index is %q and archives are at %q", reg.index, template)
	}
}
