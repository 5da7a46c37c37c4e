package autostart

import (
	"encoding/binary"
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf16"
)

// The Task Scheduler restarts only a task that could not be launched, so the trigger
// fires each minute, and is ignored while the task runs. S4U runs it without a
// window, a password or anyone logged in.
const taskFile = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>%s</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Owner"><UserId>%s</UserId><LogonType>S4U</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Owner">
    <Exec><Command>%s</Command><Arguments>%s</Arguments></Exec>
  </Actions>
</Task>
`

func scheduler(folder, username string) Manager {
	path := func(name string) string { return filepath.Join(folder, name+".xml") }
	schtasks := func(verb, name string, args ...string) step {
		return step{command: append([]string{"schtasks", verb, "/TN", name}, args...), fix: "run this in a terminal opened with “Run as administrator”"}
	}
	end := func(name string) step { return step{command: schtasks("/End", name).command} }
	return Manager{
		path: path,
		define: func(job Job) []byte {
			var args []string
			for _, arg := range job.Command[1:] {
				args = append(args, quoteForWindows(arg))
			}
			escape := html.EscapeString
			text := fmt.Sprintf(taskFile, escape(job.Description), escape(username), escape(job.Command[0]), escape(strings.Join(args, " ")))
			var file []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
				file = binary.LittleEndian.AppendUint16(file, unit)
			}
			return file
		},
		start: func(name string) []step {
			return []step{end(name), schtasks("/Create", name, "/XML", path(name), "/F"), schtasks("/Run", name)}
		},
		stop: func(name string) []step { return []step{end(name), schtasks("/Delete", name, "/F")} },
		running: func(name string) step { // schtasks answers in the system's language
			return step{command: []string{"powershell", "-NoProfile", "-Command", "(Get-ScheduledTask " + name + ").State"}, expect: "Running"}
		},
	}
}

// quoteForWindows doubles the backslashes that come before a quote, as CommandLineToArgvW expects.
func quoteForWindows(arg string) string {
	arg = regexp.MustCompile(`(\\*)"`).ReplaceAllString(arg, `$1$1\"`)
	return `"` + arg + arg[len(strings.TrimRight(arg, `\`)):] + `"`
}
