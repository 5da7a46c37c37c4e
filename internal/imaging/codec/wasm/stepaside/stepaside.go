// Package stepaside leaves the working directory while other packages start up.
//
// The modules that embed our WebAssembly each load a system library by its bare
// name in init. macOS and Windows also look for that name in the working
// directory, and a hook runs in whatever project the agent has open, so a
// library planted there would run.
//
// Go initialises the first package, in order of import path, whose imports are
// done. This one needs only syscall and sorts before time, so it comes before
// everything that imports os. A test of the built program holds it to that.
package stepaside

import (
	"runtime"
	"syscall"
)

var left string

func init() {
	safe := "/"
	if runtime.GOOS == "windows" {
		safe, _ = syscall.Getenv("SystemRoot")
	}
	// Stay if there would be no way back.
	if dir, err := syscall.Getwd(); err == nil && syscall.Chdir(dir) == nil && syscall.Chdir(safe) == nil {
		left = dir
	}
}

// Return goes back. The package that imports those modules calls it in its init.
func Return() {
	if left != "" && syscall.Chdir(left) != nil {
		panic("cannot return to the working directory " + left)
	}
}
