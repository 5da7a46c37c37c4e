// Package hermes is satchel's side of the Hermes Agent plugin: the manifest from
// which the plugin registers, and the bridge that answers its requests.
//
// The bridge speaks JSON lines. A request is {"id", "method", "params"} and its
// reply {"id", "result"} or {"id", "error": refusal}, in any order. The first
// request is "hello"; "cancel" carries the id of the request to end and has no
// reply of its own. Nor has a request without an id, which is carried out before
// the next is read.
package hermes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/gate"
	"satchel/internal/datasaver/meter"
	"satchel/internal/host/hermeshome"
	"satchel/internal/ref"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// protocol changes only when an installed plugin could no longer be served.
const protocol = 2

type request struct {
	ID     int    `json:"id"`
	Method string `json:"method"`
	Params params `json:"params"`
}

// params has the fields of every method.
type params struct {
	Protocol int    `json:"protocol"` // hello
	Home     string `json:"home"`     // the profile's, if the data saver is on

	Tool     string          `json:"tool"` // call, and those of the data saver
	Args     json.RawMessage `json:"args"`
	Dir      string          `json:"dir"`
	Terminal string          `json:"terminal"`

	Call       string      `json:"call"` // judge, release, start, wait, stop
	Session    string      `json:"session"`
	Model      string      `json:"model"`
	Ticket     gate.Ticket `json:"ticket"`
	Waiting    bool        `json:"waiting"`
	Background bool        `json:"background"`

	Message string `json:"message"` // context, datasaver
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
	spans *gate.Spans
	idle  *time.Timer

	mu      sync.Mutex
	out     *json.Encoder
	running map[int]context.CancelFunc
}

// Serve answers the plugin until its input ends, then cancels what is running.
func Serve(in io.Reader, out io.Writer, tools []*tool.Tool, saver *datasaver.Saver) error {
	saver.Meter = meter.New(os.Getppid())
	b := &bridge{tools: tools, spans: gate.NewSpans(gate.Gate{Saver: saver}), out: json.NewEncoder(out), running: map[int]context.CancelFunc{}}
	defer b.spans.Close()
	b.idle = time.AfterFunc(idleAfter, b.rest)
	defer b.idle.Stop()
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
		switch b.idle.Reset(idleAfter); {
		case next.Method == "cancel":
			b.cancel(next.ID)
		case next.ID == 0:
			b.note(serving, next.Method, next.Params)
		default:
			ctx := b.begin(serving, next.ID)
			requests.Go(func() {
				result, err := b.answer(ctx, next.Method, next.Params)
				b.finish(next.ID, result, err)
			})
		}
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
	b.idle.Reset(idleAfter)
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
		if p.Home != "" {
			_ = hermeshome.Link(p.Home) // whatever reads the settings reports the trouble
		}
		return map[string]string{"version": version.Number}, nil
	case method == "call":
		return string(b.call(ctx, p).JSON), nil
	case method == "judge":
		return b.judge(ctx, p), nil
	case method == "start":
		return b.spans.Start(ctx, p.asCall(), p.Ticket), nil
	case method == "lean":
		return b.lean(ctx, p), nil
	case method == "datasaver":
		return b.command(ctx, p)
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
