package b64

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"iter"
	"strings"
	"time"
	"unicode/utf8"

	"satchel/internal/ref/show"
)

const (
	maxCharacters = 3000
	maxLines      = 60
	maxDumped     = 128
)

// A content is decoded bytes, told apart as text or binary.
type content struct {
	data   []byte
	isText bool
	text   text
	// format names binary data, if its first bytes tell.
	format string
}

func classify(data []byte, charset string) content {
	c := content{data: data, format: identify(data)}
	c.text, c.isText = readText(data, charset)
	if c.isText && c.format != "" {
		// Several signatures are ordinary letters, such as MZ and BZh, so clean text
		// wins. A PDF, though, can be text throughout.
		start := data[:min(len(data), 16)]
		c.isText = countControls(string(start)) == 0 && !strings.HasPrefix(c.format, "PDF document,")
	}
	if c.isText {
		c.format = ""
	}
	return c
}

// isRecognised reports whether data is too orderly to be the chance result of
// decoding something that was never encoded.
func isRecognised(data []byte) bool {
	c := classify(data, "")
	if c.isText {
		return countControls(c.text.string) == 0 && c.text.unfinished == 0
	}
	in, compressed := inflate(data, 1)
	return compressed && in.err == nil || c.format != "" && len(data) >= 16
}

func (c content) summary() string {
	switch {
	case len(c.data) == 0:
		return "empty"
	case !c.isText:
		return cmp.Or(c.format, "binary data")
	case isJSON(c.text.string):
		return describeJSON(c.text.string)
	default:
		lines := strings.Count(strings.TrimSuffix(c.text.string, "\n"), "\n") + 1
		return fmt.Sprintf("text, %s, %s", show.Count(utf8.RuneCountInString(c.text.string), "character"), show.Count(lines, "line"))
	}
}

// addTo describes c under a label such as "Content", and shows it.
func (c content) addTo(r *show.Report, label string, now time.Time) {
	if !c.isText {
		if cert, ok := parseCertificate(c.data); ok {
			r.Headf("%s: X.509 certificate (DER)", label)
			addCertificates(r, []certificate{cert}, now)
		} else {
			r.Headf("%s: %s", label, c.summary())
		}
		addDump(r, c.data)
		return
	}
	r.Headf("%s: %s", label, c.summary())
	c.text.addNotes(r)
	switch s := c.text.string; {
	case s == "":
	case isJSON(s):
		r.Headf("JSON")
		addLines(r, jsonLines(s), "", r.JSON)
	default:
		addCertificates(r, pemCertificates(s), now)
		addText(r, s)
	}
}

// addText shows text, behind a margin if a line of it could be taken for a note.
func addText(r *show.Report, s string) {
	heading, margin := "Text", ""
	for line := range strings.Lines(s) {
		line = strings.TrimSpace(line)
		if _, isHeading := cutPrefixFold(line, show.NotesHeading); isHeading || strings.HasPrefix(line, "- ") {
			heading, margin = "Text (each line after the |)", "| "
			break
		}
	}
	r.Headf("%s", heading)
	addLines(r, textLines(r, s), margin, r.Text)
}

func (t text) addNotes(r *show.Report) {
	if t.note != "" {
		r.Notef("%s", t.note)
	}
	if t.unfinished > 0 {
		r.Notef("the text ends in the middle of a character, of which %s went unshown; it was probably cut short", show.Count(t.unfinished, "byte"))
	}
}

// textLines yields the lines of s, and notes how they end, which they cannot show.
func textLines(r *show.Report, s string) iter.Seq2[int, string] {
	separator := "\n"
	if n := strings.Count(s, "\r\n"); n > 0 && n == strings.Count(s, "\n") {
		separator = "\r\n"
		r.Notef("the lines end in CRLF")
	}
	s, terminated := strings.CutSuffix(s, separator)
	if terminated && !strings.Contains(s, "\n") {
		r.Notef("the text ends with a line break, as echo without -n leaves; in a secret it counts")
	}
	return func(yield func(int, string) bool) {
		for line := range strings.SplitSeq(s, separator) {
			if !yield(0, line) {
				return
			}
		}
	}
}

// addLines hands lines to add, each at its depth, up to the limits, and counts the rest.
func addLines(r *show.Report, lines iter.Seq2[int, string], margin string, add func([]string)) {
	room := maxCharacters
	var shown []string
	var moreLines, moreCharacters int
	for depth, line := range lines {
		if len(shown) == maxLines || room <= 0 {
			moreLines++
			moreCharacters += utf8.RuneCountInString(line)
			continue
		}
		head, rest := show.Cut(line, room)
		shown = append(shown, margin+strings.Repeat(show.Indent, depth)+head)
		room -= utf8.RuneCountInString(head)
		moreCharacters += utf8.RuneCountInString(rest)
	}
	add(shown)
	if moreLines > 0 {
		r.Headf("Not shown: %s, %s", show.Count(moreLines, "more line"), show.Count(moreCharacters, "more character"))
	} else if moreCharacters > 0 {
		r.Headf("Not shown: %s", show.Count(moreCharacters, "more character"))
	}
}

func addDump(r *show.Report, data []byte) {
	if len(data) > maxDumped {
		r.Headf("Hex dump (first %d of %s)", maxDumped, show.Count(len(data), "byte"))
	} else {
		r.Headf("Hex dump")
	}
	for line := range strings.Lines(hex.Dump(data[:min(len(data), maxDumped)])) {
		r.Line(show.Mask(strings.TrimSuffix(line, "\n")))
	}
}
