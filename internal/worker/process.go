package worker

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// A process is one running worker, as the pool sees it.
type process struct {
	cmd     *exec.Cmd
	orders  *json.Encoder
	reports chan report // closed when the worker has exited
	stderr  firstBytes
	expiry  *time.Timer // runs while it is idle
}

func start(args []string) (*process, error) {
	program, err := self()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(program, args...), reports: make(chan report)}
	p.cmd.Stderr = &p.stderr
	// Left to itself, glibc keeps a native codec's large buffers once for every thread.
	p.cmd.Env = append([]string{"MALLOC_MMAP_THRESHOLD_=1048576"}, os.Environ()...)
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.orders = json.NewEncoder(in)
	go p.listen(json.NewDecoder(out))
	return p, nil
}

// self returns a path that runs this program.
func self() (string, error) {
	path, err := os.Executable()
	if _, statErr := os.Stat(path); errors.Is(statErr, fs.ErrNotExist) && runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // works even after the file is removed
	}
	return path, err
}

func (p *process) listen(decoder *json.Decoder) {
	defer close(p.reports)
	for {
		var next report
		if decoder.Decode(&next) != nil {
			_ = p.cmd.Process.Kill()
			_ = p.cmd.Wait()
			return
		}
		p.reports <- next
	}
}

// exited reports whether an idle worker has ended.
func (p *process) exited() bool {
	select {
	case _, open := <-p.reports:
		return !open
	default:
		return false
	}
}

// kill ends the worker and removes the files that it announced last.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	var scratch []string
	for late := range p.reports {
		if late.Scratch != "" {
			scratch = append(scratch, late.Scratch)
		}
	}
	removeAll(scratch)
}

// lastWords says why a worker that has exited did so.
func (p *process) lastWords() string {
	first, _, _ := strings.Cut(strings.TrimSpace(p.stderr.text.String()), "\n")
	return cmp.Or(first, p.cmd.ProcessState.String())
}

// firstBytes keeps the start of a stream, which is where a crash says its cause.
type firstBytes struct{ text bytes.Buffer }

func (f *firstBytes) Write(p []byte) (int, error) {
	const most = 300
	f.text.Write(p[:min(len(p), most-f.text.Len())])
	return len(p), nil
}
