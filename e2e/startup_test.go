//go:build linux

package e2e

import (
	"strings"
	"testing"

	"satchel/internal/testenv"
)

// With "." on its search path, Linux's loader looks where macOS's always does,
// and LD_DEBUG has it say what it opens.
func TestNoLibraryIsLoadedFromTheWorkingDirectoryAtStart(t *testing.T) {
	u := newUser(t)
	library := string(testenv.Read(t, testenv.Program(t, "true"))) // any ELF file draws the loader's attention
	u.write("libavif.so", library)
	u.write("libwebp.so", library)
	u.env = append(u.env, "LD_LIBRARY_PATH=.", "LD_DEBUG=files")
	out := u.run(0, "satchel", "ref", "chmod", "755")
	if u.want(out, "file=libavif.so [0];  dynamically loaded"); strings.Contains(out, "file=libavif.so [0];  generating link map") {
		t.Errorf("the planted library was opened:\n%s", out)
	}
}
