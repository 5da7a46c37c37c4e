//go:build linux

package e2e

import (
	"os"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

func TestInstallAndUninstallInEveryProfile(t *testing.T) {
	u := newHermesUser(t)
	u.write(".hermes/profiles/work/config.yaml", "plugins: {enabled: [image-utils]}\n")
	u.write(".hermes/profiles/work/plugins/images/plugin.yaml", "name: image-utils\nprovides_tools: [image_info]\n")
	u.write(".hermes/profiles/work/plugins/images/__init__.py", "def register(ctx): pass\n")

	u.want(u.run(0, "satchel", "install", "hermes", "--all-profiles", "--dry-run"), "Would write")
	testenv.WantFiles(t, u.path(".hermes"), "config.yaml", "profiles")
	u.want(u.run(1, "satchel", "install", "hermes", "--profile", "play"), "use one of default, work")

	original := u.read(".hermes/config.yaml")
	u.want(u.run(0, "satchel", "install", "hermes", "--only", "refs"), "offers references.")
	u.want(u.run(0, "satchel", "install", "hermes", "--all-profiles"), "(profile default) loads it and offers references.",
		"(profile work) loads it and offers image_utils, data_saver, references", "hermes -p work plugins disable image-utils")
	u.write(".hermes/plugins/satchel/child.py", "# of an older release\n")
	u.want(u.run(1, "satchel", "doctor"), "profile default: the plugin does not match", "profile work: the plugin image-utils also provides")
	u.run(0, "satchel", "install", "hermes")
	u.want(u.read(".hermes/plugins/satchel/child.py"), "class Child")

	u.want(u.run(0, "satchel", "uninstall", "hermes", "--all-profiles"), "Removed the plugin from profile work")
	testenv.WantFiles(t, u.path(".hermes/profiles/work/plugins"), "images")
	configs := u.read(".hermes/config.yaml") + u.read(".hermes/profiles/work/config.yaml")
	if u.want(configs, "image-utils", "scripted"); strings.Contains(configs, "satchel") {
		t.Errorf("the settings still name satchel:\n%s", configs)
	}
	u.want(u.run(0, "satchel", "uninstall", "hermes"), "not installed")
	u.want(u.read(".hermes/config.yaml.satchel-backup"), original)
}

func TestInstallTouchesNothingThatItDoesNotUnderstand(t *testing.T) {
	u := newHermesUser(t)
	u.write(".hermes/plugins/satchel/notes.txt", "mine")
	u.want(u.run(1, "satchel", "install", "hermes")+u.run(1, "satchel", "uninstall", "hermes"), "something other than")
	u.must(os.RemoveAll(u.path(".hermes/plugins")))

	u.write(".hermes/config.yaml", "model: [unclosed\n")
	u.want(u.run(1, "satchel", "install", "hermes"), "cannot read", "nothing was changed")
	u.must(os.Remove(u.path("bin/hermes")))
	u.want(u.run(1, "satchel", "install", "hermes"), "not on PATH")
	testenv.WantFiles(t, u.path(".hermes"), "config.yaml")
}

func TestInstallOutlivesGoRun(t *testing.T) {
	u := newHermesUser(t)
	u.must(os.Remove(u.path("bin/satchel")))
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		u.env = append(u.env, name+"="+strings.TrimSpace(string(testenv.Run(t, "go", "env", name))))
	}
	u.write(".config/go/telemetry/mode", "off")
	u.env = append(u.env, "CGO_ENABLED=0", "GOPROXY=off")
	goRun := []string{"-C", testenv.Repo("."), "run", "./cmd/satchel", "install", "hermes"}
	u.write("bin/satchel", "the user's own script")
	u.want(u.run(1, testenv.Program(t, "go"), goRun...)+u.read("bin/satchel"), "is in the way", "the user's own script")
	u.must(os.Remove(u.path("bin/satchel")))
	out := u.run(0, testenv.Program(t, "go"), goRun...)
	u.want(out, "Copied the program to "+u.path("bin/satchel"))
	u.want(u.read(".hermes/plugins/satchel/install.json"), u.path("bin/satchel"))
	u.want(u.chat("Look.", toolCall{"image_info", `{"path": "sample.jpg"}`}).said("tool")[0], `"engine_available":true`)
}

func TestHermesInstallsThePluginFromGit(t *testing.T) {
	u := newHermesUser(t)
	git := testenv.Program(t, "git")
	u.must(os.CopyFS(u.path("clone/hermes/plugin"), os.DirFS(testenv.Repo("hermes/plugin"))))
	u.run(0, git, "-C", "clone", "init")
	u.run(0, git, "-C", "clone", "add", ".")
	u.run(0, git, "-C", "clone", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Add the plugin")
	u.run(0, "hermes", "plugins", "install", "file://"+u.path("clone")+"#hermes/plugin", "--enable")
	u.want(u.chat("Crop.", toolCall{"image_crop", `{"path": "sample.jpg", "aspect": "1:1"}`}).said("tool")[0], `"written":true`)
}

func TestHermesFindsNothingDangerousInThePlugin(t *testing.T) {
	u := newHermesUser(t)
	u.run(0, "satchel", "install", "hermes")
	plugin := u.path(".hermes/plugins/satchel")
	findings := u.run(0, testenv.Installed(t, "hermes/bin/python"), "-c", `
import pathlib, sys
from tools.skills_guard import scan_skill
for f in scan_skill(pathlib.Path(sys.argv[1])).findings:
    print(f"[{f.severity}]", f.pattern_id, f.file, f.line)
`, plugin)
	// That it notices the child process shows that the scanner read the code.
	if u.want(findings, "[medium] python_subprocess"); strings.Contains(findings, "[high]") || strings.Contains(findings, "[critical]") {
		t.Error(findings)
	}
	t.Run("validate", func(t *testing.T) {
		if !strings.Contains(u.run(0, "hermes", "plugins", "--help"), "validate") {
			t.Skip("this release has no `hermes plugins validate`")
		}
		u.run(0, "hermes", "plugins", "validate", plugin)
	})
}
