package profile

import (
	"net/http"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

func TestEachCommandAndRouteSaysWhatToInstall(t *testing.T) {
	o := newOwner(t, "")
	o.want(o.run(1, "puppal", "bridge"), "PUPPAL_BRIDGE_TOKEN is not set", "openssl rand")
	b := o.startBridge("PUPPAL_WORKER_URL=" + o.URL)
	for _, problem := range []string{"is not installed", "0.12.0 is too old"} {
		for _, command := range []string{"install", "status", "uninstall"} {
			o.want(o.run(1, "puppal", "hermes", command), problem, "0.19.0 or later", "hermes-agent[mcp]")
		}
		for _, route := range bridgeRoutes {
			status, answer := b.send(route, bridgeToken, "")
			if worksWithout := route == "GET /health" || route == "GET /worker/status"; worksWithout != (status == http.StatusOK) {
				t.Errorf("%s: %d", route, status)
			}
			o.want(answer, problem, "hermes-agent[mcp]")
		}
		o.write("my bin/hermes", "#!/bin/sh\necho 'Hermes Agent v0.12.0 (2026.4.30)'\n")
	}
	if testenv.Exists(o.path(".hermes")) {
		t.Error("something was written for a Hermes that is not there")
	}
}

// The service stands for one on another machine: the installer is not told of its data.
func TestAGivenTokenAndAHermesWithoutMCP(t *testing.T) {
	o := newOwner(t, "hermes")
	s := newStory(o, o.TempDir())
	install := func(token string) string {
		cmd := o.command("puppal", "hermes", "install", "--url", s.service.URL, "--token-stdin")
		cmd.Stdin = strings.NewReader(token + "\r\n")
		return o.finish(1, cmd)
	}
	if o.want(install("wrong"), "does not accept"); testenv.Exists(o.path(profileHome)) {
		t.Error("the profile was installed with a wrong token")
	}
	o.want(install(s.client.Token), "Connected it to PupPal at "+s.service.URL, "lacks the Python package mcp", `pip install "hermes-agent[mcp]==0.19.0"`)
	if s.token() != s.client.Token {
		t.Error("the profile does not have the given token")
	}
}
