package gif

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"iter"
	"time"

	"satchel/internal/imaging/codec"
)

// A frame is one stored image with its graphic control extension.
type frame struct {
	region      image.Rectangle
	delay       time.Duration
	disposal    disposal
	transparent int
	interlaced  bool
	table       []byte // red, green and blue for each index
	codeSize    int
	data        subBlocks
}

// subBlocks are a chain of data sub-blocks (§15) as the file holds it, with its
// terminator unless the file ends first.
type subBlocks []byte

// all yields the data of each sub-block.
func (s subBlocks) all() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := s; len(rest) > 0 && rest[0] != 0; {
			end := min(1+int(rest[0]), len(rest))
			if !yield(rest[1:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// appendTo appends the data of all the sub-blocks.
func (s subBlocks) appendTo(dst []byte) []byte {
	for data := range s.all() {
		dst = append(dst, data...)
	}
	return dst
}

// A scanner walks a file's blocks without decoding or copying any. A copy of it
// carries on from the same place.
type scanner struct {
	rest   []byte
	short  bool // whether something was asked for beyond the end
	ended  bool // whether the trailer was reached
	screen image.Point
	global []byte
	// extension, if set, is given each extension other than graphic control.
	extension func(label byte, body subBlocks)
}

// newScanner reads the logical screen descriptor (§18) and the global colour table.
func newScanner(data []byte) (scanner, error) {
	if !match(data) {
		return scanner{}, errors.New("the GIF signature is missing")
	}
	s := scanner{rest: data[len("GIF89a"):]}
	if descriptor := s.take(7); !s.short {
		s.screen = pointAt(descriptor)
		s.global = s.colourTable(descriptor[4])
	}
	if s.short {
		return s, fmt.Errorf("in the GIF header: %w", codec.ErrTruncated)
	}
	if s.global == nil { // the choice is the decoder's (§11)
		for i := range 256 {
			s.global = append(s.global, byte(i), byte(i), byte(i))
		}
	}
	return s, nil
}

func pointAt(data []byte) image.Point {
	return image.Pt(int(binary.LittleEndian.Uint16(data)), int(binary.LittleEndian.Uint16(data[2:])))
}

func (s *scanner) take(n int) []byte {
	if n > len(s.rest) {
		n, s.short = len(s.rest), true
	}
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

// takeByte returns zero at the end of the file.
func (s *scanner) takeByte() byte {
	if b := s.take(1); len(b) == 1 {
		return b[0]
	}
	return 0
}

func (s *scanner) takeSubBlocks() subBlocks {
	start := s.rest
	for size := s.takeByte(); size != 0; size = s.takeByte() {
		s.take(int(size))
	}
	return start[:len(start)-len(s.rest)]
}

func (s *scanner) colourTable(flags byte) []byte {
	if flags&colourTableFlag == 0 {
		return nil
	}
	return s.take(3 * (2 << (flags & tableSizeMask)))
}

// frames yields the remaining frames. One that was begun but cannot be read
// comes last, as an error.
func (s *scanner) frames() iter.Seq2[frame, error] {
	return func(yield func(frame, error) bool) {
		for {
			f, found, err := s.next()
			if !found && err == nil || !yield(f, err) || err != nil {
				return
			}
		}
	}
}

func cutFrame() error { return fmt.Errorf("in a GIF frame's header: %w", codec.ErrTruncated) }

func (s *scanner) next() (f frame, found bool, err error) {
	f.transparent = noIndex
	announced := false
	for len(s.rest) > 0 {
		switch b := s.takeByte(); b {
		case 0: // some encoders write a terminator too many
		case trailer:
			s.ended = true
			return f, false, nil
		case imageSeparator:
			return f, true, s.readImage(&f)
		case extensionIntroducer:
			label, body := s.takeByte(), s.takeSubBlocks()
			if label == graphicControlLabel {
				announced = true
				f.readControl(body)
			} else if s.extension != nil {
				s.extension(label, body)
			}
		default:
			// Rubbish in place of the trailer is harmless, but before it may hide frames.
			if announced || len(s.rest) > 0 && s.rest[len(s.rest)-1] == trailer {
				return f, false, fmt.Errorf("the GIF is damaged: no block starts with %#02x", b)
			}
			s.rest = nil
		}
	}
	if announced {
		return f, false, cutFrame()
	}
	return f, false, nil
}

// readControl reads a graphic control extension (§23).
func (f *frame) readControl(body subBlocks) {
	if len(body) < 5 || body[0] < 4 {
		return
	}
	flags := body[1]
	f.delay = time.Duration(binary.LittleEndian.Uint16(body[2:])) * tick
	if f.disposal = disposal(flags >> disposalShift & 7); f.disposal == 4 {
		f.disposal = restorePrevious // as some encoders and all browsers have it
	}
	if f.transparent = noIndex; flags&transparentFlag != 0 {
		f.transparent = int(body[4])
	}
}

// readImage reads an image descriptor (§20) and finds the image's data (§22).
func (s *scanner) readImage(f *frame) error {
	descriptor := s.take(9)
	if s.short {
		return cutFrame()
	}
	corner := pointAt(descriptor)
	f.region = image.Rectangle{Min: corner, Max: corner.Add(pointAt(descriptor[4:]))}
	f.interlaced = descriptor[8]&interlaceFlag != 0
	if f.table = s.colourTable(descriptor[8]); f.table == nil {
		f.table = s.global
	}
	if f.codeSize = int(s.takeByte()); s.short {
		return cutFrame()
	}
	f.data = s.takeSubBlocks()
	return nil
}
