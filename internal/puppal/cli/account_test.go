package cli_test

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/testenv"
)

func TestAccountCommands(t *testing.T) {
	t.Parallel()
	ctx, data := t.Context(), t.TempDir()
	accounts := puppaltest.Open(t, server.Storage{Data: data}).Accounts
	// command returns standard output, or standard error after a failure.
	command := func(status int, input string, args ...string) string {
		t.Helper()
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, testenv.Puppal(t), append(args, "--data", data)...)
		cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = []string{"HOME=" + t.TempDir()}, strings.NewReader(input), &stdout, &stderr
		if _ = cmd.Run(); cmd.ProcessState.ExitCode() != status {
			t.Fatalf("puppal %q: status %d, want %d:\n%s", args, cmd.ProcessState.ExitCode(), status, &stderr)
		}
		if status != 0 {
			return stderr.String()
		}
		return stdout.String()
	}
	find := func(pattern, text string) string {
		t.Helper()
		match := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if match == nil {
			t.Fatalf("nothing like %s in:\n%s", pattern, text)
		}
		return match[len(match)-1]
	}

	invitation := find(`^https://pets\.example\.org/join/(\w+)\n$`, command(0, "", "household", "add", "Next door", "--public-url", "https://pets.example.org/"))
	session := skillstest.Must(accounts.Join(ctx, invitation, "Neighbour", "neighbour", "forgotten one"))(t)
	households := command(0, "", "household", "list")
	find(`(?m)^home +- +0 +http://127\.0\.0\.1:\d+/join/\w+$`, households)
	household := find(`(?m)^(\w+) +Next door +1 +-$`, households)
	find(`neighbour +Neighbour +admin +`+household, command(0, "", "members"))

	find("puppal members", command(1, "a new password\n", "password", "nobody"))
	find("8 to", command(1, "short\n", "password", "neighbour"))
	command(2, "", "password", "neighbour", "on the command line")
	command(0, "a new password\r\n", "password", "Neighbour")
	skillstest.Must(accounts.SignIn(ctx, "neighbour", "a new password", "test"))(t)
	if _, err := accounts.Identify(ctx, session, puppal.MemberSession); err == nil {
		t.Error("the old session survives a new password")
	}

	first, second := find(`^(\w+)\n$`, command(0, "", "token", "create", "script")), find(`^(\w+)\n$`, command(0, "", "token", "create", "script"))
	find("household list", command(1, "", "token", "create", "script", "--household", "nowhere"))
	find("2 tokens", command(1, "", "token", "revoke", "script"))
	find("0 tokens", command(1, "", "token", "revoke", "script", "--household", household))
	id := skillstest.Must(accounts.Identify(ctx, first, puppal.APIToken))(t).Digest[:12]
	command(0, "", "token", "revoke", find(`(?m)^(`+id+`) +script`, command(0, "", "token", "list")))
	if _, err := accounts.Identify(ctx, first, puppal.APIToken); err == nil {
		t.Error("a revoked token works")
	}
	skillstest.Must(accounts.Identify(ctx, second, puppal.APIToken))(t)
}
