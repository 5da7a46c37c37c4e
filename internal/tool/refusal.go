package tool

import (
	"context"
	"errors"
	"fmt"
	"maps"
)

// A Refusal says why something was not done and what would work instead.
// It names the value and the limit that it tripped.
type Refusal struct {
	Problem string `json:"error"`
	Fix     string `json:"how_to_fix"`
	// Facts are further keys of the JSON object.
	Facts map[string]any `json:"-"`
}

// A Problem is half a refusal: it becomes an error only once it has a fix.
type Problem string

// Problemf starts a refusal.
func Problemf(format string, args ...any) Problem { return Problem(fmt.Sprintf(format, args...)) }

// Fixf completes a refusal.
func (p Problem) Fixf(format string, args ...any) *Refusal {
	return &Refusal{Problem: string(p), Fix: fmt.Sprintf(format, args...)}
}

// Crashed returns the refusal for a fault in satchel or in a codec.
func Crashed(name, cause string) *Refusal {
	return Problemf("%s crashed: %s", name, cause).
		Fixf("the input may be damaged or too large for this machine; try another copy of it, and report this if it is sound")
}

// AsRefusal returns the refusal that err holds, or else makes one of err.
func AsRefusal(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return Problemf("the call was cancelled before it finished").Fixf("call again if the result is still wanted")
	}
	return Problemf("%v", err).Fixf("try again; if it persists, run `satchel doctor`")
}

func (r *Refusal) Error() string { return r.Problem }

// With returns a copy of r that also states a fact.
func (r *Refusal) With(key string, value any) *Refusal {
	facts := map[string]any{key: value}
	maps.Copy(facts, r.Facts)
	return &Refusal{Problem: r.Problem, Fix: r.Fix, Facts: facts}
}

// MarshalJSON writes the problem and the fix, then the facts.
func (r *Refusal) MarshalJSON() ([]byte, error) {
	type plain Refusal
	head, err := marshal((*plain)(r))
	if err != nil || len(r.Facts) == 0 {
		return head, err
	}
	facts, err := marshal(r.Facts)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "%s,%s", head[:len(head)-1], facts[1:]), nil
}
