//go:build linux

package e2e

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"satchel/internal/testenv"
)

func TestOneOfTwentyProcessesGetsTheOutput(t *testing.T) {
	u := newUser(t)
	u.must(os.Mkdir(u.path("out"), 0o755))
	rivals, outputs := make([]*exec.Cmd, 20), make([]strings.Builder, 20)
	for i := range rivals {
		rivals[i] = u.command("satchel", "image", "resize", "sample.jpg", "--width", strconv.Itoa(900+i), "-o", "out/one.jpg")
		rivals[i].Stderr = &outputs[i]
		u.must(rivals[i].Start())
	}
	var widths []string
	for i, rival := range rivals {
		if rival.Wait() == nil {
			widths = append(widths, strconv.Itoa(900+i))
		} else {
			u.want(outputs[i].String(), "output already exists")
		}
	}
	if len(widths) != 1 {
		t.Fatalf("the winners are %q", widths)
	}
	u.want(u.run(0, "satchel", "image", "info", "out/one.jpg"), ": "+widths[0]+"x")
	testenv.WantFiles(t, u.path("out"), "one.jpg")
}

func TestAnInPlaceWriteKilledAtAnyMomentLeavesAWholeFile(t *testing.T) {
	u := newUser(t)
	args := []string{"image", "resize", "work/a.jpg", "--percent", "90", "-o", "work/a.jpg", "--overwrite", "--confirm"}
	old := u.read("sample.jpg")
	u.write("work/a.jpg", old)
	started := time.Now()
	u.run(0, "satchel", args...)
	span, resized := time.Since(started), u.read("work/a.jpg")

	// The moments close in on the one at which the file changes, and stay around it.
	random := rand.New(rand.NewPCG(9, 9))
	olds, news := 0, 0
	for moment := span / 2; olds < 25 || news < 25; {
		u.write("work/a.jpg", old)
		cmd := u.command("satchel", args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		u.must(cmd.Start())
		time.Sleep(time.Duration(float64(moment) * (0.5 + random.Float64())))
		u.must(syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)) // the worker too
		_ = cmd.Wait()
		testenv.Eventually(t, "the worker is gone", func() bool { return u.processes("worker") == nil })
		switch u.read("work/a.jpg") {
		case old:
			olds, moment = olds+1, moment*11/10
		case resized:
			news, moment = news+1, moment*10/11
		default:
			t.Fatalf("killed after about %v, the file is neither old nor new", moment)
		}
	}
	if visible, _ := filepath.Glob(u.path("work/[^.]*")); len(visible) != 1 {
		t.Errorf("the folder shows %q", visible)
	}
}

func TestWhicheverProcessEndsTheHiddenFileGoes(t *testing.T) {
	for name, end := range map[string]func(u *user, cmd *exec.Cmd){
		"interrupted": func(u *user, cmd *exec.Cmd) { u.must(cmd.Process.Signal(os.Interrupt)) },
		"killed":      func(u *user, cmd *exec.Cmd) { u.must(cmd.Process.Kill()) },
		"crashed":     func(u *user, _ *exec.Cmd) { u.must(syscall.Kill(u.processes("worker")[0], syscall.SIGSEGV)) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			var out strings.Builder
			cmd := u.command("satchel", "call", "image_convert", u.slowJob())
			cmd.Stdout = &out
			u.must(cmd.Start())
			u.slowJobIs(true)
			end(u, cmd)
			if err := cmd.Wait(); err == nil {
				t.Error("the call succeeded")
			}
			u.want(out.String(), map[string]string{"interrupted": "was cancelled", "crashed": "image_convert crashed"}[name])
			u.slowJobIs(false)
		})
	}
}
