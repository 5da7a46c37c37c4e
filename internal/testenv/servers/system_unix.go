//go:build unix

package servers

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody is the user and group that stand in for root.
const nobody = 65534

// detach spares cmd the signals that are sent to the tests as a group.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// withoutRoot makes cmd run as nobody if we are root.
func withoutRoot(cmd *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// handOver gives a file to the user of [withoutRoot].
func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
