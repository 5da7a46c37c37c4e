// Package hermes is satchel's side of the Hermes Agent plugin: the manifest from
// which the plugin registers, and the bridge that answers its requests.
//
// The bridge speaks JSON lines. A request is {"id", "method", "params"} and its
// reply {"id", "result"} or {"id", "error": refusal}, in any order. The first
// request is "hello"; "cancel" carries the id of the request to end and has no
// reply of its own.
package hermes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"satchel/internal/ref"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// protocol changes only when an installed plugin could no longer be served.
const protocol = 1

type request struct {
	ID     int    `json:"id"`
	Method string `json:"method"`
	Params params `json:"params"`
}

// params has the fields of every method.
type params struct {
	Protocol int `json:"protocol"` // hello

	Tool     string          `json:"tool"` // call
	Args     json.RawMessage `json:"args"`
	Dir      string          `json:"dir"`
	Terminal string          `json:"terminal"`

	Message string `json:"message"` // context
	Limit   int    `json:"limit"`

	Prefix string `json:"prefix"` // expand, suggest
	Value  string `json:"value"`
}

type reply struct {
	ID     int           `json:"id"`
	Result any           `json:"result"`
	Error  *tool.Refusal `json:"error,omitempty"`
}

type bridge struct {
	tools []*tool.Tool

	mu      sync.Mutex
	out     *json.Encoder
	running map[int]context.CancelFunc
}

// Serve answers the plugin until its input ends, then cancels what is running.
func Serve(in io.Reader, out io.Writer, tools []*tool.Tool) error {
	b := &bridge{tools: tools, out: json.NewEncoder(out), running: map[int]context.CancelFunc{}}
	var requests sync.WaitGroup
	defer requests.Wait()
	serving, stop := context.WithCancel(context.Background())
	defer stop()
	for decoder := json.NewDecoder(in); ; {
		var next request
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading the plugin's request: %w", err)
		}
		if next.Method == "cancel" {
			b.cancel(next.ID)
			continue
		}
		ctx := b.begin(serving, next.ID)
		requests.Go(func() {
			result, err := b.answer(ctx, next.Method, next.Params)
			b.finish(next.ID, result, err)
		})
	}
}

func (b *bridge) begin(ctx context.Context, id int) context.Context {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, b.running[id] = context.WithCancel(ctx)
	return ctx
}

func (b *bridge) cancel(id int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cancel, ok := b.running[id]; ok {
		cancel()
		delete(b.running, id)
	}
}

func (b *bridge) finish(id int, result any, err error) {
	b.cancel(id)
	answer := reply{ID: id, Result: result}
	if err != nil {
		answer = reply{ID: id, Error: tool.AsRefusal(err)}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	_ = b.out.Encode(answer) // if the plugin is gone, the input ends too
}

func (b *bridge) answer(ctx context.Context, method string, p params) (any, error) {
	kind, isKind := ref.Lookup(p.Prefix)
	switch {
	case method == "hello" && p.Protocol == protocol:
		return map[string]string{"version": version.Number}, nil
	case method == "call":
		return string(b.call(ctx, p).JSON), nil
	case method == "context":
		return ref.Context(p.Message, time.Now(), p.Limit), nil
	case method == "expand" && isKind:
		return kind.Expand(p.Value, time.Now())
	case method == "suggest" && isKind:
		return kind.Suggest(p.Value, time.Now()), nil
	default:
		return nil, tool.Problemf("the plugin does not match satchel %s, which cannot answer its %q request", version.Number, method).
			Fixf("run `satchel install hermes` and restart Hermes")
	}
}

func (b *bridge) call(ctx context.Context, p params) tool.Result {
	t, err := tool.Find(b.tools, p.Tool)
	if err != nil {
		return tool.Refuse(err)
	}
	args, err := tool.ParseArgs(p.Args)
	if err != nil {
		return tool.Refuse(err)
	}
	return t.Run(ctx, tool.Call{Args: args, Dir: p.Dir, Terminal: p.Terminal})
}
