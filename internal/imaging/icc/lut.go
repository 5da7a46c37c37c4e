package icc

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// readTable reads a transform from the device to the connection space.
func (p *Profile) readTable(tag []byte, lab bool) error {
	if len(tag) < 32 {
		return errShort
	}
	if in, out := int(tag[8]), int(tag[9]); in != p.Space.Channels() || out != 3 {
		return fmt.Errorf("its table maps %d channels to %d", in, out)
	}
	var err error
	labScale := float32(1)
	switch kind := string(tag[:4]); kind {
	case "mft1":
		err = p.readLegacy(tag, 1)
	case "mft2":
		err = p.readLegacy(tag, 2)
		labScale = float32(0xFFFF) / 0xFF00 // this type alone ends L* at FF00h
	case "mAB ":
		err = p.readAToB(tag)
	default:
		err = fmt.Errorf("its table has the type %q", kind)
	}
	if lab {
		p.stages = append(p.stages, labToRelativeXYZ(labScale))
		p.last = affine{matrix: diagonal(d50)}
	} else {
		const top = float64(0xFFFF) / 0x8000 // of the encoding of XYZ (section 6.3.4.2)
		p.last = affine{matrix: diagonal(vector{top, top, top})}
	}
	return err
}

// readLegacy reads a lut8Type (section 10.11) or a lut16Type (10.10). Their
// matrix applies only to XYZ input, which no picture has.
func (p *Profile) readLegacy(tag []byte, width int) error {
	if len(tag) < 52 {
		return errShort
	}
	inputs, outputs, rest := uint64(256), uint64(256), tag[48:]
	if width == 2 {
		inputs, outputs, rest = uint64(binary.BigEndian.Uint16(rest)), uint64(binary.BigEndian.Uint16(rest[2:])), rest[4:]
	}
	var err error
	if p.input, rest, err = readTables(rest, p.Space.Channels(), inputs, width); err != nil {
		return err
	}
	g, rest, err := readGrid(rest, slices.Repeat(tag[10:11], len(p.input)), width)
	if err != nil {
		return err
	}
	p.stages = append(p.stages, g.interpolate)
	output, _, err := readTables(rest, 3, outputs, width)
	p.addCurves(output)
	return err
}

func readTables(b []byte, channels int, entries uint64, width int) ([]curve, []byte, error) {
	if entries < 2 {
		return nil, nil, errors.New("a curve has fewer than two points")
	}
	var curves []curve
	for range channels {
		t, rest, err := readSamples(b, entries, width)
		if err != nil {
			return nil, nil, err
		}
		curves, b = append(curves, t.curve), rest
	}
	return curves, b, nil
}

// readAToB reads a lutAToBType (section 10.12): A curves, grid, M curves, matrix
// and B curves, each of which may be absent.
func (p *Profile) readAToB(tag []byte) error {
	const bAt, matrixAt, mAt, gridAt, aAt = 12, 16, 20, 24, 28
	part := func(at int) []byte {
		if offset := u32(tag[at:]); offset != 0 {
			return clip(tag, offset, uint64(len(tag)))
		}
		return nil
	}
	channels := p.Space.Channels()
	a, errA := readCurves(part(aAt), channels)
	m, errM := readCurves(part(mAt), 3)
	b, errB := readCurves(part(bAt), 3)
	if err := cmp.Or(errA, errM, errB); err != nil {
		return err
	}
	p.input = a
	if data := part(gridAt); data != nil || channels != 3 {
		if len(data) < 20 || data[16] != 1 && data[16] != 2 {
			return errors.New("its grid is damaged")
		}
		g, _, err := readGrid(data[20:], data[:channels], int(data[16]))
		if err != nil {
			return err
		}
		p.stages = append(p.stages, g.interpolate)
	}
	p.addCurves(m)
	if data := part(matrixAt); data != nil {
		if len(data) < 48 {
			return errShort
		}
		e := fixedNumbers(data, 12)
		p.stages = append(p.stages, affine{matrix{vector(e), vector(e[3:]), vector(e[6:])}, vector(e[9:])}.apply)
	}
	p.addCurves(b)
	return nil
}

// readCurves reads n curves that are each padded to four bytes.
// If b is nil, they change nothing.
func readCurves(b []byte, n int) ([]curve, error) {
	if b == nil {
		return slices.Repeat([]curve{power(1)}, n), nil
	}
	var curves []curve
	for range n {
		c, size, err := readCurve(b)
		if err != nil {
			return nil, err
		}
		curves, b = append(curves, c), b[min(len(b), (size+3)&^3):]
	}
	return curves, nil
}

// addCurves appends a stage for the curves of three channels, unless it would
// change nothing, as is usual.
func (p *Profile) addCurves(curves []curve) {
	const points = 4096
	var tables [3]table
	changes := false
	for i, c := range curves {
		tables[i] = c.sample(points)
		for j, y := range tables[i] {
			changes = changes || math.Abs(float64(y)-float64(j)/(points-1)) > 1.0/math.MaxUint16
		}
	}
	if !changes {
		return
	}
	p.stages = append(p.stages, func(row []pixel) {
		for i := range row {
			c := &row[i]
			c[0], c[1], c[2] = tables[0].at(c[0]), tables[1].at(c[1]), tables[2].at(c[2])
		}
	})
}
