// Package tool declares what an agent can call, once for every host.
//
// [New] makes a [Tool] from a handler and its argument struct. The JSON Schema,
// the validation, the shell's flags and the reference page all derive from that
// struct's tags, which [ParamsOf] describes.
package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Spec is what a host is told about a tool, apart from its arguments.
type Spec struct {
	Name    string
	Toolset string
	// Description is written for a model. Its first sentence is the summary.
	Description string
	// Destructive marks a tool that can replace the user's data.
	// Every other tool only reads.
	Destructive bool
	// OpenWorld marks a tool that uses the network.
	OpenWorld bool
}

// Summary returns the first sentence of the description, without its full stop.
func (s Spec) Summary() string {
	first, _, _ := strings.Cut(s.Description, ". ")
	return strings.TrimSuffix(first, ".")
}

// A Tool is something that an agent can call. A copy with another Run wraps it.
type Tool struct {
	Spec
	Params Params
	// Run never panics: whatever goes wrong comes back as a refusal.
	Run func(context.Context, Call) Result
}

// A Call is one use of a tool.
type Call struct {
	Args Args
	// Dir is where relative paths start; empty means the working directory.
	Dir string
	// Terminal names the machine or container in which the agent's commands run,
	// if that is not this one.
	Terminal string
	// Spare names files that the call must not replace, whatever it was asked.
	Spare []string
	// Supervisor is set when the call runs in a worker process.
	Supervisor Supervisor
	// Progress, if set, is told how far a call of many parts has come.
	Progress func(done, total int)
}

// A Supervisor watches calls from outside their process.
type Supervisor interface {
	// Reserve waits until the call may use that much memory, which it then
	// holds to its end. A call reserves at most once.
	Reserve(ctx context.Context, bytes int64) error
	// Scratch names a file, before it is made, to remove should the call die.
	Scratch(path string)
}

// A Result is the JSON object that a call answers with.
type Result struct {
	JSON    json.RawMessage `json:"json"`
	Refused bool            `json:"refused,omitempty"`
	// Partial marks a call of many parts, some of which were refused.
	Partial bool `json:"partial,omitempty"`
}

// An Answer is a handler's result: a pointer to a struct that embeds [Notes].
type Answer interface {
	Add(notes ...string)
}

// New declares a tool whose arguments are the fields of the struct A.
// The handler's error becomes a refusal; see [Refuse].
func New[A any, R Answer](spec Spec, handle func(context.Context, Call, A) (R, error)) *Tool {
	params := ParamsOf[A]()
	run := func(ctx context.Context, call Call) (result Result) {
		var args A
		notes, err := params.Bind(call.Args, call.Dir, &args)
		if err != nil {
			return Refuse(err, notes...)
		}
		defer func() {
			if cause := recover(); cause != nil {
				result = Refuse(Crashed(spec.Name, fmt.Sprint(cause)), notes...)
			}
		}()
		answer, err := handle(ctx, call, args)
		if err != nil {
			return Refuse(err, notes...)
		}
		answer.Add(notes...)
		return Succeed(answer)
	}
	return &Tool{Spec: spec, Params: params, Run: run}
}

// Find returns the named tool, or a refusal that lists the others.
func Find(tools []*Tool, name string) (*Tool, error) {
	var names []string
	for _, t := range tools {
		if foldName(t.Name) == foldName(name) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return nil, Problemf("there is no tool named %q", name).Fixf("use one of %s", strings.Join(names, ", "))
}

// Succeed returns the result that carries answer.
func Succeed(answer any) Result {
	text, err := marshal(answer)
	if err != nil {
		return Refuse(err)
	}
	return Result{JSON: text}
}

// Refuse returns the result that reports err. An error that holds no [Refusal]
// gets a general fix.
func Refuse(err error, notes ...string) Result {
	refusal := AsRefusal(err)
	if len(notes) > 0 {
		refusal = refusal.With("notes", notes)
	}
	result := Succeed(refusal)
	result.Refused = true
	return result
}

// Err returns the refusal that r carries, or nil.
func (r Result) Err() error {
	if !r.Refused {
		return nil
	}
	refusal := new(Refusal)
	if err := json.Unmarshal(r.JSON, refusal); err != nil {
		return errors.New(string(r.JSON))
	}
	return refusal
}

// marshal is json.Marshal without the HTML escapes, which only cost a model tokens.
func marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// Notes is embedded in a result to give it its "notes" key.
type Notes struct {
	Notes sentences `json:"notes"`
}

// Add adds the notes that the result does not have yet.
func (n *Notes) Add(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(n.Notes, note) {
			n.Notes = append(n.Notes, note)
		}
	}
}

// Notef is [Notes.Add] for one formatted note.
func (n *Notes) Notef(format string, args ...any) { n.Add(fmt.Sprintf(format, args...)) }

// sentences is written as [] when it is empty, never as null.
type sentences []string

func (s sentences) MarshalJSON() ([]byte, error) { return marshal(append([]string{}, s...)) }
