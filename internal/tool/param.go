package tool

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A Type is a JSON Schema type.
type Type string

// The types of argument.
const (
	String  Type = "string"
	Boolean Type = "boolean"
	Integer Type = "integer"
	Number  Type = "number"
	Array   Type = "array"
)

// A Path is a file name. A handler receives it absolute, with ~ expanded.
type Path string

// A Param describes one argument.
type Param struct {
	Name, Help string
	Type       Type
	Item       Type // of an array's items
	Required   bool
	Default    string   // spelled as a user would; empty if there is none
	Enum       []string // the allowed values, if they are few
	Min, Max   *float64
	Clamp      bool     // a number out of range is moved into it, not refused
	Units      []string // may follow a number, and change nothing
	IsPath     bool

	field []int
}

// Params are a tool's arguments, in the order of their declaration.
type Params []Param

// ParamsOf describes the fields of the struct A, and of structs embedded in it,
// that have an arg tag:
//
//	arg:"width"      the name, then any of ",required" and ",clamp"
//	help:"..."       for the model and the manual
//	default:"85"     the value when none is given
//	enum:"a,b"       the allowed values, matched in any case
//	min:"1" max:"9"  the range of a number
//	unit:"px"        what may follow a number, separated by commas
//	type:"integer"   the schema's type, where the field's does not tell it
//
// A field is a string, [Path], bool, int or float64, a slice of one of them, an
// [encoding.TextUnmarshaler], or a pointer that stays nil if no value is given.
// ParamsOf panics at anything else, as that is a mistake in the program.
func ParamsOf[A any]() Params {
	var params Params
	for _, field := range reflect.VisibleFields(reflect.TypeFor[A]()) {
		if _, tagged := field.Tag.Lookup("arg"); tagged {
			params = append(params, paramOf(field))
		}
	}
	return params
}

func paramOf(field reflect.StructField) Param {
	tag, goType := field.Tag, field.Type
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	name, options, _ := strings.Cut(tag.Get("arg"), ",")
	p := Param{
		Name:     name,
		Help:     tag.Get("help"),
		Type:     cmp.Or(Type(tag.Get("type")), typeOf(goType)),
		Required: strings.Contains(options, "required"),
		Default:  tag.Get("default"),
		Enum:     listTag(tag, "enum"),
		Min:      numberTag(tag, "min"),
		Max:      numberTag(tag, "max"),
		Clamp:    strings.Contains(options, "clamp"),
		Units:    listTag(tag, "unit"),
		field:    field.Index,
	}
	if p.Type == Array {
		goType = goType.Elem()
		p.Item = typeOf(goType)
	}
	p.IsPath = goType == reflect.TypeFor[Path]()
	return p
}

func typeOf(t reflect.Type) Type {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return String
	}
	switch t.Kind() {
	case reflect.String:
		return String
	case reflect.Bool:
		return Boolean
	case reflect.Int:
		return Integer
	case reflect.Float64:
		return Number
	case reflect.Slice:
		return Array
	default:
		panic(fmt.Sprintf("tool: an argument cannot have type %v", t))
	}
}

func listTag(tag reflect.StructTag, key string) []string {
	return strings.FieldsFunc(tag.Get(key), func(r rune) bool { return r == ',' })
}

func numberTag(tag reflect.StructTag, key string) *float64 {
	text, ok := tag.Lookup(key)
	if !ok {
		return nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(fmt.Sprintf("tool: %s tag: %v", key, err))
	}
	return &number
}

// Find returns the parameter that name means, however it is cased or hyphenated.
func (params Params) Find(name string) (Param, bool) {
	for _, p := range params {
		if foldName(p.Name) == foldName(name) {
			return p, true
		}
	}
	return Param{}, false
}

// Names returns the parameters' names.
func (params Params) Names() []string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	return names
}

// foldName makes max_dimension, max-dimension and maxDimension the same.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
