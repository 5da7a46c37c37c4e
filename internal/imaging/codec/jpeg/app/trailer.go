package app

import (
	"bytes"
	"encoding/binary"
	"iter"

	"satchel/internal/imaging/codec/jpeg/segment"
)

// An attachment is a picture or a video after the main image's end.
type attachment struct {
	picture *Segments
	video   []byte
}

// name says what the attachment is, given the main image's segments.
func (t attachment) name(main *Segments) string {
	switch {
	case t.video != nil:
		return "motion-photo video"
	case t.picture.isGainMap():
		return "HDR gain map"
	case main.mpf:
		return "additional MPF images"
	}
	return "appended images"
}

// isGainMap knows the marks of ISO 21496-1, of Adobe and Google, and of Apple.
func (a *Segments) isGainMap() bool {
	packets := bytes.ToLower(pieces(a.xmp).join())
	return a.gainMap || bytes.Contains(packets, []byte("hdr-gain-map")) || bytes.Contains(packets, []byte("hdrgainmap"))
}

// attachments yields the pictures and videos in a trailer. It goes by their
// signatures, because every maker has an index of its own and editors leave
// those stale.
func attachments(trailer []byte) iter.Seq[attachment] {
	return func(yield func(attachment) bool) {
		for len(trailer) > 0 {
			var before, video []byte
			before, video, trailer = cutVideo(trailer)
			for picture, rest := cutPicture(before); picture != nil; picture, rest = cutPicture(rest) {
				if !yield(attachment{picture: picture}) {
					return
				}
			}
			if video != nil && !yield(attachment{video: video}) {
				return
			}
		}
	}
}

// cutPicture returns the first JPEG image in data, or nil, and what follows it.
func cutPicture(data []byte) (picture *Segments, rest []byte) {
	for {
		start := bytes.Index(data, []byte(segment.Signature))
		if start < 0 {
			return nil, nil
		}
		if data = data[start:]; startsPicture(data) {
			return readSegments(data)
		}
		data = data[2:]
	}
}

// startsPicture tells a picture from a chance signature: its first segment is
// followed at once by another.
func startsPicture(data []byte) bool {
	if len(data) < 6 || segment.Marker(data[3]) < segment.SOF0 {
		return false
	}
	next := 4 + int(binary.BigEndian.Uint16(data[4:]))
	return next+1 < len(data) && data[next] == 0xff && segment.Marker(data[next+1]) >= segment.SOF0
}

// readSegments reads the image that starts data as far as it goes.
func readSegments(data []byte) (_ *Segments, rest []byte) {
	var segments Segments
	scanner := segment.NewScanner(data)
	for s := range scanner.All {
		segments.Add(s)
	}
	return &segments, scanner.Rest()
}

// boxHeader is the length of an MP4 box's size and type (ISO/IEC 14496-12, 4.2).
const boxHeader = 8

// cutVideo cuts data around its first MP4 file, which starts with a short ftyp box.
func cutVideo(data []byte) (before, video, after []byte) {
	const maxFileTypeBox = 1024
	for at := 4; at < len(data); at += 4 {
		i := bytes.Index(data[at:], []byte("ftyp"))
		if i < 0 {
			break
		}
		at += i
		start := at - 4
		if size := binary.BigEndian.Uint32(data[start:]); boxHeader < size && size <= maxFileTypeBox {
			end := start + boxesLength(data[start:])
			return data[:start], data[start:end:end], data[end:]
		}
	}
	return data, nil, nil
}

// boxesLength returns how far data is a series of boxes.
func boxesLength(data []byte) int {
	at := 0
	for len(data)-at >= boxHeader {
		box := data[at:]
		if bytes.ContainsFunc(box[4:boxHeader], func(r rune) bool { return r < ' ' || r > '~' }) {
			break
		}
		size := uint64(binary.BigEndian.Uint32(box))
		if size == 1 && len(box) >= 2*boxHeader {
			size = binary.BigEndian.Uint64(box[boxHeader:])
		}
		if size < boxHeader || size > uint64(len(box)) {
			if name := string(box[4:boxHeader]); at == 0 || name == "mdat" || name == "moov" {
				return len(data) // it is cut short, or its size of zero means "to the end"
			}
			break
		}
		at += int(size)
	}
	return at
}
