package agents

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"satchel/e2e/network"
	"satchel/e2e/terminal"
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
	Calls        []toolCall
	// Steps, if any, are a user's at a terminal.
	Steps []terminal.Step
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
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env, cmd.Stdin = []string{sandboxVariable + "=1", "PATH=" + os.Getenv("PATH")}, bytes.NewReader(encode(tn))
	var result transcript
	if err := json.Unmarshal(network.Isolate(t, cmd), &result); err != nil {
		t.Fatal(err)
	}
	if result.Failure != "" {
		t.Fatalf("%s: %s\n%s", tn.Command[0], result.Failure, result.Output)
	}
	return result
}

// serveTurn reads a turn, takes it and prints its transcript.
func serveTurn() error {
	var tn turn
	if err := json.NewDecoder(os.Stdin).Decode(&tn); err != nil {
		return err
	}
	far, err := network.Connect()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", modelAddress)
	if err != nil {
		return err
	}
	scripted, files := &model{calls: tn.Calls}, http.NewServeMux()
	network.Files(files)
	go func() { _ = http.Serve(listener, scripted) }()
	go func() { _ = http.Serve(far, files) }()

	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, tn.Command[0], tn.Command[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = tn.Env, tn.Dir, 5*time.Second
	output, err := tn.take(cmd)
	result := transcript{Requests: scripted.received(), Output: output}
	if err != nil {
		result.Failure = err.Error()
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

func (tn turn) take(cmd *exec.Cmd) (string, error) {
	if len(tn.Steps) > 0 {
		return terminal.Run(cmd, tn.Steps...)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := cmd.CombinedOutput()
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	return string(output), err
}
