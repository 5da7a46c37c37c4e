package agent

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"satchel/internal/tool"
)

const (
	serversTable = "mcp_servers"
	serverHeader = "[" + serversTable + "." + serverName + "]"
)

// A tomlServer is the table mcp_servers.satchel.
type tomlServer struct{ serverEntry }

// search also reports whether any server has our name.
func (tomlServer) search(text []byte) (s State, named bool, err error) {
	var settings map[string]any
	if err := toml.Unmarshal(text, &settings); err != nil {
		message := strings.TrimPrefix(err.Error(), "toml: ")
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := located.Position()
			message = fmt.Sprintf("line %d, column %d: %s", line, column, message)
		}
		return State{}, false, errors.New(message)
	}
	servers, isTable := settings[serversTable].(map[string]any)
	if !isTable && settings[serversTable] != nil {
		return State{}, false, errors.New(serversTable + " is not a table")
	}
	table, _ := servers[serverName].(map[string]any)
	var found server
	found.Command, _ = table["command"].(string)
	args, _ := table["args"].([]any)
	for _, arg := range args {
		found.Args = append(found.Args, fmt.Sprint(arg))
	}
	return found.state(), servers[serverName] != nil, nil
}

func (t tomlServer) read(text []byte) (State, error) {
	s, _, err := t.search(text)
	return s, err
}

func (t tomlServer) write(text []byte, want State) ([]byte, error) {
	have, named, err := t.search(text)
	switch {
	case err != nil || have.equal(want):
		return text, err
	case !want.Installed:
		text = removeTable(text)
	case !named:
		text = appendTable(text, serverFor(want))
	case !have.Installed:
		return nil, nameTaken()
	default:
		text = updateTable(text, serverFor(want))
	}
	// TOML lets nothing outside an inline table's braces add to it.
	if got, err := t.read(text); err != nil || !got.equal(want) {
		return nil, tool.Problemf("the MCP servers are written as an inline table").
			Fixf("give each server a [%s.NAME] section of its own", serversTable)
	}
	return text, nil
}

// tomlValues spells the server's values. JSON's strings are TOML's basic strings.
func tomlValues(s server) map[string]string {
	args := make([]string, len(s.Args))
	for i, arg := range s.Args {
		args[i] = encodeJSON(arg, "", "")
	}
	return map[string]string{"command": encodeJSON(s.Command, "", ""), "args": "[" + strings.Join(args, ", ") + "]"}
}

func appendTable(text []byte, s server) []byte {
	values, newline := tomlValues(s), lineEnd(text)
	table := strings.Join([]string{serverHeader, "command = " + values["command"], "args = " + values["args"], ""}, newline)
	if len(text) > 0 {
		table = newline + table
		if !bytes.HasSuffix(text, []byte("\n")) {
			table = newline + table
		}
	}
	return splice(text, len(text), len(text), table)
}

func updateTable(text []byte, s server) []byte {
	values := tomlValues(s)
	for _, st := range slices.Backward(serverStatements(text)) {
		if value, ok := values[strings.Join(st.key, ".")]; ok && !st.isHeader {
			equals := st.keyEnd + bytes.IndexByte(text[st.keyEnd:], '=')
			start := len(text) - len(bytes.TrimLeft(text[equals+1:], " \t"))
			text = splice(text, start, st.end, value)
		}
	}
	return text
}

// removeTable deletes the statements' lines, and one blank line before a header.
func removeTable(text []byte) []byte {
	for _, st := range slices.Backward(serverStatements(text)) {
		from, to := lineStart(text, st.keyEnd), len(text)
		if i := bytes.IndexByte(text[st.end:], '\n'); i >= 0 {
			to = st.end + i + 1
		}
		if st.isHeader && from > 0 {
			if above := lineStart(text, from-1); len(bytes.TrimSpace(text[above:from])) == 0 {
				from = above
			}
		}
		text = splice(text, from, to, "")
	}
	return text
}

// A statement is a table header or a key with its value.
type statement struct {
	key         []string // below the server's own
	isHeader    bool
	keyEnd, end int
}

// serverStatements returns the statements of valid TOML that define our server.
func serverStatements(text []byte) (found []statement) {
	end := func(r unstable.Range) int { return int(r.Offset + r.Length) }
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		st := statement{isHeader: node.Kind != unstable.KeyValue}
		for parts := node.Key(); parts.Next(); {
			st.key, st.keyEnd = append(st.key, string(parts.Node().Data)), end(parts.Node().Raw)
		}
		if st.isHeader {
			table, st.end = st.key, st.keyEnd
		} else {
			st.key, st.end = slices.Concat(table, st.key), end(node.Raw)
		}
		if len(st.key) >= 2 && st.key[0] == serversTable && st.key[1] == serverName {
			st.key = st.key[2:]
			found = append(found, st)
		}
	}
	return found
}
