package heif

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"

	"satchel/internal/imaging/codec"
)

// A source is a file being read, split into its top-level parts.
type source struct {
	data        []byte
	meta, movie []byte // the bodies of the meta and moov boxes
	video       []byte // a motion photo's
	// budget bounds the bytes that all items and samples may add up to. They
	// may overlap, so a small file could otherwise ask for endless work.
	budget int
}

func newSource(data []byte) (*source, error) {
	s := &source{data: data, budget: 4*len(data) + 16<<20}
	for b := range boxes(data) {
		switch {
		case b.kind == "ftyp" && b.start > 0:
			s.video = data[b.start:] // appended as it is
			return s, nil
		case b.cut && (b.kind == "meta" && s.meta == nil || b.kind == "moov" && s.movie == nil):
			return nil, fmt.Errorf("in the %s box: %w", b.kind, codec.ErrTruncated)
		case b.kind == "meta" && s.meta == nil:
			s.meta = b.body
		case b.kind == "moov" && s.movie == nil:
			s.movie = b.body
		case b.kind == "mpvd": // Android's Motion Photo format
			s.video = b.body
		case b.kind == "sefd" && s.video == nil: // Samsung's trailer
			_, video, _ := bytes.Cut(b.body, []byte("MotionPhoto_Data"))
			if len(video) > 8 && string(video[4:8]) == "ftyp" {
				s.video = video
			}
		}
	}
	return s, nil
}

func (s *source) spend(amount int) error {
	if s.budget -= amount; s.budget < 0 {
		return errors.New("the file's parts add up to many times its length")
	}
	return nil
}

// take returns a run of origin, which is the file or part of it.
func (s *source) take(origin []byte, offset, length uint64) ([]byte, error) {
	if size := uint64(len(origin)); offset >= size || length > size-offset {
		return nil, fmt.Errorf("data is missing: %w", codec.ErrTruncated)
	}
	if err := s.spend(int(length)); err != nil {
		return nil, err
	}
	return origin[offset : offset+length : offset+length], nil
}

// Read describes a file. The result refers to data and is no larger than a
// small multiple of it.
//
// An AVIF file is read as its image sequence unless its major brand says that
// it is a still. Any other is read as its primary item.
func Read(data []byte) (*File, error) {
	s, err := newSource(data)
	if err != nil {
		return nil, err
	}
	isSequence := HasBrand(data, "avis") && !bytes.HasPrefix(find(data, "ftyp"), []byte("avif"))
	var f *File
	switch {
	case isSequence && s.movie != nil:
		f, err = s.readSequence()
	case !isSequence && s.meta != nil:
		f, err = s.readStill()
	case s.movie != nil:
		err = &codec.UnsupportedError{Feature: "a HEIF image sequence without a still picture"}
	default:
		err = fmt.Errorf("no picture is described: %w", codec.ErrTruncated)
	}
	if err != nil {
		return nil, err
	}
	if s.video != nil {
		f.Meta.Other = append(f.Meta.Other, "motion-photo video")
	}
	f.Damage = cmp.Or(f.Damage, f.checkLayers())
	return f, nil
}

// checkLayers refuses a file whose decoding would cost far more than its frame
// size says, since that size is all that the caller's limits see.
func (f *File) checkLayers() error {
	const allowance = 2048 * 2048 // for the padding of small pictures
	frames := float64(max(len(f.Delays), 1))
	for _, l := range f.Layers() {
		if l.Size != f.Colour.Size {
			return &codec.UnsupportedError{Feature: "an alpha channel of another size than its picture"}
		}
		coded := area(l.Cells[0].Size) * float64(len(l.Cells))
		if frames*(coded-4*area(f.Crop.Size())) > allowance {
			return &codec.UnsupportedError{Feature: "a picture that shows less than a quarter of its coded pixels"}
		}
	}
	return nil
}

func area(size image.Point) float64 { return float64(size.X) * float64(size.Y) }
