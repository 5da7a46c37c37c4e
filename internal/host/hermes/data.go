package hermes

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"satchel/internal/datasaver/console"
	"satchel/internal/datasaver/gate"
	"satchel/internal/tool"
)

// Hermes's own tools, by what they mean to the data saver.
const (
	// localTools move nothing themselves, so metering them could only charge them
	// with other programs' traffic. A delegated task's calls are metered one by one.
	localTools = "read_file write_file patch search_files todo memory clarify skill_view skills_list skill_manage " +
		"session_search read_terminal close_terminal delegate_task tool_search tool_describe tool_call"
	mediaTools = "image_generate video_generate video_analyze vision_analyze text_to_speech x_search xai_video_edit xai_video_extend"
	webExtract = "web_extract"
	webSearch  = "web_search"
)

// What lean mode asks of the web tools, and what a search gives unasked.
const leanCharacters, leanResults, usualResults = 6000, 3, 5

// text returns an argument as text, and "" for null.
func text(args tool.Args, name string) string { return tool.Text(args[name]) }

// A place is the terminal tool's choice of a folder.
type place struct {
	Workdir tool.Path `arg:"workdir"`
}

func (p params) asCall() gate.Call {
	args, _ := tool.ParseArgs(p.Args) // Hermes refuses such a call itself
	call := gate.Call{ID: p.Call, Session: p.Session, Source: p.Tool, Dir: p.Dir, Terminal: p.Terminal}
	switch name := p.Tool; {
	case p.Model != "":
		call.Kind, call.Source = gate.Model, p.Model
	case name == "terminal":
		call.Kind, call.Detail = gate.Shell, text(args, "command")
		var at place
		if _, err := tool.ParamsOf[place]().Bind(args, p.Dir, &at); err == nil {
			call.Dir = cmp.Or(string(at.Workdir), p.Dir)
		}
	case name == "process" || name == "process_manage": // which types into a running program
		call.Kind, call.Detail = gate.Shell, text(args, "data")
	case strings.HasPrefix(name, "web_"), strings.HasPrefix(name, "browser_"), slices.Contains(strings.Fields(mediaTools), name):
		call.Kind = gate.Web
		fallthrough
	default:
		call.Detail = cmp.Or(text(args, "urls"), text(args, "url"), text(args, "query"))
	}
	return call
}

func (b *bridge) judge(ctx context.Context, p params) gate.Verdict {
	call := p.asCall()
	verdict := b.spans.Judge(ctx, call)
	// A container's programs belong to its engine, not to Hermes.
	verdict.Ticket.Daemon = verdict.Ticket.Daemon || call.Kind == gate.Shell && strings.Contains(p.Terminal, "docker")
	return verdict
}

// note carries out a request that has no reply.
func (b *bridge) note(ctx context.Context, method string, p params) {
	switch method {
	case "start":
		b.spans.Start(ctx, p.asCall(), p.Ticket)
	case "release":
		b.spans.Release(p.Call)
	case "wait":
		b.spans.Wait(p.Call, p.Waiting)
	case "stop":
		b.spans.Stop(p.Call, p.Background)
	}
}

// lean returns the arguments to change, if any. A size that the model chose for a page stays.
func (b *bridge) lean(ctx context.Context, p params) (changes map[string]int) {
	args, _ := tool.ParseArgs(p.Args)
	limit, err := strconv.ParseFloat(text(args, "limit"), 64)
	if err != nil {
		limit = usualResults
	}
	switch {
	case p.Tool == webExtract && text(args, "char_limit") == "":
		changes = map[string]int{"char_limit": leanCharacters}
	case p.Tool == webSearch && limit > leanResults:
		changes = map[string]int{"limit": leanResults}
	}
	if changes == nil || !b.spans.Lean(ctx) {
		return nil
	}
	return changes
}

// command answers /datasaver.
func (b *bridge) command(ctx context.Context, p params) (string, error) {
	var out strings.Builder
	c := console.Console{Saver: b.spans.Saver, Out: &out, Prefix: "/datasaver", Dir: p.Dir, Terminal: p.Terminal}
	err := c.Run(ctx, p.Message)
	return strings.TrimRight(out.String(), "\n"), err
}
