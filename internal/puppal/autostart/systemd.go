package autostart

import (
	"fmt"
	"path/filepath"
	"strings"
)

// KillMode leaves photo workers to their parent, which lets them finish, and spares
// a gateway that the bridge has started.
const unitFile = `[Unit]
Description=%s
StartLimitIntervalSec=0

[Service]
ExecStart=%s
Restart=always
RestartSec=5
KillMode=process
UMask=0077

[Install]
WantedBy=default.target
`

func systemd(config string) Manager {
	const fix = "log in as this user, rather than through su or sudo; without systemd, have your own supervisor run puppal serve"
	systemctl := func(args ...string) step {
		return step{command: append([]string{"systemctl", "--user"}, args...), fix: fix}
	}
	return Manager{
		Journal: "journalctl --user --unit %s",
		path:    func(name string) string { return filepath.Join(config, "systemd", "user", name+".service") },
		define: func(job Job) []byte {
			words := []string{quoteForSystemd(job.Command[0])}
			for _, arg := range job.Command[1:] { // variables are expanded in all but the program
				words = append(words, quoteForSystemd(strings.ReplaceAll(arg, "$", "$$")))
			}
			return fmt.Appendf(nil, unitFile, job.Description, strings.Join(words, " "))
		},
		start: func(name string) []step {
			return []step{systemctl("daemon-reload"), systemctl("enable", name), systemctl("restart", name), {
				command: []string{"loginctl", "--no-ask-password", "enable-linger"},
				warning: `It runs only while you are logged in. To have it start with the machine: sudo loginctl enable-linger "$USER"`,
			}}
		},
		stop:    func(name string) []step { return []step{systemctl("disable", "--now", name)} },
		running: func(name string) step { return systemctl("is-active", name) },
	}
}

// quoteForSystemd follows systemd.service(5), "Command lines".
func quoteForSystemd(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`).Replace(word) + `"`
}
