package meta_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"satchel/internal/testenv"
)

// A resident is a program that answers one request after another, because
// starting it costs far more than a request. It ends when its input closes,
// and so with the tests.
type resident struct {
	mutex  sync.Mutex
	input  io.Writer
	output *bufio.Reader
}

// endOfAnswer follows each answer. It is what exiftool prints after -execute1.
const endOfAnswer = "{ready1}\n"

// ask starts the program if need be, and returns its answer to a request.
func (r *resident) ask(request, program string, args ...string) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.input == nil {
		if err := r.start(exec.Command(program, args...)); err != nil {
			return nil, err
		}
	}
	if _, err := io.WriteString(r.input, request); err != nil {
		return nil, err
	}
	var answer []byte
	for !bytes.HasSuffix(answer, []byte(endOfAnswer)) {
		line, err := r.output.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("%s ended: %w", program, err)
		}
		answer = append(answer, line...)
	}
	return answer[:len(answer)-len(endOfAnswer)], nil
}

func (r *resident) start(cmd *exec.Cmd) error {
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		return err
	}
	r.input, r.output = input, bufio.NewReader(output)
	return nil
}

var sharedExiftool resident

// exiftoolScript tells exiftool to stop when the input ends, as it would wait for ever.
const exiftoolScript = `(cat; printf '%s\n' -stay_open False) | exiftool -stay_open True -@ -`

// exiftool runs exiftool, which must succeed, and returns its standard output.
// Paths must be absolute.
func exiftool(tb testing.TB, args ...string) []byte {
	tb.Helper()
	testenv.Program(tb, "exiftool")
	request := strings.Join(args, "\n") + "\n-echo3\nstatus ${status}\n-execute1\n"
	answer, err := sharedExiftool.ask(request, testenv.Program(tb, "sh"), "-c", exiftoolScript)
	out, succeeded := bytes.CutSuffix(answer, []byte("status 0\n"))
	if !succeeded {
		testenv.Run(tb, "exiftool", args...) // fails with exiftool's own words
		tb.Fatalf("exiftool %q: %v\n%s", args, err, answer)
	}
	return out
}
