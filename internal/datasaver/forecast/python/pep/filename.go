package pep

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// maxWheelTags bounds what a file name's tag sets expand to. Real ones give under 20.
const maxWheelTags = 256

// A File is a wheel or source archive.
type File struct {
	Filename string
	URL      string // without fragment; empty for a local file
	Size     int64  // 0 if not known
	SHA256   string // hex, if known
}

// A Wheel is what a wheel's file name says.
type Wheel struct {
	Name    string
	Version Version
	Build   string
	Tags    []string // "cp311-abi3-manylinux_2_17_x86_64"
}

// ParseWheelName reads NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl (PEP 427).
func ParseWheelName(filename string) (Wheel, error) {
	stem, ok := strings.CutSuffix(filename, ".whl")
	parts := strings.Split(stem, "-")
	if !ok || len(parts) < 5 || len(parts) > 6 || !isName(parts[0]) {
		return Wheel{}, fmt.Errorf("%q is not a wheel's name", filename)
	}
	version, err := ParseVersion(strings.ReplaceAll(parts[1], "_", "-"))
	if err != nil {
		return Wheel{}, fmt.Errorf("%s: %w", filename, err)
	}
	w := Wheel{Name: Normalize(parts[0]), Version: version}
	if len(parts) == 6 {
		w.Build = parts[2]
	}
	sets := parts[len(parts)-3:]
	for python := range strings.SplitSeq(sets[0], ".") {
		for abi := range strings.SplitSeq(sets[1], ".") {
			for platform := range strings.SplitSeq(sets[2], ".") {
				if len(w.Tags) == maxWheelTags {
					return Wheel{}, fmt.Errorf("a wheel of %s has over %d tags", w.Name, maxWheelTags)
				}
				w.Tags = append(w.Tags, strings.ToLower(python+"-"+abi+"-"+platform))
			}
		}
	}
	return w, nil
}

// CompareBuilds orders two wheels' build tags: by their number, then by the rest.
func CompareBuilds(a, b string) int {
	digitsA, restA := cutWhile(a, isDigit)
	digitsB, restB := cutWhile(b, isDigit)
	m, _ := strconv.Atoi(digitsA)
	n, _ := strconv.Atoi(digitsB)
	return cmp.Or(compareBools(a != "", b != ""), cmp.Compare(m, n), cmp.Compare(restA, restB))
}

var sourceExtensions = []string{".tar.gz", ".zip", ".tar.bz2", ".tgz", ".tar.xz", ".tar", ".tbz", ".txz"}

func cutSourceExtension(filename string) (string, bool) {
	for _, extension := range sourceExtensions {
		if stem, ok := strings.CutSuffix(filename, extension); ok {
			return stem, true
		}
	}
	return filename, false
}

// IsWheel reports whether a file's name ends as a wheel's does.
func IsWheel(filename string) bool { return strings.HasSuffix(filename, ".whl") }

// IsArchive reports whether a file's name ends as a wheel's or a source archive's does.
func IsArchive(filename string) bool {
	_, source := cutSourceExtension(filename)
	return source || IsWheel(filename)
}

// SourceVersion returns the version in the name of a source archive of the project.
// It needs the project because old archives have hyphens in both name and version.
func SourceVersion(filename, project string) (Version, bool) {
	stem, ok := cutSourceExtension(filename)
	for i := 0; ok && i < len(stem) && i <= 2*len(project); i++ {
		if stem[i] == '-' && Normalize(stem[:i]) == project {
			version, err := ParseVersion(stem[i+1:])
			return version, err == nil
		}
	}
	return Version{}, false
}
