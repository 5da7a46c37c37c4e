// Package loose reads what programs send, in every spelling that has one meaning.
//
// [Parse] makes a [Value] of JSON, and [Decode] fills a struct from it. Anything
// else is a [*puppal.Error] that names the field. People's words are kept as they
// were written, and nothing is inferred from them.
package loose

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"satchel/internal/puppal"
)

// The limits on one body.
const (
	MaxValues = 10_000
	MaxDepth  = 20
)

// A Kind is a JSON type, or a file. The zero value is no value at all.
type Kind int

// The kinds.
const (
	Absent Kind = iota
	Null
	Scalar // a string, or a number or a truth value as it is written
	List
	Object
	File
)

// A Value is a piece of a request. Its members keep their order.
type Value struct {
	Kind  Kind
	Key   string // in the object that holds it
	Path  string // such as "feeding[0].time"
	Text  string // of a scalar
	Data  []byte // of a file
	Items []Value
}

// Field returns a request's member that arrived as text.
func Field(key, text string) Value {
	return Value{Kind: Scalar, Key: key, Path: fmt.Sprintf("%.60s", key), Text: text}
}

// Parse reads JSON that stands at a path. No text at all is no value.
func Parse(path string, text []byte) (Value, error) {
	field := path
	if field == "" {
		field = "body"
	}
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF"))); len(text) == 0 {
		return Value{Path: path}, nil
	}
	if !utf8.Valid(text) {
		return Value{}, puppal.Invalid.Refuse(field, "This is not UTF-8. Send JSON in UTF-8.", "内容不是 UTF-8 编码。请用 UTF-8 发送 JSON。")
	}
	p := parser{Decoder: json.NewDecoder(bytes.NewReader(text))}
	p.UseNumber()
	v, err := p.value(path, 0)
	switch {
	case errors.Is(err, errTooMuch):
		return Value{}, puppal.TooLarge.Refuse(field, "This has over %d values, or is nested over %d deep. Send only the fields that PupPal takes.",
			"内容超过 %d 个值，或嵌套超过 %d 层。请只发送 PupPal 需要的字段。", MaxValues, MaxDepth)
	case errors.Is(err, io.EOF):
		err = io.ErrUnexpectedEOF
	case err == nil && p.InputOffset() < int64(len(text)):
		err = errors.New("more follows the value")
	}
	if err != nil {
		return Value{}, puppal.Invalid.Refuse(field, "This is not JSON after byte %d: %v. Send one JSON object.",
			"第 %d 个字节之后不是有效的 JSON：%v。请发送一个 JSON 对象。", p.InputOffset(), err)
	}
	return v, nil
}

var errTooMuch = errors.New("too much JSON")

type parser struct {
	*json.Decoder
	values int
}

func (p *parser) value(path string, depth int) (Value, error) {
	if p.values++; p.values > MaxValues || depth > MaxDepth {
		return Value{}, errTooMuch
	}
	token, err := p.Token()
	switch token := token.(type) {
	case nil:
		return Value{Kind: Null, Path: path}, err
	case string:
		return Value{Kind: Scalar, Path: path, Text: token}, nil
	case json.Delim:
		if token == '{' {
			return p.items(Value{Kind: Object, Path: path}, depth)
		}
		return p.items(Value{Kind: List, Path: path}, depth)
	}
	return Value{Kind: Scalar, Path: path, Text: fmt.Sprint(token)}, nil
}

func (p *parser) items(v Value, depth int) (Value, error) {
	for p.More() {
		key, path := "", fmt.Sprintf("%s[%d]", v.Path, len(v.Items))
		if v.Kind == Object {
			token, err := p.Token()
			if err != nil {
				return v, err
			}
			key, _ = token.(string)
			path = v.pathTo(key)
		}
		item, err := p.value(path, depth+1)
		if err != nil {
			return v, err
		}
		item.Key = key
		v.Items = append(v.Items, item)
	}
	_, err := p.Token()
	return v, err
}

func (v Value) pathTo(key string) string {
	return strings.TrimPrefix(fmt.Sprintf("%s.%.60s", v.Path, key), ".")
}

// Given reports whether the value was sent at all, even as null.
func (v Value) Given() bool { return v.Kind != Absent }

// Blank reports whether the value says nothing.
func (v Value) Blank() bool {
	return strings.TrimSpace(v.Text) == "" && len(v.Data) == 0 && !slices.ContainsFunc(v.Items, func(item Value) bool { return !item.Blank() })
}

// Words returns everything that the value says, as text: an object's keys too.
func (v Value) Words() string { return strings.Join(v.phrases(), "; ") }

func (v Value) phrases() (phrases []string) {
	if v.Kind == Scalar {
		return []string{strings.TrimSpace(v.Text)}
	}
	for _, item := range v.Items {
		if !item.Blank() {
			phrases = append(phrases, item.phrase())
		}
	}
	return phrases
}

// phrase is [Value.Words] after the value's key, if it has one.
func (v Value) phrase() string {
	words := strings.Join(v.phrases(), ", ")
	if v.Key == "" {
		return words
	}
	if v.Kind == Object && len(v.Items) > 1 {
		words = "(" + words + ")"
	}
	return v.Key + ": " + words
}

// is reports whether the value's key is one of some names.
func (v Value) is(names ...string) bool {
	key := fold(v.Key)
	return slices.ContainsFunc(names, func(name string) bool { return fold(name) == key })
}

// fold makes dog_id, dogId and "Dog ID" the same.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// unwrap returns the list or object that a scalar spells, as a form's field does, or else the value.
func (v Value) unwrap() Value {
	if inner, err := Parse(v.Path, []byte(v.Text)); err == nil && (inner.Kind == List || inner.Kind == Object) {
		return inner
	}
	return v
}

// list returns the items that say something. Any other value is a list of one.
func (v Value) list() []Value {
	items := v.Items
	if v.Kind != List {
		v.Key = ""
		items = []Value{v}
	}
	return slices.DeleteFunc(slices.Clone(items), Value.Blank)
}

// want refuses the value for not being what it should.
func (v Value) want(en, zh string) error {
	return puppal.Invalid.Refuse(v.Path, "It cannot be %.40q. Send %[2]s.", "这里不能填 %.40q。请发送%[3]s。", v.Words(), en, zh)
}
