package release

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"satchel/internal/puppal/dotenv"
	"satchel/internal/testenv"
)

// systemctl stands in for a user manager, which a test must not touch: it runs a
// unit's command with a bare environment. Real systemd reads the units in package autostart.
const systemctl = `#!/bin/sh
verb=$2; for name; do :; done
pid=$(cat "$HOME/$name.pid" 2>/dev/null)
alive() { [ -n "$pid" ] && grep -qv ') Z' "/proc/$pid/stat" 2>/dev/null; }
case $verb in
is-active) alive; exit ;;
restart | disable) alive && kill "$pid"; while alive; do sleep 0.05; done; rm -f "$HOME/$name.pid" ;;
esac
[ "$verb" = restart ] || exit 0
eval "set -- $(sed -n 's/^ExecStart=//p' "$HOME/.config/systemd/user/$name.service")"
env -i HOME="$HOME" "$@" >>"$HOME/$name.log" 2>&1 &
echo $! >"$HOME/$name.pid"
`

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func status(url, header, value string) int {
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	request.Header.Set(header, value)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestServiceInstall(t *testing.T) {
	t.Parallel()
	home, bin := t.TempDir(), t.TempDir()
	for name, script := range map[string]string{"systemctl": systemctl, "loginctl": "#!/bin/sh\nexit 1\n"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	service := func(env []string, args ...string) (string, error) {
		cmd := exec.Command(testenv.Puppal(t), append([]string{"service"}, args...)...)
		cmd.Dir, cmd.Env = home, append([]string{"HOME=" + home, "PATH=" + bin + ":/usr/bin:/bin"}, env...)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	t.Cleanup(func() { _, _ = service(nil, "uninstall") })
	want := func(output string, err error, ok bool, text string) {
		t.Helper()
		if (err == nil) != ok || !strings.Contains(output, text) {
			t.Fatalf("want success %v and %q, got %v: %s", ok, text, err, output)
		}
	}

	output, err := service(nil, "install", "--public-url", "ftp://nowhere")
	want(output, err, false, "PUPPAL_PUBLIC_URL")
	output, err = service(nil, "status")
	want(output, err, false, "not installed")

	const secret = `it's $ecret #1`
	address, bridge := freeAddress(t), freeAddress(t)
	output, err = service([]string{"WORKER_WEBHOOK_SECRET=" + secret, "OPENAI_API_KEY=for-other-programs", "PUPPAL_BRIDGE_LISTEN=" + bridge},
		"install", "--listen", address, "--data", "my pets", "--bridge")
	want(output, err, true, "enable-linger")
	link := regexp.MustCompile(`http://\S+`).FindString(output)
	testenv.Eventually(t, "the set-up link opens", func() bool { return status(link, "Accept", "text/html") == http.StatusOK })

	// Installing again changes what is named and keeps the rest.
	address = freeAddress(t)
	output, err = service(nil, "install", "--listen", address)
	want(output, err, true, "bridge to Hermes is running")
	file := filepath.Join(home, ".config", "puppal", "puppal.env")
	settings, _ := dotenv.Read(file)
	info, _ := os.Stat(file)
	unit := string(testenv.Read(t, filepath.Join(home, ".config", "systemd", "user", "puppal.service")))
	if settings["WORKER_WEBHOOK_SECRET"] != secret || settings["OPENAI_API_KEY"] != "" || info.Mode().Perm() != 0o600 || strings.Contains(unit, "ecret") {
		t.Errorf("settings %v with mode %v, and unit:\n%s", settings, info.Mode(), unit)
	}
	testenv.Eventually(t, "both answer", func() bool {
		return status(fmt.Sprintf("http://%s/healthz", address), "Accept", "*/*") == http.StatusOK &&
			status(fmt.Sprintf("http://%s/health", bridge), "Authorization", "Bearer "+settings["PUPPAL_BRIDGE_TOKEN"]) == http.StatusOK
	})

	// Other commands find the service's data.
	backup := exec.Command(testenv.Puppal(t), "backup", filepath.Join(home, "backup.zip"))
	backup.Env = []string{"HOME=" + home}
	text, err := backup.CombinedOutput()
	want(string(text), err, true, "Backed up")

	output, err = service(nil, "uninstall")
	want(output, err, true, "untouched")
	testenv.WantFiles(t, filepath.Join(home, ".config", "systemd", "user"))
	if status("http://"+address+"/healthz", "Accept", "*/*") != 0 || !testenv.Exists(filepath.Join(home, "my pets", "puppal.db")) {
		t.Error("it still runs, or its data is gone")
	}
}
