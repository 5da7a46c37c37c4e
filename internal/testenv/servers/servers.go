// Package servers starts real PostgreSQL and S3 servers for tests, on loopback.
//
// However a test process ends, its servers end with it and their files are
// removed. A test is skipped, as by [testenv.Missing], if the program is not installed.
package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// patience is how long a server may take to start on a busy machine.
const patience = 2 * time.Minute

// janitorScript reads the server's process id each time that changes. When its
// input ends, so has the test process, and it cleans up.
const janitorScript = `
while read -r line; do pid=$line; done
if [ -n "$pid" ] && kill -"$2" "$pid"; then
	tries=0
	while kill -0 "$pid" && [ $((tries += 1)) -le 50 ]; do sleep 0.1; done
fi
rm -rf "$1"`

// A daemon is a folder and the server that runs in it, if one does.
type daemon struct {
	dir    string
	signal syscall.Signal // ends the server at once

	janitor   *exec.Cmd
	toJanitor io.WriteCloser

	address string // host and port, the same at every start
	server  *exec.Cmd
	exited  chan struct{}
}

func newDaemon(name string, signal syscall.Signal) (*daemon, error) {
	dir, err := os.MkdirTemp("", "satchel-"+name+"-")
	if err != nil {
		return nil, err
	}
	d := &daemon{dir: dir, signal: signal, janitor: exec.Command("sh", "-c", janitorScript, "janitor", dir, fmt.Sprint(int(signal)))}
	detach(d.janitor)
	if d.toJanitor, err = d.janitor.StdinPipe(); err == nil {
		err = d.janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return d, nil
}

// A launcher gives the command for a server at an address, and tells whether that server answers.
type launcher interface {
	command(address string) *exec.Cmd
	ping(ctx context.Context) error
}

// startAnywhere starts the server on a free port. The ports are below those that
// the system hands out, so that no client takes one while its server is down.
func (d *daemon) startAnywhere(l launcher) (err error) {
	for failures := 0; failures < 3; {
		d.address = fmt.Sprintf("127.0.0.1:%d", 20000+rand.IntN(12000))
		listener, taken := net.Listen("tcp", d.address)
		if errors.Is(taken, syscall.EADDRINUSE) {
			continue
		} else if taken != nil {
			return taken
		}
		listener.Close()
		if err = d.start(l); err == nil {
			return nil
		}
		failures++
	}
	return err
}

// start returns once the server answers.
func (d *daemon) start(l launcher) error {
	log, err := os.Create(filepath.Join(d.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server, exited := l.command(d.address), make(chan struct{})
	server.Dir, server.Stdout, server.Stderr = d.dir, log, log
	if err := server.Start(); err != nil {
		return err
	}
	fmt.Fprintln(d.toJanitor, server.Process.Pid)
	d.server, d.exited = server, exited
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	go func() {
		_ = server.Wait()
		cancel()
		close(exited)
	}()
	for err = l.ping(ctx); err != nil; err = l.ping(ctx) {
		if ctx.Err() != nil {
			d.kill()
			output, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%s did not start: %w\n%s", server.Path, err, output)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return nil
}

func (d *daemon) kill() {
	if d.server != nil {
		_ = d.server.Process.Signal(d.signal)
		<-d.exited
		fmt.Fprintln(d.toJanitor)
		d.server = nil
	}
}

// close ends the server and removes its folder.
func (d *daemon) close() {
	d.kill()
	d.toJanitor.Close()
	_ = d.janitor.Wait()
}
