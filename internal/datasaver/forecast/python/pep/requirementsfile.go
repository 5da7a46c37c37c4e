package pep

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// maxIncludes bounds the files that one requirements file brings in, itself included.
const maxIncludes = 100

// A RequirementsFile is what requirements files ask for, with those that they
// include. Options that are set before reading are changed as pip would change them.
type RequirementsFile struct {
	Requirements, Constraints  []Requirement
	IndexURL                   string
	ExtraIndexURLs, FindLinks  []string
	NoIndex, Pre, PreferBinary bool
	Formats                    Formats
	// Skipped says why lines were left out, as for a ${VARIABLE}. They make a size at-least.
	Skipped []string
}

// Read adds the file at path, an absolute path or a URL. Paths of projects in it
// are relative to dir. The error is about that file alone: trouble with one of
// its lines, or with a file that it includes, goes to Skipped.
func (f *RequirementsFile) Read(path, dir string, read func(path string) ([]byte, error)) error {
	r := requirementsReader{f, dir, read, map[inclusion]bool{}}
	return r.include(inclusion{path, false})
}

// ReadConstraints is Read for a file given with -c.
func (f *RequirementsFile) ReadConstraints(path, dir string, read func(path string) ([]byte, error)) error {
	r := requirementsReader{f, dir, read, map[inclusion]bool{}}
	return r.include(inclusion{path, true})
}

type requirementsReader struct {
	*RequirementsFile
	dir  string
	read func(path string) ([]byte, error)
	seen map[inclusion]bool
}

type inclusion struct {
	path        string
	constraints bool
}

func (in inclusion) name() string {
	if isURL(in.path) {
		return URLFilename(in.path)
	}
	return filepath.Base(in.path)
}

// beside resolves a location that the file names.
func (in inclusion) beside(location string) string {
	if base, err := url.Parse(in.path); err == nil && isURL(in.path) {
		if u, err := base.Parse(location); err == nil {
			return u.String()
		}
	}
	local, ok := LocalPath(location)
	switch {
	case !ok:
		return location
	case filepath.IsAbs(local):
		return local
	default:
		return filepath.Join(filepath.Dir(in.path), local)
	}
}

func (r requirementsReader) include(in inclusion) error {
	if r.seen[in] {
		return nil
	}
	if len(r.seen) == maxIncludes {
		return fmt.Errorf("over %d requirements files include one another", maxIncludes)
	}
	r.seen[in] = true
	data, err := r.read(in.path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", in.name(), err)
	}
	for number, line := range logicalLines(decodeText(data)) {
		if err := r.line(in, line); err != nil {
			r.Skipped = append(r.Skipped, fmt.Sprintf("%s, line %d: %v", in.name(), number, err))
		}
	}
	return nil
}

// Errors about a line never quote it: the command may name any file at all.
var (
	errVariable       = errors.New("it uses an environment variable")
	errNotRequirement = errors.New("it is not a requirement")
	errHiddenIndex    = errors.New("an environment variable names its index, so no index was asked")
)

func (r requirementsReader) line(in inclusion, line string) error {
	text, options := splitOptions(line)
	var hashes []string
	parse := ParseArgument
	for _, o := range options {
		switch {
		case o.name == "--hash":
			hashes = append(hashes, o.value)
		case o.name == "-e" || o.name == "--editable":
			text, parse = o.value, ParseEditable
		case text == "":
			if err := r.option(in, o); err != nil {
				return err
			}
		}
	}
	if text == "" {
		return nil
	}
	if strings.Contains(text, "${") {
		return errVariable
	}
	requirement, err := parse(text, r.dir)
	if err != nil {
		return errNotRequirement
	}
	requirement.Hashes = hashes
	if in.constraints {
		r.Constraints = append(r.Constraints, requirement)
	} else {
		r.Requirements = append(r.Requirements, requirement)
	}
	return nil
}

func (r requirementsReader) option(in inclusion, o option) error {
	if strings.Contains(o.value, "${") {
		if o.name == "-i" || strings.HasSuffix(o.name, "index-url") {
			r.NoIndex = true // the names that follow may be private
			return errHiddenIndex
		}
		return errVariable
	}
	switch o.name {
	case "-r", "--requirement":
		return r.include(inclusion{in.beside(o.value), false})
	case "-c", "--constraint":
		return r.include(inclusion{in.beside(o.value), true})
	case "-i", "--index-url":
		r.IndexURL, r.ExtraIndexURLs = o.value, nil
	case "--extra-index-url":
		r.ExtraIndexURLs = append(r.ExtraIndexURLs, o.value)
	case "-f", "--find-links":
		r.FindLinks = append(r.FindLinks, in.beside(o.value))
	case "--no-index":
		r.NoIndex = true
	case "--pre":
		r.Pre = true
	case "--prefer-binary":
		r.PreferBinary = true
	case "--only-binary":
		r.Formats.OnlyBinary(o.value)
	case "--no-binary":
		r.Formats.NoBinary(o.value)
	}
	return nil
}

type option struct{ name, value string }

var valuelessOptions = []string{"--no-index", "--pre", "--prefer-binary", "--require-hashes"}

// splitOptions cuts a line at its first word that starts with a hyphen.
func splitOptions(line string) (requirement string, options []option) {
	start := strings.Index(" "+line, " -")
	if start < 0 {
		return line, nil
	}
	for words := splitWords(line[start:]); len(words) > 0; words = words[1:] {
		o := option{name: words[0]}
		if strings.HasPrefix(o.name, "--") {
			o.name, o.value, _ = strings.Cut(o.name, "=")
		} else if len(o.name) > 2 {
			o.name, o.value = o.name[:2], o.name[2:]
		}
		if o.value == "" && len(words) > 1 && !slices.Contains(valuelessOptions, o.name) {
			o.value, words = words[1], words[1:]
		}
		options = append(options, o)
	}
	return strings.TrimSpace(line[:start]), options
}

// splitWords splits at spaces outside quotes, and takes the quotes off.
func splitWords(text string) []string {
	var words []string
	var word []rune
	var quote rune
	for _, c := range text + " " {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !unicode.IsSpace(c):
			word = append(word, c)
		case len(word) > 0:
			words, word = append(words, string(word)), word[:0]
		}
	}
	return words
}

// logicalLines yields continued lines as one, without comments, by their first line's number.
func logicalLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var parts []string
		for i, line := range strings.Split(strings.ReplaceAll(text, "\t", " ")+"\n", "\n") {
			line, _, _ = strings.Cut(" "+strings.TrimSuffix(line, "\r"), " #")
			line, continued := strings.CutSuffix(strings.TrimPrefix(line, " "), `\`)
			if parts = append(parts, line); continued {
				continue
			}
			if whole := strings.TrimSpace(strings.Join(parts, "")); whole != "" && !yield(i+2-len(parts), whole) {
				return
			}
			parts = parts[:0]
		}
	}
}

// decodeText honours a byte order mark: PowerShell's "pip freeze >" writes UTF-16.
func decodeText(data []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return strings.TrimPrefix(string(data), "\ufeff")
	}
	var units []uint16
	for data = data[2:]; len(data) >= 2; data = data[2:] {
		units = append(units, order.Uint16(data))
	}
	return string(utf16.Decode(units))
}
