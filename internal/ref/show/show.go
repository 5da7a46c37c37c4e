// Package show lays out expansions and makes decoded content safe to put in one.
//
// Headings start in the first column, and everything under them is indented.
// Content that passed through [Escape] has no line break of its own, so it can
// never reach the first column.
package show

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Indent starts every line under a heading.
const Indent = "  "

// NotesHeading is the line above an expansion's notes.
const NotesHeading = "Notes"

// A Report is an expansion in the making. Its zero value is empty.
type Report struct {
	lines []string
	notes []string
}

// Headf adds a line that starts in the first column.
func (r *Report) Headf(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

// Line adds an indented line.
func (r *Report) Line(text string) { r.lines = append(r.lines, Indent+text) }

// Rowf adds an indented line of two columns.
func (r *Report) Rowf(label, format string, args ...any) {
	r.Line(fmt.Sprintf("%-8s  %s", label, fmt.Sprintf(format, args...)))
}

// Notef adds a note, unless the report already has it.
func (r *Report) Notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// String returns the lines and then the notes, without a final line break.
func (r *Report) String() string {
	text := strings.Join(r.lines, "\n")
	if len(r.notes) == 0 {
		return text
	}
	const bullet = "\n" + Indent + "- "
	return text + "\n" + NotesHeading + bullet + strings.Join(r.notes, bullet)
}

// Number writes a count, which is not negative, with commas: 65,536.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count writes a number of things whose plural ends in s.
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return Number(n) + " " + thing + "s"
}

// List joins items as a sentence does: "a, b and c".
func List(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Cut splits text after at most limit characters.
func Cut(text string, limit int) (head, rest string) {
	end := 0
	for ; limit > 0 && end < len(text); limit-- {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return text[:end], text[end:]
}
