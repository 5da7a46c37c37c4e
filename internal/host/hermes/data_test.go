package hermes

import (
	"path/filepath"
	"testing"

	"satchel/internal/datasaver/gate"
)

func TestHermesToolsAreToldApart(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		tool, args string
		want       gate.Call
	}{
		{"terminal", `{"command": "npm ci", "workdir": null}`, gate.Call{Kind: gate.Shell, Detail: "npm ci", Dir: dir}},
		{"terminal", `{"command": "npm ci", "workdir": "app"}`, gate.Call{Kind: gate.Shell, Detail: "npm ci", Dir: filepath.Join(dir, "app")}},
		{"process", `{"action": "submit", "data": "ollama pull big"}`, gate.Call{Kind: gate.Shell, Detail: "ollama pull big", Dir: dir}},
		{"browser_navigate", `{"url": "https://example.com"}`, gate.Call{Kind: gate.Web, Detail: "https://example.com", Dir: dir}},
		{"video_generate", `{"prompt": "private"}`, gate.Call{Kind: gate.Web, Dir: dir}},
		{"execute_code", `{"code": "private"}`, gate.Call{Dir: dir}},
	} {
		c.want.Source = c.tool
		if got := (params{Tool: c.tool, Args: []byte(c.args), Dir: dir}).asCall(); got != c.want {
			t.Errorf("%s %s is %+v", c.tool, c.args, got)
		}
	}
}
