package imaging

import (
	"encoding/hex"
	"errors"
	"image/color"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"
)

// A colour is a background that the caller named.
type colour color.NRGBA

var (
	white       = color.NRGBA{R: 255, G: 255, B: 255, A: 255}
	transparent = color.NRGBA{R: 255, G: 255, B: 255}
)

// UnmarshalText takes a CSS name, "transparent", #rgb, #rrggbb, #rrggbbaa,
// or three or four numbers from 0 to 255, as in [r,g,b] or rgb(r, g, b).
func (c *colour) UnmarshalText(text []byte) error {
	spelled := strings.ToLower(string(text))
	name := strings.ReplaceAll(spelled, " ", "")
	if named, ok := colornames.Map[name]; ok {
		*c = colour(named)
		return nil
	}
	if name == "transparent" {
		*c = colour(transparent)
		return nil
	}
	channels := numberedChannels(spelled)
	if channels == nil {
		channels = hexChannels(name)
	}
	if len(channels) != 3 && len(channels) != 4 {
		return errors.New("it must be a colour name, #rrggbb or [r,g,b] with numbers from 0 to 255")
	}
	channels = append(channels, 255)
	*c = colour{R: channels[0], G: channels[1], B: channels[2], A: channels[3]}
	return nil
}

func numberedChannels(text string) []uint8 {
	words := strings.FieldsFunc(strings.TrimPrefix(text, "rgb"), func(r rune) bool { return strings.ContainsRune("[](), \t\r\n", r) })
	if len(words) < 2 {
		return nil
	}
	channels := make([]uint8, len(words))
	for i, word := range words {
		level, err := strconv.ParseUint(word, 10, 8)
		if err != nil {
			return []uint8{}
		}
		channels[i] = uint8(level)
	}
	return channels
}

func hexChannels(text string) []uint8 {
	digits, marked := strings.CutPrefix(text, "#")
	if marked && len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	channels, err := hex.DecodeString(digits)
	if err != nil {
		return nil
	}
	return channels
}

// fill returns the colour for new canvas around a picture: the one that the
// caller named, else transparent if the picture has transparency, else white.
func (c *colour) fill(alpha bool) color.NRGBA {
	switch {
	case c != nil:
		return color.NRGBA(*c)
	case alpha:
		return transparent
	default:
		return white
	}
}

// colourName spells a colour for a note.
func colourName(c color.NRGBA) string {
	switch {
	case c.A == 0:
		return "transparent"
	case c == white:
		return "white"
	case c.A == 255:
		return "#" + hex.EncodeToString([]byte{c.R, c.G, c.B})
	default:
		return "#" + hex.EncodeToString([]byte{c.R, c.G, c.B, c.A})
	}
}
