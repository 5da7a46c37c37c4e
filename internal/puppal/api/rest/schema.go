package rest

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal/api/loose"
)

// A shaped type is described by others. nil stands for any value.
type shaped interface{ Shapes() []any }

// schemas derives JSON Schemas from Go types, and names those of structs and enumerations.
type schemas struct {
	named Object
	names map[reflect.Type]string
}

func newSchemas(enums []any) *schemas {
	s := &schemas{Object{}, map[reflect.Type]string{}}
	for _, values := range enums {
		s.named[s.name(reflect.TypeOf(values).Elem())] = Object{"type": "string", "enum": values}
	}
	return s
}

// name gives a type a name that no other has.
func (s *schemas) name(t reflect.Type) string {
	title := func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
	name := title(t.Name())
	if len(loose.Members(structOf(t))) > 0 {
		name += "Input"
	}
	if _, taken := s.named[name]; taken {
		name = title(t.PkgPath()[strings.LastIndex(t.PkgPath(), "/")+1:]) + name
	}
	s.names[t], s.named[name] = name, nil
	return name
}

func structOf(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Struct {
		return reflect.TypeFor[struct{}]()
	}
	return t
}

func (s *schemas) of(t reflect.Type) Object {
	if t == nil {
		return Object{}
	}
	if name, ok := s.names[t]; ok {
		return Object{"$ref": "#/components/schemas/" + name}
	}
	if t.Kind() == reflect.Pointer {
		return s.of(t.Elem())
	}
	switch value := reflect.Zero(t).Interface().(type) {
	case shaped:
		var options []Object
		for _, shape := range value.Shapes() {
			options = append(options, s.of(reflect.TypeOf(shape)))
		}
		if len(options) == 1 {
			return options[0]
		}
		return Object{"anyOf": options}
	case time.Time:
		return Object{"type": "string", "format": "date-time"}
	case encoding.TextMarshaler:
		return Object{"type": "string"}
	}
	switch t.Kind() {
	case reflect.String:
		return Object{"type": "string"}
	case reflect.Bool:
		return Object{"type": "boolean"}
	case reflect.Int:
		return Object{"type": "integer"}
	case reflect.Float64:
		return Object{"type": "number"}
	case reflect.Slice:
		return Object{"type": "array", "items": s.of(t.Elem())}
	case reflect.Map:
		return Object{"type": "object", "additionalProperties": s.of(t.Elem())}
	case reflect.Struct:
		name := s.name(t)
		if members := loose.Members(t); members != nil {
			s.named[name] = s.request(members)
		} else {
			s.named[name] = s.response(t)
		}
		return s.of(t)
	}
	panic(fmt.Sprintf("rest: %v has no schema", t))
}

// response describes a struct as encoding/json writes it.
func (s *schemas) response(t reflect.Type) Object {
	properties, required := Object{}, []string{}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			continue
		}
		schema := s.of(field.Type)
		if !strings.HasPrefix(options, "omit") {
			required = append(required, name)
			if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, field.Type.Kind()) {
				schema = Object{"anyOf": []Object{schema, {"type": "null"}}}
			}
		}
		if doc := field.Tag.Get("doc"); doc != "" {
			schema["description"] = doc
		}
		properties[name] = schema
	}
	return Object{"type": "object", "properties": properties, "required": required}
}

func (s *schemas) request(members []loose.Member) Object {
	properties := Object{}
	schema := Object{"type": "object", "properties": properties}
	for _, m := range members {
		if properties[m.Names[0]] = s.member(m); m.Required() {
			required, _ := schema["required"].([]string)
			schema["required"] = append(required, m.Names[0])
		}
	}
	return schema
}

func (s *schemas) member(m loose.Member) Object {
	schema, doc := s.of(m.Type), m.Tag.Get("doc")
	if len(m.Names) > 1 {
		doc = strings.TrimSpace(doc + " Also taken as " + strings.Join(m.Names[1:], ", ") + ".")
	}
	if doc != "" {
		schema["description"] = doc
	}
	for tag, keyword := range map[string]string{"default": "default", "min": "minimum", "max": "maximum"} {
		if text := m.Tag.Get(tag); json.Valid([]byte(text)) {
			schema[keyword] = json.RawMessage(text)
		} else if text != "" {
			schema[keyword] = text
		}
	}
	return schema
}
