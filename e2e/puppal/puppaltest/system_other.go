//go:build !linux

package puppaltest

import "os/exec"

func dieWithTest(*exec.Cmd) {}
