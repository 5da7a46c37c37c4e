package autostart

import (
	"fmt"
	"html"
	"path/filepath"
)

const propertyList = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`

func launchd(home string, uid int) Manager {
	domain := fmt.Sprint("gui/", uid)
	label := func(name string) string { return "local." + name }
	path := func(name string) string { return filepath.Join(home, "Library", "LaunchAgents", label(name)+".plist") }
	// Unlike bootout, unload waits until the job is gone, so it can be loaded again at once.
	unload := func(name string) step { return step{command: []string{"launchctl", "unload", path(name)}} }
	return Manager{
		path: path,
		define: func(job Job) []byte {
			var words []byte
			for _, arg := range job.Command {
				words = fmt.Appendf(words, "    <string>%s</string>\n", html.EscapeString(arg))
			}
			return fmt.Appendf(nil, propertyList, label(job.Name), words)
		},
		start: func(name string) []step {
			return []step{unload(name), {
				command: []string{"launchctl", "bootstrap", domain, path(name)}, fix: "run this while logged in at the Mac's own screen, without sudo",
			}}
		},
		stop: func(name string) []step { return []step{unload(name)} },
		running: func(name string) step {
			return step{command: []string{"launchctl", "print", domain + "/" + label(name)}, expect: "state = running"}
		},
	}
}
