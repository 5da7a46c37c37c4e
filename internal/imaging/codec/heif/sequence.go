package heif

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"satchel/internal/imaging/codec"
)

// maxSamples is nearly two hours at 30 frames a second.
const maxSamples = 200_000

// A track is the body of a trak box (ISOBMFF 8.3).
type track []byte

// readSequence reads the first AV1 track and its alpha (HEIF 7).
func (s *source) readSequence() (*File, error) {
	colour := s.findTrack(func(t track) bool { return t.reference("auxl") == 0 && t.reference("thmb") == 0 })
	if colour == nil {
		return nil, errors.New("the image sequence has no AV1 track")
	}
	f := &File{Plays: colour.plays()}
	var err error
	if f.Colour, err = s.readTrack(colour, &f.Damage); err != nil {
		return nil, err
	}
	if f.Delays, err = colour.delays(len(f.Colour.Cells[0].Samples)); err != nil {
		return nil, err
	}
	_, _, properties := colour.sampleEntry()
	f.Crop, f.Orientation = geometryOf(properties, f.Colour.Size)
	f.Colour.NCLX, f.Meta.ICC = colourOf(properties)
	for _, body := range [][]byte{find(colour, "meta"), s.meta} {
		if c, err := readCatalogue(s, body); err == nil { // the frames do not depend on it
			c.readMetadata(&f.Meta)
		}
	}

	id, _ := colour.header()
	alpha := s.findTrack(func(t track) bool { return id != 0 && t.reference("auxl") == id && t.isAlpha() })
	if alpha == nil {
		return f, nil
	}
	layer, err := s.readTrack(alpha, &f.Damage)
	f.Alpha, f.Premultiplied = &layer, colour.reference("prem") != 0
	return f, err
}

func (s *source) findTrack(wanted func(track) bool) track {
	for b := range boxes(s.movie) {
		if b.kind != "trak" {
			continue
		}
		if coding, _, _ := track(b.body).sampleEntry(); coding == AV1 && wanted(b.body) {
			return b.body
		}
	}
	return nil
}

// header returns the track's ID and its duration with every repeat, which is
// zero if it has no end (ISOBMFF 8.3.2).
func (t track) header() (id int, duration uint64) {
	r, version, _ := fullBox(find(t, "tkhd"))
	size := widened(4, version > 0)
	r.bytes(2 * size) // when it was made and changed
	id = r.int(4)
	r.bytes(4)
	if duration = r.uint(size); duration == math.MaxUint64>>(64-8*size) {
		return id, 0
	}
	return id, duration
}

// reference returns the ID of the first track that t refers to in some way, or zero.
func (t track) reference(kind string) int {
	r := reader{rest: find(t, "tref", kind)}
	return r.int(4)
}

// isAlpha reports whether an auxiliary track is alpha, as one without a type is.
func (t track) isAlpha() bool {
	_, _, properties := t.sampleEntry()
	auxi := lookUp(properties, "auxi")
	return auxi == nil || isAlpha(auxiliaryType(auxi))
}

// plays reads the edit list (HEIF 9.6). Without one, browsers loop for ever.
func (t track) plays() int {
	r, version, flags := fullBox(find(t, "edts", "elst"))
	r.bytes(4) // the count, which is one
	once := r.uint(widened(4, version > 0))
	_, total := t.header()
	switch {
	case r.short:
		return 0
	case flags&1 == 0: // no repeat
		return 1
	case once == 0 || total == 0 || total/once >= math.MaxInt32:
		return 0
	default:
		return int((total-1)/once + 1)
	}
}

func (t track) table(kind string) []byte { return find(t, "mdia", "minf", "stbl", kind) }

// sampleEntry reads the first visual sample entry (ISOBMFF 12.1.3).
func (t track) sampleEntry() (coding string, size image.Point, properties []*property) {
	list, _, _ := fullBox(t.table("stsd"))
	list.bytes(4) // the count
	for entry := range boxes(list.rest) {
		r := reader{rest: entry.body}
		r.bytes(24)
		size = image.Pt(r.int(2), r.int(2))
		r.bytes(50)
		for b := range boxes(r.rest) {
			if len(properties) < maxProperties {
				properties = append(properties, &property{box: b})
			}
		}
		return entry.kind, size, properties
	}
	return "", image.Point{}, nil
}

// readTrack reads a track's samples. If their data is out of reach, it sets
// damage and still describes them.
func (s *source) readTrack(t track, damage *error) (Layer, error) {
	stream, err := newStream(t.sampleEntry())
	if err != nil {
		return Layer{}, err
	}
	sizes, err := t.sampleSizes(len(s.data))
	if err != nil {
		return Layer{}, err
	}
	stream.Samples = make([]Sample, len(sizes))
	t.markSyncSamples(stream.Samples)
	*damage = cmp.Or(*damage, s.locateSamples(t, sizes, stream.Samples))
	return stream.layer(nil), nil
}

// sampleSizes reads the sample size box (ISOBMFF 8.7.3).
func (t track) sampleSizes(fileSize int) ([]uint64, error) {
	r, _, _ := fullBox(t.table("stsz"))
	common, count := r.uint(4), r.int(4)
	switch {
	case count == 0:
		return nil, errors.New("the image sequence has no frames")
	case count > fileSize:
		return nil, fmt.Errorf("%d frames are listed: %w", count, codec.ErrTruncated)
	case count > maxSamples:
		return nil, &codec.UnsupportedError{Feature: fmt.Sprintf("an image sequence of more than %d frames", maxSamples)}
	}
	sizes := slices.Repeat([]uint64{common}, count)
	if common == 0 {
		for i := range sizes {
			sizes[i] = r.uint(4)
		}
	}
	return sizes, r.check("stsz")
}

// markSyncSamples reads the sync sample box (ISOBMFF 8.6.2).
func (t track) markSyncSamples(samples []Sample) {
	body := t.table("stss")
	for i := range samples {
		samples[i].Sync = body == nil || i == 0
	}
	r, _, _ := fullBox(body)
	for n := r.int(4); n > 0 && !r.short; n-- {
		if number := r.int(4); number >= 1 && number <= len(samples) {
			samples[number-1].Sync = true
		}
	}
}

// locateSamples finds the samples in their chunks (ISOBMFF 8.7.4 and 8.7.5).
func (s *source) locateSamples(t track, sizes []uint64, samples []Sample) error {
	table, offsetSize := t.table("stco"), 4
	if table == nil {
		table, offsetSize = t.table("co64"), 8
	}
	offsets, _, _ := fullBox(table)
	chunks := offsets.int(4)
	runs, _, _ := fullBox(t.table("stsc"))
	runs.bytes(4) // the count

	next, perChunk, runStart := 0, 0, runs.int(4)
	for chunk := 1; chunk <= chunks && !offsets.short; chunk++ {
		if chunk == runStart {
			perChunk = runs.int(4)
			runs.bytes(4) // the sample entry
			runStart = runs.int(4)
		}
		offset := offsets.uint(offsetSize)
		for range min(perChunk, len(samples)-next) {
			data, err := s.take(s.data, offset, sizes[next])
			if err != nil {
				return fmt.Errorf("frame %d: %w", next+1, err)
			}
			samples[next].Data = data
			offset += sizes[next]
			next++
		}
	}
	if next < len(samples) {
		return fmt.Errorf("the chunks hold %d of %d frames", next, len(samples))
	}
	return offsets.check("stco")
}

// delays reads the time-to-sample box (ISOBMFF 8.6.1.2).
func (t track) delays(count int) ([]time.Duration, error) {
	header, version, _ := fullBox(find(t, "mdia", "mdhd"))
	header.bytes(2 * widened(4, version > 0)) // when it was made and changed
	ticksPerSecond := time.Duration(header.int(4))
	if ticksPerSecond == 0 {
		return nil, errors.New("the image sequence has no time scale")
	}
	delays := make([]time.Duration, 0, count)
	var delay time.Duration
	r, _, _ := fullBox(t.table("stts"))
	for n := r.int(4); n > 0 && !r.short; n-- {
		run := r.int(4)
		delay = time.Duration(r.int(4)) * time.Second / ticksPerSecond
		for range min(run, count-len(delays)) {
			delays = append(delays, delay)
		}
	}
	for len(delays) < count {
		delays = append(delays, delay)
	}
	return delays, r.check("stts")
}
