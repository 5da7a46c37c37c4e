package release

import (
	"archive/zip"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"satchel/internal/testenv"
	"satchel/internal/version"
)

const stem = "satchel_" + version.Number + "_"

func wantAll(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %s", what, part)
		}
	}
}

func TestEveryFileHasItsChecksum(t *testing.T) {
	t.Parallel()
	check := exec.Command(testenv.Program(t, "sha256sum"), "--check", "--strict", testenv.Released(t, "SHA256SUMS"))
	check.Dir = testenv.Released(t, "")
	output, err := check.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for _, arch := range []string{"amd64", "arm64"} {
		for _, name := range []string{"linux_%s.tar.gz", "linux_%s_static.tar.gz", "darwin_%s.tar.gz", "windows_%s.zip", "%s.deb"} {
			wantAll(t, "SHA256SUMS", string(output), stem+fmt.Sprintf(name, arch)+": OK")
		}
	}
}

func TestWindowsArchive(t *testing.T) {
	t.Parallel()
	archive, err := zip.OpenReader(testenv.Released(t, stem+"windows_amd64.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	var names string
	for _, file := range archive.File {
		names += file.Name + "\n"
	}
	wantAll(t, "the archive", names, "satchel.exe\n", "puppal.exe\n", "completions/puppal.ps1\n", "NOTICES.txt\n", "docs/puppal/app.md\n")
}

func TestStaticArchiveRunsWithNothingElse(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it is for Linux")
	}
	root := t.TempDir()
	testenv.Run(t, "tar", "-xf", testenv.Released(t, stem+"linux_"+runtime.GOARCH+"_static.tar.gz"), "-C", root)
	notices := string(testenv.Read(t, filepath.Join(root, "NOTICES.txt")))
	wantAll(t, "the notices", notices, "Go: LICENSE", "LICENSE.libavif", "LICENSE.aom", "LICENSE.libwebp", "LibYuv")
	for _, name := range []string{"satchel", "puppal"} {
		program, err := elf.Open(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		if program.Section(".interp") != nil {
			t.Errorf("%s asks for a loader", name)
		}
		program.Close()
		for line := range strings.Lines(string(testenv.Run(t, "go", "version", "-m", filepath.Join(root, name)))) {
			if fields := strings.Fields(line); len(fields) > 2 && fields[0] == "dep" {
				wantAll(t, "the notices", notices, "\n"+fields[1]+" "+fields[2]+": ")
			}
		}
	}

	// The archive's folder is the whole file system, but for /proc and /dev.
	inside := func(command string) string {
		return string(testenv.Run(t, "unshare", "--map-root-user", "--mount", "sh", "-ec", `cd "$0"; mkdir -p proc dev tmp
mount --rbind /proc proc; mount --rbind /dev dev; exec env -i HOME=/ "$(command -v unshare)" --root=. `+command, root))
	}
	wantAll(t, "the result", inside("/satchel image convert /docs/sample.jpg --format webp --json"), `"format":"WEBP"`)
	wantAll(t, "the version", inside("/puppal --version"), "puppal "+version.Number)
}

func TestDebianPackageInstalls(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it is for Linux")
	}
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "var/lib/dpkg"), 0o755); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "dpkg", "--root", root, "--log", filepath.Join(root, "log"), "--force-depends", "--force-not-root", "--force-bad-path",
		"--install", testenv.Released(t, stem+runtime.GOARCH+".deb"))
	for _, name := range []string{"satchel", "puppal"} {
		wantAll(t, "the version", string(testenv.Run(t, filepath.Join(root, "usr/bin", name), "--version")), name+" "+version.Number)
		testenv.Run(t, "bash", "-ec", `source "$0"; complete -p "$1"`, filepath.Join(root, "usr/share/bash-completion/completions", name), name)
	}
	testenv.Read(t, filepath.Join(root, "usr/share/doc/satchel/NOTICES.txt"))
}
