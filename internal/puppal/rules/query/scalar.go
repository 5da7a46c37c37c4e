package query

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"satchel/internal/puppal/rules"
	"satchel/internal/tool"
)

// text returns a string, or a number or a truth value as it is written.
func (v value) text() string {
	if v.isObject() || v.isList() {
		v.want("a single value")
	}
	if !v.given() {
		return ""
	}
	return strings.TrimSpace(tool.Text(v.raw))
}

// number returns a number from 0 to most, or nil if none is given.
func (v value) number(most float64) *float64 {
	if !v.given() {
		return nil
	}
	text, percent := v.text(), false
	if most == 1 {
		text, percent = strings.CutSuffix(strings.Replace(text, ",", ".", 1), "%")
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if percent {
		n /= 100
	}
	if err != nil || !(n >= 0 && n <= most) {
		v.want(fmt.Sprintf("a number from 0 to %g", most))
		return nil
	}
	return &n
}

// share returns a number from 0 to 1, which may be a percentage or have a decimal comma.
func (v value) share() *float64 { return v.number(1) }

func (v value) whole(most int) (n int, given bool) {
	number := v.number(float64(most))
	if number == nil {
		return 0, false
	}
	if n = int(*number); float64(n) != *number {
		v.want("a whole number")
	}
	return n, true
}

func (v value) truth(otherwise bool) bool {
	switch strings.ToLower(v.text()) {
	case "":
	case "true", "yes", "1":
		return true
	case "false", "no", "0":
		return false
	default:
		v.want("true or false")
	}
	return otherwise
}

// label returns one of the allowed labels. One is required unless there is a default.
func label[T ~string](v value, allowed []T, otherwise T) T {
	if !v.given() && otherwise != "" {
		return otherwise
	}
	name, err := rules.ParseLabel(v.path, T(v.text()), allowed)
	if wrong, ok := errors.AsType[*rules.LabelError](err); ok {
		v.want(wrong.Allowed)
	}
	return name
}

// words is list, with each string split at its commas.
func (v value) words() (words []value) {
	for _, item := range v.list() {
		if !item.given() || item.raw[0] != '"' {
			words = append(words, item)
			continue
		}
		for word := range strings.SplitSeq(item.text(), ",") {
			if words = append(words, item.saying(word)); len(words) > MaxWords {
				break
			}
		}
	}
	if len(words) > MaxWords {
		v.refuse(fmt.Sprintf("has more than the limit of %d items", MaxWords), "list each one once")
		return nil
	}
	return words
}

// saying returns a value in the same place with other text.
func (v value) saying(text string) value {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return v.child(v.path, quoted)
}
