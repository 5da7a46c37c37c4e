//go:build unix

package puppal

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/server"
	"satchel/internal/testenv"
)

func TestTheFirstRunNeedsNoConfiguration(t *testing.T) {
	t.Parallel()
	node := puppaltest.Start(t, puppaltest.Options{Env: []string{"PUPPAL_DATA=", "PUPPAL_LANGUAGE=zh", "OPENAI_API_KEY=sk-for-something-else"}})
	if a := get(node.SetUp); a.status != http.StatusOK || !strings.HasPrefix(node.SetUp, node.URL) || strings.Contains(node.Banner(), "Model") {
		t.Fatalf("the set-up link gives %d after:\n%s", a.status, node.Banner())
	}
	if a := get(node.URL + "/metrics"); !strings.Contains(a.body, `puppal_requests_total{route="GET /join/{token}",status="200"} 1`) {
		t.Errorf("the metrics are %+v", a)
	}
	_, folder, _ := strings.Cut(node.Banner(), "Data       ")
	folder, _, _ = strings.Cut(folder, "\n")
	if !strings.HasPrefix(folder, node.Home) || must(os.Stat(folder))(t).Mode().Perm() != 0o700 {
		t.Fatalf("the data is in %q, want a private folder under the home", folder)
	}
	if household := must(puppaltest.Open(t, server.Storage{Data: folder}).Home(puppal.HomeID).Household(t.Context()))(t); household.Language != lang.Chinese {
		t.Errorf("the household speaks %q", household.Language)
	}
	submit(node.SetUp, url.Values{"name": {"Owner"}, "login": {"owner"}, "password": {"a long password"}})
	check(t, node.Stop())
	if node.Restart(); node.SetUp != "" {
		t.Errorf("with an account, it still prints %s", node.SetUp)
	}
}

func TestWhatCannotWorkIsRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	running := puppaltest.Start(t, puppaltest.Options{})
	for want, options := range map[string]puppaltest.Options{
		"another puppal is using the data":           running.Options,
		"stop the program that has the port":         {Args: []string{"--listen", strings.TrimPrefix(running.URL, "http://")}},
		`--log-format cannot be "xml"`:               {Args: []string{"--log-format", "xml"}, Env: []string{"PUPPAL_LOG_FORMAT=json"}},
		"PUPPAL_MODEL_TIMEOUT cannot be used":        {Env: []string{"PUPPAL_MODEL_TIMEOUT=soon"}},
		"leave out --data, or the demo":              {Args: []string{"--demo", "--data", running.Data}},
		"write it as postgres://":                    {Storage: server.Storage{Database: "mysql://me:hunter2@127.0.0.1/pets"}},
		"the database's URL cannot be read":          {Storage: server.Storage{Database: "postgres://me:hunter2@127.0.0.1:port/pets"}},
		"name a folder that you can write with --da": {Storage: server.Storage{Data: testenv.Write(t, "file", nil)}},
	} {
		_, err := puppaltest.Try(t, options)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "exit status 1") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want a refusal with %q, got %v", want, err)
		}
	}
}

func TestDataFromANewerVersionIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records := s.withPet(t)
	must(records.Store.Writer.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`))(t)
	check(t, records.Close())
	before := testenv.Read(t, s.DatabaseLocation())
	if _, err := puppaltest.Try(t, s.Options); err == nil || !strings.Contains(err.Error(), "install the newer puppal") {
		t.Errorf("it says %v", err)
	}
	if !bytes.Equal(before, testenv.Read(t, s.DatabaseLocation())) {
		t.Error("the database was changed")
	}
	testenv.WantFiles(t, s.Data, "photos", "puppal.db", "puppal.lock")
}

func TestTheDemoKeepsToItself(t *testing.T) {
	t.Parallel()
	var contacted atomic.Int64
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { contacted.Add(1) }))
	defer outside.Close()
	node := puppaltest.Start(t, puppaltest.Options{Args: []string{"--demo"}, Env: []string{
		"PUPPAL_MODEL_URL=" + outside.URL, "PUPPAL_MODEL=any", "PUPPAL_NOTIFY=generic+" + outside.URL, "HONCHO_URL=" + outside.URL,
		"PUPPAL_DATABASE=postgres://" + outside.Listener.Addr().String(), "WORKER_WEBHOOK_SECRET=" + webhookSecret,
	}})
	if a := submit(node.URL+"/demo", nil); a.status != http.StatusSeeOther || node.SetUp != "" {
		t.Errorf("one tap gives %d after:\n%s", a.status, node.Banner())
	}
	folders := must(filepath.Glob(filepath.Join(node.Home, "puppal-demo-*")))(t)
	records, u := puppaltest.Open(t, server.Storage{Data: folders[0]}), newUpload(1, "ate well")
	u.pet = must(records.Home(puppal.HomeID).Pets(t.Context()))(t)[0].ID
	if a := u.send(node.URL); a.status != http.StatusUnauthorized {
		t.Errorf("the real webhook secret gives %d", a.status)
	}
	u.token = must(records.Accounts.IssueAPIToken(t.Context(), puppal.HomeID, "test"))(t)
	u.mustSend(t, node.URL)
	awaitQuiet(t, records)
	check(t, records.Close(), node.Stop())
	if testenv.WantFiles(t, node.Home); contacted.Load() > 0 {
		t.Errorf("it sent %d requests", contacted.Load())
	}
}

func TestTheLogAndTheMetricsHoldNoSecret(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Args = []string{"--log-format", "json", "--log-level", "debug"}
	s.Env = append(s.Env, "HONCHO_URL="+s.model.Model().URL, "HONCHO_API_KEY=a-secret-for-honcho")
	s.withPet(t)
	node := puppaltest.Start(t, s.Options)
	setUp := must(url.Parse(node.SetUp))(t).Path
	for _, path := range []string{setUp, setUp + "/more", "/c/" + s.code, "//c/" + s.code + "?pin=" + s.pin, "/api/v1/memory/a-secret-key"} {
		get(node.URL+path, "Authorization", "Bearer a-secret-token")
	}
	submit(node.URL+"/c", url.Values{"code": {s.code}, "pin": {s.pin}})
	submit(node.URL+"/sign-in", url.Values{"login": {"a-secret-login"}, "password": {"a-secret-password"}})
	s.model.Nonsense()
	u := newUpload(1, worry).mustSend(t, node.URL)
	eventually(t, "the alert is sent and the model fails", func() bool {
		return strings.Contains(metrics(node), `puppal_deliveries_total{state="sent"} 1`) && strings.Contains(node.Log(), `"task":"read_note","id":"`+u.id)
	})
	exposed := metrics(node)
	check(t, node.Stop())
	for line := range strings.Lines(node.Log()) {
		var entry map[string]any
		check(t, json.Unmarshal([]byte(line), &entry))
		delete(entry, "time") // whose digits might spell the PIN
		if text := string(must(json.Marshal(entry))(t)); strings.Contains(text, s.pin) {
			t.Errorf("the PIN is in %s", line)
		}
	}
	for _, secret := range []string{filepath.Base(setUp), s.code, "a-secret", "sk-scripted", "vomited"} {
		if strings.Contains(node.Log()+exposed, secret) {
			t.Errorf("%q is in the log or the metrics", secret)
		}
	}
	for _, want := range []string{`route="GET /c/{code}"`, `route="POST /webhooks/puppal-photo"`, `route="GET /api/v1/memory/{key}"`, "puppal_sweep_age_seconds", `outcome="failed",task="read_note"`} {
		if !strings.Contains(exposed, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}
