// Package worker runs tool calls in child processes of the same program.
//
// A worker takes one call at a time, so a crash in a native codec costs one
// refusal, cancelling is killing, and the memory goes back when it ends. The
// [Pool] starts workers on demand, shares a memory budget between them and
// cleans up after one that dies; [Serve] is the worker's side.
package worker

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"satchel/internal/tool"
)

// An order is a line from the pool: a call, or if empty, leave to use the
// memory that the worker asked for.
type order struct {
	Tool  string    `json:"tool,omitempty"`
	Args  tool.Args `json:"args,omitempty"`
	Dir   string    `json:"dir,omitempty"`
	Spare []string  `json:"spare,omitempty"`
}

// A report is a line from a worker. One of its fields is set.
type report struct {
	Reserve *int64       `json:"reserve,omitempty"`
	Scratch string       `json:"scratch,omitempty"`
	Result  *tool.Result `json:"result,omitempty"`
}

// largeCall is the reservation above which a worker returns its memory to the
// system at once, instead of keeping it warm for the next call.
const largeCall = 512 << 20

// Serve answers a pool's calls until in ends, which means that the pool is done
// or dead. It then removes the files of a call in progress and returns without
// waiting for that call: the process should exit.
func Serve(in io.Reader, out io.Writer, tools []*tool.Tool) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false) // results pass through unchanged
	s := &server{out: encoder, granted: make(chan struct{}, 1)}
	defer s.removeScratch()
	for decoder := json.NewDecoder(in); ; {
		var next order
		if decoder.Decode(&next) != nil {
			return
		}
		if next.Tool == "" {
			s.granted <- struct{}{}
			continue
		}
		go s.run(tools, next)
	}
}

// server is the [tool.Supervisor] of a worker's calls: it relays to the pool.
type server struct {
	out     *json.Encoder
	granted chan struct{}

	mu       sync.Mutex
	scratch  []string
	reserved int64
}

func (s *server) run(tools []*tool.Tool, call order) {
	var result tool.Result
	if t, err := tool.Find(tools, call.Tool); err != nil {
		result = tool.Refuse(err)
	} else {
		result = t.Run(context.Background(), tool.Call{Args: call.Args, Dir: call.Dir, Spare: call.Spare, Supervisor: s})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reserved > largeCall {
		debug.FreeOSMemory()
	}
	s.scratch, s.reserved = nil, 0
	s.send(report{Result: &result})
	runtime.GC() // so that the next call reuses this one's memory
}

func (s *server) Reserve(ctx context.Context, bytes int64) error {
	s.mu.Lock()
	s.reserved = bytes
	s.send(report{Reserve: &bytes})
	s.mu.Unlock()
	select {
	case <-s.granted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *server) Scratch(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scratch = append(s.scratch, path)
	s.send(report{Scratch: path})
}

// send drops its error: if the pool is gone, the input ends too.
func (s *server) send(r report) { _ = s.out.Encode(r) }

func (s *server) removeScratch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	removeAll(s.scratch)
}

func removeAll(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}
