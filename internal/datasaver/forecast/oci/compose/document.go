package compose

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"satchel/internal/datasaver/command"
)

const (
	standardInput = "-"
	// maxSteps bounds the files and service definitions that one project applies.
	maxSteps = 5000
	maxFile  = 1_000_000
)

var errTooLarge = errors.New("the project has over 5,000 definitions, or nests them over 16 deep")

// A document is one compose file. Attributes stay nodes, because most have
// several forms and any may be tagged !reset or !override.
type document struct {
	Name     string                `yaml:"name"`
	Include  []yaml.Node           `yaml:"include"`
	Services map[string]definition `yaml:"services"`
}

// A definition is what one file says about a service.
type definition struct {
	Extends     yaml.Node `yaml:"extends"`
	Image       yaml.Node `yaml:"image"`
	Platform    yaml.Node `yaml:"platform"`
	PullPolicy  yaml.Node `yaml:"pull_policy"`
	Build       yaml.Node `yaml:"build"`
	Profiles    yaml.Node `yaml:"profiles"`
	DependsOn   yaml.Node `yaml:"depends_on"`
	Links       yaml.Node `yaml:"links"`
	VolumesFrom yaml.Node `yaml:"volumes_from"`
	NetworkMode yaml.Node `yaml:"network_mode"`
}

// A scope is what a file's variables and relative paths are resolved against.
type scope struct {
	vars  variables
	dir   string
	depth int
}

func (sc scope) path(n yaml.Node) string {
	path := sc.vars.expand(n.Value).Text
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(sc.dir, path)
}

// readFile's errors complete a sentence. They, and those of read, quote neither
// the file nor its path, which a command can build from any variable.
func (l *loader) readFile(path string) ([]byte, error) {
	text, err := l.session.ReadFile(path)
	switch {
	case err != nil:
		return nil, errors.New("is missing or cannot be read")
	case len(text) > maxFile:
		return nil, errors.New("is over the limit of 1 MB")
	}
	return text, nil
}

func (l *loader) read(path string, sc scope) (*document, error) {
	if l.steps++; l.steps > maxSteps || sc.depth > maxNesting {
		return nil, errTooLarge
	}
	if doc, ok := l.documents[path]; ok {
		return doc, nil
	}
	var text []byte
	var err error
	if path == standardInput {
		input := l.invocation.Input
		if input == nil || input.Unknown || input.Inherited {
			return nil, errors.New("the compose file is known only once the command runs")
		}
		text = []byte(input.Text)
	} else if text, err = l.readFile(path); err != nil {
		return nil, fmt.Errorf("a compose file %w", err)
	}
	doc := new(document)
	if yaml.Unmarshal(text, doc) != nil || len(doc.Services)+len(doc.Include) == 0 && len(l.documents) == 0 {
		return nil, errors.New("a compose file is not valid or has no services")
	}
	l.documents[path] = doc
	return doc, nil
}

// merge applies files in order to services, and returns the last name that one gives.
func (l *loader) merge(services map[string]Service, files []string, sc scope) (name string, err error) {
	for _, path := range files {
		doc, err := l.read(path, sc)
		if err != nil {
			return "", err
		}
		name = cmp.Or(sc.vars.expand(doc.Name).Text, name)
		for _, included := range doc.Include {
			err := l.include(services, included, sc)
			if errors.Is(err, errTooLarge) {
				return "", err
			}
			if err != nil {
				l.gaps = append(l.gaps, "an included project is not counted: "+err.Error())
			}
		}
		for serviceName := range doc.Services {
			service := services[serviceName]
			service.Name = serviceName
			if err := l.define(&service, path, serviceName, sc); err != nil {
				return "", err
			}
			services[serviceName] = service
		}
	}
	return name, nil
}

// include adds another project, which has its own folder and environment files.
func (l *loader) include(services map[string]Service, entry yaml.Node, sc scope) (err error) {
	var files, envFiles []string
	for _, n := range items(shortOr(entry, "path")) {
		files = append(files, sc.path(n))
	}
	if len(files) == 0 {
		return errors.New("it names no file")
	}
	inner := scope{dir: filepath.Dir(files[0]), depth: sc.depth + 1}
	if dir := field(entry, "project_directory"); dir.Value != "" {
		inner.dir = sc.path(dir)
	}
	for _, n := range items(field(entry, "env_file")) {
		envFiles = append(envFiles, sc.path(n))
	}
	if len(envFiles) == 0 {
		inner.vars = l.withDotEnv(sc.vars, inner.dir)
	} else if inner.vars, err = l.withEnvFiles(sc.vars, envFiles); err != nil {
		return err
	}
	_, err = l.merge(services, files, inner)
	return err
}

// define applies a file's definition of name to a service, after any that it extends.
func (l *loader) define(service *Service, path, name string, sc scope) error {
	doc, err := l.read(path, sc)
	if err != nil {
		return err
	}
	def, ok := doc.Services[name]
	if !ok {
		return fmt.Errorf("%s extends a service that does not exist", service.Name)
	}
	if base := shortOr(def.Extends, "service"); base.Value != "" {
		inner := scope{vars: sc.vars, dir: sc.dir, depth: sc.depth + 1}
		if file := field(def.Extends, "file"); file.Value != "" {
			path = sc.path(file)
			inner.dir = filepath.Dir(path)
		}
		if err := l.define(service, path, sc.vars.expand(base.Value).Text, inner); err != nil {
			return err
		}
	}
	def.applyImage(service, sc.vars)
	def.applySelection(service, sc.vars)
	return nil
}

// applyImage merges the attributes that say where a service's image comes from.
func (def definition) applyImage(service *Service, vars variables) {
	service.Image = scalar(def.Image, service.Image, vars)
	service.Platform = scalar(def.Platform, service.Platform, vars)
	service.PullPolicy = scalar(def.PullPolicy, command.Word{Text: service.PullPolicy}, vars).Text
	if !def.Build.IsZero() {
		service.Built = !isCleared(def.Build)
	}
}

// applySelection merges the attributes that say when a service is used.
func (def definition) applySelection(service *Service, vars variables) {
	if isReplaced(def.Profiles) {
		service.profiles = nil
	}
	for _, n := range items(def.Profiles) {
		if profile := vars.expand(n.Value).Text; profile != "" {
			service.profiles = append(service.profiles, profile)
		}
	}

	if service.needs == nil || isReplaced(def.DependsOn) {
		service.needs = make(map[string]bool)
	}
	for _, n := range slices.Concat(items(def.DependsOn), items(def.Links), items(def.VolumesFrom)) {
		name, _, _ := strings.Cut(vars.expand(n.Value).Text, ":")
		service.needs[name] = true
	}
	for name, condition := range fields(def.DependsOn) {
		service.needs[name] = field(condition, "required").Value != "false"
	}
	if name, ok := strings.CutPrefix(scalar(def.NetworkMode, command.Word{}, vars).Text, "service:"); ok {
		service.needs[name] = true
	}
}

// scalar returns an attribute's value, or the earlier one if it is not given.
func scalar(n yaml.Node, earlier command.Word, vars variables) command.Word {
	switch {
	case n.IsZero():
		return earlier
	case isCleared(n):
		return command.Word{}
	}
	return vars.expand(follow(n).Value)
}

func isCleared(n yaml.Node) bool  { return n.Tag == "!reset" || n.Tag == "!!null" }
func isReplaced(n yaml.Node) bool { return n.Tag == "!reset" || n.Tag == "!override" }

// follow returns the node that an alias stands for.
func follow(n yaml.Node) yaml.Node {
	if n.Alias != nil {
		return *n.Alias
	}
	return n
}

// items returns the members of a sequence, or a lone scalar as one.
func items(n yaml.Node) []yaml.Node {
	var all []yaml.Node
	switch n = follow(n); {
	case isCleared(n):
	case n.Kind == yaml.ScalarNode:
		all = append(all, n)
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			all = append(all, follow(*item))
		}
	}
	return all
}

// fields returns the entries of a mapping, merged ones included, or nil for anything else.
func fields(n yaml.Node) map[string]yaml.Node {
	var all map[string]yaml.Node
	if n = follow(n); isCleared(n) || n.Kind != yaml.MappingNode || n.Decode(&all) != nil {
		return nil
	}
	return all
}

func field(n yaml.Node, key string) yaml.Node { return follow(fields(n)[key]) }

// shortOr returns an attribute in its short form, or else one key of its long form.
func shortOr(n yaml.Node, key string) yaml.Node {
	if n = follow(n); n.Kind == yaml.ScalarNode {
		return n
	}
	return field(n, key)
}
