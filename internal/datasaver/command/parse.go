package command

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on the work that one text may cause.
const (
	maxText        = 1 << 20 // bytes of one command or script
	maxDepth       = 1000    // statements, calls and wrappers within one another
	maxSteps       = 200_000 // statements and words, counted each time that they run
	bytesPerStep   = 64      // text that is copied or parsed counts as steps too
	maxInvocations = 5000
	maxStackFrames = 20_000
)

// Parse returns the programs that text would run in bash, in order. Builtins are
// left out. Where a condition cannot be decided, both ways count.
//
// If the text or a script that it runs is malformed or too involved to follow,
// Parse returns an error along with what it did find. More than that may run.
func Parse(text string, t Terminal) ([]Invocation, error) {
	w := walker{terminal: t, state: newState(t.Dir)}
	w.walk(text)
	var found []Invocation
	for _, inv := range w.found {
		found = append(found, *inv)
	}
	return found, w.err
}

// A walker follows shell text as a shell would, but only notes what it would run.
type walker struct {
	state
	frame

	terminal Terminal
	found    []*Invocation
	holes    []hole
	jumps    []jump // paths that have left their statement list and not yet landed
	err      error  // the first

	steps, depth, substitutions int
}

// A frame is what surrounds a statement. Whoever changes it restores it.
type frame struct {
	source    string  // the text that the statement was parsed from
	in, out   *stream // nil for the terminal
	loops     int     // how many a break can leave
	canReturn bool
	locals    shadowed // of the running function
	repeats   bool
	elsewhere string
	cleanEnv  bool // the terminal's variables do not reach here
}

func (w *walker) restore(f frame) { w.frame = f }

// A limitError ends the walk, by a panic that walk recovers.
type limitError string

func (e limitError) Error() string {
	return "the command is too involved to follow: " + string(e)
}

func (w *walker) walk(text string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case limitError:
			w.fail(r)
		default:
			panic(r)
		}
	}()
	w.run(w.hideMarks(text), "the command")
}

func (w *walker) fail(err error) { w.err = cmp.Or(w.err, err) }

func (w *walker) spend(steps int) {
	if w.steps += steps; w.steps > maxSteps {
		panic(limitError(fmt.Sprintf("it takes over %d steps", maxSteps)))
	}
}

func (w *walker) spendOn(text string) { w.spend(1 + len(text)/bytesPerStep) }

// descend enters a level of nesting, which ascend leaves.
func (w *walker) descend() {
	w.spend(1)
	if w.depth++; w.depth > maxDepth {
		panic(limitError(fmt.Sprintf("it nests over %d deep", maxDepth)))
	}
}

func (w *walker) ascend() { w.depth-- }

// run parses text and follows it in the current shell. Like bash, it runs the
// statements that come before a syntax error.
func (w *walker) run(text, what string) {
	if len(text) > maxText {
		w.fail(fmt.Errorf("%s is too long to follow: it has over %d bytes", what, maxText))
		return
	}
	w.spendOn(text)
	var stmts []*syntax.Stmt
	// The sequence ends by itself after an error, and panics if it is broken off there.
	for stmt, err := range syntax.NewParser().StmtsSeq(&shallowReader{text}) {
		if err != nil {
			w.fail(fmt.Errorf("%s cannot be read as shell text: %w", what, err))
		} else {
			stmts = append(stmts, stmt)
		}
	}
	defer w.restore(w.frame)
	w.source = text
	w.list(stmts)
}

// sourceOf returns a node as it was written.
func (w *walker) sourceOf(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(w.source))
	return w.source[min(int(node.Pos().Offset()), end):end]
}

// A shallowReader fails once its caller has recursed too far. The parser has no
// limit of its own, and an overflowing stack cannot be recovered from.
type shallowReader struct{ rest string }

func (r *shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if len(r.rest) > len(p) && runtime.Callers(maxStackFrames, frame[:]) > 0 {
		return 0, errors.New("it nests too deeply")
	}
	n, err := strings.NewReader(r.rest).Read(p)
	r.rest = r.rest[n:]
	return n, err
}
