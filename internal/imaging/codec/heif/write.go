package heif

import (
	"bytes"
	"io"
	"slices"
	"time"

	"satchel/internal/imaging/raster"
)

// Write encodes the file, which must stay under 4 GiB and 65,535 items.
// An image sequence gets its first frame as the primary item too.
func (f *File) Write(w io.Writer) error {
	// The header holds the data's offsets, which do not change its length.
	draft, _ := f.layOut(0)
	header, runs := f.layOut(len(draft))
	for _, run := range append([][]byte{header}, runs...) {
		if _, err := w.Write(run); err != nil {
			return err
		}
	}
	return nil
}

// File returns a file that holds the stream and nothing else.
func (s Stream) File(nclx *NCLX) []byte {
	f := File{Colour: s.layer(nclx)}
	if len(s.Samples) > 1 {
		f.Delays = make([]time.Duration, len(s.Samples))
	}
	var file bytes.Buffer
	_ = f.Write(&file) // a Buffer does not fail
	return file.Bytes()
}

// mediaData is the body of the mdat box, in the making.
type mediaData struct {
	runs [][]byte
	end  int // as an offset in the file
}

// A span is a run of the file.
type span struct{ offset, length uint32 }

func (m *mediaData) add(run []byte) span {
	m.runs = append(m.runs, run)
	m.end += len(run)
	return span{uint32(m.end - len(run)), uint32(len(run))}
}

// layOut returns the header for media data that starts at an offset, and that data.
func (f *File) layOut(start int) (header []byte, runs [][]byte) {
	data := &mediaData{end: start}
	blocks := f.blockEntries(data) // first, for readers that stop early
	var still catalogueWriter
	colourID, colourAt := still.addLayer(&f.Colour, data, f.colourProperties())
	var alphaAt span
	if f.Alpha != nil {
		auxC := property{box: box{kind: "auxC", body: pack(uint32(0), alphaURN, "\x00")}}
		var alphaID uint16
		alphaID, alphaAt = still.addLayer(f.Alpha, data, append([]property{auxC}, f.transforms()...))
		still.link("auxl", alphaID, colourID)
		if f.Premultiplied {
			still.link("prem", colourID, alphaID)
		}
	}
	for _, block := range blocks {
		still.link("cdsc", still.add(block), colourID)
	}
	header = slices.Concat(f.fileType(), still.box(colourID))
	if len(f.Delays) > 0 {
		header = append(header, f.movie(colourAt.offset, alphaAt.offset, blocks)...)
	}
	return append(header, pack(uint32(8+data.end-start), "mdat")...), data.runs
}

func (f *File) fileType() []byte {
	switch {
	case f.Colour.Cells[0].Coding == HEVC:
		return newBox("ftyp", "heic", uint32(0), "heic", "mif1")
	case len(f.Delays) > 0:
		return newBox("ftyp", "avis", uint32(0), "avif", "avis", "msf1", "iso8", "mif1", "miaf")
	default:
		return newBox("ftyp", "avif", uint32(0), "avif", "mif1", "miaf")
	}
}

func (f *File) blockEntries(data *mediaData) (entries []entry) {
	if len(f.Meta.EXIF) > 0 {
		entries = append(entries, entry{kind: "Exif", at: data.add(pack(uint32(0), f.Meta.EXIF))})
	}
	if len(f.Meta.XMP) > 0 {
		entries = append(entries, entry{kind: "mime", contentType: xmpType + "\x00", at: data.add(f.Meta.XMP)})
	}
	return entries
}

// colourProperties returns what the colour layer has beyond its coding.
func (f *File) colourProperties() (properties []property) {
	if len(f.Meta.ICC) > 0 {
		properties = append(properties, property{box: box{kind: "colr", body: pack("prof", f.Meta.ICC)}})
	}
	if n := f.Colour.NCLX; n != nil {
		var fullRange uint8
		if n.FullRange {
			fullRange = 1 << 7
		}
		body := pack("nclx", uint16(n.Primaries), uint16(n.Transfer), uint16(n.Matrix), fullRange)
		properties = append(properties, property{box: box{kind: "colr", body: body}})
	}
	return append(properties, f.transforms()...)
}

// transforms spells the orientation as a turn followed by a mirroring, the
// order that MIAF 7.3.6.7 requires.
func (f *File) transforms() (properties []property) {
	orientation := max(f.Orientation, raster.Upright)
	angle := slices.Index(quarterTurns[:], orientation)
	mirrored := angle < 0
	if mirrored {
		angle = slices.Index(quarterTurns[:], orientation.Then(mirrorings[0]))
	}
	if angle > 0 {
		properties = append(properties, property{box{kind: "irot", body: []byte{byte(angle)}}, true})
	}
	if mirrored {
		properties = append(properties, property{box{kind: "imir", body: []byte{0}}, true})
	}
	return properties
}
