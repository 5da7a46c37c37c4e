package pep

import (
	"bytes"
	"errors"
	"strings"
)

// Metadata is the part of core metadata that resolution needs.
type Metadata struct {
	Name           string
	Version        Version
	RequiresPython Specifiers
	Requires       []Requirement // an extra's carry the marker extra == "x"
	Extras         []string
}

// ParseMetadata reads a METADATA or PKG-INFO file. Like installers, it ignores
// a Requires-Python that it cannot read.
func ParseMetadata(data []byte) (Metadata, error) {
	var m Metadata
	for _, field := range headerFields(data) {
		key, value, _ := strings.Cut(field, ":")
		value = strings.TrimSpace(value)
		switch strings.ToLower(key) {
		case "name":
			m.Name = Normalize(value)
		case "version":
			m.Version, _ = ParseVersion(value)
		case "requires-python":
			m.RequiresPython, _ = ParseSpecifiers(value)
		case "provides-extra":
			m.Extras = append(m.Extras, Normalize(value))
		case "requires-dist":
			r, err := ParseRequirement(value)
			if err != nil {
				return Metadata{}, err
			}
			m.Requires = append(m.Requires, r)
		}
	}
	if m.Name == "" {
		return Metadata{}, errors.New("the metadata names no project")
	}
	return m, nil
}

// headerFields returns the unfolded lines before the description (RFC 822).
func headerFields(data []byte) []string {
	var fields []string
	var field []byte
	for line := range bytes.Lines(data) {
		if line = bytes.TrimRight(line, "\r\n"); len(line) == 0 {
			break
		}
		if line[0] != ' ' && line[0] != '\t' {
			fields, field = append(fields, string(field)), field[:0]
		}
		field = append(field, line...)
	}
	return append(fields, string(field))
}
