package jpeg

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg/app"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/entropy"
	"satchel/internal/imaging/codec/jpeg/segment"
)

var errNotJPEG = errors.New("the file does not start like a JPEG")

// A file is a parsed JPEG whose scans are still coded.
type file struct {
	frame
	scans    []codedScan
	damage   error // why the pixels cannot be decoded, if the headers already tell
	segments app.Segments
	trailer  []byte // what follows the image's end
}

// tableSlots is how many tables of each kind can be defined at a time (B.2.4).
const tableSlots = 4

// A parser holds the definitions that are in force at a point of a file.
type parser struct {
	*file
	quantisation    [tableSlots]*dct.Table
	huffman         [2][tableSlots]*entropy.Spec
	restartInterval int
	stepsSlot       [entropy.MaxComponents]uint8 // each component's quantisation table
	progress        progress
}

// parse reads a file's headers. It fails only if they give no usable frame.
func parse(data []byte) (*file, error) {
	if !match(data) {
		return nil, errNotJPEG
	}
	p := parser{file: new(file)}
	for class, specs := range entropy.Typical() {
		copy(p.huffman[class][:], specs[:])
	}
	var err error
	scanner := segment.NewScanner(data)
	for s := range scanner.All {
		p.segments.Add(s)
		if err == nil {
			err = p.parseSegment(s)
		}
	}
	err = cmp.Or(err, scanner.Err())
	if p.components == nil {
		return nil, cmp.Or(err, errors.New("the file has no frame header"))
	}
	p.space = colourSpaceOf(p.components, p.segments.Colour)
	p.trailer = scanner.Rest()

	// Flaws after the last bit of the picture are harmless. A progressive file
	// may also end properly without having sent every bit.
	if n := len(p.components); !p.progress.complete(n) {
		if p.damage = err; err == nil && !p.progress.started(n) {
			p.damage = fmt.Errorf("%w: a component has no scan", codec.ErrTruncated)
		}
	}
	return p.file, nil
}

func (p *parser) parseSegment(s segment.Segment) error {
	switch m := s.Marker; {
	case m == segment.SOF0, m == segment.SOF1, m == segment.SOF2:
		return p.parseFrame(s.Body, m == segment.SOF2)
	case m == segment.DQT:
		return p.parseQuantisation(s.Body)
	case m == segment.DHT:
		return p.parseHuffman(s.Body)
	case m == segment.DRI:
		if len(s.Body) != 2 {
			return errors.New("the restart interval is malformed")
		}
		p.restartInterval = int(binary.BigEndian.Uint16(s.Body))
	case m == segment.SOS:
		return p.parseScan(s)
	case p.components != nil:
		// The frame is of a known kind, so the markers below can only be damage.
	case m == segment.SOF3, m == segment.SOF55:
		return unsupported("lossless JPEG")
	case m == segment.DHP, segment.SOF5 <= m && m <= segment.SOF7:
		return unsupported("hierarchical JPEG")
	case segment.SOF9 <= m && m <= segment.SOF15 && m != segment.DAC:
		return &codec.UnsupportedError{
			Feature: "arithmetic-coded JPEG",
			Fix:     "Rewrite it without loss first: jpegtran -copy all -outfile new.jpg old.jpg",
		}
	}
	return nil
}

func unsupported(feature string) error {
	return &codec.UnsupportedError{Feature: feature, Fix: "Export it as PNG, TIFF or ordinary JPEG from the program that made it."}
}

// parseFrame reads a frame header (B.2.2).
func (p *parser) parseFrame(body []byte, progressive bool) error {
	if p.components != nil {
		return errors.New("the file has two frame headers")
	}
	if len(body) < 6 || len(body) != 6+3*int(body[5]) {
		return errors.New("the frame header is malformed")
	}
	precision, count := body[0], int(body[5])
	size := image.Pt(int(binary.BigEndian.Uint16(body[3:])), int(binary.BigEndian.Uint16(body[1:])))
	switch {
	case precision == 12:
		return unsupported("12-bit JPEG")
	case precision != 8 || size.X == 0 || count == 0:
		return fmt.Errorf("the frame header claims %d components of %d bits, %d pixels wide", count, precision, size.X)
	case size.Y == 0:
		return unsupported("JPEG that states its height after its pixels")
	case count == 2 || count > entropy.MaxComponents:
		return unsupported(fmt.Sprintf("JPEG with %d components", count))
	}
	components := make([]component, count)
	for i := range components {
		entry := body[6+3*i:]
		h, v := nibbles(entry[1])
		if h < 1 || h > 4 || v < 1 || v > 4 || entry[2] >= tableSlots {
			return fmt.Errorf("component %d claims sampling %dx%d and quantisation table %d", i+1, h, v, entry[2])
		}
		if count == 1 {
			h, v = 1, 1 // sampling is relative to the other components
		}
		components[i], p.stepsSlot[i] = component{id: entry[0], sampling: image.Pt(h, v)}, entry[2]
	}
	p.frame = frame{size: size, progressive: progressive, components: components}
	return nil
}

// parseQuantisation reads quantisation tables (B.2.4.1).
func (p *parser) parseQuantisation(body []byte) error {
	for len(body) > 0 {
		var steps dct.Table
		wide, slot := nibbles(body[0])
		end := 1 + len(steps)<<wide
		if wide > 1 || slot >= tableSlots || end > len(body) {
			return errors.New("a quantisation table is malformed")
		}
		for k := range steps {
			if wide == 1 {
				steps[k] = binary.BigEndian.Uint16(body[1+2*k:])
			} else {
				steps[k] = uint16(body[1+k])
			}
		}
		p.quantisation[slot], body = &steps, body[end:]
	}
	return nil
}

// parseHuffman reads Huffman tables (B.2.4.2). Their codes are checked when a scan uses them.
func (p *parser) parseHuffman(body []byte) error {
	for len(body) > 0 {
		var spec entropy.Spec
		class, slot := nibbles(body[0])
		start := 1 + len(spec.Counts)
		end := start
		copy(spec.Counts[:], body[1:])
		for _, count := range spec.Counts {
			end += int(count)
		}
		if class > int(entropy.AC) || slot >= tableSlots || end > len(body) {
			return errors.New("a Huffman table is malformed")
		}
		spec.Symbols = body[start:end]
		p.huffman[class][slot], body = &spec, body[end:]
	}
	return nil
}

func nibbles(b byte) (high, low int) { return int(b >> 4), int(b & 15) }
