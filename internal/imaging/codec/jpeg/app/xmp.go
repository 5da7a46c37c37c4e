package app

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"slices"
)

// XMP that outgrows a segment continues in an extended packet, which is cut into
// extensions and named in the main packet by a GUID (XMP Specification Part 3, 1.1.3.1).

const (
	guidLength      = 32
	extensionHeader = guidLength + 4 + 4
	guidProperty    = "HasExtendedXMP"
)

// An extension is a GUID, the packet's length, an offset and a piece of the packet.
type extension []byte

func (e extension) guid() []byte   { return e[:guidLength] }
func (e extension) total() uint32  { return binary.BigEndian.Uint32(e[guidLength:]) }
func (e extension) offset() uint32 { return binary.BigEndian.Uint32(e[guidLength+4:]) }
func (e extension) piece() []byte  { return e[extensionHeader:] }

func guidOf(packet []byte) []byte { return fmt.Appendf(nil, "%X", md5.Sum(packet)) }

// namedGUID returns the place in a main packet that names the extended one, as
// an attribute or as an element, or nil.
func namedGUID(packet []byte) []byte {
	_, after, _ := bytes.Cut(packet, []byte(guidProperty))
	after = bytes.TrimLeft(after, "=\"'> \t\r\n")
	if len(after)-len(bytes.TrimLeft(after, "0123456789ABCDEFabcdef")) != guidLength {
		return nil
	}
	return after[:guidLength]
}

// extendedPackets returns the extensions of each packet, in order.
func (a *Segments) extendedPackets() map[string][]extension {
	slices.SortStableFunc(a.extensions, func(x, y extension) int { return cmp.Compare(x.offset(), y.offset()) })
	packets := map[string][]extension{}
	for _, e := range a.extensions {
		packets[string(e.guid())] = append(packets[string(e.guid())], e)
	}
	return packets
}

// extensionOf returns the extended packet that a main one names, if it is whole.
func (a *Segments) extensionOf(main []byte) []byte {
	var packet []byte
	for _, e := range a.extendedPackets()[string(namedGUID(main))] {
		if e.offset() != uint32(len(packet)) {
			return nil
		}
		if packet = append(packet, e.piece()...); e.total() == uint32(len(packet)) {
			return packet
		}
	}
	return nil
}

// emptyPacket is the main packet of XMP that goes whole into the extended one.
const emptyPacket = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF></x:xmpmeta>`

// withGUID returns a copy of a main packet that names the given extended packet,
// or nil if it has no place for that.
func withGUID(main, guid []byte) []byte {
	main = bytes.Clone(main)
	if named := namedGUID(main); named != nil {
		copy(named, guid)
		return main
	}
	end := bytes.LastIndex(main, []byte("</rdf:RDF>"))
	if end < 0 {
		return nil
	}
	return slices.Insert(main, end, fmt.Appendf(nil,
		`<rdf:Description rdf:about="" xmlns:xmpNote="http://ns.adobe.com/xmp/note/" xmpNote:%s="%s"/>`, guidProperty, guid)...)
}

// appendXMP appends the segments of both packets, either of which may be empty.
func appendXMP(dst, main, extended []byte) (_ []byte, notes []string) {
	if len(main) > xmp.capacity() && len(extended) == 0 {
		main, extended = nil, main
		notes = append(notes, "XMP is too large for one JPEG segment, so it was written as extended XMP")
	}
	guid := guidOf(extended)
	if len(extended) > 0 {
		if len(main) == 0 {
			main = []byte(emptyPacket)
		}
		if named := withGUID(main, guid); named != nil {
			main = named
		} else {
			extended = nil
			notes = append(notes, "extended XMP left out: the main XMP packet is damaged")
		}
	}
	if len(main) > xmp.capacity() {
		return dst, append(notes, tooLarge("XMP", len(main), xmp.capacity()))
	}
	if len(main) > 0 {
		dst = xmp.append(dst, main)
	}
	var offset uint32
	for piece := range slices.Chunk(extended, extendedXMP.capacity()-extensionHeader) {
		place := binary.BigEndian.AppendUint32(nil, uint32(len(extended)))
		dst = extendedXMP.append(dst, guid, binary.BigEndian.AppendUint32(place, offset), piece)
		offset += uint32(len(piece))
	}
	return dst, notes
}
