package frontend

import (
	"bytes"
	"slices"
)

// InlineMetadata returns the TOML of a script's "# /// script" block (PEP 723).
// A block that is never closed does not count.
func InlineMetadata(script []byte) (metadata []byte, found bool) {
	var block []byte
	open := false
	for line := range bytes.Lines(bytes.TrimPrefix(script, []byte("\ufeff"))) {
		line = bytes.TrimRight(line, "\r\n")
		content, isComment := bytes.CutPrefix(line, []byte("# "))
		switch {
		case !open:
			open = string(line) == "# /// script"
		case string(line) == "#":
			block = append(block, '\n')
		case isComment:
			// The last closing line among the comments ends the block.
			if string(content) == "///" {
				metadata, found = slices.Clip(block), true
			}
			block = append(append(block, content...), '\n')
		default:
			return metadata, found
		}
	}
	return metadata, found
}
