// Package shell_test runs the real "puppal rules". It stands apart because it links the whole program.
package shell_test

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"satchel/internal/puppal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"puppal": func() { os.Exit(cli.Main()) }})
}

func TestCommands(t *testing.T) {
	// exits N ARGS... runs puppal, which must exit with N.
	exits := func(ts *testscript.TestScript, _ bool, args []string) {
		err := ts.Exec("puppal", args[1:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
			ts.Fatalf("got %v, want exit status %s", err, args[0])
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
