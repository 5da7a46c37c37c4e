package pipx

import (
	"testing"

	"satchel/internal/datasaver/forecast/python/frontend/frontendtest"
	"satchel/internal/datasaver/forecast/python/indextest"
	"satchel/internal/testenv"
)

func TestRecognize(t *testing.T) {
	frontendtest.Targets(t, Ecosystem, map[string]string{
		"pipx install black":                              "black",
		"pipx install black ruff --force":                 "black ruff",
		"pipx install --python 3.12 --suffix _x black":    "black",
		"pipx install --pip-args '--no-cache-dir' black":  "black",
		"pipx install -i https://me:pw@index.test/ black": "black",
		"pipx install git+https://me:pw@git.test/x":       "git+https://git.test/x",
		"sudo pipx --global install black":                "black",
		"python3 -m pipx install black":                   "black",
		"pipx run black --help":                           "black",
		"pipx run --spec httpie http --spec other":        "httpie",
		"pipx run --with numpy ipython":                   "ipython numpy",
		"pipx inject ipython numpy pandas":                "numpy pandas",
		"pipx inject ipython -r more.txt":                 "more.txt",
		"pipx upgrade black":                              "black",
		"pipx upgrade-all --skip black":                   "upgrade-all",
		"pipx reinstall black":                            "black",
		"pipx runpip black install -U click":              "black install",

		"pipx": "", "pipx install": "", "pipx install --help": "", "pipx --version": "", "pipx run -h": "",
		"pipx list": "", "pipx uninstall black": "", "pipx ensurepath": "", "pipx inject ipython": "",
		"pipx runpip black list": "", "echo pipx install black": "",
	})
}

func machine(t *testing.T) *frontendtest.Machine {
	t.Parallel()
	return frontendtest.New(t, Ecosystem,
		indextest.Package{Name: "lint", Version: "1.0", Script: "lint", Requires: []string{"core"}},
		indextest.Package{Name: "core", Version: "1.0"},
		indextest.Package{Name: "plugin", Version: "1.0", Requires: []string{"core"}},
		indextest.Package{Name: "pip", Version: "99.0"},
	)
}

func TestAgainstPipxWithUV(t *testing.T) {
	m := machine(t).Install("pipx", "uv")
	m.Env["UV_DEFAULT_INDEX"] = m.URL
	m.Check("pipx-uv", "cold", "pipx install 'lint==1.0'", 2)
	m.Want("pipx install lint", "exact", "already installed")
	m.Want("pipx run lint", "none")
	m.Remove("~/.cache")
	m.Check("pipx-uv", "half", "pipx inject lint plugin", 1)
	m.Add(indextest.Package{Name: "lint", Version: "2.0", Script: "lint", Requires: []string{"core"}})
	m.Check("pipx-uv", "upgrade", "pipx upgrade lint", 1)
}

func TestAgainstPipxWithPip(t *testing.T) {
	m := machine(t).Install("pipx")
	// pipx would find the uv that is installed beside it.
	m.Env["PIP_INDEX_URL"], m.Env["PIPX_DEFAULT_BACKEND"] = m.URL, "pip"
	// The index's pip is only a stand-in, so the one that pipx shares is laid out from a real wheel.
	m.Env["CLIENTS"] = testenv.Installed(t, "clients")
	m.Run(`shared=~/.local/share/pipx/shared; $CLIENTS/bin/uv venv $shared &&
		$CLIENTS/bin/uv pip install -p $shared --no-index -f $CLIENTS/lib/*/site-packages/virtualenv/seed/wheels/embed pip`)
	m.Check("pipx-pip", "cold", "pipx run lint", 2)
	m.Want("pipx run lint", "none")
	m.Want("pipx install lint", "exact: core 1.0, lint 1.0")
}

func TestSteps(t *testing.T) {
	m := machine(t)
	m.Env["PIP_INDEX_URL"] = m.URL
	m.Want("pipx install lint", "estimate: core 1.0, lint 1.0, pip 99.0")
	m.Env["PIPX_DISABLE_SHARED_LIBS_AUTO_UPGRADE"] = "1"
	m.Want("pipx install --pip-args=--no-deps --preinstall plugin lint", "estimate: lint 1.0, plugin 1.0")
	m.Want(`pipx install --pip-args "$(cat args)" lint`, "unknown", "$(cat args)")
	m.Want("pipx run lint@1.0", "estimate: core 1.0, lint 1.0")
	m.Want("pipx upgrade lint", "unknown", "not installed")
	m.Want("pipx upgrade-all", "none")

	m.Write("job.py", "# /// script\n# dependencies = ['plugin']\n# ///\n")
	m.Write("plain.py", "print(1)\n")
	m.Want("pipx run job.py", "estimate: core 1.0, plugin 1.0")
	m.Want("pipx run plain.py", "none")

	m.Env["PIPX_HOME"] = m.Home + "/pipx"
	m.Write("~/pipx/venvs/lint/pipx_metadata.json", `{"main_package": {"package_or_url": "lint"}, "injected_packages": {"plugin": {"package_or_url": "plugin"}}}`)
	m.Want("pipx install lint", "exact")
	m.Want("pipx reinstall-all", "estimate: core 1.0, lint 1.0, plugin 1.0")
	m.Remote = true
	m.Want("pipx install -i {INDEX} --skip-maintenance lint", "estimate: core 1.0, lint 1.0")
}
