package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A syntax is the JSON that a host reads. What the host would reject is refused
// here too, since an entry in such a file would silently do nothing.
type syntax int

const (
	strict    syntax = iota
	commented        // with // and /* */ comments
)

// A document is parsed JSON text. Its editing methods return new text.
type document struct {
	text []byte
	root hujson.Value
}

// parseJSON takes text without a value for an empty object.
func parseJSON(text []byte, s syntax) (*document, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + lineEnd(text))
	}
	// The parser wants a line end after a final comment.
	root, err := hujson.Parse(append(slices.Clip(text), '\n'))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	d := &document{text: text, root: root}
	if root.Value.Kind() != '{' {
		return nil, d.errorAt(root.StartOffset, "the settings are not a JSON object")
	}
	if root.IsStandard() {
		return d, nil
	}
	for v := range root.All() {
		if all := items(v); len(all) > 0 && all[len(all)-1].value.AfterExtra != nil {
			return nil, d.errorAt(all[len(all)-1].value.EndOffset, "a comma follows the last item")
		}
	}
	if s == strict {
		syntaxErr, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
		return nil, d.errorAt(int(syntaxErr.Offset)-1, "the agent program allows no comments in this file")
	}
	return d, nil
}

func (d *document) errorAt(offset int, problem string) error {
	return fmt.Errorf("line %d: %s", 1+bytes.Count(d.text[:offset], []byte("\n")), problem)
}

// An item is an array's element or an object's member.
type item struct {
	name  string
	start int // of the name, if there is one
	value *hujson.Value
}

// items returns nothing for nil and for a literal.
func items(v *hujson.Value) (all []item) {
	if v == nil {
		return nil
	}
	switch v := v.Value.(type) {
	case *hujson.Object:
		for i, m := range v.Members {
			all = append(all, item{m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i, e := range v.Elements {
			all = append(all, item{start: e.StartOffset, value: &v.Elements[i]})
		}
	}
	return all
}

// member returns the named member or nil. Of several, JavaScript takes the last.
func member(object *hujson.Value, name string) *hujson.Value {
	for _, it := range slices.Backward(items(object)) {
		if it.name == name {
			return it.value
		}
	}
	return nil
}

// container returns the named member, which must be absent or open with the bracket.
func (d *document) container(object *hujson.Value, name string, bracket hujson.Kind) (*hujson.Value, error) {
	v := member(object, name)
	if v == nil || v.Value.Kind() == bracket {
		return v, nil
	}
	want := "an object"
	if bracket == '[' {
		want = "an array"
	}
	return nil, d.errorAt(v.StartOffset, fmt.Sprintf("%q is not %s", name, want))
}

// get returns the named member's value, or zero if it has none of that type.
func get[T any](object *hujson.Value, name string) T {
	var value, zero T
	if v := member(object, name); v != nil {
		plain := v.Clone()
		plain.Standardize()
		if json.Unmarshal(plain.Pack(), &value) == nil {
			return value
		}
	}
	return zero
}

// add puts value at the end of a container, under name if that is an object.
func (d *document) add(container *hujson.Value, name string, value any) []byte {
	open, closing := container.StartOffset, container.EndOffset-1
	all := items(container)
	end, comma, indent := open+1, "", d.indentAt(open)+d.indentStep()
	if len(all) > 0 {
		last := all[len(all)-1]
		end, comma = last.value.EndOffset, ","
		if lineStart(d.text, last.start) > open {
			indent = d.indentAt(last.start)
		}
	}
	if name != "" {
		name = `"` + name + `": `
	}
	newline := lineEnd(d.text)
	line := newline + indent + name + d.render(value, indent)
	switch at, ownLine := d.breakBefore(closing); {
	case ownLine:
		return splice(splice(d.text, at, at, line), end, end, comma)
	case len(all) == 0 && (container == &d.root || d.isLaidOut()):
		return splice(d.text, closing, closing, line+newline+d.indentAt(open))
	default:
		return splice(d.text, end, end, comma+strings.TrimSuffix(name, " ")+encodeJSON(value, "", ""))
	}
}

// replace writes value in place of old, on one line if old was.
func (d *document) replace(old *hujson.Value, value any) []byte {
	text := encodeJSON(value, "", "")
	if lineStart(d.text, old.EndOffset) > old.StartOffset {
		text = d.render(value, d.indentAt(old.StartOffset))
	}
	return splice(d.text, old.StartOffset, old.EndOffset, text)
}

// remove deletes the last value of a chain that leads down from the root, and
// with it the containers that held nothing else.
func (d *document) remove(chain ...*hujson.Value) []byte {
	parent, child := &d.root, chain[len(chain)-1]
	if len(chain) > 1 {
		if parent = chain[len(chain)-2]; d.holdsOnly(parent, child) {
			return d.remove(chain[:len(chain)-1]...)
		}
	}
	all := items(parent)
	i := slices.IndexFunc(all, func(it item) bool { return it.value == child })
	if d.holdsOnly(parent, child) {
		return splice(d.text, parent.StartOffset+1, parent.EndOffset-1, "")
	}
	comma := func(v *hujson.Value) int { return v.EndOffset + len(v.AfterExtra) }
	from, to := all[i].start, child.EndOffset
	if i < len(all)-1 {
		to = comma(child) + 1
	}
	if at, ownLine := d.breakBefore(from); ownLine && d.endsLine(to) {
		from = at
	} else if i < len(all)-1 {
		to = len(d.text) - len(bytes.TrimLeft(d.text[to:], " "))
	} else if !ownLine {
		from = len(bytes.TrimRight(d.text[:from], " "))
	}
	text := splice(d.text, from, to, "")
	if i == len(all)-1 && i > 0 {
		at := comma(all[i-1].value)
		text = splice(text, at, at+1, "")
	}
	return text
}

// holdsOnly reports whether a container has no other item, and no comment.
func (d *document) holdsOnly(container, child *hujson.Value) bool {
	all := items(container)
	return len(all) == 1 &&
		len(bytes.TrimSpace(d.text[container.StartOffset+1:all[0].start])) == 0 &&
		len(bytes.TrimSpace(d.text[child.EndOffset:container.EndOffset-1])) == 0
}

// breakBefore returns the offset of the line end before text[at], if only
// indentation lies between them.
func (d *document) breakBefore(at int) (int, bool) {
	before, found := bytes.CutSuffix(bytes.TrimRight(d.text[:at], " \t"), []byte("\n"))
	return len(bytes.TrimSuffix(before, []byte("\r"))), found
}

func (d *document) endsLine(at int) bool {
	rest := bytes.TrimLeft(d.text[at:], " \t\r")
	return bytes.HasPrefix(rest, []byte("\n"))
}

func (d *document) indentAt(at int) string {
	line := d.text[lineStart(d.text, at):at]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// isLaidOut reports whether the root spans several lines.
func (d *document) isLaidOut() bool { return lineStart(d.text, d.root.EndOffset) > d.root.StartOffset }

func (d *document) indentStep() string {
	step := ""
	if all := items(&d.root); len(all) > 0 {
		step = strings.TrimPrefix(d.indentAt(all[0].start), d.indentAt(d.root.StartOffset))
	}
	return cmp.Or(step, "  ")
}

// render lays value out in the document's style, to start on a line with that indent.
func (d *document) render(value any, indent string) string {
	return strings.ReplaceAll(encodeJSON(value, indent, d.indentStep()), "\n", lineEnd(d.text))
}

// encodeJSON is for this package's own values, which always encode.
func encodeJSON(value any, indent, step string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, step)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}

// settle parses text and applies step to it until that changes nothing. A step
// makes one edit, because an edit shifts the offsets of all that follows it.
func settle(text []byte, s syntax, step func(*document) ([]byte, error)) ([]byte, error) {
	for {
		d, err := parseJSON(text, s)
		if err != nil {
			return nil, err
		}
		next, err := step(d)
		if err != nil || bytes.Equal(next, d.text) {
			return text, err
		}
		text = next
	}
}
