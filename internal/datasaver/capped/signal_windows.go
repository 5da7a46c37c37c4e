package capped

import "os"

func relayed() []os.Signal { return []os.Signal{os.Interrupt} }

// relay has nothing to do: Ctrl-C reaches every process of the console.
func relay(*os.Process, os.Signal) {}

func terminate(p *os.Process) error { return p.Kill() }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }
