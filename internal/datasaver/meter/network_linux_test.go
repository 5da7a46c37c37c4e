package meter

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"satchel/internal/testenv"
)

// Each test runs in a network namespace of its own, among copies of the test
// program that play these roles:
//
//	machine ─┬─ server    in a second namespace, beyond two veth pairs
//	         ├─ stranger  another program of the user's, which is also a proxy
//	         └─ host ─┬─ the test, as satchel's child
//	                  └─ jobs
const roleVariable = "SATCHEL_TEST_ROLE"

// The server is at the first two by the default route, and at the third as a container would be.
const (
	farAway   = "10.1.0.2:80"
	farAway6  = "[fd00:1::2]:80"
	container = "10.2.0.2:80"
	loopback  = "127.0.0.1:80"
	proxy     = "127.0.0.1:3128"
)

// noPrivileges is the status of a machine where, as on Ubuntu, a user's namespace has none.
const noPrivileges = 77

func TestMain(m *testing.M) {
	roles := map[string]func() error{"machine": playMachine, "server": playServer, "stranger": playStranger, "host": playHost, "job": playJob}
	play := roles[os.Getenv(roleVariable)]
	if play == nil {
		os.Exit(m.Run())
	}
	if err := play(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// inside reports whether the test is in its namespace. If not, it runs it there.
func inside(t *testing.T) bool {
	t.Helper()
	if os.Getenv(roleVariable) == "test" {
		return true
	}
	t.Parallel()
	cmd := role("machine", "-test.v", "-test.timeout=5m", "-test.run=^"+t.Name()+"$")
	cmd.Env = []string{roleVariable + "=machine", "PATH=" + filepath.Dir(testenv.Program(t, "ip")) + ":/usr/bin:/bin"}
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{
		// The machine is the first process of its own, so all the others end with it.
		Cloneflags:   syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skipf("cannot make a network namespace: %v", err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() == noPrivileges {
		t.Skip(&output)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
	t.Log(&output)
	return false
}

func role(name string, args ...string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+name)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

func ip(commands ...string) error {
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(commands, "\n")+"\n"), os.Stderr
	return cmd.Run()
}

// startReady starts a process and waits for it to close descriptor 3. Meanwhile runs before its input ends.
func startReady(cmd *exec.Cmd, meanwhile func() error) error {
	ready, signal, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.ExtraFiles = []*os.File{signal}
	input, err := cmd.StdinPipe()
	if err := errors.Join(err, cmd.Start(), signal.Close()); err != nil {
		return err
	}
	err = errors.Join(meanwhile(), input.Close())
	_, _ = io.ReadAll(ready)
	return err
}

func playMachine() error {
	if err := errors.Join(syscall.Mount("proc", "/proc", "proc", 0, ""), ip("link set lo up")); err != nil {
		fmt.Println("cannot set up a namespace:", err)
		os.Exit(noPrivileges)
	}
	server := role("server")
	server.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	err := startReady(server, func() error {
		far := " netns " + strconv.Itoa(server.Process.Pid)
		return ip("link add uplink type veth peer name outer"+far, "link add inward type veth peer name inner"+far,
			"link set uplink gso_max_segs 1 up", "link set inward up",
			"addr add 10.1.0.1/24 dev uplink", "addr add fd00:1::1/64 dev uplink nodad", "addr add 10.2.0.1/24 dev inward",
			"route add default via 10.1.0.2")
	})
	if err := errors.Join(err, startReady(role("stranger"), func() error { return nil })); err != nil {
		return err
	}
	return role("host", os.Args[1:]...).Run()
}

func playServer() error {
	_, _ = io.ReadAll(os.Stdin)
	// Without offloading, the counters see a header on every packet, as on a real link.
	err := ip("link set lo up", "link set outer gso_max_segs 1 up", "link set inner up",
		"addr add 10.1.0.2/24 dev outer", "addr add fd00:1::2/64 dev outer nodad", "addr add 10.2.0.2/24 dev inner")
	if err := errors.Join(err, listen(":80", serveBytes), syscall.Close(3)); err != nil {
		return err
	}
	select {}
}

func playStranger() error {
	relay := func(c net.Conn) {
		if far, err := net.Dial("tcp", farAway); err == nil {
			go func() { _, _ = io.Copy(c, far) }()
			_, _ = io.Copy(far, c)
			_ = far.Close()
		}
	}
	if err := errors.Join(listen(loopback, serveBytes), listen(proxy, relay), obey("stranger"), syscall.Close(3)); err != nil {
		return err
	}
	select {}
}

func playHost() error {
	if err := obey("host"); err != nil {
		return err
	}
	return role("test", os.Args[1:]...).Run()
}

func playJob() error {
	if err := obey(os.Args[1]); err != nil {
		return err
	}
	select {}
}

func listen(address string, serve func(net.Conn)) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	go func() {
		for {
			if c, err := listener.Accept(); err == nil {
				go func() { serve(c); _ = c.Close() }()
			}
		}
	}()
	return nil
}

// serveBytes reads two sizes, then as many bytes as the first, and answers with as many as the second.
func serveBytes(c net.Conn) {
	for {
		var up, down int64
		if _, err := fmt.Fscanln(c, &up, &down); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, c, up)
		_, _ = io.CopyN(c, zeros{}, down)
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

// An order is something for an actor to do. The test gives each step, so nothing depends on timing.
type order struct {
	Connect  string // an address, for the steps that follow
	Up, Down int64
	Close    bool
	Times    int    // to repeat all three
	Start    string // the name of a job
	Orphan   bool   // whose shell does not wait for it
}

// An actor is a process that takes orders on a socket with its name.
type actor struct {
	conn net.Conn
}

func (a *actor) do(o order) (err error) {
	if o.Start != "" {
		job := role("job", o.Start)
		if o.Orphan {
			job.Path, job.Args = "/bin/sh", []string{"sh", "-c", `"$0" "$1" &`, job.Path, o.Start}
		}
		job.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if o.Orphan {
			return job.Run()
		}
		return job.Start()
	}
	for range max(1, o.Times) {
		if o.Connect != "" {
			if a.conn, err = net.Dial("tcp", o.Connect); err != nil {
				return err
			}
		}
		if o.Up+o.Down > 0 {
			err = errors.Join(err, exchange(a.conn, o.Up, max(1, o.Down)))
		}
		if o.Close {
			err = errors.Join(err, a.conn.Close())
		}
	}
	return err
}

func exchange(c net.Conn, up, down int64) error {
	_, asked := fmt.Fprintln(c, up, down)
	_, sent := io.CopyN(c, zeros{}, up)
	_, received := io.CopyN(io.Discard, c, down)
	return errors.Join(asked, sent, received)
}

func obey(name string) error {
	listener, err := net.Listen("unix", "@"+name)
	if err != nil {
		return err
	}
	var a actor
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var o order
			if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
			} else if err := a.do(o); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		}))
	}()
	return nil
}

// tell has the named actor carry out an order, and waits until it has.
func tell(t *testing.T, name string, o order) {
	t.Helper()
	var c net.Conn
	testenv.Eventually(t, name+" listens", func() bool {
		c, _ = net.Dial("unix", "@"+name)
		return c != nil
	})
	defer c.Close()
	dial := func(context.Context, string, string) (net.Conn, error) { return c, nil }
	body, _ := json.Marshal(o)
	reply, err := (&http.Client{Transport: &http.Transport{DialContext: dial}}).Post("http://"+name, "", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if problem, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", name, problem)
	}
}
