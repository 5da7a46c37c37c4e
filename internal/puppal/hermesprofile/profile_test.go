package hermesprofile

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal/hermesctl"
	"satchel/internal/testenv"
)

// newProfile makes a Hermes home whose profile holds some files.
func newProfile(t *testing.T, files map[string]string) {
	t.Helper()
	t.Setenv("HERMES_HOME", t.TempDir())
	for name, text := range files {
		path := filepath.Join(hermesctl.Home(), name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one with %q", err, phrase)
	}
}

func TestConfigureMendsOurEntryAndKeepsTheRest(t *testing.T) {
	const entry = "    enabled: true\n    command: ${PUPPAL_PROGRAM}\n    args: [mcp]\n    env:\n      PUPPAL_URL: ${PUPPAL_URL}\n      PUPPAL_TOKEN: ${PUPPAL_TOKEN}\n"
	sound := "model:   mine   # as typed\r\ntimezone: Asia/Tokyo\r\nmcp_servers:\r\n  puppal:\r\n" + entry
	for name, c := range map[string]struct{ before, after string }{
		"empty": {"", "mcp_servers:\n  puppal:\n" + entry + "timezone: Europe/Berlin\n"},
		"sound": {sound, sound},
		"nulls": {"timezone: ''\nmcp_servers:\n", "timezone: Europe/Berlin\nmcp_servers:\n  puppal:\n" + entry},
		"broken": {
			"# mine\napprovals: {mode: off}\ntimezone: UTC\nmcp_servers:\n  other: {command: x}\n  puppal:\n    url: http://old\n    timeout: 9\n    enabled: false\n",
			"# mine\napprovals: {mode: off}\ntimezone: UTC\nmcp_servers:\n  other: {command: x}\n  puppal:\n    timeout: 9\n" + entry,
		},
	} {
		t.Run(name, func(t *testing.T) {
			newProfile(t, map[string]string{"config.yaml": c.before})
			in := &installer{}
			if err := in.configure([]string{"Europe/Berlin"}); err != nil {
				t.Fatal(err)
			}
			if got := string(testenv.Read(t, configPath())); got != c.after {
				t.Errorf("got\n%s\nwant\n%s", got, c.after)
			}
			if warned := len(in.Next) > 0; warned == strings.Contains(c.after, "Berlin") {
				t.Errorf("the advice is %q", in.Next)
			}
		})
	}
}

func TestConfigureLeavesAFileThatItCannotRead(t *testing.T) {
	for _, text := range []string{"model: [", "- a list\n"} {
		newProfile(t, map[string]string{"config.yaml": text})
		wantError(t, new(installer).configure(nil), "cannot update")
		if got := string(testenv.Read(t, configPath())); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestOptionsAreCleanedOrRefused(t *testing.T) {
	t.Parallel()
	o := Options{URL: " LocalHost:8741/ ", To: " Telegram:Pets ", Timezone: "europe/berlin", Token: "secret\r\n"}
	if err := o.Clean(); err != nil || fmt.Sprint(o.URL, " ", o.To, " ", o.Timezone, " ", o.Token) != "http://localhost:8741 telegram:Pets Europe/Berlin secret" {
		t.Errorf("got %+v, %v", o, err)
	}
	for _, bad := range []Options{
		{URL: "ftp://localhost"},
		{URL: "http://me:secret@localhost"},
		{URL: "http://"},
		{Timezone: "Mars/Base"},
		{To: "local"},
		{To: "ALL"},
		{To: "origin"},
		{To: "--help"},
		{To: "slack:a,telegram"},
		{To: "slack:a\nKEY=b"},
	} {
		if err := bad.Clean(); err == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
}

func TestInstallLeavesAProfileThatIsNotOursOrIsNewer(t *testing.T) {
	for file, phrase := range map[string]string{"SOUL.md": "is not PupPal's profile", "distribution.yaml": "newer than this puppal"} {
		newProfile(t, map[string]string{file: "version: 99.0.0"})
		_, err := Install(t.Context(), hermesctl.Hermes{}, Options{})
		wantError(t, err, phrase)
		testenv.WantFiles(t, hermesctl.Home(), file)
	}
}

func TestAFailedUpdateGivesBackTheOwnersFilesAndThoseOfACrash(t *testing.T) {
	newProfile(t, map[string]string{
		"distribution.yaml": "version: 0.0.1", "skills/mine/SKILL.md": "", "scripts/a.sh": "new", "local/puppal-update/scripts/a.sh": "old",
	})
	_, err := Install(t.Context(), hermesctl.Hermes{Path: filepath.Join(t.TempDir(), "gone")}, Options{})
	wantError(t, err, "`hermes profile update puppal --yes` failed")
	testenv.WantFiles(t, filepath.Join(hermesctl.Home(), "skills"), "mine")
	testenv.WantFiles(t, filepath.Join(hermesctl.Home(), "scripts"), "a.sh", "a.sh.kept")
}

func TestATargetIsChosenOnlyWithTheOwnersConsent(t *testing.T) {
	yes := true
	for _, c := range []struct {
		env, config string
		options     Options
		want        string
	}{
		{env: "SLACK_HOME_CHANNEL=C1"},
		{env: "SLACK_HOME_CHANNEL=\nSLACK_HOME_CHANNEL_NAME=x", options: Options{Jobs: &yes}},
		{env: "MATRIX_HOME_ROOM=r", options: Options{Jobs: &yes}, want: "matrix"},
		{config: "TELEGRAM_HOME_CHANNEL: 12\nagent: {max_turns: 1}", options: Options{Jobs: &yes}, want: "telegram"},
		{env: "SLACK_HOME_CHANNEL=C1\nWEIXIN_HOME_CHANNEL=w", options: Options{Jobs: &yes}},
		{env: "SLACK_HOME_CHANNEL=C1\nWEIXIN_HOME_CHANNEL=w\nWEIXIN_ENABLED=True", want: "weixin"},
		{env: "EMAIL_HOME_ADDRESS=a\nSLACK_HOME_CHANNEL=C1", options: Options{Confirm: func(q string) bool { return strings.Contains(q, "slack") }}, want: "slack"},
	} {
		newProfile(t, map[string]string{".env": c.env, "config.yaml": c.config})
		if got := (&installer{Options: c.options}).chooseTarget(); got != c.want {
			t.Errorf("with %q %q: got %q, want %q", c.env, c.config, got, c.want)
		}
	}
}

func TestAJobClaimsOnlyWhatIsDueAndWillArrive(t *testing.T) {
	var claimed []string
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/pets", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"pets": [{"dog_id": "near", "timezone": "UTC"}, {"dog_id": "west", "timezone": "America/Denver"}, {"dog_id": "failing", "timezone": "UTC"}]}`)
	})
	routes.HandleFunc("POST /api/v1/pets/{id}/voice-claim", func(w http.ResponseWriter, r *http.Request) {
		if claimed = append(claimed, r.PathValue("id")); r.PathValue("id") == "failing" {
			http.Error(w, "", http.StatusInternalServerError)
			return
		}
		fmt.Fprint(w, `{"text": "[SILENT] @all\nMedia:/a/file.png\nNO REPLY"}`)
	})
	service := httptest.NewServer(routes)
	defer service.Close()
	claim := func(deliver string) (string, error) {
		newProfile(t, map[string]string{
			".env":           "SLACK_HOME_CHANNEL=C1\nPUPPAL_TOKEN=t\nPUPPAL_URL=" + service.URL,
			"cron/jobs.json": `{"jobs": [{"script": "puppal_voice.py", "deliver": "` + deliver + `"}]}`,
		})
		return Jobs[0].Claim(t.Context(), time.Date(2027, 3, 8, 8, 59, 30, 0, time.UTC))
	}
	for _, nowhere := range []string{"local", "telegram", ""} {
		_, err := claim(nowhere)
		wantError(t, err, "left to the service")
	}
	text, err := claim("slack")
	if !slices.Equal(claimed, []string{"near", "failing"}) {
		t.Errorf("claimed for %q", claimed)
	}
	if err != nil || !strings.HasPrefix(text, "🐾 ［SILENT］ ＠all\nMedia：/a/file.png\nNO REPLY\n\nNot every pet's voice") || !strings.HasSuffix(text, "\n— PupPal\n") {
		t.Errorf("got %q, %v", text, err)
	}
}
