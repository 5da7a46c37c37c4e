// Package puppaltest runs the built puppal program for tests, on loopback and with a
// home and an environment of its own.
package puppaltest

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"satchel/internal/puppal/server"
	"satchel/internal/testenv"
)

// Options say how to run the program. The zero value is a new, empty installation.
type Options struct {
	// Storage is passed in variables. Its Data, if empty, is a new temporary folder.
	server.Storage
	Args []string // follow "serve --listen 127.0.0.1:0"
	Env  []string // the program inherits nothing but PATH
	// Through, if set, is a command that is given the program's command line to run.
	Through []string
}

// A Node is a running "puppal serve". It is killed when the test ends, and its log is
// shown if the test failed.
type Node struct {
	Options
	URL   string // of the address that it listens on
	SetUp string // the set-up link, if it printed one
	Home  string // its HOME and its TMPDIR
	PID   int

	tb          testing.TB
	process     *os.Process
	exited      chan struct{}
	exit        error
	banner, log transcript
}

// Start returns a node once it answers.
func Start(tb testing.TB, options Options) *Node {
	tb.Helper()
	n, err := Try(tb, options)
	if err != nil {
		tb.Fatal(err)
	}
	return n
}

// Try is [Start] for a program that may refuse. The error then holds all that it said.
func Try(tb testing.TB, options Options) (*Node, error) {
	tb.Helper()
	n := &Node{Options: options, Home: tb.TempDir(), tb: tb}
	n.Data = cmp.Or(n.Data, filepath.Join(n.Home, "data"))
	tb.Cleanup(func() {
		if n.Kill(); tb.Failed() {
			log := n.Log()
			tb.Logf("the end of the log of %s:\n%s", n.URL, log[max(0, len(log)-3000):])
		}
	})
	return n, n.start("127.0.0.1:0")
}

// Command returns another of the program's commands, for the same installation.
func (n *Node) Command(args ...string) *exec.Cmd {
	line := slices.Concat(n.Through, []string{testenv.Puppal(n.tb)}, args)
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir, cmd.Env = n.Home, append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + n.Home, "USERPROFILE=" + n.Home, "TMPDIR=" + n.Home, "TMP=" + n.Home,
		"PUPPAL_DATA=" + n.Data, "PUPPAL_DATABASE=" + n.Database, "PUPPAL_PHOTOS=" + n.Photos,
	}, n.Env...)
	dieWithTest(cmd)
	return cmd
}

var (
	greeted = regexp.MustCompile(`(?s)Listening +(\S+).*Press Ctrl-C`)
	setUp   = regexp.MustCompile(`works once:\s+(\S+)`)
)

func (n *Node) start(address string) error {
	cmd := n.Command(append([]string{"serve", "--listen", address}, n.Args...)...)
	n.banner.reset()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &n.banner, &n.log, time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	n.process, n.PID, n.exited = cmd.Process, cmd.Process.Pid, exited
	go func() {
		n.exit = cmd.Wait()
		close(exited)
	}()
	for patience := time.After(2 * time.Minute); !greeted.MatchString(n.Banner()); {
		select {
		case <-exited:
			return fmt.Errorf("puppal serve ended (%w):\n%s%s", n.exit, n.Banner(), n.Log())
		case <-patience:
			return fmt.Errorf("puppal serve did not start:\n%s%s", n.Banner(), n.Log())
		case <-time.After(5 * time.Millisecond):
		}
	}
	n.URL, n.SetUp = "http://"+greeted.FindStringSubmatch(n.Banner())[1], ""
	if link := setUp.FindStringSubmatch(n.Banner()); link != nil {
		n.SetUp = link[1]
	}
	return nil
}

// Kill ends the node as kill -9 does, and returns once it is gone.
func (n *Node) Kill() {
	if n.process != nil {
		_ = n.process.Kill()
		<-n.exited
	}
}

// Stop asks the node to stop, waits until it has, and returns an error unless its exit status is 0.
func (n *Node) Stop() error {
	if err := n.process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	<-n.exited
	return n.exit
}

// Restart kills the node if it runs, and starts it again at the same URL with its present options.
func (n *Node) Restart() {
	n.tb.Helper()
	n.Kill()
	if err := n.start(n.URL[len("http://"):]); err != nil {
		n.tb.Fatal(err)
	}
}

// Banner returns what the node has printed on standard output since it last started.
func (n *Node) Banner() string { return n.banner.String() }

// Log returns all that the node has printed on standard error.
func (n *Node) Log() string { return n.log.String() }

// Open opens an installation in this process, as a command does beside a running
// service, so that a test can prepare and inspect its records. It does no task.
func Open(tb testing.TB, storage server.Storage) *server.Node {
	tb.Helper()
	node, err := server.Open(tb.Context(), storage, slog.New(slog.DiscardHandler))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { node.Close() })
	return node
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func (t *transcript) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text.Reset()
}
