package b64

import (
	"encoding/json"
	"iter"
	"strings"

	"satchel/internal/ref/show"
)

// isJSON reports whether text is a JSON object or array.
func isJSON(text string) bool {
	text = strings.TrimLeft(text, jsonSpace)
	return text != "" && (text[0] == '{' || text[0] == '[') && json.Valid([]byte(text))
}

const jsonSpace = " \t\r\n"

// describeJSON returns "JSON object, 2 keys" or "JSON array, 3 items".
func describeJSON(text string) string {
	entries := 0
	for depth, line := range jsonLines(text) {
		if depth == 1 && line[0] != '}' && line[0] != ']' {
			entries++
		}
	}
	if strings.TrimLeft(text, jsonSpace)[0] == '{' {
		return "JSON object, " + show.Count(entries, "key")
	}
	return "JSON array, " + show.Count(entries, "item")
}

// jsonLines yields the depth and text of each line of valid JSON, pretty-printed.
// Only white space changes, so numbers and repeated keys stay as written.
//
// json.Indent gives the same lines, but builds them all with their indentation:
// gigabytes, for one megabyte of deeply nested arrays.
func jsonLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var line []byte
		depth := 0
		flush := func() bool {
			done := string(line)
			line = line[:0]
			return yield(depth, done)
		}
		for rest := strings.TrimLeft(text, jsonSpace); rest != ""; {
			token := rest[:jsonTokenLength(rest)]
			rest = strings.TrimLeft(rest[len(token):], jsonSpace)
			opens, closes := token == "{" || token == "[", token == "}" || token == "]"
			if opens && (rest[0] == '}' || rest[0] == ']') {
				token, rest, opens = token+rest[:1], strings.TrimLeft(rest[1:], jsonSpace), false
			}
			if closes {
				if !flush() {
					return
				}
				depth--
			}
			if line = append(line, token...); token == ":" {
				line = append(line, ' ')
			}
			if (opens || token == ",") && !flush() {
				return
			}
			if opens {
				depth++
			}
		}
		flush()
	}
}

// jsonTokenLength measures a string whole, and anything else a byte at a time.
func jsonTokenLength(text string) int {
	if text[0] != '"' {
		return 1
	}
	i := 1
	for ; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}
