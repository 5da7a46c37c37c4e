package agents

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"satchel/e2e/network"
	"satchel/e2e/terminal"
	"satchel/internal/testenv"
)

// shells says how each program runs a command, and what lets it do so unasked.
var shells = map[string]struct {
	tool, argument string
	flags          []string
}{
	"claude": {"Bash", "command", []string{"--allowedTools", "Bash", "mcp__satchel", "-p"}},
	"codex":  {"exec_command", "cmd", []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"}},
	"gemini": {"run_shell_command", "command", []string{"--model", "gemini-2.5-pro", "--yolo", "--prompt"}},
}

// newBudgetUser has 1 MB a day.
func newBudgetUser(t *testing.T, h host) *user {
	testenv.Program(t, "curl")
	h.flags = shells[h.name].flags
	u := newUser(t, h, false)
	u.satchel(nil, "install", h.name)
	u.satchel(nil, "config", "trusted_hosts", network.Far)
	u.satchel(nil, "data", "budget", "1")
	return u
}

func (u *user) shell(command string) toolCall {
	return toolCall{Name: shells[u.name].tool, Arguments: object{shells[u.name].argument: command}}
}

func (u *user) download(kibibytes, name string) toolCall {
	return u.shell("curl -s http://" + network.Far + "/files/" + kibibytes + " -o " + name)
}

func (u *user) wantDownloads(want ...string) {
	u.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(u.work, "*.bin"))
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	if !slices.Equal(paths, want) {
		u.t.Errorf("%q were downloaded, want %q", paths, want)
	}
}

func TestNothingOverBudgetRunsUnattended(t *testing.T) {
	t.Parallel()
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			u := newBudgetUser(t, h)
			big := u.download("3072", "big.bin")
			requests := u.ask("Fetch.", u.download("200", "small.bin"), big, u.shell(`"`+u.program+`" data pause`),
				toolCall{Name: h.toolPrefix + "data_usage", Arguments: object{}})
			said := requests[len(requests)-1]
			wantAll(t, true, said, "will download 3.0 MB. Only 8", "would loosen the data budget", `"paused_minutes_left":0`, `"method":"counters"`)
			u.wantDownloads("small.bin")

			id := regexp.MustCompile("satchel data allow (\\w{6})`").FindStringSubmatch(said)
			if id == nil {
				t.Fatal("the model was given no ID")
			}
			u.satchel(nil, "data", "mode", "enforce")
			u.satchel(nil, "data", "allow", id[1])
			requests = u.ask("Again.", big, u.shell("mv big.bin allowed.bin"), big)
			wantAll(t, true, requests[len(requests)-1], "The 1.0 MB budget for today is spent", "It was not run")
			u.wantDownloads("allowed.bin", "small.bin")

			var rows []struct {
				Host, Category, Detail string
				Received               int
			}
			if err := json.Unmarshal(u.satchel(nil, "data", "export", "json"), &rows); err != nil {
				t.Fatal(err)
			}
			got := map[string]int{}
			for _, r := range rows {
				if r.Category == "tool" && r.Host == h.name {
					got[r.Detail[strings.LastIndex(r.Detail, " ")+1:]] += r.Received >> 10
				}
			}
			if got["small.bin"] < 200 || got["small.bin"] > 220 || got["big.bin"] < 3072 || got["big.bin"] > 3380 {
				t.Errorf("the ledger has %+v", rows)
			}
		})
	}
}

// Codex has no such test, because it cannot ask for a hook.
func TestTheUserIsAskedOnATerminal(t *testing.T) {
	t.Parallel()
	const question = "will download 3.0 MB. Only 1.0 MB of the 1.0 MB budget for today is left"
	for _, h := range hosts {
		if h.name == "codex" {
			continue
		}
		t.Run(h.name, func(t *testing.T) {
			u := newBudgetUser(t, h)
			flags := []string{"--model", "gemini-2.5-pro", "--yolo", "Fetch."}
			if h.name == "claude" {
				flags = []string{"Fetch.", "--allowedTools", "Bash"}
				u.skipClaudesWelcome()
			}
			turn{
				Command: append([]string{u.agent}, flags...), Env: u.environment, Dir: u.work, Calls: []toolCall{u.download("3072", "big.bin")},
				Steps: []terminal.Step{{See: question, Type: "\r", Until: finalAnswer}},
			}.run(t)
			u.wantDownloads("big.bin")
			if status := string(u.satchel(nil, "data")); !strings.Contains(status, "big.bin") || !strings.Contains(status, "0 bytes left") {
				t.Errorf("the status is\n%s", status)
			}
		})
	}
}

// skipClaudesWelcome records the answers of a user who has run it here before.
func (u *user) skipClaudesWelcome() {
	path, state := filepath.Join(strings.TrimPrefix(u.environment[0], "HOME="), ".claude.json"), object{}
	if err := json.Unmarshal(testenv.Read(u.t, path), &state); err != nil {
		u.t.Fatal(err)
	}
	state["hasCompletedOnboarding"], state["customApiKeyResponses"] = true, object{"approved": []string{"unused"}}
	state["projects"] = object{u.work: object{"hasTrustDialogAccepted": true}}
	write(u.t, path, encode(state))
}
