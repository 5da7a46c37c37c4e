package npm

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

// catalogue has a hard case for each rule of resolution.
const catalogue = `
util@1.0.0
util@1.1.0
util@1.2.0
util@2.0.0
util@2.1.0-beta.1 "tag": "next"
steady@1.0.0
steady@1.1.0 "tag": "canary"
retired@1.0.0
retired@1.1.0 "deprecated": "use 1.0"
modern@1.0.0
modern@1.1.0 "engines": {"node": ">=999"}
view@17.0.0
view@18.0.0 "dependencies": {"leaf": "^1"}
leaf@1.0.0
leaf@1.5.0
inner@1.0.0
theme@1.0.0
forced@1.0.0
forced@2.0.0
@acme/core@1.0.0 "dependencies": {"util": "^2", "retired": "^1", "forced": "^2"}
@acme/linux@1.0.0 "os": ["linux"], "libc": ["glibc"]
@acme/musl@1.0.0 "os": ["linux"], "libc": ["musl"]
@acme/darwin@1.0.0 "os": ["darwin"]
@acme/mips@1.0.0 "cpu": ["mips"], "dependencies": {"theme": "1"}
@acme/posix@1.0.0 "os": ["!win32"]
native@1.0.0 "optionalDependencies": {"@acme/linux": "1.0.0", "@acme/musl": "1.0.0", "@acme/darwin": "1.0.0", "@acme/mips": "1.0.0", "@acme/posix": "1.0.0"}
plugin@1.0.0 "peerDependencies": {"view": "^17 || ^18", "theme": "*"}, "peerDependenciesMeta": {"theme": {"optional": true}}
bundle@1.0.0 "dependencies": {"inner": "^1", "leaf": "~1.0"}, "bundleDependencies": ["inner"]
ping@1.0.0 "dependencies": {"pong": "1"}
pong@1.0.0 "dependencies": {"ping": "1"}
web@1.0.0 "dependencies": {"util": "^1.0.0", "@acme/core": "*", "ping": "latest", "modern": "^1"}
lint@1.0.0 "dependencies": {"rules": "1.x", "util": "1.0.0 - 1.1"}
rules@1.0.0
extra@1.0.0 "dependencies": {"util": ">=1", "inner": "1"}
tool@1.0.0 "dependencies": {"rules": "1", "theme": "1"}, "bin": {"tool": "cli.js"}
`

const (
	halfProject = `{"dependencies": {"util": "1.1.0", "native": "^1", "plugin": "^1"}}`
	fullProject = `{
		"dependencies": {"util": "1.1.0", "native": "^1", "plugin": "^1", "web": "^1", "bundle": "1",
			"steady": "^1", "preview": "npm:util@next"},
		"devDependencies": {"lint": "^1"},
		"overrides": {"@acme/core": {"forced": "1.0.0"}},
		"resolutions": {"forced": "1.0.0"}}`
)

func monorepo(link string) map[string]string {
	return map[string]string{
		"package.json":              `{"private": true, "workspaces": ["packages/*"], "devDependencies": {"rules": "1"}}`,
		"pnpm-workspace.yaml":       "packages: [packages/*]\n",
		"packages/app/package.json": `{"name": "app", "version": "1.0.0", "dependencies": {"lib": "` + link + `", "util": "^2"}}`,
		"packages/lib/package.json": `{"name": "lib", "version": "1.0.0", "dependencies": {"util": "^1", "leaf": "1"}}`,
		"packages/ui/package.json":  `{"name": "ui", "version": "1.0.0", "dependencies": {"view": "17", "plugin": "1"}}`,
	}
}

// A trial runs a real client on a machine.
type trial struct {
	*machine
	client string
	script string // that Node runs; npm and npx are on PATH
}

func newTrial(t *testing.T, client, packages string, files map[string]string) *trial {
	t.Helper()
	t.Parallel()
	tr := &trial{machine: newMachine(t, packages, files), client: client}
	scripts := map[string]string{"pnpm": "pnpm/bin/pnpm.cjs", "yarn": "yarn/bin/yarn.js", "berry": "berry/bin/yarn.js"}
	if script := scripts[client]; script != "" {
		tr.script = testenv.Installed(t, "node-clients/node_modules/"+script)
	}
	const closed = "http://127.0.0.1:9"
	maps.Copy(tr.env, map[string]string{
		"HTTP_PROXY": closed, "HTTPS_PROXY": closed, "NO_PROXY": "127.0.0.1", "YARN_HTTPS_PROXY": closed,
		"TMPDIR": t.TempDir(), "npm_config_audit": "false", "npm_config_update_notifier": "false",
	})
	return tr
}

func (tr *trial) run(text string) {
	tr.Helper()
	args := strings.Fields(text)
	if tr.script != "" {
		args = append([]string{"node", tr.script}, args[1:]...)
	}
	cmd := exec.CommandContext(tr.Context(), testenv.Program(tr, args[0]), args[1:]...)
	cmd.Dir = tr.dir
	for name, value := range tr.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		tr.Fatalf("%s: %v\n%s", text, err, out)
	}
}

// compare forecasts a command, runs it, and checks the packages and their bytes.
func (tr *trial) compare(state, text string) {
	tr.Helper()
	tr.registry.Reset()
	size, err := tr.forecast(text)
	if err != nil {
		tr.Fatalf("%s: %v", text, err)
	}
	if fetched := tr.registry.downloads(); len(fetched) > 0 {
		tr.Errorf("%s: the forecast itself fetched %v", text, fetched)
	}
	tr.run(text)
	fetched := tr.registry.downloads()
	var forecast, actual int64
	for _, file := range size.Files {
		forecast += file.Bytes
	}
	for _, n := range fetched {
		actual += n
	}
	tr.Logf("accuracy: %s %s files=%d forecast=%d real=%d", tr.client, state, len(fetched), forecast, actual)
	if got, want := fileNames(size), strings.Join(slices.Sorted(maps.Keys(fetched)), ", "); got != want {
		tr.Errorf("%s, %s:\nforecast %s\n fetched %s", text, state, got, want)
	} else if math.Abs(float64(forecast-actual)) > 0.02*float64(actual) {
		tr.Errorf("%s, %s: forecast %d bytes, fetched %d: %v", text, state, forecast, actual, fetched)
	}
}

func TestAccuracyNPM(t *testing.T) {
	tr := newTrial(t, "npm", catalogue, map[string]string{"package.json": fullProject})
	tr.compare("cold", "npm install")
	tr.remove("~/.npm", "node_modules/web", "node_modules/@acme", "node_modules/lint", "node_modules/leaf", "node_modules/view")
	tr.compare("locked-half-installed", "npm install")
	tr.compare("ci-half-cached", "npm ci --omit=dev")
	tr.remove("~/.npm")
	tr.compare("ci-cold", "npm ci")
	tr.compare("add", "npm i -D extra util@~1.2")
}

func TestAccuracyNPMWithoutLock(t *testing.T) {
	tr := newTrial(t, "npm", catalogue, map[string]string{"package.json": halfProject})
	tr.compare("omit-optional", "npm install --no-package-lock --omit optional")
	tr.remove("~/.npm")
	tr.write("package.json", fullProject)
	tr.compare("half-installed", "npm install --lockfile-version 1")
	tr.registry.publish("steady", "1.2.0", map[string]any{})
	tr.registry.publish("rules", "1.2.0", map[string]any{})
	tr.compare("update", "npm update rules")
}

func TestAccuracyNPMWorkspaces(t *testing.T) {
	tr := newTrial(t, "npm", catalogue, monorepo("^1"))
	tr.compare("one-workspace", "npm install -w app")
	tr.compare("workspaces", "npm install")
}

func TestAccuracyNPX(t *testing.T) {
	tr := newTrial(t, "npm", catalogue, nil)
	tr.compare("npx-cold", "npx -y tool --version")
	tr.remove("~/.npm/_cacache")
	tr.compare("npx-again", "npx tool")
	tr.compare("global", "npm install -g tool web")
}

func TestAccuracyPNPM(t *testing.T) {
	tr := newTrial(t, "pnpm", catalogue, map[string]string{"package.json": fullProject})
	tr.compare("cold", "pnpm install")
	tr.remove("~/.local", "node_modules")
	tr.compare("locked-prod", "pnpm install --frozen-lockfile --prod")
	tr.remove("node_modules")
	tr.compare("locked-half-cached", "pnpm install")
	tr.compare("add", "pnpm add extra")
	tr.compare("dlx", "pnpm dlx tool")
}

func TestAccuracyPNPMWorkspaces(t *testing.T) {
	tr := newTrial(t, "pnpm", catalogue, monorepo("workspace:*"))
	tr.compare("workspaces", "pnpm install")
	tr.remove("~/.local", "node_modules", "packages/app/node_modules", "packages/lib/node_modules", "packages/ui/node_modules")
	tr.compare("one-workspace", "pnpm install --filter app...")
}

func TestAccuracyYarn(t *testing.T) {
	tr := newTrial(t, "yarn", catalogue, map[string]string{
		"package.json": fullProject,
		"~/.yarnrc":    "registry \"REGISTRY\"\ndisable-self-update-check true\nignore-engines true\n",
	})
	tr.compare("cold", "yarn")
	tr.remove("~/.cache", "node_modules")
	tr.compare("locked-cold", "yarn install --frozen-lockfile --production")
	tr.compare("add", "yarn add extra")
}

func TestAccuracyBerry(t *testing.T) {
	tr := newTrial(t, "berry", catalogue, map[string]string{
		"package.json": fullProject, ".yarnrc.yml": "",
		"~/.yarnrc.yml": "unsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n",
	})
	tr.compare("cold", "yarn")
	tr.remove("~/.yarn", ".yarn")
	tr.compare("locked-cold", "yarn install --immutable")
	tr.compare("add", "yarn add extra")
}

// tangle returns a registry whose packages disagree about each other's versions.
func tangle(seed uint64) (packages, project string) {
	const names = 30
	random := rand.New(rand.NewPCG(seed, 0))
	dependencies := func(after, n int) map[string]string {
		deps := map[string]string{}
		for range min(n, names-after-1) {
			operator := []string{"^", "^", "^", "~", ">=", ""}[random.IntN(6)]
			deps[fmt.Sprint("p", (after+1+random.IntN(names-after-1))*7%names)] = fmt.Sprintf("%s%d.%d.0", operator, 1+random.IntN(2), random.IntN(3))
		}
		return deps
	}
	var lines strings.Builder
	for i := range names {
		for version := range 6 {
			fmt.Fprintf(&lines, "p%d@%d.%d.0 \"dependencies\": %s\n", i*7%names, 1+version/3, version%3, marshal(dependencies(i, random.IntN(5))))
		}
	}
	return lines.String(), fmt.Sprintf(`{"dependencies": %s}`, marshal(dependencies(-1, 12)))
}

func TestAccuracyNPMTangled(t *testing.T) {
	packages, project := tangle(0)
	newTrial(t, "npm", packages, map[string]string{"package.json": project}).compare("tangled", "npm install")
}
