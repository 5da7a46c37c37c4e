package tool

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Args are a call's arguments as the caller sent them.
type Args map[string]json.RawMessage

// ParseArgs reads a JSON object. No text at all means no arguments.
func ParseArgs(text []byte) (Args, error) {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	args := Args{}
	if len(text) == 0 || string(text) == "null" {
		return args, nil
	}
	const fix = `send one JSON object in UTF-8, such as {"path": "photo.jpg"}`
	if text[0] != '{' {
		return nil, Problemf("the arguments are not a JSON object: they start with %s", excerpt(string(text))).Fixf(fix)
	}
	if err := json.Unmarshal(text, &args); err != nil {
		return nil, Problemf("the arguments are not valid JSON: %v", err).Fixf(fix)
	}
	return args, nil
}

// Set stores a string or a list of strings.
func Set[T string | []string](args Args, name string, value T) {
	args[name], _ = marshal(value) // strings always have a JSON form
}

// Given returns args under the parameters' own names, without the ones that are
// null or blank, which models send to mean "not used". Strays keep their names.
func (params Params) Given(args Args) Args {
	given := Args{}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		value := args[name]
		if isBlank(value) {
			continue
		}
		if p, known := params.Find(name); known && isBlank(args[p.Name]) {
			name = p.Name
		}
		given[name] = value
	}
	return given
}

// Bind checks args and stores them in *into, the struct that params describes.
// Relative paths start at dir. The notes tell of arguments that were ignored or
// adjusted; they come with an error too, since a misnamed argument often causes it.
func (params Params) Bind(args Args, dir string, into any) (notes []string, err error) {
	given, names := params.Given(args), params.Names()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			notes = append(notes, fmt.Sprintf("ignored the unknown argument %s", excerpt(name)))
		}
	}
	for _, p := range params {
		value, ok := given[p.Name]
		switch {
		case ok:
		case p.Required:
			return notes, Problemf("%s is required", p.Name).Fixf("pass %s: %s", p.Name, p.Hint())
		case p.Default != "":
			value, _ = marshal(p.Default)
		default:
			continue
		}
		c := coercion{Param: p, dir: dir}
		if err := c.assign(reflect.ValueOf(into).Elem().FieldByIndex(p.field), value); err != nil {
			return notes, err
		}
		notes = append(notes, c.notes...)
	}
	return notes, nil
}

// Hint returns the help as a clause to follow a colon, with the allowed values.
func (p Param) Hint() string {
	hint := strings.TrimSuffix(p.Help, ".")
	if hint != "" {
		hint = strings.ToLower(hint[:1]) + hint[1:]
	}
	if len(p.Enum) > 0 {
		hint += " (" + strings.Join(p.Enum, ", ") + ")"
	}
	return hint
}

func isBlank(value json.RawMessage) bool {
	text := strings.TrimSpace(Text(value))
	return text == "" || string(value) == "null" || string(value) == "[]"
}

// Text returns a JSON string's contents, and any other value as it is written.
func Text(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// excerpt quotes the start of a caller's text for a message.
func excerpt(text string) string {
	const most = 60
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return fmt.Sprintf("%q", text)
}
