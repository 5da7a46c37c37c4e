// Package notify delivers a message to a person: through a chat, push or mail
// service, to a browser by Web Push, or through Hermes.
//
// Each sender has a time limit, and leaves retrying to its caller.
// A message's text stays text on every service, and is cut where it would not
// fit. No error holds a token or a password.
package notify

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// timeLimit is for one delivery over the network.
const timeLimit = 30 * time.Second

// The most bytes in a title, which is then cut, and in a link, which is then left out.
const (
	maxTitle = 200
	maxLink  = 500
)

// A Message is what a person is told. Title and Body are plain text, which anyone may have written.
type Message struct {
	Title, Body string
	Link        string // the page to open, if any
	Urgent      bool   // it should be heard at once
	Tag         string // in a browser, it replaces an earlier message with the same tag
	Photo       []byte // a JPEG, which only Hermes attaches
}

// tidy returns m with valid text, no control characters but the body's line
// feeds, and a title of one short line.
func (m Message) tidy() Message {
	m.Title = cut(oneLine(m.Title), maxTitle)
	m.Body = strings.TrimSpace(printable(m.Body))
	if m.Link = strings.ReplaceAll(oneLine(m.Link), " ", "%20"); len(m.Link) > maxLink {
		m.Link = ""
	}
	return m
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\u2028', r == '\u2029':
			return '\n'
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// cut returns text in at most size bytes, ending in an ellipsis if that lost any.
func cut(text string, size int) string {
	const ellipsis = "…"
	if len(text) <= size {
		return text
	}
	end := size - len(ellipsis)
	if end < 0 {
		return ""
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}

// fit returns what render makes of text, or of its longest start for which that takes at most size bytes.
func fit(text string, size int, render func(string) string) string {
	if whole := render(text); len(whole) <= size {
		return whole
	}
	fits, over := 0, min(len(text), size+1)
	for over-fits > 1 {
		if middle := (fits + over) / 2; len(render(cut(text, middle))) <= size {
			fits = middle
		} else {
			over = middle
		}
	}
	return render(cut(text, fits))
}

// lines joins the parts that are not empty.
func lines(parts ...string) string {
	var text strings.Builder
	for _, part := range parts {
		if part != "" && text.Len() > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(part)
	}
	return text.String()
}
