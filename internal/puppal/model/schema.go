package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Schema is the form of an answer. It keeps to the keywords that every provider's
// strict mode takes, and to the order of its fields, in which a model answers.
type Schema struct {
	json   string   // for the server
	sketch string   // for the model
	keys   []string // of an object
}

// A Field is a required member of an object.
type Field struct {
	Name string
	Is   Schema
}

// Text is any string.
var Text = Schema{json: `{"type":"string"}`, sketch: "text"}

// List is any number of items.
func List(item Schema) Schema {
	return Schema{json: `{"type":"array","items":` + item.json + `}`, sketch: "[" + item.sketch + ", ...]"}
}

// Object has exactly these fields.
func Object(fields ...Field) Schema {
	var keys, properties, sketches []string
	for _, field := range fields {
		keys = append(keys, field.Name)
		properties = append(properties, strconv.Quote(field.Name)+":"+field.Is.json)
		sketches = append(sketches, strconv.Quote(field.Name)+": "+field.Is.sketch)
	}
	return Schema{
		json:   fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`, strings.Join(properties, ","), quoted(keys, ",")),
		sketch: "{" + strings.Join(sketches, ", ") + "}",
		keys:   keys,
	}
}

func oneOf[T ~string](labels []T) Schema {
	return Schema{json: `{"type":"string","enum":[` + quoted(labels, ",") + `]}`, sketch: quoted(labels, "|")}
}

func quoted[T ~string](labels []T, separator string) string {
	items := make([]string, len(labels))
	for i, label := range labels {
		items[i] = strconv.Quote(string(label))
	}
	return strings.Join(items, separator)
}

// maxFalseStarts keeps the search for an object linear.
const maxFalseStarts = 32

// decode reads the last object in what a model said that has all the schema's keys.
// Reasoning, drafts and code fences come before it or around it.
func (s Schema) decode(said string, answer any) error {
	const startThought, endThought = "<think>", "</think>"
	if end := strings.LastIndex(said, endThought); end >= 0 {
		said = said[end:]
	}
	said, _, _ = strings.Cut(said, startThought) // one that never ended holds only drafts
	var found string
	for falseStarts := 0; falseStarts < maxFalseStarts; {
		start := strings.IndexByte(said, '{')
		if start < 0 {
			break
		}
		said = said[start:]
		var members map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(said))
		if decoder.Decode(&members) != nil || slices.ContainsFunc(s.keys, func(key string) bool { return members[key] == nil }) {
			said = said[1:]
			falseStarts++
			continue
		}
		found, said = said[:decoder.InputOffset()], said[decoder.InputOffset():]
	}
	if found == "" {
		return errors.New("it was not a JSON object with the keys " + quoted(s.keys, ", "))
	}
	if json.Unmarshal([]byte(found), answer) != nil {
		return errors.New("a value in it had the wrong type")
	}
	return nil
}
