package notify_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"satchel/internal/puppal/notify"
	"satchel/internal/testenv"
)

// ownHermes returns a program that runs the real Hermes in a clean environment
// and a new home, whose profile "puppal" reaches Signal through a signal-cli at url.
func ownHermes(t *testing.T, url string) string {
	t.Helper()
	hermes, home := testenv.Installed(t, "hermes/bin/hermes"), t.TempDir()
	profile := filepath.Join(home, ".hermes", "profiles", "puppal")
	if err := os.MkdirAll(profile, 0o700); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(home, "hermes")
	for path, text := range map[string]string{
		program: fmt.Sprintf("#!/bin/sh\ncd %q && exec env -i HOME=\"$PWD\" HERMES_DISABLE_LAZY_INSTALLS=1 PYTHONIOENCODING=\"$PYTHONIOENCODING\" %q \"$@\"\n", home, hermes),

		filepath.Join(profile, ".env"):        "SIGNAL_HTTP_URL=" + url + "\nSIGNAL_ACCOUNT=+15550100\nSIGNAL_HOME_CHANNEL=+15550101\n",
		filepath.Join(profile, "config.yaml"): "security: {tirith_enabled: false, allow_lazy_installs: false}\nmodel_catalog: {enabled: false}\n",
	} {
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return program
}

// TestHermes is not parallel: a script cannot be run while another test's fork still has it open.
func TestHermes(t *testing.T) {
	type delivery struct {
		Message                string
		Recipient, Attachments []string
		TextStyle, TextStyles  any
		files                  []string
	}
	got := make(chan delivery, 4)
	signal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct{ Params delivery }
		_ = json.NewDecoder(r.Body).Decode(&call)
		for _, path := range call.Params.Attachments {
			data, _ := os.ReadFile(path)
			call.Params.files = append(call.Params.files, string(data))
		}
		got <- call.Params
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","result":{"timestamp":1}}`)
	}))
	defer signal.Close()
	program, private := ownHermes(t, signal.URL), testenv.Write(t, "private.png", []byte("private"))

	m := notify.Message{Title: "--list", Link: "https://pets.example/a/1", Photo: []byte("the photo"), Body: "**豆豆** ```\n"}
	for _, directive := range []string{"MEDIA:", "media: ", "MEDıA:", "MEDİA:", "MED[[as_document]]IA:"} {
		m.Body += directive + private + "\n"
	}
	if err := notify.Hermes(t.Context(), program, "puppal", "signal", m); err != nil {
		t.Fatal(err)
	}
	d := <-got
	if len(d.files) != 1 || d.files[0] != "the photo" || testenv.Exists(d.Attachments[0]) {
		t.Errorf("the attachments are %q, holding %q", d.Attachments, d.files)
	}
	if !strings.HasPrefix(d.Message, "--list\n＊＊豆豆＊＊") || !strings.HasSuffix(d.Message, m.Link) || strings.Count(d.Message, "private.png") != 5 ||
		d.TextStyle != nil || d.TextStyles != nil || fmt.Sprint(d.Recipient) != "[+15550101]" {
		t.Errorf("Signal got %+v", d)
	}

	for _, c := range []struct{ program, profile, target, want string }{
		{program, "puppal", "--list", "Unknown platform: --list"},
		{program, "absent", "signal", "absent"},
		{program, "--help", "signal", "not the name of a Hermes profile"},
		{program, "puppal", " ", "no Hermes target"},
		{program + "-absent", "puppal", "signal", "install Hermes"},
	} {
		if err := notify.Hermes(t.Context(), c.program, c.profile, c.target, alert); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
