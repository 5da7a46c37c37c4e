package terminal

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A Step waits until the program shows some text, and then types.
type Step struct {
	See, Type string
	// Until is text that shows the keys to have arrived. A program may draw a
	// prompt before it listens, so they are typed again until then.
	Until string
}

var escapes = regexp.MustCompile(`\x1b(\[[0-9;?<>=]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|.)`)

// Squeeze drops all that depends on how a text is laid out: spaces, frames and escape codes.
func Squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(escapes.ReplaceAllString(text, ""), func(r rune) bool { return r <= ' ' || r > '~' }), "")
}

// Run starts a program on a new terminal, takes the steps and ends it. It
// returns all that was shown, squeezed.
func Run(cmd *exec.Cmd, steps ...Step) (string, error) {
	keyboard, device, err := open()
	if err != nil {
		return "", err
	}
	defer keyboard.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
	cmd.Env, cmd.SysProcAttr = append(cmd.Env, "TERM=xterm-256color"), &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmp.Or(cmd.Start(), device.Close()); err != nil {
		return "", err
	}
	defer func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	}()
	s := &screen{}
	go s.watch(keyboard)
	for _, step := range steps {
		if err := s.take(step, keyboard); err != nil {
			return s.text(), err
		}
	}
	return s.text(), nil
}

func open() (keyboard, device *os.File, err error) {
	if keyboard, err = os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		return nil, nil, err
	}
	fd := int(keyboard.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	err = cmp.Or(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 70, Col: 160}))
	if err == nil {
		device, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	}
	return keyboard, device, err
}

type screen struct {
	mu    sync.Mutex
	shown []byte
	ended bool
	// seen is how much of the squeezed text earlier steps have used.
	seen int
}

func (s *screen) watch(output *os.File) {
	for chunk := make([]byte, 1<<16); ; {
		n, err := output.Read(chunk)
		s.mu.Lock()
		s.shown, s.ended = append(s.shown, chunk[:n]...), err != nil
		s.mu.Unlock()
		if err != nil {
			return
		}
	}
}

func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Squeeze(string(s.shown))
}

// await returns where new text ends, or -1 if it does not come in time.
func (s *screen) await(text string, patience time.Duration) int {
	for deadline, ended := time.Now().Add(patience), false; !ended && time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		s.mu.Lock()
		ended = s.ended
		s.mu.Unlock()
		shown := s.text()
		if at := strings.Index(shown[min(s.seen, len(shown)):], Squeeze(text)); at >= 0 {
			return s.seen + at + len(Squeeze(text))
		}
	}
	return -1
}

func (s *screen) take(step Step, keyboard *os.File) error {
	const patience, retype = 2 * time.Minute, 3 * time.Second
	end := s.await(step.See, patience)
	if end < 0 {
		return fmt.Errorf("the terminal never showed %q", step.See)
	}
	s.seen = end
	for range patience / retype {
		if _, err := keyboard.WriteString(step.Type); err != nil || s.await(step.Until, retype) >= 0 {
			return err
		}
	}
	return fmt.Errorf("typing %q never showed %q", step.Type, step.Until)
}
