package codectest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"satchel/internal/imaging/raster"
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

var exiftool, python resident

// exiftoolScript tells exiftool to stop when the input ends, as it would wait for ever.
const exiftoolScript = `(cat; printf '%s\n' -stay_open False) | exiftool -stay_open True -@ -`

// Exiftool runs exiftool, which must succeed, and returns its standard output.
// Paths must be absolute.
func Exiftool(tb testing.TB, args ...string) []byte {
	tb.Helper()
	testenv.Program(tb, "exiftool")
	request := strings.Join(args, "\n") + "\n-echo3\nstatus ${status}\n-execute1\n"
	answer, err := exiftool.ask(request, testenv.Program(tb, "sh"), "-c", exiftoolScript)
	out, succeeded := bytes.CutSuffix(answer, []byte("status 0\n"))
	if !succeeded {
		testenv.Run(tb, "exiftool", args...) // fails with exiftool's own words
		tb.Fatalf("exiftool %q: %v\n%s", args, err, answer)
	}
	return out
}

// pythonScript takes a script and its arguments as a line of JSON. It answers
// with an empty line and the script's output, or with what went wrong.
const pythonScript = `
import contextlib, io, json, sys, traceback
end = sys.argv[1].encode()
for line in sys.stdin.buffer:
    sys.argv, out = json.loads(line), io.TextIOWrapper(io.BytesIO(), write_through=True)
    try:
        with contextlib.redirect_stdout(out):
            exec(sys.argv[0], {})
        answer = b"\n" + out.buffer.getvalue()
    except BaseException:
        answer = traceback.format_exc().encode()
    sys.stdout.buffer.writelines([answer, end])
    sys.stdout.buffer.flush()
`

// Python is a faster [testenv.Python] whose scripts share one interpreter, so
// they must not change a module's settings. Paths must be absolute.
func Python(tb testing.TB, script string, args ...string) []byte {
	tb.Helper()
	request, _ := json.Marshal(append([]string{script}, args...)) // strings always marshal
	answer, err := python.ask(string(request)+"\n", testenv.Installed(tb, "python/bin/python"), "-I", "-c", pythonScript, endOfAnswer)
	out, succeeded := bytes.CutPrefix(answer, []byte("\n"))
	if !succeeded {
		tb.Fatalf("python %q: %v\n%s", args, err, answer)
	}
	return out
}

// Pillow returns a file's frames as Pillow decodes them to 8-bit RGBA.
func Pillow(tb testing.TB, path string) []*raster.Image {
	tb.Helper()
	out := bytes.NewBuffer(Python(tb, `
import sys
from PIL import Image, ImageSequence
with Image.open(sys.argv[1]) as image:
    for frame in ImageSequence.Iterator(image):
        frame.load()
        if frame.mode.startswith("I;16"):
            frame = frame.convert("I").point(lambda v: v / 257 + 0.5)
        sys.stdout.buffer.write(b"".join(side.to_bytes(3, "big") for side in frame.size))
        sys.stdout.buffer.writelines(band.tobytes() for band in frame.convert("RGBA").split())
`, path))
	side := func() int { b := out.Next(3); return int(b[0])<<16 | int(b[1])<<8 | int(b[2]) }
	var frames []*raster.Image
	for out.Len() > 0 {
		size := image.Pt(side(), side())
		m := raster.New(raster.Layout{Model: raster.RGB, Alpha: true}, size.X, size.Y)
		for _, plane := range m.Planes {
			copy(plane.Pix, out.Next(len(plane.Pix)))
		}
		frames = append(frames, m)
	}
	return frames
}
