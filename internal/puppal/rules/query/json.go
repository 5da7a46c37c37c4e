package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"satchel/internal/tool"
)

// A document is one input being read. It keeps the first refusal, and every
// later read gives a harmless zero, so that callers check once at the end.
type document struct {
	err     error
	notes   []string
	objects []*object
	zone    *time.Location
}

// A value is a piece of the input, and the path that names it in messages.
type value struct {
	*document
	path string
	raw  json.RawMessage // nil if absent, null or blank
}

// parse returns the whole input as a value. example shows how it should look.
func parse(input io.Reader, example string) value {
	root := value{document: &document{}}
	fix := "send JSON in UTF-8 on standard input, such as " + example
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(input, textunicode.BOMOverride(transform.Nop)), MaxBytes+1))
	switch {
	case err != nil:
		root.refuse("cannot be read: "+err.Error(), fix)
	case len(text) > MaxBytes:
		root.refuse(fmt.Sprintf("is over the limit of %d MB", MaxBytes/1_000_000), "leave out the oldest history")
	case !utf8.Valid(text):
		root.refuse("is not UTF-8", fix)
	case len(bytes.TrimSpace(text)) == 0:
		root.refuse("is empty", fix)
	default:
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &root.raw)); ok {
			line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
			root.refuse(fmt.Sprintf("is not valid JSON at line %d: %v", line, syntax), fix)
		}
	}
	return root
}

func (v value) refuse(problem, fix string) {
	if v.err == nil {
		v.err = tool.Problemf("%s %s", cmp.Or(v.path, "the input"), problem).Fixf("%s", fix)
	}
}

// want refuses the value for not being what it should.
func (v value) want(what string) {
	problem := "is missing"
	if v.raw != nil {
		problem = fmt.Sprintf("cannot be %.60q", tool.Text(v.raw))
	}
	v.refuse(problem, fmt.Sprintf("make %s %s", cmp.Or(v.path, "the input"), what))
}

func (v value) given() bool    { return v.raw != nil && v.err == nil }
func (v value) isObject() bool { return v.given() && v.raw[0] == '{' }
func (v value) isList() bool   { return v.given() && v.raw[0] == '[' }

func (v value) child(path string, raw json.RawMessage) value {
	if raw[0] == 'n' || raw[0] == '"' && strings.TrimSpace(tool.Text(raw)) == "" {
		raw = nil
	}
	return value{v.document, path, raw}
}

// list returns an array's items. Any other value is a list of one.
func (v value) list() (items []value) {
	if !v.given() {
		return nil
	}
	if !v.isList() {
		return []value{v}
	}
	for decoder := v.open(); decoder.More(); {
		if len(items) == MaxItems {
			v.refuse(fmt.Sprintf("has more than the limit of %d items", MaxItems), "leave out the oldest")
			return nil
		}
		items = append(items, v.child(fmt.Sprintf("%s[%d]", v.path, len(items)), next(decoder)))
	}
	return items
}

// open returns a decoder that is inside an array or an object. It cannot fail, as parse checked the syntax.
func (v value) open() *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(v.raw))
	_, _ = decoder.Token()
	return decoder
}

func next(decoder *json.Decoder) (raw json.RawMessage) {
	_ = decoder.Decode(&raw) // as for open
	return raw
}

// An object gives out its members by name, and remembers which were never asked for.
type object struct {
	value
	members []member
}

type member struct {
	value
	key   string // folded
	taken bool
}

// object returns the value's members. An absent value has none.
func (v value) object() *object {
	o := &object{value: v}
	if !v.isObject() {
		if v.given() {
			v.want("an object, in braces")
		}
		return o
	}
	for decoder := v.open(); decoder.More(); {
		token, _ := decoder.Token()
		key, _ := token.(string)
		if m := v.child(o.pathTo(fmt.Sprintf("%.60s", key)), next(decoder)); m.raw != nil {
			o.members = append(o.members, member{value: m, key: fold(key)})
		}
	}
	v.objects = append(v.objects, o)
	return o
}

func (o *object) pathTo(key string) string { return strings.TrimPrefix(o.path+"."+key, ".") }

// fold makes pet_visible, petVisible and "Pet visible" the same.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// get returns the member that has any of some names. Two that differ are refused.
func (o *object) get(names ...string) value {
	found := value{o.document, o.pathTo(names[0]), nil}
	for _, name := range names {
		key := fold(name)
		for i, m := range o.members {
			if m.key != key {
				continue
			}
			if found.raw != nil && !bytes.Equal(found.raw, m.raw) {
				found.refuse("is given again, differently, as "+m.path, "keep one of the two")
			}
			found, o.members[i].taken = m.value, true
		}
	}
	return found
}

// has reports whether there is a member with any of some names.
func (o *object) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o.get(name).given() })
}

// finish returns the notes, with one for the keys that nothing read, and the refusal if there is one.
func (d *document) finish() ([]string, error) {
	if d.err != nil {
		return nil, d.err
	}
	const named = 20
	var strays []string
	for _, o := range d.objects {
		for _, m := range o.members {
			if !m.taken {
				strays = append(strays, m.path)
			}
		}
	}
	notes := []string{}
	for _, path := range strays[:min(len(strays), named)] {
		notes = append(notes, fmt.Sprintf("ignored the unknown key %q", path))
	}
	if len(strays) > named {
		notes = append(notes, fmt.Sprintf("ignored %d more unknown keys", len(strays)-named))
	}
	return append(notes, d.notes...), nil
}
