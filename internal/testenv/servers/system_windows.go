package servers

import "os/exec"

// The servers are not installed on Windows, so every test is skipped before it gets here.

func detach(*exec.Cmd) {}

func withoutRoot(cmd *exec.Cmd) *exec.Cmd { return cmd }

func handOver(string) error { return nil }
