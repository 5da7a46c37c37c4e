package pip

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
	"satchel/internal/datasaver/lookup"
)

var errUnknownWord = errors.New("it depends on a variable or on another command")

// wanted is what a run asks for and where, from its arguments and their files.
type wanted struct {
	pep.RequirementsFile
	locks []pep.Lock

	run  run
	read func(location string) ([]byte, error)
}

// sources reads the options that say where packages come from.
func (r run) sources(ctx context.Context, s *lookup.Session) (*wanted, error) {
	w := &wanted{run: r, read: func(location string) ([]byte, error) { return r.readFile(ctx, s, location) }}
	w.NoIndex, w.Pre, w.PreferBinary = r.args.Has("--no-index"), r.args.Has("--pre"), r.args.Has("--prefer-binary")
	index, ok := r.args.Value("-i", "--index-url", "--pypi-url")
	if !ok {
		index.Text = resolve.DefaultIndex()
	}
	extras := r.args.Values("--extra-index-url")
	for _, word := range append(extras, index) {
		if hidden(word) && !w.NoIndex {
			return nil, fmt.Errorf("the index %s was not asked: %w", show(word), errUnknownWord)
		}
	}
	w.IndexURL, w.ExtraIndexURLs = index.Text, texts(extras)
	for _, o := range r.args.Options {
		switch o.Name {
		case "--only-binary":
			w.Formats.OnlyBinary(o.Value.Text)
		case "--no-binary":
			w.Formats.NoBinary(o.Value.Text)
		case "-f", "--find-links":
			w.add(o.Value, w.atLocation(func(location string) error {
				w.FindLinks = append(w.FindLinks, location)
				return nil
			}))
		}
	}
	return w, nil
}

func hidden(word command.Word) bool { return word.Unknown || word.Inherited }

func (w *wanted) indexes() resolve.Indexes {
	indexes := resolve.Indexes{FindLinks: w.FindLinks}
	if !w.NoIndex {
		indexes.URLs = append([]string{w.IndexURL}, w.ExtraIndexURLs...)
	}
	return indexes
}

// gather reads the requirements. Files among them may change the sources.
func (w *wanted) gather() {
	for _, operand := range w.run.args.Operands {
		w.add(operand, w.requirement(pep.ParseArgument))
	}
	for _, o := range w.run.args.Options {
		switch o.Name {
		case "-e", "--editable":
			w.add(o.Value, w.requirement(pep.ParseEditable))
		case "-r", "--requirement":
			w.add(o.Value, w.atLocation(w.requirementsFile))
		case "-c", "--constraint":
			w.add(o.Value, w.atLocation(func(location string) error { return w.ReadConstraints(location, w.run.Dir, w.read) }))
		case "--group":
			w.add(o.Value, w.group)
		case "--requirements-from-script":
			w.Skipped = append(w.Skipped, show(o.Value)+": a script's requirements are not read")
		}
	}
}

// add records why a word could not be used, if so.
func (w *wanted) add(word command.Word, use func(command.Word) error) {
	err := errUnknownWord
	if !word.Unknown {
		err = use(word)
	}
	if err != nil && word.Inherited {
		err = errUnknownWord // the real reason may quote the value
	}
	if err != nil {
		w.Skipped = append(w.Skipped, show(word)+": "+err.Error())
	}
}

func (w *wanted) requirement(parse func(text, dir string) (pep.Requirement, error)) func(command.Word) error {
	return func(word command.Word) error {
		if word.Inherited {
			return errUnknownWord
		}
		requirement, err := parse(word.Text, w.run.Dir)
		if err == nil {
			w.Requirements = append(w.Requirements, requirement)
		}
		return err
	}
}

// atLocation passes on a word as an absolute path, or as a URL that may be contacted.
func (w *wanted) atLocation(use func(location string) error) func(command.Word) error {
	return func(word command.Word) error {
		path, onDisk := pep.LocalPath(word.Text)
		switch path, known := w.run.Resolve(path); {
		case onDisk && known:
			return use(path)
		case onDisk:
			return errors.New("the working folder is not known")
		case word.Inherited:
			return errUnknownWord
		default:
			return use(word.Text)
		}
	}
}

func (w *wanted) requirementsFile(location string) error {
	if name := filepath.Base(location); !strings.HasPrefix(name, "pylock.") || !strings.HasSuffix(name, ".toml") {
		return w.Read(location, w.run.Dir, w.read)
	}
	data, err := w.read(location)
	if err != nil {
		return err
	}
	lock, err := pep.ParseLock(data)
	w.locks = append(w.locks, lock)
	return err
}

// group reads [PATH:]NAME.
func (w *wanted) group(word command.Word) error {
	file, name := "pyproject.toml", word.Text
	if i := strings.LastIndex(name, ":"); i >= 0 {
		file, name = name[:i], name[i+1:]
	}
	word.Text = file
	return w.atLocation(func(location string) error {
		data, err := w.read(location)
		if err != nil {
			return err
		}
		project, err := pep.ParseProject(data)
		if err != nil {
			return err
		}
		requirements, err := project.Group(name)
		w.Requirements = append(w.Requirements, requirements...)
		return err
	})(word)
}

// readFile returns a file as pip will find it, after what the command itself writes.
func (r run) readFile(ctx context.Context, s *lookup.Session, location string) ([]byte, error) {
	if _, onDisk := pep.LocalPath(location); !onDisk {
		reply, err := s.Get(ctx, lookup.Request{URL: location, Keep: lookup.Briefly})
		if err != nil {
			return nil, err
		}
		return reply.Body, nil
	}
	written, ok := r.Files[location]
	if filepath.ToSlash(location) == "/dev/stdin" && r.Input != nil {
		written, ok = *r.Input, true
	}
	switch {
	case ok && hidden(written):
		return nil, errUnknownWord
	case ok:
		return []byte(written.Text), nil
	}
	data, err := s.ReadFile(location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("there is no such file yet")
	case err != nil:
		return nil, err
	}
	return data, resolve.CheckRequirementsName(location)
}
