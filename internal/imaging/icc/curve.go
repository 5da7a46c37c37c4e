package icc

import (
	"encoding/binary"
	"errors"
	"math"
)

// A curve maps one channel from [0, 1] to about the same range.
type curve func(float64) float64

// A table is a curve's values at two or more even steps.
type table []float32

// sample returns n values of a curve.
func (c curve) sample(n int) table {
	t := make(table, n)
	for i := range t {
		t[i] = unit(float32(c(float64(i) / float64(n-1))))
	}
	return t
}

// at interpolates the table.
func (t table) at(x float32) float32 {
	x = unit(x) * float32(len(t)-1)
	i := min(int(x), len(t)-2)
	return t[i] + (x-float32(i))*(t[i+1]-t[i])
}

func (t table) curve(x float64) float64 { return float64(t.at(float32(x))) }

// unit clamps x to [0, 1], and makes NaN zero.
func unit(x float32) float32 {
	if x > 1 {
		return 1
	}
	if x > 0 {
		return x
	}
	return 0
}

// readSamples reads n unsigned numbers of 1 or 2 bytes, scaled to [0, 1], and
// returns the bytes after them.
func readSamples(b []byte, n uint64, width int) (table, []byte, error) {
	if n > uint64(len(b)/width) {
		return nil, nil, errShort
	}
	t := make(table, n)
	for i := range t {
		if width == 1 {
			t[i] = float32(b[i]) / math.MaxUint8
		} else {
			t[i] = float32(binary.BigEndian.Uint16(b[2*i:])) / math.MaxUint16
		}
	}
	return t, b[len(t)*width:], nil
}

// readCurve reads a curveType (section 10.6) or parametricCurveType (10.18),
// and returns its length in bytes.
func readCurve(b []byte) (curve, int, error) {
	const head = 12
	switch {
	case hasType(b, "curv", head):
		t, _, err := readSamples(b[head:], u32(b[8:]), 2)
		c := t.curve
		switch len(t) {
		case 0:
			c = power(1)
		case 1:
			c = power(float64(binary.BigEndian.Uint16(b[head:])) / 256)
		}
		return c, head + 2*len(t), err
	case hasType(b, "para", head):
		counts := [...]int{1, 3, 4, 5, 7}
		function := int(binary.BigEndian.Uint16(b[8:]))
		if function >= len(counts) || len(b) < head+4*counts[function] {
			return nil, 0, errors.New("a parametric curve is damaged")
		}
		return parametric(function, fixedNumbers(b[head:], counts[function])), head + 4*counts[function], nil
	default:
		return nil, 0, errors.New("a tone curve is missing")
	}
}

func power(gamma float64) curve {
	return func(x float64) float64 { return math.Pow(x, gamma) }
}

// parametric returns one of the functions of table 68, as a case of the last.
func parametric(function int, parameters []float64) curve {
	var p [7]float64
	copy(p[:], parameters)
	g, a, b, c, d, e, f := p[0], p[1], p[2], p[3], p[4], p[5], p[6]
	switch function {
	case 0:
		return power(g)
	case 1, 2:
		c, d, e, f = 0, -b/a, c, c
	}
	return func(x float64) float64 {
		if x >= d {
			return math.Pow(max(a*x+b, 0), g) + e
		}
		return c*x + f
	}
}
