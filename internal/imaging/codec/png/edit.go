package png

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
)

// editBlocks also looks behind IEND, as exiftool does. It leaves out a block
// that is too damaged to decode, since nobody can vouch for what it says.
func editBlocks(file []byte, edit func(meta.Kind, []byte)) ([]byte, error) {
	if !match(file) {
		return nil, errors.New("the PNG signature is missing")
	}
	var limit allowance
	out := append(make([]byte, 0, len(file)), signature...)
	for _, c := range chunks(file) {
		data, err := editChunk(c, &limit, edit)
		if _, tooLarge := errors.AsType[*codec.UnsupportedError](err); tooLarge {
			return nil, err
		}
		switch {
		case err != nil:
		case data == nil:
			out = append(out, c...)
		default:
			out = appendChunk(out, c.kind(), data)
		}
	}
	return out, nil
}

var errErased = errors.New("nothing of the chunk is left")

// editChunk returns a chunk's new data, or nil if it stays as it is.
func editChunk(c chunk, limit *allowance, edit func(meta.Kind, []byte)) ([]byte, error) {
	switch c.kind() {
	case "eXIf", "exIf":
		data := slices.Clone(c.data())
		edit(meta.EXIF, exifIn(data))
		if !bytes.Equal(data, c.data()) {
			return data, nil
		}
	case "tEXt", "zTXt", "iTXt":
		t, err := parseText(c)
		if err == nil && t.holdsPosition() {
			data := slices.Clone(c.data())
			if edit(meta.Position, data); !bytes.Equal(data, c.data()) {
				return nil, errErased
			}
		}
		if err != nil || !t.holdsBlock() {
			return nil, err
		}
		content, err := t.content(limit)
		if err != nil {
			return nil, err
		}
		original := slices.Clone(content)
		edit(t.block(content))
		if !bytes.Equal(content, original) {
			return t.withContent(content), nil
		}
	}
	return nil, nil
}

// holdsPosition reports whether the text is one GPS tag. ImageMagick repeats each
// of them so, under keywords such as "exif:GPSLatitude".
func (t text) holdsPosition() bool {
	keyword := strings.ToLower(t.keyword)
	return strings.Contains(keyword, "gps") || strings.Contains(keyword, "latitude") || strings.Contains(keyword, "longitude")
}
