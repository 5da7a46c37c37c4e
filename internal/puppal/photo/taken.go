package photo

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"satchel/internal/imaging/meta/ifd"
)

// Tags of Exif 2.32, section 4.6.5.
const (
	dateTimeDigitized   ifd.Tag = 0x9004
	offsetTime          ifd.Tag = 0x9010
	offsetTimeOriginal  ifd.Tag = 0x9011
	offsetTimeDigitized ifd.Tag = 0x9012
)

// taken returns an EXIF block's capture time, or the zero time. It never uses
// the tag DateTime, which editors set to the time of saving.
func taken(exif []byte, zone *time.Location) time.Time {
	r, err := ifd.Open(exif)
	if err != nil {
		return time.Time{}
	}
	first, _ := r.Dir(r.First) // an unreadable directory is an empty one
	tags := first
	if first.Has(ifd.ExifIFD) {
		tags, _ = r.Dir(first.Uint(ifd.ExifIFD, 0))
	}
	text := func(tag ifd.Tag) string {
		value, _, _ := bytes.Cut(tags.Get(tag).Value, []byte{0})
		return string(bytes.Trim(value, " :")) // "   :  " is Exif for unknown
	}
	for _, pair := range [][2]ifd.Tag{{ifd.DateTimeOriginal, offsetTimeOriginal}, {dateTimeDigitized, offsetTimeDigitized}} {
		if at := parseTime(text(pair[0]), cmp.Or(text(pair[1]), text(offsetTime)), cmp.Or(zone, time.UTC)); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

// parseTime also reads the spellings of programs that stray from the standard's.
func parseTime(clock, offset string, zone *time.Location) time.Time {
	const layout = "2006:01:02 15:04:05"
	const date = len("2006:01:02 ")
	if len(clock) < date {
		return time.Time{}
	}
	clock = strings.NewReplacer("-", ":", "/", ":", ".", ":", "T", " ").Replace(clock[:date]) + clock[date:]
	for _, text := range []string{clock, clock + offset} {
		if at, err := time.Parse(layout+"Z07:00", text); err == nil {
			return at
		}
	}
	at, _ := time.ParseInLocation(layout, clock, zone)
	return at
}
