package loose

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"satchel/internal/puppal"
)

// An Unmarshaler reads itself from a value that was given, even a null one.
type Unmarshaler interface {
	UnmarshalLoose(Value) error
}

// As holds a value of any shape, whose usual one is that of T.
type As[T any] struct{ Value }

// UnmarshalLoose keeps the value.
func (a *As[T]) UnmarshalLoose(v Value) error {
	a.Value = v
	return nil
}

// Shapes returns a value of each type that describes it.
func (As[T]) Shapes() []any { return []any{*new(T), nil} }

// A Member is a field of a struct that [Decode] fills. Its tags are:
//
//	key:"dog_id,pet_id"  its name, then any others that are taken
//	is:"required"
//	default:"20"
//	min:"1" max:"100"    the range of a whole number
type Member struct {
	reflect.StructField
	Names []string
}

// Members returns those of a struct type, and of the structs embedded in it.
func Members(t reflect.Type) (members []Member) {
	for _, field := range reflect.VisibleFields(t) {
		if names := field.Tag.Get("key"); names != "" {
			members = append(members, Member{field, strings.Split(names, ",")})
		}
	}
	return members
}

// Required reports whether the member must be given.
func (m Member) Required() bool { return m.Tag.Get("is") == "required" }

// Decode fills a struct from an object, and returns the paths of the keys that it has no place for.
// Keys match in any case, with or without their underscores. A null or blank value is one
// left out, except to an [Unmarshaler].
func Decode(object Value, into any) (ignored []string, err error) {
	var d decoder
	err = d.object(object, reflect.ValueOf(into).Elem())
	return d.ignored, err
}

type decoder struct{ ignored []string }

func (d *decoder) object(object Value, into reflect.Value) error {
	if object.Kind != Object {
		return object.want("an object, in braces", "一个对象")
	}
	members := Members(into.Type())
	for _, m := range members {
		v, err := object.member(m.Names)
		if err != nil {
			return err
		}
		field := into.FieldByIndex(m.Index)
		custom, isCustom := reflect.TypeAssert[Unmarshaler](field.Addr())
		if usual := m.Tag.Get("default"); v.Blank() && usual != "" {
			v.Kind, v.Text = Scalar, usual
		}
		switch {
		case isCustom && v.Given():
			err = custom.UnmarshalLoose(v)
		case !v.Blank():
			err = d.assign(v, field, m.Tag)
		case m.Required():
			err = Missing(v.Path)
		}
		if err != nil {
			return err
		}
	}
	for _, v := range object.Items {
		if !v.Blank() && !slices.ContainsFunc(members, func(m Member) bool { return v.is(m.Names...) }) {
			d.ignored = append(d.ignored, v.Path)
		}
	}
	return nil
}

// Missing returns the refusal for a field that is needed.
func Missing(field string) error {
	return puppal.Invalid.Refuse(field, "This is required. Add it to the request.", "缺少此项。请在请求中加上。")
}

// member returns the one that has any of some names. Two that differ are refused.
func (v Value) member(names []string) (Value, error) {
	found := Value{Path: v.pathTo(names[0])}
	for _, item := range v.Items {
		switch {
		case !item.is(names...):
		case found.Blank():
			found = item
		case !item.Blank() && (item.Words() != found.Words() || item.Kind == File):
			return found, puppal.Invalid.Refuse(found.Path, "It is given again, differently, as %s. Keep one of the two.", "此项与 %s 重复且不一致。请只保留一个。", item.Path)
		}
	}
	return found, nil
}

func (d *decoder) assign(v Value, field reflect.Value, tag reflect.StructTag) error {
	switch field.Kind() {
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return d.assign(v, field.Elem(), tag)
	case reflect.Struct:
		return d.object(v.unwrap(), field)
	case reflect.Slice:
		items := v.unwrap().split()
		field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
		for i, item := range items {
			if err := d.assign(item, field.Index(i), tag); err != nil {
				return err
			}
		}
		return nil
	}
	if v.Kind != Scalar {
		return v.want("a single value", "单个值")
	}
	return v.scalar(field, tag)
}

// split is [Value.list], with text split at its commas.
func (v Value) split() (items []Value) {
	if v.Kind != Scalar {
		return v.list()
	}
	for _, word := range strings.SplitN(v.Text, ",", MaxValues) {
		items = append(items, Value{Kind: Scalar, Path: v.Path, Text: word})
	}
	return slices.DeleteFunc(items, Value.Blank)
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false}

func (v Value) scalar(field reflect.Value, tag reflect.StructTag) error {
	text := strings.TrimSpace(v.Text)
	switch field.Kind() {
	case reflect.String:
		field.SetString(text)
	case reflect.Bool:
		truth, ok := truths[strings.ToLower(text)]
		if !ok {
			return v.want("true or false", " true 或 false")
		}
		field.SetBool(truth)
	case reflect.Int:
		least, _ := strconv.Atoi(tag.Get("min"))
		most, _ := strconv.Atoi(tag.Get("max"))
		n, err := v.whole(least, cmp.Or(most, 1e6))
		field.SetInt(int64(n))
		return err
	case reflect.Float64:
		n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		if err != nil || !(n >= 0 && n <= 1) {
			return v.want("a number from 0 to 1", " 0 到 1 之间的数")
		}
		field.SetFloat(n)
	default:
		panic(fmt.Sprintf("loose: a member cannot have type %v", field.Type()))
	}
	return nil
}

func (v Value) whole(least, most int) (int, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(v.Text), 64)
	if err != nil || !(n >= float64(least) && n <= float64(most)) || n != float64(int(n)) {
		return 0, v.want(fmt.Sprintf("a whole number from %d to %d", least, most), fmt.Sprintf(" %d 到 %d 之间的整数", least, most))
	}
	return int(n), nil
}
