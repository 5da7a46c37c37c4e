package agents

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// sandboxVariable makes the test program the first process of a namespace.
	sandboxVariable = "SATCHEL_TEST_SANDBOX"
	// modelAddress is always free, since each turn has a namespace of its own.
	modelAddress = "127.0.0.1:8399"
	modelURL     = "http://" + modelAddress
)

// A turn is one run of an agent program.
type turn struct {
	Command, Env []string
	Dir          string
	// Call, if set, is a tool that the model calls with Arguments.
	Call      string
	Arguments json.RawMessage
}

// A transcript is what a turn showed to the model and to the user.
type transcript struct {
	Requests []json.RawMessage
	Output   string
	Failure  string
}

func TestMain(m *testing.M) {
	if os.Getenv(sandboxVariable) == "" {
		os.Exit(m.Run())
	}
	if err := serveTurn(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run takes the turn in a new network namespace.
func (tn turn) run(t *testing.T) transcript {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = []string{sandboxVariable + "=1"}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(encode(tn)), &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skipf("cannot make a network namespace: %v", err)
	}
	var result transcript
	if err := errors.Join(cmd.Wait(), json.Unmarshal(stdout.Bytes(), &result)); err != nil {
		if bytes.Contains(stderr.Bytes(), []byte(errNoLoopback.Error())) {
			t.Skip(&stderr)
		}
		t.Fatalf("%v\n%s", err, &stderr)
	}
	if result.Failure != "" {
		t.Fatalf("%s: %s\n%s", tn.Command[0], result.Failure, result.Output)
	}
	return result
}

// errNoLoopback arises where, as on Ubuntu, a user's namespace has no privileges.
var errNoLoopback = errors.New("cannot bring up loopback in a new network namespace")

// serveTurn reads a turn, takes it and prints its transcript.
func serveTurn() error {
	var tn turn
	if err := json.NewDecoder(os.Stdin).Decode(&tn); err != nil {
		return err
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("%w: %w", errNoLoopback, err)
	}
	listener, err := net.Listen("tcp", modelAddress)
	if err != nil {
		return err
	}
	scripted := &model{call: tn.Call, arguments: tn.Arguments}
	go func() { _ = http.Serve(listener, scripted) }()

	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, tn.Command[0], tn.Command[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = tn.Env, tn.Dir, 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := cmd.CombinedOutput()
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	result := transcript{Requests: scripted.received(), Output: string(output)}
	if err != nil {
		result.Failure = err.Error()
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
