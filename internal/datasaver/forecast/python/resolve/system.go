package resolve

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"satchel/internal/datasaver/forecast/python/pep"
)

// commonLinux is a recent distribution on this machine's processor, as a container has it.
func commonLinux() pep.Interpreter {
	machines := map[string]string{"amd64": "x86_64", "arm64": "aarch64", "386": "i686", "arm": "armv7l"}
	return pep.Interpreter{
		Implementation: "cpython", System: "linux",
		Machine: cmp.Or(machines[runtime.GOARCH], runtime.GOARCH), SystemVersion: [2]int{2, 36},
	}
}

// thisSystem describes a CPython on this machine, but for its version.
var thisSystem = sync.OnceValue(func() pep.Interpreter {
	i := commonLinux()
	switch runtime.GOOS {
	case "windows":
		i.System, i.Machine = "win32", map[string]string{"amd64": "AMD64", "arm64": "ARM64", "386": "x86"}[runtime.GOARCH]
	case "darwin":
		i.System, i.SystemVersion = "darwin", [2]int{14, 0}
		if runtime.GOARCH == "arm64" {
			i.Machine = "arm64"
		}
		if version, ok := versionIn("/System/Library/CoreServices/SystemVersion.plist", "<key>ProductVersion</key>\n\t<string>"); ok {
			i.SystemVersion = version
		}
	case "linux":
		for _, dir := range []string{"/lib/" + i.Machine + "-linux-gnu", "/lib64", "/usr/lib"} {
			if version, ok := versionIn(dir+"/libc.so.6", "release version "); ok {
				i.SystemVersion = version
				return i
			}
		}
		if loaders, _ := filepath.Glob("/lib/ld-musl-*.so.1"); len(loaders) > 0 {
			i.Musl, i.SystemVersion = true, [2]int{1, 2}
		}
	default:
		i.System = runtime.GOOS
	}
	return i
})

// versionIn returns the two numbers that follow label in a file.
func versionIn(path, label string) (version [2]int, ok bool) {
	data, _ := os.ReadFile(path) // then there is no label either
	_, rest, _ := bytes.Cut(data, []byte(label))
	_, err := fmt.Fscanf(bytes.NewReader(rest), "%d.%d", &version[0], &version[1])
	return version, err == nil
}
