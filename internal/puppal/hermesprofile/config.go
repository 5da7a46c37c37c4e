package hermesprofile

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	distribution "satchel/hermes/puppal"
	"satchel/internal/publish"
	"satchel/internal/puppal"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/tool"
)

// serverName is that of our entry in mcp_servers.
const serverName = "puppal"

func configPath() string { return filepath.Join(hermesctl.Home(), "config.yaml") }

// configure mends our MCP entry, and sets the time zone that cron jobs go by. A zone
// that the owner chose stays, as their own jobs depend on it. zones are the pets'.
func (in *installer) configure(zones []string) error {
	text, _ := distribution.Files.ReadFile("config.yaml")
	_, shipped, err := parseYAML(text)
	if err != nil {
		return err
	}
	var zone string
	err = editYAML(configPath(), func(config mapping) {
		entry := config.child("mcp_servers").child(serverName)
		entry.remove("url") // it would win over the command
		entry.overlay(shipped.child("mcp_servers").child(serverName))
		earlier := config.text("timezone")
		if zone = cmp.Or(in.Timezone, earlier, cmp.Or(zones...)); zone != earlier {
			config.setText("timezone", zone)
			in.rezoned = true
		}
	})
	if err != nil {
		return err
	}
	if in.rezoned {
		in.did("Set the profile's time zone to %s.", zone)
	}
	if i := slices.IndexFunc(zones, func(z string) bool { return z != zone }); i >= 0 {
		in.advise("A pet lives in %s, but the profile's jobs go by %s, so the service sends that pet's messages itself. --timezone changes the profile's zone.", zones[i], zone)
	}
	return nil
}

func cleanZone(name string) (string, error) {
	if strings.TrimSpace(name) == "" {
		return "", nil
	}
	zone, err := puppal.ParseZone(name)
	if err != nil {
		return "", tool.Problemf("%.60q is not a time zone", name).Fixf("write one like Europe/Berlin")
	}
	return zone, nil
}

// editYAML changes a file and keeps its comments, which `hermes config set` would drop.
// If the edit changes nothing, the file is left as it is.
func editYAML(path string, edit func(mapping)) error {
	text, err := os.ReadFile(path)
	if err == nil {
		var edited []byte
		if edited, err = editedYAML(text, edit); err == nil && edited != nil {
			err = publish.WriteFile(path, edited, 0o600)
		}
	}
	if err != nil {
		return tool.Problemf("cannot update %s: %v", path, err).Fixf("correct that file, and run this again")
	}
	return nil
}

// editedYAML returns nil if the edit changes nothing.
func editedYAML(text []byte, edit func(mapping)) ([]byte, error) {
	document, root, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	before, _ := encodeYAML(document) // if it fails now, it fails below
	edit(root)
	after, err := encodeYAML(document)
	if err != nil || bytes.Equal(before, after) {
		return nil, err
	}
	_, _, err = parseYAML(after) // an anchor may have gone with a value
	return after, err
}

func parseYAML(text []byte) (document *yaml.Node, root mapping, err error) {
	document = &yaml.Node{}
	if err := yaml.Unmarshal(text, document); err != nil {
		return nil, root, err
	}
	if len(document.Content) == 0 {
		document = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	if root = (mapping{document.Content[0]}); root.Kind != yaml.MappingNode {
		return nil, root, errors.New("it does not hold keys and values")
	}
	return document, root, nil
}

func encodeYAML(document *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(document), encoder.Close())
	return text.Bytes(), err
}

// A mapping is a YAML node whose content is keys and values in turn.
type mapping struct{ *yaml.Node }

// index returns where a key's value is, or -1. Of repeated keys Hermes reads the last.
func (m mapping) index(key string) int {
	for i := len(m.Content) - 1; i > 0; i -= 2 {
		if m.Content[i-1].Value == key {
			return i
		}
	}
	return -1
}

func (m mapping) text(key string) (text string) {
	if i := m.index(key); i >= 0 {
		_ = m.Content[i].Decode(&text) // what is not text counts as none
	}
	return strings.TrimSpace(text)
}

func (m mapping) set(key string, value *yaml.Node) {
	if i := m.index(key); i >= 0 {
		m.Content[i] = value
	} else {
		m.Content = append(m.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	}
}

func (m mapping) setText(key, text string) {
	m.set(key, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text})
}

func (m mapping) remove(key string) {
	for i := m.index(key); i >= 0; i = m.index(key) {
		m.Content = slices.Delete(m.Content, i-1, i+1)
	}
}

// child returns the mapping under a key, which it makes if there is anything else.
func (m mapping) child(key string) mapping {
	if i := m.index(key); i >= 0 {
		if node := cmp.Or(m.Content[i].Alias, m.Content[i]); node.Kind == yaml.MappingNode {
			return mapping{node}
		}
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	m.set(key, node)
	return mapping{node}
}

// overlay sets all that another mapping has, at any depth, and keeps the rest.
func (m mapping) overlay(other mapping) {
	for pair := range slices.Chunk(other.Content, 2) {
		if key, value := pair[0].Value, pair[1]; value.Kind == yaml.MappingNode {
			m.child(key).overlay(mapping{value})
		} else {
			m.set(key, value)
		}
	}
}
