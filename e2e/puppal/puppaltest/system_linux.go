package puppaltest

import (
	"os/exec"
	"syscall"
)

// dieWithTest covers a test that times out, which runs no clean-up.
func dieWithTest(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
