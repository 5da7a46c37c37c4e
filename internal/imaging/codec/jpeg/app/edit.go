package app

import (
	"bytes"

	"satchel/internal/imaging/meta"
)

// Edit passes edit every EXIF, XMP and video block of a file, those of its
// appended pictures too, and keeps in file what edit overwrites.
func Edit(file []byte, edit func(meta.Kind, []byte)) {
	main, trailer := readSegments(file)
	main.edit(edit)
	for attached := range attachments(trailer) {
		if attached.video != nil {
			edit(meta.Video, attached.video)
		} else {
			attached.picture.edit(edit)
		}
	}
}

func (a *Segments) edit(edit func(meta.Kind, []byte)) {
	for _, p := range a.exif {
		block := p.join()
		edit(meta.EXIF, block)
		p.scatter(block)
	}
	for _, packet := range a.xmp {
		edit(meta.XMP, packet)
	}
	a.editExtendedXMP(edit)

	block := a.photoshop.join()
	for id, resource := range resources(block) {
		switch id {
		case exifResource, exif3Resource:
			edit(meta.EXIF, resource)
		case xmpResource:
			edit(meta.XMP, resource)
		}
	}
	a.photoshop.scatter(block)
}

// editExtendedXMP also passes packets that are incomplete or that nothing names,
// since they can hold a location all the same. A changed packet gets a new GUID.
func (a *Segments) editExtendedXMP(edit func(meta.Kind, []byte)) {
	renewed := map[string][]byte{}
	for _, extensions := range a.extendedPackets() {
		var p pieces
		for _, e := range extensions {
			p = append(p, e.piece())
		}
		packet := p.join()
		if edit(meta.XMP, packet); bytes.Equal(packet, p.join()) {
			continue
		}
		p.scatter(packet)
		guid := guidOf(packet)
		renewed[string(extensions[0].guid())] = guid
		for _, e := range extensions {
			copy(e.guid(), guid)
		}
	}
	for _, main := range a.xmp {
		named := namedGUID(main)
		copy(named, renewed[string(named)])
	}
}
