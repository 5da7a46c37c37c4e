//go:build unix

package hermesctl

import (
	"errors"
	"os"
	"syscall"
)

func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func isAlive(pid int) bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
