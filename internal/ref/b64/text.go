package b64

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"satchel/internal/ref/show"
)

// A text is bytes that read as characters.
type text struct {
	string
	// note says how they were read, if that was not as plain UTF-8.
	note string
	// unfinished counts the bytes at the end that are only part of a character.
	unfinished int
}

// readText reads data by its byte order mark, else its declared charset, else as
// UTF-8 or UTF-16. It fails if the result is not something a person would write.
func readText(data []byte, charset string) (text, bool) {
	var t text
	switch label := strings.ToLower(strings.TrimSpace(charset)); {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		t = readUTF8(data[3:], "the text starts with a UTF-8 byte order mark")
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		t = readUTF16(data[2:], binary.LittleEndian, "the text is UTF-16LE, with a byte order mark")
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		t = readUTF16(data[2:], binary.BigEndian, "the text is UTF-16BE, with a byte order mark")
	case label == "utf-16" || label == "utf-16le":
		t = readUTF16(data, binary.LittleEndian, "")
	case label == "utf-16be":
		t = readUTF16(data, binary.BigEndian, "")
	case slices.Contains(windows1252Labels[:], label):
		t = readWindows1252(data)
	case label != "" && label != "utf-8" && label != "utf8":
		t = readUTF8(data, fmt.Sprintf("the charset %s is not supported, so the bytes were read as UTF-8", show.Culprit(charset)))
	default:
		if t, ok := guessUTF16(data); ok {
			return t, true
		}
		t = readUTF8(data, "")
	}
	return t, isReadable(t.string)
}

// isReadable allows no NUL, and one control character or up to 5% of them.
func isReadable(s string) bool {
	if !utf8.ValidString(s) || strings.Contains(s, "\x00") {
		return false
	}
	controls := countControls(s)
	return controls <= 1 || controls*20 <= utf8.RuneCountInString(s)
}

func countControls(s string) int {
	n := 0
	for _, r := range s {
		if unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r' {
			n++
		}
	}
	return n
}

// readUTF8 forgives a last character that was cut, after enough text to be sure.
func readUTF8(data []byte, note string) text {
	const enough = 8
	for n := 1; n < utf8.UTFMax && len(data)-n >= enough; n++ {
		if head, tail := data[:len(data)-n], data[len(data)-n:]; !utf8.FullRune(tail) {
			return text{string(head), note, n}
		}
	}
	return text{string(data), note, 0}
}

func readUTF16(data []byte, order binary.ByteOrder, note string) text {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	unfinished := len(data) % 2
	if last := len(units) - 1; last >= 0 && units[last]&0xfc00 == 0xd800 {
		units, unfinished = units[:last], unfinished+2
	}
	runes := utf16.Decode(units)
	if !slices.Equal(utf16.Encode(runes), units) {
		return text{string: "\xff"} // a lone surrogate: not readable
	}
	return text{string(runes), note, unfinished}
}

// guessUTF16 recognises UTF-16 without a byte order mark by the zero byte in
// each ASCII character, which most of the characters must be.
func guessUTF16(data []byte) (text, bool) {
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	var t text
	switch most := max(len(data)/4+1, 2); {
	case zeros[1] >= most:
		t = readUTF16(data, binary.LittleEndian, "the text is UTF-16LE without a byte order mark, as PowerShell's -EncodedCommand takes it")
	case zeros[0] >= most:
		t = readUTF16(data, binary.BigEndian, "the text is UTF-16BE without a byte order mark")
	default:
		return t, false
	}
	// Small 16-bit numbers have the zeros too, but are seldom all ASCII.
	ascii := 0
	for _, r := range t.string {
		if r < utf8.RuneSelf {
			ascii++
		}
	}
	return t, 4*ascii > len(data) && countControls(t.string) == 0
}

// windows1252Labels all name windows-1252 in the WHATWG Encoding standard §4.2.
var windows1252Labels = [...]string{
	"ansi_x3.4-1968", "ascii", "cp1252", "cp819", "csisolatin1", "ibm819", "iso-8859-1", "iso-ir-100", "iso8859-1",
	"iso88591", "iso_8859-1", "iso_8859-1:1987", "l1", "latin1", "us-ascii", "windows-1252", "x-cp1252",
}

func readWindows1252(data []byte) text {
	from0x80 := []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ")
	runes := make([]rune, len(data))
	for i, b := range data {
		if runes[i] = rune(b); b >= 0x80 && b < 0xa0 {
			runes[i] = from0x80[b-0x80]
		}
	}
	t := text{string: string(runes)}
	if t.string != string(data) && utf8.Valid(data) {
		t.note = "the text was read in the declared charset, but its bytes look like UTF-8"
	}
	return t
}
