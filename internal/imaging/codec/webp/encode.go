package webp

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// The largest values that the fields of an animation hold.
const (
	maxDelay = (1<<24 - 1) * time.Millisecond
	maxPlays = 1<<16 - 1
)

var errWrongFrames = errors.New("the frames are not the ones that the header describes")

func encode(ctx context.Context, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
	s := settingsFor(options)
	c := container{
		canvas:   header.Frames[0].Size,
		alpha:    header.Frames[0].Layout.Alpha,
		animated: len(header.Frames) > 1,
		plays:    min(header.Plays, maxPlays),
		meta:     header.Meta,
	}
	var previous *raster.Image
	for m, err := range frames {
		if err != nil {
			return nil, err
		}
		if len(c.frames) == len(header.Frames) || m.Size() != c.canvas {
			return nil, errWrongFrames
		}
		area := changedArea(previous, m)
		b, err := s.compress(ctx, m.Crop(area))
		if err != nil {
			return nil, err
		}
		delay := min(header.Frames[len(c.frames)].Delay.Round(time.Millisecond), maxDelay)
		c.frames = append(c.frames, frame{bitstream: b, at: area.Min, delay: delay})
		previous = m
	}
	if len(c.frames) < len(header.Frames) {
		return nil, errWrongFrames
	}
	return append([]string{s.String()}, lostTiming(header)...), c.write(w)
}

func lostTiming(header codec.Header) (notes []string) {
	if len(header.Frames) == 1 {
		return nil
	}
	if header.Plays > maxPlays {
		notes = append(notes, fmt.Sprintf("plays reduced to %d, the most that WebP holds", maxPlays))
	}
	for _, f := range header.Frames {
		if f.Delay > maxDelay {
			return append(notes, fmt.Sprintf("delays shortened to %d ms, the most that WebP holds", maxDelay.Milliseconds()))
		}
	}
	return notes
}

// changedArea returns the part of m that must be stored when previous is on the
// canvas. It is never empty, and starts at even coordinates as a frame must.
func changedArea(previous, m *raster.Image) image.Rectangle {
	whole := image.Rectangle{Max: m.Size()}
	if previous == nil || previous.Subsampling != m.Subsampling {
		return whole
	}
	area := m.ChangedSince(previous)
	return image.Rect(area.Min.X&^1, area.Min.Y&^1, max(area.Max.X, 1), max(area.Max.Y, 1)).Intersect(whole)
}

// write writes the file, in the simple format if that can hold it.
func (c *container) write(w io.Writer) error {
	list := c.pictureChunks()
	var flags byte
	if len(c.meta.ICC) > 0 {
		flags |= flagICC
		list = append([]chunk{{id: idICC, data: c.meta.ICC}}, list...)
	}
	if len(c.meta.EXIF) > 0 {
		flags |= flagEXIF
		list = append(list, chunk{id: idEXIF, data: c.meta.EXIF})
	}
	if len(c.meta.XMP) > 0 {
		flags |= flagXMP
		list = append(list, chunk{id: idXMP, data: c.meta.XMP})
	}
	if c.alpha {
		flags |= flagAlpha
	}
	if c.animated {
		flags |= flagAnimation
	}

	file := []byte("RIFF....WEBP")
	if len(list) > 1 {
		file = appendChunks(file, chunk{id: idExtended, data: appendUint24([]byte{flags, 0, 0, 0}, c.canvas.X-1, c.canvas.Y-1)})
	}
	file = appendChunks(file, list...)
	if int64(len(file)) > math.MaxUint32 {
		return &codec.UnsupportedError{Feature: "a WebP file of over 4 GiB", Fix: "Lower the quality or the size."}
	}
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-chunkHeaderSize))
	_, err := w.Write(file)
	return err
}

func (c *container) pictureChunks() []chunk {
	if !c.animated {
		return c.frames[0].chunks()
	}
	transparent := make([]byte, 4)
	list := []chunk{{id: idAnimation, data: binary.LittleEndian.AppendUint16(transparent, uint16(c.plays))}}
	for _, f := range c.frames {
		fields := appendUint24(nil, f.at.X/2, f.at.Y/2, f.size.X-1, f.size.Y-1, int(f.delay.Milliseconds()))
		list = append(list, chunk{id: idFrame, data: appendChunks(append(fields, flagNoBlend), f.chunks()...)})
	}
	return list
}
