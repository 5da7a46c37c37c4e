package resolve

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"satchel/internal/datasaver/lookup"
)

// describeScript prints a description. -I keeps the user's own packages off
// sys.path, so it adds their folder as a normal start would.
const describeScript = "import json, platform, site, sys; " +
	"user = [site.getusersitepackages()] if sys.prefix == sys.base_prefix else []; " +
	"print(json.dumps(dict(implementation=sys.implementation.name, version=platform.python_version(), " +
	"abiflags=getattr(sys, 'abiflags', ''), machine=platform.machine(), prefix=sys.prefix, path=user + sys.path)))"

type description struct {
	Implementation, Version, ABIFlags, Machine, Prefix string
	Path                                               []string
}

// OnPath describes the interpreter of that name ("python3", "python3.12") on
// satchel's own PATH, with what is installed in it. The interpreter is asked at
// most every ten minutes; its folders are listed every time.
func OnPath(ctx context.Context, s *lookup.Session, program string) (Target, error) {
	if s.Remote() {
		return Target{}, lookup.ErrRemote
	}
	answer, err := describe(ctx, s, program)
	if err != nil {
		return Target{}, err
	}
	var d description
	t := Target{Interpreter: thisSystem()}
	err = json.Unmarshal(answer, &d)
	if t.Version = pythonVersion(d.Version); err != nil || t.Version.IsZero() {
		return Target{}, fmt.Errorf("%s did not describe itself as a Python does", program)
	}
	t.Implementation, t.Machine, t.FreeThreaded = d.Implementation, d.Machine, d.ABIFlags == "t"
	t.Prefix, t.Installed = d.Prefix, InstalledIn(s, d.Path...)
	return t, nil
}

// descriptions holds a remembered answer for each question.
var descriptions sync.Map

type (
	question   struct{ program, path, home string }
	remembered struct {
		answer []byte
		at     time.Time
	}
)

func describe(ctx context.Context, s *lookup.Session, program string) ([]byte, error) {
	q := question{program, s.Getenv("PATH"), s.Home()}
	value, _ := descriptions.Load(q)
	if earlier, ok := value.(remembered); ok && time.Since(earlier.at) < 10*time.Minute {
		return earlier.answer, nil
	}
	answer, err := s.Ask(ctx, program, nil, "-I", "-c", describeScript)
	if err == nil {
		descriptions.Store(q, remembered{answer, time.Now()})
	}
	return answer, err
}
