package hook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/gate"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/tool"
)

// The three hosts' own tools, by what they mean to the data saver.
const (
	shellTools = "Bash PowerShell Monitor run_shell_command"
	webTools   = "WebFetch WebSearch web_fetch google_web_search web_search"
	// localTools move nothing themselves, so metering them could only charge them
	// with other programs' traffic. A subagent's calls are metered one by one.
	localTools = "Read Write Edit MultiEdit NotebookEdit Glob Grep LSP TodoWrite Task Agent Skill ToolSearch AskUserQuestion " +
		"EnterPlanMode ExitPlanMode TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop " +
		"apply_patch update_plan view_image spawn_agent wait_agent request_user_input " +
		"read_file read_many_files write_file replace glob grep_search list_directory save_memory write_todos " +
		"activate_skill ask_user enter_plan_mode exit_plan_mode invoke_agent"
)

func among(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

// isLocal includes satchel's own tools: a forecast counts its own lookups.
func isLocal(name string) bool {
	return name == "" || among(localTools, name) || strings.HasPrefix(name, "mcp__satchel__") || strings.HasPrefix(name, "mcp_satchel_")
}

func (e event) asCall() (call gate.Call, background bool) {
	args, _ := tool.ParseArgs(e.Input)
	text := func(name string) string { return tool.Text(args[name]) }
	call = gate.Call{Session: e.Session, Source: e.Tool, Dir: e.Dir, Detail: cmp.Or(text("url"), text("query"))}
	switch {
	case among(shellTools, e.Tool):
		call.Kind, call.Detail = gate.Shell, text("command")
		if dir := cmp.Or(text("dir_path"), text("workdir")); filepath.IsAbs(dir) {
			call.Dir = dir
		} else if dir != "" {
			call.Dir = filepath.Join(e.Dir, dir)
		}
	case among(webTools, e.Tool), strings.Contains(e.Tool, "_browser_"):
		call.Kind = gate.Web
	}
	// Gemini CLI gives a call no ID.
	call.ID = fmt.Sprintf("%x", sha256.Sum256([]byte(e.Session+"\x00"+e.Tool+"\x00"+cmp.Or(e.CallID, text("dir_path")+"\x00"+call.Detail))))[:16]
	return call, text("run_in_background") == "true" || text("is_background") == "true"
}

// before never answers "allow", which would skip the host's own prompt.
func (d dialect) before(ctx context.Context, g gate.Gate, e event) (reply, error) {
	call, _ := e.asCall()
	v := g.Judge(ctx, call)
	if v.Action == budget.Block || v.Action == budget.Ask && !d.canAsk(e) {
		g.Release(call.ID)
		return d.decide(e, "deny", v.Refusal), nil
	}
	var r reply
	if v.Action == budget.Ask {
		r = d.decide(e, "ask", v.Prompt)
	}
	if v.Ticket.Download && len(v.Warnings) > 0 {
		r.Message = strings.TrimSpace(r.Message + " Data Saver: " + ledger.OneLine(strings.Join(v.Warnings, ". ")) + ".")
	}
	return r, g.Begin(ctx, call, v.Ticket)
}

func (d dialect) decide(e event, decision, text string) reply {
	switch {
	case d.host != "gemini":
		return reply{Output: output{Event: e.Name, Decision: decision, Reason: text}}
	case decision == "ask":
		return reply{Decision: decision, Message: text}
	default:
		return reply{Decision: decision, Reason: text}
	}
}

func after(g gate.Gate, e event) error {
	call, background := e.asCall()
	return g.End(call, gate.Ending{Ran: time.Duration(e.Milliseconds * float64(time.Millisecond)), Background: background})
}
