// Package lang holds text in PupPal's two languages.
//
// Both wordings are written side by side where they are used, so neither can be
// missing or left behind by a change to the other.
package lang

import (
	"fmt"
	"strings"
)

// A Language is English or Chinese. The zero value reads as English.
type Language string

// The languages, by their BCP 47 tags.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Parse reads a tag such as "zh-CN" or "en_GB", or a language's name.
func Parse(text string) (Language, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if end := strings.IndexAny(text, "-_"); end >= 0 {
		text = text[:end]
	}
	switch text {
	case "en", "english":
		return English, true
	case "zh", "chinese", "中文":
		return Chinese, true
	}
	return "", false
}

// Pick returns the wording for l.
func (l Language) Pick(en, zh string) string {
	if l == Chinese {
		return zh
	}
	return en
}

// Format is [Language.Pick] for format strings. An argument may be a [Text].
func (l Language) Format(en, zh string, args ...any) string {
	resolved := make([]any, len(args))
	for i, arg := range args {
		if text, ok := arg.(Text); ok {
			arg = text.In(l)
		}
		resolved[i] = arg
	}
	return fmt.Sprintf(l.Pick(en, zh), resolved...)
}

// List joins the items of a list.
func (l Language) List(items []string) string { return strings.Join(items, l.Pick(", ", "、")) }

// Sentences joins those that are not empty into a paragraph.
func (l Language) Sentences(sentences ...string) string {
	var paragraph strings.Builder
	for _, sentence := range sentences {
		if sentence != "" && paragraph.Len() > 0 {
			paragraph.WriteString(l.Pick(" ", ""))
		}
		paragraph.WriteString(sentence)
	}
	return paragraph.String()
}

// A Text is one thing said in both languages, for a reader who is not known yet.
type Text struct {
	EN string `json:"en"`
	ZH string `json:"zh"`
}

// T returns a text. With arguments, en and zh are format strings.
func T(en, zh string, args ...any) Text {
	if len(args) == 0 {
		return Text{en, zh}
	}
	return Text{English.Format(en, zh, args...), Chinese.Format(en, zh, args...)}
}

// In returns the wording for a language.
func (t Text) In(l Language) string { return l.Pick(t.EN, t.ZH) }
