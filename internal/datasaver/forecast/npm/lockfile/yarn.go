package lockfile

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"

	"satchel/internal/datasaver/forecast/npm/graph"
)

// IsBerry reports whether a yarn.lock was written by Yarn 2 or later.
func IsBerry(data []byte) bool { return bytes.Contains(data, []byte("\n__metadata:")) }

// Yarn reads yarn.lock, in the format of Yarn 1 or of later versions.
func Yarn(data []byte) (graph.Lock, error) {
	if IsBerry(data) {
		return berry(data)
	}
	return classic(data)
}

// classic reads Yarn 1's own format: a line of descriptors, then fields indented
// by two spaces, and the entries of a field by four.
func classic(data []byte) (graph.Lock, error) {
	lock := graph.Lock{Pins: map[graph.Pin]*graph.Package{}, OmitsScripts: true}
	var p *graph.Package
	var section string
	for i, line := range strings.Split(string(data), "\n") {
		text := strings.TrimSpace(line)
		key, value := Field(text)
		switch {
		case text == "" || text[0] == '#':
		case line[0] != ' ' && strings.HasSuffix(text, ":"):
			p = &graph.Package{}
			for descriptor := range strings.SplitSeq(strings.TrimSuffix(text, ":"), ", ") {
				name, spec := graph.SplitName(strings.Trim(descriptor, `"`))
				p.Name, p.Alias = graph.ParseSpec(name, spec).Name, name
				lock.Pins[graph.Pin{Name: name, Spec: spec}] = p
			}
		case p == nil || line[0] != ' ':
			return graph.Lock{}, fmt.Errorf("line %d is not part of an entry", i+1)
		case !strings.HasPrefix(line, "    "):
			section = key
			setField(p, key, value)
		case section == "dependencies:":
			p.Declare(graph.Dependency{Name: key, Spec: value, Kind: graph.Prod})
		case section == "optionalDependencies:":
			p.Declare(graph.Dependency{Name: key, Spec: value, Kind: graph.Optional})
		}
	}
	for pin, p := range lock.Pins {
		if p.URL == "" && graph.ParseSpec(pin.Name, pin.Spec).Origin != graph.Registry {
			locate(p, pin.Spec)
		}
	}
	return lock, nil
}

func setField(p *graph.Package, key, value string) {
	switch key {
	case "version":
		p.Version = value
	case "integrity":
		p.Integrity = value
	case "resolved":
		locate(p, value)
	}
}

// Field splits a line of Yarn 1's format, which .yarnrc shares, and unquotes both parts.
func Field(line string) (key, value string) {
	key, value, _ = strings.Cut(line, " ")
	return strings.Trim(key, `"`), strings.Trim(strings.TrimSpace(value), `"`)
}

type berryEntry struct {
	Version, Resolution, Conditions string
	Dependencies                    map[string]string
	Meta                            map[string]struct{ Optional bool } `yaml:"dependenciesMeta"`
}

func berry(data []byte) (graph.Lock, error) {
	var entries map[string]berryEntry
	if yaml.Unmarshal(data, &entries) != nil {
		return graph.Lock{}, errFormat
	}
	delete(entries, "__metadata")
	lock := graph.Lock{Pins: map[graph.Pin]*graph.Package{}, OmitsScripts: true}
	for descriptors, entry := range entries {
		p := entry.pkg()
		for descriptor := range strings.SplitSeq(descriptors, ", ") {
			descriptor, _, _ = strings.Cut(descriptor, "::")
			name, spec := graph.SplitName(descriptor)
			// A manifest leaves out the default protocol, as Yarn 3's entries do.
			lock.Pins[graph.Pin{Name: name, Spec: spec}] = p
			lock.Pins[graph.Pin{Name: name, Spec: strings.TrimPrefix(spec, "npm:")}] = p
		}
	}
	return lock, nil
}

func (e *berryEntry) pkg() *graph.Package {
	name, reference := graph.SplitName(e.Resolution)
	reference, parameters, _ := strings.Cut(reference, "::")
	p := &graph.Package{Name: name, Version: e.Version}
	if strings.HasPrefix(reference, "npm:") || strings.HasPrefix(reference, "patch:") {
		values, _ := url.ParseQuery(parameters)
		p.URL = values.Get("__archiveUrl")
	} else {
		locate(p, reference)
	}
	for name, spec := range e.Dependencies {
		dep := graph.Dependency{Name: name, Spec: spec, Kind: graph.Prod}
		if e.Meta[name].Optional {
			dep.Kind = graph.Optional
		}
		p.Declare(dep)
	}
	// Conditions read like "(os=linux | os=darwin) & !cpu=ia32".
	lists := map[string]*[]string{"os": &p.OS, "cpu": &p.CPU, "libc": &p.Libc}
	for term := range strings.FieldsFuncSeq(e.Conditions, func(r rune) bool { return strings.ContainsRune("()|& ", r) }) {
		key, value, _ := strings.Cut(term, "=")
		if bare, negated := strings.CutPrefix(key, "!"); negated {
			key, value = bare, "!"+value
		}
		if list := lists[key]; list != nil {
			*list = append(*list, value)
		}
	}
	return p
}
