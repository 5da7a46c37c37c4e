package png

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zlib"

	"satchel/internal/imaging/codec"
)

const (
	xmpKeyword = "XML:com.adobe.xmp"
	// rawKeyword starts the keywords under which ImageMagick, GIMP and Exiv2
	// store a block in hexadecimal.
	rawKeyword = "Raw profile type "
)

// All of a file's metadata may inflate to maxInflated bytes. A chunk counts as
// at least minInflated, which limits their number too.
const (
	maxInflated = 32 << 20
	minInflated = 32 << 10
)

// An allowance counts the metadata that was inflated for one file.
type allowance struct{ spent int }

func (a *allowance) inflate(data []byte) ([]byte, error) {
	var out bytes.Buffer
	if a.spent < maxInflated {
		stream, err := zlib.NewReader(bytes.NewReader(data))
		if err == nil {
			_, err = out.ReadFrom(io.LimitReader(stream, int64(maxInflated-a.spent)))
		}
		if a.spent += max(out.Len(), minInflated); a.spent < maxInflated {
			return out.Bytes(), err
		}
	}
	return nil, &codec.UnsupportedError{Feature: fmt.Sprintf("PNG metadata that inflates to %d MiB or more", maxInflated>>20)}
}

// deflated returns data as a zlib stream.
func deflated(data []byte) []byte {
	var out bytes.Buffer
	stream := zlib.NewWriter(&out)
	_, _ = stream.Write(data) // a Buffer takes everything
	_ = stream.Close()
	return out.Bytes()
}

// A text is a tEXt, zTXt or iTXt chunk (§11.3.3), or an iCCP chunk, which is
// laid out like zTXt.
type text struct {
	keyword    string
	head, body []byte // the chunk's data, split where the text starts
	compressed bool
}

func parseText(c chunk) (text, error) {
	data := c.data()
	keyword, body, ok := bytes.Cut(data, []byte{0})
	compressed := false
	switch kind := c.kind(); {
	case kind == "tEXt":
	case len(body) < 2:
		ok = false
	case kind == "iTXt":
		compressed = body[0] != 0
		_, body, _ = bytes.Cut(body[2:], []byte{0}) // the language
		_, body, ok = bytes.Cut(body, []byte{0})    // the translated keyword
	default:
		compressed, body = true, body[1:]
	}
	if !ok || len(keyword) > 79 {
		return text{}, errors.New("malformed text chunk")
	}
	return text{keyword: string(keyword), head: data[:len(data)-len(body)], body: body, compressed: compressed}, nil
}

// rawType returns the lower-case type of a raw profile, or "" for other text.
func (t text) rawType() string {
	if name, ok := strings.CutPrefix(t.keyword, rawKeyword); ok {
		return strings.ToLower(name)
	}
	return ""
}

// content returns a copy of what the chunk holds, free of compression and of a
// raw profile's hexadecimal.
func (t text) content(limit *allowance) (content []byte, err error) {
	if !t.compressed {
		content = slices.Clone(t.body)
	} else if content, err = limit.inflate(t.body); err != nil {
		return nil, err
	}
	if t.rawType() != "" {
		return parseRawProfile(content)
	}
	return content, nil
}

// withContent returns the chunk's data with other content.
func (t text) withContent(content []byte) []byte {
	if name := t.rawType(); name != "" {
		content = formatRawProfile(name, content)
	}
	if t.compressed {
		content = deflated(content)
	}
	return slices.Concat(t.head, content)
}

// parseRawProfile decodes, in place, a line with a name, a line with a length
// and lines of hexadecimal. Real files get the length wrong or end in rubbish,
// so the length serves only to tell where rubbish may start.
func parseRawProfile(profile []byte) ([]byte, error) {
	_, rest, _ := bytes.Cut(bytes.TrimPrefix(profile, []byte("\n")), []byte("\n"))
	line, rest, _ := bytes.Cut(rest, []byte("\n"))
	stated, _ := strconv.Atoi(string(bytes.TrimSpace(line)))
	digits := slices.DeleteFunc(rest, func(c byte) bool { return c <= ' ' })
	switch n, err := hex.Decode(digits, digits); {
	case err == nil && n > 0:
		return digits[:n], nil
	case stated > 0 && stated <= n:
		return digits[:stated], nil
	default:
		return nil, errors.New("malformed raw profile")
	}
}

func formatRawProfile(name string, content []byte) []byte {
	profile := fmt.Appendf(nil, "\n%s\n%8d\n", name, len(content))
	for line := range slices.Chunk(content, 36) {
		profile = append(hex.AppendEncode(profile, line), '\n')
	}
	return profile
}
