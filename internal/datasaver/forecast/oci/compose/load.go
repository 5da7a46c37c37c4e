package compose

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/lookup"
)

// Options are compose's own options, those before its subcommand.
type Options struct {
	Files, EnvFiles, Profiles []command.Word
	Name, Directory           command.Word
}

var errPath = errors.New("the project's folder or files are known only once the command runs")

// Load finds and reads the project that an invocation of compose would use.
func Load(s *lookup.Session, inv command.Invocation, options Options) (*Project, error) {
	l := &loader{session: s, invocation: inv, documents: make(map[string]*document)}
	// The working directory's .env may name the files; the project's then adds to it.
	vars, err := l.readEnvFiles(options.EnvFiles)
	if err != nil {
		return nil, err
	}
	files, dir, err := l.locate(options, vars)
	if err != nil {
		return nil, err
	}
	if len(options.EnvFiles) == 0 {
		if len(options.Files) > 0 || options.Directory.Text != "" {
			vars = l.environment
		}
		vars = l.withDotEnv(vars, dir)
	}

	project := &Project{services: make(map[string]Service)}
	if project.Name, err = l.merge(project.services, files, scope{vars: vars, dir: dir}); err != nil {
		return nil, err
	}
	project.Gaps = l.gaps
	fromEnv, _ := vars("COMPOSE_PROJECT_NAME")
	project.Name = normalName(cmp.Or(options.Name.Text, fromEnv.Text, project.Name, filepath.Base(dir)))
	project.activate(options.Profiles, vars)
	for name, service := range project.services {
		if service.Platform.Text == "" {
			service.Platform, _ = vars("DOCKER_DEFAULT_PLATFORM")
			project.services[name] = service
		}
	}
	return project, nil
}

func (p *Project) activate(profiles []command.Word, vars variables) {
	if fromEnv, ok := vars("COMPOSE_PROFILES"); ok && len(profiles) == 0 {
		profiles = split(fromEnv, ",")
	}
	for _, profile := range profiles {
		if profile.Unknown {
			p.Gaps = append(p.Gaps, "a profile is known only once the command runs")
		}
		p.profiles = append(p.profiles, profile.Text)
	}
}

// A loader reads the files of one project.
type loader struct {
	session    *lookup.Session
	invocation command.Invocation
	documents  map[string]*document // by path
	steps      int                  // files included and services defined so far
	gaps       []string
}

// environment looks a variable up in the command, then in the terminal.
func (l *loader) environment(name string) (command.Word, bool) {
	if w, ok := l.invocation.Env[name]; ok {
		return w, true
	}
	value := l.session.Getenv(name)
	// The platform only chooses among a registry's answers, so it is never sent.
	inherited := value != "" && name != "DOCKER_DEFAULT_PLATFORM"
	return command.Word{Text: value, Inherited: inherited, Written: "${" + name + "}"}, value != ""
}

// readEnvFiles returns the environment, falling back on the named files or else
// on .env in the working directory.
func (l *loader) readEnvFiles(files []command.Word) (variables, error) {
	if len(files) == 0 {
		return l.withDotEnv(l.environment, l.invocation.Dir), nil
	}
	paths, err := l.resolve(files)
	if err != nil {
		return nil, err
	}
	return l.withEnvFiles(l.environment, paths)
}

func (l *loader) withEnvFiles(outer variables, paths []string) (variables, error) {
	vars, defined := outer, make(map[string]command.Word)
	for _, path := range paths {
		text, err := l.readFile(path)
		if err != nil {
			return nil, fmt.Errorf("an environment file %w", err)
		}
		vars = outer.withFile(string(text), defined)
	}
	return vars, nil
}

// withDotEnv adds a folder's .env, which need not exist.
func (l *loader) withDotEnv(outer variables, dir string) variables {
	if vars, err := l.withEnvFiles(outer, []string{filepath.Join(dir, ".env")}); err == nil && dir != "" {
		return vars
	}
	return outer
}

// locate returns the compose files and the project's folder.
func (l *loader) locate(options Options, vars variables) (files []string, dir string, err error) {
	named := options.Files
	if list, ok := vars("COMPOSE_FILE"); ok && len(named) == 0 && list.Text != "" {
		separator, _ := vars("COMPOSE_PATH_SEPARATOR")
		named = split(list, cmp.Or(separator.Text, string(os.PathListSeparator)))
	}
	dir, known := l.invocation.Resolve(cmp.Or(options.Directory.Text, "."))
	if options.Directory.Unknown || !known && len(named) == 0 {
		return nil, "", errPath
	}
	if len(named) == 0 {
		files, err = discover(dir)
	} else {
		files, err = l.resolve(named)
	}
	if err == nil && options.Directory.Text == "" && files[0] != standardInput {
		dir = filepath.Dir(files[0])
	}
	return files, dir, err
}

func (l *loader) resolve(names []command.Word) ([]string, error) {
	var paths []string
	for _, name := range names {
		path, ok := l.invocation.Resolve(name.Text)
		if name.Text == standardInput {
			path = standardInput
		} else if !ok || name.Unknown {
			return nil, errPath
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// discover looks for the default file, and its override, in dir and then above it.
func discover(dir string) ([]string, error) {
	for {
		if base := firstIn(dir, "compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"); base != nil {
			return append(base, firstIn(dir, "compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml")...), nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return nil, errors.New("there is no compose file yet")
		}
		dir = parent
	}
}

// firstIn returns the path of the first of the files that exists, or nothing.
func firstIn(dir string, names ...string) []string {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return []string{path}
		}
	}
	return nil
}

func split(list command.Word, separator string) []command.Word {
	var words []command.Word
	for text := range strings.SplitSeq(list.Text, separator) {
		list.Text = strings.TrimSpace(text)
		words = append(words, list)
	}
	return words
}

// normalName reduces a project's name to the characters that compose keeps.
func normalName(name string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '_' || r == '-' {
			return r
		}
		return -1
	}, strings.ToLower(name)), "_-")
}
