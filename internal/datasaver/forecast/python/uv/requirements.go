package uv

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
	"satchel/internal/datasaver/lookup"
)

// parse reads requirements from arguments with one of package pep's parsers.
// One that cannot be read is left out of the total, with the reason.
func (c *client) parse(words []command.Word, parser func(text, dir string) (pep.Requirement, error)) []pep.Requirement {
	var all []pep.Requirement
	for _, word := range words {
		r, err := parser(word.Text, c.Dir)
		switch {
		case word.Unknown || word.Inherited && r.Path == "":
			c.total.Omit(frontend.NotKnown(word))
		case err != nil:
			c.total.Omit(fmt.Errorf("%s is not a requirement", frontend.Show(word)))
		default:
			all = append(all, r)
		}
	}
	return all
}

// withRequirements returns what --with and its relatives add to a command's environment.
func (c *client) withRequirements(ctx context.Context) []pep.Requirement {
	all := c.parse(splitLists(c.flags["with"]), pep.ParseArgument)
	all = append(all, c.parse(splitLists(c.flags["with-editable"]), pep.ParseEditable)...)
	return append(all, c.readRequirements(ctx, "with-requirements").Requirements...)
}

// splitLists splits "a,b[x,y],c>=1,<2" at the commas between requirements.
func splitLists(words []command.Word) []command.Word {
	var all []command.Word
	for _, word := range words {
		start, depth := 0, 0
		for i, char := range word.Text {
			switch {
			case char == '[':
				depth++
			case char == ']':
				depth--
			case char == ',' && depth == 0 && !word.Unknown && !word.Inherited:
				if rest := strings.TrimSpace(word.Text[i+1:]); rest != "" && !strings.ContainsAny(rest[:1], "<>=!~") {
					all, start = append(all, command.Word{Text: word.Text[start:i]}), i+1
				}
			}
		}
		word.Text = word.Text[start:]
		all = append(all, word)
	}
	return all
}

// readRequirements reads the requirements files that an option names.
func (c *client) readRequirements(ctx context.Context, setting string) pep.RequirementsFile {
	var file pep.RequirementsFile
	for _, word := range c.settings.all(setting) {
		c.readInto(ctx, &file, word)
	}
	c.adopt(file)
	return file
}

// stdin stands for standard input among the paths of files.
const stdin = "-"

func (c *client) readInto(ctx context.Context, file *pep.RequirementsFile, word command.Word) {
	location, err := c.locate(word)
	if err == nil {
		err = file.Read(location, c.Dir, func(location string) ([]byte, error) { return c.readList(ctx, location) })
	}
	if err != nil {
		c.total.Omit(unreadable(word, err))
	}
}

// readList is read for a file whose lines will be sent as names.
func (c *client) readList(ctx context.Context, location string) ([]byte, error) {
	data, err := c.read(ctx, location)
	if _, written := c.Files[location]; err == nil && filepath.IsAbs(location) && !written {
		err = resolve.CheckRequirementsName(location)
	}
	return data, err
}

// readNamed returns the location and contents of the file that a word names.
func (c *client) readNamed(ctx context.Context, word command.Word) (location string, data []byte, err error) {
	if location, err = c.locate(word); err == nil {
		data, err = c.read(ctx, location)
	}
	return location, data, unreadable(word, err)
}

// unreadable keeps an inherited value, which may be secret, out of an error about a file.
func unreadable(word command.Word, err error) error {
	if err != nil && word.Inherited {
		return fmt.Errorf("cannot read %s", frontend.Show(word))
	}
	return err
}

// adopt takes over a file's index options, as the weakest settings, and its omissions.
func (c *client) adopt(file pep.RequirementsFile) {
	v := values{"extra-index-url": frontend.Words(file.ExtraIndexURLs...), "find-links": frontend.Words(file.FindLinks...)}
	if file.IndexURL != "" {
		v["index-url"] = frontend.Words(file.IndexURL)
	}
	if file.NoIndex {
		v["no-index"] = frontend.Words("true")
	}
	c.settings = append(c.settings, layer{values: v, dir: c.Dir})
	for _, reason := range file.Skipped {
		c.total.Omit(errors.New(reason))
	}
}

// locate returns the absolute path or the URL that a word names, or stdin.
func (c *client) locate(word command.Word) (string, error) {
	switch {
	case word.Text == stdin, word.Text == "/dev/stdin":
		return stdin, nil
	case !isURL(word.Text):
		return c.Abs(word)
	case word.Unknown || word.Inherited:
		return "", frontend.NotKnown(word)
	}
	return word.Text, nil
}

func (c *client) read(ctx context.Context, location string) ([]byte, error) {
	switch {
	case isURL(location):
		response, err := c.Session.Get(ctx, lookup.Request{URL: location, Keep: lookup.Briefly})
		if err != nil {
			return nil, err
		}
		return response.Body, nil
	case location != stdin:
		return c.ReadFile(location)
	case c.Input == nil || c.Input.Unknown || c.Input.Inherited:
		return nil, errors.New("standard input is known only once the command runs")
	}
	return []byte(c.Input.Text), nil
}

// constrain adds the constraints and overrides of the settings to a request.
func (c *client) constrain(ctx context.Context, r *resolve.Request) {
	r.Constraints = append(r.Constraints, c.readRequirements(ctx, "constraints").Requirements...)
	r.Overrides = append(r.Overrides, c.readRequirements(ctx, "overrides").Requirements...)
	r.Constraints = append(r.Constraints, c.parse(c.settings.all("constraint-dependencies"), pep.ParseArgument)...)
	r.Overrides = append(r.Overrides, c.parse(c.settings.all("override-dependencies"), pep.ParseArgument)...)
}
