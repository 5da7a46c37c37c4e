package profile

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"syscall"

	"satchel/internal/puppal/hermesctl"
	"satchel/internal/testenv"
)

const bridgeToken = "bridge-0123456789abcdef"

var bridgeRoutes = []string{
	"GET /health", "GET /worker/status", "GET /profile/list", "GET /profile/status", "POST /profile/install",
	"GET /skills", "GET /gateway/status", "POST /gateway/start", "POST /gateway/stop",
}

// A bridge is an owner's running `puppal bridge`.
type bridge struct {
	*owner
	url string
}

func (o *owner) startBridge(env ...string) bridge {
	cmd := o.command("puppal", "bridge", "--listen", "0")
	cmd.Env = append(append(cmd.Env, "PUPPAL_BRIDGE_TOKEN="+bridgeToken), env...)
	out, err := cmd.StdoutPipe()
	o.must(err)
	o.must(cmd.Start())
	o.Cleanup(func() { _ = cmd.Wait() })
	greeting, err := bufio.NewReader(out).ReadString('\n')
	o.must(err)
	o.want(greeting, "listening at http://127.0.0.1:")
	_, url, _ := strings.Cut(greeting, "listening at ")
	return bridge{o, strings.TrimSpace(url)}
}

func (b bridge) send(route, token, body string) (status int, answer string) {
	b.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(b.Context(), method, b.url+path, strings.NewReader(body))
	b.must(err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	b.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	b.must(err)
	return response.StatusCode, string(text)
}

func (b bridge) ask(route, body string) string {
	b.Helper()
	status, answer := b.send(route, bridgeToken, body)
	if status != http.StatusOK {
		b.Fatalf("%s: %d %s", route, status, answer)
	}
	return answer
}

func (b bridge) gateway(route string) (g hermesctl.Gateway) {
	b.Helper()
	b.must(json.Unmarshal([]byte(b.ask(route, "")), &g))
	return g
}

func (s *story) useTheBridge() {
	b := s.startBridge()
	for _, route := range bridgeRoutes {
		if status, _ := b.send(route, "", ""); status != http.StatusUnauthorized {
			s.Errorf("%s without the token: %d", route, status)
		}
	}
	s.want(b.ask("GET /health", ""), `"status":"ok"`, `"version":"0.19.0"`)
	s.want(b.ask("GET /worker/status", ""), `"healthy":true`, s.service.URL+"/healthz")
	s.want(b.ask("GET /profile/list", ""), `"name":"default"`, `"name":"puppal","installed":true`)
	s.want(b.ask("GET /profile/status", ""), `"installed":true`, `"state":"stopped"`)
	s.want(b.ask("GET /skills", ""), "photo-analyze", "daily-review", "daily-voice", "care-handbook", "care-monitor", "tricks")

	// The owner has revoked the token and moves to another zone.
	earlier := s.token()
	s.revoke(earlier)
	s.want(s.run(1, "puppal", "hermes", "status"), "revoked", "puppal hermes install")
	s.want(b.ask("POST /profile/install", `{"timezone": "asia/kathmandu"}`), "Updated the profile", "Connected it")
	if s.token() == earlier {
		s.Error("the revoked token was kept")
	}
	s.wantJobs(map[string]string{"water": "", "puppal-daily-voice": "T09:00:00+05:45", "puppal-daily-review": "T21:00:00+05:45"})

	started := b.gateway("POST /gateway/start")
	if !started.Running || started.PID == 0 {
		s.Fatalf("the gateway is %+v", started)
	}
	ended := false
	defer func() {
		if !ended {
			_ = syscall.Kill(-started.PID, syscall.SIGKILL)
		}
	}()
	if again, now := b.gateway("POST /gateway/start"), b.gateway("GET /gateway/status"); again.PID != started.PID || now.Platforms["ntfy"] != "connected" {
		s.Errorf("started %+v, again %+v, and now it is %+v", started, again, now)
	}
	if stopped := b.gateway("POST /gateway/stop"); stopped.State != "stopped" {
		s.Errorf("the gateway is %+v", stopped)
	}
	testenv.Eventually(s.T, "the gateway's process has ended", func() bool { return syscall.Kill(started.PID, 0) != nil })
	ended = true
	s.want(b.ask("POST /gateway/stop", "")+b.ask("GET /gateway/status", ""), `{"running":false,"state":"stopped"}`+"\n"+`{"running":false,"state":"stopped"}`)
}
