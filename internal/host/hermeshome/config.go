package hermeshome

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

// A config is a profile's config.yaml. A value is spliced into its text, because
// Hermes's own command takes a second and drops the user's comments.
type config struct {
	path string
	text []byte
	root yaml.Node
}

func keysTo(name string) []string {
	return []string{"plugins", "entries", PluginName, "settings", name}
}

func readConfig(home string) (*config, error) {
	c := &config{path: filepath.Join(home, "config.yaml")}
	text, err := os.ReadFile(c.path)
	if err == nil {
		err = c.parse(text)
	}
	if err != nil {
		return nil, tool.Problemf("cannot read Hermes's settings in %s: %v", c.path, err).Fixf("correct that file")
	}
	return c, nil
}

func (c *config) parse(text []byte) error {
	c.text, c.root = text, yaml.Node{}
	return yaml.Unmarshal(text, &c.root)
}

// find follows keys as far as they lead, and returns those that are left.
func (c *config) find(keys []string) (node *yaml.Node, rest []string) {
	if node = &c.root; len(node.Content) > 0 {
		node = node.Content[0]
	}
	for ; len(keys) > 0 && node.Kind == yaml.MappingNode; keys = keys[1:] {
		var value *yaml.Node
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Value == keys[0] {
				value = pair[1]
			}
		}
		if value == nil {
			break
		}
		node = value
	}
	return node, keys
}

// get returns "" for a setting that is not there.
func (c *config) get(name string) string {
	if node, rest := c.find(keysTo(name)); len(rest) == 0 && node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		return node.Value
	}
	return ""
}

func (c *config) set(name, value string) error {
	text, err := c.with(name, value)
	if err != nil {
		return err
	}
	// Replacing the file would get past its being read-only, as a managed one is.
	file, err := os.OpenFile(c.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	file.Close()
	if now, _ := os.ReadFile(c.path); !bytes.Equal(now, c.text) {
		return errors.New("another program changed it just now")
	}
	if err := publish.WriteFile(c.path, text, 0o600); err != nil {
		return err
	}
	return c.parse(text)
}

// with returns the text with one setting changed, having checked that nothing else is.
func (c *config) with(name, value string) ([]byte, error) {
	node, rest := c.find(keysTo(name))
	from := c.offsetOf(node)
	to, insert := from, inFlow(rest, value)
	switch {
	case node.Kind == yaml.ScalarNode && node.Value == "" && node.Style == 0:
		insert = " " + insert
	case node.Kind == yaml.ScalarNode && node.Style == 0:
		to += len(node.Value)
	case node.Kind == yaml.ScalarNode:
		to += len(node.Value) + len(`""`)
	case len(rest) == 0:
	case node.Style == yaml.FlowStyle:
		from, to, insert = from+1, from+1, insert[1:len(insert)-1]+", "
	default:
		newline := "\n"
		if bytes.Contains(c.text, []byte("\r\n")) {
			newline = "\r\n"
		}
		insert = inBlock(rest, value, newline+strings.Repeat(" ", max(node.Column-1, 0)))
	}
	text := slices.Concat(c.text[:min(from, len(c.text))], []byte(insert), c.text[min(to, len(c.text)):])
	var want, got, scalar any
	if errors.Join(yaml.Unmarshal(c.text, &want), yaml.Unmarshal(text, &got), yaml.Unmarshal([]byte(value), &scalar)) != nil ||
		!reflect.DeepEqual(got, put(want, keysTo(name), scalar)) {
		return nil, errors.New("its layout is not understood")
	}
	return text, nil
}

func (c *config) offsetOf(node *yaml.Node) int {
	rest := bytes.TrimPrefix(c.text, []byte("\uFEFF"))
	for range node.Line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(c.text) - len(rest)
}

func inFlow(keys []string, value string) string {
	for _, key := range slices.Backward(keys) {
		value = "{" + key + ": " + value + "}"
	}
	return value
}

// inBlock ends with the margin, for the key that it is put in front of.
func inBlock(keys []string, value, margin string) string {
	var text strings.Builder
	for depth, key := range keys[:len(keys)-1] {
		text.WriteString(key + ":" + margin + strings.Repeat("  ", depth+1))
	}
	return text.String() + keys[len(keys)-1] + ": " + value + margin
}

func put(tree any, keys []string, value any) any {
	if len(keys) == 0 {
		return value
	}
	table, ok := tree.(map[string]any)
	if tree == nil {
		table = map[string]any{}
	} else if !ok {
		return nil // which no text that was spliced reads as
	}
	table[keys[0]] = put(table[keys[0]], keys[1:], value)
	return table
}
