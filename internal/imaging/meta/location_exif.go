package meta

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"satchel/internal/imaging/meta/ifd"
)

// emptyEXIF is a structure with one directory and no entries.
const emptyEXIF = "II*\x00\x08\x00\x00\x00" + "\x00\x00" + "\x00\x00\x00\x00"

// An exifSweep searches the directories of one structure.
type exifSweep struct {
	*sweep
	r       *ifd.Reader
	maker   string
	pending []uint64 // the offsets of directories yet to search
	gps     []uint64 // the offsets of GPS directories
}

func (s *sweep) exif(block []byte) {
	r, first, err := openEXIF(block)
	if err != nil {
		if !allZero(block) && s.hit() {
			clear(block)
			if len(block) >= len(emptyEXIF) {
				copy(block, emptyEXIF)
			}
		}
		return
	}
	e := exifSweep{sweep: s, r: r, maker: text(first.Get(ifd.Make))}
	e.dir(first)
	for i := 0; i < len(e.pending); i++ {
		dir, erase := e.read(e.pending[i]), s.erase
		s.erase = erase && !garbled(dir)
		e.dir(dir)
		s.erase = erase
	}
	// These come last, so that a stray link to one of the others erases nothing.
	for _, offset := range e.gps {
		e.gpsDir(e.read(offset))
	}
}

// garbled reports whether a directory's table may be other data, such as
// pixels, reached by a stray link or a damaged count. That is never written to.
func garbled(dir ifd.Dir) bool { return len(dir.Lost) > len(dir.Fields) }

// read returns an empty directory for one that is absent or was searched already.
func (e *exifSweep) read(offset uint64) ifd.Dir {
	if offset == 0 {
		return ifd.Dir{}
	}
	dir, err := e.r.Dir(offset)
	if errors.Is(err, ifd.ErrOverlap) {
		e.found = true
	}
	return dir
}

func (e *exifSweep) dir(dir ifd.Dir) {
	if dir.Next != 0 {
		e.pending = append(e.pending, dir.Next)
	}
	if thumbnail := thumbnailOf(e.r, dir); e.afford(len(thumbnail)) {
		e.block(EXIF, embeddedEXIF(thumbnail))
	}
	unlink := map[ifd.Tag]bool{}
	for _, f := range dir.Fields {
		if e.field(f) {
			unlink[f.Tag] = true
		}
	}
	if len(unlink) > 0 && e.hit() {
		e.r.Unlink(dir, unlink)
	}
}

// field searches one field, and reports whether its entry must go.
func (e *exifSweep) field(f ifd.Field) bool {
	switch f.Tag {
	case ifd.GPSIFD:
		e.gps = append(e.gps, f.Uint(0))
		return true
	case ifd.ModelTiepoint, ifd.ModelTransformation:
		e.wipe(f.Value)
		return true
	case ifd.ExifIFD, ifd.InteropIFD, ifd.SubIFDs:
		if e.afford(8 * f.Count()) {
			for i := range f.Count() {
				e.pending = append(e.pending, f.Uint(i))
			}
		}
	case ifd.XMP:
		e.block(XMP, f.Value)
	case ifd.PhotoshopResources:
		e.photoshop(f.Value)
	case ifd.MakerNote:
		if e.afford(len(f.Value)) && !e.note(f) {
			e.wipe(f.Value)
			return true
		}
	}
	return false
}

// gpsDir erases a GPS directory, unless nothing in it looks like one: then the
// link was stray, and the bytes may be pixels.
func (e *exifSweep) gpsDir(dir ifd.Dir) {
	const lastGPSTag = 0x1F
	isGPS := func(f ifd.Field) bool { return f.Tag <= lastGPSTag }
	if !slices.ContainsFunc(dir.Fields, isGPS) {
		return
	}
	for _, f := range dir.Fields {
		if isGPS(f) || !garbled(dir) {
			e.wipe(f.Value)
		}
	}
	if !garbled(dir) {
		e.wipe(dir.Table)
	}
}

// note erases the places in a maker note. It returns false if the note may hold
// one that it cannot single out.
func (e *exifSweep) note(note ifd.Field) bool {
	if mentions(note.Value, "latitude", "longitude") {
		return false
	}
	format, _ := formatOf(note.Value, e.maker)
	if format.places == nil {
		return true
	}
	dir, ok := format.read(e.r.Data, note)
	if !ok || slices.ContainsFunc(dir.Lost, func(tag ifd.Tag) bool { return slices.Contains(format.places, tag) }) {
		return allZero(note.Value)
	}
	aligned := format.aligned(note, dir)
	for _, f := range dir.Fields {
		if !slices.Contains(format.places, f.Tag) {
			continue
		}
		if !aligned {
			return false
		}
		e.wipe(f.Value)
	}
	return true
}

// photoshop searches the copies of EXIF and XMP among Photoshop's image resources.
func (e *exifSweep) photoshop(resources []byte) {
	const exif1, exif3, xmp = 0x0422, 0x0423, 0x0424
	if !e.afford(len(resources)) {
		return
	}
	for len(resources) >= 12 && bytes.HasPrefix(resources, []byte("8BIM")) {
		start := 6 + (int(resources[6])+2)&^1 + 4 // past the id, the padded name and the length
		if start > len(resources) {
			return
		}
		length := int(min(uint64(binary.BigEndian.Uint32(resources[start-4:])), uint64(len(resources)-start)))
		switch data := resources[start:][:length]; binary.BigEndian.Uint16(resources[4:]) {
		case exif1, exif3:
			e.block(EXIF, data)
		case xmp:
			e.block(XMP, data)
		}
		resources = resources[min(len(resources), start+length+length&1):]
	}
}
