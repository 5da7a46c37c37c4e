package gif

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

func open(data []byte) (*codec.Picture, error) {
	start, err := newScanner(data)
	if err != nil {
		return nil, err
	}
	screen, count, err := survey(start)
	if err != nil {
		return nil, err
	}
	header := codec.Header{Frames: make([]codec.Frame, 0, count), Plays: 1, Lossless: true}
	blocks, state := start, screenState{screen: screen, blank: true}
	blocks.extension = func(label byte, body subBlocks) { readExtension(&header, label, body) }
	for f, damage := range blocks.frames() {
		if damage != nil { // listed, so that decoding fails there
			header.Frames = append(header.Frames, codec.Frame{Size: screen.Max, Layout: raster.Layout{Model: raster.Indexed}})
			break
		}
		shown := state.with(f)
		header.Frames = append(header.Frames, codec.Frame{Size: screen.Max, Layout: shown.layout(), Delay: f.delay})
		state = state.after(f, shown)
	}
	decode := func(ctx context.Context, _ int) codec.Frames {
		return func(yield func(*raster.Image, error) bool) { play(ctx, start, screen, yield) }
	}
	return &codec.Picture{Header: header, Decode: decode}, nil
}

// survey counts the frames and finds the screen, which grows to hold the first
// frame. Later ones are cut off at its edge.
func survey(blocks scanner) (screen image.Rectangle, count int, err error) {
	for f, damage := range blocks.frames() {
		if count++; count == 1 {
			screen.Max = image.Pt(max(blocks.screen.X, f.region.Max.X), max(blocks.screen.Y, f.region.Max.Y))
			err = damage
		}
	}
	switch {
	case count == 0 && !blocks.ended:
		return screen, 0, fmt.Errorf("before the first GIF frame: %w", codec.ErrTruncated)
	case count == 0 || screen.Empty():
		return screen, 0, cmp.Or(err, errors.New("the GIF holds no picture"))
	default:
		return screen, count, nil
	}
}

// The identifiers of application extensions (§26), each as its whole sub-block.
const (
	loopApplication    = "\x0bNETSCAPE2.0"
	oldLoopApplication = "\x0bANIMEXTS1.0"
	xmpApplication     = "\x0bXMP DataXMP"
	iccApplication     = "\x0bICCRGBG1012"
)

// application returns the rest of an application extension with the identifier id.
func application(label byte, body subBlocks, id string) (subBlocks, bool) {
	rest, ok := bytes.CutPrefix(body, []byte(id))
	return rest, ok && label == applicationLabel
}

func readExtension(header *codec.Header, label byte, body subBlocks) {
	name := func(what string) {
		if !slices.Contains(header.Meta.Other, what) {
			header.Meta.Other = append(header.Meta.Other, what)
		}
	}
	switch label {
	case commentLabel:
		name("GIF comment")
	case plainTextLabel:
		name("GIF plain text")
	}
	for _, id := range [...]string{loopApplication, oldLoopApplication} {
		if rest, ok := application(label, body, id); ok {
			readLoop(header, rest)
		}
	}
	if rest, ok := application(label, body, iccApplication); ok && header.Meta.ICC == nil {
		header.Meta.ICC = rest.appendTo(nil)
	}
	if rest, ok := application(label, body, xmpApplication); ok && header.Meta.XMP == nil {
		header.Meta.XMP = slices.Concat(xmpPieces(rest)...)
	}
}

// readLoop reads the number of repeats, which come on top of the first play.
func readLoop(header *codec.Header, body subBlocks) {
	for data := range body.all() {
		if len(data) >= 3 && data[0] == 1 {
			if header.Plays = int(binary.LittleEndian.Uint16(data[1:])); header.Plays > 0 {
				header.Plays++
			}
		}
	}
}

// xmpRamp starts the countdown that follows an XMP packet. The packet is stored
// as it is, and the countdown leads a reader that takes its bytes for sub-block
// sizes to the terminator (XMP specification, part 3).
const xmpRamp = "\x01\xff\xfe\xfd"

// xmpPieces returns the parts of an XMP extension that make up its packet.
func xmpPieces(body subBlocks) [][]byte {
	if packet, _, ok := bytes.Cut(body, []byte(xmpRamp)); ok {
		return [][]byte{packet}
	}
	return slices.Collect(body.all()) // from a writer that knew only sub-blocks
}

func editBlocks(data []byte, edit func(meta.Kind, []byte)) ([]byte, error) {
	data = slices.Clone(data)
	blocks, err := newScanner(data)
	if err != nil {
		return nil, err
	}
	blocks.extension = func(label byte, body subBlocks) {
		rest, ok := application(label, body, xmpApplication)
		if !ok {
			return
		}
		pieces := xmpPieces(rest)
		packet := slices.Concat(pieces...)
		edit(meta.XMP, packet)
		packet = bytes.ReplaceAll(packet, []byte{0}, []byte{' '}) // a zero would end the extension
		for _, piece := range pieces {
			packet = packet[copy(piece, packet):]
		}
	}
	for _, err := range blocks.frames() {
		if err != nil && !errors.Is(err, codec.ErrTruncated) {
			return nil, err // more blocks may lie behind the damage
		}
	}
	return data, nil
}
