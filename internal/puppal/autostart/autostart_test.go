package autostart

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

var awkward = Job{Name: "puppal", Description: "PupPal", Command: []string{
	"/opt/my pets/100%/puppal", "serve", `C:\Users\毛毛 & co\`, `say "$HOME" <now>; %h`,
}}

// Real systemd reads the unit, and says what it would run.
func TestSystemdReadsTheUnit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("systemd is Linux's")
	}
	job := awkward
	job.Command = slices.Concat([]string{filepath.Join(t.TempDir(), "my $pets 100%")}, job.Command[1:])
	if err := os.WriteFile(job.Command[0], []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	unit := testenv.Write(t, "puppal.service", systemd("").define(job))
	verify := exec.Command(testenv.Program(t, "systemd-analyze"), "--user", "verify", unit)
	verify.Env = []string{"HOME=" + t.TempDir(), "XDG_RUNTIME_DIR=" + t.TempDir()}
	if output, err := verify.CombinedOutput(); err != nil || strings.Contains(string(output), "puppal.service") {
		t.Fatalf("%v: %s", err, output)
	}
	verify = exec.Command(verify.Path, verify.Args[1:]...)
	verify.Env = []string{"HOME=" + t.TempDir(), "XDG_RUNTIME_DIR=" + t.TempDir(), "SYSTEMD_LOG_LEVEL=debug"}
	dump, _ := verify.Output()
	// It shows the words quoted for a shell, before $$ becomes $.
	if want := `serve "C:\\Users\\毛毛 & co\\" "say \"\$\$HOME\" <now>; %h"`; !strings.Contains(string(dump), want) {
		t.Errorf("systemd would not run %s:\n%s", want, dump)
	}
}

func TestPythonReadsThePropertyList(t *testing.T) {
	file := testenv.Write(t, "job.plist", launchd("", 501).define(awkward))
	var got struct {
		ProgramArguments     []string
		KeepAlive, RunAtLoad bool
	}
	output := testenv.Python(t, `import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))`, file)
	if err := json.Unmarshal(output, &got); err != nil || !slices.Equal(got.ProgramArguments, awkward.Command) || !got.KeepAlive || !got.RunAtLoad {
		t.Errorf("%v: %s", err, output)
	}
}

// Python quotes a Windows command line by the same rules, where it has to quote.
func TestPythonReadsTheTask(t *testing.T) {
	job := awkward
	job.Command = slices.Delete(slices.Clone(job.Command), 1, 2)
	file := testenv.Write(t, "job.xml", scheduler("", `HOME\毛毛`).define(job))
	output := testenv.Python(t, `import json, subprocess, sys, xml.etree.ElementTree as xml
task = xml.parse(sys.argv[1])
print(json.dumps([task.findtext(".//{*}" + tag) for tag in ("UserId", "Command", "Arguments")] + [subprocess.list2cmdline(sys.argv[2:])]))`,
		append([]string{file}, job.Command[1:]...)...)
	var got []string
	if err := json.Unmarshal(output, &got); err != nil || got[0] != `HOME\毛毛` || got[1] != job.Command[0] || got[2] != got[3] {
		t.Errorf("%v: %q", err, got)
	}
}
