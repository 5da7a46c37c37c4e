package jpeg

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"satchel/internal/imaging/codec/jpeg/app"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/entropy"
	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/meta"
)

// write writes a whole file (B.2.1). Its notes name the metadata that it left out.
func write(ctx context.Context, w io.Writer, f *frame, blocks source, set meta.Set, coding coding) (notes []string, err error) {
	// A bufio.Writer keeps its first error for Flush to return.
	out := bufio.NewWriterSize(w, 1<<16)
	emit := func(data []byte) { _, _ = out.Write(data) }

	header, notes := app.Append(segment.AppendMarker(nil, segment.SOI), f.space.colour(set.DPI != meta.DPI{}), set)
	emit(f.appendHeader(header))
	restartInterval := 0
	for _, s := range f.script() {
		specs := entropy.Typical()
		if coding != typical {
			if specs, err = s.optimalTables(ctx, blocks); err != nil {
				return nil, err
			}
		}
		intervals, err := s.encode(ctx, blocks, entropy.NewEncoder(specs))
		if err != nil {
			return nil, err
		}
		header = s.appendHuffman(header[:0], specs)
		if length := s.restartInterval(); length != restartInterval {
			header, restartInterval = segment.Append(header, segment.DRI, uint16Bytes(length)), length
		}
		emit(s.appendHeader(header))
		for i, interval := range intervals {
			if i > 0 {
				emit(segment.AppendMarker(nil, segment.Restart(i-1)))
			}
			emit(interval)
		}
	}
	emit(segment.AppendMarker(nil, segment.EOI))
	return notes, out.Flush()
}

// appendHeader appends the quantisation tables and the frame header (B.2.4.1, B.2.2).
func (f *frame) appendHeader(dst []byte) []byte {
	// Chrominance keeps a table of its own even if it is equal, as readers are used to.
	type table struct {
		steps  dct.Table
		chroma bool
	}
	var (
		tables     []table
		components []byte
	)
	marker := segment.SOF0
	for i, c := range f.components {
		t := table{*c.steps, f.space.isChroma(i)}
		slot := slices.Index(tables, t)
		if slot < 0 {
			slot, tables = len(tables), append(tables, t)
			wide := slices.Max(c.steps[:]) > maxBaselineStep
			if dst = appendQuantisation(dst, slot, c.steps, wide); wide {
				marker = segment.SOF1
			}
		}
		components = append(components, c.id, byte(c.sampling.X<<4|c.sampling.Y), byte(slot))
	}
	if f.progressive {
		marker = segment.SOF2
	}
	const precision = 8
	return segment.Append(dst, marker,
		[]byte{precision}, uint16Bytes(f.size.Y), uint16Bytes(f.size.X), []byte{byte(len(f.components))}, components)
}

func appendQuantisation(dst []byte, slot int, steps *dct.Table, wide bool) []byte {
	body := []byte{byte(slot)}
	if wide {
		body[0] |= 1 << 4
	}
	for _, step := range steps {
		if wide {
			body = append(body, byte(step>>8))
		}
		body = append(body, byte(step))
	}
	return segment.Append(dst, segment.DQT, body)
}

// appendHuffman appends the tables that the scan uses (B.2.4.2).
func (s scan) appendHuffman(dst []byte, specs entropy.Specs) []byte {
	for class := range specs {
		for slot, spec := range specs[class] {
			inSlot := func(c int) bool { return s.frame.huffmanSlot(c) == slot }
			if s.uses(entropy.Class(class)) && slices.ContainsFunc(s.components, inSlot) {
				dst = segment.Append(dst, segment.DHT, []byte{byte(class<<4 | slot)}, spec.Counts[:], spec.Symbols)
			}
		}
	}
	return dst
}

// appendHeader appends the scan header (B.2.3).
func (s scan) appendHeader(dst []byte) []byte {
	body := []byte{byte(len(s.components))}
	for _, c := range s.components {
		slot := s.frame.huffmanSlot(c)
		body = append(body, s.frame.components[c].id, byte(slot<<4|slot))
	}
	return segment.Append(dst, segment.SOS, body, []byte{byte(s.band.Start), byte(s.band.End), byte(s.band.High<<4 | s.band.Low)})
}

func uint16Bytes(n int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(n)) }
