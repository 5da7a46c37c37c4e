package meta

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// XMP is edited where it stands, so that all else stays byte for byte. That
// takes a scanner of our own: encoding/xml does not say where an attribute is,
// and it refuses the stray bytes that cameras leave in text.

const (
	maxXMLDepth      = 256
	maxXMLAttributes = 1 << 14 // on one element
	xmlSpace         = " \t\r\n"
	nsXMLNS          = "http://www.w3.org/2000/xmlns/"
)

var errXML = errors.New("malformed XML")

// A span is a range of a packet's bytes.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// A name is a local name within a namespace. A namespace declaration is an
// attribute in nsXMLNS, whose local name is the prefix.
type name struct{ space, local string }

// A node is an element or an attribute.
type node struct {
	name    name
	whole   span
	content span    // between the tags or the quotes; zero for <empty/>
	parent  *node   // for an attribute, its element
	attrs   []*node // an element's attributes

	packet []byte
	tag    string // the name as written
}

func (n *node) isAttribute() bool { return n.packet[n.whole.start] != '<' }

func (n *node) text() []byte { return n.packet[n.content.start:n.content.end] }

// walkXML visits every attribute and element, each once it is complete: an
// element comes after all that it contains.
func walkXML(packet []byte, visit func(*node)) error {
	s := scanner{packet: packet, visit: visit, bindings: map[string][]string{}}
	for {
		i := bytes.IndexByte(packet[s.at:], '<')
		if i < 0 {
			break
		}
		s.at += i
		if !s.markup() {
			return errXML
		}
	}
	if s.open != nil || !s.closed {
		return errXML
	}
	return nil
}

type scanner struct {
	packet   []byte
	at       int
	visit    func(*node)
	open     *node // the innermost unclosed element
	depth    int
	closed   bool                // an element has been completed
	bindings map[string][]string // each prefix's namespaces, innermost last
}

// markup reads the construct that starts with '<', and reports whether it is sound.
func (s *scanner) markup() bool {
	start := s.at
	switch {
	case s.accept("<?"):
		return s.skipPast("?>")
	case s.accept("<!--"):
		return s.skipPast("-->")
	case s.accept("<![CDATA["):
		return s.skipPast("]]>")
	case s.accept("</"):
		if s.open == nil || s.word() != s.open.tag || !s.accept(">") {
			return false
		}
		s.open.content.end = start
		s.close()
		return true
	default:
		return s.startTag()
	}
}

func (s *scanner) startTag() bool {
	element := &node{packet: s.packet, parent: s.open, whole: span{start: s.at}}
	s.at++
	element.tag = s.word()
	if s.depth++; element.tag == "" || s.depth > maxXMLDepth {
		return false
	}
	empty := false
	for !s.accept(">") {
		if empty = s.accept("/>"); empty {
			break
		}
		if len(element.attrs) == maxXMLAttributes || !s.attribute(element) {
			return false
		}
	}
	s.open = element
	element.name = s.resolve(element.tag)
	for _, attr := range element.attrs {
		if attr.name.space != nsXMLNS {
			attr.name = s.resolve(attr.tag)
		}
		s.visit(attr)
	}
	if empty {
		s.close()
	} else {
		element.content.start = s.at
	}
	return true
}

func (s *scanner) attribute(element *node) bool {
	attr := &node{packet: s.packet, parent: element, whole: span{start: s.at}}
	if attr.tag = s.word(); attr.tag == "" || !s.accept("=") {
		return false
	}
	s.skipSpace()
	if !s.accept(`"`) && !s.accept(`'`) {
		return false
	}
	attr.content.start = s.at
	if !s.skipPast(string(s.packet[s.at-1])) {
		return false
	}
	attr.content.end, attr.whole.end = s.at-1, s.at
	s.skipSpace()
	if head, prefix, _ := strings.Cut(attr.tag, ":"); head == "xmlns" {
		attr.name = name{nsXMLNS, prefix}
		s.bindings[prefix] = append(s.bindings[prefix], string(attr.text()))
	}
	element.attrs = append(element.attrs, attr)
	return true
}

func (s *scanner) close() {
	element := s.open
	element.whole.end = s.at
	s.visit(element)
	for _, attr := range element.attrs {
		if bound := s.bindings[attr.name.local]; attr.name.space == nsXMLNS && len(bound) > 0 {
			s.bindings[attr.name.local] = bound[:len(bound)-1]
		}
	}
	s.open, s.closed = element.parent, true
	s.depth--
}

func (s *scanner) resolve(tag string) name {
	prefix, local, ok := strings.Cut(tag, ":")
	if !ok {
		prefix, local = "", tag
	}
	if bound := s.bindings[prefix]; len(bound) > 0 {
		return name{bound[len(bound)-1], local}
	}
	return name{local: local}
}

// word reads a name and the space after it.
func (s *scanner) word() string {
	rest := s.packet[s.at:]
	word := rest[:max(0, bytes.IndexAny(rest, xmlSpace+"=/<>\"'\x00"))]
	s.at += len(word)
	s.skipSpace()
	return string(word)
}

func (s *scanner) skipSpace() {
	s.at = len(s.packet) - len(bytes.TrimLeft(s.packet[s.at:], xmlSpace))
}

func (s *scanner) accept(token string) bool {
	ok := bytes.HasPrefix(s.packet[s.at:], []byte(token))
	if ok {
		s.at += len(token)
	}
	return ok
}

func (s *scanner) skipPast(token string) bool {
	i := bytes.Index(s.packet[s.at:], []byte(token))
	s.at += i + len(token)
	return i >= 0
}

// edits are replacements to be made in a packet.
type edits []edit

type edit struct {
	span
	text string
}

func (e *edits) replace(s span, text string) { *e = append(*e, edit{s, text}) }

func (e *edits) insert(at int, text string) { e.replace(span{at, at}, text) }

// apply returns the edited packet. An edit inside another has no effect.
func (e edits) apply(packet []byte) []byte {
	if len(e) == 0 {
		return packet
	}
	slices.SortStableFunc(e, func(a, b edit) int { return a.start - b.start })
	var out []byte
	at := 0
	for _, edit := range e {
		if edit.start >= at {
			out = append(append(out, packet[at:edit.start]...), edit.text...)
			at = edit.end
		}
	}
	return append(out, packet[at:]...)
}
