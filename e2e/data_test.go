//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"satchel/internal/testenv"
)

// fileServer serves 3 MiB at every path, and counts the requests.
func fileServer(t *testing.T) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(strings.Repeat("x", 3<<20)))
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestDataCheck(t *testing.T) {
	u := newUser(t)
	url, requests := fileServer(t)
	u.want(u.run(0, "satchel", "data", "check", "curl", "-O", url+"/a.zip"), "No download found")
	u.run(0, "satchel", "config", "trusted_hosts", strings.TrimPrefix(url, "http://"))
	u.want(u.run(0, "satchel", "data", "check", "--offline", "curl -O "+url+"/a.zip"), "Total: unknown")
	if out := u.run(0, "satchel", "data", "check", "--json", "curl -O '"+url+"/a.zip?token=hunter2'"); strings.Contains(out, "hunter2") {
		t.Errorf("the secret shows in %s", out)
	}
	if requests.Load() != 0 {
		t.Error("the server was contacted")
	}
	u.want(u.run(0, "satchel", "data", "check", "curl", "-H", "Accept: a > b", "-O", url+"/a.zip", "&&", "wget", url+"/b.zip"), "without the command's headers", "Total: about 6.0 MB")
	u.write("project/fetch.sh", "wget "+url+"/c.zip\ntouch ran\n")
	u.want(u.run(0, "satchel", "data", "check", "--workdir", "project", "sh fetch.sh"), "Total: 3.0 MB")
	testenv.WantFiles(t, u.path("project"), "fetch.sh")
}

func TestHermesForecastsADownload(t *testing.T) {
	u := newHermesUser(t)
	url, _ := fileServer(t)
	u.run(0, "satchel", "install", "hermes", "--only", "data")
	u.run(0, "satchel", "config", "trusted_hosts", strings.TrimPrefix(url, "http://"))
	call := toolCall{"data_forecast", fmt.Sprintf(`{"command": "curl -O %s/a.zip"}`, url)}
	u.want(u.chat("How big?", call).said("tool")[0], `"total_bytes":3145728`, `"certainty":"exact"`)

	u.write(".hermes/config.yaml", u.read(".hermes/config.yaml")+"\nterminal: {backend: ssh}\n")
	u.want(u.chat("And there?", call).said("tool")[0], "downloaded by Hermes's ssh terminal")
}
