//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"satchel/e2e/network"
	"satchel/e2e/terminal"
	"satchel/internal/testenv"
)

const isolatedVariable = "SATCHEL_TEST_ISOLATED"

// isolated reports whether the test has a network of its own. If not, it runs it again in one.
func isolated(t *testing.T) bool {
	if os.Getenv(isolatedVariable) != "" {
		return true
	}
	t.Parallel()
	testenv.Installed(t, "hermes/bin/hermes")
	testenv.Program(t, "curl")
	testenv.Satchel(t)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	network.Isolate(t, cmd)
	return false
}

// newBudgetUser has 10 MB a day.
func newBudgetUser(t *testing.T) *hermesUser {
	u := newHermesUser(t)
	u.run(0, "satchel", "config", "trusted_hosts", network.Far)
	u.run(0, "satchel", "data", "budget", "10")
	return u
}

func (u *hermesUser) download(mebibytes int, name string) toolCall {
	return toolCall{"terminal", fmt.Sprintf(`{"command": "curl -s %s/files/%d -o got/%s --create-dirs"}`, u.model.URL, mebibytes<<10, name)}
}

type row struct {
	Category, Source, Detail, Method string
	Received, Sent                   int
}

func (u *user) rows() (rows []row) {
	u.Helper()
	u.must(json.Unmarshal([]byte(u.run(0, "satchel", "data", "export", "json")), &rows))
	return rows
}

func TestHermesAsksOnATerminal(t *testing.T) {
	if !isolated(t) {
		return
	}
	u := newBudgetUser(t)
	u.write(".hermes/config.yaml", strings.Replace(u.read(".hermes/config.yaml"), "timeout: 5", "timeout: 600", 1))
	u.want(u.run(0, "satchel", "install", "hermes", "--only", "data"), "The daily budget is 10.0 MB", "The mode is ask")
	u.model.script([]toolCall{u.download(12, "yes"), u.download(12, "no")})
	shown, err := terminal.Run(u.command("hermes", "chat"),
		terminal.Step{See: "Welcome to Hermes", Type: "\x15/datasaver monthly 1,5 gb\r", Until: "The monthly budget is 1.50 GB."},
		terminal.Step{Type: "Fetch.\r"},
		terminal.Step{See: "will download 12.0 MB. Only", Type: "2"}, // for this session, which must not cover the next
		terminal.Step{See: "budget for today is spent", Type: "4"},
		terminal.Step{See: "Done.", Type: "\x15/datasaver\r", Until: "Biggest users today"},
	)
	if err != nil {
		t.Fatalf("%v\n%s", err, shown)
	}
	u.want(shown, "got/yes", terminal.Squeeze("of the 10.0 MB budget for today is left"))
	u.want(u.model.last().said("tool")[1], "User denied")
	testenv.WantFiles(t, u.path("got"), "yes")
	u.want(u.read(".hermes/config.yaml"), "monthly_budget_mb: 1536")
}

func TestHermesRunsNothingOverBudgetUnattended(t *testing.T) {
	if !isolated(t) {
		return
	}
	u := newBudgetUser(t)
	u.run(0, "satchel", "install", "hermes")
	big := u.download(12, "big")
	results := u.turn([]string{"-z"}, "Fetch.", u.download(2, "small"), big,
		toolCall{"terminal", `{"command": "bin/satchel data mode observe"}`},
		toolCall{"terminal", `{"command": "bin/satchel data mode enforce"}`},
		toolCall{"data_usage", `{}`},
	).said("tool")
	u.want(results[1], "will download 12.0 MB. Only 7.", "It was not run")
	u.want(results[2], "would loosen the data budget")
	u.want(results[4], `"mode":"enforce"`, `"held_bytes":0`, `"source":"custom/scripted"`)
	testenv.WantFiles(t, u.path("got"), "small")

	u.run(0, "satchel", "data", "allow", regexp.MustCompile("data allow (\\w+)`").FindStringSubmatch(results[1])[1])
	results = u.chat("Again.", big, big, toolCall{"terminal", `{"command": "echo still here"}`}).said("tool")
	u.want(results[1], "The 10.0 MB budget for today is spent", "It was not run")
	u.want(results[2], "still here")
	testenv.WantFiles(t, u.path("got"), "small", "big")

	testenv.Eventually(t, "satchel has ended with Hermes", func() bool { return u.processes("hermes-bridge") == nil })
	received, sent, calls := map[string]int{}, map[string]int{}, map[string]int{}
	for _, r := range u.rows() {
		received[r.Category], sent[r.Category] = received[r.Category]+r.Received, sent[r.Category]+r.Sent
		calls[r.Category]++
	}
	if got := float64(received["tool"]) / (14 << 20); got < 0.98 || got > 1.02 || calls["model"] != 10 || sent["model"] < 100_000 || received["preflight"] == 0 {
		t.Errorf("the ledger has %+v", u.rows())
	}
}

func TestThePluginGatesWhatAChatCannotArrange(t *testing.T) {
	if !isolated(t) {
		return
	}
	u := newBudgetUser(t)
	u.run(0, "satchel", "install", "hermes")
	u.want(u.run(0, testenv.Installed(t, "hermes/bin/python"), testenv.Repo("e2e/testdata/plugin_data.py"),
		u.model.URL, testenv.Repo("internal/datasaver/ledger/testdata/original.sql")), "all as expected")
}

func TestACapCutsADownloadOff(t *testing.T) {
	curl := testenv.Program(t, "curl")
	u, server := newUser(t), newModel(t)
	u.env = append(u.env, "http_proxy="+server.URL) // the way out, since the cap leaves loopback alone
	u.want(u.run(0, "satchel", "data", "run", "--max", "2MB", "--", curl, "-s", "http://files.invalid/files/1024", "-o", "whole"), "used 1.0 MB of 2.0 MB")
	cut := u.command("satchel", "data", "run", "--max", "2", curl, "-s", "-u", "me:hunter2", "http://files.invalid/files/9000", "-o", "part")
	out, err := cut.CombinedOutput()
	u.want(string(out), "cut off at the cap of 2.0 MB")
	if part, _ := os.Stat(u.path("part")); err == nil || part == nil || part.Size() > 2<<20 {
		t.Errorf("got %v and %v", err, part)
	}
	if rows := u.rows(); len(rows) != 2 || rows[1].Method != "counted" || rows[1].Received+rows[1].Sent != 2<<20 || strings.Contains(rows[1].Detail, "hunter2") {
		t.Errorf("the ledger has %+v", rows)
	}
}
