package bridge

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

const token = "0123456789abcdef"

// newBridge returns a bridge on a machine without Hermes.
func newBridge(t *testing.T, config Config) func(method, target, authorization, body string) *httptest.ResponseRecorder {
	t.Setenv("HERMES_HOME", t.TempDir())
	t.Setenv("PUPPAL_HERMES", filepath.Join(t.TempDir(), "hermes"))
	config.Token, config.Log = token+"\n", slog.New(slog.DiscardHandler)
	handler, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return func(method, target, authorization, body string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequest(method, target, strings.NewReader(body))
		r.Header.Set("Authorization", authorization)
		handler.ServeHTTP(w, r)
		return w
	}
}

func TestAGuessableTokenIsRefusedAndNotShown(t *testing.T) {
	for _, weak := range []string{"", " \n", "changeme", strings.Repeat("ab", 20), "0123456789 abcdef", "0123456789abcdeé"} {
		_, err := New(Config{Token: weak})
		if err == nil || !strings.Contains(err.Error(), TokenVariable) || len(weak) > 2 && strings.Contains(err.Error(), weak) {
			t.Errorf("%q: %v", weak, err)
		}
	}
}

func TestEveryRequestNeedsTheToken(t *testing.T) {
	ask := newBridge(t, Config{})
	for _, path := range append(strings.Split(routeList(), ", "), "/", "/nothing") {
		for _, wrong := range []string{"", "Bearer", "Bearer ", token, "Basic " + token, "Bearer " + token[1:], "Bearer " + token + "0"} {
			for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodOptions} {
				if w := ask(method, path+"?token="+token, wrong, ""); w.Code != http.StatusUnauthorized || w.Header().Get("WWW-Authenticate") == "" {
					t.Errorf("%s %s with %q: %d", method, path, wrong, w.Code)
				}
			}
		}
	}
}

func TestBadRequestsAreRefusedWithAFix(t *testing.T) {
	ask := newBridge(t, Config{})
	for _, c := range []struct {
		method, target, body string
		status               int
	}{
		{"GET", "/nothing", "", 404},
		{"GET", "/gateway/stop", "", 405},
		{"POST", "/profile/install", `{"source": "./another"}`, 400},
		{"POST", "/profile/install", `{"profile": "default"}`, 400},
		{"POST", "/gateway/stop?profile=default", "", 400},
		{"POST", "/profile/install", `[`, 400},
		{"POST", "/profile/install", `{"to": "` + strings.Repeat("a", maxBody) + `"}`, 400},
		{"POST", "/profile/install", `{"profile": "PupPal"}`, 503},
	} {
		if w := ask(c.method, c.target, "bearer  "+token, c.body); w.Code != c.status || !strings.Contains(w.Body.String(), "how_to_fix") {
			t.Errorf("%s %s %.30s: %d %s", c.method, c.target, c.body, w.Code, w.Body)
		}
	}
}

func TestWorkerStatusProbesOnlyTheConfiguredAddress(t *testing.T) {
	worker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the probe carried a token")
		}
		if r.URL.Path != "/healthz" {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	want := func(config Config, phrases ...string) {
		t.Helper()
		w := newBridge(t, config)("GET", "/worker/status", "Bearer "+token, "")
		for _, phrase := range phrases {
			if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), phrase) {
				t.Errorf("want %s in %d %s", phrase, w.Code, w.Body)
			}
		}
	}
	want(Config{ServiceURL: worker.URL + "/"}, `"healthy":true`, `"url":"`+worker.URL+`/healthz"`)
	want(Config{ServiceURL: worker.URL, WorkerURL: worker.URL + "/edge"}, `"healthy":false`, `"reachable":true`, `"status":502`)
	worker.Close()
	want(Config{WorkerURL: worker.URL}, `"reachable":false`, `"reason"`)
}
