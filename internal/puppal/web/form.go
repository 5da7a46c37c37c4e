package web

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
)

// A form is the values to show in a page's fields, and why they were refused, if they were.
type form struct {
	url.Values
	refusal *puppal.Error
	l       lang.Language
}

// filled returns a form from pairs of names and values.
func filled(pairs ...string) form {
	f := form{Values: url.Values{}}
	for pair := range slices.Chunk(pairs, 2) {
		f.Add(pair[0], pair[1])
	}
	return f
}

// typed returns the form that was posted.
func (v *visit) typed() form { return form{Values: v.r.PostForm, l: v.l} }

// again shows a refused form with what was typed. It returns an internal error as it is.
func (v *visit) again(err error, show func(form) error) error {
	f := v.typed()
	if !errors.As(err, &f.refusal) {
		return err
	}
	return show(f)
}

// Problem returns the refusal, unless a field shows it.
func (f form) Problem() string {
	if f.refusal == nil || f.Has(f.refusal.Field) {
		return ""
	}
	return f.refusal.Text.In(f.l)
}

// Refused reports whether the form came back with a refusal.
func (f form) Refused() bool { return f.refusal != nil }

// Ticked reports whether a value is among a field's.
func (f form) Ticked(name, value string) bool { return slices.Contains(f.Values[name], value) }

// A field is one input, for the template of that name.
type field struct {
	ID, Name, Label, Value, Error string
	// With holds the template's options. A field of type password, or one that is
	// secret, is never sent back: the page's script keeps what was typed.
	With map[string]string
}

// Field returns an input. Its options are pairs of a name and a value.
func (f form) Field(name, label string, options ...string) field {
	in := field{ID: "f-" + strings.NewReplacer("[", "-", "]", "", ".", "-").Replace(name), Name: name, Label: label, With: map[string]string{}}
	for pair := range slices.Chunk(options, 2) {
		in.With[pair[0]] = pair[1]
	}
	if in.With["type"] == "password" {
		in.With["secret"] = "yes"
	}
	if in.With["secret"] == "" {
		in.Value = f.Get(name)
	}
	if f.refusal != nil && f.refusal.Field == name {
		in.Error = f.refusal.Text.In(f.l)
	}
	return in
}

// at returns a refusal as one about another field.
func at(name string, err error) error {
	if refusal, ok := errors.AsType[*puppal.Error](err); ok {
		return &puppal.Error{Kind: refusal.Kind, Field: name, Text: refusal.Text}
	}
	return err
}
