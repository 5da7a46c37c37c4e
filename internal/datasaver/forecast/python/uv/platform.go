package uv

import (
	"fmt"
	"strings"

	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// crossCompile changes a target as --python-version and --python-platform say.
func (c *client) crossCompile(target resolve.Target) (resolve.Target, error) {
	if version, err := pep.ParseVersion(c.settings.text("python-version")); err == nil {
		target.Version = version
	}
	word, ok := c.settings.word("python-platform")
	if ok && !setPlatform(&target.Interpreter, word.Text) {
		return target, fmt.Errorf("the platform %s is not understood", frontend.Show(word))
	}
	return target, nil
}

// setPlatform applies a name such as "linux", "aarch64-apple-darwin" or "x86_64-manylinux_2_28".
func setPlatform(i *pep.Interpreter, name string) bool {
	machine, system, isTriple := strings.Cut(name, "-")
	if !isTriple {
		machine, system = "x86_64", name
	}
	i.Machine, i.Musl = machine, strings.HasSuffix(system, "musl")
	switch {
	case strings.Contains(system, "windows"):
		i.System, i.Machine = "win32", strings.NewReplacer("x86_64", "AMD64", "aarch64", "ARM64", "i686", "x86").Replace(machine)
	case system == "macos", system == "apple-darwin":
		i.System, i.SystemVersion = "darwin", [2]int{13, 0}
		if system == "macos" || machine == "aarch64" {
			i.Machine = "arm64"
		}
	case i.Musl:
		i.System, i.SystemVersion = "linux", [2]int{1, 2}
	case system == "manylinux2014":
		i.System, i.SystemVersion = "linux", [2]int{2, 17}
	case system == "linux", system == "unknown-linux-gnu":
		i.System, i.SystemVersion = "linux", [2]int{2, 28}
	default:
		i.System = "linux"
		_, err := fmt.Sscanf(system, "manylinux_%d_%d", &i.SystemVersion[0], &i.SystemVersion[1])
		return err == nil
	}
	return true
}
