package tool

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

// A coercion turns what a caller sent into one argument's Go value. It takes
// every spelling that has one meaning, since models send "800" for 800 and the
// shell sends nothing but strings.
type coercion struct {
	Param
	dir   string
	notes []string
}

func (c *coercion) assign(field reflect.Value, value json.RawMessage) error {
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	text := Text(value)
	if custom, ok := reflect.TypeAssert[encoding.TextUnmarshaler](field.Addr()); ok {
		if err := custom.UnmarshalText([]byte(strings.TrimSpace(text))); err != nil {
			return c.refuse(text, err.Error())
		}
		return nil
	}
	switch field.Kind() {
	case reflect.Slice:
		return c.assignList(field, text)
	case reflect.Bool:
		return c.assignBool(field, text)
	case reflect.Int, reflect.Float64:
		return c.assignNumber(field, text)
	default:
		if value[0] == '{' || value[0] == '[' {
			return c.refuse(text, "it must be one string")
		}
		return c.assignString(field, text)
	}
}

// assignList takes an array, an array written inside a string, numbers
// separated by commas or spaces, or one string.
func (c *coercion) assignList(field reflect.Value, text string) error {
	var items []json.RawMessage
	if json.Unmarshal([]byte(text), &items) != nil {
		words := []string{text}
		if c.Item != String {
			words = strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;()[]", r) })
		}
		for _, word := range words {
			item, _ := marshal(word)
			items = append(items, item)
		}
	}
	field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
	for i, item := range items {
		if isBlank(item) {
			return c.refuse(text, fmt.Sprintf("item %d is empty", i+1))
		}
		if err := c.assign(field.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

func (c *coercion) assignBool(field reflect.Value, text string) error {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		field.SetBool(true)
	case "false", "no", "off", "0":
		field.SetBool(false)
	default:
		return c.refuse(text, "it must be true or false")
	}
	return nil
}

func (c *coercion) assignNumber(field reflect.Value, text string) error {
	digits := strings.ToLower(strings.TrimSpace(text))
	for _, unit := range c.Units {
		digits = strings.TrimSpace(strings.TrimSuffix(digits, unit))
	}
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return c.refuse(text, "it must be a number")
	}
	if field.Kind() == reflect.Int && number != math.Trunc(number) {
		return c.refuse(text, "it must be a whole number")
	}
	if number, err = c.inRange(number, text); err != nil {
		return err
	}
	switch {
	case field.Kind() == reflect.Float64:
		field.SetFloat(number)
	case math.Abs(number) > math.MaxInt32:
		return c.refuse(text, fmt.Sprintf("it is beyond the limit of %d", math.MaxInt32))
	default:
		field.SetInt(int64(number))
	}
	return nil
}

func (c *coercion) inRange(number float64, text string) (float64, error) {
	bound, side := number, ""
	if c.Min != nil && number < *c.Min {
		bound, side = *c.Min, "at least"
	}
	if c.Max != nil && number > *c.Max {
		bound, side = *c.Max, "at most"
	}
	switch {
	case side == "":
	case c.Clamp:
		c.notes = append(c.notes, fmt.Sprintf("%s %g is out of range; used %g", c.Name, number, bound))
	default:
		return 0, c.refuse(text, fmt.Sprintf("it must be %s %g", side, bound))
	}
	return bound, nil
}

func (c *coercion) assignString(field reflect.Value, text string) error {
	if c.IsPath {
		path, err := absolute(text, c.dir)
		if _, missing := os.Lstat(path); missing != nil { // and so any outer spaces are strays
			path, err = absolute(strings.TrimSpace(text), c.dir)
		}
		if err != nil {
			return c.refuse(text, err.Error())
		}
		field.SetString(path)
		return nil
	}
	if len(c.Enum) == 0 {
		field.SetString(text)
		return nil
	}
	for _, allowed := range c.Enum {
		if strings.EqualFold(allowed, strings.TrimSpace(text)) {
			field.SetString(allowed)
			return nil
		}
	}
	return c.refuse(text, "it is not one of the choices")
}

func (c *coercion) refuse(text, reason string) error {
	return Problemf("%s cannot be %s: %s", c.Name, excerpt(text), reason).Fixf("correct %s: %s", c.Name, c.Hint())
}

// absolute anchors path at dir or, after ~, at the home folder. It does not
// clean the path, because link/.. and a trailing slash mean something.
func absolute(path, dir string) (string, error) {
	var err error
	switch {
	case filepath.IsAbs(path):
		return path, nil
	case path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/"):
		dir, err = os.UserHomeDir()
		return dir + path[1:], err
	case filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0]):
		return filepath.Abs(path) // Windows: rooted, yet not absolute
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	separator := string(filepath.Separator)
	return strings.TrimSuffix(dir, separator) + separator + path, nil
}
