package meta

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"
)

// maxJPEGXMP is the largest main packet of a JPEG (XMP part 3, section 1.1.3).
const maxJPEGXMP = 65502

const (
	packetHeader  = "<?xpacket begin=\"\uFEFF\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>"
	packetTrailer = `<?xpacket end="w"?>`
	emptyPacket   = packetHeader + `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="` + nsRDF +
		`"></rdf:RDF></x:xmpmeta>` + packetTrailer
)

// An outline is where the parts of a packet are.
type outline struct {
	root         span // the outermost element
	end          int  // where another description can go; 0 if nowhere
	about        string
	descriptions []*node
	properties   []span // all but the pointers
	pointers     []*node
}

// outlineOf returns the zero outline for a malformed packet.
func outlineOf(packet []byte) outline {
	o := outline{about: `""`}
	err := walkXML(packet, func(n *node) {
		switch {
		case n.name == name{nsNote, "HasExtendedXMP"}:
			o.pointers = append(o.pointers, n)
		case n.isProperty():
			o.properties = append(o.properties, n.whole)
		case n.isDescription():
			o.descriptions = append(o.descriptions, n)
		case n.name == name{nsRDF, "about"} && n.parent.isDescription() && n.isAttribute():
			o.about = string(packet[n.content.start-1 : n.content.end+1])
		case n.name == name{nsRDF, "RDF"}:
			o.end = n.content.end
		}
		o.root = n.whole
	})
	if err != nil {
		return outline{}
	}
	return o
}

// link makes the main packet name the extended one by its digest (XMP part 3,
// section 1.1.3.1). If that has no properties, it and the pointer go.
func link(main, extended []byte) (_, _ []byte) {
	o := outlineOf(main)
	var edits edits
	if len(outlineOf(extended).properties) == 0 {
		for _, pointer := range o.pointers {
			edits.replace(pointer.whole, "")
		}
		return edits.apply(main), nil
	}
	if o.end == 0 {
		return link([]byte(emptyPacket), extended)
	}
	digest := fmt.Sprintf("%X", md5.Sum(extended))
	if len(o.pointers) == 1 && o.pointers[0].content.len() == len(digest) {
		edits.replace(o.pointers[0].content, digest)
		return edits.apply(main), extended
	}
	for _, pointer := range o.pointers {
		edits.replace(pointer.whole, "")
	}
	edits.insert(o.end, fmt.Sprintf(`<rdf:Description xmlns:rdf=%q rdf:about=%s xmlns:xmpNote=%q xmpNote:HasExtendedXMP=%q/>`,
		nsRDF, o.about, nsNote, digest))
	return edits.apply(main), extended
}

// MergeXMP returns s with all its XMP in the main packet, for the formats that
// set no limit to its size. An extended packet that cannot be merged is named in Other.
func (s Set) MergeXMP() Set {
	main, _ := link(s.XMP, nil)
	extended := s.ExtendedXMP
	s.XMP, s.ExtendedXMP = main, nil
	if len(extended) == 0 {
		return s
	}
	end := outlineOf(main).end
	switch descriptions := portableDescriptions(extended); {
	case descriptions == "":
		s.Other = append(slices.Clip(s.Other), "extended XMP")
	case end == 0:
		s.XMP = extended
	default:
		s.XMP = slices.Concat(main[:end], []byte(descriptions), main[end:])
	}
	return s
}

// portableDescriptions returns a packet's descriptions, each with all the
// namespace declarations that it needs in another packet. It returns nothing if
// repeating those would multiply the size.
func portableDescriptions(packet []byte) string {
	var text strings.Builder
	room := 4*len(packet) + 1<<20
	for _, d := range outlineOf(packet).descriptions {
		room -= d.whole.len()
		for ancestor := d.parent; ancestor != nil; ancestor = ancestor.parent {
			room -= ancestor.content.start - ancestor.whole.start
		}
		if room < 0 {
			return ""
		}
		afterName := d.whole.start + len("<") + len(d.tag)
		text.Write(packet[d.whole.start:afterName])
		text.WriteString(inherited(d))
		text.Write(packet[afterName:d.whole.end])
	}
	return text.String()
}

// inherited returns the namespace declarations that an element takes from its
// ancestors, as attributes.
func inherited(element *node) string {
	var text strings.Builder
	declared := map[string]bool{}
	for n := element; n != nil; n = n.parent {
		for _, attr := range n.attrs {
			if n != element && attr.name.space == nsXMLNS && !declared[attr.tag] {
				text.WriteByte(' ')
				text.Write(attr.packet[attr.whole.start:attr.whole.end])
			}
			declared[attr.tag] = true
		}
	}
	return text.String()
}

// SplitXMP returns s with a main packet that fits a JPEG segment. If it is too
// long, its padding goes, and then its largest properties move to the extended
// packet. A malformed packet is left as it is.
func (s Set) SplitXMP() Set {
	if len(s.XMP) <= maxJPEGXMP || outlineOf(s.XMP).end == 0 {
		return s
	}
	s = s.MergeXMP()
	packet, o := s.XMP, outlineOf(s.XMP)
	const wrapperAndPointer = 400
	size := o.root.len() + wrapperAndPointer + len(o.about)
	slices.SortStableFunc(o.properties, func(a, b span) int { return b.len() - a.len() })

	// Both packets are the same document, each without the other's properties.
	before, after := span{0, o.root.start}, span{o.root.end, len(packet)}
	main, extended := edits{{before, packetHeader}, {after, packetTrailer}}, edits{{before, ""}, {after, ""}}
	for _, property := range o.properties {
		if size > maxJPEGXMP {
			main.replace(property, "")
			size -= property.len()
		} else {
			extended.replace(property, "")
		}
	}
	s.XMP, s.ExtendedXMP = link(main.apply(packet), extended.apply(packet))
	if len(s.XMP) > maxJPEGXMP { // even without properties
		s.XMP, s.ExtendedXMP = link([]byte(emptyPacket), packet[o.root.start:o.root.end])
	}
	return s
}
