package chmod

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"satchel/internal/ref/reftest"
	"satchel/internal/testenv"
)

func TestEveryModeAgainstPython(t *testing.T) {
	out := testenv.Python(t, `
import stat
for kind in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK, stat.S_IFCHR, stat.S_IFBLK, stat.S_IFIFO, stat.S_IFSOCK):
    for bits in range(0o10000):
        print("%06o %03o %s" % (kind | bits, bits, stat.filemode(kind | bits)))`)
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	if len(lines) != 7*4096 {
		t.Fatalf("Python printed %d modes", len(lines))
	}
	for _, line := range lines {
		fields := strings.Fields(line)
		stMode, octal, letters := fields[0], fields[1], fields[2]
		reftest.Says(t, explain(t, letters), "st_mode   "+stMode+" ", "octal     "+octal+"\n")
		if stMode != "040000" && stMode != "120000" { // git's entries
			reftest.Says(t, explain(t, "0o"+stMode), "ls -l     "+letters+"\n")
		}
		if letters[0] == '-' {
			reftest.Says(t, explain(t, octal), "ls -l     "+letters[1:]+"\n")
			reftest.Says(t, explain(t, letters[1:]), "octal     "+octal+"\n")
		}
	}
}

func needGNU(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux, for GNU chmod")
	}
	if !strings.Contains(string(testenv.Run(t, "chmod", "--version")), "GNU") {
		testenv.Missing(t, "GNU chmod")
	}
}

// shell runs a script in dir and returns its lines. Its commands may fail.
func shell(t *testing.T, dir, script string) []string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "bash"))
	cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(script+"\nexit 0"), append(os.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func randomLetters(rng *rand.Rand, from string, most int) string {
	text := make([]byte, rng.IntN(most+1))
	for i := range text {
		text[i] = from[rng.IntN(len(from))]
	}
	return string(text)
}

// randomChange is usually valid, and now and then has one character wrong.
func randomChange(rng *rand.Rand) string {
	if rng.IntN(12) == 0 {
		return fmt.Sprintf("%0*o", 3+rng.IntN(3), rng.IntN(0o10000)>>(3*rng.IntN(2)))
	}
	clauses := make([]string, 1+rng.IntN(3))
	for i := range clauses {
		if rng.IntN(10) == 0 {
			clauses[i] = fmt.Sprintf("%c%o", "+-="[rng.IntN(3)], rng.IntN(0o10000))
			continue
		}
		clauses[i] = randomLetters(rng, "ugoa", 2)
		for range 1 + rng.IntN(2) {
			operand := randomLetters(rng, "rwxXst", 3)
			if rng.IntN(5) == 0 {
				operand = randomLetters(rng, "ugo", 1)
			}
			clauses[i] += string("+-="[rng.IntN(3)]) + operand
		}
	}
	text := []byte(strings.Join(clauses, ","))
	if rng.IntN(8) == 0 {
		const wrong = "ugoarX+=,78z"
		text[rng.IntN(len(text))] = wrong[rng.IntN(len(wrong))]
	}
	return string(text)
}

func fileMode(b bits) os.FileMode {
	m := os.FileMode(b & rights)
	for special, flag := range map[bits]os.FileMode{setuid: os.ModeSetuid, setgid: os.ModeSetgid, sticky: os.ModeSticky} {
		if b&special != 0 {
			m |= flag
		}
	}
	return m
}

// create makes an empty file or directory with the mode.
func create(t *testing.T, path string, m mode) {
	t.Helper()
	var err error
	if m.fileType == directory {
		err = os.Mkdir(path, 0o700)
	} else {
		err = os.WriteFile(path, nil, 0o600)
	}
	if err == nil {
		err = os.Chmod(path, fileMode(m.bits))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestChangesAgainstGNUChmod(t *testing.T) {
	needGNU(t)
	const changes, startsEach = 2000, 4
	type trial struct{ value, name string }
	var trials []trial
	var script strings.Builder
	rng, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for i := range changes {
		change, mask := randomChange(rng), []int{0, 0o022, rng.IntN(0o1000)}[rng.IntN(3)]
		fmt.Fprintf(&script, "umask %o; chmod -v -- '%s'", mask, change)
		for j := range startsEach {
			start := mode{bits: bits(rng.IntN(0o10000)), fileType: [...]fileType{regular, directory}[j%2]}
			if rng.IntN(4) == 0 {
				start.bits &^= execute // so that X has something to decide
			}
			name := fmt.Sprintf("%d.%d", i, j)
			create(t, filepath.Join(dir, name), start)
			trials = append(trials, trial{fmt.Sprintf("%s umask %03o chmod -- %s", start.fileType.facts().letter+start.bits.letters(), mask, change), name})
			script.WriteString(" " + name)
		}
		script.WriteString("\n")
	}
	// chmod names the files that it handles, and none if it refuses the change.
	handled := map[string]bool{}
	for _, line := range shell(t, dir, script.String()) {
		handled[strings.Split(line, "'")[1]] = true
	}
	if len(handled) < len(trials)*3/4 || len(handled) == len(trials) {
		t.Fatalf("chmod took %d of %d trials; most but not all should be valid", len(handled), len(trials))
	}
	result := regexp.MustCompile(`result .*\((\d+)\)`)
	for _, trial := range trials {
		text, err := Explain(trial.value)
		if (err == nil) != handled[trial.name] {
			t.Errorf("%s: got the error %v, but chmod took it: %v", trial.value, err, handled[trial.name])
		}
		info, statErr := os.Stat(filepath.Join(dir, trial.name))
		if statErr != nil {
			t.Fatal(statErr)
		}
		if err != nil {
			continue
		}
		got, _ := strconv.ParseUint(result.FindStringSubmatch(text)[1], 8, 12)
		if want := info.Mode() &^ os.ModeDir; fileMode(bits(got)) != want {
			t.Errorf("%s: got %o, but chmod left %v", trial.value, got, want)
		}
	}
}

func TestUmasksAgainstNewFiles(t *testing.T) {
	needGNU(t)
	var masks []string
	for mask := range 0o1000 {
		masks = append(masks, fmt.Sprintf("%03o", mask))
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		clauses := make([]string, 1+rng.IntN(3))
		for i := range clauses {
			clauses[i] = randomLetters(rng, "ugoa", 2) + string("+-="[rng.IntN(3)]) + randomLetters(rng, "rwx", 3)
		}
		masks = append(masks, strings.Join(clauses, ","))
	}
	var script strings.Builder
	for i, mask := range masks {
		fmt.Fprintf(&script, "umask 022; umask -- '%s'; umask -S; : >f%d; mkdir d%[2]d\n", mask, i)
	}
	dir := t.TempDir()
	symbolic := shell(t, dir, script.String())
	for i, mask := range masks {
		text := explain(t, "umask "+mask)
		reftest.Says(t, text, "("+symbolic[i]+")")
		for label, name := range map[string]string{"files": "f", "dirs": "d"} {
			info, err := os.Stat(filepath.Join(dir, name+strconv.Itoa(i)))
			if err != nil {
				t.Fatal(err)
			}
			perm := info.Mode().Perm()
			reftest.Says(t, text, fmt.Sprintf("%-9s %s  (%03o)", label, perm.String()[1:], uint32(perm)))
		}
	}
}
