package network

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"satchel/internal/testenv"
)

// Far is the server's address.
const Far = "10.1.0.2:8080"

// errUnprivileged arises where, as on Ubuntu, a user's namespace has no privileges.
var errUnprivileged = errors.New("cannot set up a new network namespace")

// Isolate runs a command in a new namespace, and returns its standard output.
// The test is skipped where there can be none.
func Isolate(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	testenv.Program(t, "ip")
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skipf("cannot make a network namespace: %v", err)
	}
	if err := cmd.Wait(); err != nil {
		if output := stdout.String() + stderr.String(); strings.Contains(output, errUnprivileged.Error()) {
			t.Skip(output)
		}
		t.Fatalf("%v\n%s%s", err, &stdout, &stderr)
	}
	return stdout.Bytes()
}

// Connect sets up the namespace of a process that [Isolate] started, and listens at [Far].
func Connect() (listener net.Listener, err error) {
	if err := ip("link set lo up"); err != nil {
		return nil, fmt.Errorf("%w: %w", errUnprivileged, err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // for good, so that the thread ends with its namespace still set
		if err = syscall.Unshare(syscall.CLONE_NEWNET); err == nil {
			err = ip(fmt.Sprint("link add outer type veth peer name uplink netns ", os.Getpid()), "link set outer up", "addr add 10.1.0.2/24 dev outer")
		}
		if err == nil {
			listener, err = net.Listen("tcp", Far)
		}
	}()
	<-done
	// The last rule makes any other address fail at once.
	return listener, cmp.Or(err, ip("link set uplink up", "addr add 10.1.0.1/24 dev uplink", "route add default via 10.1.0.2",
		"rule add not to 10.1.0.0/24 unreachable"))
}

// init keeps the first thread, whose namespace stands for the process's, for the main goroutine.
func init() { runtime.LockOSThread() }

func ip(commands ...string) error {
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("ip: %w: %s", err, out)
	}
	return nil
}

// Files serves /files/N with N KiB.
func Files(routes *http.ServeMux) {
	routes.HandleFunc("/files/{size}", func(w http.ResponseWriter, r *http.Request) {
		kibibytes, _ := strconv.Atoi(r.PathValue("size"))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(make([]byte, kibibytes<<10)))
	})
}
