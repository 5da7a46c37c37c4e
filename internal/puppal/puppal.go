// Package puppal holds the records of a pet-care service: a photo is a check-in,
// and sharing is care.
//
// Package rules judges them, store keeps them, and skills does everything that
// changes them. The JSON keys here are both the stored format and the API's, so
// they may be added to but never renamed.
package puppal

import (
	"errors"

	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

// An ErrorKind says what sort of refusal an [Error] is.
type ErrorKind int

// The kinds.
const (
	Invalid      ErrorKind = iota + 1 // the input is wrong
	NotFound                          // or it belongs to someone else
	Conflict                          // the state of things does not allow it
	Unconfirmed                       // it would be done if the person confirmed it
	Unauthorized                      // the credentials are wrong
	Forbidden
	Ended // the care is over
	TooLarge
	TooMany // try again later
	Full    // there is no room to store it
)

// An Error is a refusal that the person who asked can act on. Any other error is
// internal, and is for the log.
type Error struct {
	Kind  ErrorKind
	Field string    // the JSON key at fault, such as "feeding[0].time", if there is one
	Text  lang.Text // the cause and the fix
}

// Refuse returns an error. With arguments, en and zh are format strings.
func (k ErrorKind) Refuse(field, en, zh string, args ...any) *Error {
	return &Error{k, field, lang.T(en, zh, args...)}
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Text.EN
	}
	return e.Field + ": " + e.Text.EN
}

// KindOf returns the kind of the [Error] in err, or 0 if there is none.
func KindOf(err error) ErrorKind {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Kind
	}
	return 0
}

// Explain returns what to tell a person about an error. An internal one is not described.
func Explain(l lang.Language, err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Text.In(l)
	}
	return l.Pick("Something went wrong inside PupPal. Try again; if it goes on, its log says why.", "PupPal 内部出错了。请重试；如果仍然出错，请查看它的日志。")
}

// Status returns the HTTP status that reports an error of this kind.
func (k ErrorKind) Status() int {
	return [...]int{
		0: 500, Invalid: 400, NotFound: 404, Conflict: 409, Unconfirmed: 409, Unauthorized: 401,
		Forbidden: 403, Ended: 410, TooLarge: 413, TooMany: 429, Full: 507,
	}[k]
}

// BadLabel turns a [*rules.LabelError] into a refusal, and leaves any other error alone.
func BadLabel(err error) error {
	if label, ok := errors.AsType[*rules.LabelError](err); ok {
		return Invalid.Refuse(label.Field, "%.40q is not allowed here. Use %s.", "这里不能填 %.40q。可用的值：%s。", label.Value, label.Allowed)
	}
	return err
}

// An Author says who wrote some prose.
type Author string

// The authors.
const (
	ByModel    Author = "model"
	ByTemplate Author = "template"
)
