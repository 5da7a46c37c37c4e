package meta

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
)

// RemoveLocation overwrites every position in a block, in place. A part that
// cannot be parsed and may hold one is wiped. What cannot be removed without
// harm stays, so only [HasLocation] proves the removal.
//
// The names of places that a person typed, such as IPTC's city, are kept.
func RemoveLocation(kind Kind, block []byte) { sweepBlock(kind, block, true) }

// HasLocation reports whether a block holds a position or any other GPS data,
// or has a part that cannot be parsed and may do so.
func HasLocation(kind Kind, block []byte) bool { return sweepBlock(kind, block, false) }

// A sweep is one search for positions. Finding and erasing are the same walk,
// so that they cannot disagree about where to look.
type sweep struct {
	erase bool
	found bool
	// budget is the bytes left to look at. Offsets let a small block name the
	// same bytes many times over; a sound one never comes near the limit.
	budget int
	depth  int // of blocks within blocks
}

func sweepBlock(kind Kind, block []byte, erase bool) bool {
	s := sweep{erase: erase, budget: 8*len(block) + 1<<16}
	s.block(kind, block)
	return s.found
}

func (s *sweep) block(kind Kind, block []byte) {
	const maxDepth = 4
	if s.depth == maxDepth {
		s.wipe(block)
		return
	}
	if !s.afford(len(block)) {
		return
	}
	s.depth++
	switch kind {
	case EXIF:
		s.exif(block)
	case XMP:
		s.xmp(block)
	case Video:
		s.video(block)
	case Position:
		s.wipe(block)
	}
	s.depth--
}

// afford charges the budget. What there is no time to look at counts as found.
func (s *sweep) afford(n int) bool {
	if s.budget -= n; s.budget < 0 {
		s.found = true
	}
	return s.budget >= 0
}

// hit records a find, and reports whether to erase it.
func (s *sweep) hit() bool {
	s.found = true
	return s.erase
}

// wipe treats bytes as a position, unless they are all zero already.
func (s *sweep) wipe(b []byte) {
	if s.afford(len(b)) && !allZero(b) && s.hit() {
		clear(b)
	}
}

func allZero(b []byte) bool { return bytes.Count(b, []byte{0}) == len(b) }

// mentions reports whether data has any of the lower-case words, in any case
// and in any of UTF-8, UTF-16 and UTF-32.
func mentions(data []byte, words ...string) bool {
	folded := make([]byte, 0, len(data))
	for _, b := range data {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		if b != 0 {
			folded = append(folded, b)
		}
	}
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(folded, []byte(word)) })
}

// xmp blanks properties with spaces, which XML allows wherever they stood.
func (s *sweep) xmp(packet []byte) {
	var finds []span
	err := walkXML(packet, func(n *node) {
		if n.name.space != nsXMLNS && namesPosition(n.name.local) || s.locatedPicture(n) {
			for len(finds) > 0 && finds[len(finds)-1].start >= n.whole.start {
				finds = finds[:len(finds)-1] // within this one
			}
			finds = append(finds, n.whole)
		}
	})
	if err != nil {
		finds = nil
		if mentions(packet, "gps", "latitude", "longitude", "coordinates", "drone-dji", "wgs84", base64JPEG) {
			finds = []span{{0, len(packet)}}
		}
	}
	for _, find := range finds {
		if s.hit() {
			for i := find.start; i < find.end; i++ {
				packet[i] = ' '
			}
		}
	}
}

// namesPosition judges a property by its local name alone, because drones,
// phones and catalogues each have a namespace of their own.
func namesPosition(local string) bool {
	lower := strings.ToLower(local)
	switch lower {
	case "lat", "lon", "lng", "long", "lat_long", "latlong", "latlon", "coordinates",
		"absolutealtitude", "verbatimcoordinates", "footprintwkt", "earthpose":
		return true
	}
	if strings.HasPrefix(lower, "isospeedlatitude") { // a film's tolerance of exposure
		return false
	}
	contains := func(part string) bool { return strings.Contains(local, part) }
	endsIn := func(part string) bool { return strings.HasSuffix(local, part) }
	return hasAnyPrefix(lower, "gps", "latitude", "longitude") ||
		slices.ContainsFunc([]string{"GPS", "Gps", "Latitude", "Longitude", "_latitude", "_longitude"}, contains) ||
		slices.ContainsFunc([]string{"Lat", "Lon", "Lng", "AbsAlt"}, endsIn)
}

// locatedPicture reports whether a node holds a JPEG with a position of its own.
func (s *sweep) locatedPicture(n *node) bool {
	if !n.holdsPicture() {
		return false
	}
	const enough = 128 << 10 // of text, for the first segments
	text := n.text()[:min(enough, n.content.len())]
	if !s.afford(len(text)) {
		return false
	}
	lines := strings.NewReplacer("&#xA;", "", "&#10;", "", " ", "", "\t", "").Replace(string(text))
	picture, _ := base64.StdEncoding.DecodeString(lines) // as far as it goes
	inner := sweep{budget: 8 * len(picture), depth: s.depth}
	inner.block(EXIF, embeddedEXIF(picture))
	return inner.found
}
