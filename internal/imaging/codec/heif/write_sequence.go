package heif

import (
	"math"
	"slices"
)

const (
	// timescale, in ticks a second, is exact for milliseconds and the usual frame rates.
	timescale = 90_000

	colourTrack, alphaTrack uint32 = 1, 2
	fixedOne                uint32 = 1 << 16 // in 16.16 fixed point
)

// unityMatrix leaves a track as it is (ISOBMFF 6.2.2).
var unityMatrix = []uint32{fixedOne, 0, 0, 0, fixedOne, 0, 0, 0, 1 << 30}

// timing is when the samples of every track are shown, in ticks.
type timing struct {
	deltas      []uint32
	once, total uint64
	repeats     int // the edit list's flag
}

func (f *File) timing() timing {
	var t timing
	for _, delay := range f.Delays {
		delta := uint32(min(max(math.Round(delay.Seconds()*timescale), 1), math.MaxUint32)) // none may be zero
		t.deltas, t.once = append(t.deltas, delta), t.once+uint64(delta)
	}
	if t.total = t.once * uint64(f.Plays); f.Plays == 0 {
		t.total = math.MaxUint64
	}
	if f.Plays != 1 {
		t.repeats = 1
	}
	return t
}

// movie encodes the moov box for layers whose samples start at the given offsets.
func (f *File) movie(colourAt, alphaAt uint32, blocks []entry) []byte {
	t := f.timing()
	colour := trackWriter{id: colourTrack, handler: "pict", stream: f.Colour.Cells[0], at: colourAt, properties: f.colourProperties()}
	if f.Alpha != nil && f.Premultiplied {
		colour.references = newBox("tref", newBox("prem", alphaTrack))
	}
	if len(blocks) > 0 {
		colour.meta = (&catalogueWriter{entries: blocks}).box(0)
	}
	tracks := colour.box(t)
	if f.Alpha != nil {
		auxi := property{box: box{kind: "auxi", body: pack(uint32(0), alphaURN, "\x00")}}
		alpha := trackWriter{id: alphaTrack, handler: "auxv", stream: f.Alpha.Cells[0], at: alphaAt}
		alpha.properties = append([]property{auxi}, f.transforms()...)
		alpha.references = newBox("tref", newBox("auxl", colourTrack))
		tracks = append(tracks, alpha.box(t)...)
	}
	const rate, volume, nextTrack = fixedOne, uint16(1 << 8), alphaTrack + 1
	header := newFullBox("mvhd", 1, 0, make([]byte, 16), uint32(timescale), t.total,
		rate, volume, make([]byte, 10), unityMatrix, make([]byte, 24), nextTrack)
	return newBox("moov", header, tracks)
}

// A trackWriter holds a track whose samples lie in one chunk.
type trackWriter struct {
	id               uint32
	handler          string
	stream           Stream
	at               uint32
	properties       []property
	references, meta []byte
}

func (w trackWriter) box(t timing) []byte {
	const (
		enabled, selfContained = 1, 1
		undeterminedLanguage   = uint16(0x55c4)
	)
	size := w.stream.Size
	return newBox("trak",
		newFullBox("tkhd", 1, enabled, make([]byte, 16), w.id, uint32(0), t.total,
			make([]byte, 16), unityMatrix, uint32(size.X)*fixedOne, uint32(size.Y)*fixedOne),
		w.references,
		newBox("edts", newFullBox("elst", 1, t.repeats, uint32(1), t.once, uint64(0), fixedOne)),
		w.meta,
		newBox("mdia",
			newFullBox("mdhd", 1, 0, make([]byte, 16), uint32(timescale), t.once, undeterminedLanguage, uint16(0)),
			handler(w.handler),
			newBox("minf",
				newFullBox("vmhd", 0, 1, make([]byte, 8)),
				newBox("dinf", newFullBox("dref", 0, 0, uint32(1), newFullBox("url ", 0, selfContained))),
				w.sampleTable(t))))
}

func (w trackWriter) sampleTable(t timing) []byte {
	var times, sizes, syncs []uint32
	for i, sample := range w.stream.Samples {
		times, sizes = append(times, 1, t.deltas[i]), append(sizes, uint32(len(sample.Data)))
		if sample.Sync {
			syncs = append(syncs, uint32(i+1))
		}
	}
	const one = uint32(1)
	count := uint32(len(sizes))
	return newBox("stbl",
		newFullBox("stsd", 0, 0, one, w.sampleEntry()),
		newFullBox("stts", 0, 0, count, times),
		newFullBox("stsc", 0, 0, one, one, count, one),
		newFullBox("stsz", 0, 0, uint32(0), count, sizes),
		newFullBox("stco", 0, 0, one, w.at),
		newFullBox("stss", 0, 0, uint32(len(syncs)), syncs))
}

// sampleEntry encodes a visual sample entry (ISOBMFF 12.1.3).
func (w trackWriter) sampleEntry() []byte {
	const (
		dataReference, framesPerSample, depth uint16 = 1, 1, 24
		resolution                                   = 72 * fixedOne
		// Intra prediction, and any number of reference pictures (HEIF 7.2.3).
		constraints uint32 = 1<<30 | 15<<26
	)
	var properties []byte
	for _, p := range slices.Concat([]property{w.stream.config()}, w.properties) {
		properties = append(properties, newBox(p.kind, p.body)...)
	}
	size := w.stream.Size
	return newBox(w.stream.Coding, make([]byte, 6), dataReference, make([]byte, 16), uint16(size.X), uint16(size.Y),
		resolution, resolution, uint32(0), framesPerSample, make([]byte, 32), depth, int16(-1),
		properties, newFullBox("ccst", 0, 0, constraints))
}
