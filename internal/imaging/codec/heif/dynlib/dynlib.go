//go:build !nodynamic

// Package dynlib loads a C library of the system at run time, without cgo.
// Programs built with the nodynamic tag do not import it.
package dynlib

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/ebitengine/purego"
)

// A Library is a loaded library. It is never unloaded.
type Library struct {
	Path   string // as it was given to the system's loader
	handle uintptr
}

// Open loads the library with a name such as "libheif" and a major ABI version.
// The environment variable overrides the search with a path, or with "off".
// The working directory is never searched.
func Open(variable, name string, abi int) (*Library, error) {
	switch setting := os.Getenv(variable); setting {
	case "":
		for _, path := range candidates(name, abi) {
			if handle, err := open(path); err == nil {
				return &Library{path, handle}, nil
			}
		}
		return nil, fmt.Errorf("%s (ABI version %d) is not installed", name, abi)
	case "off":
		return nil, fmt.Errorf("%s is off", variable)
	default:
		if !filepath.IsAbs(setting) {
			return nil, fmt.Errorf("%s is %q, not an absolute path", variable, setting)
		}
		handle, err := open(setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", variable, err)
		}
		return &Library{setting, handle}, nil
	}
}

func candidates(name string, abi int) []string {
	switch runtime.GOOS {
	case "darwin": // Homebrew on ARM and on Intel, then MacPorts
		file := fmt.Sprintf("/lib/%s.%d.dylib", name, abi)
		return []string{"/opt/homebrew" + file, "/usr/local" + file, "/opt/local" + file}
	case "windows":
		return []string{name + ".dll", name[len("lib"):] + ".dll", fmt.Sprintf(`C:\msys64\ucrt64\bin\%s.dll`, name), fmt.Sprintf(`C:\msys64\ucrt64\bin\%s-%d.dll`, name, abi)}
	default:
		return []string{fmt.Sprintf("%s.so.%d", name, abi)}
	}
}

// Bind points Go function variables at the C functions that are their keys.
func (l *Library) Bind(functions map[string]any) error {
	for name, variable := range functions {
		address, err := symbol(l.handle, name)
		if err != nil {
			return errors.New(l.Path + " is too old: it lacks " + name)
		}
		purego.RegisterFunc(variable, address)
	}
	return nil
}
