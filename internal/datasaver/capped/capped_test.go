//go:build unix

package capped

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"satchel/internal/testenv"
	"satchel/internal/tool"
)

const (
	size  = 2_000_000
	wheel = "big-1.0-py3-none-any.whl"
)

func payload() []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// files serves the payload as a file and as a wheel, and takes uploads.
func files() *http.ServeMux {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, data := range map[string][]byte{
		"big/data":                   payload(),
		"big-1.0.dist-info/METADATA": []byte("Metadata-Version: 2.1\nName: big\nVersion: 1.0\n"),
		"big-1.0.dist-info/WHEEL":    []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
	} {
		file, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = file.Write(data)
	}
	_ = w.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/data", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(payload()) })
	mux.HandleFunc("/"+wheel, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive.Bytes()) })
	mux.HandleFunc("/simple/big/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `<html><a href="/%s">%[1]s</a>`, wheel) })
	mux.HandleFunc("/upload", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	return mux
}

// serve starts a server, and returns its URL and an environment that trusts it.
func serve(t *testing.T, scheme string, handler http.Handler) (string, []string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "PIP_CONFIG_FILE=" + os.DevNull}
	if scheme == "http" {
		server.Start()
		return server.URL, env
	}
	server.StartTLS()
	ca := testenv.Write(t, "ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	wgetrc := testenv.Write(t, "wgetrc", []byte("ca_certificate="+ca+"\n"))
	return server.URL, append(env, "CURL_CA_BUNDLE="+ca, "GIT_SSL_CAINFO="+ca, "PIP_CERT="+ca, "WGETRC="+wgetrc)
}

func run(t *testing.T, c Command) (Result, string) {
	t.Helper()
	var output bytes.Buffer
	c.Stdout, c.Stderr = &output, &output
	result, err := c.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result, output.String()
}

func repository(t *testing.T) http.Handler {
	dir := filepath.Dir(testenv.Write(t, "data", payload()))
	cmd := exec.Command("sh", "-ec", "git init -q; git add data; git -c user.name=test -c user.email=test@example.com commit -qm data")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	git := testenv.Program(t, "git")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0), Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
}

func TestRealClients(t *testing.T) {
	t.Parallel()
	for name, client := range map[string]struct{ args, file string }{
		"curl": {"-fsSO URL/data", "data"},
		"wget": {"-nv URL/data", "data"},
		"git":  {"clone URL/.git .", "data"},
		"pip":  {"download --no-cache-dir --disable-pip-version-check --retries 0 --resume-retries 0 --index-url URL/simple big", wheel},
	} {
		for _, scheme := range []string{"http", "https"} {
			t.Run(name+" "+scheme, func(t *testing.T) {
				t.Parallel()
				var program string
				var handler http.Handler = files()
				if name == "pip" {
					program = testenv.Installed(t, "pip/bin/pip")
				} else if program = testenv.Program(t, name); name == "git" {
					handler = repository(t)
				}
				address, env := serve(t, scheme, handler)
				args := append([]string{program}, strings.Fields(strings.ReplaceAll(client.args, "URL", address))...)

				dir := t.TempDir()
				result, output := run(t, Command{Args: args, Max: 2 * size, Env: env, Dir: dir})
				if got := result.Traffic; result.Cut || result.Status != 0 || result.Gaps != nil || got.Received < size || got.Total() > size*1.02 || got.Sent == 0 {
					t.Fatalf("under the cap: %+v\n%s", result, output)
				}
				if !bytes.Contains(testenv.Read(t, filepath.Join(dir, client.file)), payload()) {
					t.Error("the download is damaged")
				}

				dir = t.TempDir()
				result, output = run(t, Command{Args: args, Max: size / 2, Env: env, Dir: dir})
				kept, _ := os.ReadFile(filepath.Join(dir, client.file))
				if !result.Cut || result.Status == 0 || result.Traffic.Total() != size/2 || len(kept) > size/2 {
					t.Errorf("over the cap: %+v, kept %d bytes\n%s", result, len(kept), output)
				}
			})
		}
	}
}

func TestUploadsAndParallelDownloadsShareTheCap(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	for _, scheme := range []string{"http", "https"} {
		address, env := serve(t, scheme, files())
		upload := Command{Args: []string{"curl", "-fsS", "-T", testenv.Write(t, "data", payload()), address + "/upload"}, Max: 2 * size, Env: env}
		if result, output := run(t, upload); result.Status != 0 || result.Traffic.Sent < size || result.Traffic.Total() > size*1.02 {
			t.Errorf("upload: %+v\n%s", result, output)
		}
		upload.Max = size / 2
		if result, output := run(t, upload); result.Status == 0 || !result.Cut || result.Traffic.Total() != size/2 {
			t.Errorf("upload over the cap: %+v\n%s", result, output)
		}
		script := `for i in 1 2 3 4; do curl -so /dev/null "$0/data" & done; wait; curl -fsS "$0/data"`
		result, output := run(t, Command{Args: []string{"sh", "-c", script, address}, Max: 3 * size, Env: env})
		if !result.Cut || result.Traffic.Total() != 3*size || !strings.Contains(output, "403") {
			t.Errorf("in parallel: %+v\n%.200s", result, output)
		}
	}
}

func TestLoopbackInNoProxyIsFree(t *testing.T) {
	t.Parallel()
	address, env := serve(t, "http", files())
	for exempt, free := range map[string]bool{"NO_PROXY=lan.test, 127.0.0.1": true, "no_proxy=*": true, "no_proxy=lan.test": false} {
		args := []string{testenv.Program(t, "curl"), "-fsSo", os.DevNull, address + "/data"}
		if result, output := run(t, Command{Args: args, Max: 1000, Env: append(slices.Clone(env), exempt)}); result.Cut == free || (result.Status == 0) != free {
			t.Errorf("%s: %+v\n%s", exempt, result, output)
		}
	}
}

func TestStreamsAndStatus(t *testing.T) {
	testenv.Program(t, "sh")
	t.Parallel()
	var stdout, stderr bytes.Buffer
	c := Command{Args: []string{"sh", "-c", "cat; echo oops >&2; exit 7"}, Max: 1, Stdin: strings.NewReader("in"), Stdout: &stdout, Stderr: &stderr}
	if result, err := c.Run(t.Context()); err != nil || result.Status != 7 || result.Cut || stdout.String() != "in" || stderr.String() != "oops\n" {
		t.Errorf("got %+v, %v, %q, %q", result, err, &stdout, &stderr)
	}
	if result, _ := run(t, Command{Args: []string{"sh", "-c", "kill -9 $$"}, Max: 1}); result.Status != 137 {
		t.Errorf("killed: %+v", result)
	}
}

// This is not parallel, because a signal reaches every command that is running.
func TestSignalsAndCancelling(t *testing.T) {
	testenv.Program(t, "sh")
	for want, interrupt := range map[int]func(context.CancelFunc){
		41:  func(context.CancelFunc) { _ = syscall.Kill(os.Getpid(), syscall.SIGUSR1) },
		143: func(cancel context.CancelFunc) { cancel() },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		ready, output := io.Pipe()
		go func() {
			_, _ = bufio.NewReader(ready).ReadString('\n')
			interrupt(cancel)
		}()
		script := `trap 'exit 41' USR1; echo; while :; do sleep 0.05; done`
		if result, err := (Command{Args: []string{"sh", "-c", script}, Max: 1, Stdout: output}).Run(ctx); err != nil || result.Status != want {
			t.Errorf("got %+v, %v, want status %d", result, err, want)
		}
		cancel()
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]Command{
		"no command":     {Max: 1},
		"cap of 0 bytes": {Args: []string{"true"}},
		"no program":     {Args: []string{"pip install numpy"}, Max: 1},
		"cannot be run":  {Args: []string{testenv.Write(t, "text", nil)}, Max: 1},
		"ALL_PROXY":      {Args: []string{"true"}, Max: 1, Env: []string{"all_proxy=socks4://me:secret@127.0.0.1"}},
		"HTTPS_PROXY":    {Args: []string{"true"}, Max: 1, Env: []string{"HTTPS_PROXY=http://me:secret@[bad"}},
	} {
		_, err := c.Run(t.Context())
		if refusal, ok := errors.AsType[*tool.Refusal](err); !ok || !strings.Contains(refusal.Problem, want) || refusal.Fix == "" || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", want, err)
		}
	}
}
