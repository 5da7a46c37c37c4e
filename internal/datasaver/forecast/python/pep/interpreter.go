package pep

import (
	"fmt"
	"strings"
)

// maxMinor bounds the version numbers that tags count down from.
const maxMinor = 99

// An Interpreter is a Python and the system that it runs on.
type Interpreter struct {
	Implementation string // "cpython", "pypy"
	Version        Version
	FreeThreaded   bool
	System         string // sys.platform: "linux", "darwin", "win32"
	Machine        string // platform.machine(): "x86_64", "aarch64", "arm64", "AMD64"
	Musl           bool
	SystemVersion  [2]int // of the C library on Linux, of macOS there
	// Platforms and ABIs, if set, replace the tags that follow from the above.
	Platforms, ABIs []string
}

// Environment returns the values of the marker variables. It leaves out
// platform_release and platform_version, which describe the running kernel.
func (i Interpreter) Environment() Environment {
	short := fmt.Sprintf("%d.%d", i.Version.Segment(0), i.Version.Segment(1))
	full := fmt.Sprintf("%s.%d", short, i.Version.Segment(2))
	env := Environment{
		"python_version": short, "python_full_version": full, "implementation_version": full,
		"implementation_name": i.Implementation, "platform_python_implementation": "CPython",
		"os_name": "posix", "sys_platform": i.System, "platform_machine": i.Machine,
	}
	if i.Implementation == "pypy" {
		env["platform_python_implementation"] = "PyPy"
	}
	switch i.System {
	case "linux":
		env["platform_system"] = "Linux"
	case "darwin":
		env["platform_system"] = "Darwin"
	case "win32":
		env["platform_system"], env["os_name"] = "Windows", "nt"
	}
	return env
}

// Tags ranks the wheel tags that an interpreter supports (PEP 425).
type Tags struct{ ranks map[string]int }

// Rank returns the place of a wheel's best tag, where lower is better.
func (t Tags) Rank(w Wheel) (rank int, ok bool) {
	for _, tag := range w.Tags {
		if r, supported := t.ranks[tag]; supported && (!ok || r < rank) {
			rank, ok = r, true
		}
	}
	return rank, ok
}

func (t Tags) add(python, abi string, platforms ...string) {
	for _, platform := range platforms {
		tag := python + "-" + abi + "-" + platform
		if _, seen := t.ranks[tag]; !seen {
			t.ranks[tag] = len(t.ranks)
		}
	}
}

// Tags returns the supported tags in pip's order.
func (i Interpreter) Tags() Tags {
	major, minor := i.Version.Segment(0), min(i.Version.Segment(1), maxMinor)
	numbered := func(prefix string, minor int) string { return fmt.Sprintf("%s%d%d", prefix, major, minor) }
	platforms, t := i.platforms(), Tags{map[string]int{}}

	self, abi, stable := numbered("cp", minor), numbered("cp", minor), "abi3"
	switch {
	case i.Implementation == "pypy":
		self, abi, stable = numbered("pp", minor), numbered("pypy", minor)+"_pp73", ""
	case i.FreeThreaded:
		abi, stable = abi+"t", "abi3t"
	case minor < 8:
		abi += "m"
	}
	abis := i.ABIs
	if len(abis) == 0 {
		abis = []string{abi}
	}
	for _, abi := range abis {
		t.add(self, abi, platforms...)
	}
	if stable != "" {
		t.add(self, stable, platforms...)
	}
	t.add(self, "none", platforms...)
	for older := minor - 1; older >= 2 && stable != ""; older-- {
		t.add(numbered("cp", older), stable, platforms...)
	}

	generic := []string{numbered("py", minor), fmt.Sprint("py", major)}
	for older := minor - 1; older >= 0; older-- {
		generic = append(generic, numbered("py", older))
	}
	for _, python := range generic {
		t.add(python, "none", platforms...)
	}
	for _, python := range append([]string{self}, generic...) {
		t.add(python, "none", "any")
	}
	return t
}

func (i Interpreter) platforms() []string {
	major, minor := min(i.SystemVersion[0], maxMinor), min(i.SystemVersion[1], maxMinor)
	switch {
	case len(i.Platforms) > 0:
		var all []string
		for _, platform := range i.Platforms {
			all = append(all, impliedPlatforms(platform)...)
		}
		return all
	case i.System == "darwin":
		return macPlatforms(major, minor, i.Machine)
	case i.System == "win32" && i.Machine == "x86":
		return []string{"win32"}
	case i.System == "win32":
		return []string{"win_" + strings.ToLower(i.Machine)}
	case i.System == "linux":
		return linuxPlatforms(i.Musl, major, minor, i.Machine)
	default:
		return nil
	}
}

// impliedPlatforms widens a platform that the user named, as pip's --platform does.
func impliedPlatforms(platform string) []string {
	var major, minor int
	var machine string
	if n, _ := fmt.Sscanf(strings.Replace(platform, "_", " ", 3), "macosx %d %d %s", &major, &minor, &machine); n == 3 {
		return macPlatforms(min(major, maxMinor), min(minor, maxMinor), machine)
	}
	switch family, machine, _ := strings.Cut(platform, "_"); family {
	case "manylinux2014":
		return []string{platform, "manylinux2010_" + machine, "manylinux1_" + machine}
	case "manylinux2010":
		return []string{platform, "manylinux1_" + machine}
	default:
		return []string{platform}
	}
}

// manylinuxAliases are the names from before PEP 600, by glibc's minor version.
var manylinuxAliases = map[int]string{17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}

func linuxPlatforms(musl bool, major, minor int, machine string) []string {
	family, oldest := "manylinux", 17
	if musl {
		family, oldest = "musllinux", 0 // PEP 656
	} else if machine == "x86_64" || machine == "i686" {
		oldest = 5
	}
	all := []string{"linux_" + machine}
	for ; minor >= oldest; minor-- {
		all = append(all, fmt.Sprintf("%s_%d_%d_%s", family, major, minor, machine))
		if alias, ok := manylinuxAliases[minor]; ok && !musl {
			all = append(all, alias+"_"+machine)
		}
	}
	return all
}

func macPlatforms(major, minor int, machine string) []string {
	formats := []string{machine, "universal2"}
	if machine == "x86_64" {
		formats = []string{machine, "intel", "fat64", "fat3", "universal2", "universal"}
	}
	var all []string
	add := func(major, minor int) {
		for _, format := range formats {
			all = append(all, fmt.Sprintf("macosx_%d_%d_%s", major, minor, format))
		}
	}
	if major > 10 {
		for ; major > 10; major-- {
			add(major, 0)
		}
		if minor = 16; machine != "x86_64" {
			formats = []string{"universal2"} // Arm began with macOS 11
		}
	}
	for ; minor >= 4; minor-- {
		add(10, minor)
	}
	return all
}
