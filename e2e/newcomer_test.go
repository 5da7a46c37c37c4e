//go:build linux

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"satchel/internal/testenv"
	"satchel/internal/version"
)

// asNobody runs a command as a user with no rights, in a mount namespace of its own.
// Root's home is closed to others, so there it holds only the folders that are lent.
const asNobody = `cd "$0"; mount -t tmpfs -o mode=755 none "$0"
for lent in $LENT; do
	case $lent in "$0"/*) mkdir -p "$lent"; mount --no-canonicalize --bind -o ro "${lent#"$0"/}" "$lent" ;; esac
done
cd "$HOME"; exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"`

// newNewcomer returns a user with Hermes and Go, but neither of our programs, who is not root.
func newNewcomer(t *testing.T) *hermesUser {
	u := newHermesUser(t)
	u.must(os.Remove(u.path("bin/satchel")))
	folders := strings.Fields(string(testenv.Run(t, "go", "env", "GOROOT", "GOMODCACHE", "GOCACHE")))
	u.must(os.Symlink(filepath.Join(folders[0], "bin/go"), u.path("bin/go")))
	// The caches are this machine's, so that nothing is fetched and little is compiled.
	u.env = append(u.env, "GOMODCACHE="+folders[1], "GOCACHE="+folders[2], "GOPROXY=off", "GOFLAGS=-trimpath", "CGO_ENABLED=0", "GOBIN="+u.path("bin"))
	if os.Geteuid() == 0 {
		hermes := testenv.Installed(t, "hermes")
		python := testenv.Run(t, filepath.Join(hermes, "bin/python"), "-c", "import sys; print(sys.base_prefix, end='')")
		u.env = append(u.env, "LENT="+strings.Join(append(folders, hermes, string(python)), " "))
		u.through = []string{testenv.Program(t, "unshare"), "--mount", "sh", "-ec", asNobody, os.Getenv("HOME")}
		u.must(os.Chmod(filepath.Dir(u.home), 0o755))
	}
	return u
}

// moveIn makes what the test has put into the home folder the newcomer's own.
func (u *hermesUser) moveIn() {
	if u.through != nil {
		testenv.Run(u.T, "chown", "-hR", "65534:65534", u.home)
	}
	if id := u.run(0, "/usr/bin/id", "-u"); id == "0\n" {
		u.Fatal("the newcomer is root")
	}
}

func TestNewcomerInstallsFromAnArchive(t *testing.T) {
	archive := testenv.Released(t, fmt.Sprintf("satchel_%s_linux_%s.tar.gz", version.Number, runtime.GOARCH))
	u := newNewcomer(t)
	testenv.Run(t, "cp", archive, u.path("download.tar.gz"))
	u.moveIn()
	u.run(0, "/bin/tar", "-xf", "download.tar.gz", "-C", "bin", "satchel", "puppal")
	u.run(0, "satchel", "install", "hermes")
	u.resizeAndCheckIn()
}

func TestNewcomerInstallsFromGit(t *testing.T) {
	if !testenv.Exists(testenv.Repo(".git")) {
		t.Skip("this is not a clone")
	}
	u := newNewcomer(t)
	testenv.Run(t, "git", "clone", "--quiet", "--bare", "--depth=1", "file://"+testenv.Repo(""), u.path("satchel.git"))
	u.moveIn()
	url := "file://" + u.path("satchel.git")
	u.run(0, "/usr/bin/git", "clone", url, "source")
	u.run(0, "go", "-C", "source", "install", "./cmd/...")
	u.must(os.RemoveAll(u.path("source")))
	u.run(0, "hermes", "plugins", "install", url+"#hermes/plugin", "--enable")
	u.resizeAndCheckIn()
}

func (u *hermesUser) resizeAndCheckIn() {
	request := u.chat("Make it 800 wide.", toolCall{"image_resize", `{"path": "sample.jpg", "width": 800}`})
	u.want(request.said("tool")[0], `"dimensions":[800,`)

	serve := u.command("puppal", "serve", "--listen", "127.0.0.1:0")
	banner, err := serve.StdoutPipe()
	u.must(err)
	u.must(serve.Start())
	defer func() {
		u.must(serve.Process.Signal(syscall.SIGTERM))
		u.must(serve.Wait())
	}()
	var service string
	for lines := bufio.NewScanner(banner); service == "" && lines.Scan(); {
		service = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
	}
	token, err := u.command("puppal", "token", "create", "test").Output()
	u.must(err)
	post := func(path string, body any) string {
		text, err := json.Marshal(body)
		u.must(err)
		request, err := http.NewRequest(http.MethodPost, service+"/api/v1"+path, strings.NewReader(string(text)))
		u.must(err)
		request.Header = http.Header{"Authorization": {"Bearer " + strings.TrimSpace(string(token))}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		u.must(err)
		defer response.Body.Close()
		text, err = io.ReadAll(response.Body)
		u.must(err)
		return string(text)
	}
	u.want(post("/pets", map[string]any{"dog_id": "momo", "name": "Momo"}), `"Momo"`)
	u.want(post("/pets/momo/check-ins?wait=60", map[string]any{"photo": []byte(u.read("sample_resize.jpg")), "note": "She is limping."}),
		`"not_analysed"`, `"limping"`)
}
