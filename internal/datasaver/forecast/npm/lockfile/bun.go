package lockfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"satchel/internal/datasaver/forecast/npm/graph"
)

// Bun reads bun.lock, the text format of Bun 1.2.
func Bun(data []byte) (graph.Lock, error) {
	var file struct {
		Workspaces map[string]struct{ Name string }
		Packages   map[string][]json.RawMessage
	}
	data, err := hujson.Standardize(bytes.Clone(data))
	if err != nil || graph.Decode(data, &file) != nil {
		return graph.Lock{}, errFormat
	}
	workspaces := map[string]string{}
	for folder, workspace := range file.Workspaces {
		workspaces[workspace.Name] = folder
	}
	lock := graph.Lock{Tree: map[string]*graph.Package{}, OmitsScripts: true}
	for key, fields := range file.Packages {
		lock.Tree[bunFolder(key, workspaces)] = bunPackage(fields)
	}
	return lock, nil
}

// bunFolder turns a chain of names, "a/@scope/b", into a folder.
func bunFolder(key string, workspaces map[string]string) string {
	var folder, scope string
	for name := range strings.SplitSeq(key, "/") {
		if strings.HasPrefix(name, "@") {
			scope = name + "/"
			continue
		}
		name, scope = scope+name, ""
		if workspace := workspaces[name]; folder == "" && workspace != "" {
			folder = workspace
		} else {
			folder += "/node_modules/" + name
		}
	}
	return strings.TrimPrefix(folder, "/")
}

// bunPackage reads ["name@version", "address", {manifest}, "integrity"]. Packages
// from outside a registry have "name@source" and no address.
func bunPackage(fields []json.RawMessage) *graph.Package {
	var entry struct {
		graph.Manifest
		OptionalPeers []string
		Bundled       bool
	}
	var texts []string
	for _, field := range fields {
		var text string
		if json.Unmarshal(field, &text) == nil {
			texts = append(texts, text)
		} else {
			_ = graph.Decode(field, &entry) // the whole file was valid
		}
	}
	texts = append(texts, "", "")
	p := entry.Package()
	for i, dep := range p.Dependencies {
		if dep.Kind == graph.Peer && slices.Contains(entry.OptionalPeers, dep.Name) {
			p.Dependencies[i].Kind = graph.OptionalPeer
		}
	}
	name, version := graph.SplitName(texts[0])
	p.Name = name
	switch {
	case entry.Bundled:
		p.Version, p.Origin = version, graph.Local
	case graph.ParseSpec(name, version).Origin == graph.Registry:
		p.Version = version
		locate(p, texts[1])
	default:
		locate(p, version)
	}
	return p
}
