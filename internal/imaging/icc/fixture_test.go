package icc

import (
	"encoding/binary"
	"math"
	"slices"
)

// profiles returns one profile of each construction. None is sRGB.
func profiles() map[string][]byte {
	p3 := gamuts[12].gamut
	version2 := matrixProfile("", p3, sampledCurve(256, func(x float64) float64 { return 0.02 + 0.98*x*x }))
	version2[versionAt] = 2
	gamma := append(binary.BigEndian.AppendUint32(typeHeader("curv"), 1), 2, 0x33)
	return map[string][]byte{
		"Display P3":   ForCICP(12, 13),
		"DCI white":    ForCICP(11, 5),
		"linear":       matrixProfile("", gamuts[9].gamut, sampledCurve(0, nil)),
		"curv gamma":   matrixProfile("", p3, gamma),
		"raised black": version2,
		"para 1":       matrixProfile("", p3, curveTag(1, 2, 1.1, -0.1)),
		"para 2":       matrixProfile("", p3, curveTag(2, 2, 1.09, -0.1, 0.02)),
		"para 4":       matrixProfile("", p3, curveTag(4, 2, 0.99, 0, 0.1, 0.1, 0.01, 0.01)),
		"grey":         greyProfile("XYZ ", curveTag(0, 1.8)),
		"grey Lab":     greyProfile("Lab ", curveTag(0, 1.2)),
		"mft2 grey":    tableProfile(2, "GRAY", "Lab ", legacyTable(1, 2, func(v []float64) vector { return vector{v[0], 0.5, 0.5} })),
		"mft1 CMYK":    tableProfile(2, "CMYK", "Lab ", legacyTable(4, 1, press)),
		"mft2 CMYK":    tableProfile(2, "CMYK", "Lab ", legacyTable(4, 2, press)),
		"mft2 RGB":     tableProfile(2, "RGB ", "XYZ ", legacyTable(3, 2, screen)),
		"mAB CMYK":     tableProfile(4, "CMYK", "Lab ", aToBTable([]byte{3, 5, 4, 6}, press, diagonal(vector{1, 1, 1}))),
		"mAB RGB":      tableProfile(4, "RGB ", "XYZ ", aToBTable([]byte{5, 6, 7}, squares, half.times(p3.toPCS()))),
		"mAB no grid":  tableProfile(4, "RGB ", "XYZ ", aToBTable(nil, nil, half.times(p3.toPCS()))),
	}
}

// half takes XYZ to its encoding in a table.
var half = diagonal(vector{0.5, 0.5, 0.5})

func squares(v []float64) vector { return vector{v[0] * v[0], v[1] * v[1], v[2] * v[2]} }

func screen(v []float64) vector { return half.times(gamuts[9].toPCS()).apply(squares(v)) }

// press is a made-up printer, from inks to encoded Lab.
func press(ink []float64) vector {
	c, m, y, paper := ink[0], ink[1], ink[2], 1-0.8*ink[3]
	return vector{
		0.08 + 0.91*(1-0.45*c)*(1-0.5*m)*(1-0.1*y)*paper,
		0.5 + paper*(0.27*m-0.15*c-0.1*m*c),
		0.5 + paper*(0.33*y-0.19*c-0.1*y*m),
	}
}

func decodeSRGB(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}

func appendSample(b []byte, x float64, width int) []byte {
	if x = min(max(x, 0), 1); width == 1 {
		return append(b, byte(math.Round(x*255)))
	}
	return binary.BigEndian.AppendUint16(b, uint16(math.Round(x*65535)))
}

func appendCurve(b []byte, points, width int, c curve) []byte {
	for i := range points {
		b = appendSample(b, c(float64(i)/float64(points-1)), width)
	}
	return b
}

func sampledCurve(points int, c curve) []byte {
	return appendCurve(binary.BigEndian.AppendUint32(typeHeader("curv"), uint32(points)), points, 2, c)
}

// appendGrid appends the nodes whose first coordinates are given.
func appendGrid(b, points []byte, width int, colour func([]float64) vector, at ...float64) []byte {
	if len(at) == len(points) {
		for _, x := range colour(at) {
			b = appendSample(b, x, width)
		}
		return b
	}
	n := int(points[len(at)])
	for i := range n {
		b = appendGrid(b, points, width, colour, append(at, float64(i)/float64(n-1))...)
	}
	return b
}

func legacyTable(channels, width int, colour func([]float64) vector) []byte {
	const points = 5
	b := append(typeHeader([]string{1: "mft1", 2: "mft2"}[width]), byte(channels), 3, points, 0)
	b = appendFixed(b, 1, 0, 0, 0, 1, 0, 0, 0, 1)
	if width == 2 {
		b = append(b, 1, 0, 1, 0) // 256 entries, as in the other type
	}
	for i := range channels {
		b = appendCurve(b, 256, width, power(0.9+0.1*float64(i)))
	}
	b = appendGrid(b, slices.Repeat([]byte{points}, channels), width, colour)
	for _, gamma := range []float64{1.05, 1, 1} {
		b = appendCurve(b, 256, width, power(gamma))
	}
	return b
}

func aToBTable(points []byte, colour func([]float64) vector, m matrix) []byte {
	channels := max(3, len(points))
	parts := [][]byte{
		slices.Repeat(sampledCurve(0, nil), 3),
		appendFixed(nil, slices.Concat(m[0][:], m[1][:], m[2][:], []float64{0.002, 0.002, 0.002})...),
		slices.Concat(curveTag(0, 1.1), append(sampledCurve(33, power(1.02)), 0, 0), curveTag(0, 1)),
		nil,
		nil,
	}
	if points != nil {
		head := make([]byte, 20)
		copy(head, points)
		head[16] = 2
		parts[3] = appendGrid(head, points, 2, colour)
		parts[4] = slices.Repeat(curveTag(0, 1.2), channels)
	}
	b := append(append(typeHeader("mAB "), byte(channels), 3), make([]byte, 22)...)
	for i, part := range parts {
		if part != nil {
			binary.BigEndian.PutUint32(b[12+4*i:], uint32(len(b)))
			b = append(append(b, part...), make([]byte, -len(part)&3)...)
		}
	}
	return b
}

func tableProfile(version byte, space, pcs string, table []byte) []byte {
	return assemble(version, "scnr", space, pcs, []tag{{"A2B0", table}})
}

func greyProfile(pcs string, curve []byte) []byte {
	return assemble(4, "mntr", "GRAY", pcs, []tag{{"kTRC", curve}})
}
