package agent

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"satchel/internal/host/ability"
	"satchel/internal/tool"
)

const serverName = "satchel"

// A server is how a host starts an MCP server.
type server struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func serverFor(s State) server {
	if slices.Equal(s.Abilities, ability.All()) {
		return server{Command: s.Program, Args: []string{"mcp"}}
	}
	return server{Command: s.Program, Args: []string{"mcp", "--only", s.Abilities.String()}}
}

// state is zero for some other server that goes by our name.
func (s server) state() State {
	if !isSatchel(s.Command) || len(s.Args) == 0 || s.Args[0] != "mcp" {
		return State{}
	}
	var abilities ability.Set
	if _, lists, found := strings.Cut(strings.Join(s.Args, " "), "--only"); !found {
		abilities = ability.All()
	} else if abilities.Set(strings.NewReplacer("--only", " ", "=", " ").Replace(lists)) != nil {
		abilities = nil
	}
	return State{Installed: true, Program: s.Command, Abilities: abilities}
}

func nameTaken() error {
	return tool.Problemf("another MCP server is named %q", serverName).Fixf("rename or remove it")
}

// serverEntry is what the entries for a server share across formats.
type serverEntry struct{}

func (serverEntry) noun() string { return "MCP server" }

func (serverEntry) share(s State) State { return s }

func (serverEntry) command(s State) string {
	return s.Program + " " + strings.Join(serverFor(s).Args, " ")
}

// A jsonServer is the entry mcpServers.satchel.
type jsonServer struct {
	serverEntry
	kind   string // its "type", for a host that wants one
	syntax syntax
}

func (jsonServer) search(d *document) (servers, named *hujson.Value, s State, err error) {
	servers, err = d.container(&d.root, "mcpServers", '{')
	named = member(servers, serverName)
	found := server{Command: get[string](named, "command"), Args: get[[]string](named, "args")}
	return servers, named, found.state(), err
}

func (j jsonServer) read(text []byte) (State, error) {
	d, err := parseJSON(text, j.syntax)
	if err != nil {
		return State{}, err
	}
	_, _, s, err := j.search(d)
	return s, err
}

func (j jsonServer) write(text []byte, want State) ([]byte, error) {
	ours := serverFor(want)
	ours.Type = j.kind
	return settle(text, j.syntax, func(d *document) ([]byte, error) {
		servers, named, have, err := j.search(d)
		switch {
		case err != nil || have.equal(want):
			return d.text, err
		case !want.Installed:
			return d.remove(servers, named), nil
		case servers == nil:
			return d.add(&d.root, "mcpServers", map[string]server{serverName: ours}), nil
		case named == nil:
			return d.add(servers, serverName, ours), nil
		case !have.Installed:
			return nil, nameTaken()
		case have.Program != want.Program:
			return d.replace(member(named, "command"), ours.Command), nil
		}
		return d.replace(member(named, "args"), ours.Args), nil
	})
}
