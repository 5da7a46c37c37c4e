package agents

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"satchel/internal/testenv"
)

// A host says how to point an agent program at the scripted model.
type host struct {
	name        string
	promptEvent string
	// settings, if any, go in the home folder before satchel is installed.
	settingsFile, settings string
	env                    []string
	// folderVariable moves the settings out of the home folder.
	folderVariable, folder string
	// flags come before the prompt. They stand in for a user's approvals.
	flags      []string
	toolPrefix string
}

var hosts = []host{
	{
		name: "claude", promptEvent: "UserPromptSubmit",
		settingsFile: ".claude/settings.json", settings: "{\n  \"cleanupPeriodDays\": 7\n}\n",
		env:            []string{"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=unused", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		folderVariable: "CLAUDE_CONFIG_DIR", folder: ".claude",
		flags:      []string{"--allowedTools", "mcp__satchel", "-p"},
		toolPrefix: "mcp__satchel__",
	},
	{
		name: "codex", promptEvent: "UserPromptSubmit",
		settingsFile: ".codex/config.toml", settings: `model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "` + modelURL + `/v1"
wire_api = "responses"
`,
		folderVariable: "CODEX_HOME", folder: ".codex",
		flags:      []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"},
		toolPrefix: "mcp__satchel.",
	},
	{
		name: "gemini", promptEvent: "BeforeAgent",
		settingsFile: ".gemini/settings.json", settings: `{
  // Gemini CLI allows comments.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false}
}
`,
		env:            []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=unused", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		folderVariable: "GEMINI_CLI_HOME",
		flags:          []string{"--model", "gemini-2.5-pro", "--allowed-mcp-server-names", "satchel", "--prompt"},
		toolPrefix:     "mcp_satchel_",
	},
}

var (
	referenceTools = []string{"b64_decode", "chmod_explain", "jwt_decode"}
	imageTools     = []string{"image_info", "image_resize", "image_crop", "image_rotate", "image_convert", "image_optimize"}
)

// A user has a home folder with one agent program's settings, and satchel in a
// folder whose name needs quoting.
type user struct {
	host
	t              *testing.T
	agent, program string
	work           string
	environment    []string
}

func newUser(t *testing.T, h host, moveSettings bool) *user {
	t.Helper()
	t.Parallel()
	u := &user{host: h, t: t, agent: testenv.Installed(t, "agents/node_modules/.bin/"+h.name), work: t.TempDir()}
	home := t.TempDir()
	path := filepath.Dir(testenv.Program(t, "node")) + ":/usr/bin:/bin"
	u.environment = append([]string{"HOME=" + home, "TMPDIR=" + t.TempDir(), "PATH=" + path}, h.env...)
	settingsHome := home
	if moveSettings {
		settingsHome = t.TempDir()
		u.environment = append(u.environment, h.folderVariable+"="+filepath.Join(settingsHome, h.folder))
	}
	u.program = filepath.Join(home, "Ann's tools", "satchel")
	write(t, u.program, testenv.Read(t, testenv.Satchel(t)))
	write(t, filepath.Join(settingsHome, h.settingsFile), []byte(h.settings))
	return u
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	// A process forked while a program is open for writing keeps it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, data, 0o700); err != nil {
		t.Fatal(err)
	}
}

func (u *user) satchel(input []byte, args ...string) []byte {
	u.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(u.t.Context(), u.program, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = u.environment, bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("satchel %q: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

// ask returns all the text of each request that reached the model.
func (u *user) ask(prompt string, calls ...toolCall) []string {
	u.t.Helper()
	result := turn{Command: slices.Concat([]string{u.agent}, u.flags, []string{prompt}), Env: u.environment, Dir: u.work, Calls: calls}.run(u.t)
	if !strings.Contains(result.Output, finalAnswer) {
		u.t.Fatalf("the model's answer is missing from:\n%s", result.Output)
	}
	texts := make([]string, len(result.Requests))
	for i, request := range result.Requests {
		tokens := json.NewDecoder(bytes.NewReader(request))
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			if text, ok := token.(string); ok {
				texts[i] += text + "\n"
			}
		}
	}
	return texts
}

func wantAll(t *testing.T, present bool, request string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(request, part) != present {
			t.Errorf("want %.200q in the request: %v; it ends\n%s", part, present, request[max(len(request)-2000, 0):])
		}
	}
}

func encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

func TestInstallThenUninstall(t *testing.T) {
	t.Parallel()
	const prompt = `Is @chmod:"644 u+x" safe for @b64:c2F0Y2hlbCB3b3Jrcw== or @chmod:999?`
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			u := newUser(t, h, false)
			u.satchel(nil, "install", h.name)
			requests := u.ask(prompt, toolCall{Name: h.toolPrefix + "chmod_explain", Arguments: object{"value": "2750"}})
			if len(requests) != 2 {
				t.Fatalf("the model got %d requests, want one before its tool call and one after", len(requests))
			}
			wantAll(t, true, requests[0], prompt, "rwxr--r--", "satchel works", "- @chmod:999")
			wantAll(t, true, requests[0], slices.Concat(referenceTools, imageTools)...)
			wantAll(t, false, requests[0], "rwxr-s---")
			wantAll(t, true, requests[1], "rwxr-s---")

			u.satchel(nil, "uninstall", h.name)
			wantAll(t, false, u.ask(prompt)[0], "satchel works", "chmod_explain", "image_info")
		})
	}
}

// This one also moves the settings and picks one ability, to save a run of each program.
func TestLongestContextArrivesWhole(t *testing.T) {
	t.Parallel()
	prompt := "Compare"
	for i := range 12 {
		prompt += " @b64:" + base64.StdEncoding.EncodeToString(fmt.Append(nil, i, strings.Repeat("日本語 text ", 150)))
	}
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			u := newUser(t, h, true)
			u.satchel(nil, "install", h.name, "--only", "refs")
			var reply struct {
				HookSpecificOutput struct{ AdditionalContext string }
			}
			err := json.Unmarshal(u.satchel(encode(object{"hook_event_name": h.promptEvent, "prompt": prompt}), "hook", h.name), &reply)
			context := reply.HookSpecificOutput.AdditionalContext
			if err != nil || len(context) < 9000 {
				t.Fatalf("the hook gave %d bytes: %v", len(context), err)
			}
			if h.name == "gemini" { // it escapes every hook's text
				context = strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(context)
			}
			request := u.ask(prompt)[0]
			wantAll(t, true, request, context)
			wantAll(t, true, request, "chmod_explain")
			wantAll(t, false, request, imageTools...)
		})
	}
}
